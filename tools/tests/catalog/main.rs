//! Every tool, called through the catalog on a real database. One binary, to keep linking short.
#![allow(clippy::unwrap_used)]

mod connectors;
mod content;
mod harness;
mod markup;
mod publishing;
mod styles;
