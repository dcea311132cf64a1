//! The OAuth 2.1 authorization server, as MCP's specification asks for it.
//!
//! A grant is an ordinary connector, and OAuth only hands out tokens that name it. Whatever ends a grant revokes that
//! connector in the log, so it holds on every node from the next call on.

mod callback;
mod client_document;
mod clients;
mod consent;
mod discovery;
mod error;
mod parameters;
mod tokens;

use daybook_domain::{Code, Refusal};
use daybook_store::{Digest, Log, OAuthKey, OAuthRecord};
use daybook_tools::Catalog;
use jiff::{SignedDuration, Timestamp};
use serde::{Serialize, de::DeserializeOwned};

pub use self::{
    consent::{Approval, Asking},
    discovery::{MCP_PATHS, RESOURCE_METADATA_PATH, resource_metadata, resource_metadata_url, server_metadata},
    error::OAuthError,
    parameters::Parameters,
    tokens::Tokens,
};

const BUDGET_WINDOW: SignedDuration = SignedDuration::from_mins(15);
const BUDGET: u32 = 60;

/// The authorization server at one moment.
#[derive(Clone, Copy)]
pub struct OAuth<'a> {
    pub catalog: &'a Catalog,
    pub now: Timestamp,
}

impl OAuth<'_> {
    fn log(&self) -> &Log {
        self.catalog.log()
    }

    fn after(&self, lifetime: SignedDuration) -> Timestamp {
        self.now.checked_add(lifetime).unwrap_or(Timestamp::MAX)
    }

    async fn find<T: DeserializeOwned>(&self, key: OAuthKey) -> Result<Option<T>, Refusal> {
        let record = self.log().oauth_record(key, self.now).await?;
        Ok(record.and_then(|record| serde_json::from_str(&record.value).ok()))
    }

    async fn keep(&self, key: OAuthKey, value: &impl Serialize, lifetime: SignedDuration) -> Result<(), Refusal> {
        let record = OAuthRecord { value: stored(value), expires: self.after(lifetime) };
        Ok(self.log().put_oauth_record(key, &record, self.now).await?)
    }

    /// Counts one of `what` against the budget of `whose`, which all nodes share.
    async fn spend(&self, what: &str, whose: &[u8]) -> Result<(), Refusal> {
        let key = Digest::of_parts(&[what.as_bytes(), whose]).to_string();
        let spending = self.log().spend_attempt(&key, BUDGET, self.now, BUDGET_WINDOW).await?;
        let Some(seconds) = spending.seconds_to_wait(self.now) else { return Ok(()) };
        let message = format!("The limit is {BUDGET} {what} in {} minutes.", BUDGET_WINDOW.as_mins());
        Err(Refusal::new(Code::RateLimited, message).detail("retryAfter", seconds))
    }
}

fn stored(value: &impl Serialize) -> String {
    serde_json::json!(value).to_string()
}
