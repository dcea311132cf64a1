//! The draft, scheduled and live versions of one document.

use std::{fmt, sync::Arc};

use ecow::EcoVec;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Document, Schedule, Stamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Version {
    Draft,
    Scheduled,
    Live,
}

impl Version {
    pub const ALL: [Version; 3] = [Version::Draft, Version::Scheduled, Version::Live];
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How a document's draft stands against what the public gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Draft,
    Scheduled,
    Published,
    /// Live, with a draft that differs.
    Changed,
    /// Live, but its draft was dropped. Publishing it takes it offline.
    Deleted,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The versions of one document.
#[derive(Clone, Debug, PartialEq)]
pub struct Versions {
    /// Each version with the event that last wrote it, indexed by [`Version`].
    pub(crate) slots: [Option<(Arc<Document>, Stamp)>; 3],
    pub(crate) changed: Stamp,
    pub(crate) contributors: EcoVec<Actor>,
    pub(crate) first_published: Option<Timestamp>,
    pub(crate) schedule: Option<Arc<Schedule>>,
}

impl Versions {
    pub(crate) fn empty(stamp: &Stamp) -> Versions {
        Versions {
            slots: Default::default(),
            changed: stamp.clone(),
            contributors: EcoVec::new(),
            first_published: None,
            schedule: None,
        }
    }

    pub fn shared(&self, version: Version) -> Option<&Arc<Document>> {
        self.slots[version as usize].as_ref().map(|(document, _)| document)
    }

    pub fn get(&self, version: Version) -> Option<&Document> {
        self.shared(version).map(Arc::as_ref)
    }

    pub fn draft(&self) -> Option<&Document> {
        self.get(Version::Draft)
    }

    pub fn live(&self) -> Option<&Document> {
        self.get(Version::Live)
    }

    /// The newest version that exists, for naming the document.
    pub fn any(&self) -> Option<&Document> {
        Version::ALL.into_iter().find_map(|version| self.get(version))
    }

    /// The event that last wrote the version. For the live version, that is its publication.
    pub fn written(&self, version: Version) -> Option<&Stamp> {
        self.slots[version as usize].as_ref().map(|(_, stamp)| stamp)
    }

    /// The last event that changed any version.
    pub fn changed(&self) -> &Stamp {
        &self.changed
    }

    /// Who has changed the draft since it last matched the live version.
    pub fn contributors(&self) -> &[Actor] {
        &self.contributors
    }

    /// Whether the public has, or once had, a version.
    pub fn was_live(&self) -> bool {
        self.first_published.is_some()
    }

    /// When the document first went live. Unpublishing and republishing leave this as it is.
    pub fn first_published(&self) -> Option<Timestamp> {
        self.first_published
    }

    /// When the scheduled version goes live. One that was missed stays until the next schedule or publication.
    pub fn schedule(&self) -> Option<Schedule> {
        self.schedule.as_deref().copied()
    }

    pub fn status(&self) -> Status {
        match (self.draft(), self.live()) {
            _ if self.get(Version::Scheduled).is_some() => Status::Scheduled,
            (_, None) => Status::Draft,
            (None, Some(_)) => Status::Deleted,
            (Some(_), Some(_)) if self.has_changes() => Status::Changed,
            (Some(_), Some(_)) => Status::Published,
        }
    }

    /// Whether the draft differs from what is live.
    pub fn has_changes(&self) -> bool {
        !self.contributors.is_empty()
    }

    pub(crate) fn write(&mut self, version: Version, document: Option<Arc<Document>>, stamp: &Stamp) {
        self.slots[version as usize] = document.map(|document| (document, stamp.clone()));
        self.changed = stamp.clone();
        if version == Version::Live {
            self.first_published.get_or_insert(stamp.at);
        }
        if version == Version::Scheduled || version == Version::Live && self.get(Version::Scheduled).is_none() {
            self.schedule = None;
        }
        if self.shared(Version::Draft) == self.shared(Version::Live) {
            self.contributors.clear();
        } else if self.contributors.is_empty() || version == Version::Draft && !self.contributors.contains(&stamp.actor)
        {
            self.contributors.push(stamp.actor);
        }
    }
}

impl Eq for Versions {}
