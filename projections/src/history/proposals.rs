//! The list of proposals, newest first.

use daybook_domain::{
    DocumentId, DocumentKind, ProposalId, Refusal, Seq, State,
    access::Rights,
    check::may_read,
    excerpt,
    proposals::{Proposal, ProposalStatus},
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_ROWS, Rows, Who, events::LISTED_IDS, read_cursor};

const NOTE_CHARS: usize = 600;
const LISTED_CONFLICTS: usize = 3;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListProposals {
    pub proposal_id: Option<String>,
    pub status: Option<ProposalStatus>,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ProposalList {
    pub proposals: Vec<ListedProposal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedProposal {
    pub id: ProposalId,
    pub status: ProposalStatus,
    pub proposer: Who,
    pub note: String,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    /// The event of its last edit.
    pub last_seq: Seq,
    /// The first few, while it is pending.
    pub documents: Vec<ProposedDocument>,
    /// Why it could not be accepted now.
    pub conflicts: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<Who>,
    /// The reviewer's note.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub answer: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ProposedDocument {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub title: String,
}

pub fn list(
    state: &State,
    rights: &Rights,
    input: &ListProposals,
    budget: usize,
    conflicts: impl Fn(&Proposal) -> Vec<Refusal>,
) -> Result<ProposalList, Refusal> {
    let only = input.proposal_id.as_deref().map(|id| state.proposals.find(id)).transpose()?.map(|proposal| proposal.id);
    let first: Option<ProposalId> = read_cursor(input.cursor.as_deref())?;
    let mut rows = Rows::new(budget, DEFAULT_ROWS);
    for proposal in state.proposals.all().rev().skip_while(|proposal| first.is_some_and(|first| proposal.id > first)) {
        let named = || proposal.documents.values().filter_map(|both| both.draft.as_deref().or(both.fork.as_deref()));
        let is_wanted =
            only.is_none_or(|id| id == proposal.id) && input.status.is_none_or(|status| status == proposal.status);
        if !is_wanted || !named().all(|document| may_read(rights.capabilities, document)) {
            continue;
        }
        let documents = named().take(LISTED_IDS).map(|document| ProposedDocument {
            id: document.id(),
            kind: document.kind(),
            title: excerpt(document.title(), 60).into_owned(),
        });
        let row = ListedProposal {
            id: proposal.id,
            status: proposal.status,
            proposer: Who::of(&state.access, proposal.proposer()),
            note: excerpt(&proposal.note, NOTE_CHARS).into_owned(),
            updated_at: proposal.decided.as_ref().unwrap_or(&proposal.last_edit).at,
            last_seq: proposal.last_edit.seq,
            documents: documents.collect(),
            conflicts: conflicts(proposal)
                .iter()
                .take(LISTED_CONFLICTS)
                .map(|refusal| refusal.message.clone())
                .collect(),
            decided_by: proposal.decided.as_ref().map(|stamp| Who::of(&state.access, stamp.actor)),
            answer: excerpt(&proposal.answer, NOTE_CHARS).into_owned(),
        };
        if !rows.try_push(row) {
            return Ok(ProposalList { proposals: rows.rows, next: Some(proposal.id.to_string()) });
        }
    }
    Ok(ProposalList { proposals: rows.rows, next: None })
}
