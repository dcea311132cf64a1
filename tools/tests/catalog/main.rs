//! Every tool, called through the catalog on a real database. One binary, to keep linking short.
#![allow(clippy::unwrap_used)]

mod canvas;
mod code;
mod connectors;
mod content;
mod followers;
mod fuzz;
mod gate;
mod harness;
mod history;
mod markup;
mod media;
mod overview;
mod publishing;
mod queued_edits;
mod redirects;
mod search;
mod shop;
mod site_check;
mod styles;
mod templates;
