//! The headless API over HTTP: ETags, and CORS for any origin. Like the live site, it is answered before the router.

use std::{hash::Hasher, sync::Arc};

use axum::{
    Json,
    body::Body,
    extract::State,
    http::{HeaderValue, Method, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
    routing::get,
};
use daybook_commands::writer::off_the_fast_path;
use daybook_projections::{
    compression::{Compression, gzip},
    headless::{Request, Resource},
};
use daybook_tools::{Answer, Channel, openapi};

use super::{
    App, Routes, auth,
    error::{self, HttpError},
    headers::{is_unchanged, takes_gzip},
    live,
};

const METHODS: &str = "GET,HEAD,OPTIONS";
const PUBLIC: &str = "public, max-age=0, must-revalidate";
/// A shorter answer is a few packets either way.
const WORTH_COMPRESSING: usize = 4 << 10;

pub fn routes() -> Routes {
    let describe = async |State(app): State<Arc<App>>| {
        ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], Json(openapi::document(app.catalog.writer().url())))
    };
    Routes::new().route("/api/v1/openapi.json", get(describe))
}

pub async fn answer(app: Arc<App>, resource: Resource, request: Parts) -> Response {
    let mut response = match request.method {
        Method::GET | Method::HEAD => read(&app, resource, &request)
            .await
            .unwrap_or_else(|error| ([(header::CACHE_CONTROL, "no-store")], error).into_response()),
        Method::OPTIONS => {
            let allowed = [
                (header::ACCESS_CONTROL_ALLOW_METHODS, METHODS),
                (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization,*"),
                (header::ACCESS_CONTROL_MAX_AGE, "86400"),
            ];
            (StatusCode::NO_CONTENT, allowed).into_response()
        }
        _ => ([(header::ALLOW, METHODS)], error::wrong_method(&request.method, &request.uri)).into_response(),
    };
    // Credentials are not allowed, so no other origin can read what a sign-in cookie would get.
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
    response
}

async fn read(app: &App, resource: Resource, http: &Parts) -> Result<Response, HttpError> {
    let parsed = Request::new(resource, url::form_urlencoded::parse(http.uri.query().unwrap_or_default().as_bytes()));
    let (answer, cache_control) = match parsed {
        Ok(request) if request.is_public() && auth::token(&http.headers).is_none() => {
            (app.catalog.read_public(&app.live_site, &request).await?, PUBLIC)
        }
        // A key in the query string gets its own explanation below.
        Err(refusal) if !http.uri.query().is_some_and(auth::holds_a_key) => return Err(refusal.into()),
        parsed => (Box::pin(read_privately(app, parsed, http)).await?, "private, no-store"),
    };
    let json = match answer {
        Answer::Json(json) => json,
        Answer::Moved { status, url } => {
            let headers =
                [(header::LOCATION, live::with_query(&url, &http.uri)), (header::CACHE_CONTROL, cache_control.into())];
            return Ok((StatusCode::from_u16(status).unwrap_or_default(), headers).into_response());
        }
    };
    // The length of a compressed answer tells of its content, so a private one is sent as it is.
    let is_compressed = cache_control == PUBLIC && json.len() > WORTH_COMPRESSING && takes_gzip(&http.headers);
    let etag = [if is_compressed { "W/" } else { "" }, &etag_of(&json)].concat();
    let mut response = match is_unchanged(&http.headers, &etag) {
        true => StatusCode::NOT_MODIFIED.into_response(),
        false if is_compressed => {
            // At the quickest level, since each answer is made afresh.
            let compress = || gzip(&json, Compression::fast());
            let body = if json.len() > live::SLOW_TO_COMPRESS { off_the_fast_path(compress) } else { compress() };
            ([(header::CONTENT_ENCODING, "gzip")], Body::from(body)).into_response()
        }
        false => Response::new(Body::from(json)),
    };
    let headers = response.headers_mut();
    headers.reserve(8);
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(cache_control));
    headers.insert(header::VARY, HeaderValue::from_static("accept-encoding,authorization,x-api-key"));
    headers.extend(HeaderValue::try_from(etag).ok().map(|etag| (header::ETAG, etag)));
    Ok(response)
}

async fn read_privately(
    app: &App,
    request: Result<Request, daybook_domain::Refusal>,
    http: &Parts,
) -> Result<Answer, HttpError> {
    if let Ok(request @ Request { preview: Some(token), .. }) = &request {
        return Ok(app.catalog.read_preview(&app.live_site, request, token).await?);
    }
    let caller = auth::authenticate(app, http, Channel::Program).await?;
    let target = http.uri.path_and_query().map_or("", |target| target.as_str());
    Ok(app.catalog.read_as(&caller, &app.live_site, &request?, target).await?)
}

/// It depends on the answer alone, so it moves only when that does. It is made for every request, so the hash is a
/// quick one: a collision needs an editor to craft it, and gains them a stale copy.
fn etag_of(json: &[u8]) -> String {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(json);
    format!("\"{:016x}\"", hasher.finish())
}
