//! Restoring a backup. The whole file is checked before anything is written, and the site appears in one last step.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use daybook_migrations::MIGRATIONS;
use sqlx::{
    ConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tempfile::TempPath;
use url::Url;

use super::{
    BackupError, Contents, Header, Progress, damaged,
    frames::{FrameReader, Kind},
    media,
    tables::{EVENTS, Table},
};
use crate::{
    Blobs, Location, Vault,
    database::{Connection, SQLITE_FILE, postgres_options},
    vault::KEY_FILE,
};

/// Always the same name, so that the next restore replaces what a killed one left.
const STAGED_FILE: &str = "restoring.sqlite";

/// Reads the whole file, and writes nothing.
pub async fn check(path: &Path, progress: Progress<'_>) -> Result<Contents, BackupError> {
    let (header, frames) = open(path)?;
    let contents = load(&header, frames, None, progress).await?;
    Ok(Contents { events: header.checkpoint.seq.0, ..contents })
}

pub async fn restore(
    (location, bucket, vault): (&Location, Option<&Url>, &Vault),
    path: &Path,
    progress: Progress<'_>,
) -> Result<Contents, BackupError> {
    refuse_if_in_use(location).await?;
    check(path, &|_| {}).await?;
    let (header, frames) = open(path)?;
    let other_key = || BackupError::OtherKey(location.data_dir.join(KEY_FILE));
    if header.secret_key.as_deref().zip(vault.key()?).is_some_and(|(theirs, ours)| theirs != ours) {
        return Err(other_key());
    }

    let mut target = Target::claim(location).await?;
    let blobs = Blobs::open(&location.data_dir, bucket)?;
    target.connection.migrate_to(header.schema).await?;
    let contents = load(&header, frames, Some((&mut target.connection, &blobs)), progress).await?;
    if target.connection.checkpoint().await? != Some(header.checkpoint) {
        return Err(damaged("its log does not end at its checkpoint"));
    }
    target.connection.migrate_to(MIGRATIONS.len()).await?;
    target.connection.pass_over_history().await?;
    if let Some(key) = &header.secret_key
        && vault.key()?.is_none()
        && vault.adopt_key(key)? != key
    {
        return Err(other_key());
    }
    target.publish().await.map(|()| contents)
}

fn open(path: &Path) -> Result<(Header, FrameReader), BackupError> {
    let mut frames = FrameReader::open(path)?;
    let header: Header = frames.json(Kind::Header)?;
    if header.schema > MIGRATIONS.len() {
        return Err(BackupError::Newer(format!("release {}, schema {}", header.release, header.schema)));
    }
    frames.advance().map(|()| (header, frames))
}

async fn load(
    header: &Header,
    mut frames: FrameReader,
    into: Option<(&mut Connection, &Blobs)>,
    progress: Progress<'_>,
) -> Result<Contents, BackupError> {
    let ((mut connection, blobs), mut contents) = (into.unzip(), header.contents());
    let tables = Table::all_at(header.schema).await?;
    while frames.kind == Kind::Table {
        // Only names from the migrations ever reach a statement.
        let described: Table = frames.json(Kind::Table)?;
        let table = tables.iter().find(|table| **table == described);
        let table = table.ok_or_else(|| damaged("it has a table that its schema lacks"))?;
        frames.advance()?;
        while frames.kind == Kind::Rows {
            if let Some(connection) = &mut connection {
                let rows = table.write(connection, &frames.body).await?;
                contents.events += if table.name == EVENTS { rows } else { 0 };
                progress(&contents);
            }
            frames.advance()?;
        }
    }
    media::load(blobs, &mut frames, &mut contents, progress).await?;
    frames.finish().map(|()| contents)
}

async fn refuse_if_in_use(location: &Location) -> Result<(), BackupError> {
    let folder = location.data_dir.display();
    // SQLite would apply a stray write-ahead log to the new file.
    let has_stray_log = location.data_dir.join(format!("{SQLITE_FILE}-wal")).exists();
    Err(BackupError::InUse(match (&location.database_url, location.exists().await?) {
        (Some(_), true) => "it has a site".to_owned(),
        (None, true) => format!("{folder} has a site"),
        (None, false) if has_stray_log => format!("{folder} has part of a site"),
        (_, false) => return Ok(()),
    }))
}

/// A database that no one else sees until it is published. Dropping it leaves no trace of it.
struct Target {
    connection: Connection,
    /// On SQLite: the file being built, and where it is to go.
    staged: Option<(TempPath, PathBuf)>,
    /// A server that starts meanwhile waits for this, and then finds the whole site.
    _opening: File,
}

impl Target {
    async fn claim(location: &Location) -> Result<Target, BackupError> {
        let opening = location.opening_lock()?;
        opening.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => BackupError::InUse("another process is opening or restoring it".to_owned()),
            TryLockError::Error(error) => error.into(),
        })?;
        let (mut connection, staged) = match &location.database_url {
            Some(url) => (Connection::Postgres(postgres_options(url)?.connect().await?), None),
            None => {
                let staged = location.data_dir.join(STAGED_FILE);
                File::create(&staged)?;
                let options = SqliteConnectOptions::new().filename(&staged).disable_statement_logging();
                // A crash loses only this file, which is synced once, before it gets its name.
                let options = options.journal_mode(SqliteJournalMode::Off).synchronous(SqliteSynchronous::Off);
                let staged = (TempPath::try_from_path(staged)?, location.data_dir.join(SQLITE_FILE));
                (Connection::Sqlite(options.connect().await?), Some(staged))
            }
        };
        connection.begin_locked().await?;
        refuse_if_in_use(location).await?;
        Ok(Target { connection, staged, _opening: opening })
    }

    async fn publish(mut self) -> Result<(), BackupError> {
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
