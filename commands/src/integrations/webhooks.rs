//! Adding, changing and removing webhooks. A signing secret is shown once, and kept sealed with the address.

use base64::{Engine, prelude::BASE64_STANDARD};
use daybook_domain::{
    Refusal, State, Text, Version, WebhookId,
    access::Rights,
    check::reading_capability,
    content::Collection,
    integrations::{IntegrationChange, SwitchedOff, Webhook},
    limits, topics,
};
use daybook_store::{Secret, SecretKind, Vault};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Decision, one_line::one_line};

pub const SECRET_PREFIX: &str = "whsec_";
const MAX_WEBHOOKS: usize = 50;
const URL_BYTES: usize = 2_000;
/// How long a replaced secret goes on signing, beside the new one.
const OVERLAP: SignedDuration = SignedDuration::from_hours(24);

/// The part of a webhook that is not in the log.
#[derive(Serialize, Deserialize)]
pub struct Endpoint {
    pub url: String,
    secret: String,
    /// With the time until which it signs.
    previous_secret: Option<(String, Timestamp)>,
}

impl Endpoint {
    pub fn open(vault: &Vault, id: WebhookId, sealed: &str) -> Result<Endpoint, Refusal> {
        serde_json::from_str(&vault.open(&purpose(id), sealed)?)
            .map_err(|_| Refusal::unavailable("The webhook's address cannot be read."))
    }

    /// The address without a password that it may hold.
    pub fn shown_url(&self) -> Option<String> {
        let mut url = Url::parse(&self.url).ok()?;
        url.set_password(url.password().map(|_| "withheld")).ok().map(|()| url.into())
    }

    pub fn secrets(&self, now: Timestamp) -> impl Iterator<Item = &str> {
        let previous = self.previous_secret.iter().filter(move |(_, until)| now < *until);
        std::iter::once(&self.secret).chain(previous.map(|(secret, _)| secret)).map(String::as_str)
    }
}

fn purpose(id: WebhookId) -> String {
    format!("webhook {id}")
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetWebhook {
    pub webhook_id: Option<String>,
    pub url: Option<String>,
    /// Such as site.published, entry.*, form.submitted, order.*
    pub events: Option<Vec<String>>,
    pub collections: Option<Vec<String>>,
    pub label: Option<String>,
    pub enabled: Option<bool>,
    pub rotate_secret: Option<bool>,
    pub remove: Option<bool>,
}

/// A call that has been checked, with its endpoint sealed.
pub struct WebhookPlan {
    revision: u64,
    input: SetWebhook,
    id: WebhookId,
    host: Text,
    /// `None` removes the webhook.
    sealed: Option<String>,
    new_secret: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookSet {
    pub webhook_id: WebhookId,
    /// Shown this once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

/// The webhook that a caller named. A connector reaches only its own.
pub fn find<'a>(state: &'a State, rights: &Rights, id: &str) -> Result<&'a Webhook, Refusal> {
    let webhook = state.access.integrations.find_webhook(id)?;
    if rights.actor.connector().is_some() && webhook.owner != rights.actor {
        return Err(Refusal::forbidden("A connector can change only the webhooks that it made.")
            .hint("A person can do this in the admin, under Settings → Webhooks."));
    }
    Ok(webhook)
}

impl SetWebhook {
    /// The new address, if the call gives one.
    pub fn parsed_url(&self) -> Result<Option<Url>, Refusal> {
        let parse = |text: &String| {
            let url = Url::parse(text.trim()).ok().filter(|url| url.as_str().len() <= URL_BYTES);
            url.ok_or_else(|| Refusal::invalid("`url` must be a whole address, as in https://example.com/hook."))
        };
        self.url.as_ref().map(parse).transpose()
    }

    /// `existing` is the webhook that the call names, with its endpoint if that can be opened.
    pub fn plan(
        self,
        state: &State,
        existing: Option<(&Webhook, Result<Endpoint, Refusal>)>,
        vault: &Vault,
    ) -> Result<WebhookPlan, Refusal> {
        let (revision, url) = (state.access.integrations.revision, self.parsed_url()?);
        let (old, endpoint) = existing.unzip();
        let id = old.map_or_else(|| ulid::Ulid::generate().into(), |old| old.id);
        let host = url.as_ref().and_then(Url::host_str).map(Text::from).or(old.map(|old| old.host.clone()));
        let (host, removes) = (host.unwrap_or_default(), self.remove == Some(true));
        if removes {
            old.ok_or_else(|| Refusal::invalid("`remove` needs `webhookId`."))?;
            return Ok(WebhookPlan { revision, input: self, id, host, sealed: None, new_secret: None });
        }
        let fresh = format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(rand::random::<[u8; 32]>()));
        let endpoint = match (endpoint, url) {
            (Some(Ok(mut endpoint)), url) => {
                endpoint.url = url.map_or(endpoint.url, String::from);
                if self.rotate_secret == Some(true) {
                    let replaced = std::mem::replace(&mut endpoint.secret, fresh.clone());
                    endpoint.previous_secret = Some((replaced, Timestamp::now() + OVERLAP));
                }
                endpoint
            }
            (_, Some(url)) => Endpoint { url: url.into(), secret: fresh.clone(), previous_secret: None },
            (Some(Err(unreadable)), None) => return Err(unreadable),
            (None, None) => return Err(Refusal::invalid("A new webhook needs `url`.")),
        };
        let sealed = Some(vault.seal(&purpose(id), &serde_json::json!(endpoint).to_string())?);
        let new_secret = (endpoint.secret == fresh).then_some(fresh);
        Ok(WebhookPlan { revision, input: self, id, host, sealed, new_secret })
    }
}

pub fn set(decision: &mut Decision<'_>, plan: &WebhookPlan) -> Result<WebhookSet, Refusal> {
    let (id, old) = (plan.id, decision.state().access.integrations.webhook(plan.id));
    let (change, verb) = match (old, &plan.sealed) {
        (_, None) => (IntegrationChange::RemoveWebhook { id }, "Removed"),
        (Some(_), _) if plan.new_secret.is_some() => (saved(decision, plan, old)?, "Made a new secret for"),
        (Some(_), _) => (saved(decision, plan, old)?, "Changed"),
        (None, _) => (saved(decision, plan, old)?, "Added"),
    };
    super::record(decision, plan.revision, change)?;
    decision.keep_secret(Secret { kind: SecretKind::Webhook, name: id.to_string(), value: plan.sealed.clone() });
    if plan.input.parsed_url()?.is_some_and(|url| url.scheme() == "http") {
        decision.warn("The address is not https, so anyone on the way can read what is sent.");
    }
    decision.summarize(format!("{verb} the webhook to {}", plan.host));
    Ok(WebhookSet { webhook_id: id, secret: plan.new_secret.clone() })
}

fn saved(decision: &Decision<'_>, plan: &WebhookPlan, old: Option<&Webhook>) -> Result<IntegrationChange, Refusal> {
    let (input, state, rights) = (&plan.input, decision.state(), decision.rights());
    if old.is_none() && state.access.integrations.webhooks().count() >= MAX_WEBHOOKS {
        return Err(Refusal::too_large(format!("A site has at most {MAX_WEBHOOKS} webhooks."))
            .hint("Nothing was saved. Remove one first."));
    }
    let events = match &input.events {
        Some(patterns) => topics::checked(patterns)?,
        None => old.map(|old| old.events.clone()).unwrap_or_default(),
    };
    if events.is_empty() {
        return Err(Refusal::invalid("`events` must name at least one event type, such as site.published."));
    }
    let collection = |name: &String| {
        let collection = Collection::find(decision.site(), Version::Draft, name)?;
        rights.capabilities.require(reading_capability(collection.document), "A webhook for this collection")?;
        Ok(collection.id())
    };
    let collections = match &input.collections {
        Some(names) => names.iter().map(collection).collect::<Result<std::collections::BTreeSet<_>, Refusal>>()?,
        None => old.iter().flat_map(|old| old.collections.iter().copied()).collect(),
    };
    let label = input.label.as_deref().or(old.map(|old| old.label.as_str())).unwrap_or_default();
    let label = one_line("label", label, 0..=limits::LABEL_CHARS)?;
    let sending = old.filter(|old| old.is_sending(&state.access, decision.now()));
    Ok(IntegrationChange::SaveWebhook(Webhook {
        id: plan.id,
        owner: rights.actor,
        label: label.into(),
        host: plan.host.clone(),
        events,
        collections: collections.into_iter().collect(),
        since: sending.map_or(state.seq.next(), |old| old.since),
        off: input.enabled.map_or(old.and_then(|old| old.off), |enabled| (!enabled).then_some(SwitchedOff::ByHand)),
    }))
}

/// Daybook's own decision, about an endpoint that is gone.
pub fn switch_off(decision: &mut Decision<'_>, id: WebhookId, why: SwitchedOff) -> Result<(), Refusal> {
    let integrations = &decision.state().access.integrations;
    let Some(webhook) = integrations.webhook(id).filter(|webhook| webhook.off.is_none()) else { return Ok(()) };
    let reason = if why == SwitchedOff::Gone { "it answered 410 Gone" } else { "nothing has got through for days" };
    decision.summarize(format!("Switched off the webhook to {}, because {reason}", webhook.host));
    let change = IntegrationChange::SaveWebhook(Webhook { off: Some(why), ..webhook.clone() });
    super::record(decision, integrations.revision, change)
}
