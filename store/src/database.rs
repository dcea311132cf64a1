//! Connections to SQLite or PostgreSQL, and their schema.

use std::{fs, io, path::PathBuf, time::Duration};

use daybook_migrations::MIGRATIONS;
use sqlx::{
    ConnectOptions, PgConnection, PgPool, SqliteConnection, SqlitePool,
    pool::PoolOptions,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};

use crate::StoreError;

pub(crate) const SQLITE_FILE: &str = "daybook.sqlite";
/// For the append lock, which another process may have good reason to hold, and for a commit.
pub(crate) const WAIT_FOR_DATABASE: Duration = Duration::from_secs(30);
/// For what waits on no one. A network that drops packets would otherwise keep a caller for a quarter of an hour.
pub(crate) const WAIT_FOR_ANSWER: Duration = Duration::from_secs(10);
pub(crate) const CACHE_FOLDER: &str = "cache";
const READERS: u32 = 4;

/// Where a site is kept.
#[derive(Clone)]
pub struct Location {
    /// Holds the caches, and the SQLite file when there is no `database_url`.
    pub data_dir: PathBuf,
    pub database_url: Option<String>,
}

impl Location {
    /// Whether opening would find a log rather than start one. Asking creates nothing.
    pub async fn exists(&self) -> Result<bool, StoreError> {
        let Some(url) = &self.database_url else { return Ok(self.data_dir.join(SQLITE_FILE).exists()) };
        let mut connection = postgres_options(url)?.connect().await?;
        let exists =
            sqlx::query_scalar("SELECT to_regclass('event_keys') IS NOT NULL").fetch_one(&mut connection).await?;
        Connection::Postgres(connection).close().await.map(|()| exists)
    }

    pub fn remove_caches(&self) -> io::Result<()> {
        let folder = self.data_dir.join(CACHE_FOLDER);
        if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
    }

    /// Makes the data folder, and yields the file to lock while creating a database. SQLite refuses, instead of
    /// waiting, when two processes switch a new file to WAL at once.
    pub(crate) fn opening_lock(&self) -> io::Result<fs::File> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.data_dir)?;
        fs::File::create(self.data_dir.join("open.lock"))
    }
}

#[derive(Clone)]
pub(crate) enum Database {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

pub(crate) enum Connection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

/// Runs the same code on either sort of [`Database`] or [`Connection`], so that SQL is written once.
macro_rules! either {
    ($sort:ident: $value:expr, $inner:ident => $body:expr) => {
        match $value {
            $sort::Sqlite($inner) => $body,
            $sort::Postgres($inner) => $body,
        }
    };
}
pub(crate) use either;

/// PostgreSQL's advisory lock. The number spells "daybook".
macro_rules! append_lock {
    () => {
        "28254671808851819"
    };
}
pub(crate) use append_lock;

/// The statements that start a transaction holding the append lock.
macro_rules! begin {
    (sqlite) => {
        "BEGIN IMMEDIATE"
    };
    // Each later statement must see what the previous holder committed.
    (postgres) => {
        concat!("BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(", append_lock!(), ")")
    };
}
pub(crate) use begin;

impl Database {
    pub async fn open(location: &Location) -> Result<Database, StoreError> {
        let opening = location.opening_lock()?;
        let _opening = tokio::task::spawn_blocking(move || opening.lock().map(|()| opening))
            .await
            .map_err(std::io::Error::other)??;

        let database = match &location.database_url {
            Some(url) => Database::Postgres(pool().connect_lazy_with(postgres_options(url)?)),
            None => Database::Sqlite(pool().connect_lazy_with(sqlite_options(location))),
        };
        database.migrate().await?;
        Ok(database)
    }

    /// The same database, with connections that no one else can take.
    pub fn with_own_pool(&self) -> Database {
        match self {
            Database::Sqlite(shared) => Database::Sqlite(pool().connect_lazy_with((*shared.connect_options()).clone())),
            Database::Postgres(shared) => {
                Database::Postgres(pool().connect_lazy_with((*shared.connect_options()).clone()))
            }
        }
    }

    /// A connection outside the pool, for a caller that keeps it busy. Connecting is boxed, or its large future
    /// would be copied with every call that might need it.
    pub async fn connect(&self) -> Result<Connection, StoreError> {
        Ok(match self {
            Database::Sqlite(pool) => Connection::Sqlite(Box::pin(pool.connect_options().connect()).await?),
            Database::Postgres(pool) => {
                Connection::Postgres(within(WAIT_FOR_ANSWER, Box::pin(pool.connect_options().connect())).await?)
            }
        })
    }

    async fn migrate(&self) -> Result<(), StoreError> {
        let mut connection = self.connect().await?;
        let latest = MIGRATIONS.len() as i64;
        if connection.schema_version().await.is_ok_and(|version| version == latest) {
            return connection.close().await;
        }
        connection.begin_locked().await?;
        connection.migrate_to(MIGRATIONS.len()).await?;
        connection.run("COMMIT").await?;
        connection.close().await
    }
}

impl Connection {
    /// A connection that goes on seeing the database as it is at its first read, whatever its schema.
    pub async fn snapshot(location: &Location) -> Result<Connection, StoreError> {
        let (mut connection, begin) = match &location.database_url {
            Some(url) => (
                Connection::Postgres(postgres_options(url)?.connect().await?),
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL statement_timeout = 0",
            ),
            // Few rows wait in memory, since each can be megabytes.
            None => (Connection::Sqlite(sqlite_options(location).row_buffer_size(32).connect().await?), "BEGIN"),
        };
        connection.run(begin).await.map(|()| connection)
    }

    /// Runs the migrations that the database lacks, up to this schema version.
    pub async fn migrate_to(&mut self, wanted: usize) -> Result<(), StoreError> {
        self.run("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)").await?;
        let version = self.schema_version().await?;
        if version > MIGRATIONS.len() as i64 {
            return Err(StoreError::NewerSchema(version));
        }
        for (migration, version) in MIGRATIONS.iter().zip(1i64..).take(wanted).skip(version as usize) {
            self.run(if matches!(self, Connection::Sqlite(_)) { migration.sqlite } else { migration.postgres }).await?;
            either!(Connection: &mut *self, c => {
                sqlx::query("INSERT INTO schema_versions (version) VALUES ($1)").bind(version).execute(c).await?;
            });
        }
        Ok(())
    }

    pub async fn run(&mut self, sql: &'static str) -> Result<(), StoreError> {
        either!(Connection: self, c => _ = sqlx::Executor::execute(c, sqlx::raw_sql(sql)).await?);
        Ok(())
    }

    /// Starts a transaction that holds the append lock, which every process of a site shares.
    pub async fn begin_locked(&mut self) -> Result<(), StoreError> {
        self.run(if matches!(self, Connection::Sqlite(_)) { begin!(sqlite) } else { begin!(postgres) }).await
    }

    pub async fn close(self) -> Result<(), StoreError> {
        either!(Connection: self, c => sqlx::Connection::close(c).await?);
        Ok(())
    }

    pub async fn schema_version(&mut self) -> Result<i64, StoreError> {
        const SQL: &str = "SELECT coalesce(max(version), 0) FROM schema_versions";
        Ok(either!(Connection: self, c => sqlx::query_scalar(SQL).fetch_one(c).await?))
    }
}

/// Whoever gives up must drop the connection, which may still be in the middle of the statement.
pub(crate) async fn within<T>(
    patience: Duration,
    asked: impl Future<Output = Result<T, impl Into<StoreError>>>,
) -> Result<T, StoreError> {
    let silence = |_| io::Error::new(io::ErrorKind::TimedOut, "the database does not answer");
    tokio::time::timeout(patience, asked).await.map_err(silence)?.map_err(Into::into)
}

fn pool<DB: sqlx::Database>() -> PoolOptions<DB> {
    PoolOptions::new().max_connections(READERS).acquire_timeout(WAIT_FOR_ANSWER)
}

pub(crate) fn postgres_options(url: &str) -> Result<PgConnectOptions, StoreError> {
    Ok(url.parse::<PgConnectOptions>()?.disable_statement_logging())
}

fn sqlite_options(location: &Location) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(location.data_dir.join(SQLITE_FILE))
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .busy_timeout(WAIT_FOR_DATABASE)
        .row_buffer_size(256)
        .disable_statement_logging()
}
