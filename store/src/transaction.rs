//! The statements that extend the log.

use daybook_domain::Seq;
use sqlx::{Executor, PgConnection, QueryBuilder, Row, SqliteConnection};

use crate::{
    Checkpoint, Digest, Receipt, Secret, SecretKind, StoreError, StoredEvent,
    chain::to_json,
    database::{Connection, WAIT_FOR_DATABASE, append_lock, begin, either, within},
    erasure::Erasure,
};

/// Each size of statement is prepared once and cached, so there must not be many sizes.
const EVENTS_PER_STATEMENT: usize = 32;

macro_rules! last_seq {
    () => {
        "SELECT coalesce(max(seq), 0) FROM events"
    };
}

/// Everything that one transaction writes.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    /// The end of the log that they follow.
    pub after: Seq,
    pub events: Vec<StoredEvent>,
    /// Distinct pairs of index key and seq.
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

    pub async fn holds(&mut self, Checkpoint { seq, hash }: Checkpoint) -> Result<bool, StoreError> {
        const SQL: &str = "SELECT EXISTS (SELECT 1 FROM events WHERE seq = $1 AND hash = $2)";
        Ok(
            either!(Connection: self, c => sqlx::query_scalar(SQL).bind(seq.0 as i64).bind(&hash.0[..]).fetch_one(c).await?),
        )
    }

    /// On SQLite each statement of a script wakes the caller, so a lone event goes in as one, through this view.
    pub async fn prepare_to_append(&mut self) -> Result<(), StoreError> {
        const VIEW: &str = "
            CREATE TEMP VIEW lone_event (seq, envelope, payload, hash, keys, receipt, request, result)
            AS VALUES (0, 0, 0, 0, 0, 0, 0, 0);
            CREATE TEMP TRIGGER appending INSTEAD OF INSERT ON lone_event BEGIN
                INSERT INTO events (seq, envelope, payload, hash) VALUES (NEW.seq, NEW.envelope, NEW.payload, NEW.hash);
                INSERT INTO event_keys (key, seq) SELECT value, NEW.seq FROM json_each(NEW.keys);
                INSERT INTO receipts (key, request, result)
                SELECT NEW.receipt, NEW.request, NEW.result WHERE NEW.receipt IS NOT NULL;
            END";
        if matches!(self, Connection::Sqlite(_)) { self.run(VIEW).await } else { Ok(()) }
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

    /// Writes everything, in a transaction that holds the append lock.
    pub async fn write(&mut self, rows: &Rows) -> Result<(), StoreError> {
        match self {
            Connection::Sqlite(c) => insert_on_sqlite(c, rows).await?,
            Connection::Postgres(c) => {
                insert_on_postgres(c, rows).await?.then_some(()).ok_or(sqlx::Error::RowNotFound)?
            }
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
        Ok(())
    }

    /// Takes the append lock, writes one event with its receipt, and commits, in one round trip. If the log no longer
    /// ends where it did, nothing is written: PostgreSQL then yields `false`, and SQLite's trigger an error.
    pub async fn append_at_once(&mut self, rows: &Rows) -> Result<bool, StoreError> {
        let ([event], receipts @ ([] | [_])) = (&rows.events[..], &rows.receipts[..]) else { return Ok(false) };
        match self {
            Connection::Sqlite(c) => {
                let insert = sqlx::query("INSERT INTO lone_event VALUES ($1, $2, $3, $4, $5, $6, $7, $8)")
                    .bind(event.seq.0 as i64)
                    .bind(&event.envelope)
                    .bind(&event.payload)
                    .bind(&event.hash.0[..])
                    .bind(to_json(&Vec::from_iter(rows.keys.iter().map(|(key, _)| key))))
                    .bind(receipts.first().map(|receipt| &receipt.key))
                    .bind(receipts.first().map(|receipt| &receipt.request))
                    .bind(receipts.first().map(|receipt| &receipt.result));
                Ok(insert.execute(c).await.map(|_| true)?)
            }
            Connection::Postgres(c) => insert_on_postgres(c, rows).await,
        }
    }
}

async fn insert_on_sqlite(connection: &mut SqliteConnection, rows: &Rows) -> Result<(), StoreError> {
    let mut script = QueryBuilder::new("");
    for (turn, events) in rows.events.chunks(EVENTS_PER_STATEMENT).enumerate() {
        if turn > 0 {
            std::mem::replace(&mut script, QueryBuilder::new("")).build().execute(&mut *connection).await?;
        }
        script.push("INSERT INTO events (seq, envelope, payload, hash) ").push_values(events, |mut row, event| {
            row.push_bind(event.seq.0 as i64).push_bind(&event.envelope).push_bind(&event.payload);
            row.push_bind(&event.hash.0[..]);
        });
        script.push(";");
    }
    script.push("INSERT INTO event_keys (key, seq) SELECT value ->> 0, value ->> 1 FROM json_each(");
    script.push_bind(to_json(&rows.keys)).push(");");
    if !rows.receipts.is_empty() {
        let receipts =
            Vec::from_iter(rows.receipts.iter().map(|Receipt { key, request, result }| [key, request, result]));
        script.push("INSERT INTO receipts (key, request, result) ");
        script.push("SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(");
        script.push_bind(to_json(&receipts)).push(");");
    }
    script.build().execute(connection).await?;
    Ok(())
}

/// Says whether the append lock was free, or already this connection's, and the log ended at `rows.after`.
async fn insert_on_postgres(connection: &mut PgConnection, rows: &Rows) -> Result<bool, StoreError> {
    // The end is read just before the lock is taken. If an event slips in between, the primary key refuses ours.
    macro_rules! insert {
        ($($more:literal)?) => {
            concat!(
                "WITH turn AS MATERIALIZED (SELECT WHERE (", last_seq!(), ") = $1 ",
                "AND (SELECT pg_try_advisory_xact_lock(", append_lock!(), "))), ",
                "added AS (INSERT INTO events (seq, envelope, payload, hash) ",
                "SELECT unnest($2), unnest($3), unnest($4), unnest($5) FROM turn), ",
                "keyed AS (INSERT INTO event_keys (key, seq) ",
                "SELECT unnest($6), unnest($7) FROM turn) ",
                $($more,)?
                "SELECT FROM turn"
            )
        };
    }
    const WITH_RECEIPTS: &str = insert!(
        ", kept AS (INSERT INTO receipts (key, request, result) SELECT unnest($8), unnest($9), unnest($10) FROM turn) "
    );
    fn column<'a, Row, Cell>(rows: &'a [Row], cell: impl Fn(&'a Row) -> Cell) -> Vec<Cell> {
        rows.iter().map(cell).collect()
    }
    let Rows { after, events, keys, receipts, .. } = rows;
    let mut query = sqlx::query(if receipts.is_empty() { insert!() } else { WITH_RECEIPTS })
        .bind(after.0 as i64)
        .bind(column(events, |event| event.seq.0 as i64))
        .bind(column(events, |event| &*event.envelope))
        .bind(column(events, |event| &*event.payload))
        .bind(column(events, |event| &event.hash.0[..]))
        .bind(column(keys, |(key, _)| *key))
        .bind(column(keys, |(_, seq)| seq.0 as i64));
    if !receipts.is_empty() {
        query = query
            .bind(column(receipts, |receipt| &*receipt.key))
            .bind(column(receipts, |receipt| &*receipt.request))
            .bind(column(receipts, |receipt| &*receipt.result));
    }
    // A row comes before its commit does, so this has to wait for the end of the answer.
    Ok(query.execute(connection).await?.rows_affected() > 0)
}
