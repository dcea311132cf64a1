// One file: how it looks, its texts, where it is used, and replacing, publishing and deleting it.

import { ArrowUpRight, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import { SuggestAlt } from "../agent/SuggestAlt";
import { StatusChip } from "../app";
import { KINDS, screenOf } from "../app/documents";
import { command, flush, send, type ToolOutput, useCan, useQuery } from "../data";
import { Button, CopyButton, Dialog, ErrorNotice, Field, Input, LinkButton, Loaded, Notice, plural, Textarea, toast, toastError } from "../kit";
import { useStore } from "../kit/store";
import { DropZone, FileButton } from "./DropZone";
import { draftAddressOf, kindOf, type MediaFile, nameOf, summaryOf } from "./file";
import { Thumbnail } from "./Thumbnail";
import { upload, uploads } from "./uploads";

type Listing = ToolOutput<"list_media">;

export function FileDetails({ id, onClose }: { id: string; onClose: () => void }) {
  const query = useQuery("list_media", { id, maxBytes: 20_000 });
  const file = query.data?.media[0];
  return (
    <Dialog size="lg" title={file ? nameOf(file) : "File"} description={file && [file.type, summaryOf(file)].filter(Boolean).join(" · ")} onClose={onClose}>
      <Loaded query={query}>{(listing) => file && <Details file={file} listing={listing} onGone={onClose} />}</Loaded>
    </Dialog>
  );
}

function Details({ file, listing, onGone }: { file: MediaFile; listing: Listing; onGone: () => void }) {
  const { id, status } = file;
  const can = useCan();
  const [error, setError] = useState<unknown>();
  const replacement = useStore(uploads).findLast(({ replaces, error }) => replaces === id && !error);
  const isUsed = Boolean(listing.uses?.length);
  function attempt(action: () => Promise<unknown>) {
    setError(undefined);
    action().catch(setError);
  }
  const replace = ([chosen]: File[]) => chosen && attempt(() => upload(chosen, id));
  const publish = () => attempt(() => flush().then(() => command("site_publish", { documentIds: [id] })).then(() => toast("The change is live")));
  async function remove() {
    await command("media_delete", { id });
    onGone();
    toast(`Deleted ${nameOf(file)}`, { action: { label: "Undo", run: () => void command("restore_snapshot", { documentId: id }).catch(toastError) } });
  }

  return (
    <div className="file-details">
      <DropZone className="file-preview" label="Drop to replace" onFiles={can("media.write") ? replace : undefined}>
        <Preview file={file} />
        {replacement && <progress value={replacement.progress} aria-label={`Uploading ${replacement.file.name}`} />}
      </DropZone>
      <div className="stack">
        <div className="row">
          <span className="grow"><StatusChip status={status} /></span>
          <CopyButton text={file.url} label="Copy the address" />
          <LinkButton external size="sm" icon={ArrowUpRight} href={draftAddressOf(file)}>Open</LinkButton>
        </div>
        {status === "changed" && (
          <Notice tone="warning">
            <div className="row">
              <span className="grow">Visitors still get it as it was.</span>
              {can("pages.publish") && <Button size="sm" onClick={publish}>Publish</Button>}
            </div>
          </Notice>
        )}
        {kindOf(file) === "image" && (
          <Field label="Alt text" hint="What the image shows, for those who cannot see it.">
            <SavedText name="alt" file={file} seq={listing.seq} />
          </Field>
        )}
        <Field label="Title"><SavedText name="title" file={file} seq={listing.seq} /></Field>
        <Uses {...listing} />
        <ErrorNotice error={error} />
        <div className="row file-actions">
          {can("media.write") && <FileButton icon={RefreshCw} busy={Boolean(replacement)} onFiles={replace}>Replace</FileButton>}
          {can("media.delete") && <Button variant="ghost" icon={Trash2} disabled={isUsed} onClick={() => attempt(remove)}>Delete</Button>}
          {can("media.delete") && isUsed && <span className="field-hint">It is in use.</span>}
        </div>
      </div>
    </div>
  );
}

function Preview({ file }: { file: MediaFile }) {
  const [kind, src] = [kindOf(file), draftAddressOf(file)];
  if (kind === "image") return <img src={src} alt={file.alt ?? ""} />;
  if (kind === "video") return <video src={src} controls preload="metadata" />;
  return kind === "audio" ? <audio src={src} controls preload="metadata" /> : <Thumbnail file={file} />;
}

/** Saves as it is typed, and shows what was typed until the server's answer has been read back. */
function SavedText({ name, file, seq }: { name: "alt" | "title"; file: MediaFile; seq: number }) {
  const [typed, setTyped] = useState<{ text: string; baseSeq: number; savedAt?: number }>();
  const [isFocused, setFocused] = useState(false);
  if (typed?.savedAt !== undefined && typed.savedAt <= seq && !isFocused) setTyped(undefined);

  function save({ target: { value: text } }: { target: { value: string } }) {
    const edit = { text, baseSeq: typed?.baseSeq ?? seq };
    const change = text ? { [name]: text } : name === "alt" ? { unset: [name] } : { title: file.filename };
    setTyped(edit);
    send("media_update", { id: file.id, ...change }, { baseSeq: edit.baseSeq, coalesce: `${file.id} ${name}`, typed: text }).then(
      (saved) => setTyped((now) => (now === edit ? { ...edit, savedAt: saved.seq } : now)),
      () => setTyped((now) => (now === edit ? undefined : now)),
    );
  }
  const props = { value: typed?.text ?? file[name] ?? "", readOnly: !useCan()("media.write"), onChange: save, onFocus: () => setFocused(true), onBlur: () => setFocused(false) };
  if (name === "title") return <Input placeholder={file.filename} {...props} />;
  return (
    <>
      <Textarea {...props} />
      {!props.readOnly && <SuggestAlt file={file.id} alt={props.value} onSuggest={(value) => save({ target: { value } })} />}
    </>
  );
}

function Uses({ uses, next }: Listing) {
  if (!uses?.length) return <p className="faint">Nothing uses this file.</p>;
  return (
    <section className="field">
      <h3 className="field-label">Used in {next ? "more than " : ""}{plural(uses.length, "place")}</h3>
      <ul className="file-uses">
        {uses.map(({ id, kind, title, versions }) => {
          const href = screenOf({ id, kind });
          const { icon: Icon, label } = KINDS[kind];
          const name = typeof title === "string" ? title || "Untitled" : "Something that you cannot open";
          return (
            <li key={id} className="row">
              <Icon aria-hidden />
              {href && typeof title === "string" ? <Link className="row-link grow truncate" href={href}>{name}</Link> : <span className="grow truncate">{name}</span>}
              <span className="faint small">{label} · {versions.join(", ")}</span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
