//! The audit in numbers: events and refusals over time.

use daybook_domain::Refusal;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Inquiry,
    audit::{AuditSelection, Stream},
    events::Selection,
};

const MAX_EDGES: usize = 121;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CountEvents {
    /// Rising times (RFC 3339). Each two neighbours bound one stretch.
    #[schemars(with = "Vec<String>")]
    pub edges: Vec<Timestamp>,
    pub stream: Option<Stream>,
    /// At most one of these four.
    pub connector_id: Option<String>,
    pub user_id: Option<String>,
    pub run_id: Option<String>,
    pub document_id: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Stretches {
    pub stretches: Vec<Stretch>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Stretch {
    pub ok: u64,
    pub failed: u64,
    pub denied: u64,
}

pub async fn over_time(inquiry: Inquiry<'_>, input: CountEvents) -> Result<Stretches, Refusal> {
    let CountEvents { edges, stream, connector_id, user_id, run_id, document_id } = input;
    if edges.len() > MAX_EDGES || !edges.is_sorted() {
        return Err(Refusal::invalid(format!("`edges` must be at most {MAX_EDGES} times, earliest first.")));
    }
    if [&connector_id, &user_id, &run_id, &document_id].into_iter().flatten().count() > 1 {
        return Err(Refusal::invalid("Give at most one of `connectorId`, `userId`, `runId` and `documentId`."));
    }
    let selection = Selection { connector_id, user_id, run_id, document_id, ..Default::default() };
    let filter = AuditSelection { stream, selection, ..Default::default() }.filter(inquiry).await?;
    let stretches = inquiry.log.count_events(&filter, &edges).await?.into_iter().map(|counts| Stretch {
        ok: counts.all.saturating_sub(counts.failed + counts.denied),
        failed: counts.failed,
        denied: counts.denied,
    });
    Ok(Stretches { stretches: stretches.collect() })
}
