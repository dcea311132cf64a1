// Publishing, unpublishing and deleting many entries, in batches that each succeed or fail as one.

import { EyeOff, Send, Trash2, X } from "lucide-react";
import { useState } from "react";

import { call, refreshQueries, undoOf } from "../../data";
import { Button, FormDialog, IconButton, messageOf, plural, toast } from "../../kit";
import { type Collection, type Listed, useRights } from "../collections";
import type { Listing } from "./view";

const BATCH = 250;

/** With `isAll`, `ids` are the exceptions. */
export interface Selection {
  isAll: boolean;
  ids: ReadonlySet<string>;
}

const ACTIONS = {
  Publish: { done: "Published", icon: Send, tool: "content_set_document_status", status: "published", effect: "Their drafts go live as they are now." },
  Unpublish: { done: "Unpublished", icon: EyeOff, tool: "content_set_document_status", status: "unpublished", effect: "They leave the live site, and stay here as drafts." },
  Delete: { done: "Deleted", icon: Trash2, tool: "content_delete_document", status: undefined, effect: "They leave the live site too. You can bring them back as drafts." },
} as const;
type Action = keyof typeof ACTIONS;

interface BulkProps {
  collection: Collection;
  listing: Listing;
  total: number;
  /** Of the list on screen. An entry that has changed since is refused. */
  seq: number;
  selection: Selection;
  onDone: () => void;
}

async function idsOf({ isAll, ids }: Selection, listing: Listing): Promise<string[]> {
  if (!isAll) return [...ids];
  const all: Listed[] = [];
  let cursor: string | undefined;
  do {
    const page = await call("content_list_documents", { ...listing, fields: [], limit: 1_000, cursor });
    all.push(...page.documents);
    cursor = page.next ?? undefined;
  } while (cursor);
  return all.map(({ id }) => id).filter((id) => !ids.has(id));
}

export function BulkActions({ collection, listing, total, seq, selection, onDone }: BulkProps) {
  const rights = useRights(collection);
  const [asked, setAsked] = useState<{ action: Action; count: number; baseSeq: number; stop: AbortController }>();
  const [done, setDone] = useState(0);
  const count = selection.isAll ? total - selection.ids.size : selection.ids.size;
  const entries = (number: number) => plural(number, "entry", "entries");

  async function run({ action, baseSeq, stop }: NonNullable<typeof asked>) {
    const { tool, status, done: verb } = ACTIONS[action];
    const ids = await idsOf(selection, listing);
    const seqs: number[] = [];
    let changed = 0;
    try {
      while (changed < ids.length && !stop.signal.aborted) {
        const calls = ids.slice(changed, changed + BATCH).map((documentId) => ({ tool, arguments: { documentId, status } }));
        seqs.push((await call("batch", { calls, baseSeq })).seq);
        setDone((changed += calls.length));
      }
    } catch (error) {
      throw new Error(`${messageOf(error)} ${changed > 0 ? `${verb} ${entries(changed)} before that.` : "Nothing was changed."}`, { cause: error });
    }
    await refreshQueries();
    toast(`${verb} ${entries(changed)}`, { action: action === "Delete" && !collection.records && changed > 0 ? undoOf(...seqs) : undefined });
    onDone();
  }

  function offer(action: Action) {
    function ask() {
      setDone(0);
      setAsked({ action, count, baseSeq: seq, stop: new AbortController() });
    }
    return <Button variant="ghost" icon={ACTIONS[action].icon} aria-label={action} onClick={ask}><span className="wide-only">{action}</span></Button>;
  }
  return (
    <div className="bulk-actions" role="group" aria-label="Selection">
      <strong role="status">{count.toLocaleString()} selected</strong>
      {rights.publish && offer("Publish")}
      {rights.publish && offer("Unpublish")}
      {rights.edit && offer("Delete")}
      <IconButton icon={X} label="Clear the selection" side="top" onClick={onDone} />
      {asked && (
        <FormDialog
          title={`${asked.action} ${entries(asked.count)}?`}
          description={asked.action === "Delete" && collection.records ? "Records cannot be brought back." : ACTIONS[asked.action].effect}
          submitLabel={asked.action}
          danger={asked.action === "Delete"}
          action={() => run(asked)}
          onClose={() => {
            asked.stop.abort();
            setAsked(undefined);
          }}
        >
          {asked.count > BATCH && done > 0 && <progress className="bulk-progress" aria-label="Progress" value={done} max={asked.count} />}
        </FormDialog>
      )}
    </div>
  );
}
