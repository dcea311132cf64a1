//! The catalog as an MCP server. Every request stands alone, so any node can answer it.
//!
//! This crate translates. It holds no rule about a site, and it is told who the caller is.

mod endpoint;
mod origin;
mod server;

pub use endpoint::Endpoint;
