//! When a document's scheduled version is to go live.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Code, DocumentId, DocumentKind, Name, Site, Version};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub at: Timestamp,
    /// Why it could not go live when it was due. That event's summary has the details. It is not tried again.
    #[serde(default)]
    pub missed: Option<Code>,
}

impl Site {
    /// The documents that wait to go live, each with its time.
    pub fn scheduled(&self) -> impl Iterator<Item = (DocumentId, Timestamp)> {
        let pinned = self.names_from(Version::Scheduled, Name::new(DocumentKind::ALL[0], ""));
        pinned.filter_map(|(_, id)| Some((*id, self.versions(*id)?.schedule().filter(|s| s.missed.is_none())?.at)))
    }
}
