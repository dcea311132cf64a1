//! Proposals: edits that are in the log but inert until someone accepts them.
//!
//! A proposal forks each document from the draft as it is at the proposal's first edit of it. Its proposer sees the
//! site with those forks in place of the drafts.

use std::sync::Arc;

use imbl::OrdMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Document, DocumentId, ProposalId, Refusal, Site, Stamp, TreeOperation, Version, excerpt};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum ProposalChange {
    /// The first edit opens the proposal, and an edit after it was submitted opens it again.
    Edit {
        id: ProposalId,
        operations: Vec<TreeOperation>,
    },
    Submit {
        id: ProposalId,
        note: String,
    },
    /// The event's own operations are the merge.
    Accept {
        id: ProposalId,
    },
    Reject {
        id: ProposalId,
        note: String,
    },
}

impl ProposalChange {
    pub fn id(&self) -> ProposalId {
        use ProposalChange::*;
        let (Edit { id, .. } | Submit { id, .. } | Accept { id } | Reject { id, .. }) = self;
        *id
    }

    pub fn operations(&self) -> &[TreeOperation] {
        if let ProposalChange::Edit { operations, .. } = self { operations } else { &[] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ProposalStatus {
    Open,
    Submitted,
    Accepted,
    Rejected,
}

impl ProposalStatus {
    pub fn is_pending(self) -> bool {
        matches!(self, ProposalStatus::Open | ProposalStatus::Submitted)
    }
}

/// One document of a proposal. `None` is no draft.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposed {
    pub fork: Option<Arc<Document>>,
    pub draft: Option<Arc<Document>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proposal {
    pub id: ProposalId,
    pub status: ProposalStatus,
    /// The first edit. Its actor is the proposer.
    pub opened: Stamp,
    pub last_edit: Stamp,
    pub decided: Option<Stamp>,
    /// What the proposer said on submitting it, or failing that the first edit's summary.
    pub note: String,
    /// What the reviewer said on rejecting it.
    pub answer: String,
    /// Empty once the proposal is decided.
    pub documents: OrdMap<DocumentId, Proposed>,
}

impl Proposal {
    pub fn proposer(&self) -> Actor {
        self.opened.actor
    }

    /// The site as the proposer sees it.
    pub fn overlay(&self, site: &Site) -> Site {
        site.fork_with_drafts(self.documents.iter().map(|(id, proposed)| (*id, proposed.draft.clone())))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposals {
    all: OrdMap<ProposalId, Arc<Proposal>>,
    /// The proposal that each proposer's next edit goes into.
    pending: OrdMap<Actor, ProposalId>,
}

impl Proposals {
    pub fn get(&self, id: ProposalId) -> Option<&Proposal> {
        self.all.get(&id).map(Arc::as_ref)
    }

    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Proposal> {
        self.all.values().map(Arc::as_ref)
    }

    pub fn pending(&self) -> impl Iterator<Item = &Proposal> {
        self.pending.values().filter_map(|id| self.get(*id))
    }

    pub fn pending_of(&self, proposer: Actor) -> Option<&Proposal> {
        self.get(*self.pending.get(&proposer)?)
    }

    /// The proposal that a caller named.
    pub fn find(&self, id: &str) -> Result<&Proposal, Refusal> {
        id.parse().ok().and_then(|id| self.get(id)).ok_or_else(|| {
            Refusal::not_found(format!("There is no proposal `{}`.", excerpt(id, 40))).hint("proposal_list shows them.")
        })
    }

    /// Folds in a change. For an edit, `edited` is the proposer's site with its operations applied.
    pub(crate) fn apply(&mut self, change: &ProposalChange, stamp: &Stamp, summary: &str, site: &Site, edited: &Site) {
        let id = change.id();
        let proposal = Arc::make_mut(self.all.entry(id).or_insert_with(|| {
            let (opened, last_edit, note) = (stamp.clone(), stamp.clone(), summary.to_owned());
            let (answer, documents) = Default::default();
            Arc::new(Proposal {
                id,
                status: ProposalStatus::Open,
                opened,
                last_edit,
                decided: None,
                note,
                answer,
                documents,
            })
        }));
        proposal.status = match change {
            ProposalChange::Edit { operations, .. } => {
                for id in operations.iter().map(|operation| operation.document) {
                    let draft_in = |site: &Site| site.versions(id)?.shared(Version::Draft).cloned();
                    let fork = proposal.documents.get(&id).map_or_else(|| draft_in(site), |known| known.fork.clone());
                    proposal.documents.insert(id, Proposed { fork, draft: draft_in(edited) });
                }
                proposal.last_edit = stamp.clone();
                ProposalStatus::Open
            }
            ProposalChange::Submit { note, .. } => {
                if !note.is_empty() {
                    proposal.note.clone_from(note);
                }
                ProposalStatus::Submitted
            }
            ProposalChange::Accept { .. } => ProposalStatus::Accepted,
            ProposalChange::Reject { note, .. } => {
                proposal.answer.clone_from(note);
                ProposalStatus::Rejected
            }
        };
        if proposal.status.is_pending() {
            self.pending.insert(proposal.proposer(), id);
        } else {
            (proposal.decided, proposal.documents) = (Some(stamp.clone()), OrdMap::new());
            self.pending.remove(&proposal.proposer());
        }
    }
}
