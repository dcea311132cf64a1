//! The list of changes, newest first.

use daybook_domain::{Actor, DocumentId, Moment, Refusal, RunId, Seq, Version, access::Access, event::Event};
use daybook_store::EventFilter;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Inquiry, Who};

/// A row names this many of its event's documents and causes.
pub(super) const LISTED_IDS: usize = 10;

/// The filters that history and the audit share.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    pub document_id: Option<String>,
    pub connector_id: Option<String>,
    /// What this person did themselves.
    pub user_id: Option<String>,
    pub run_id: Option<String>,
    /// A time (RFC 3339), a date, an age such as 2h, or a seq to start after.
    pub since: Option<String>,
    /// The same, for where to end.
    pub until: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

impl Selection {
    pub async fn filter(&self, inquiry: Inquiry<'_>) -> Result<EventFilter, Refusal> {
        let access = &inquiry.state.access;
        let mut filter = EventFilter {
            document: self.document_id.as_deref().map(|id| inquiry.state.site.find_id(id)).transpose()?,
            connector: self
                .connector_id
                .as_deref()
                .map(|id| access.find_connector(id))
                .transpose()?
                .map(|found| found.id),
            actor: self
                .user_id
                .as_deref()
                .map(|id| access.find_user(id))
                .transpose()?
                .map(|found| Actor::User(found.id)),
            run: inquiry.log.find_run(self.run_id.as_deref()).await?,
            ..Default::default()
        };
        if let Some(id) = filter.document {
            inquiry.log.check_document(id).await?;
        }
        let moment = |name, text: &Option<String>| {
            text.as_deref().map(|text| Moment::parse(name, text, Timestamp::now())).transpose()
        };
        filter.start_at(moment("since", &self.since)?);
        filter.end_at(moment("until", &self.until)?);
        Ok(filter)
    }

    pub(super) fn paging(&self) -> (Option<&str>, Option<usize>) {
        (self.cursor.as_deref(), self.limit)
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct History {
    pub events: Vec<HistoryEvent>,
    /// Pass it as `cursor` for older events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HistoryEvent {
    pub seq: Seq,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub actor: Who,
    pub summary: String,
    pub tool: Option<String>,
    pub run_id: Option<RunId>,
    pub documents: Vec<DocumentId>,
    /// Whether it changed a draft, so that there is something to revert.
    pub revertible: bool,
    /// The events that it reverted, accepted or carried out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cause: Vec<Seq>,
}

pub async fn list(inquiry: Inquiry<'_>, selection: &Selection) -> Result<History, Refusal> {
    let filter = EventFilter { only_effects: true, ..selection.filter(inquiry).await? };
    let (events, next) = inquiry.page(filter, selection.paging(), |event| row(&inquiry.state.access, event)).await?;
    Ok(History { events, next })
}

/// Changes to people and connectors are for the audit, and a proposal is history only once it is accepted.
fn row(access: &Access, Event { envelope, payload }: &Event) -> Option<HistoryEvent> {
    (!envelope.documents.is_empty() || !payload.snapshots.is_empty()).then(|| HistoryEvent {
        seq: envelope.seq,
        at: envelope.at,
        actor: Who::of(access, envelope.actor()),
        summary: payload.summary.clone(),
        tool: envelope.tool.as_ref().map(ToString::to_string),
        run_id: envelope.run,
        documents: envelope.documents.iter().copied().take(LISTED_IDS).collect(),
        revertible: payload.operations.iter().any(|operation| operation.change.version() == Version::Draft),
        cause: envelope.cause.iter().copied().take(LISTED_IDS).collect(),
    })
}
