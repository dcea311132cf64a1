//! The statements that extend the log.

use daybook_domain::Seq;
use sqlx::{Executor, QueryBuilder, Row};

use crate::{
    Checkpoint, Digest, Receipt, Secret, SecretKind, StoreError, StoredEvent,
    chain::to_json,
    database::{Connection, WAIT_FOR_DATABASE, begin, either, within},
    erasure::Erasure,
};

macro_rules! channel {
    () => {
        "daybook_log"
    };
}

/// Each size of statement is prepared once and cached, so there must not be many sizes.
const EVENTS_PER_STATEMENT: usize = 32;
pub(crate) const POSTGRES_CHANNEL: &str = channel!();

macro_rules! last_seq {
    () => {
        "SELECT coalesce(max(seq), 0) FROM events"
    };
}

/// Everything that one transaction writes.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    pub events: Vec<StoredEvent>,
    /// Pairs of index key and seq.
    pub keys: Vec<(i64, Seq)>,
    pub secrets: Vec<Secret>,
    pub receipts: Vec<Receipt>,
    pub erasure: Option<Erasure>,
}

impl Connection {
    pub async fn last_seq(&mut self) -> Result<Seq, StoreError> {
        Ok(Seq(either!(Connection: self, c => sqlx::query_scalar::<_, i64>(last_seq!()).fetch_one(c).await?) as u64))
    }

    /// The end of the log, unless it is empty.
    pub async fn checkpoint(&mut self) -> Result<Option<Checkpoint>, StoreError> {
        const SQL: &str = "SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1";
        let last: Option<(i64, Vec<u8>)> = either!(Connection: self, c => sqlx::query_as(SQL).fetch_optional(c).await?);
        Ok(last.and_then(|(seq, hash)| Some(Checkpoint { seq: Seq(seq as u64), hash: Digest(hash.try_into().ok()?) })))
    }

    /// Takes the append lock and reads the end of the log, in one round trip.
    pub async fn lock_at_end(&mut self) -> Result<Seq, StoreError> {
        let last: Option<i64> = match self {
            Connection::Sqlite(c) => {
                sqlx::query_scalar(concat!(begin!(sqlite), ";", last_seq!())).fetch_all(c).await?.pop()
            }
            Connection::Postgres(c) => {
                // A node that freezes or is cut off with the lock loses it, before the others give up waiting.
                const SQL: &str =
                    concat!(begin!(postgres), "; SET LOCAL idle_in_transaction_session_timeout = '20s';", last_seq!());
                let rows = within(WAIT_FOR_DATABASE, c.fetch_all(sqlx::raw_sql(SQL))).await?;
                rows.last().map(|row| row.try_get(0)).transpose()?
            }
        };
        Ok(Seq(last.ok_or(sqlx::Error::RowNotFound)? as u64))
    }

    /// Lets this transaction keep the lock through long work that the database does not see.
    pub async fn keep_lock(&mut self) -> Result<(), StoreError> {
        match self {
            Connection::Sqlite(_) => Ok(()),
            Connection::Postgres(_) => self.run("SET LOCAL idle_in_transaction_session_timeout = 0").await,
        }
    }

    /// Writes all but the index, which goes with the commit.
    pub async fn write(&mut self, rows: &Rows) -> Result<(), StoreError> {
        for events in rows.events.chunks(EVENTS_PER_STATEMENT) {
            either!(Connection: &mut *self, c => {
                let mut insert = QueryBuilder::new("INSERT INTO events (seq, envelope, payload, hash) ");
                insert.push_values(events, |mut row, event| {
                    row.push_bind(event.seq.0 as i64).push_bind(&event.envelope).push_bind(&event.payload).push_bind(&event.hash.0[..]);
                });
                insert.build().execute(c).await?;
            });
        }
        if let Some(erasure) = &rows.erasure {
            self.write_erasure(erasure).await?;
            self.erase_from_plugins(&erasure.plugin_values).await?;
        }
        for secret in &rows.secrets {
            self.write_secret(secret).await?;
            if secret.kind == SecretKind::PluginCode && secret.value.is_none() {
                self.forget_plugin(&secret.name).await?;
            }
        }
        for receipt in &rows.receipts {
            self.write_receipt(receipt).await?;
        }
        Ok(())
    }

    /// Writes the index and commits. With `wake_others`, it tells the other nodes that the site changed.
    pub async fn commit(&mut self, rows: &Rows, wake_others: bool) -> Result<(), StoreError> {
        let keys = to_json(&rows.keys);
        match self {
            Connection::Sqlite(c) => {
                const SQL: &str = "INSERT OR IGNORE INTO event_keys (key, seq) \
                    SELECT value ->> 0, value ->> 1 FROM json_each($1); COMMIT";
                sqlx::query(SQL).bind(keys).execute(c).await?;
                Ok(())
            }
            Connection::Postgres(c) => {
                const SQL: &str = "INSERT INTO event_keys (key, seq) SELECT (value ->> 0)::bigint, (value ->> 1)::bigint \
                    FROM json_array_elements($1::json) ON CONFLICT DO NOTHING";
                sqlx::query(SQL).bind(keys).execute(c).await?;
                self.run(if wake_others { concat!("NOTIFY ", channel!(), "; COMMIT") } else { "COMMIT" }).await
            }
        }
    }
}
