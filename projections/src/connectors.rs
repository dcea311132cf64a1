//! The list of connectors.

use daybook_domain::{Actor, Capabilities, ConnectorId, Preset, State};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Connectors {
    pub connectors: Vec<ListedConnector>,
    pub presets: Vec<ListedPreset>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedPreset {
    pub name: &'static str,
    #[schemars(with = "Vec<String>")]
    pub capabilities: Capabilities,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ConnectorStatus {
    Active,
    Expired,
    Revoked,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedConnector {
    pub id: ConnectorId,
    pub label: String,
    pub owner: String,
    pub status: ConnectorStatus,
    #[schemars(with = "Vec<String>")]
    pub capabilities: Capabilities,
    /// Calls a minute; 0 is unlimited.
    pub rate: u32,
    pub propose: bool,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub last_used_at: Option<Timestamp>,
}

pub fn list(state: &State, now: Timestamp) -> Connectors {
    let listed = state.access.connectors().map(|connector| ListedConnector {
        id: connector.id,
        label: connector.label.to_string(),
        owner: state.access.name_of(Actor::User(connector.owner)).to_owned(),
        status: match (state.access.revoked_at(connector.id), connector.expires_at) {
            (Some(_), _) => ConnectorStatus::Revoked,
            (None, Some(expiry)) if expiry <= now => ConnectorStatus::Expired,
            (None, _) => ConnectorStatus::Active,
        },
        capabilities: connector.capabilities,
        rate: connector.rate,
        propose: connector.propose,
        created_at: connector.created_at,
        expires_at: connector.expires_at,
        last_used_at: state.activity.last_active(Actor::Connector(connector.id)),
    });
    let presets = Preset::ALL.map(|preset| ListedPreset { name: preset.name(), capabilities: preset.capabilities() });
    Connectors { connectors: listed.collect(), presets: presets.into() }
}
