// /content/COLLECTION: the collections as tabs, over one's entries.

import { LibraryBig, Plus, Settings2, SquarePen } from "lucide-react";
import { useState } from "react";
import { Link, Redirect, useLocation, useParams } from "wouter";

import { Screen, useCommands } from "../app";
import { call, useCan, useQuery } from "../data";
import { Button, Empty, IconButton, LinkButton, Loaded, Loading, toastError } from "../kit";
import { type Collection, nameOf, useCollections, useRights } from "./collections";
import "./content.css";
import { editsOf } from "./entry/edits";
import { EntryList } from "./list/EntryList";
import { CollectionDialog } from "./schema/CollectionDialog";

export default function Content() {
  const { collection: slug } = useParams<{ collection?: string }>();
  return (
    <Loaded query={useCollections()}>
      {(collections) => {
        const collection = collections.find((known) => known.slug === slug || known.id === slug);
        if (!slug && collections[0]) return <Redirect replace to={`/content/${collections[0].slug}`} />;
        // Other screens know an entry only by its id.
        if (!collection && slug && /^[0-9A-Z]{26}$/i.test(slug)) return <FindEntry id={slug} />;
        return (
          <Screen title={collection ? nameOf(collection) : "Content"} width="full" actions={collection && <Actions collection={collection} />}>
            <CollectionTabs collections={collections} current={collection} />
            {collection ? <EntryList key={collection.id} collection={collection} /> : (
              <Empty icon={LibraryBig} title={slug ? `There is no collection “${slug}”` : "No collections yet"}>A collection holds entries of one kind, such as posts or products.</Empty>
            )}
          </Screen>
        );
      }}
    </Loaded>
  );
}

function FindEntry({ id }: { id: string }) {
  const { data, error } = useQuery("content_look_up", { ids: [id] });
  return data || error ? <Redirect replace to={`/content/${data?.entries[0]?.collection ?? "-"}/${id}`} /> : <Loading />;
}

function Actions({ collection }: { collection: Collection }) {
  const [, navigate] = useLocation();
  const rights = useRights(collection);
  const [isBusy, setBusy] = useState(false);
  const label = collection.slug === "posts" ? "New post" : "New entry";
  function create() {
    setBusy(true);
    call("content_create_document", { collection: collection.slug, fields: {}, incomplete: true })
      .then(({ documentId, seq }) => {
        editsOf(documentId).blankSince = seq;
        navigate(`/content/${collection.slug}/${documentId}`);
      }, toastError)
      .finally(() => setBusy(false));
  }
  useCommands([rights.create && { label, icon: SquarePen, run: create }]);
  return (
    <>
      {rights.manage && <LinkButton variant="ghost" icon={Settings2} href={`/content/${collection.slug}/fields`}>Fields</LinkButton>}
      {rights.create && <Button variant="primary" icon={SquarePen} busy={isBusy} onClick={create}>{label}</Button>}
    </>
  );
}

function CollectionTabs({ collections, current }: { collections: Collection[]; current?: Collection }) {
  const [, navigate] = useLocation();
  const [isAdding, setAdding] = useState(false);
  const canAdd = useCan()("content.manage");
  useCommands([
    ...collections.map((collection) => ({ group: "Collections", label: nameOf(collection), icon: LibraryBig, run: () => navigate(`/content/${collection.slug}`) })),
    canAdd && { group: "Collections", label: "New collection", icon: Plus, run: () => setAdding(true) },
  ]);
  return (
    <nav className="tab-list collection-tabs" aria-label="Collections">
      {collections.map((collection) => (
        <Link key={collection.id} href={`/content/${collection.slug}`} aria-current={collection === current ? "page" : undefined}>{nameOf(collection)}</Link>
      ))}
      {canAdd && <span><IconButton size="sm" icon={Plus} label="New collection" onClick={() => setAdding(true)} /></span>}
      {isAdding && <CollectionDialog taken={collections.map(({ slug }) => slug)} onClose={() => setAdding(false)} />}
    </nav>
  );
}
