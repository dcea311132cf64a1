//! `GET /_preview/TOKEN/…`: the site that a preview link shows, with its assets and media. A connector gets the same at
//! the site's own addresses, with `?draft=true` or `?at=SEQ`.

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
use daybook_tools::Channel;
use percent_encoding::percent_decode_str;

use super::{App, Routes, auth, error::HttpError, live, media};

/// The address is the secret, so nothing keeps it, lists it or passes it on.
const HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("x-robots-tag", "noindex, nofollow"),
    ("referrer-policy", "no-referrer"),
    // A sandboxed page has no origin, and fonts and modules are fetched with CORS.
    ("access-control-allow-origin", "*"),
];

const NOT_SENT: &str = "This is a preview, so nothing was sent. Forms work on the live site.";

pub fn routes() -> Routes {
    Routes::new().route(
        &format!("{PREVIEW_PATH}{{*rest}}"),
        get(serve).post(async || (StatusCode::METHOD_NOT_ALLOWED, NOT_SENT)),
    )
}

async fn serve(State(app): State<Arc<App>>, request: Request) -> Response {
    let rest = request.uri().path().strip_prefix(PREVIEW_PATH).unwrap_or_default().to_owned();
    let (token, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    finish(answer(&app, token, path, request).await)
}

/// The version that a read with a token asks for.
pub struct Wanted {
    draft: bool,
    at: Option<String>,
}

/// Without a token, a query is the page's own business.
pub fn asked_for(request: &Request) -> Option<Wanted> {
    let query =
        request.uri().query().filter(|_| request.method().is_safe() && auth::token(request.headers()).is_some())?;
    let value = |name: &str| url::form_urlencoded::parse(query.as_bytes()).find(|(known, _)| known == name);
    let draft = value("draft").is_some_and(|(_, draft)| draft == "true");
    let at = value("at").map(|(_, seq)| seq.into_owned());
    (draft || at.is_some()).then_some(Wanted { draft, at })
}

/// The page needs its stylesheets and images too, so it is shown through a short-lived link.
pub async fn with_token(app: Arc<App>, wanted: Wanted, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let link = async {
        let caller = auth::authenticate(&app, &parts, Channel::Program).await?;
        let seq = wanted.at.as_deref().map(str::parse::<u64>).transpose();
        let seq = seq.map_err(|_| Refusal::invalid("`at` must be an event's seq."))?;
        let arguments = serde_json::json!({ "hours": 1, "seq": seq, "live": !wanted.draft });
        Ok::<_, HttpError>(app.catalog.call(&caller, "site_preview_link", arguments).await?)
    };
    let link = match link.await {
        Ok(link) => link,
        Err(error) => return error.into_response(),
    };
    let (token, path) = (link.get("token").and_then(|token| token.as_str()), parts.uri.path().to_owned());
    finish(answer(&app, token.unwrap_or_default(), &path, Request::from_parts(parts, body)).await)
}

fn finish(answer: Result<Response, Refusal>) -> Response {
    let mut response = match answer {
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

async fn answer(app: &App, token: &str, path: &str, request: Request) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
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
