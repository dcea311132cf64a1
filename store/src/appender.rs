//! The side of the log that one task owns: following other processes, and appending.
//!
//! A new state becomes visible only after its events are committed.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use daybook_domain::{Refusal, Seq, Site, State, event::Event};

use crate::{
    Checkpoint, Commit, EventFilter, Location, Log, Receipt, Secret, StoreError, StoredEvent,
    database::{Connection, Database, WAIT_FOR_DATABASE, either, within},
    erasure::{Erasure, Rewriting},
    events::EventCursor,
    events::Key,
    state_cache::StateCache,
    transaction::Rows,
};

/// Following more events than this at once is a jump: followers then read them from the log themselves.
const FOLLOWED_ONE_BY_ONE: usize = 256;
/// How long to keep asking whether a commit that reported an error took place.
const OUTCOME_PATIENCE: Duration = Duration::from_secs(5);
const OUTCOME_PAUSE: Duration = Duration::from_millis(250);

pub struct Appender {
    log: Arc<Log>,
    connection: Option<Connection>,
    /// For reading under the append lock. On SQLite every connection of the shared pool may be waiting for that lock.
    own_reader: Option<Database>,
    tip: Checkpoint,
    cache: StateCache,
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
        let mut appender = Appender { log, connection: None, own_reader: None, tip, cache };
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
            (tip, bytes) = (Some(stored.checkpoint()), bytes + size(&stored));
        }
        if let Some(tip) = tip {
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
        }
        if last != self.tip.seq {
            return Err(StoreError::Rewound { stored: last, seen: self.tip.seq });
        }
        let (state, tip) = (State::clone(&self.log.state()), self.tip);
        Ok(Append { appender: self, connection, state, tip, rows: Rows::default(), commits: Vec::new(), bytes: 0 })
    }

    fn own_reader(&mut self) -> Database {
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
        lock_with(self.log.database.connect().await?).await
    }

    /// Whether the log holds `tip`. Taking the lock first waits out a transaction that is still ending.
    async fn was_committed(&mut self, tip: Checkpoint) -> Result<bool, StoreError> {
        let began = Instant::now();
        loop {
            let outcome = async {
                let _locked = self.lock().await?;
                Ok(self.log.stored_event(tip.seq).await?.is_some_and(|stored| stored.hash == tip.hash))
            };
            match outcome.await {
                Err(_) if began.elapsed() < OUTCOME_PATIENCE => tokio::time::sleep(OUTCOME_PAUSE).await,
                known => return known.map_err(|error| StoreError::OutcomeUnknown(Box::new(error))),
            }
        }
    }

    fn advance(&mut self, state: State, tip: Checkpoint, commits: Option<Vec<Commit>>, bytes: usize) {
        self.tip = tip;
        self.log.publish(state, commits);
        self.cache.note_growth(bytes, self.log.state(), tip);
    }
}

fn size(stored: &StoredEvent) -> usize {
    stored.envelope.len() + stored.payload.len()
}

/// An open transaction that holds the append lock. Its events share one sync to disk.
pub struct Append<'a> {
    appender: &'a mut Appender,
    connection: Connection,
    state: State,
    tip: Checkpoint,
    rows: Rows,
    commits: Vec<Commit>,
    bytes: usize,
}

impl Append<'_> {
    /// The state with the events pushed so far.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The size of the events pushed so far.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds the next event. `site` is what its operations made of this state's site, if they are for the site.
    pub fn push(&mut self, event: Event, site: Option<Site>, secrets: Vec<Secret>) {
        let stored = StoredEvent::seal(&event, self.tip.hash);
        let before = event.payload.has_effect().then(|| self.state.site.clone());
        match site {
            Some(site) => self.state.apply_decided(&event, site),
            None => self.state.record(&event),
        }
        self.rows.keys.extend(Key::all_of(&event, &self.state).map(|key| (key.number(), stored.seq)));
        self.rows.secrets.extend(secrets);
        if let Some(before) = before {
            self.commits.push(Commit { event, before, after: self.state.site.clone(), bytes: stored.payload.len() });
        }
        (self.tip, self.bytes) = (stored.checkpoint(), self.bytes + size(&stored));
        self.rows.events.push(stored);
    }

    /// Brings an erasure up to the end of the log. No event may have been pushed yet.
    pub async fn plan_erasure(&mut self, rewriting: Rewriting) -> Result<Erasure, Refusal> {
        self.connection.keep_lock().await?;
        rewriting.finish(&self.appender.own_reader(), self.state.seq, &mut self.connection).await
    }

    /// Adds an erasure with the event that lists its new digests.
    pub fn push_erasure(&mut self, erasure: Erasure, event: Event, secrets: Vec<Secret>) {
        self.state = erasure.state.clone();
        self.rows.erasure = Some(erasure);
        self.push(event, None, secrets);
    }

    pub async fn receipt(&mut self, key: &str) -> Result<Option<Receipt>, StoreError> {
        match self.rows.receipts.iter().find(|receipt| receipt.key == key) {
            Some(pending) => Ok(Some(pending.clone())),
            None => self.connection.receipt(key).await,
        }
    }

    pub fn push_receipt(&mut self, receipt: Receipt) {
        self.rows.receipts.push(receipt);
    }

    /// On success the events are durable and visible. On an error none are, unless it is `OutcomeUnknown`.
    pub async fn commit(self) -> Result<(), StoreError> {
        let Append { appender, mut connection, state, tip, rows, commits, bytes } = self;
        // An erasure may rewrite much of the log.
        let patience = if rows.erasure.is_some() { Duration::MAX } else { WAIT_FOR_DATABASE };
        within(patience, connection.write(&rows)).await?;
        match within(patience, connection.commit(&rows, !commits.is_empty())).await {
            Ok(()) => appender.connection = Some(connection),
            Err(error) => {
                drop(connection);
                if rows.events.is_empty() || !appender.was_committed(tip).await? {
                    return Err(error);
                }
            }
        }
        if rows.erasure.is_some() {
            appender.cache.discard().await;
            appender.advance(state, tip, None, rows.erasure.map_or(0, |erasure| erasure.log_bytes));
        } else if tip != appender.tip {
            appender.advance(state, tip, Some(commits), bytes);
        }
        Ok(())
    }
}
