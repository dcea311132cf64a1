//! Connectors: tokens with a grant, an expiry and a rate. A token is shown once and stored only as its SHA-256.

use daybook_domain::{
    Capabilities, ConnectorId, Preset, Refusal,
    access::{AccessChange, Connector, ConnectorKind, TOKEN_PREFIX},
    excerpt, limits,
};
use daybook_store::{Digest, Secret, SecretKind};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Decision, one_line::one_line, people::random_token};

const DEFAULT_DAYS: u32 = 90;
const MAX_DAYS: u32 = 36_500;
const DEFAULT_RATE: u32 = 1_200;

/// The name under which a token's connector is kept among the secrets.
pub fn token_digest(token: &str) -> Digest {
    Digest::of(token)
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateConnector {
    /// The name under which its work is shown.
    pub label: String,
    /// read-only (the default), author, designer or full.
    pub preset: Option<String>,
    /// Single capabilities, in place of a preset.
    pub capabilities: Option<Vec<String>>,
    /// Days until it expires; 90 by default.
    pub days: Option<u32>,
    pub no_expiry: Option<bool>,
    /// Calls a minute; 1200 by default, 0 for no limit.
    pub rate: Option<u32>,
    /// Its edits wait in a proposal until someone accepts them.
    pub propose: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectorCreated {
    pub connector_id: ConnectorId,
    /// Shown this once.
    pub token: String,
    pub mcp_url: String,
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
}

pub fn create(decision: &mut Decision<'_>, input: CreateConnector) -> Result<ConnectorCreated, Refusal> {
    let Connector { id: connector_id, expires_at, label, .. } = add(decision, &input)?;
    let token = format!("{TOKEN_PREFIX}{}", random_token());
    let name = token_digest(&token).to_string();
    decision.keep_secret(Secret { kind: SecretKind::Token, name, value: Some(connector_id.to_string()) });
    decision.summarize(format!("Created the connector “{label}”"));
    Ok(ConnectorCreated { connector_id, token, mcp_url: decision.url().join("/mcp"), expires_at })
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct AuthorizeClient {
    /// Where the client's code is sent.
    pub callback: String,
    #[serde(flatten)]
    pub connector: CreateConnector,
}

/// Creates a connector without a token of its own: OAuth issues those.
pub fn authorize(decision: &mut Decision<'_>, input: AuthorizeClient) -> Result<NamedConnector, Refusal> {
    let Connector { id, label, .. } = add(decision, &input.connector)?;
    decision.summarize(format!("Connected “{label}” by OAuth, at {}", excerpt(&input.callback, 200)));
    Ok(NamedConnector { connector_id: id })
}

fn add(decision: &mut Decision<'_>, input: &CreateConnector) -> Result<Connector, Refusal> {
    let label = one_line("label", &input.label, 1..=limits::LABEL_CHARS)?;
    let capabilities = grant(input)?;
    let rights = decision.rights();
    let connector = Connector {
        id: decision.new_id(),
        kind: ConnectorKind::Mcp,
        owner: rights.user.ok_or_else(|| Refusal::forbidden("A connector needs a person as its owner."))?,
        label: label.into(),
        capabilities,
        created_at: decision.now(),
        expires_at: expiry(input, decision.now())?,
        rate: input.rate.unwrap_or(DEFAULT_RATE),
        propose: input.propose.unwrap_or(false),
    };
    delegate(decision, connector.clone())?;
    Ok(connector)
}

/// Gives a connector of any kind its grant, out of what the caller holds. A known id gets the new grant instead of its old.
pub fn delegate(decision: &mut Decision<'_>, connector: Connector) -> Result<(), Refusal> {
    decision.rights().require_all(connector.capabilities)?;
    decision.change_access(connector.kind.granted(), AccessChange::CreateConnector(connector));
    Ok(())
}

fn grant(input: &CreateConnector) -> Result<Capabilities, Refusal> {
    match (&input.preset, input.capabilities.as_deref()) {
        (Some(_), Some([_, ..])) => Err(Refusal::invalid("Give `preset` or `capabilities`, not both.")),
        (Some(preset), _) => Ok(preset.parse::<Preset>()?.capabilities()),
        (None, Some(names @ [_, ..])) => names.iter().map(|name| name.trim().parse()).collect(),
        (None, _) => Ok(Preset::default().capabilities()),
    }
}

fn expiry(input: &CreateConnector, now: Timestamp) -> Result<Option<Timestamp>, Refusal> {
    match (input.no_expiry.unwrap_or(false), input.days) {
        (true, None) => Ok(None),
        (true, Some(_)) => Err(Refusal::invalid("Give `days` or `noExpiry`, not both.")),
        (false, Some(days)) if !(1..=MAX_DAYS).contains(&days) => {
            Err(Refusal::invalid(format!("`days` must be from 1 to {MAX_DAYS}.")))
        }
        (false, days) => {
            Ok(now.checked_add(SignedDuration::from_hours(24 * i64::from(days.unwrap_or(DEFAULT_DAYS)))).ok())
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RevokeConnector {
    pub connector_id: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NamedConnector {
    pub connector_id: ConnectorId,
}

pub fn revoke(decision: &mut Decision<'_>, input: RevokeConnector) -> Result<NamedConnector, Refusal> {
    let Connector { id: connector_id, kind, .. } = *decision.state().access.find_connector(&input.connector_id)?;
    if kind != ConnectorKind::Mcp {
        return Err(Refusal::invalid(format!("`{connector_id}` is a {}, not a connector.", kind.noun())));
    }
    end(decision, connector_id, None);
    Ok(NamedConnector { connector_id })
}

/// Revokes a connector, unless it is revoked already. `why` completes "because …".
pub fn end(decision: &mut Decision<'_>, id: ConnectorId, why: Option<&str>) {
    let access = &decision.state().access;
    if let Some(connector) = access.connector(id).filter(|_| access.revoked_at(id).is_none()) {
        let because = why.map(|why| format!(", because {why}")).unwrap_or_default();
        decision.summarize(format!("Revoked the {} “{}”{because}", connector.kind.noun(), connector.label));
        decision.change_access(connector.kind.revoked(), AccessChange::RevokeConnector { id });
    }
}
