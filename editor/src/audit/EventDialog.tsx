// One event: who sent what, how it ended, and what it changed.

import { Funnel, GitPullRequestArrow, Play } from "lucide-react";

import { useQuery } from "../data";
import { Compared, useComparison } from "../history";
import { Button, Dialog, LinkButton, Loaded, Notice, Snippet, withCode } from "../kit";
import { Arguments, effectOf, isByAgent, nameOf, Outcome } from "./calls";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export function EventDialog({ seq, onRun, onClose }: { seq: number; onRun: (runId: string) => void; onClose: () => void }) {
  const detail = useQuery("audit_get", { seq, maxBytes: 4_000 });
  const call = detail.data?.event;
  const hasEffect = !!detail.data?.effect.documents.length;
  const comparison = useComparison(hasEffect ? { event: seq } : null, { isPast: true });
  const { runId, proposalId } = call ?? {};
  const footer = (runId || proposalId) && (
    <>
      {proposalId && <LinkButton icon={GitPullRequestArrow} href={`/review/${proposalId}`}>Open its proposal</LinkButton>}
      {runId && <Button icon={Funnel} onClick={() => onRun(runId)}>Show only this run</Button>}
      {runId && <LinkButton variant="primary" icon={Play} href={`/audit/runs/${runId}?step=${seq}`}>Replay this run</LinkButton>}
    </>
  );
  return (
    <Dialog className={hasEffect ? "dialog stage-dialog event-dialog" : "dialog"} size={hasEffect ? undefined : "md"} title={`Event #${seq}`} description={call && withCode(effectOf(call))} footer={footer} onClose={onClose}>
      <Loaded query={detail}>
        {({ event, checkpoint, erased }) => (
          <>
            <div className="stack event-facts">
              {erased && <Notice>An erasure has removed text from this event.</Notice>}
              <dl className="facts">
                <div><dt>{event.tool ? "Tool" : "Type"}</dt><dd><code>{nameOf(event)}</code></dd></div>
                <div><dt>Outcome</dt><dd><Outcome call={event} /> {event.error && <code className="soft">{event.error}</code>}</dd></div>
                <div><dt>By</dt><dd>{event.actor}</dd></div>
                {isByAgent(event) ? <div><dt>Its owner</dt><dd>{event.owner}</dd></div> : event.connector && <div><dt>Connector</dt><dd>{event.connector}</dd></div>}
                {event.client && <div><dt>Client</dt><dd>{event.client}</dd></div>}
                {event.count !== null && <div><dt>Attempts</dt><dd>{event.count.toLocaleString()}</dd></div>}
                <div><dt>When</dt><dd>{WHEN.format(new Date(event.at))}</dd></div>
              </dl>
              <section><h3>Arguments</h3><Arguments call={event} /></section>
              <section><h3>Checkpoint at this event</h3><Snippet text={checkpoint} label="the checkpoint" /></section>
            </div>
            {hasEffect && <Compared comparison={comparison} />}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
