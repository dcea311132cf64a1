//! Short-lived rows that every process of a site shares, and that are never logged.

use std::time::Duration;

use jiff::Timestamp;

use crate::{
    Log, StoreError,
    database::{Database, either},
};

impl Log {
    /// Writes a row, and clears away those that have expired.
    pub async fn put_presence(&self, key: &str, value: &str, lifetime: Duration) -> Result<(), StoreError> {
        const PUT: &str = "INSERT INTO presence (key, value, expires_at) VALUES ($1, $2, $3) \
            ON CONFLICT (key) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at";
        let now = Timestamp::now().as_millisecond();
        either!(Database: &self.database, pool => {
            sqlx::query("DELETE FROM presence WHERE expires_at <= $1").bind(now).execute(pool).await?;
            sqlx::query(PUT).bind(key).bind(value).bind(now + lifetime.as_millis() as i64).execute(pool).await?;
        });
        Ok(())
    }

    /// Removes a row, and yields it if it was there.
    pub async fn take_presence(&self, key: &str) -> Result<Option<String>, StoreError> {
        const SQL: &str = "DELETE FROM presence WHERE key = $1 RETURNING value";
        Ok(either!(Database: &self.database, pool => sqlx::query_scalar(SQL).bind(key).fetch_optional(pool).await?))
    }

    /// The values of the rows whose keys start with `prefix`, by key.
    pub async fn presence(&self, prefix: &str) -> Result<Vec<String>, StoreError> {
        const SQL: &str = "SELECT value FROM presence WHERE key LIKE $1 || '%' AND expires_at > $2 ORDER BY key";
        let now = Timestamp::now().as_millisecond();
        Ok(
            either!(Database: &self.database, pool => sqlx::query_scalar(SQL).bind(prefix).bind(now).fetch_all(pool).await?),
        )
    }
}
