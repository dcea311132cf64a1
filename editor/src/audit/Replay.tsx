// One run, call by call, on the page as it was at each.

import "./audit.css";

import { Ban, Eye, SearchX, TriangleAlert, Undo2 } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "wouter";

import { Screen } from "../app";
import { touchesKind, useCan, useQuery } from "../data";
import { Compared, PAGE_EVENTS, Pager, reversals, Scrubber, Step, TakeBack, TakeBackButton, useComparison } from "../history";
import { Avatar, Empty, exactTime, Loaded, plural, type Tone, withCode } from "../kit";
import { useUrlState } from "../kit/url-state";
import { Arguments, type Call, effectOf, isByAgent, nameOf, Outcome, OUTCOMES, POLLING } from "./calls";

const toneOf = (call: Call): Tone => (call.outcome !== "ok" ? OUTCOMES[call.outcome].tone : call.operations === 0 ? "neutral" : isByAgent(call) ? "agent" : "accent");
const iconOf = ({ outcome, operations }: Call) => ({ denied: Ban, failed: TriangleAlert, ok: operations === 0 ? Eye : undefined })[outcome];

export default function Replay() {
  const { runId = "" } = useParams();
  const [url, setUrl] = useUrlState();
  const [isReverting, setReverting] = useState(false);
  const cursor = url.get("cursor") ?? undefined;
  const run = useQuery("audit_list", { stream: "all", runId, cursor, limit: 5 * PAGE_EVENTS }, POLLING);
  const calls = run.data?.events.toReversed() ?? [];
  const call = calls.find(({ seq }) => seq === Number(url.get("step"))) ?? calls[0];
  const select = (seq: number) => setUrl({ step: String(seq) });
  const reversal = call && reversals.run(runId, call.actor);
  const title = call ? `A run by ${call.actor}` : "A run";

  return (
    <Screen
      title={title}
      width="full"
      heading={<span className="row"><Link href="/audit" className="crumb">Audit</Link><span className="truncate">{title}</span></span>}
      actions={reversal && calls.some(({ operations }) => operations > 0) && <TakeBackButton icon={Undo2} reversal={reversal} onChoose={() => setReverting(true)}>Revert this run…</TakeBackButton>}
    >
      <Loaded query={run}>
        {({ next }) =>
          call ? (
            <div className="bench">
              <div className="bench-list">
                <div className="bench-scroll">
                  <h2 className="bench-heading">{next || cursor ? `${calls.length} of its calls` : plural(calls.length, "call")}, from {exactTime(calls[0]?.at ?? call.at)}</h2>
                  <Pager cursor={cursor} next={next} onChange={(cursor) => setUrl({ cursor })} />
                  <ol className="run replay-steps">
                    {calls.map((step) => (
                      <Step key={step.seq} at={step.at} tone={toneOf(step)} icon={iconOf(step)} isCurrent={step === call} onSelect={() => select(step.seq)}>
                        <code>{nameOf(step)}</code>
                        <small className="truncate">{withCode(effectOf(step))}</small>
                      </Step>
                    ))}
                  </ol>
                </div>
              </div>
              <div className="bench-stage">
                <OneCall call={call} calls={calls} />
                <Scrubber label="Call" steps={calls.map((step) => ({ seq: step.seq, label: nameOf(step), tone: toneOf(step) }))} seq={call.seq} onChange={select} />
              </div>
            </div>
          ) : (
            <Empty icon={SearchX} title="This run has no calls" />
          )
        }
      </Loaded>
      {isReverting && reversal && <TakeBack reversal={reversal} onClose={() => setReverting(false)} />}
    </Screen>
  );
}

function OneCall({ call, calls }: { call: Call; calls: readonly Call[] }) {
  const { seq, documents, proposalId } = call;
  const pages = useQuery("admin_list_pages", useCan()("site.read") ? {} : null, { on: touchesKind("page") });
  // A read or a refusal is shown on the page that the run changed last, or changes next.
  const nearest = [...calls.filter((step) => step.seq <= seq).reverse(), ...calls].flatMap((step) => step.documents);
  const pageIds = new Set(pages.data?.documents.filter(({ kind }) => kind === "page").map(({ id }) => id));
  const pageId = nearest.find((id) => pageIds.has(id));
  const comparison = useComparison(documents.length > 0 ? { event: seq, pageId } : { from: String(seq), to: String(seq), pageId }, { isPast: true });
  return (
    <>
      <header className="stage-header">
        <Avatar name={call.actor} agent={isByAgent(call)} size={32} />
        <div className="grow">
          <h2 title={effectOf(call)}>{withCode(effectOf(call))}</h2>
          <p><code>{nameOf(call)}</code> · {exactTime(call.at)} · #{seq}{proposalId && <> · in <Link href={`/review/${proposalId}`}>a proposal</Link></>}</p>
        </div>
        <Outcome call={call} />
      </header>
      <section className="stage-notes replay-arguments" aria-label="Arguments" tabIndex={0}><Arguments call={call} /></section>
      <Compared comparison={comparison} still="The draft at this point" same={<Empty icon={Eye} title="This call changed no draft" />} />
    </>
  );
}
