//! Submitting, accepting and rejecting proposals. Accepting is merge(fork, draft, proposal), under the accepter's rights.

use daybook_domain::{
    Code, DocumentId, ProposalId, Refusal, Site, Stamp, State, TreeOperation, Version,
    access::Rights,
    check::Checked,
    content, diff, excerpt,
    proposals::{Proposal, ProposalChange, ProposalStatus},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{merge_drafts, merge_in};
use crate::Decision;

const NOTE_CHARS: usize = 2_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Submit {
    /// Your pending proposal by default.
    pub proposal_id: Option<String>,
    /// What you changed and why, for the reviewer.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Accept {
    pub proposal_id: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reject {
    pub proposal_id: String,
    /// Why, for the proposer.
    pub note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Moved {
    pub proposal_id: ProposalId,
    pub status: ProposalStatus,
    pub document_ids: Vec<DocumentId>,
}

pub fn submit(decision: &mut Decision<'_>, input: Submit) -> Result<Moved, Refusal> {
    let (state, actor) = (decision.state(), decision.rights().actor);
    let proposal = match &input.proposal_id {
        Some(id) => pending(decision, id)?,
        None => state.proposals.pending_of(actor).ok_or_else(|| {
            Refusal::not_found("You have no pending proposal.")
                .hint("A proposing connector's first saved edit opens one.")
        })?,
    };
    if proposal.proposer() != actor {
        return Err(Refusal::forbidden("Only its proposer can submit a proposal."));
    }
    let note = note(input.note)?;
    decision.summarize(format!("Submitted a proposal: {}", if note.is_empty() { &proposal.note } else { &note }));
    decision.change_proposal(ProposalChange::Submit { id: proposal.id, note });
    Ok(moved(proposal, ProposalStatus::Submitted))
}

pub fn accept(decision: &mut Decision<'_>, input: Accept) -> Result<Moved, Refusal> {
    let proposal = pending(decision, &input.proposal_id)?;
    let state = decision.state();
    if decision.rights().proposes {
        return Err(Refusal::forbidden("A proposing connector cannot accept a proposal.")
            .hint("Submit it, and someone else decides."));
    }
    if decision.seen_up_to().is_some_and(|seen| proposal.last_edit.seq > seen) {
        let (who, edit) = (state.access.name_of(proposal.proposer()), &proposal.last_edit);
        return Err(Refusal::conflict(format!(
            "{who} changed the proposal at {} (event {}), after you looked at it.",
            edit.at, edit.seq
        ))
        .hint("Nothing was saved. Look at its diff again, and pass that result's seq as baseSeq.")
        .detail("who", who)
        .detail("when", edit.at));
    }
    for (id, proposed) in &proposal.documents {
        merge_in(decision, *id, &proposed.fork, &proposed.draft)
            .map_err(|refusal| refusal.within("The proposal cannot be accepted"))?;
    }
    decision.caused_by([proposal.last_edit.seq]);
    decision.summarize(format!(
        "Accepted a proposal by {}: {}",
        state.access.name_of(proposal.proposer()),
        proposal.note
    ));
    decision.change_proposal(ProposalChange::Accept { id: proposal.id });
    Ok(moved(proposal, ProposalStatus::Accepted))
}

pub fn reject(decision: &mut Decision<'_>, input: Reject) -> Result<Moved, Refusal> {
    let proposal = pending(decision, &input.proposal_id)?;
    let rights = decision.rights();
    if rights.proposes && proposal.proposer() != rights.actor {
        return Err(Refusal::forbidden("A proposing connector can withdraw only its own proposal."));
    }
    if proposal.proposer() != rights.actor {
        require_rights_for(proposal, decision.site(), rights)?;
    }
    let proposer = decision.state().access.name_of(proposal.proposer());
    decision.summarize(format!("Rejected a proposal by {proposer}: {}", proposal.note));
    decision.change_proposal(ProposalChange::Reject { id: proposal.id, note: note(input.note)? });
    Ok(moved(proposal, ProposalStatus::Rejected))
}

/// Only someone who could have made a proposal's changes may throw them away.
fn require_rights_for(proposal: &Proposal, site: &Site, rights: Rights) -> Result<(), Refusal> {
    let forks = proposal.documents.iter().map(|(id, proposed)| (*id, proposed.fork.clone()));
    let mut trial = Checked::new(site.fork_with_drafts(forks), rights, Stamp::unsaved());
    let mut changes =
        proposal.documents.values().flat_map(|proposed| diff(proposed.fork.as_deref(), proposed.draft.as_deref()));
    match changes.try_for_each(|operation| trial.apply(operation)) {
        Err(refusal) if refusal.code == Code::Forbidden => Err(refusal.within("The proposal cannot be rejected")),
        _ => Ok(()),
    }
}

/// Why the proposal could not be accepted now, for each document that is in the way.
pub fn conflicts(state: &State, proposal: &Proposal) -> Vec<Refusal> {
    let merges = proposal.documents.iter().map(|(id, proposed)| {
        let since = proposed.fork.as_ref().map(|fork| fork.changed().seq).unwrap_or_default();
        merge_drafts(
            state,
            &state.site,
            [proposed.fork.as_deref(), state.site.draft(*id), proposed.draft.as_deref()],
            since,
        )
    });
    merges.filter_map(Result::err).collect()
}

/// Refuses what a proposal cannot hold.
pub(crate) fn check_proposable(before: &Site, after: &Site, operations: &[TreeOperation]) -> Result<(), Refusal> {
    let is_record = |id| {
        [before, after].into_iter().any(|site| site.draft(id).is_some_and(|draft| content::is_record(site, draft)))
    };
    if operations.iter().any(|operation| operation.change.version() != Version::Draft || is_record(operation.document))
    {
        return Err(Refusal::forbidden("A proposal can hold only changes to drafts: no publishing, and no records."));
    }
    Ok(())
}

fn pending<'a>(decision: &Decision<'a>, id: &str) -> Result<&'a Proposal, Refusal> {
    let proposal = decision.state().proposals.find(id)?;
    if !proposal.status.is_pending() || decision.has_decided_proposal(proposal.id) {
        return Err(
            Refusal::conflict("That proposal has already been accepted or rejected.").detail("status", proposal.status)
        );
    }
    Ok(proposal)
}

fn note(note: Option<String>) -> Result<String, Refusal> {
    let note = note.unwrap_or_default();
    if excerpt(&note, NOTE_CHARS) == note.as_str() {
        Ok(note)
    } else {
        Err(Refusal::too_large(format!("`note` is limited to {NOTE_CHARS} characters.")))
    }
}

fn moved(proposal: &Proposal, status: ProposalStatus) -> Moved {
    Moved { proposal_id: proposal.id, status, document_ids: proposal.documents.keys().copied().take(50).collect() }
}
