// One proposal: its note, what it changes, what is in its way, and the decision.

import { Check, ExternalLink, Eye, X } from "lucide-react";
import { useState } from "react";

import { titleOf } from "../app/documents";
import { call, command, isRefusal, noFrame, type ToolOutput, useCan, useQuery, useRead, useSession } from "../data";
import { Compared, forPeople, useCanEdit, useComparison } from "../history";
import { Avatar, Button, Chip, Dialog, Empty, ErrorNotice, exactTime, Field, FormDialog, LinkButton, Loaded, messageOf, Notice, Snippet, Textarea, toast, type Tone, useSubmit } from "../kit";

export type Proposal = ToolOutput<"proposal_list">["proposals"][number];

const STATUSES: Record<Proposal["status"], [string, Tone]> = { open: ["Being written", "neutral"], submitted: ["Waiting", "accent"], accepted: ["Accepted", "success"], rejected: ["Rejected", "neutral"] };
/** A longer note does not fit the heading, and is also shown whole. */
const HEADLINE_CHARS = 48;

export const headlineOf = ({ note, documents }: Proposal) => note.split("\n")[0] || documents.map(titleOf).join(", ") || "A proposal";

export function StatusOf({ proposal }: { proposal: Proposal }) {
  const [label, tone] = STATUSES[proposal.status];
  return <Chip tone={tone}>{label}</Chip>;
}

export function ProposalStage({ proposal }: { proposal: Proposal }) {
  const { id: proposalId, status, proposer, note, conflicts, lastSeq, decidedBy, answer, updatedAt } = proposal;
  const isPending = status === "open" || status === "submitted";
  const [dialog, setDialog] = useState<"reject" | "preview">();
  const [canDecide, canPreview] = [useCanEdit(), useCan()("site.read")];
  // Which rights it takes depends on what it changes, and only the server knows.
  const trialKey = `accept trial ${proposalId} ${lastSeq} ${useSession().capabilities.join()}`;
  const trial = useRead(isPending && canDecide ? trialKey : null, () => call("proposal_accept", { proposalId, dryRun: true }), { on: noFrame });
  const lacksRight = isRefusal(trial.error, "capability");
  const comparison = useComparison({ proposalId });
  const shownSeq = comparison.data?.seq;

  // The diff is live, so it can grow unnoticed. Only the reviewer moves what counts as reviewed.
  const [reviewedSeq, setReviewedSeq] = useState<number>();
  if (reviewedSeq === undefined && shownSeq !== undefined) setReviewedSeq(shownSeq);
  const hasGrown = reviewedSeq !== undefined && lastSeq > reviewedSeq;

  const accepting = useSubmit(async () => {
    const { warnings = [] } = await command("proposal_accept", { proposalId, baseSeq: reviewedSeq });
    toast("Accepted into the drafts", { description: [...warnings, "Publish to put it live."].join(" ") });
  });

  return (
    <>
      <header className="stage-header">
        <Avatar name={proposer.name} agent={proposer.kind === "connector"} size={32} />
        <div className="grow">
          <div className="row"><h2>{note.length > HEADLINE_CHARS ? `Proposal by ${proposer.name}` : headlineOf(proposal)}</h2><StatusOf proposal={proposal} /></div>
          <p>{decidedBy ? `${STATUSES[status][0]} by ${decidedBy.name}` : proposer.name} · {exactTime(updatedAt)}</p>
        </div>
        {isPending && (
          <form className="row wrap" onSubmit={accepting.onSubmit}>
            {canPreview && <Button icon={Eye} onClick={() => setDialog("preview")}>Preview link</Button>}
            {canDecide && !lacksRight && <Button icon={X} onClick={() => setDialog("reject")}>Reject…</Button>}
            {canDecide && !lacksRight && <Button type="submit" variant="primary" icon={Check} busy={accepting.busy} disabled={reviewedSeq === undefined || hasGrown || conflicts.length > 0}>Accept</Button>}
          </form>
        )}
      </header>
      <div className="stage-notes">
        {lacksRight && <Notice>{messageOf(trial.error)} Ask someone whose role has it.</Notice>}
        {isPending && <ErrorNotice error={accepting.error} />}
        {isPending && hasGrown && (
          <Notice tone="warning">
            <div className="row wrap" role="status">
              <span className="grow">{proposer.name} changed this proposal after you opened it. It is shown as it is now.</span>
              <Button size="sm" onClick={() => setReviewedSeq(shownSeq)}>I have looked again</Button>
            </div>
          </Notice>
        )}
        {conflicts.length > 0 && (
          <Notice tone="warning">
            <strong>It conflicts with later work, so it cannot be accepted</strong>
            <ul className="soft">{conflicts.map((conflict) => <li key={conflict}>{forPeople(conflict)}</li>)}</ul>
            <p className="soft">Revert that work in History, or reject this and ask for a new proposal.</p>
          </Notice>
        )}
        {(note.length > HEADLINE_CHARS || note.includes("\n")) && <blockquote className="proposal-note" tabIndex={0}>{note}</blockquote>}
        {answer && <blockquote className="proposal-note" data-answer tabIndex={0}><strong>{decidedBy?.name}: </strong>{answer}</blockquote>}
      </div>
      {status === "rejected" ? (
        <Empty icon={X} title="Nothing of it reached the drafts" />
      ) : (
        <Compared comparison={comparison} labels={isPending ? { before: "Original", after: "Proposed" } : undefined} />
      )}
      {dialog === "reject" && (
        <FormDialog
          danger
          title="Reject this proposal?"
          description="Its changes are discarded, and the drafts stay as they are."
          submitLabel="Reject"
          action={(values) => command("proposal_reject", { proposalId, note: values("note") })}
          onClose={() => setDialog(undefined)}
        >
          <Field label="Note" hint={`${proposer.name} can read it.`}><Textarea name="note" maxLength={2_000} placeholder="What should be different?" /></Field>
        </FormDialog>
      )}
      {dialog === "preview" && <PreviewLink proposalId={proposalId} documentId={comparison.data?.shown?.kind === "page" && comparison.data.pages?.after ? comparison.data.shown.id : undefined} onClose={() => setDialog(undefined)} />}
    </>
  );
}

function PreviewLink({ onClose, ...subject }: { proposalId: string; documentId?: string; onClose: () => void }) {
  const link = useQuery("site_preview_link", subject, { on: noFrame });
  return (
    <Dialog size="md" title="Preview link" description="Anyone with it can browse the draft site with this proposal in it, without signing in." onClose={onClose} footer={link.data && <LinkButton external variant="primary" icon={ExternalLink} href={link.data.url}>Open preview</LinkButton>}>
      <Loaded query={link}>
        {({ url, expiresAt }) => (
          <>
            <Snippet text={url} label="the link" />
            <p className="faint">It works until {exactTime(expiresAt)}, or until the proposal is decided.</p>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
