//! `GET /api/v1/canvas`: the empty page that the editor paints into. `?doctype=` gives it an older one.
//!
//! It has a policy of its own, so a draft's images, fonts and embeds load as they do in public and no script runs.

use axum::{extract::RawQuery, http::header, routing::get};
use daybook_domain::page::Doctype;

use super::Routes;

const PAGE: &str = "<html><head><meta charset=\"utf-8\"><title>Canvas</title></head><body></body></html>";
const POLICY: &str =
    "sandbox allow-same-origin; script-src 'none'; object-src 'none'; form-action 'none'; frame-ancestors 'self'";

pub fn routes() -> Routes {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "strict-origin"),
        // So that another breakpoint can be opened while offline.
        (header::CACHE_CONTROL, "private, max-age=86400"),
    ];
    let page = move |RawQuery(query): RawQuery| async move {
        let doctype = Doctype::named(query.as_deref().and_then(|query| query.strip_prefix("doctype=")));
        (headers, [doctype.markup(), PAGE].concat())
    };
    Routes::new().route("/api/v1/canvas", get(page))
}
