//! What is written with an event but must not be in the log: secrets, and the results of idempotent calls.

use std::fmt;

use crate::{
    Log, StoreError,
    database::{Connection, Database, either},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretKind {
    /// Named by the token's SHA-256; the value is its connector's id.
    Token,
    /// Named by the user's id; the value is an argon2 hash.
    Password,
    /// Named by a media document's id; the value says who may use its upload URL, and until when.
    Upload,
    /// Named by the SHA-256 of an import's upload token; the value says whose it is, with which options, and until when.
    ImportUpload,
    /// Named by the sign-in's id; the value has its cookie's SHA-256 and its times.
    SignIn,
    /// Named by the user's id; the value has the authenticator's secret and the SHA-256 of each recovery code.
    Totp,
    /// Named by the user's id; the value is the SHA-256 of their invite or reset token.
    Link,
    /// Named by a set-up token's SHA-256; the value is when it expires.
    Setup,
    /// The one key that signs preview links.
    Preview,
    /// Named by the plugin's id; the value is its `main.js`.
    PluginCode,
    /// Named by the plugin's id and the setting's name. A secret one's value is sealed.
    PluginSetting,
    /// The sealed settings for mail and payments.
    Integration,
    /// Named by the provider's id; the value is its API key, sealed for its base URL.
    ProviderKey,
    /// Named by a webhook's id; the value is its sealed address and signing secrets.
    Webhook,
}

impl SecretKind {
    fn as_str(self) -> &'static str {
        match self {
            SecretKind::Token => "token",
            SecretKind::Password => "password",
            SecretKind::Upload => "upload",
            SecretKind::ImportUpload => "import-upload",
            SecretKind::SignIn => "sign-in",
            SecretKind::Totp => "totp",
            SecretKind::Link => "link",
            SecretKind::Setup => "setup",
            SecretKind::Preview => "preview",
            SecretKind::PluginCode => "plugin-code",
            SecretKind::PluginSetting => "plugin-setting",
            SecretKind::Integration => "integration",
            SecretKind::ProviderKey => "provider-key",
            SecretKind::Webhook => "webhook",
        }
    }
}

#[derive(Clone)]
pub struct Secret {
    pub kind: SecretKind,
    pub name: String,
    /// `None` removes the secret.
    pub value: Option<String>,
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secret").field("kind", &self.kind).finish_non_exhaustive()
    }
}

/// The first result of a call that had an idempotency key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// A digest of the actor and its key.
    pub key: String,
    /// A digest of the tool and its arguments.
    pub request: String,
    pub result: String,
}

impl Log {
    pub async fn secret(&self, kind: SecretKind, name: &str) -> Result<Option<String>, StoreError> {
        const SQL: &str = "SELECT value FROM secrets WHERE kind = $1 AND name = $2";
        Ok(
            either!(Database: &self.database, pool => sqlx::query_scalar(SQL).bind(kind.as_str()).bind(name).fetch_optional(pool).await?),
        )
    }

    /// Keeps a new secret that belongs to no event.
    pub async fn add_secret(&self, kind: SecretKind, name: &str, value: &str) -> Result<(), StoreError> {
        const SQL: &str = "INSERT INTO secrets (kind, name, value) VALUES ($1, $2, $3)";
        either!(Database: &self.database, pool => {
            sqlx::query(SQL).bind(kind.as_str()).bind(name).bind(value).execute(pool).await?;
        });
        Ok(())
    }

    /// Changes a secret only if it is still `old`, and says whether it was.
    pub async fn replace_secret(&self, kind: SecretKind, name: &str, old: &str, new: &str) -> Result<bool, StoreError> {
        const SQL: &str = "UPDATE secrets SET value = $4 WHERE kind = $1 AND name = $2 AND value = $3";
        Ok(either!(Database: &self.database, pool => {
            sqlx::query(SQL).bind(kind.as_str()).bind(name).bind(old).bind(new).execute(pool).await?.rows_affected() > 0
        }))
    }

    /// Says whether it was there, which only one of those that race is told.
    pub async fn remove_secret(&self, kind: SecretKind, name: &str) -> Result<bool, StoreError> {
        Ok(either!(Database: &self.database, pool => {
            sqlx::query(REMOVE).bind(kind.as_str()).bind(name).execute(pool).await?.rows_affected() > 0
        }))
    }

    pub async fn receipt(&self, key: &str) -> Result<Option<Receipt>, StoreError> {
        let row =
            either!(Database: &self.database, pool => sqlx::query_as(RECEIPT).bind(key).fetch_optional(pool).await?);
        Ok(row.map(receipt))
    }
}

const REMOVE: &str = "DELETE FROM secrets WHERE kind = $1 AND name = $2";
const RECEIPT: &str = "SELECT key, request, result FROM receipts WHERE key = $1";

fn receipt((key, request, result): (String, String, String)) -> Receipt {
    Receipt { key, request, result }
}

impl Connection {
    pub async fn write_secret(&mut self, secret: &Secret) -> Result<(), StoreError> {
        const PUT: &str = "INSERT INTO secrets (kind, name, value) VALUES ($1, $2, $3) \
            ON CONFLICT (kind, name) DO UPDATE SET value = excluded.value";
        if secret.kind == SecretKind::Webhook && secret.value.is_none() {
            self.forget_deliveries(&secret.name).await?;
        }
        either!(Connection: self, c => {
            let query = sqlx::query(if secret.value.is_some() { PUT } else { REMOVE }).bind(secret.kind.as_str()).bind(&secret.name);
            secret.value.iter().fold(query, |query, value| query.bind(value)).execute(c).await?;
        });
        Ok(())
    }

    pub async fn receipt(&mut self, key: &str) -> Result<Option<Receipt>, StoreError> {
        Ok(either!(Connection: self, c => sqlx::query_as(RECEIPT).bind(key).fetch_optional(c).await?).map(receipt))
    }
}
