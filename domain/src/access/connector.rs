//! Programs that act for a person: MCP clients, plugins and the agent panel's conversations.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Capabilities, ConnectorId, Text, UserId, event::EventType};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ConnectorKind {
    /// A token or an OAuth client. Only these are called connectors in the admin and on the command line.
    #[default]
    Mcp,
    Plugin,
    /// One conversation in the agent panel.
    Conversation,
}

impl ConnectorKind {
    /// The type of the events that its calls leave.
    pub fn called(self) -> EventType {
        match self {
            ConnectorKind::Mcp => EventType::ConnectorCalled,
            ConnectorKind::Plugin => EventType::PluginCalled,
            ConnectorKind::Conversation => EventType::ConversationCalled,
        }
    }

    /// The type of the event that gives it its grant.
    pub fn granted(self) -> EventType {
        match self {
            ConnectorKind::Mcp => EventType::ConnectorCreated,
            ConnectorKind::Plugin => EventType::PluginGranted,
            ConnectorKind::Conversation => EventType::ConversationGranted,
        }
    }

    pub fn revoked(self) -> EventType {
        match self {
            ConnectorKind::Mcp => EventType::ConnectorRevoked,
            ConnectorKind::Plugin => EventType::PluginRevoked,
            ConnectorKind::Conversation => EventType::ConversationRevoked,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            ConnectorKind::Mcp => "connector",
            ConnectorKind::Plugin => "plugin",
            ConnectorKind::Conversation => "conversation",
        }
    }
}

/// A program that acts for a person, with part of their rights, and whose work is its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Connector {
    pub id: ConnectorId,
    #[serde(default)]
    pub kind: ConnectorKind,
    pub owner: UserId,
    pub label: Text,
    pub capabilities: Capabilities,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// Calls a minute; 0 is unlimited.
    pub rate: u32,
    /// Its edits wait in a proposal instead of changing the draft.
    pub propose: bool,
}
