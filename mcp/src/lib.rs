//! The catalog as an MCP server. Every request stands alone, so any node can answer it.
//!
//! This crate translates. It holds no rule about a site, and it is told who the caller is.

mod completion;
mod endpoint;
mod listening;
pub mod oauth;
mod origin;
mod plain_call;
mod prompts;
mod resources;
mod server;
mod stdio;

pub use endpoint::Endpoint;
pub use stdio::serve_stdio;
