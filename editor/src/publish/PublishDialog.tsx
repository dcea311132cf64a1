// Publishing. It shows what would change and publishes only that: whatever arrives later has to be looked at first.

import { CalendarClock, CircleCheck, Globe, Link2 } from "lucide-react";
import { useId, useState } from "react";

import { titleOf } from "../app/documents";
import { ApiError, call, flush, noFrame, useCan, useQuery, useRead } from "../data";
import { Button, Checkbox, Dialog, Empty, ErrorNotice, exactTime, Field, Input, Loaded, morningIn, Notice, plural, Popover, Snippet, Spinner, TIME_ZONE, toast, useSubmit } from "../kit";
import { ChangeRow } from "./ChangeRow";
import { type Change, firstChoice, goingLive } from "./choice";
import type { Wish } from "./open";
import "./publish.css";

const NEVER = { on: noFrame };
const OPENED_ROWS = 3;
const SHOWN_PROBLEMS = 30;

export default function PublishDialog({ wish, onClose }: { wish: Wish; onClose: () => void }) {
  const can = useCan();
  const list = useRead(`publish ${useId()}`, () => flush().then(() => call("admin_list_changes", {})));
  const changes = list.data?.changes.filter(({ document }) => document.kind !== "entry" || can("content.publish.any")) ?? [];
  const [seen, setSeen] = useState<{ seq: number; chosen: ReadonlySet<string> }>();
  if (list.data && !seen) setSeen({ seq: list.data.seq, chosen: firstChoice(changes, wish) });
  const [at, setAt] = useState<string>();

  const going = goingLive(changes, seen?.chosen ?? new Set());
  const documentIds = [...going.keys()];
  const isNews = ({ changedSeq }: Change) => changedSeq > (seen?.seq ?? Infinity);
  const trial = useRead(documentIds.length > 0 ? `publish trial ${list.data?.seq} ${documentIds.join()}` : null, () => call("site_publish", { documentIds, dryRun: true }), NEVER);
  const joining = trial.data?.published.map(({ id }) => id).filter((id) => !going.has(id)) ?? [];
  const goes = ({ document: { id } }: Change) => going.has(id) || joining.includes(id);
  const unseen = changes.filter((change) => isNews(change) && goes(change));
  const choose = (ids: string[], isChosen: boolean) => seen && setSeen({ ...seen, chosen: new Set(isChosen ? [...seen.chosen, ...ids] : [...seen.chosen].filter((id) => !ids.includes(id))) });

  const { onSubmit, busy, error } = useSubmit(async () => {
    if (!seen || documentIds.length === 0) return;
    try {
      const { publishedCount, published, scheduledAt, warnings } = await call("site_publish", { documentIds, baseSeq: seen.seq, at: at && new Date(at).toISOString() });
      const url = published.find(({ url, note }) => url && !note)?.url;
      const action = url && !scheduledAt ? { label: "View", run: () => void window.open(url, "_blank", "noreferrer") } : undefined;
      toast(scheduledAt ? `Scheduled for ${exactTime(scheduledAt)}` : `Published ${plural(publishedCount, "change")}`, { description: warnings?.join(" "), action });
      onClose();
    } catch (refusal) {
      await list.refresh();
      throw refusal;
    }
  });
  // The notice about news says this better, and once they are seen it no longer holds.
  const clashes = (error instanceof ApiError && (error.details.conflicts as { seq: number }[] | undefined)) || undefined;
  const isAboutNews = !!clashes && (unseen.length > 0 || clashes.every(({ seq }) => seq <= (seen?.seq ?? 0)));

  const footer = changes.length > 0 && (
    <>
      <Button variant="ghost" icon={CalendarClock} aria-pressed={at !== undefined} onClick={() => setAt(at === undefined ? morningIn(1) : undefined)}>Later</Button>
      <PreviewLink documentId={changes.find(({ document }) => going.has(document.id) && document.path)?.document.id} />
      <span className="grow" />
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" variant="primary" icon={at === undefined ? Globe : CalendarClock} busy={busy} disabled={documentIds.length === 0}>{at === undefined ? "Publish now" : "Schedule"}</Button>
    </>
  );
  const ordered = useOrder(changes, seen?.chosen);
  return (
    <Dialog sticky size="md" title="Publish" description="Visitors get the changes that you choose, all at once." onClose={onClose} onSubmit={onSubmit} footer={footer}>
      <Loaded query={list}>
        {({ seq, moreEntries }) =>
          changes.length === 0 ? <Empty icon={CircleCheck} tone="success" title="Everything is live">There is nothing to publish.</Empty> : (
            <>
              {unseen.length > 0 && (
                <div className="notice publish-news" data-tone="warning" role="alert">
                  <span className="grow">{[...new Set(unseen.map(({ document }) => document.changedBy))].join(" and ")} changed {unseen.map(({ document }) => `“${titleOf(document)}”`).slice(0, 3).join(", ")} just now. Look at it before you publish.</span>
                  <Button size="sm" onClick={() => seen && setSeen({ ...seen, seq })}>I have seen it</Button>
                </div>
              )}
              <div className="card publish-list">
                <div className="publish-all">
                  <Checkbox label={`${going.size} of ${plural(changes.length, "change")}`} checked={going.size === changes.length} onChange={({ target }) => choose(changes.map(({ document }) => document.id), target.checked)} />
                </div>
                <ul aria-label="What goes live">
                  {ordered.map((change, index) => {
                    const { id } = change.document;
                    const isChosen = goes(change);
                    const neededBy = change.isLive ? undefined : going.get(id);
                    return <ChangeRow key={id} change={change} isChosen={isChosen} neededBy={neededBy} isNews={isNews(change)} startsOpen={index < OPENED_ROWS && change.isLive && isChosen} onChoose={(on) => choose([id], on)} />;
                  })}
                </ul>
              </div>
              {moreEntries > 0 && <p className="faint small">Content has {plural(moreEntries, "older unpublished entry", "older unpublished entries")}.</p>}
              {trial.data?.left.filter(({ id }) => changes.some(({ document, uses }) => going.has(document.id) && uses.includes(id))).slice(0, 3).map((left) => (
                <Notice key={left.id}>Visitors keep the live version of “{titleOf(left)}”, so pages may not look as they do in the editor.</Notice>
              ))}
              {trial.data?.warnings?.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}
              <Problems />
              {at !== undefined && (
                <Field label="Go live on" hint={`In your time zone, ${TIME_ZONE}. Later edits are not part of it.`}>
                  <Input type="datetime-local" required autoFocus value={at} onChange={({ target }) => setAt(target.value)} />
                </Field>
              )}
              <ErrorNotice error={(isAboutNews ? undefined : error) ?? trial.error} />
            </>
          )}
      </Loaded>
    </Dialog>
  );
}

/** What was chosen at first leads. After that no row moves, and new ones go last. */
function useOrder(changes: Change[], chosen?: ReadonlySet<string>): Change[] {
  const [places] = useState(() => new Map<string, number>());
  if (!chosen) return [];
  const ids = changes.map(({ document }) => document.id);
  for (const id of [...ids.filter((id) => chosen.has(id)), ...ids]) if (!places.has(id)) places.set(id, places.size);
  return changes.toSorted((a, b) => (places.get(a.document.id) ?? 0) - (places.get(b.document.id) ?? 0));
}

function Problems() {
  const { data, error } = useQuery("site_check", {}, NEVER);
  if (error) return <p className="faint small">The site could not be checked for broken links.</p>;
  if (!data) return <p className="row faint small" role="status"><Spinner />Checking links and images…</p>;
  const scope = data.next ? ` in the first ${plural(data.pagesChecked, "page")}` : "";
  if (data.problems.length === 0) return <p className="row faint small"><CircleCheck aria-hidden />No broken links or missing alt text{scope}.</p>;
  return (
    <details className="problems">
      <summary>{plural(data.problems.length, "thing")} to check{scope}</summary>
      <ul>
        {data.problems.slice(0, SHOWN_PROBLEMS).map(({ path, message, morePages }, index) => (
          <li key={index}>{path && !message.includes(` ${path} `) && <code>{path}</code>} {message}{!!morePages && ` The same on ${plural(morePages, "more page")}.`}</li>
        ))}
      </ul>
    </details>
  );
}

function PreviewLink({ documentId }: { documentId?: string }) {
  const [isOpen, setOpen] = useState(false);
  const link = useQuery("site_preview_link", isOpen ? { documentId } : null, NEVER);
  return (
    <Popover label="Preview link" side="top" open={isOpen} onOpenChange={setOpen} trigger={<Button variant="ghost" icon={Link2}>Preview link</Button>}>
      <div className="stack preview-link">
        <Loaded query={link}>
          {({ url, expiresAt }) => (
            <>
              <p className="soft">Anyone with <a href={url} target="_blank" rel="noreferrer">this link</a> sees all the drafts, until {exactTime(expiresAt)}.</p>
              <Snippet text={url} label="the preview link" />
            </>
          )}
        </Loaded>
      </div>
    </Popover>
  );
}
