//! `/admin`: the admin app's files. Any other path under it is a screen, which the app itself draws.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};

use super::{
    App, Routes, error,
    headers::{Encoding, preferred_encoding},
    oauth::CONSENT_SCREEN,
};

const NOT_BUILT: &str = "This Daybook was built without its admin app. To get the app, install Node.js and build \
                         Daybook again without DAYBOOK_SKIP_EDITOR.\n";

pub fn routes() -> Routes {
    Routes::new()
        .route("/admin", get(page))
        .route("/admin/", get(page))
        .route("/admin/{*screen}", get(page))
        .route("/admin/assets/{name}", get(asset))
}

async fn page(State(app): State<Arc<App>>, uri: Uri, request: HeaderMap) -> Response {
    if let Some(admin) = app.catalog.services().admin_url.as_ref().filter(|_| !app.is_for_admin_host(&request)) {
        let screen = uri.path_and_query().map_or("/admin", |path| path.as_str());
        return Redirect::temporary(&format!("{}{screen}", admin.as_str())).into_response();
    }
    let Some(page) = daybook_editor::asset("index.html") else {
        return (StatusCode::NOT_IMPLEMENTED, NOT_BUILT).into_response();
    };
    // A client that opened the consent screen in a pop-up waits to hear from it, or to see it close.
    let opener_policy = if uri.path() == CONSENT_SCREEN { "unsafe-none" } else { "same-origin" };
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, &policy(&app.catalog.writer().url().join("/"))),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::HeaderName::from_static("cross-origin-opener-policy"), opener_policy),
    ];
    (headers, page.bytes).into_response()
}

/// Inline styles are allowed because the code editor and the dialogs add `<style>` elements.
fn policy(site: &str) -> String {
    format!(
        "default-src 'self' {site}; script-src 'self'; connect-src 'self'; style-src 'self' {site} 'unsafe-inline'; \
         img-src 'self' {site} data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; \
         frame-ancestors 'none'"
    )
}

async fn asset(uri: Uri, request: HeaderMap) -> Response {
    let Some(asset) = uri.path().strip_prefix("/admin/").and_then(daybook_editor::asset) else {
        return error::no_route(uri).await.into_response();
    };
    let content_type = match asset.path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        _ => "application/octet-stream",
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    match (preferred_encoding(&request), asset.brotli, asset.gzip) {
        (Some(Encoding::Brotli), Some(bytes), _) => {
            (headers, [(header::CONTENT_ENCODING, "br")], bytes).into_response()
        }
        (Some(Encoding::Gzip), _, Some(bytes)) => {
            (headers, [(header::CONTENT_ENCODING, "gzip")], bytes).into_response()
        }
        _ => (headers, asset.bytes).into_response(),
    }
}
