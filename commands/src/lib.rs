//! Turns intent (HTML, CSS, fields) into operations, and holds the one writer that commits them.
//!
//! A command is a function of a [`Decision`] and its input. It does no I/O and knows nothing of HTTP or MCP.

pub mod code;
pub mod connectors;
pub mod content;
pub mod conversations;
mod decision;
pub mod forms;
pub mod history;
pub mod html;
pub mod import;
pub mod integrations;
pub mod media;
mod memo;
pub mod menus;
pub mod nodes;
mod one_line;
pub mod pages;
pub mod people;
pub mod plugins;
pub mod providers;
pub mod publishing;
pub mod redirects;
pub mod reviews;
pub mod scheduling;
pub mod settings;
pub mod setup;
pub mod shop;
pub mod styles;
pub mod writer;

pub use decision::Decision;
pub use memo::Memo;
