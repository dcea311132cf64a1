//! The catalog: each tool's name, schema, capability, and its command or query, behind one gate.
//!
//! MCP, REST and the command line all call [`Catalog::call`]. This crate knows nothing of their transports.

mod arguments;
mod audit_trail;
mod batch;
mod call_metrics;
mod caller;
mod catalog;
pub mod conversations;
mod followers;
mod form_notices;
pub mod forms;
mod gate;
mod headless;
mod image;
mod import;
mod intake;
mod integrations;
mod own_commands;
mod past;
mod plugin_jobs;
mod plugins;
pub mod preview;
mod reading;
pub mod reference;
mod scheduler;
mod schema;
mod sets;
pub mod shop;
pub mod sign_in;
mod starter;
mod subscribers;
mod tokens;
mod tool;
pub mod typescript;
mod untrusted;
pub mod visitors;
mod webhooks;

pub use caller::{Caller, Channel};
pub use catalog::{Catalog, Options, Services};
pub use daybook_commands::{people::random_token, writer::JsonObject};
pub use daybook_projections::stream::{DocumentChange, Frame};
pub use followers::{Follower, Following};
pub use headless::{Answer, openapi};
pub use image::Image;
pub use import::{IMPORT_UPLOADS, ImportJob, ImportStage, ImportTicket};
pub use intake::{Intake, check_upload_size};
pub use plugin_jobs::PluginJob;
pub use plugins::{PluginRunner, ToolCall};
pub use reading::Reading;
pub use subscribers::Subscriber;
pub use tool::Tool;

/// What a model has to know about all tools, which their descriptions therefore leave out.
pub const INSTRUCTIONS: &str = include_str!("instructions.txt");
