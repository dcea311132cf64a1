//! Everything that the log adds up to.

use imbl::OrdMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Actor, DocumentId, Refusal, Seq, Site, StructureError, Text, TreeOperation, Version,
    access::{Access, AccessChange},
    activity::Activity,
    apply_tree_operation,
    event::{Event, EventType},
    excerpt, nearest,
    proposals::Proposals,
};

/// Immutable and structurally shared, like the site in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// The last event applied.
    pub seq: Seq,
    pub at: Timestamp,
    /// The last event that had an effect. Most events are reads, and followers skip those.
    pub last_effect: Seq,
    /// The last event that changed what the public gets.
    pub last_publication: Seq,
    /// The last erasure. Whatever was derived from the log before it may hold erased text, and has to be dropped.
    pub last_erasure: Seq,
    pub site: Site,
    pub access: Access,
    pub activity: Activity,
    pub proposals: Proposals,
    /// The event that took each named snapshot.
    pub snapshots: OrdMap<Text, Seq>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("event {found} stands where event {expected} should")]
    OutOfOrder { expected: Seq, found: Seq },
    #[error("event {0} does not apply: {1}")]
    Structure(Seq, StructureError),
}

impl State {
    /// The site that an actor reads and edits: with its pending proposal in place, if it has one.
    pub fn site_for(&self, actor: Actor) -> Site {
        self.proposals.pending_of(actor).map_or_else(|| self.site.clone(), |proposal| proposal.overlay(&self.site))
    }

    /// The seq that a caller named by a snapshot's name or by its number.
    pub fn find_snapshot(&self, name: &str) -> Result<Seq, Refusal> {
        self.snapshots.get(name.trim()).copied().or_else(|| name.trim().parse().ok().map(Seq)).ok_or_else(|| {
            let near =
                nearest(name, self.snapshots.keys().map(Text::as_str)).map(|near| format!(" Did you mean “{near}”?"));
            Refusal::not_found(format!("There is no snapshot “{}”.{}", excerpt(name, 100), near.unwrap_or_default()))
                .hint("list_snapshots shows them.")
        })
    }

    /// Folds in the next event. After an error the state is unusable.
    pub fn apply(&mut self, event: &Event) -> Result<(), ReplayError> {
        self.apply_watching(event, |_| true, |_, _| {})
    }

    /// The same for a state that holds only some documents. `watch` sees each operation, proposed and skipped ones
    /// too, with the site after it.
    pub(crate) fn apply_watching(
        &mut self,
        event: &Event,
        holds: impl Fn(DocumentId) -> bool,
        mut watch: impl FnMut(&TreeOperation, &Site),
    ) -> Result<(), ReplayError> {
        let (envelope, payload) = (&event.envelope, &event.payload);
        if envelope.seq != self.seq.next() {
            return Err(ReplayError::OutOfOrder { expected: self.seq.next(), found: envelope.seq });
        }
        if payload.all_operations().next().is_none() {
            self.record(event);
            return Ok(());
        }
        let stamp = envelope.stamp();
        let mut site = if payload.is_proposed() { self.site_for(stamp.actor) } else { std::mem::take(&mut self.site) };
        for operation in payload.all_operations() {
            if holds(operation.document) {
                apply_tree_operation(&mut site, operation, &stamp)
                    .map_err(|error| ReplayError::Structure(envelope.seq, error))?;
            }
            watch(operation, &site);
        }
        self.apply_decided(event, site);
        Ok(())
    }

    /// Folds in an event whose operations have just turned its actor's site into `edited`, without applying them again.
    pub fn apply_decided(&mut self, event: &Event, edited: Site) {
        let (envelope, payload) = (&event.envelope, &event.payload);
        for change in &payload.proposals {
            self.proposals.apply(change, &envelope.stamp(), &payload.summary, &self.site, &edited);
        }
        if payload.is_proposed() {
            // Proposed nodes keep their ids when they are accepted, so no one else may get them.
            self.site.owners = edited.owners;
        } else if !payload.operations.is_empty() {
            self.site = edited;
        }
        self.fold_rest(event);
    }

    /// Folds in an event that has no operations.
    pub fn record(&mut self, event: &Event) {
        if event.payload.proposals.is_empty() {
            self.fold_rest(event)
        } else {
            self.apply_decided(event, Site::default())
        }
    }

    fn fold_rest(&mut self, event: &Event) {
        let (envelope, payload) = (&event.envelope, &event.payload);
        payload.access.iter().for_each(|change| self.access.apply(change, envelope.seq, envelope.at));
        self.snapshots.extend(payload.snapshots.iter().map(|name| (name.clone(), envelope.seq)));
        self.activity.apply(event);
        if envelope.kind == EventType::ConversationRevoked {
            payload.access.iter().filter_map(AccessChange::connector).for_each(|id| self.activity.forget(id));
        }
        (self.seq, self.at) = (envelope.seq, envelope.at);
        if payload.has_effect() {
            self.last_effect = envelope.seq;
        }
        if !payload.erased.is_empty() {
            (self.last_erasure, self.last_publication) = (envelope.seq, envelope.seq);
        }
        if payload.operations.iter().any(|operation| operation.change.version() == Version::Live) {
            self.last_publication = envelope.seq;
        }
    }
}
