//! Reading a call's arguments, up to the limit on a request.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use daybook_commands::writer::off_the_fast_path;
use daybook_domain::{Refusal, limits::REQUEST_BYTES};
use futures_util::StreamExt;
use serde_json::Value as Json;

/// How the log counts the calls that this module refuses.
pub const UNREADABLE: &str = "that were too large or not JSON";
/// Parsing more than this takes long enough to hold up visitors.
pub const SLOW_TO_PARSE: usize = 256 << 10;
const DRAIN_FOR: Duration = Duration::from_secs(5);

pub async fn read(body: Body) -> Result<Bytes, Refusal> {
    let declared = body.size_hint().lower();
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while declared.max(bytes.len() as u64) <= REQUEST_BYTES as u64 {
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

fn too_large() -> Refusal {
    Refusal::too_large(format!("A request may be {} MiB at most.", REQUEST_BYTES >> 20))
}
