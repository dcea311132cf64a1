//! The log, and beside it what must not be in a log: secrets, receipts, media bytes and caches. The only SQL is here.
//!
//! This crate stores and follows events. It never decides one, and knows nothing of tools or HTTP.

mod append;
mod appender;
mod attempts;
pub mod backup;
mod blobs;
mod chain;
mod conversations;
mod counts;
mod cursors;
mod database;
mod deliveries;
mod erasure;
mod error;
mod events;
mod filter;
mod log;
mod oauth;
mod past;
mod past_sites;
mod peers;
mod plugins;
mod presence;
mod search_index;
mod secrets;
mod state_cache;
mod stored_log;
mod transaction;
mod vault;
mod verify;
mod views;

pub use append::Append;
pub use appender::Appender;
pub use attempts::Spending;
pub use blobs::{BlobError, Blobs};
pub use chain::{Checkpoint, Digest, StoredEvent};
pub use conversations::{Conversation, TurnKey};
pub use counts::Counts;
pub use cursors::{Cursor, Lease};
pub use database::Location;
pub use deliveries::{Delivery, DeliveryCounts, DeliveryId};
pub use erasure::{Erasure, Rewriting};
pub use error::StoreError;
pub use events::EventCursor;
pub use filter::EventFilter;
pub use log::{Commit, Log};
pub use oauth::{OAuthKey, OAuthKind, OAuthRecord};
pub use past::check_seq;
pub use plugins::PluginLine;
pub use search_index::{Indexed, Matching, SearchFolder, SearchIndex};
pub use secrets::{Receipt, Secret, SecretKind};
pub use stored_log::{StoredEvents, StoredLog};
pub use vault::{Vault, VaultError};
pub use verify::{Verified, VerifiedErasure, Verifier};
pub use views::{REFERRERS_PER_DAY, Tally, Views};
