// Review: what proposing agents would change, waiting for a person to say yes or no.

import "./review.css";

import { GitPullRequestArrow, Inbox, SearchX } from "lucide-react";
import { useEffect } from "react";
import { Link, useLocation, useParams } from "wouter";

import { Screen } from "../app";
import { call, useCan, useQuery, useRead } from "../data";
import { Avatar, Chip, Empty, LinkButton, Loaded, Time } from "../kit";
import { headlineOf, type Proposal, ProposalStage, StatusOf } from "./ProposalStage";

const GROUPS = [["Waiting for review", ["submitted"]], ["Still being written", ["open"]], ["Decided lately", ["accepted", "rejected"]]] as const;

async function pending(status: Proposal["status"], cursor?: string): Promise<Proposal[]> {
  const { proposals, next } = await call("proposal_list", { status, cursor });
  return next ? [...proposals, ...(await pending(status, next))] : proposals;
}

/** Every pending proposal, however old, and the newest of the others. */
async function listProposals(): Promise<Proposal[]> {
  const [submitted, open, newest] = await Promise.all([pending("submitted"), pending("open"), call("proposal_list", {})]);
  return [...new Map([...submitted, ...open, ...newest.proposals].map((proposal) => [proposal.id, proposal])).values()];
}

export default function Review() {
  const { id } = useParams();
  const [, navigate] = useLocation();
  const listing = useRead("proposals", listProposals);
  const first = listing.data?.find(({ status }) => status === "submitted" || status === "open")?.id;
  // The address holds the proposal, so a newer one never takes its place under the reviewer's hand.
  useEffect(() => void (!id && first && navigate(`/review/${first}`, { replace: true })), [id, first, navigate]);
  const connect = useCan()("ai.providers.manage") && <LinkButton href="/connectors">Connect an agent</LinkButton>;

  return (
    <Screen title="Proposals" width="full">
      <Loaded query={listing}>
        {(proposals) =>
          proposals.length === 0 && !id ? (
            <Empty icon={GitPullRequestArrow} tone="agent" title="No proposals yet" action={connect}>
              An agent in propose mode edits its own copy of the drafts. Its changes wait here until someone accepts them.
            </Empty>
          ) : (
            <div className="bench">
              <nav className="bench-list" aria-label="Proposals">
                <div className="bench-scroll">
                  {GROUPS.map(([heading, statuses]) => <Group key={heading} heading={heading} current={id} proposals={proposals.filter(({ status }) => statuses.some((listed) => listed === status))} />)}
                </div>
              </nav>
              <div className="bench-stage">
                {id ? <Chosen key={id} id={id} /> : <Empty icon={Inbox} tone="success" title="Nothing is waiting">New proposals show here as they arrive.</Empty>}
              </div>
            </div>
          )
        }
      </Loaded>
    </Screen>
  );
}

function Group({ heading, proposals, current }: { heading: string; proposals: Proposal[]; current?: string }) {
  if (proposals.length === 0) return null;
  return (
    <section>
      <h2 className="bench-heading">{heading}</h2>
      <ul className="picks">
        {proposals.map((proposal) => (
          <li key={proposal.id}>
            <Link href={`/review/${proposal.id}`} className="pick" aria-current={proposal.id === current ? "page" : undefined}>
              <Avatar name={proposal.proposer.name} agent={proposal.proposer.kind === "connector"} size={28} />
              <span className="grow">
                <strong>{headlineOf(proposal)}</strong>
                <small>{proposal.proposer.name} · <Time at={proposal.updatedAt} /></small>
                {proposal.decidedBy ? <StatusOf proposal={proposal} /> : proposal.conflicts.length > 0 && <Chip tone="warning">Conflicts</Chip>}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Chosen({ id }: { id: string }) {
  const query = useQuery("proposal_list", { proposalId: id });
  return <Loaded query={query}>{({ proposals: [proposal] }) => (proposal ? <ProposalStage proposal={proposal} /> : <Empty icon={SearchX} title="This proposal changes documents that you may not read" />)}</Loaded>;
}
