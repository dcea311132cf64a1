//! OAuth's clients, codes and tokens. Each is kept under the SHA-256 of its text, until it expires.

use jiff::Timestamp;

use crate::{
    Digest, Log, StoreError,
    database::{Database, either},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OAuthKind {
    /// A client that has registered itself, and that no one has approved yet.
    NewClient,
    ApprovedClient,
    /// A copy of a client's metadata document.
    ClientDocument,
    Code,
    /// The value is its connector's id.
    AccessToken,
    RefreshToken,
}

#[derive(Clone, Copy, Debug)]
pub struct OAuthKey {
    kind: &'static str,
    name: Digest,
}

impl OAuthKind {
    pub fn key(self, text: &str) -> OAuthKey {
        OAuthKey { kind: self.as_str(), name: Digest::of(text) }
    }

    fn as_str(self) -> &'static str {
        match self {
            OAuthKind::NewClient => "new-client",
            OAuthKind::ApprovedClient => "approved-client",
            OAuthKind::ClientDocument => "client-document",
            OAuthKind::Code => "code",
            OAuthKind::AccessToken => "access-token",
            OAuthKind::RefreshToken => "refresh-token",
        }
    }
}

#[derive(Clone)]
pub struct OAuthRecord {
    pub value: String,
    pub expires: Timestamp,
}

impl Log {
    pub async fn oauth_record(&self, key: OAuthKey, now: Timestamp) -> Result<Option<OAuthRecord>, StoreError> {
        const SQL: &str = "SELECT value, expires FROM oauth WHERE kind = $1 AND name = $2 AND expires > $3";
        let row: Option<(String, i64)> = either!(Database: &self.database, pool => {
            sqlx::query_as(SQL).bind(key.kind).bind(key.name.to_string()).bind(now.as_second()).fetch_optional(pool).await?
        });
        Ok(row.and_then(|(value, expires)| Some(OAuthRecord { value, expires: Timestamp::from_second(expires).ok()? })))
    }

    /// Keeps a record, and forgets the expired ones of its kind.
    pub async fn put_oauth_record(&self, key: OAuthKey, new: &OAuthRecord, now: Timestamp) -> Result<(), StoreError> {
        const FORGET: &str = "DELETE FROM oauth WHERE kind = $1 AND expires <= $2";
        const PUT: &str = "INSERT INTO oauth (kind, name, value, expires) VALUES ($1, $2, $3, $4) \
            ON CONFLICT (kind, name) DO UPDATE SET value = excluded.value, expires = excluded.expires";
        either!(Database: &self.database, pool => {
            sqlx::query(FORGET).bind(key.kind).bind(now.as_second()).execute(pool).await?;
            let put = sqlx::query(PUT).bind(key.kind).bind(key.name.to_string());
            put.bind(&new.value).bind(new.expires.as_second()).execute(pool).await?;
        });
        Ok(())
    }

    /// Changes a record only if its value is still `old`, and says whether it was.
    pub async fn replace_oauth_record(&self, key: OAuthKey, old: &str, new: &OAuthRecord) -> Result<bool, StoreError> {
        const SQL: &str = "UPDATE oauth SET value = $4, expires = $5 WHERE kind = $1 AND name = $2 AND value = $3";
        Ok(either!(Database: &self.database, pool => {
            let replace = sqlx::query(SQL).bind(key.kind).bind(key.name.to_string()).bind(old);
            replace.bind(&new.value).bind(new.expires.as_second()).execute(pool).await?.rows_affected() > 0
        }))
    }

    /// Forgets all of a kind but the `kept` that last longest.
    pub async fn trim_oauth_records(&self, kind: OAuthKind, kept: u32) -> Result<(), StoreError> {
        const SQL: &str = "DELETE FROM oauth WHERE kind = $1 AND expires < \
            (SELECT expires FROM oauth WHERE kind = $1 ORDER BY expires DESC LIMIT 1 OFFSET $2)";
        either!(Database: &self.database, pool => {
            sqlx::query(SQL).bind(kind.as_str()).bind(i64::from(kept)).execute(pool).await?;
        });
        Ok(())
    }
}
