//! `GET /_preview/TOKEN/…`: the site that a preview link shows, with its assets and media.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode},
    response::{IntoResponse, Response},
    routing::get,
};
use daybook_commands::writer::off_the_fast_path;
use daybook_domain::{
    Code, Refusal,
    media::{Address, PATH_PREFIX},
};
use daybook_projections::live_site::{PREVIEW_PATH, PreviewSite};
use percent_encoding::percent_decode_str;

use super::{App, Routes, error::HttpError, live, media};

/// The address is the secret, so nothing keeps it, lists it or passes it on.
const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("x-robots-tag", "noindex, nofollow"),
    ("referrer-policy", "no-referrer"),
    // A sandboxed page has no origin, and fonts and modules are fetched with CORS.
    ("access-control-allow-origin", "*"),
];

pub fn routes() -> Routes {
    Routes::new().route(&format!("{PREVIEW_PATH}{{*rest}}"), get(serve))
}

async fn serve(State(app): State<Arc<App>>, request: Request) -> Response {
    let mut response = match answer(&app, request).await {
        Ok(response) => response,
        // People open these links, not programs.
        Err(refusal) if refusal.code == Code::NotFound => {
            (StatusCode::NOT_FOUND, format!("{} {}", refusal.message, refusal.hint)).into_response()
        }
        Err(refusal) => HttpError::from(refusal).into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn answer(app: &App, request: Request) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    let rest = parts.uri.path().strip_prefix(PREVIEW_PATH).unwrap_or_default();
    let (token, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (services, log) = (app.catalog.services(), app.catalog.log());
    let preview = services.previews.open(log, &services.entries, token).await?;
    if path.starts_with(PATH_PREFIX) {
        let served = Address::in_url(path).and_then(|address| address.resolve_as(&preview.site, preview.version));
        return media::send(app, served, &parts.headers).await;
    }
    let (base, url) = (&[PREVIEW_PATH, token].concat(), app.catalog.writer().url());
    let site = PreviewSite { site: &preview.site, version: preview.version, entries: &preview.entries, url, base };
    let served = off_the_fast_path(|| site.get(&percent_decode_str(path).decode_utf8_lossy()));
    Ok(live::respond(&served, &Request::from_parts(parts, body)))
}
