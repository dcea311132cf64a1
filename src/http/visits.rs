//! Which answers of the live site count as a page view.

use axum::{
    extract::Request,
    http::{HeaderName, Method, header},
};
use daybook_projections::{analytics::Visit, live_site::Served};

use super::{App, headers::host};

/// Browsers send this when they fetch a page in case it is wanted.
static SEC_PURPOSE: HeaderName = HeaderName::from_static("sec-purpose");

pub fn count(app: &App, request: &Request, served: &Served) {
    let headers = request.headers();
    let is_page = served.status == 200 && served.content_type.starts_with("text/html");
    if !is_page || request.method() != Method::GET || headers.contains_key(&SEC_PURPOSE) {
        return;
    }
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    app.catalog.services().analytics.count(Visit {
        path: request.uri().path(),
        user_agent: text(header::USER_AGENT),
        referrer: text(header::REFERER),
        own_hosts: [app.catalog.writer().url().authority(), host(headers)],
    });
}
