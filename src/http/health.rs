//! `/healthz`: the process answers. `/readyz`: it also reaches its database and has caught up with the log.

use std::{sync::Arc, time::Duration};

use axum::{Json, extract::State, routing::get};
use daybook_domain::Refusal;
use serde_json::{Value, json};

use super::{App, Routes, error::HttpError};

/// A probe is better served by a quick no than by waiting for a database that hangs.
const READY_WITHIN: Duration = Duration::from_secs(2);

pub fn routes() -> Routes {
    Routes::new().route("/healthz", get(async || Json(json!({ "status": "ok" })))).route("/readyz", get(ready))
}

async fn ready(State(app): State<Arc<App>>) -> Result<Json<Value>, HttpError> {
    let caught_up = tokio::time::timeout(READY_WITHIN, app.catalog.writer().fresh_state()).await;
    caught_up.map_err(|_| Refusal::unavailable("The database is slow to answer."))??;
    Ok(Json(json!({ "status": "ready" })))
}
