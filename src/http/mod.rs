//! The HTTP server, one module for each group of routes. A route reads a request, asks the catalog or a projection,
//! and writes the answer; it holds no rule of its own.

mod auth;
pub mod body;
mod error;
mod health;
mod mcp;
mod tools;

use std::{io, sync::Arc};

use axum::{Router, serve::ListenerExt};
use daybook_mcp::Endpoint;
use daybook_tools::Catalog;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

/// What every route can reach.
pub struct App {
    pub catalog: Catalog,
    /// Cancelled when the server is to stop. Long-lived responses end on it.
    pub stopping: CancellationToken,
    mcp: Endpoint,
}

impl App {
    pub fn new(catalog: Catalog) -> Arc<App> {
        Arc::new(App { mcp: Endpoint::new(catalog.clone()), stopping: CancellationToken::new(), catalog })
    }
}

type Routes = Router<Arc<App>>;

fn routes() -> Routes {
    Router::new()
        .merge(health::routes())
        .merge(mcp::routes())
        .merge(tools::routes())
        .method_not_allowed_fallback(error::wrong_method)
        .fallback(error::no_route)
}

/// Answers requests until `app.stopping`, then lets those that are under way finish.
pub async fn serve(listener: TcpListener, app: Arc<App>) -> io::Result<()> {
    // Without this, a small frame of the stream can wait 40 ms for an acknowledgement.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let stopping = app.stopping.clone().cancelled_owned();
    axum::serve(listener, routes().with_state(app)).with_graceful_shutdown(stopping).await
}
