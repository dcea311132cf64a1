//! Everything that the log adds up to.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Seq, Site, StructureError, Version, access::Access, activity::Activity, apply_tree_operation, event::Event,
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
    pub site: Site,
    pub access: Access,
    pub activity: Activity,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("event {found} stands where event {expected} should")]
    OutOfOrder { expected: Seq, found: Seq },
    #[error("event {0} does not apply: {1}")]
    Structure(Seq, StructureError),
}

impl State {
    /// Folds in the next event. After an error the state is unusable.
    pub fn apply(&mut self, event: &Event) -> Result<(), ReplayError> {
        let (envelope, payload) = (&event.envelope, &event.payload);
        if envelope.seq != self.seq.next() {
            return Err(ReplayError::OutOfOrder { expected: self.seq.next(), found: envelope.seq });
        }
        if payload.has_effect() {
            let stamp = envelope.stamp();
            for operation in &payload.operations {
                apply_tree_operation(&mut self.site, operation, &stamp)
                    .map_err(|error| ReplayError::Structure(envelope.seq, error))?;
            }
        }
        self.record(event);
        Ok(())
    }

    /// Folds in an event whose operations have just turned this state's site into `site`, without applying them again.
    pub fn apply_decided(&mut self, event: &Event, site: Site) {
        self.site = site;
        self.record(event);
    }

    /// Folds in everything of the next event but its operations.
    pub fn record(&mut self, event: &Event) {
        let (envelope, payload) = (&event.envelope, &event.payload);
        payload.access.iter().for_each(|change| self.access.apply(change, envelope.at));
        self.activity.apply(event);
        (self.seq, self.at) = (envelope.seq, envelope.at);
        if payload.has_effect() {
            self.last_effect = envelope.seq;
        }
        if payload.operations.iter().any(|operation| operation.change.version() == Version::Live) {
            self.last_publication = envelope.seq;
        }
    }
}
