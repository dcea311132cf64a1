//! Setting up the models of the agent panel. A key is write-only, and stays with the address that it was entered for.

use std::ops::RangeInclusive;

use daybook_domain::{
    ProviderId, Refusal,
    access::AccessChange,
    event::EventType,
    provider::{Provider, ProviderKind, key_purpose},
};
use daybook_store::{Secret, SecretKind, Vault};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Decision, one_line::one_line};

const MAX_PROVIDERS: usize = 50;
const MODEL_CHARS: usize = 200;
const URL_BYTES: usize = 500;
const KEY_BYTES: usize = 4_096;

/// Where a provider is, and the way in.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    /// The provider to change. Without it, a new one.
    pub provider_id: Option<String>,
    pub kind: ProviderKind,
    /// The provider's usual address by default.
    pub base_url: Option<String>,
    /// Leave it out to keep the stored one.
    pub key: Option<String>,
    pub remove_key: Option<bool>,
}

pub enum Key<'a> {
    Given(&'a str),
    Stored(&'a Provider),
    None,
}

impl Connection {
    pub fn base_url(&self) -> Result<String, Refusal> {
        let given = self.base_url.as_deref().map(str::trim).filter(|url| !url.is_empty()).or(self.kind.usual_url());
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.username().is_empty()
                && url.password().or(url.query()).or(url.fragment()).is_none()
                && url.as_str().len() <= URL_BYTES
        };
        let url = given.and_then(|url| Url::parse(url).ok()).filter(is_plain).ok_or_else(|| {
            Refusal::invalid("The base URL must be an http or https address with no password or query in it.")
                .hint("Such as https://models.example.com/v1")
        })?;
        Ok(format!("{}/", url.as_str().trim_end_matches('/')))
    }

    fn given_key(&self) -> Result<Option<&str>, Refusal> {
        match self.key.as_deref().map(str::trim).filter(|key| !key.is_empty()) {
            Some(key) if key.len() > KEY_BYTES || !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(Refusal::invalid("That is not a key: it has spaces or other letters than ASCII, or is too long."))
            }
            key => Ok(key),
        }
    }

    /// The key to use, where `old` is the provider as it is stored.
    pub fn key<'a>(&'a self, old: Option<&'a Provider>) -> Result<Key<'a>, Refusal> {
        match (self.given_key()?, old.filter(|old| old.has_key && self.remove_key != Some(true))) {
            (Some(key), _) => Ok(Key::Given(key)),
            (None, Some(old)) if old.base_url == self.base_url()? => Ok(Key::Stored(old)),
            (None, Some(_)) => {
                Err(Refusal::invalid("The base URL has changed, so the key must be entered again, or removed.")
                    .hint("A stored key is never sent to another address."))
            }
            (None, None) if self.kind.needs_key() => Err(Refusal::invalid("This provider needs an API key.")),
            (None, None) => Ok(Key::None),
        }
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SaveProvider {
    #[serde(flatten)]
    pub connection: Connection,
    pub model: String,
    /// Whether it gets pictures of pages, and can suggest alt text; true by default.
    pub sees_images: Option<bool>,
    /// Offer it only the `core` tools, which suits a small context.
    pub core_tools: Option<bool>,
    /// Replies of the model in one turn; 40 by default.
    pub max_steps: Option<u32>,
    /// Tokens read and written in one turn; 1,000,000 by default.
    pub max_turn_tokens: Option<u32>,
    /// Tokens in one reply; 16,000 by default.
    pub max_reply_tokens: Option<u32>,
}

pub struct Sealed {
    input: SaveProvider,
    key: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NamedProvider {
    pub provider_id: String,
}

pub fn seal(vault: &Vault, input: SaveProvider) -> Result<Sealed, Refusal> {
    let purpose = key_purpose(&input.connection.base_url()?);
    let key = input.connection.given_key()?.map(|key| vault.seal(&purpose, key)).transpose()?;
    Ok(Sealed { input, key })
}

pub fn save(decision: &mut Decision<'_>, Sealed { input, key }: &Sealed) -> Result<NamedProvider, Refusal> {
    let (access, connection) = (&decision.state().access, &input.connection);
    let old = connection.provider_id.as_deref().map(|id| access.find_provider(id)).transpose()?;
    if old.is_none() && access.providers().count() >= MAX_PROVIDERS {
        return Err(Refusal::too_large(format!("A site may have {MAX_PROVIDERS} providers.")));
    }
    let model = one_line("model", &input.model, 1..=MODEL_CHARS)?;
    let keeps_key = matches!(connection.key(old)?, Key::Stored(_));
    let limit = |name: &str, given: Option<u32>, old: Option<u32>, usual: u32, range: RangeInclusive<u32>| {
        Some(given.or(old).unwrap_or(usual))
            .filter(|value| range.contains(value))
            .ok_or_else(|| Refusal::invalid(format!("`{name}` must be from {} to {}.", range.start(), range.end())))
    };
    let [steps, turn, reply] =
        old.map_or([None; 3], |old| [old.max_steps, old.max_turn_tokens, old.max_reply_tokens].map(Some));
    let provider = Provider {
        id: old.map_or_else(|| decision.new_id(), |old| old.id),
        kind: connection.kind,
        base_url: connection.base_url()?,
        model: model.to_owned(),
        has_key: keeps_key || key.is_some(),
        sees_images: input.sees_images.or(old.map(|old| old.sees_images)).unwrap_or(true),
        core_tools: input.core_tools.or(old.map(|old| old.core_tools)).unwrap_or(false),
        max_steps: limit("maxSteps", input.max_steps, steps, 40, 1..=200)?,
        max_turn_tokens: limit("maxTurnTokens", input.max_turn_tokens, turn, 1_000_000, 1_000..=100_000_000)?,
        max_reply_tokens: limit("maxReplyTokens", input.max_reply_tokens, reply, 16_000, 16..=200_000)?,
    };
    if !keeps_key {
        keep_key(decision, provider.id, key.clone());
    }
    let provider_id = provider.id.to_string();
    decision.summarize(format!("{} the model “{model}”", if old.is_some() { "Changed" } else { "Added" }));
    decision.change_access(EventType::AccessChanged, AccessChange::SaveProvider(provider));
    Ok(NamedProvider { provider_id })
}

pub fn remove(decision: &mut Decision<'_>, input: NamedProvider) -> Result<NamedProvider, Refusal> {
    let Provider { id, model, .. } = decision.state().access.find_provider(&input.provider_id)?;
    keep_key(decision, *id, None);
    decision.summarize(format!("Removed the model “{model}”"));
    decision.change_access(EventType::AccessChanged, AccessChange::RemoveProvider { id: *id });
    Ok(input)
}

fn keep_key(decision: &mut Decision<'_>, id: ProviderId, sealed: Option<String>) {
    decision.keep_secret(Secret { kind: SecretKind::ProviderKey, name: id.to_string(), value: sealed });
}
