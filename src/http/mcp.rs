//! The addresses of MCP. The protocol itself is in `daybook_mcp`.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    response::Response,
    routing::any,
};
use daybook_commands::writer::off_the_fast_path;
use daybook_mcp::oauth::MCP_PATHS;
use daybook_tools::Channel;
use tokio::runtime::Handle;

use super::{App, Routes, auth::authenticate, body, error::HttpError};

pub fn routes() -> Routes {
    MCP_PATHS.into_iter().fold(Routes::new(), |routes, path| routes.route(path, any(answer)))
}

async fn answer(State(app): State<Arc<App>>, request: Request) -> Result<Response, HttpError> {
    let (head, message) = request.into_parts();
    app.mcp.check_origin(&head)?;
    let caller = authenticate(&app, &head, Channel::Agent).await?;
    let message = body::read(message)
        .await
        .inspect_err(|_| app.catalog.turn_away(Some(caller.rights.actor), body::UNREADABLE))?;
    let is_slow_to_parse = message.len() > body::SLOW_TO_PARSE;
    let answer = app.mcp.answer(caller, head, message);
    Ok(if is_slow_to_parse { off_the_fast_path(|| Handle::current().block_on(answer)) } else { answer.await }?)
}
