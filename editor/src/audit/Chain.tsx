// Proof that the log has not been rewritten: a check of its hash chain, and checkpoints to keep elsewhere.

import { RefreshCw, ShieldAlert, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import { call, noFrame, type ToolOutput, useQuery } from "../data";
import { Button, Card, ErrorNotice, exactTime, Failed, Field, Glyph, Input, Notice, plural, Snippet, Spinner, Time, useSubmit } from "../kit";

type Verdict = ToolOutput<"audit_verify">;

export function Chain() {
  // A check reads the whole log, so no frame starts one.
  const check = useQuery("audit_verify", {}, { on: noFrame });
  const newest = useQuery("audit_list", { stream: "all", limit: 1 }).data?.seq ?? 0;
  const again = useSubmit(check.refresh);
  const verdict = check.data;
  if (check.error) return <Card><Failed error={check.error} retry={check.refresh} /></Card>;
  if (!verdict) return <Card padded><p className="row soft" role="status"><Spinner />Checking every event in the log…</p></Card>;
  const checked = Number(verdict.checkpoint?.split(":")[0]);
  return (
    <>
      <form className="card verdict" data-tone={verdict.ok ? "success" : "danger"} onSubmit={again.onSubmit}>
        <Glyph icon={verdict.ok ? ShieldCheck : ShieldAlert} tone={verdict.ok ? "success" : "danger"} />
        <div className="grow" role="status">
          <h2>{verdict.ok ? "The chain is intact" : `The chain breaks at event #${verdict.firstBadSeq}`}</h2>
          <p className="soft">
            {verdict.ok ? `${plural(checked, "event")} checked: each is sealed to the one before, and all replay.` : `${verdict.problem}. Keep a copy of the database, and compare it with a backup.`}
            {newest > checked && ` ${plural(newest - checked, "newer event")} came after this check.`}
          </p>
        </div>
        <Button type="submit" icon={RefreshCw} busy={again.busy}>Check again</Button>
      </form>
      {verdict.checkpoint && (
        <Card padded title="The newest checkpoint" description="Keep it away from this server. With it, you can later prove that nothing up to now was rewritten or cut off.">
          <Snippet text={verdict.checkpoint} label="the checkpoint" />
        </Card>
      )}
      <OldCheckpoint />
      {verdict.erasures.length > 0 && (
        <Card title="Erasures" description="The chain still holds after an erasure, and shows that it took place.">
          <ul className="list">
            {verdict.erasures.map(({ seq, at, events }) => (
              <li key={seq} title={exactTime(at)}>
                <span className="grow"><Link className="row-link" href={`/audit/log?event=${seq}`}>Text was removed from {plural(events, "event")}</Link></span>
                <span className="faint"><Time at={at} /> · #{seq}</span>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

function OldCheckpoint() {
  const [verdict, setVerdict] = useState<Verdict & { upTo?: string }>();
  const { onSubmit, busy, error } = useSubmit(async (values) => {
    setVerdict(undefined);
    const checkpoint = values("checkpoint").trim();
    setVerdict({ ...(await call("audit_verify", { checkpoint })), upTo: checkpoint.split(":")[0] });
  });
  return (
    <form onSubmit={onSubmit}>
      <Card padded title="Check an earlier checkpoint" footer={<Button type="submit" busy={busy}>Check it</Button>}>
        <Field label="Checkpoint"><Input name="checkpoint" className="mono" required placeholder="seq:hash" autoComplete="off" spellCheck={false} onChange={() => setVerdict(undefined)} /></Field>
        <ErrorNotice error={error} />
        {verdict?.ok && <div role="status"><Notice tone="success">It matches. Nothing up to event #{verdict.upTo} has been rewritten or cut off.</Notice></div>}
        {verdict && !verdict.ok && <Notice tone="danger">It does not match this log at event #{verdict.firstBadSeq}: {verdict.problem}.</Notice>}
      </Card>
    </form>
  );
}
