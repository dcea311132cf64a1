//! MCP over standard input and output, for a client that starts Daybook itself.

use daybook_tools::{Catalog, Channel};
use rmcp::{ServiceExt, service::ServerInitializeError, transport::stdio};

use crate::server::{Sender, Server, Transport};

/// Serves until the input ends. The token is checked now, and again for each message.
pub async fn serve_stdio(catalog: &Catalog, token: &str, toolsets: Vec<String>) -> anyhow::Result<()> {
    Sender { caller: catalog.authenticate(token, Channel::Agent).await?, toolsets: toolsets.clone() }.tools(catalog)?;
    let transport = Transport::Stdio { token: token.into(), toolsets };
    let server = Server { catalog: catalog.clone(), transport, stopping: Default::default() };
    match server.serve(stdio()).await {
        Ok(session) => _ = session.waiting().await?,
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
