//! Why a turn cannot go on, in words that say what to do next.

use std::time::Duration;

use daybook_domain::{Refusal, excerpt};
use daybook_store::StoreError;
use genai::{Error, webc};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value as Json;

const QUOTED_CHARS: usize = 300;
const USUAL_PAUSE: Duration = Duration::from_secs(2);
/// How providers word it. They share no code for it.
const FULL_CONTEXT: [&str; 6] =
    ["context_length", "context length", "context window", "context size", "prompt is too long", "request_too_large"];

#[derive(Debug)]
pub(crate) struct Failure {
    pub message: String,
    /// The same request may succeed after this long.
    pub retry_after: Option<Duration>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Failure {
        Failure { message: message.into(), retry_after: None }
    }

    pub fn broken() -> Failure {
        Failure::new("The provider's reply broke off, so nothing in it was carried out. Send a message to go on.")
    }

    /// Some providers repeat a wrong key in their answer, so `key` is taken out of it.
    pub fn of(error: Error, key: Option<&str>) -> Failure {
        match error {
            Error::HttpError { status, body, headers, .. } => answered(Some((status.as_u16(), &headers)), &body, key),
            Error::ChatResponse { body, .. } => answered(None, &body.to_string(), key),
            Error::WebStream { error, .. } => {
                error.downcast::<Error>().map_or_else(|_| Failure::broken(), |error| Failure::of(*error, key))
            }
            Error::WebModelCall { webc_error, .. } | Error::WebAdapterCall { webc_error, .. } => match webc_error {
                webc::Error::ResponseFailedStatus { status, body, headers } => {
                    answered(Some((status.as_u16(), &headers)), &body, key)
                }
                webc::Error::Reqwest(_) => Failure::broken(),
                _ => unreadable(),
            },
            _ => unreadable(),
        }
    }
}

fn unreadable() -> Failure {
    Failure::new(
        "The provider's answer is not in the expected format. Check its kind and base URL under AI → Providers.",
    )
}

/// `head` is absent for an error in the middle of a stream.
fn answered(head: Option<(u16, &HeaderMap)>, body: &str, key: Option<&str>) -> Failure {
    let status = head.map(|(status, _)| status);
    let asked_pause = head.and_then(|(_, headers)| headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok());
    let lower = body.to_lowercase();
    let mut message = match status {
        Some(401 | 403) => "The provider refused the API key. Check it under AI → Providers.".to_owned(),
        Some(402) => "The account at the provider has no credit left.".to_owned(),
        Some(429) => {
            let when = asked_pause.map_or("in a minute".to_owned(), |seconds| format!("in {seconds} seconds"));
            format!("The provider's rate limit or quota is used up. Try again {when}.")
        }
        _ if FULL_CONTEXT.iter().any(|words| lower.contains(words)) => {
            "This is more than the model's context holds. Start a new conversation, or choose a model with a larger one."
                .to_owned()
        }
        Some(300..=399) => {
            "The provider answered with a redirect, which is never followed. Check the base URL under AI → Providers."
                .to_owned()
        }
        Some(404) => "The provider knows no such model or address. Check both under AI → Providers.".to_owned(),
        Some(status @ 500..) => format!("The provider failed with status {status}. Try again later."),
        Some(status) => format!("The provider refused the request with status {status}."),
        None => "The provider failed in the middle of its reply, so nothing in it was carried out.".to_owned(),
    };
    let json: Json = serde_json::from_str(body).unwrap_or_default();
    // A wrong key's refusal can show part of the key, and is read by people who may not know it.
    let said = ["/error/message", "/message", "/error", ""].iter().find_map(|path| json.pointer(path)?.as_str());
    if let Some(said) = said.filter(|_| status != Some(401)) {
        let said = key.map_or_else(|| said.to_owned(), |key| said.replace(key, "[key]"));
        message += &format!(" It said: “{}”", excerpt(said.trim(), QUOTED_CHARS));
    }
    let passes = matches!(status, Some(429 | 502 | 503 | 529));
    Failure { message, retry_after: passes.then(|| asked_pause.map_or(USUAL_PAUSE, Duration::from_secs)) }
}

impl From<daybook_outbound::Error> for Failure {
    fn from(error: daybook_outbound::Error) -> Failure {
        match error {
            daybook_outbound::Error::BrokeOff => Failure::broken(),
            error => Failure::new(format!("The request to the provider failed: {error}.")),
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        Failure::new(refusal.message.clone())
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Failure {
        Refusal::from(error).into()
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Refusal {
        Refusal::unavailable(failure.message)
    }
}
