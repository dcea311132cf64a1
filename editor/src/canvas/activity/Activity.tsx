// Each change to the open document and its stylesheets, newest first, with a way to take it back.

import { History, Undo2 } from "lucide-react";
import { useState } from "react";

import { ApiError, call, flush, type ToolOutput, useRead, useSession } from "../../data";
import { Avatar, Button, Empty, FormDialog, Loaded, messageOf, Time, toast, withCode } from "../../kit";
import { useStore } from "../../kit/store";
import { useEditor } from "../model/editor";
import { Panel } from "../Panel";

type Change = ToolOutput<"history_list">["events"][number];

const LISTED = 50;
/** Typing is saved at each pause, and reads better as one change. */
const SAME_BURST_MS = 30_000;

async function changesTo(documentIds: string[]): Promise<Change[]> {
  const lists = await Promise.all(documentIds.map((documentId) => call("history_list", { documentId, limit: LISTED })));
  const bySeq = new Map(lists.flatMap(({ events }) => events).map((change) => [change.seq, change]));
  return [...bySeq.values()].sort((a, b) => b.seq - a.seq).slice(0, LISTED);
}

/** The seqs that a later change took back, unless that was taken back in turn. */
function undoneIn(changes: Change[]): Set<number> {
  const undone = new Set<number>();
  for (const { seq, tool, cause = [] } of changes) {
    if (tool?.startsWith("history_") && !undone.has(seq)) for (const target of cause) undone.add(target);
  }
  return undone;
}

function bursts(changes: Change[], undone: Set<number>): [Change, ...Change[]][] {
  const all: [Change, ...Change[]][] = [];
  for (const change of changes) {
    const burst = all.at(-1);
    const next = burst?.at(-1);
    const isAlike = next && next.actor.kind === "user" && next.actor.id === change.actor.id && next.summary === change.summary && change.tool === "site_replace_node_html";
    if (burst && isAlike && undone.has(next.seq) === undone.has(change.seq) && Date.parse(next.at) - Date.parse(change.at) < SAME_BURST_MS) burst.push(change);
    else all.push([change]);
  }
  return all;
}

export default function Activity() {
  const editor = useEditor();
  useStore(editor.rendering.state);
  const ids = editor.documentIds;
  const query = useRead(`activity ${ids.join()}`, () => changesTo(ids), { on: editor.concerns, keepPrevious: true });
  return (
    <Panel title="Activity">
      <Loaded query={query}>
        {(changes) => {
          const undone = undoneIn(changes);
          if (changes.length === 0) return <Empty icon={History} title="Nothing has happened yet">Changes by people and agents appear here as they are made.</Empty>;
          return <ol className="activity">{bursts(changes, undone).map((burst) => <Entry key={burst.at(-1)?.seq} burst={burst} isUndone={undone.has(burst[0].seq)} />)}</ol>;
        }}
      </Loaded>
    </Panel>
  );
}

function Entry({ burst, isUndone }: { burst: [Change, ...Change[]]; isUndone: boolean }) {
  const editor = useEditor();
  const [{ actor, summary, at, revertible, documents, tool }] = burst;
  const isOwn = actor.id === useSession().user.id;
  const [busy, setBusy] = useState(false);
  const [isAsking, setAsking] = useState(false);
  const reachesFurther = documents.some((id) => !editor.documentIds.includes(id)) || tool === "site_add_page" || tool === "site_duplicate_page";
  // Someone else's change may need rights that this user lacks.
  const mayUndo = isOwn || (editor.can("site.structure.edit") && editor.can("site.style.edit") && editor.can("site.content.edit"));

  async function undo() {
    setBusy(true);
    try {
      await flush();
      await editor.shown((await call("history_revert", { seqs: burst.map(({ seq }) => seq) })).seq);
    } catch (error) {
      const isConflict = error instanceof ApiError && error.code === "conflict";
      toast(isConflict ? "That has been changed again since" : "That could not be undone", { tone: "danger", description: isConflict ? "Undo the later change first." : messageOf(error) });
    }
    setBusy(false);
  }

  return (
    <li data-undone={isUndone || undefined}>
      <Avatar name={actor.name} agent={actor.kind !== "user"} />
      <div className="grow">
        <p className="activity-summary">{withCode(summary)}</p>
        <p className="faint small truncate">{isOwn ? "You" : actor.name} · <Time at={at} />{isUndone && " · undone"}</p>
      </div>
      {revertible && mayUndo && !isUndone && <Button className="icon-button" variant="ghost" size="sm" icon={Undo2} busy={busy} title="Undo" aria-label={`Undo: ${summary}`} onClick={() => (reachesFurther ? setAsking(true) : void undo())} />}
      {isAsking && (
        <FormDialog
          danger
          title="Undo more than an edit of this page?"
          description={`“${summary}” made this page, or changed other parts of the site too. All of it would be taken back in the drafts.`}
          submitLabel="Undo all of it"
          action={undo}
          onClose={() => setAsking(false)}
        />
      )}
    </li>
  );
}
