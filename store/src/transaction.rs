//! The statements that extend the log.

use daybook_domain::Seq;
use sqlx::QueryBuilder;

use crate::{
    Receipt, Secret, StoreError, StoredEvent,
    chain::to_json,
    database::{Connection, either},
    erasure::Erasure,
};

/// Each size of statement is prepared once and cached, so there must not be many sizes.
const EVENTS_PER_STATEMENT: usize = 32;
pub(crate) const POSTGRES_CHANNEL: &str = "daybook_log";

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
        const SQL: &str = "SELECT coalesce(max(seq), 0) FROM events";
        Ok(Seq(either!(Connection: self, c => sqlx::query_scalar::<_, i64>(SQL).fetch_one(c).await?) as u64))
    }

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
        let insert_keys = match self {
            Connection::Sqlite(_) => {
                "INSERT OR IGNORE INTO event_keys (key, seq) SELECT value ->> 0, value ->> 1 FROM json_each($1)"
            }
            Connection::Postgres(_) => {
                "INSERT INTO event_keys (key, seq) SELECT (value ->> 0)::bigint, (value ->> 1)::bigint \
                 FROM json_array_elements($1::json) ON CONFLICT DO NOTHING"
            }
        };
        either!(Connection: &mut *self, c => _ = sqlx::query(insert_keys).bind(to_json(&rows.keys)).execute(c).await?);
        if let Some(erasure) = &rows.erasure {
            self.write_erasure(erasure).await?;
        }
        for secret in &rows.secrets {
            self.write_secret(secret).await?;
        }
        for receipt in &rows.receipts {
            self.write_receipt(receipt).await?;
        }
        Ok(())
    }

    /// Commits, and with `wake_others` tells the other nodes that the site changed.
    pub async fn commit(&mut self, wake_others: bool) -> Result<(), StoreError> {
        let notifies = wake_others && matches!(self, Connection::Postgres(_));
        self.run(if notifies { "NOTIFY daybook_log; COMMIT" } else { "COMMIT" }).await
    }
}
