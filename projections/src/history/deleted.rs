//! A collection's deleted entries, which only the log still knows.

use daybook_domain::{Change, DocumentId, Refusal, Version, excerpt};
use daybook_store::EventFilter;
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::{DEFAULT_ROWS, Inquiry, SCANNED_EVENTS, Who};

/// Learning which collection a deleted document was in takes a read of the log.
const INSPECTED_DOCUMENTS: usize = 2_000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct DeletedEntries {
    pub entries: Vec<DeletedEntry>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DeletedEntry {
    pub id: DocumentId,
    pub title: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub actor: Who,
}

/// The latest that are still gone, newest first. The caller must be allowed to read the collection.
pub async fn list(inquiry: Inquiry<'_>, collection: DocumentId) -> Result<DeletedEntries, Refusal> {
    let Inquiry { log, state, .. } = inquiry;
    let filter = EventFilter { only_deletions: true, newest_first: true, until: Some(state.seq), ..Default::default() };
    let (mut events, mut inspected, mut entries) = (log.events(filter), FxHashSet::default(), Vec::new());
    for _ in 0..SCANNED_EVENTS {
        let Some(event) = events.next().await? else { break };
        let deletions =
            event.payload.operations.iter().filter(|op| op.change == Change::Drop { version: Version::Draft });
        for id in deletions.map(|operation| operation.document) {
            if entries.len() == DEFAULT_ROWS || inspected.len() == INSPECTED_DOCUMENTS {
                return Ok(DeletedEntries { entries });
            }
            if state.site.draft(id).is_some() || !inspected.insert(id) {
                continue;
            }
            let before = log.document_at(id, event.envelope.seq.previous()).await?;
            let draft = before.as_ref().and_then(|versions| versions.draft());
            // Records cannot be brought back.
            let entry = draft.filter(|draft| draft.collection() == Some(collection) && !draft.holds_records());
            entries.extend(entry.map(|entry| DeletedEntry {
                id,
                title: excerpt(entry.title(), 80).into_owned(),
                at: event.envelope.at,
                actor: Who::of(&state.access, event.envelope.actor()),
            }));
        }
    }
    Ok(DeletedEntries { entries })
}
