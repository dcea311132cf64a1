//! `POST /api/v1/agent/…`: what the agent panel asks of a model. It reads conversations with ordinary tools.

use std::sync::Arc;

use axum::{Json, body::Body, extract::State, routing::post};
use daybook_agent::Agent;
use daybook_domain::{
    Capability::{self, AiChat, AiProvidersManage},
    Refusal,
};
use daybook_tools::Caller;
use serde::de::DeserializeOwned;

use super::{App, Routes, auth::Authenticated, body, error::HttpError};

macro_rules! action {
    ($method:ident, $capability:expr) => {
        post(async |State(app): State<Arc<App>>, Authenticated(caller): Authenticated, request: Body| {
            let input = read(&caller, $capability, request).await?;
            // A caller who hangs up must not leave a turn half begun.
            let done = tokio::spawn(async move { app.agent.$method(&caller, input).await }).await;
            Ok::<_, HttpError>(Json(done.map_err(|_| Refusal::unavailable("The agent failed. Try again."))??))
        })
    };
}

pub fn routes() -> Routes {
    Routes::new()
        .route("/api/v1/agent/turn", action!(start_turn, AiChat))
        .route("/api/v1/agent/stop", action!(stop, AiChat))
        .route("/api/v1/agent/delete", action!(delete, AiChat))
        .route("/api/v1/agent/alt-text", action!(suggest_alt_text, AiChat))
        .route("/api/v1/agent/models", action!(models, AiProvidersManage))
}

async fn read<T: DeserializeOwned>(caller: &Caller, capability: Capability, request: Body) -> Result<T, Refusal> {
    Agent::admit(caller, capability)?;
    serde_json::from_value(body::parse_arguments(&body::read(request).await?)?).map_err(body::not_valid)
}
