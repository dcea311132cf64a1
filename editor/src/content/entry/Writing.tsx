// /content/COLLECTION/ID: the writing view. There is no Save button; everything typed goes to the outbox.

import "@fontsource-variable/source-serif-4/wght.css";
import "@fontsource-variable/source-serif-4/wght-italic.css";
import { ArchiveRestore, ChevronLeft, X } from "lucide-react";
import { Suspense, useEffect, useMemo, useState } from "react";
import { useLocation, useParams } from "wouter";

import { StatusChip, useCommands, useTitle } from "../../app";
import { ApiError, type Frame, onFrame, touchesDocument, useCan, useQuery, useSession } from "../../data";
import { Avatar, Button, Empty, Failed, IconButton, LinkButton, Loading, Time } from "../../kit";
import { useStore } from "../../kit/store";
import { type Collection, type Entry, nameOf, titleOf, useCollections, useRights } from "../collections";
import "../content.css";
import { bringBack } from "../list/DeletedEntries";
import { listAddress } from "../list/places";
import { DraftContext, shownOver } from "./draft";
import { editsOf } from "./edits";
import { EntryMenu } from "./EntryMenu";
import { SIDE_PANELS } from "./panels";
import { Preview } from "./Preview";
import { Publishing } from "./Publishing";
import { Saving } from "./Saving";
import { Sheet } from "./Sheet";
import "./writing.css";

const PANEL_KEY = "daybook.writing.panel";
const hasRoomForPanel = () => matchMedia("(min-width: 1000px)").matches;

export default function Writing() {
  const { collection: slug, id } = useParams<{ collection: string; id: string }>();
  const [, navigate] = useLocation();
  const can = useCan();
  const collections = useCollections();
  const on = (frame: Frame) => frame.documents.some((document) => document.id === id || document.kind === "collection");
  const query = useQuery("content_get_document", { documentId: id }, { on });
  const entry = query.data as Entry | undefined;
  const collection = collections.data?.find((one) => one.slug === entry?.collection);
  useEffect(() => void (entry && (entry.collection !== slug || entry.id !== id) && navigate(`/content/${entry.collection}/${entry.id}`, { replace: true })), [entry, slug, id, navigate]);

  if (entry && collection) return <OpenEntry key={entry.id} entry={entry} collection={collection} />;
  const error = query.error ?? collections.error;
  const restore = can("content.edit.own", "content.edit.any") && <Button variant="primary" onClick={() => bringBack(id)}>Bring it back</Button>;
  return (
    <div className="writing">
      <header className="writing-bar"><LinkButton variant="ghost" icon={ChevronLeft} href={slug === "-" ? "/content" : `/content/${slug}`}>Content</LinkButton></header>
      <main className="entry-sheet">
        {!error && <Loading rows={7} />}
        {error instanceof ApiError && error.code === "not_found" ? (
          <Empty icon={ArchiveRestore} title="This entry is not here" action={restore}>If it was deleted, it can come back as a draft.</Empty>
        ) : Boolean(error) && <Failed error={error} retry={() => [query, collections].forEach(({ refresh }) => refresh())} />}
      </main>
    </div>
  );
}

function OpenEntry({ entry, collection }: { entry: Entry; collection: Collection }) {
  const can = useCan();
  const { user } = useSession();
  const edits = editsOf(entry.id);
  const all = useStore(edits.byPath);
  const rights = useRights(collection, entry);
  const [readOnly, hasFixedPrices] = [!rights.edit, rights.edit && !rights.price];
  const draft = useMemo(() => ({ entry, collection, edits, shown: shownOver(entry, all), readOnly, hasFixedPrices }), [entry, collection, edits, all, readOnly, hasFixedPrices]);
  useTitle(titleOf(entry));

  const panels = SIDE_PANELS.filter(({ needs }) => !needs || can(needs));
  const [opened, setOpened] = useState(() => (hasRoomForPanel() ? (localStorage.getItem(PANEL_KEY) ?? panels[0]?.label) : undefined));
  const panel = panels.find(({ label }) => label === opened);
  function toggle(label: string) {
    setOpened(label === opened ? undefined : label);
    if (hasRoomForPanel()) localStorage.setItem(PANEL_KEY, label === opened ? "" : label);
  }
  useCommands(panels.map(({ label, icon }) => ({ label: `${label === opened ? "Hide" : "Show"} ${label.toLowerCase()}`, icon, run: () => toggle(label) })));

  const [theirs, setTheirs] = useState<Frame>();
  useEffect(() => {
    edits.isOnScreen = true;
    // Another's edit shows in a field once the server has merged it with what was being typed there.
    const stop = onFrame((frame) => {
      if (frame.documents.some(({ id, change }) => id === entry.id && change === "erased")) {
        edits.unpinSaved();
        setTheirs(undefined);
      }
      if (!touchesDocument(entry.id)(frame)) return;
      if (edits.blankSince !== undefined && frame.seq > edits.blankSince) edits.blankSince = undefined;
      if (frame.actor.id === user.id) return;
      edits.save();
      setTheirs(frame);
    });
    return () => {
      edits.isOnScreen = false;
      for (const path of edits.byPath.get().keys()) edits.leave(path);
      stop();
      // React may run this effect again at once.
      setTimeout(() => edits.dropIfBlank());
    };
  }, [edits, entry.id, user.id]);

  return (
    <DraftContext value={draft}>
      <div className="writing">
        <header className="writing-bar">
          <LinkButton variant="ghost" icon={ChevronLeft} aria-label={`Back to ${nameOf(collection)}`} href={listAddress(collection.slug)}><span className="wide-only truncate">{nameOf(collection)}</span></LinkButton>
          {!collection.records && <StatusChip status={entry.status} />}
          <Saving />
          <span className="grow" />
          {theirs && (
            <span className="row latest-editor wide-only" title={theirs.summary}>
              <Avatar name={theirs.actor.name} agent={theirs.actor.kind !== "user"} size={20} />
              <span className="truncate">{theirs.actor.name}, <Time at={theirs.at} /></span>
            </span>
          )}
          <Preview />
          <Publishing />
          <EntryMenu />
          {panels.map(({ label, icon }) => <IconButton key={label} label={label} icon={icon} aria-pressed={label === opened} onClick={() => toggle(label)} />)}
        </header>
        <Sheet />
        {panel && (
          <aside className="entry-panel" aria-label={panel.label}>
            <div className="entry-panel-header">
              <h2 className="grow">{panel.label}</h2>
              <Button className="icon-button" variant="ghost" size="sm" icon={X} aria-label={`Close ${panel.label.toLowerCase()}`} onClick={() => toggle(panel.label)} />
            </div>
            <Suspense fallback={<Loading />}><panel.Panel documentId={entry.id} /></Suspense>
          </aside>
        )}
      </div>
    </DraftContext>
  );
}
