//! What can go wrong with a log.

use daybook_domain::{Refusal, ReplayError, Seq};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("{} cannot be read: {}", .0.display(), .1)]
    File(std::path::PathBuf, std::io::Error),
    #[error("there is no event {seq}: the log ends at {last}")]
    NoSuchEvent { seq: Seq, last: Seq },
    #[error("the database has schema version {0}, from a newer Daybook; upgrade this one")]
    NewerSchema(i64),
    #[error("event {seq} cannot be read ({reason}); it is damaged, or was written by a newer Daybook")]
    Unreadable { seq: Seq, reason: String },
    #[error("first bad seq {seq}: {reason}")]
    Broken { seq: Seq, reason: String },
    #[error("{0}; run `daybook verify`")]
    Replay(#[from] ReplayError),
    #[error("the database's log ends at event {stored}, but this process has seen {seen}; it was replaced, so restart")]
    Rewound { stored: Seq, seen: Seq },
    /// Nothing was saved. What was decided without the append lock has to be decided again with it.
    #[error("the commit needs the append lock")]
    NeedsLock,
    #[error("the database could not say whether the commit took place: {0}")]
    OutcomeUnknown(Box<StoreError>),
}

impl StoreError {
    /// Whether SQLite gave up waiting for another process's lock.
    pub(crate) fn is_busy(&self) -> bool {
        const SQLITE_BUSY: &str = "5";
        matches!(self, StoreError::Database(sqlx::Error::Database(error)) if error.code().as_deref() == Some(SQLITE_BUSY))
    }

    /// Whether trying again cannot help, so that the process has to stop.
    pub fn is_fatal(&self) -> bool {
        !matches!(
            self,
            StoreError::Database(_) | StoreError::Io(_) | StoreError::NeedsLock | StoreError::OutcomeUnknown(_)
        )
    }
}

/// Callers learn what to do; the cause, which may name hosts and paths, goes to the operator's log.
impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Refusal {
        tracing::error!(%error, "the store failed");
        match error {
            StoreError::OutcomeUnknown(_) => {
                Refusal::unavailable("The database went away while saving, so this may or may not be saved.")
                    .hint("Send the call again with the same idempotencyKey, or read the document to see.")
            }
            _ => Refusal::unavailable("The database is not available. Nothing was saved."),
        }
    }
}
