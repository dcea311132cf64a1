//! `GET /metrics`: this process's figures, for Prometheus.

use std::sync::Arc;

use axum::{
    extract::State,
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use daybook_domain::Refusal;
use prometheus_client::{
    encoding::text::encode,
    metrics::{gauge::ConstGauge, info::Info},
    registry::Registry,
};

use super::{App, Routes, auth::Authenticated, error::HttpError};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn routes() -> Routes {
    Routes::new().route("/metrics", get(scrape))
}

/// A scrape reads nothing of the site, so it is not logged as a call.
async fn scrape(
    State(app): State<Arc<App>>,
    Authenticated(caller): Authenticated,
) -> Result<impl IntoResponse, HttpError> {
    let mut registry = Registry::with_prefix("daybook");
    registry.register("build", "The running release", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
    registry.register("log_seq", "The last event of the log", ConstGauge::new(caller.state.seq.0));
    app.traffic.register(&mut registry);
    app.catalog.services().calls.register(&mut registry);
    let mut text = String::new();
    encode(&mut text, &registry).map_err(|_| Refusal::unavailable("The metrics could not be written."))?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS), (CACHE_CONTROL, "no-store")], text))
}
