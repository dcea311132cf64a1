// Changes, newest first: by day, and within a day by who made them in which run.

import { Bookmark, Funnel, Globe, type LucideIcon, Play, RotateCcw, Undo2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";

import { type ToolOutput, useCan } from "../data";
import { Avatar, MenuItem, MenuSeparator, plural, RowMenu, type Tone, withCode } from "../kit";
import { TakeBackItem, useCanEdit } from "./offers";
import { Step } from "./Step";
import { type Reversal, reversals } from "./TakeBack";

export type Change = ToolOutput<"history_list">["events"][number];
type Run = [Change, ...Change[]];

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
/** A longer run shows this many of its changes until it is opened. */
const FOLDED = 6;

export function lookOf({ tool, revertible, documents, actor }: Change): { tone: Tone; icon?: LucideIcon } {
  if (documents.length === 0) return { tone: "warning", icon: Bookmark };
  if (!revertible) return { tone: "success", icon: Globe };
  const tone = actor.kind === "connector" ? "agent" : "accent";
  return { tone, icon: tool?.startsWith("history_") || tool === "restore_snapshot" ? Undo2 : undefined };
}

function dayOf({ at }: Change): string {
  const day = DAY.format(new Date(at));
  const today = new Date();
  if (day === DAY.format(today)) return "Today";
  return day === DAY.format(today.setDate(today.getDate() - 1)) ? "Yesterday" : day;
}

function runsOf(changes: readonly Change[]): Run[] {
  const runs: Run[] = [];
  for (const change of changes) {
    const run = runs.at(-1);
    if (run && run[0].actor.id === change.actor.id && run[0].runId === change.runId) run.push(change);
    else runs.push([change]);
  }
  return runs;
}

interface TimelineProps {
  changes: readonly Change[];
  seq: number | undefined;
  onSelect: (seq: number) => void;
  onRun: (runId: string) => void;
  onTakeBack: (reversal: Reversal) => void;
}

export function Timeline({ changes, ...rest }: TimelineProps) {
  return [...Map.groupBy(changes, dayOf)].map(([day, changes]) => (
    <section key={day}>
      <h2 className="bench-heading">{day}</h2>
      {runsOf(changes).map((run) => <RunOfChanges key={run.at(-1)?.seq} run={run} {...rest} />)}
    </section>
  ));
}

function RunOfChanges({ run, seq, onSelect, onRun, onTakeBack }: Omit<TimelineProps, "changes"> & { run: Run }) {
  const [isOpen, setOpen] = useState(false);
  const [, navigate] = useLocation();
  const [canEdit, canAudit] = [useCanEdit(), useCan()("audit.read")];
  const [{ actor, runId }] = run;
  const agentId = actor.kind === "connector" ? actor.id : null;
  const isFolded = !isOpen && run.length > FOLDED + 1 && run.findIndex((change) => change.seq === seq) < FOLDED;
  return (
    <div className="run">
      <div className="run-header">
        <Avatar name={actor.name} agent={!!agentId} />
        <h3 className="truncate">{actor.name}</h3>
        <span className="faint small grow">{plural(run.length, "change")}</span>
        {runId && (
          <RowMenu label={`Actions for this run by ${actor.name}`}>
            <MenuItem icon={Funnel} onSelect={() => onRun(runId)}>Show only this run</MenuItem>
            {canAudit && <MenuItem icon={Play} onSelect={() => navigate(`/audit/runs/${runId}`)}>Replay it, call by call</MenuItem>}
            {canEdit && <MenuSeparator />}
            <TakeBackItem icon={Undo2} reversal={reversals.run(runId, actor.name)} onChoose={onTakeBack}>Revert this run…</TakeBackItem>
            {agentId && <TakeBackItem icon={RotateCcw} reversal={reversals.agent(agentId, actor.name)} onChoose={onTakeBack}>Undo everything this agent did…</TakeBackItem>}
          </RowMenu>
        )}
      </div>
      <ol>
        {(isFolded ? run.slice(0, FOLDED) : run).map((change) => (
          <Step key={change.seq} at={change.at} {...lookOf(change)} isCurrent={change.seq === seq} onSelect={() => onSelect(change.seq)}>{withCode(change.summary)}</Step>
        ))}
      </ol>
      {isFolded && <button type="button" className="run-more" onClick={() => setOpen(true)}>Show {run.length - FOLDED} more</button>}
    </div>
  );
}
