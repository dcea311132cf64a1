//! What the agent panel needs besides tools: its conversations' rights, and its providers' keys.

pub use daybook_commands::providers::{Connection, Key};
use daybook_commands::{conversations::grant, writer::Call};
use daybook_domain::{Actor, ConnectorId, Refusal, UserId, provider::key_purpose};
use daybook_projections::conversations::find;
use daybook_store::SecretKind;

use crate::Catalog;

impl Catalog {
    /// The conversation that a user named, if it is their own.
    pub async fn own_conversation(&self, user: UserId, id: &str) -> Result<ConnectorId, Refusal> {
        Ok(find(self.log(), user, id).await?.id)
    }

    /// Lets a conversation act with what its user holds now.
    pub async fn grant_conversation(&self, user: UserId, id: ConnectorId, propose: bool) -> Result<(), Refusal> {
        self.commit(Call::by(Actor::User(user)), move |decision| grant(decision, id, propose)).await
    }

    /// A stored key opens only for the address that it was entered for.
    pub async fn provider_key(&self, key: Key<'_>, base_url: &str) -> Result<Option<String>, Refusal> {
        Ok(match key {
            Key::Given(key) => Some(key.to_owned()),
            Key::Stored(provider) => {
                let sealed = self.log().secret(SecretKind::ProviderKey, &provider.id.to_string()).await?;
                Some(self.services.vault.open(&key_purpose(base_url), &sealed.unwrap_or_default())?)
            }
            Key::None => None,
        })
    }
}
