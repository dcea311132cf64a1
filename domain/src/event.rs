//! An event: one entry of the log. `docs/log-format.md` describes its bytes.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Code, ConnectorId, DocumentId, EventId, RunId, Seq, Stamp, Text, TreeOperation, UserId,
    access::AccessChange, activity::Shown, proposals::ProposalChange,
};

pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub envelope: Envelope,
    pub payload: Payload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum EventType {
    /// A command from a person or from Daybook itself.
    #[serde(rename = "site.changed")]
    SiteChanged,
    /// What a visitor sent through a public form.
    #[serde(rename = "visitor.submitted")]
    VisitorSubmitted,
    /// A change to users or roles.
    #[serde(rename = "access.changed")]
    AccessChanged,
    /// A change to the settings for mail and payments, or to a webhook.
    #[serde(rename = "integrations.changed")]
    IntegrationsChanged,
    #[serde(rename = "ai.mcp_connector.created")]
    ConnectorCreated,
    #[serde(rename = "ai.mcp_connector.revoked")]
    ConnectorRevoked,
    /// Any call by a connector, whatever its outcome.
    #[serde(rename = "ai.mcp_connector.called")]
    ConnectorCalled,
    /// A person's erasure. A connector's is a call like any other.
    #[serde(rename = "log.erased")]
    LogErased,
    /// A count of calls that were unauthenticated or over budget.
    #[serde(rename = "ai.mcp_connector.turned_away")]
    CallsTurnedAway,
    #[serde(rename = "access.signed_in")]
    SignedIn,
    #[serde(rename = "access.signed_out")]
    SignedOut,
    /// A count of wrong passwords, codes and links. Its user is the account that they were for.
    #[serde(rename = "access.refused")]
    SignInsRefused,
    #[serde(rename = "plugin.granted")]
    PluginGranted,
    #[serde(rename = "plugin.revoked")]
    PluginRevoked,
    #[serde(rename = "plugin.configured")]
    PluginConfigured,
    /// A plugin's call, unless it was a read that showed no nodes.
    #[serde(rename = "plugin.called")]
    PluginCalled,
    #[serde(rename = "ai.conversation.granted")]
    ConversationGranted,
    #[serde(rename = "ai.conversation.revoked")]
    ConversationRevoked,
    /// Any call from the agent panel.
    #[serde(rename = "ai.conversation.called")]
    ConversationCalled,
}

impl EventType {
    /// Whether the envelope's connector is who acted.
    pub fn is_call(self) -> bool {
        matches!(self, EventType::ConnectorCalled | EventType::PluginCalled | EventType::ConversationCalled)
    }

    /// Whether the event belongs to the `ai.mcp_connector` stream.
    pub fn is_about_connectors(self) -> bool {
        use EventType::*;
        matches!(self, ConnectorCreated | ConnectorRevoked | ConnectorCalled | CallsTurnedAway)
    }
}

impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Ok,
    Failed,
    Denied,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Ids only, so that erasure never has to touch it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Envelope {
    #[serde(rename = "v")]
    pub version: u32,
    pub seq: Seq,
    pub id: EventId,
    /// Never earlier than the event before.
    pub at: Timestamp,
    #[serde(rename = "type")]
    pub kind: EventType,
    /// The person who acted, or the owner of the connector that did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<UserId>,
    /// The connector that acted, or that the event is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connector: Option<ConnectorId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
    /// The caller chose the run, and the actor's other calls do not join it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own_run: bool,
    /// Set where one call takes several events, as an import does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<CallPart>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<Text>,
    pub outcome: Outcome,
    /// The documents that the operations change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub documents: Vec<DocumentId>,
    /// A digest of the actor and its idempotency key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<Text>,
    /// The events that this one reverts, accepts or carries out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cause: Vec<Seq>,
    /// How many plugins in a row answered an event on the way to this one.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub hops: u8,
}

fn is_zero(number: &u8) -> bool {
    *number == 0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallPart {
    /// From 1.
    pub number: usize,
    pub of: usize,
}

impl CallPart {
    /// Only a call's first event counts against a rate budget.
    pub fn is_sequel(self) -> bool {
        self.number > 1
    }
}

impl Envelope {
    pub fn actor(&self) -> Actor {
        match (self.kind, self.connector, self.user) {
            (kind, Some(connector), _) if kind.is_call() => Actor::Connector(connector),
            (EventType::SignInsRefused, ..) => Actor::System,
            (EventType::VisitorSubmitted, ..) => Actor::Visitor,
            (_, _, Some(user)) => Actor::User(user),
            _ => Actor::System,
        }
    }

    pub fn chosen_run(&self) -> Option<RunId> {
        self.run.filter(|_| self.own_run)
    }

    pub fn stamp(&self) -> Stamp {
        Stamp::new(self.seq, self.at, self.actor())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Payload {
    /// Random, so that erased text cannot be guessed from the payload's digest.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub salt: Text,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<Text>,
    /// The call's arguments as JSON text, cut short. They are for auditors; replay never reads them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Code>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operations: Vec<TreeOperation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub access: Vec<AccessChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proposals: Vec<ProposalChange>,
    /// Names given to the state right after this event.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub snapshots: Vec<Text>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub erased: Vec<ErasedPayload>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shown: Vec<Shown>,
}

/// An earlier event whose payload an erasure replaced, and the new payload's digest in hex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErasedPayload(pub Seq, pub String);

impl Payload {
    /// Whether the event changes anything besides its actor's activity.
    pub fn has_effect(&self) -> bool {
        !(self.operations.is_empty()
            && self.access.is_empty()
            && self.proposals.is_empty()
            && self.snapshots.is_empty()
            && self.erased.is_empty())
    }

    /// Whether its operations are a proposal's, which leave the site as it is.
    pub fn is_proposed(&self) -> bool {
        self.proposals.iter().any(|change| !change.operations().is_empty())
    }

    /// The site's operations, or the proposal's. No event has both.
    pub fn all_operations(&self) -> impl Iterator<Item = &TreeOperation> {
        self.operations.iter().chain(self.proposals.iter().flat_map(ProposalChange::operations))
    }
}
