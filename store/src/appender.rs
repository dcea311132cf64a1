//! The side of the log that one task owns: following other processes, and appending.
//!
//! A new state becomes visible only after its events are committed.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use daybook_domain::{Seq, State};

use crate::{
    Append, Checkpoint, Commit, EventFilter, Location, Log, StoreError,
    append::Hold,
    database::{Connection, Database, WAIT_FOR_ANSWER, either, within},
    events::EventCursor,
    state_cache::StateCache,
};

/// Following more events than this at once is a jump: followers then read them from the log themselves.
const FOLLOWED_ONE_BY_ONE: usize = 256;
const WARY_AFTER_A_RACE: u32 = 64;
/// How long to keep asking whether a commit that reported an error took place.
const OUTCOME_PATIENCE: Duration = Duration::from_secs(5);
const OUTCOME_PAUSE: Duration = Duration::from_millis(250);

pub struct Appender {
    log: Arc<Log>,
    pub(crate) connection: Option<Connection>,
    /// For reading under the append lock. On SQLite every connection of the shared pool may be waiting for that lock.
    own_reader: Option<Database>,
    pub(crate) tip: Checkpoint,
    pub(crate) cache: StateCache,
    /// How many more commits take the lock before they are decided, because another process has been writing.
    pub(crate) wary_commits: u32,
}

impl Appender {
    /// Opens or creates a log and brings its state up to date.
    pub async fn open(location: &Location) -> Result<Appender, StoreError> {
        let log = Arc::new(Log::new(Database::open(location).await?));
        let cache = StateCache::new(&location.data_dir);
        let mut tip = Checkpoint::default();
        if let Some((state, checkpoint)) = cache.load(&log).await? {
            tip = checkpoint;
            log.publish(state, None);
        }
        let mut appender = Appender { log, connection: None, own_reader: None, tip, cache, wary_commits: 0 };
        appender.catch_up().await?;
        Ok(appender)
    }

    pub fn log(&self) -> &Arc<Log> {
        &self.log
    }

    /// Applies what other processes have appended.
    pub async fn catch_up(&mut self) -> Result<(), StoreError> {
        self.catch_up_from(&self.log.database.clone()).await
    }

    async fn catch_up_from(&mut self, database: &Database) -> Result<(), StoreError> {
        let mut state = State::clone(&self.log.state());
        let mut commits = Some(Vec::new());
        // An erasure rewrites earlier events, so whatever was read of them before it has to be read again.
        while !self.follow(database, state, commits).await? {
            self.cache.discard().await;
            (state, commits) = (State::default(), None);
        }
        Ok(())
    }

    /// Applies the events after `state`, unless one of them is an erasure that may be newer than the state.
    async fn follow(
        &mut self,
        database: &Database,
        mut state: State,
        mut commits: Option<Vec<Commit>>,
    ) -> Result<bool, StoreError> {
        let erased_already = if state.seq == Seq(0) { self.log.last_seq().await? } else { Seq(0) };
        let (mut tip, mut bytes) = (None, 0);
        let mut events = EventCursor::new(database, EventFilter { after: state.seq, ..Default::default() });
        while let Some(stored) = events.next_stored().await? {
            let event = stored.decode()?;
            if !event.payload.erased.is_empty() && stored.seq > erased_already {
                return Ok(false);
            }
            commits = commits.filter(|commits| commits.len() < FOLLOWED_ONE_BY_ONE);
            let before = commits.as_ref().filter(|_| event.payload.has_effect()).map(|_| state.site.clone());
            state.apply(&event)?;
            if let Some((commits, before)) = commits.as_mut().zip(before) {
                commits.push(Commit { event, before, after: state.site.clone(), bytes: stored.payload.len() });
            }
            (tip, bytes) = (Some(stored.checkpoint()), bytes + stored.size());
        }
        if let Some(tip) = tip {
            self.wary_commits = self.wary_commits.max(1);
            self.advance(state, tip, commits, bytes);
        }
        Ok(true)
    }

    /// Rewrites the database's files after an erasure. `false` means that a reader was in the way.
    pub async fn compact(&mut self) -> Result<bool, StoreError> {
        self.log.database.connect().await?.compact().await
    }

    /// Takes the append lock and catches up, so that what is decided next follows the true end of the log.
    pub async fn begin(&mut self) -> Result<Append<'_>, StoreError> {
        let (connection, last) = self.lock().await?;
        if last > self.tip.seq {
            let reader = self.own_reader();
            self.catch_up_from(&reader).await?;
            self.wary_commits = WARY_AFTER_A_RACE;
        }
        if last != self.tip.seq {
            return Err(StoreError::Rewound { stored: last, seen: self.tip.seq });
        }
        Ok(Append::new(self, connection, Hold::Locked))
    }

    /// While no other process is writing, this leaves the lock to the commit, which then takes a single round trip.
    /// That commit may fail with [`StoreError::NeedsLock`].
    pub fn begin_optimistically(&mut self) -> Option<Append<'_>> {
        let connection = self.connection.take_if(|_| self.wary_commits == 0)?;
        Some(Append::new(self, connection, Hold::Optimistic))
    }

    pub(crate) fn own_reader(&mut self) -> Database {
        self.own_reader.get_or_insert_with(|| self.log.database.with_own_pool()).clone()
    }

    /// Saves the state cache and closes the database.
    pub async fn close(mut self) {
        self.cache.save_now(self.log.state(), self.tip).await;
        if let Some(connection) = self.connection.take() {
            _ = connection.close().await;
        }
        if let Some(reader) = self.own_reader.take() {
            either!(Database: &reader, pool => pool.close().await);
        }
        self.log.close().await;
    }

    /// Whoever holds the connection holds the lock: dropping it rolls back.
    async fn lock(&mut self) -> Result<(Connection, Seq), StoreError> {
        async fn lock_with(mut connection: Connection) -> Result<(Connection, Seq), StoreError> {
            let last = connection.lock_at_end().await?;
            Ok((connection, last))
        }
        // A kept connection may have died while it was idle.
        if let Some(kept) = self.connection.take()
            && let Ok(locked) = lock_with(kept).await
        {
            return Ok(locked);
        }
        let mut connection = self.log.database.connect().await?;
        connection.prepare_to_append().await?;
        lock_with(connection).await
    }

    /// `None` if the log holds `tip`, or else the lock and the log's end. Taking the lock first waits out a
    /// transaction that is still ending.
    pub(crate) async fn lock_unless_committed(
        &mut self,
        tip: Checkpoint,
    ) -> Result<Option<(Connection, Seq)>, StoreError> {
        let began = Instant::now();
        loop {
            let outcome = async {
                let (mut connection, last) = self.lock().await?;
                Ok((!within(WAIT_FOR_ANSWER, connection.holds(tip)).await?).then_some((connection, last)))
            };
            match outcome.await {
                Err(_) if began.elapsed() < OUTCOME_PATIENCE => tokio::time::sleep(OUTCOME_PAUSE).await,
                known => return known.map_err(|error| StoreError::OutcomeUnknown(Box::new(error))),
            }
        }
    }

    pub(crate) fn advance(&mut self, state: State, tip: Checkpoint, commits: Option<Vec<Commit>>, bytes: usize) {
        self.tip = tip;
        self.log.publish(state, commits);
        self.cache.note_growth(bytes, self.log.state(), tip);
    }
}
