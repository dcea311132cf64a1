//! `GET /media/…`: uploaded files, served so that they cannot run on the origin.

use std::{ops::Range, sync::Arc};

use axum::{
    body::Body,
    extract::State,
    http::{HeaderMap, HeaderName, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use daybook_domain::{
    Refusal,
    media::{Address, Format, PATH_PREFIX, Served},
};

use super::{App, Routes, error::HttpError, headers::is_unchanged};

const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; font-src data:; \
    media-src 'self'";

pub fn routes() -> Routes {
    Routes::new().route(&format!("{PATH_PREFIX}{{*address}}"), get(serve))
}

async fn serve(State(app): State<Arc<App>>, uri: Uri, request: HeaderMap) -> Result<Response, HttpError> {
    let state = app.catalog.log().state();
    let served = Address::in_url(uri.path()).and_then(|address| address.resolve(&state));
    Ok(send(&app, served, &request).await?)
}

pub async fn send(app: &App, served: Option<Served>, request: &HeaderMap) -> Result<Response, Refusal> {
    let served = served.ok_or_else(|| Refusal::not_found("There is no such file.").hint("Check the address."))?;
    let text = |name: HeaderName| request.get(name).and_then(|value| value.to_str().ok());
    let etag = format!("\"{}-{}\"", &served.file.hash[..32], served.variant.unwrap_or_default());
    let headers = (shared_headers(&served), [(header::ETAG, etag.clone())]);
    if is_unchanged(request, &etag) {
        return Ok((StatusCode::NOT_MODIFIED, headers.0, headers.1).into_response());
    }

    let total = served.file.bytes;
    let takes_ranges = served.variant.is_none() && text(header::IF_RANGE).is_none_or(|known| known == etag);
    let range = text(header::RANGE).filter(|_| takes_ranges).and_then(|range| parse_range(range, total));
    if range.as_ref().is_some_and(Range::is_empty) {
        return Ok(
            (StatusCode::RANGE_NOT_SATISFIABLE, [(header::CONTENT_RANGE, format!("bytes */{total}"))]).into_response()
        );
    }
    let found = app.catalog.services().blobs.get(&served.file.hash, served.variant, range.clone()).await;
    let (length, bytes) = found.map_err(Refusal::from)?;
    let status = if range.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let part = range.map(|range| [(header::CONTENT_RANGE, format!("bytes {}-{}/{total}", range.start, range.end - 1))]);
    Ok((status, headers, part, [(header::CONTENT_LENGTH, length)], Body::from_stream(bytes)).into_response())
}

fn shared_headers(served: &Served) -> [(HeaderName, &'static str); 7] {
    let cache_control = match (served.is_live, served.variant) {
        (true, Some(_)) => "public, max-age=31536000, immutable",
        // The file behind this address can be replaced.
        (true, None) => "public, max-age=60",
        (false, _) => "private, no-cache",
    };
    [
        (header::CONTENT_TYPE, served.variant.map_or(served.file.format, |_| Format::WEBP).mime),
        (header::CACHE_CONTROL, cache_control),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // A sandboxed page has no origin, and fonts are fetched with CORS.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::ACCEPT_RANGES, if served.variant.is_none() { "bytes" } else { "none" }),
        (HeaderName::from_static("x-robots-tag"), if served.is_live { "all" } else { "noindex" }),
    ]
}

/// One range of bytes, which is empty if it lies past the end. Anything else is ignored, as HTTP allows.
fn parse_range(header: &str, total: u64) -> Option<Range<u64>> {
    match header.strip_prefix("bytes=")?.trim().split_once('-')? {
        ("", count) => Some(total.saturating_sub(count.parse().ok()?)..total),
        (first, "") => Some(first.parse().ok()?..total),
        (first, last) => {
            let (first, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
            (first <= last).then(|| first..last.saturating_add(1).min(total))
        }
    }
}
