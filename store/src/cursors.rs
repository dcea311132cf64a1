//! How far each follower of the log has got, and the lease that lets one process at a time move them on.
//!
//! The lease is a lock that ends with its holder: on a file beside SQLite, or of a session on PostgreSQL. So no node
//! compares its clock with another's, and nothing is written to keep it.

use std::{
    fs::{File, TryLockError},
    time::Duration,
};

use daybook_domain::Seq;

use crate::{
    Log, StoreError,
    database::{Connection, Database, either, within},
};

const LOCK_FILE: &str = "followers.lock";
const ASK_AGAIN: Duration = Duration::from_millis(500);
/// PostgreSQL ends the session of a holder that is silent for 15 seconds. One that is cut off gives up well before.
const POSTGRES_SESSION: &str = "SET idle_session_timeout = '15s'; SET synchronous_commit = off";
const POSTGRES_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    /// The last event that has been dealt with.
    pub position: Seq,
    pub note: String,
}

/// Held until it is dropped, or until one of its methods fails.
///
/// Its writes are not synced to disk: a cursor that falls back in a power cut only repeats a few events.
pub struct Lease {
    pub(crate) connection: Connection,
    lock_file: Option<File>,
}

impl Log {
    /// Waits until no other process holds the lease, and takes it.
    pub async fn lease(&self) -> Result<Lease, StoreError> {
        let mut lease = Lease { connection: self.database.connect().await?, lock_file: None };
        if let Database::Sqlite(pool) = &self.database {
            lease.lock_file = Some(File::create(pool.connect_options().get_filename().with_file_name(LOCK_FILE))?);
            lease.connection.run("PRAGMA synchronous = NORMAL").await?;
        } else {
            lease.connection.run(POSTGRES_SESSION).await?;
        }
        while !lease.try_to_take().await? {
            tokio::time::sleep(ASK_AGAIN).await;
        }
        Ok(lease)
    }
}

impl Lease {
    async fn try_to_take(&mut self) -> Result<bool, StoreError> {
        // The number spells "follow".
        const SQL: &str = "SELECT pg_try_advisory_lock(112628796125047)";
        match (&mut self.connection, self.lock_file.as_ref().map(File::try_lock)) {
            (Connection::Postgres(connection), _) => {
                within(POSTGRES_PATIENCE, sqlx::query_scalar(SQL).fetch_one(connection)).await
            }
            (_, Some(Err(TryLockError::Error(error)))) => Err(error.into()),
            (_, locked) => Ok(locked.is_some_and(|locked| locked.is_ok())),
        }
    }

    pub async fn cursor(&mut self, name: &str) -> Result<Cursor, StoreError> {
        const SQL: &str = "SELECT coalesce(max(position), 0), max(note) FROM cursors WHERE name IN ($1, '')";
        let patience = self.patience();
        let (position, note): (i64, Option<String>) = either!(Connection: &mut self.connection, c => {
            within(patience, sqlx::query_as(SQL).bind(name).fetch_one(c)).await?
        });
        Ok(Cursor { position: Seq(position as u64), note: note.unwrap_or_default() })
    }

    pub async fn save(&mut self, name: &str, Cursor { position, note }: &Cursor) -> Result<(), StoreError> {
        const SQL: &str = "INSERT INTO cursors (name, position, note) VALUES ($1, $2, $3) \
            ON CONFLICT (name) DO UPDATE SET position = excluded.position, note = excluded.note";
        let patience = self.patience();
        either!(Connection: &mut self.connection, c => {
            within(patience, sqlx::query(SQL).bind(name).bind(position.0 as i64).bind(note).execute(c)).await?;
        });
        Ok(())
    }

    /// Finds out whether the lease still holds, and keeps it for some seconds more.
    pub async fn renew(&mut self) -> Result<(), StoreError> {
        match &mut self.connection {
            Connection::Sqlite(_) => Ok(()),
            Connection::Postgres(connection) => within(POSTGRES_PATIENCE, sqlx::Connection::ping(connection)).await,
        }
    }

    pub async fn release(self) {
        _ = tokio::time::timeout(POSTGRES_PATIENCE, self.connection.close()).await;
    }

    pub(crate) fn patience(&self) -> Duration {
        if matches!(self.connection, Connection::Sqlite(_)) { Duration::MAX } else { POSTGRES_PATIENCE }
    }
}

impl Connection {
    /// Counts everything in the log so far as dealt with by every follower, so that a restored site repeats nothing.
    pub async fn pass_over_history(&mut self) -> Result<(), StoreError> {
        const SQL: &str = "INSERT INTO cursors (name, position, note) \
            VALUES ('', (SELECT coalesce(max(seq), 0) FROM events), '') \
            ON CONFLICT (name) DO UPDATE SET position = excluded.position; \
            UPDATE deliveries SET due_at = NULL";
        self.run(SQL).await
    }
}
