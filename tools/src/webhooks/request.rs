//! One attempt at one message, signed as Standard Webhooks specifies.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use daybook_commands::integrations::webhooks::{Endpoint, SECRET_PREFIX};
use daybook_domain::{Capabilities, Refusal, State, WebhookId, excerpt, integrations::Webhook};
use daybook_outbound::{Error, Request};
use daybook_projections::webhooks::Bodies;
use daybook_store::{Delivery, Digest, SecretKind};
use hmac::{Hmac, KeyInit, Mac};
use http::{Method, header};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value as Json;
use sha2::Sha256;

use crate::Services;

const ANSWER_TIME: Duration = Duration::from_secs(15);
const LONGEST_RETRY_AFTER: SignedDuration = SignedDuration::from_hours(24);
const ERROR_CHARS: usize = 200;

/// What became of a request. The answer's body is never read, so nothing that it repeats is kept.
#[derive(Default)]
pub(crate) struct Posted {
    pub status: Option<u16>,
    pub error: Option<String>,
    retry_after: SignedDuration,
}

impl Posted {
    fn failure(reason: &str) -> Posted {
        Posted { error: Some(excerpt(reason, ERROR_CHARS).into_owned()), ..Default::default() }
    }
}

/// The inner refusal means that this process cannot open it.
pub(crate) async fn endpoint(services: &Services, id: WebhookId) -> Result<Result<Endpoint, Refusal>, Refusal> {
    let sealed = services.writer.log().secret(SecretKind::Webhook, &id.to_string()).await?;
    Ok(Endpoint::open(&services.vault, id, &sealed.unwrap_or_default()))
}

/// The body as the webhook's owner may see it now, and as `viewer` may too.
pub(crate) async fn body_of(
    services: &Services,
    state: &State,
    (webhook, delivery): (&Webhook, &Delivery),
    viewer: Capabilities,
) -> Result<Option<Json>, Refusal> {
    let Ok(owner) = state.access.rights(webhook.owner, Timestamp::now()) else { return Ok(None) };
    let (log, url, capabilities) =
        (services.writer.log(), services.writer.url(), owner.capabilities.intersection(viewer));
    Bodies { log, state, url, capabilities }.of(delivery.id.seq, &delivery.topic, delivery.document).await
}

/// Sends a message and notes the outcome in `delivery`. If another attempt could help, it yields the least wait.
pub(crate) async fn attempt(
    services: &Services,
    state: &State,
    webhook: &Webhook,
    delivery: &mut Delivery,
) -> Result<Option<SignedDuration>, Refusal> {
    let body = body_of(services, state, (webhook, delivery), Capabilities::ALL).await?;
    let posted = match &body {
        Some(body) => post(services, webhook.id, &message_id(delivery, body), body).await?,
        None => Posted::failure("Not sent, because the webhook's owner may no longer read it"),
    };
    (delivery.attempts, delivery.attempted_at) = (delivery.attempts + 1, Timestamp::now());
    (delivery.status, delivery.error) = (posted.status, posted.error);
    Ok((body.is_some() && delivery.error.is_some()).then_some(posted.retry_after))
}

/// The same at every attempt. The event's time is in it because a site that was restored uses seqs again.
fn message_id(delivery: &Delivery, body: &Json) -> String {
    let Delivery { webhook, id, topic, document, .. } = delivery;
    let name = serde_json::json!([webhook, id.seq, body["timestamp"], topic, document]);
    format!("msg_{:.32}", Digest::of(name.to_string()).to_string())
}

pub(crate) async fn post(services: &Services, id: WebhookId, message_id: &str, body: &Json) -> Result<Posted, Refusal> {
    let request = match endpoint(services, id).await? {
        Ok(endpoint) => signed(&endpoint, message_id, body.to_string()),
        Err(unreadable) => return Ok(Posted::failure(&unreadable.message)),
    };
    let response = match async { services.outbound.send(request?).await }.await {
        Ok(response) => response,
        Err(error) => return Ok(Posted::failure(&format!("The request failed: {error}"))),
    };
    let status = response.status();
    let asked = response.headers().get(header::RETRY_AFTER).and_then(|value| wait_asked_for(value.to_str().ok()?));
    let advice = if status.is_redirection() { ", and redirects are not followed" } else { "" };
    Ok(Posted {
        status: Some(status.as_u16()),
        error: (!status.is_success()).then(|| format!("It answered {status}{advice}")),
        retry_after: asked.unwrap_or_default().min(LONGEST_RETRY_AFTER),
    })
}

/// `Retry-After` gives seconds or a date.
fn wait_asked_for(value: &str) -> Option<SignedDuration> {
    let until_date = || Some(jiff::fmt::rfc2822::parse(value).ok()?.timestamp().duration_since(Timestamp::now()));
    value.parse().ok().map(SignedDuration::from_secs).or_else(until_date)
}

fn signed(endpoint: &Endpoint, message_id: &str, body: String) -> Result<Request, Error> {
    let now = Timestamp::now();
    let timestamp = now.as_second().to_string();
    let sign = |secret: &str| {
        let key = BASE64_STANDARD.decode(secret.strip_prefix(SECRET_PREFIX)?).ok()?;
        let mac = Hmac::<Sha256>::new_from_slice(&key).ok()?.chain_update(format!("{message_id}.{timestamp}.{body}"));
        Some(format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes())))
    };
    let signatures = endpoint.secrets(now).filter_map(sign).collect::<Vec<_>>().join(" ");
    let headers = [
        ("content-type", "application/json"),
        ("webhook-id", message_id),
        ("webhook-timestamp", &timestamp),
        ("webhook-signature", &signatures),
    ];
    let header = |(name, value): (_, &str)| Some((header::HeaderName::from_static(name), value.parse().ok()?));
    Ok(Request {
        headers: headers.into_iter().filter_map(header).collect(),
        body: body.into(),
        follows_redirects: false,
        max_bytes: u64::MAX,
        timeout: ANSWER_TIME,
        ..Request::new(Method::POST, &endpoint.url)?
    })
}
