//! One transaction's events, and a commit that is told truthfully however the database fails.

use std::{collections::BTreeSet, time::Duration};

use daybook_domain::{Refusal, Site, State, event::Event};

use crate::{
    Appender, Checkpoint, Commit, Receipt, Secret, StoreError, StoredEvent,
    database::{Connection, WAIT_FOR_ANSWER, WAIT_FOR_DATABASE, within},
    erasure::{Erasure, Rewriting},
    filter::Key,
    transaction::Rows,
};

/// Events that follow the end of the log, and share one sync to disk.
pub struct Append<'a> {
    appender: &'a mut Appender,
    connection: Connection,
    hold: Hold,
    state: State,
    tip: Checkpoint,
    rows: Rows,
    commits: Vec<Commit>,
    bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hold {
    Locked,
    /// The commit takes the lock, and checks that the log has not moved.
    Optimistic,
    /// A read without the lock failed, so what was decided cannot be trusted.
    Spoiled,
}

impl<'a> Append<'a> {
    pub(crate) fn new(appender: &'a mut Appender, connection: Connection, hold: Hold) -> Self {
        let (state, tip) = (State::clone(&appender.log().state()), appender.tip);
        let rows = Rows { after: tip.seq, ..Default::default() };
        Append { appender, connection, hold, state, tip, rows, commits: Vec::new(), bytes: 0 }
    }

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
        let keys: BTreeSet<i64> = Key::all_of(&event, &self.state).map(Key::number).collect();
        self.rows.keys.extend(keys.into_iter().map(|key| (key, stored.seq)));
        self.rows.secrets.extend(secrets);
        if let Some(before) = before {
            self.commits.push(Commit { event, before, after: self.state.site.clone(), bytes: stored.payload.len() });
        }
        (self.tip, self.bytes) = (stored.checkpoint(), self.bytes + stored.size());
        self.rows.events.push(stored);
    }

    /// Brings an erasure up to the end of the log. The lock must be held, and no event may have been pushed yet.
    pub async fn plan_erasure(&mut self, rewriting: Rewriting) -> Result<Erasure, Refusal> {
        self.connection.keep_lock().await?;
        rewriting.finish(&self.appender.own_reader(), &self.state, &mut self.connection).await
    }

    /// Adds an erasure with the event that lists its new digests.
    pub fn push_erasure(&mut self, erasure: Erasure, event: Event, secrets: Vec<Secret>) {
        self.state = erasure.state.clone();
        self.rows.erasure = Some(erasure);
        self.push(event, None, secrets);
    }

    pub async fn receipt(&mut self, key: &str) -> Result<Option<Receipt>, StoreError> {
        if let Some(pending) = self.rows.receipts.iter().find(|receipt| receipt.key == key) {
            return Ok(Some(pending.clone()));
        }
        if self.hold == Hold::Locked {
            return self.connection.receipt(key).await;
        }
        // The connection may have died while it was idle.
        if self.hold == Hold::Optimistic
            && let Ok(receipt) = within(WAIT_FOR_ANSWER, self.connection.receipt(key)).await
        {
            return Ok(receipt);
        }
        self.hold = Hold::Spoiled;
        Ok(None)
    }

    pub fn push_receipt(&mut self, receipt: Receipt) {
        self.rows.receipts.push(receipt);
    }

    /// On success the events are durable and visible. On an error none are, unless it is `OutcomeUnknown`.
    pub async fn commit(self) -> Result<(), StoreError> {
        let Append { appender, connection, hold, state, tip, rows, commits, bytes } = self;
        match hold {
            Hold::Locked => commit_locked(appender, connection, &rows, tip).await?,
            Hold::Optimistic => commit_optimistically(appender, connection, &rows, tip).await?,
            Hold::Spoiled => return Err(StoreError::NeedsLock),
        }
        appender.wary_commits = appender.wary_commits.saturating_sub(1);
        if !commits.is_empty() {
            appender.log().peers.note_change();
        }
        if let Some(erasure) = rows.erasure {
            appender.cache.discard().await;
            appender.advance(state, tip, None, erasure.log_bytes);
        } else if tip != appender.tip {
            appender.advance(state, tip, Some(commits), bytes);
        }
        Ok(())
    }
}

async fn commit_locked(
    appender: &mut Appender,
    mut connection: Connection,
    rows: &Rows,
    tip: Checkpoint,
) -> Result<(), StoreError> {
    // An erasure may rewrite much of the log.
    let patience = if rows.erasure.is_some() { Duration::MAX } else { WAIT_FOR_DATABASE };
    within(patience, connection.write(rows)).await?;
    let Err(error) = within(patience, connection.run("COMMIT")).await else {
        appender.connection = Some(connection);
        return Ok(());
    };
    drop(connection);
    if rows.events.is_empty() || appender.lock_unless_committed(tip).await?.is_some() { Err(error) } else { Ok(()) }
}

async fn commit_optimistically(
    appender: &mut Appender,
    mut connection: Connection,
    rows: &Rows,
    tip: Checkpoint,
) -> Result<(), StoreError> {
    let held = |held: bool| if held { Ok(()) } else { Err(StoreError::NeedsLock) };
    if rows.events.is_empty() || !rows.secrets.is_empty() {
        appender.connection = Some(connection);
        // Even a refusal has to rest on the true end of the log.
        let is_empty = rows.events.is_empty() && rows.receipts.is_empty();
        return held(is_empty && appender.log().last_seq().await? == rows.after);
    }
    // Longer than SQLite waits for the lock, so that it gets to say so.
    let error = match within(WAIT_FOR_DATABASE + Duration::from_secs(1), connection.append_at_once(rows)).await {
        Ok(is_appended) => {
            appender.connection = Some(connection);
            return held(is_appended);
        }
        Err(error) if error.is_busy() => return Err(error),
        Err(error) => error,
    };
    drop(connection);
    let Some((connection, last)) = appender.lock_unless_committed(tip).await? else { return Ok(()) };
    if last != rows.after || matches!(error, StoreError::Database(sqlx::Error::Database(_))) {
        return Err(StoreError::NeedsLock);
    }
    // The unanswered statement may still arrive. Only these same rows, in its place, make that harmless.
    commit_locked(appender, connection, rows, tip).await.map_err(|_| StoreError::OutcomeUnknown(Box::new(error)))
}
