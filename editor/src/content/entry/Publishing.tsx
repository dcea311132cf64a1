// Publishing, scheduling and unpublishing the open entry.

import { CalendarClock, CalendarX, ChevronDown, EyeOff, Send } from "lucide-react";
import { useState } from "react";

import { useCommands } from "../../app";
import { call, command, flush, type ToolInput } from "../../data";
import { Button, exactTime, Field, FormDialog, Input, instantOf, localTimeOf, Menu, MenuItem, messageOf, morningIn, relativeTime, TIME_ZONE, toast } from "../../kit";
import { useRights } from "../collections";
import { type Draft, useDraft } from "./draft";

type Change = Pick<ToolInput<"content_set_document_status">, "status" | "scheduledAt">;

/** Everything typed is saved first. Of others' edits, only those that have been on screen can go live. */
async function setStatus(draft: Draft, change: Change) {
  const { entry, edits, shown } = draft;
  const baseSeq = Math.min(entry.seq, ...[...shown.values()].map((edit) => edit.baseSeq));
  await flush();
  // The edits learn how they fared just after the outbox does.
  await new Promise((resume) => setTimeout(resume));
  const goesLive = change.status === "published" || change.status === "scheduled";
  const refused = [...edits.byPath.get().values()].find(({ error }) => error);
  if (refused && goesLive) throw new Error(`One of your changes is not saved. ${refused.error}`);
  return command("content_set_document_status", { documentId: entry.id, ...change, ...(goesLive && (await seenSince(baseSeq, draft))) });
}

/** If no one else has touched the entry, the user has seen it as it is now, with the files that they added meanwhile. */
async function seenSince(baseSeq: number, { entry, edits, collection }: Draft) {
  const later = collection.records ? undefined : await call("history_list", { documentId: entry.id, since: String(baseSeq), limit: 1_000 });
  const isAlone = later && !later.next && later.events.every(({ seq }) => edits.seqs.includes(seq));
  return isAlone ? { baseSeq: later.seq } : { baseSeq, ownSeqs: edits.seqs.filter((seq) => seq > baseSeq) };
}

export function Publishing() {
  const draft = useDraft();
  const { entry, collection, shown } = draft;
  const mayPublish = useRights(collection, entry).publish && (!collection.records || collection.public);
  const [isBusy, setBusy] = useState(false);
  const [isScheduling, setScheduling] = useState(false);

  const act = (status: Change["status"], done: string, failed: string) => () => {
    setBusy(true);
    setStatus(draft, { status })
      .then(({ url, warnings }) => toast(done, { description: warnings?.join(" "), action: url ? { label: "View", run: () => void open(url, "_blank", "noreferrer") } : undefined }))
      .catch((error: unknown) => toast(failed, { tone: "danger", description: messageOf(error) }))
      .finally(() => setBusy(false));
  };
  const publish = act("published", "Published", "Not published");
  const others = [
    { label: entry.scheduledAt ? "Schedule again…" : "Schedule…", icon: CalendarClock, run: () => setScheduling(true) },
    entry.status === "scheduled" && { label: "Cancel the schedule", icon: CalendarX, run: act("draft", "The schedule is cancelled", "The schedule stands") },
    entry.status !== "draft" && { label: "Unpublish", icon: EyeOff, run: act("unpublished", "Unpublished", "Not unpublished") },
  ].filter((action) => action !== false);
  useCommands(mayPublish ? [{ label: "Publish", icon: Send, run: publish }, ...others] : []);

  if (!mayPublish) return null;
  const variant = entry.status === "published" && shown.size === 0 ? "secondary" : "primary";
  return (
    <div className="split-button">
      <Button variant={variant} busy={isBusy} onClick={publish}>Publish</Button>
      <Menu trigger={<Button className="icon-button" variant={variant} icon={ChevronDown} aria-label="More ways to publish" />}>
        {others.map(({ label, icon, run }) => <MenuItem key={label} icon={icon} onSelect={run}>{label}</MenuItem>)}
      </Menu>
      {isScheduling && <ScheduleDialog onClose={() => setScheduling(false)} />}
    </div>
  );
}

function ScheduleDialog({ onClose }: { onClose: () => void }) {
  const draft = useDraft();
  const [local, setLocal] = useState(draft.entry.scheduledAt ? localTimeOf(draft.entry.scheduledAt) : morningIn(1));
  const scheduledAt = instantOf(local);
  async function schedule() {
    const saved = await setStatus(draft, { status: "scheduled", scheduledAt });
    toast(`Scheduled for ${exactTime(saved.scheduledAt ?? local)}`, { description: saved.warnings?.join(" ") });
  }
  return (
    <FormDialog title="Schedule" description="It goes live as it is now. Later edits wait for another publication." submitLabel="Schedule" action={schedule} onClose={onClose}>
      <Field label="Date and time" hint={`${TIME_ZONE} time${scheduledAt ? ` · ${relativeTime(scheduledAt)}` : ""}`}>
        <Input type="datetime-local" required value={local} onChange={({ target }) => setLocal(target.value)} />
      </Field>
      <div className="row wrap">
        <Button size="sm" onClick={() => setLocal(morningIn(1))}>Tomorrow morning</Button>
        <Button size="sm" onClick={() => setLocal(morningIn((8 - new Date().getDay()) % 7 || 7))}>Next Monday</Button>
      </div>
    </FormDialog>
  );
}
