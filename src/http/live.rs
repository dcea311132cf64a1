//! The live site. It is most of the traffic, so it is answered before the router, with no layer in between.

use axum::{
    body::Body,
    extract::Request,
    http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header},
    response::{IntoResponse, Redirect, Response},
};
use daybook_commands::writer::off_the_fast_path;
use daybook_domain::page::is_reserved;
use daybook_projections::live_site::{ASSETS_PATH, Served, find_numbered};

use super::{
    App, error,
    headers::{Encoding, is_unchanged, preferred_encoding},
    visits,
};

/// Compressing more than this takes long enough to hold up other visitors.
pub const SLOW_TO_COMPRESS: usize = 512 << 10;

pub fn owns(path: &str) -> bool {
    !is_reserved(path) || path.starts_with(ASSETS_PATH)
}

pub fn answer(app: &App, request: &Request) -> Response {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return ([(header::ALLOW, "GET,HEAD")], error::wrong_method(request.method(), request.uri())).into_response();
    }
    let writer = app.catalog.writer();
    // These pages are not sandboxed, so they must not be on the origin that holds a sign-in.
    if app.is_for_admin_host(request.headers()) {
        let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
        return Redirect::temporary(&[writer.url().as_str(), target].concat()).into_response();
    }
    let (state, path) = (writer.log().state(), request.uri().path());
    if let Some(moved) = request.uri().query().and_then(|query| find_numbered(&state.site, writer.url(), path, query)) {
        // The query named the old page, so it is not passed on.
        return respond(&moved, &Request::default());
    }
    let render = || off_the_fast_path(|| app.live_site.get(&state, writer.url(), path));
    let served = app.live_site.cached(&state, path).unwrap_or_else(render);
    visits::count(app, request, &served);
    respond(&served, request)
}

/// Sends what a projection has prepared, in the encoding that the visitor takes, unless they have it already.
pub fn respond(served: &Served, request: &Request) -> Response {
    let mut headers = HeaderMap::with_capacity(10);
    let mut set = |name, value| _ = headers.insert(name, HeaderValue::from_static(value));
    set(header::CACHE_CONTROL, served.cache_control);
    set(header::CONTENT_SECURITY_POLICY, served.content_security_policy);
    set(header::VARY, "accept-encoding");
    // A sandboxed page has an origin of its own.
    if request.uri().path().starts_with(ASSETS_PATH) {
        set(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*");
    }

    let (status, body) = if served.status == 200 && is_unchanged(request.headers(), &served.etag) {
        (StatusCode::NOT_MODIFIED, Body::empty())
    } else {
        set(header::CONTENT_TYPE, served.content_type);
        set(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
        let plain = served.identity();
        let body = match preferred_encoding(request.headers()).filter(|_| !plain.is_empty()) {
            Some(encoding) => {
                let (name, compress): (_, fn(&Served) -> _) = match encoding {
                    Encoding::Brotli => ("br", Served::brotli),
                    Encoding::Gzip => ("gzip", Served::gzip),
                };
                set(header::CONTENT_ENCODING, name);
                if plain.len() > SLOW_TO_COMPRESS { off_the_fast_path(|| compress(served)) } else { compress(served) }
            }
            None => plain,
        };
        (StatusCode::from_u16(served.status).unwrap_or_default(), Body::from(body))
    };

    let (name, value) = match &served.location {
        Some(to) => (header::LOCATION, with_query(to, request.uri())),
        None => (header::ETAG, served.etag.clone()),
    };
    if let Ok(value) = HeaderValue::try_from(value) {
        headers.insert(name, value);
    }
    let mut response = Response::new(body);
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    response
}

/// Where a redirect leads, with the request's query kept.
pub fn with_query(to: &str, request: &Uri) -> String {
    let Some(query) = request.query().filter(|query| !query.is_empty()) else { return to.to_owned() };
    let (to, fragment) = to.split_at(to.find('#').unwrap_or(to.len()));
    format!("{to}{}{query}{fragment}", if to.contains('?') { '&' } else { '?' })
}
