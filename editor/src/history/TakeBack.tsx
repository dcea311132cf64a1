// Reverting and restoring. Each is shown first: what it would change, and what it would have to leave.

import { CircleCheck } from "lucide-react";
import { useState } from "react";

import { call, type ToolInput, type ToolOutput, undoOf, useRead } from "../data";
import { Button, Dialog, Empty, ErrorNotice, Notice, plural, Segmented, toast, useSubmit } from "../kit";
import { Compared, useComparison } from "./compare/Compared";
import { forPeople } from "./wording";

type Compare = ToolInput<"history_compare">;
type Plan = { revert: NonNullable<Compare["revert"]>; restore?: never } | { restore: NonNullable<Compare["restore"]>; revert?: never };
type Outcome = Partial<ToolOutput<"history_revert"> & ToolOutput<"restore_snapshot">> & { seq: number };

export type Reversal = Plan & { title: string; description: string };

const KEEPS_THE_REST = "Everyone else's work stays, and so does the live site until you publish.";
const PERIODS = [{ value: "all", label: "All time" }, { value: "24h", label: "Last 24 hours" }, { value: "1h", label: "Last hour" }] as const;

export const reversals = {
  change: (seq: number): Reversal => ({ title: "Revert this change?", description: "Later changes stay, and so does the live site until you publish.", revert: { seqs: [seq] } }),
  run: (runId: string, name: string): Reversal => ({ title: `Revert this run by ${name}?`, description: KEEPS_THE_REST, revert: { runId } }),
  agent: (connectorId: string, name: string): Reversal => ({ title: `Undo everything ${name} did?`, description: `${KEEPS_THE_REST} This does not revoke its token.`, revert: { connectorId } }),
  document: (seq: number, documentId: string, title: string): Reversal => ({
    title: `Restore “${title}” to this version?`,
    description: "Everyone's later edits to its draft are dropped. The live site stays until you publish.",
    restore: { seq, documentId },
  }),
  site: (seq: number, point: string): Reversal => ({
    title: `Restore the site to ${point}?`,
    description: "Everyone's later edits to drafts are dropped. Records such as orders stay, and so does the live site until you publish.",
    restore: { seq },
  }),
};

export function carryOut({ revert, restore }: Plan, options: { dryRun?: boolean; baseSeq?: number }): Promise<Outcome> {
  return revert ? call("history_revert", { ...revert, ...options }) : call("restore_snapshot", { ...restore, ...options });
}

export function TakeBack({ reversal, onClose }: { reversal: Reversal; onClose: () => void }) {
  const { title, description, revert, restore } = reversal;
  const [period, setPeriod] = useState<(typeof PERIODS)[number]["value"]>("all");
  const planned = (skipConflicts: boolean): Plan => (revert ? { revert: { ...revert, since: period === "all" ? undefined : period, skipConflicts } } : { restore });
  const trial = useRead(`dry run ${JSON.stringify(planned(true))}`, () => carryOut(planned(true), { dryRun: true }));
  const comparison = useComparison(planned(true));
  const { left = [], leftCount = 0, revertedCount = 0, warnings = [] } = trial.data ?? {};
  const hasConflicts = left.some(({ conflict }) => conflict);
  const hasEffect = !!trial.data && !comparison.isBehind && !!comparison.data?.documents.length;

  const { onSubmit, busy, error } = useSubmit(async () => {
    // A conflict that the preview did not show stops it.
    const { seq, revertedCount, documentCount } = await carryOut(planned(hasConflicts), { baseSeq: comparison.data?.seq });
    const message = revert ? `Reverted ${plural(revertedCount ?? 0, "change")}` : `Restored ${plural(documentCount ?? 0, "document")}`;
    toast(message, { description: "Publish to put this live.", action: (revertedCount ?? documentCount) ? undoOf(seq) : undefined });
    onClose();
  });
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" variant="primary" busy={busy} disabled={!hasEffect}>{restore ? "Restore" : revertedCount ? `Revert ${plural(revertedCount, "change")}` : "Revert"}</Button>
    </>
  );
  return (
    <Dialog className="dialog stage-dialog" title={title} description={description} footer={footer} onSubmit={onSubmit} onClose={onClose}>
      {revert?.connectorId && <div><Segmented label="Period" options={PERIODS} value={period} onChange={setPeriod} /></div>}
      <ErrorNotice error={error ?? (comparison.error ? undefined : trial.error)} />
      {leftCount > 0 && (
        <Notice tone={hasConflicts ? "warning" : "neutral"}>
          <strong>{hasConflicts && "Later work is in the way. "}{plural(leftCount, "change")} will stay:</strong>
          <ul className="reasons" tabIndex={0} aria-label="What is left, and why">{left.map(({ seq, why }) => <li key={seq}><span className="mono">#{seq}</span> · {forPeople(why)}</li>)}</ul>
        </Notice>
      )}
      {warnings.length > 0 && <Notice>{warnings.slice(0, 3).join(" ")}{warnings.length > 3 && ` And ${warnings.length - 3} more.`}</Notice>}
      <Compared
        comparison={comparison}
        labels={{ before: "Now", after: "Afterwards" }}
        same={<Empty icon={CircleCheck} title="This would change nothing">{hasConflicts ? "Later work is in the way. Restore an earlier version to drop that too." : "The drafts are already as they would be."}</Empty>}
      />
    </Dialog>
  );
}
