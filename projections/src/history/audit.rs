//! The audit: each call's connector, owner, client, tool, arguments, outcome and effect.

use daybook_domain::{
    Actor, Code, ConnectorId, DocumentId, ProposalId, Refusal, RunId, Seq, UserId,
    access::Access,
    event::{Event, EventType, Outcome},
};
use daybook_store::EventFilter;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Inquiry,
    changes::{self, Differences},
    events::{LISTED_IDS, Selection},
};
use crate::spreadsheet;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Stream {
    #[default]
    #[serde(rename = "ai.mcp_connector")]
    Connectors,
    #[serde(rename = "all")]
    All,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditSelection {
    /// Every event by or about a connector (the default), or the whole log.
    pub stream: Option<Stream>,
    pub tool: Option<String>,
    pub outcome: Option<Outcome>,
    #[serde(flatten)]
    pub selection: Selection,
}

impl AuditSelection {
    pub async fn filter(&self, inquiry: Inquiry<'_>) -> Result<EventFilter, Refusal> {
        // A person's own events are never in the connectors' stream, so asking for them means the whole log.
        let default = if self.selection.user_id.is_some() { Stream::All } else { Stream::Connectors };
        Ok(EventFilter {
            only_connectors: self.stream.unwrap_or(default) == Stream::Connectors,
            tool: self.tool.as_deref().map(Into::into),
            outcome: self.outcome,
            ..self.selection.filter(inquiry).await?
        })
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditEvent {
    pub seq: Seq,
    #[serde(rename = "type")]
    pub kind: EventType,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub tool: Option<String>,
    pub outcome: Outcome,
    pub connector_id: Option<ConnectorId>,
    pub run_id: Option<RunId>,
    /// The name of whoever acted.
    pub actor: String,
    /// The label of the connector that acted, or that the event is about.
    pub connector: Option<String>,
    /// The person who acted, or who owns the connector that did.
    pub user_id: Option<UserId>,
    pub owner: Option<String>,
    pub client: Option<String>,
    /// JSON text, cut short.
    pub arguments: Option<String>,
    pub error: Option<Code>,
    pub summary: String,
    /// How many operations it made, or proposed.
    pub operations: usize,
    /// The first few documents that it changed.
    pub documents: Vec<DocumentId>,
    pub proposal_id: Option<ProposalId>,
    /// For calls that were turned away: how many.
    pub count: Option<u64>,
}

impl AuditEvent {
    pub fn of(access: &Access, Event { envelope, payload }: &Event) -> AuditEvent {
        AuditEvent {
            seq: envelope.seq,
            kind: envelope.kind,
            at: envelope.at,
            tool: envelope.tool.as_ref().map(ToString::to_string),
            outcome: envelope.outcome,
            connector_id: envelope.connector,
            run_id: envelope.run,
            actor: access.name_of(envelope.actor()).to_owned(),
            connector: envelope.connector.map(|id| access.name_of(Actor::Connector(id)).to_owned()),
            user_id: envelope.user,
            owner: envelope.user.map(|id| access.name_of(Actor::User(id)).to_owned()),
            client: payload.client.as_ref().map(ToString::to_string),
            arguments: payload.arguments.clone(),
            error: payload.error,
            summary: payload.summary.clone(),
            operations: payload.all_operations().count(),
            documents: envelope.documents.iter().copied().take(LISTED_IDS).collect(),
            proposal_id: payload.proposals.first().map(|change| change.id()),
            count: payload.count,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AuditList {
    pub events: Vec<AuditEvent>,
    /// Pass it as `cursor` for older events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

pub async fn list(inquiry: Inquiry<'_>, input: &AuditSelection) -> Result<AuditList, Refusal> {
    let row = |event: &Event| Some(AuditEvent::of(&inquiry.state.access, event));
    let (events, next) = inquiry.page(input.filter(inquiry).await?, input.selection.paging(), row).await?;
    Ok(AuditList { events, next })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AuditDetail {
    pub event: AuditEvent,
    /// The event's place in the chain, as `seq:hash`.
    pub checkpoint: String,
    /// Whether an erasure has rewritten it.
    pub erased: bool,
    pub effect: Differences,
}

pub async fn detail(inquiry: Inquiry<'_>, seq: Seq) -> Result<AuditDetail, Refusal> {
    let stored = inquiry.log.find_stored_event(seq).await?;
    let event = stored.decode()?;
    let row = AuditEvent::of(&inquiry.state.access, &event);
    let budget = inquiry.budget.saturating_sub(crate::budget::json_bytes(&row));
    let effect = changes::of_event(Inquiry { budget, ..inquiry }, &event).await?;
    Ok(AuditDetail { event: row, checkpoint: stored.checkpoint().to_string(), erased: stored.erased.is_some(), effect })
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ExportFormat {
    #[default]
    Ndjson,
    Csv,
}

const COLUMNS: [&str; 19] = [
    "seq",
    "at",
    "type",
    "connectorId",
    "connector",
    "userId",
    "owner",
    "actor",
    "client",
    "runId",
    "tool",
    "arguments",
    "outcome",
    "error",
    "summary",
    "operations",
    "documents",
    "proposalId",
    "count",
];

impl ExportFormat {
    pub fn heading(self) -> String {
        if self == ExportFormat::Csv { spreadsheet::row(COLUMNS) } else { String::new() }
    }

    /// The event as one record, with its line ending.
    pub fn line(self, event: &AuditEvent) -> String {
        let json = serde_json::to_value(event).unwrap_or_default();
        match self {
            ExportFormat::Ndjson => format!("{json}\n"),
            ExportFormat::Csv => spreadsheet::row(COLUMNS.map(|column| spreadsheet::cell(&json[column]))),
        }
    }
}
