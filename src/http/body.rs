//! Reading a call's arguments, up to the limits on a request.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use daybook_commands::writer::off_the_fast_path;
use daybook_domain::{Refusal, excerpt, limits::REQUEST_BYTES};
use futures_util::StreamExt;
use serde_json::Value as Json;

/// How the log counts the calls that this module refuses.
pub const UNREADABLE: &str = "that were too large or not JSON";
/// Parsing more than this takes long enough to hold up visitors.
pub const SLOW_TO_PARSE: usize = 256 << 10;
const FORM_BYTES: usize = 16 << 10;
const TIME_FOR_A_CALL: Duration = Duration::from_secs(300);
const TIME_FOR_A_FORM: Duration = Duration::from_secs(30);
const DRAIN_FOR: Duration = Duration::from_secs(5);

pub async fn read(body: Body) -> Result<Bytes, Refusal> {
    within(TIME_FOR_A_CALL, read_up_to(body, REQUEST_BYTES, too_large)).await
}

/// The short body of an address that is open to anyone.
pub async fn read_form(body: Body) -> Result<Bytes, Refusal> {
    read_short(body, FORM_BYTES).await
}

pub async fn read_short(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    let too_large = || Refusal::too_large(format!("This request may be {} KiB at most.", limit >> 10));
    within(TIME_FOR_A_FORM, read_up_to(body, limit, too_large)).await
}

/// A body that never ends would hold its connection, and what its sender proved at the start, for ever.
async fn within(time: Duration, read: impl Future<Output = Result<Bytes, Refusal>>) -> Result<Bytes, Refusal> {
    tokio::time::timeout(time, read).await.unwrap_or_else(|_| {
        Err(Refusal::invalid(format!("The request's body did not arrive within {} seconds.", time.as_secs()))
            .hint("Nothing was saved. Send it again."))
    })
}

async fn read_up_to(body: Body, limit: usize, too_large: impl Fn() -> Refusal) -> Result<Bytes, Refusal> {
    let declared = body.size_hint().lower();
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while declared.max(bytes.len() as u64) <= limit as u64 {
        match chunks.next().await {
            Some(Ok(chunk)) if chunk.len() as u64 == declared => return Ok(chunk),
            Some(Ok(chunk)) => bytes.extend_from_slice(&chunk),
            Some(Err(_)) => return Err(Refusal::invalid("The request's body broke off.")),
            None => return Ok(bytes.into()),
        }
    }
    discard(chunks);
    Err(too_large())
}

/// Closing a connection while the client still sends would reset it, and the client would never see the refusal.
pub fn discard(mut rest: BodyDataStream) {
    tokio::spawn(tokio::time::timeout(DRAIN_FOR, async move { while let Some(Ok(_)) = rest.next().await {} }));
}

/// No text at all means no arguments.
pub fn parse_arguments(text: &[u8]) -> Result<Json, Refusal> {
    let parsed = match text.len() {
        length if length > REQUEST_BYTES => return Err(too_large()),
        length if length > SLOW_TO_PARSE => off_the_fast_path(|| serde_json::from_slice(text)),
        _ if text.trim_ascii().is_empty() => Ok(Json::Null),
        _ => serde_json::from_slice(text),
    };
    parsed.map_err(|error| Refusal::invalid(format!("The arguments are not valid JSON: {error}.")))
}

/// For JSON that is not what a route takes.
pub fn not_valid(error: serde_json::Error) -> Refusal {
    Refusal::invalid(format!("The request is not valid: {}.", excerpt(&error.to_string(), 200)))
}

fn too_large() -> Refusal {
    Refusal::too_large(format!("A request may be {} MiB at most.", REQUEST_BYTES >> 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_body_that_never_ends_is_refused() {
        let endless = Body::from_stream(futures_util::stream::pending::<std::io::Result<Bytes>>());
        let outcome = within(Duration::ZERO, read_up_to(endless, FORM_BYTES, too_large)).await;
        assert!(outcome.is_err_and(|refusal| refusal.message.contains("did not arrive")));
    }
}
