//! `POST /api/v1/tools/{name}`: the catalog over REST.

use std::sync::Arc;

use axum::{
    Json,
    body::Body,
    extract::{Path, State},
    routing::post,
};
use daybook_tools::JsonObject;

use super::{App, Routes, auth::Authenticated, body, error::HttpError};

pub fn routes() -> Routes {
    Routes::new().route("/api/v1/tools/{name}", post(call))
}

async fn call(
    State(app): State<Arc<App>>,
    Authenticated(caller): Authenticated,
    Path(name): Path<String>,
    request: Body,
) -> Result<Json<JsonObject>, HttpError> {
    let arguments = body::read(request).await.and_then(|text| body::parse_arguments(&text));
    let arguments = arguments.inspect_err(|_| app.catalog.turn_away(Some(caller.rights.actor), body::UNREADABLE))?;
    Ok(Json(app.catalog.call(&caller, &name, arguments).await?))
}
