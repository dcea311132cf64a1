//! A copy of the state on this node's disk, so that a start replays only the end of the log.
//!
//! It names the event that it follows by hash and carries a checksum. One that is missing, damaged, from another
//! log or from another version of Daybook is ignored.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use daybook_domain::State;
use sha2::{Digest, Sha256};
use tokio::task::JoinHandle;

use crate::{Checkpoint, Log, SearchFolder, StoreError};

/// Change the number with any type that `State` holds.
const LAYOUT: &str = concat!("daybook state 11 ", env!("CARGO_PKG_VERSION"));
/// Replaying less log than this is about as quick as loading a cache.
const SAVE_AFTER_BYTES: usize = 16 << 20;
const SAVE_ON_CLOSE_AFTER_BYTES: usize = 256 << 10;
/// Nor does a short command stop to save a large cache for less log than one part in this many of it.
const SIZE_SHARE: usize = 32;
/// Saving gets at most one part in this many of the time.
const TIME_SHARE: u32 = 40;

pub(crate) struct StateCache {
    path: PathBuf,
    search: SearchFolder,
    unsaved_bytes: usize,
    /// Yields the earliest time for the next save.
    saving: Option<JoinHandle<Instant>>,
    not_before: Instant,
}

impl StateCache {
    pub fn new(data_dir: &Path) -> StateCache {
        StateCache {
            path: data_dir.join(crate::database::CACHE_FOLDER).join("state"),
            search: SearchFolder::new(data_dir),
            unsaved_bytes: 0,
            saving: None,
            not_before: Instant::now(),
        }
    }

    pub async fn load(&self, log: &Log) -> Result<Option<(State, Checkpoint)>, StoreError> {
        let Ok(bytes) = fs::read(&self.path) else { return Ok(None) };
        let Some((tip, state)) = decode(&bytes) else {
            // No erasure could reach the text in it.
            _ = fs::remove_file(&self.path);
            tracing::warn!("the state cache is damaged or outdated, so the log is replayed instead");
            return Ok(None);
        };
        let is_from_this_log = log.stored_event(tip.seq).await?.is_some_and(|event| event.hash == tip.hash);
        Ok(is_from_this_log.then_some((state, tip)))
    }

    /// Saves in the background once enough log has piled up.
    pub fn note_growth(&mut self, bytes: usize, state: Arc<State>, tip: Checkpoint) {
        self.unsaved_bytes += bytes;
        if let Some(finished) = self.saving.take_if(|saving| saving.is_finished()) {
            self.not_before =
                futures_util::FutureExt::now_or_never(finished).and_then(Result::ok).unwrap_or(self.not_before);
        }
        if self.unsaved_bytes >= SAVE_AFTER_BYTES && self.saving.is_none() && Instant::now() >= self.not_before {
            self.start_saving(state, tip);
        }
    }

    pub async fn save_now(&mut self, state: Arc<State>, tip: Checkpoint) {
        self.finish_saving().await;
        let size = fs::metadata(&self.path).map_or(0, |file| file.len() as usize);
        if self.unsaved_bytes >= SAVE_ON_CLOSE_AFTER_BYTES.max(size / SIZE_SHARE) {
            self.start_saving(state, tip);
            self.finish_saving().await;
        }
    }

    /// Removes every copy, and the search indexes, after an erasure.
    pub async fn discard(&mut self) {
        self.search.remove_where(|_| true);
        self.finish_saving().await;
        for path in [self.path.clone(), self.path.with_extension("partial")] {
            if let Err(error) =
                fs::remove_file(path).or_else(|e| if e.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(e) })
            {
                tracing::error!(%error, "the state cache could not be removed, and may hold erased text");
            }
        }
    }

    async fn finish_saving(&mut self) {
        if let Some(saving) = self.saving.take() {
            _ = saving.await;
        }
    }

    fn start_saving(&mut self, state: Arc<State>, tip: Checkpoint) {
        let path = self.path.clone();
        self.unsaved_bytes = 0;
        self.saving = Some(tokio::task::spawn_blocking(move || {
            let started = Instant::now();
            if let Err(error) = save(&path, &state, tip) {
                tracing::warn!(%error, "the state cache could not be saved, so the next start replays more of the log");
            }
            started + Duration::max(started.elapsed() * TIME_SHARE, Duration::from_secs(1))
        }));
    }
}

/// Passes bytes on and sums them, so that a cache is never in memory whole while it is written.
struct Summing {
    file: fs::File,
    sum: Sha256,
}

impl Write for Summing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|written| self.sum.update(&bytes[..*written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn decode(bytes: &[u8]) -> Option<(Checkpoint, State)> {
    let (body, sum) = bytes.split_last_chunk::<32>()?;
    (Sha256::new_with_prefix(LAYOUT).chain_update(body).finalize()[..] == *sum)
        .then(|| postcard::from_bytes(body).ok())?
}

fn save(path: &Path, state: &State, tip: Checkpoint) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // One name for every attempt, so a killed process leaves no pile of them. The checksum catches two writers.
    let partial = path.with_extension("partial");
    let summing = Summing { file: fs::File::create(&partial)?, sum: Sha256::new_with_prefix(LAYOUT) };
    let written =
        postcard::to_io(&(tip, state), io::BufWriter::with_capacity(1 << 20, summing)).map_err(io::Error::other)?;
    let Summing { mut file, sum } = written.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.write_all(&sum.finalize())?;
    fs::rename(partial, path)
}
