//! The database that a backup is restored into: a new one, or one that Daybook has only opened and has no event.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use daybook_migrations::MIGRATIONS;
use sqlx::{
    AssertSqlSafe, ConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tempfile::TempPath;

use super::{BackupError, DISPOSABLE, tables::Table};
use crate::{
    Location, StoreError,
    database::{Connection, SQLITE_FILE, either, postgres_options},
    peers::POSTGRES_CHANNEL,
};

/// Always the same name, so that the next restore replaces what a killed one left.
const STAGED_FILE: &str = "restoring.sqlite";
const SQLITE_BUSY: &str = "5";

/// No one else sees it until it is published. Dropping it leaves no trace of it.
pub struct Target {
    pub connection: Connection,
    /// On SQLite: the file being built, and where it is to go.
    staged: Option<(TempPath, PathBuf)>,
    /// A server that starts meanwhile waits for this, and then finds the whole site.
    _opening: File,
}

impl Target {
    pub async fn claim(location: &Location) -> Result<Target, BackupError> {
        let opening = location.opening_lock()?;
        opening.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => BackupError::InUse("another process is opening or restoring it".to_owned()),
            TryLockError::Error(error) => error.into(),
        })?;
        let path = location.data_dir.join(SQLITE_FILE);
        let (mut connection, staged) = match &location.database_url {
            Some(url) => (Connection::Postgres(postgres_options(url)?.connect().await?), None),
            None => {
                let staged = location.data_dir.join(STAGED_FILE);
                File::create(&staged)?;
                let options = SqliteConnectOptions::new().filename(&staged).disable_statement_logging();
                // A crash loses only this file, which is synced once, before it gets its name.
                let options = options.journal_mode(SqliteJournalMode::Off).synchronous(SqliteSynchronous::Off);
                let staged = (TempPath::try_from_path(staged)?, path.clone());
                (Connection::Sqlite(options.connect().await?), Some(staged))
            }
        };
        connection.begin_locked().await?;
        refuse_a_site(location).await?;
        match (location.exists().await?, &staged) {
            (true, Some(_)) => remove_unused_file(&path).await?,
            (true, None) => drop_unused_tables(&mut connection).await?,
            (false, _) => {}
        }
        Ok(Target { connection, staged, _opening: opening })
    }

    pub async fn publish(mut self) -> Result<(), BackupError> {
        if self.staged.is_none() {
            self.connection.run("ANALYZE events, event_keys").await?;
        }
        self.connection.run("COMMIT").await?;
        self.connection.close().await?;
        if let Some((staged, path)) = self.staged {
            fs::OpenOptions::new().write(true).open(&staged)?.sync_all()?;
            staged.persist_noclobber(&path).map_err(|failed| failed.error)?;
            File::open(path.parent().ok_or(io::Error::from(io::ErrorKind::NotFound))?)?.sync_all()?;
        }
        Ok(())
    }
}

pub async fn refuse_a_site(location: &Location) -> Result<(), BackupError> {
    let (folder, is_sqlite) = (location.data_dir.display(), location.database_url.is_none());
    if !location.exists().await? {
        // SQLite would apply a stray write-ahead log to the new file.
        let has_stray_log = is_sqlite && location.data_dir.join(format!("{SQLITE_FILE}-wal")).exists();
        return if has_stray_log { Err(BackupError::InUse(format!("{folder} has part of a site"))) } else { Ok(()) };
    }
    let mut snapshot = Connection::snapshot(location).await?;
    let checkpoint = snapshot.checkpoint().await?;
    snapshot.close().await?;
    match checkpoint {
        Some(_) if is_sqlite => Err(BackupError::InUse(format!("{folder} has a site"))),
        Some(_) => Err(BackupError::InUse("it has a site".to_owned())),
        None => Ok(()),
    }
}

async fn remove_unused_file(path: &Path) -> Result<(), BackupError> {
    let options = SqliteConnectOptions::new().filename(path).busy_timeout(Duration::ZERO).disable_statement_logging();
    let mut only = options.connect().await?;
    // SQLite gives up its write-ahead log only for a file that no one else has open.
    match sqlx::query("PRAGMA journal_mode = DELETE").execute(&mut only).await {
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(SQLITE_BUSY) => {
            return Err(BackupError::Running);
        }
        switched => _ = switched?,
    }
    // A server may have been set up and stopped since the last look.
    let mut only = Connection::Sqlite(only);
    let checkpoint = only.checkpoint().await?;
    only.close().await?;
    checkpoint.map_or_else(|| Ok(fs::remove_file(path)?), |_| Err(BackupError::InUse("it has a site".to_owned())))
}

/// The backup's rows may need an older schema than the one that is there.
async fn drop_unused_tables(connection: &mut Connection) -> Result<(), BackupError> {
    const LISTENERS: &str = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN %' || $1 || '%'";
    let version = connection.schema_version().await?;
    if version > MIGRATIONS.len() as i64 {
        return Err(StoreError::NewerSchema(version).into());
    }
    let tables = Table::all_at(version as usize).await?;
    let names: Vec<_> = tables.iter().map(|table| table.name.as_str()).chain(DISPOSABLE).collect();
    let drop = format!("DROP TABLE IF EXISTS \"{}\"", names.join("\", \""));
    either!(Connection: &mut *connection, c => {
        let nodes: i64 = sqlx::query_scalar(LISTENERS).bind(POSTGRES_CHANNEL).fetch_one(&mut *c).await?;
        if nodes > 0 {
            return Err(BackupError::Running);
        }
        sqlx::query(AssertSqlSafe(drop)).execute(c).await?;
    });
    Ok(connection.run("DROP FUNCTION refuse_log_change").await?)
}
