//! Daybook's state, the operations that change it, and the rules that they must pass.
//!
//! This crate never does I/O, reads a clock or draws a random number, so a log replays the same anywhere.
//! Only [`apply_tree_operation`] changes a site.

pub mod access;
pub mod activity;
mod capability;
pub mod check;
pub mod content;
pub mod conversation;
pub mod credentials;
mod css_urls;
mod derived;
mod diff;
mod document;
pub mod erasure;
pub mod event;
pub mod forms;
pub mod formula;
mod id_ranges;
mod ids;
pub mod integrations;
pub mod limits;
mod lookup;
pub mod markup;
pub mod media;
pub mod menu;
mod merge;
mod moment;
mod node;
mod nodes;
mod operation;
mod order;
mod packed;
pub mod page;
pub mod plugin;
pub mod proposals;
mod prose;
pub mod provider;
pub mod redirect;
mod reducer;
mod refusal;
pub mod reviews;
mod schedule;
pub mod script;
pub mod settings;
pub mod shop;
mod site;
mod site_url;
mod stamp;
mod state;
pub mod stylesheet;
pub mod template;
pub mod topics;
pub mod unseen;
mod value;
mod versions;
pub mod wording;

pub use capability::{Capabilities, Capability, Preset};
pub use diff::{diff, diff_properties};
pub use document::{Document, DocumentKind, NodeChange, Step};
pub use id_ranges::{IdRange, IdRanges};
pub use ids::{
    ConnectorId, DocumentId, EventId, LinkId, NodeId, ProposalId, ProviderId, RunId, Seq, SignInId, UserId, WebhookId,
};
pub use lookup::Located;
pub use merge::{Conflict, Contested, is_prose, merge};
pub use moment::Moment;
pub use node::{NewNode, Node, NodeKind, Properties, Property};
pub use operation::{Change, Slot, TreeOperation};
pub use prose::merge_words;
pub use reducer::{StructureError, apply_tree_operation};
pub use refusal::{Code, Refusal, excerpt, nearest, withhold_tokens};
pub use schedule::Schedule;
pub use site::{Name, Site};
pub use site_url::SiteUrl;
pub use stamp::{Actor, Stamp};
pub use state::{ReplayError, State};
pub use value::{Text, Value};
pub use versions::{Status, Version, Versions};
