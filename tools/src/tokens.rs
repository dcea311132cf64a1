//! Which connector a token names. The database is asked once for each token, be it a plain one or OAuth's.
//!
//! Whether the connector still holds is not kept here. That is asked of the log's state on every call.

use daybook_commands::connectors::token_digest;
use daybook_domain::{ConnectorId, access::TOKEN_PREFIX};
use daybook_store::{Log, OAuthKind, SecretKind, StoreError};
use jiff::Timestamp;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

/// Its connector, and its own expiry if it came from OAuth.
type Known = (ConnectorId, Option<Timestamp>);

/// By digest.
#[derive(Default)]
pub(crate) struct KnownTokens(RwLock<FxHashMap<[u8; 32], Known>>);

impl KnownTokens {
    pub async fn connector(&self, log: &Log, token: &str) -> Result<Option<Known>, StoreError> {
        let (digest, now) = (token_digest(token), Timestamp::now());
        let holds = |(_, expires): &Known| expires.is_none_or(|at| now < at);
        if let Some(known) = self.0.read().get(&digest.0).copied() {
            return Ok(Some(known).filter(holds));
        }
        if !token.starts_with(TOKEN_PREFIX) {
            return Ok(None);
        }
        let found = match log.secret(SecretKind::Token, &digest.to_string()).await? {
            Some(id) => Some((id, None)),
            None => log.oauth_record(OAuthKind::AccessToken.key(token), now).await?.map(|t| (t.value, Some(t.expires))),
        };
        let Some((Ok(connector), expires)) = found.map(|(id, expires)| (id.parse(), expires)) else { return Ok(None) };
        let mut known = self.0.write();
        known.retain(|_, token| holds(token));
        known.insert(digest.0, (connector, expires));
        Ok(Some((connector, expires)))
    }
}
