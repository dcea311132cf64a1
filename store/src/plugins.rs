//! What plugins keep beside the log: their own storage, and the lines that they wrote for their owner.

use daybook_domain::{ConnectorId, Seq};
use futures_util::TryStreamExt;
use jiff::Timestamp;

use crate::{
    Log, StoreError,
    database::{Connection, Database, either},
};

/// Only this many of a plugin's newest lines are kept.
const KEPT_LINES: i64 = 200;

#[derive(Clone, Debug)]
pub struct PluginLine {
    pub at: Timestamp,
    /// `info`, `warn` or `error`.
    pub level: String,
    pub message: String,
}

impl Log {
    pub async fn plugin_value(&self, plugin: ConnectorId, key: &str) -> Result<Option<String>, StoreError> {
        const SQL: &str = "SELECT value FROM plugin_values WHERE plugin = $1 AND key = $2";
        Ok(either!(Database: &self.database, pool => {
            sqlx::query_scalar(SQL).bind(plugin.to_string()).bind(key).fetch_optional(pool).await?
        }))
    }

    /// Stores a value, unless that would give the plugin more than `most_keys`, and says whether it did.
    pub async fn put_plugin_value(
        &self,
        plugin: ConnectorId,
        (key, value): (&str, &str),
        most_keys: i64,
    ) -> Result<bool, StoreError> {
        const SQL: &str = "INSERT INTO plugin_values (plugin, key, value) SELECT $1, $2, $3 \
            WHERE (SELECT count(*) FROM plugin_values WHERE plugin = $1 AND key <> $2) < $4 \
            ON CONFLICT (plugin, key) DO UPDATE SET value = excluded.value";
        Ok(either!(Database: &self.database, pool => {
            let query = sqlx::query(SQL).bind(plugin.to_string()).bind(key).bind(value).bind(most_keys);
            query.execute(pool).await?.rows_affected() > 0
        }))
    }

    pub async fn delete_plugin_value(&self, plugin: ConnectorId, key: &str) -> Result<(), StoreError> {
        const SQL: &str = "DELETE FROM plugin_values WHERE plugin = $1 AND key = $2";
        either!(Database: &self.database, pool => {
            sqlx::query(SQL).bind(plugin.to_string()).bind(key).execute(pool).await?;
        });
        Ok(())
    }

    /// `last_erasure` is the one from before the plugin saw what the lines may quote.
    pub async fn add_plugin_lines(
        &self,
        plugin: ConnectorId,
        last_erasure: Seq,
        lines: &[PluginLine],
    ) -> Result<(), StoreError> {
        const ADD: &str = "INSERT INTO plugin_lines (plugin, last_erasure, at, level, message) \
            VALUES ($1, $2, $3, $4, $5)";
        const TRIM: &str = "DELETE FROM plugin_lines WHERE plugin = $1 AND at <= \
            (SELECT at FROM plugin_lines WHERE plugin = $1 ORDER BY at DESC LIMIT 1 OFFSET $2)";
        let plugin = plugin.to_string();
        either!(Database: &self.database, pool => {
            let mut transaction = pool.begin().await?;
            for line in lines.iter().skip(lines.len().saturating_sub(KEPT_LINES as usize)) {
                let query = sqlx::query(ADD).bind(&plugin).bind(last_erasure.0 as i64).bind(line.at.as_microsecond());
                query.bind(&line.level).bind(&line.message).execute(&mut *transaction).await?;
            }
            sqlx::query(TRIM).bind(&plugin).bind(KEPT_LINES).execute(&mut *transaction).await?;
            transaction.commit().await?;
        });
        Ok(())
    }

    /// Newest first, and none from before the last erasure.
    pub async fn plugin_lines(&self, plugin: ConnectorId) -> Result<Vec<PluginLine>, StoreError> {
        const SQL: &str =
            "SELECT at, level, message FROM plugin_lines WHERE plugin = $1 AND last_erasure >= $2 ORDER BY at DESC";
        let rows: Vec<(i64, String, String)> = either!(Database: &self.database, pool => {
            sqlx::query_as(SQL).bind(plugin.to_string()).bind(self.state().last_erasure.0 as i64).fetch_all(pool).await?
        });
        let line = |(at, level, message)| PluginLine {
            at: Timestamp::from_microsecond(at).unwrap_or_default(),
            level,
            message,
        };
        Ok(rows.into_iter().map(line).collect())
    }
}

impl Connection {
    pub async fn forget_plugin(&mut self, plugin: &str) -> Result<(), StoreError> {
        for sql in ["DELETE FROM plugin_values WHERE plugin = $1", "DELETE FROM plugin_lines WHERE plugin = $1"] {
            either!(Connection: &mut *self, c => _ = sqlx::query(sql).bind(plugin).execute(c).await?);
        }
        Ok(())
    }

    /// The plugin and the key of each stored value whose key or text matches.
    pub async fn plugin_values_where(
        &mut self,
        matches: impl Fn(&str) -> bool,
    ) -> Result<Vec<(String, String)>, StoreError> {
        const SQL: &str = "SELECT plugin, key, value FROM plugin_values";
        let keep = |(plugin, key, value): (String, String, String)| {
            std::future::ready(Ok((matches(&key) || matches(&value)).then_some((plugin, key))))
        };
        Ok(either!(Connection: self, c => sqlx::query_as(SQL).fetch(c).try_filter_map(keep).try_collect().await?))
    }

    /// Lines quote text in any shape, so an erasure takes all of them.
    pub async fn erase_from_plugins(&mut self, values: &[(String, String)]) -> Result<(), StoreError> {
        const SQL: &str = "DELETE FROM plugin_values WHERE plugin = $1 AND key = $2";
        for (plugin, key) in values {
            either!(Connection: &mut *self, c => _ = sqlx::query(SQL).bind(plugin).bind(key).execute(c).await?);
        }
        self.run("DELETE FROM plugin_lines").await
    }
}
