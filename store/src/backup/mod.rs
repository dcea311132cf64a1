//! A whole site in one file, and back into either database. `docs/backup.md` specifies the file.
//!
//! A backup holds rows under the schema version that they had. Restoring builds that schema, loads them, and runs the
//! later migrations, so an old backup needs no code of its own. Every table is kept unless it is in [`DISPOSABLE`].

mod frames;
mod media;
mod restore;
mod save;
mod tables;
mod target;

use std::{io, path::PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    restore::{check, restore},
    save::{MissingMedia, save},
    tables::DISPOSABLE,
};
use crate::{BlobError, Checkpoint, StoreError};

/// Told of each step forward.
pub type Progress<'a> = &'a dyn Fn(&Contents);

/// What a backup holds, or as much of it as has been handled.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub created_at: Timestamp,
    pub checkpoint: Checkpoint,
    pub events: u64,
    pub media_files: u64,
    /// Files that the log names and the media store lacked.
    pub missing_media_files: u64,
    /// Secrets that were sealed with another key than the backup's.
    pub locked_secrets: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    release: String,
    created_at: Timestamp,
    /// How many migrations the database had had.
    schema: usize,
    checkpoint: Checkpoint,
    secret_key: Option<String>,
}

impl Header {
    fn contents(&self) -> Contents {
        Contents { created_at: self.created_at, checkpoint: self.checkpoint, ..Contents::default() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the media store failed: {0}")]
    Media(#[from] BlobError),
    #[error("the site's log is empty, so there is nothing to back up")]
    EmptyLog,
    #[error("that file exists and is not a Daybook backup, so it was left alone; choose another name")]
    WouldOverwrite,
    #[error(
        "the media store lacks {count} of the site's files, such as {example}; give the --data and --media-url that \
         the server has, or go on without them with --allow-missing-media"
    )]
    MissingMedia { count: usize, example: String },
    #[error("it is not a file from `daybook backup`")]
    NotABackup,
    #[error("it was made by a newer Daybook ({0}); upgrade this one")]
    Newer(String),
    #[error("it is cut short, so copy it again or use another backup")]
    Truncated,
    #[error("it is damaged ({0}), so copy it again or use another backup")]
    Damaged(String),
    #[error("the database is in use: {0}. Restore into a new --data folder or an empty PostgreSQL database")]
    InUse(String),
    #[error("a Daybook is running on the database, though it has no site yet. Stop that, and restore again")]
    Running,
    #[error(
        "its secrets are sealed with another key than --secret-key or the one in {}; leave out the first, and move \
         the second away",
        .0.display()
    )]
    OtherKey(PathBuf),
}

impl From<sqlx::Error> for BackupError {
    fn from(error: sqlx::Error) -> BackupError {
        StoreError::from(error).into()
    }
}

fn damaged(reason: impl ToString) -> BackupError {
    BackupError::Damaged(reason.to_string())
}
