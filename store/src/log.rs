//! The side of the log that everyone shares: the current state, and news of each commit.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use arc_swap::ArcSwap;
use daybook_domain::{Seq, Site, State, event::Event};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::{
    StoreError,
    database::{Connection, Database, WAIT_FOR_ANSWER, within},
    past_sites::PastSites,
    peers::Peers,
};

/// How many of the latest commits stay in memory, for followers and for writes from a slightly old base.
const RECENT_COMMITS: usize = 256;
const RECENT_BYTES: usize = 16 << 20;

/// A committed event that had an effect, with the site on either side of it.
#[derive(Debug)]
pub struct Commit {
    pub event: Event,
    pub before: Site,
    pub after: Site,
    pub(crate) bytes: usize,
}

#[derive(Default)]
pub(crate) struct Recent {
    pub commits: VecDeque<Arc<Commit>>,
    /// Every commit later than this is in `commits`.
    pub complete_after: Seq,
    bytes: usize,
}

/// Callers that ask for the end of the log together share one query.
#[derive(Default)]
struct Tail {
    connection: Option<Connection>,
    answered: u64,
    seq: Seq,
}

pub struct Log {
    pub(crate) database: Database,
    pub(crate) peers: Peers,
    pub(crate) past_sites: PastSites,
    state: ArcSwap<State>,
    pub(crate) recent: Mutex<Recent>,
    effects: watch::Sender<Seq>,
    tail_queries: AtomicU64,
    tail: tokio::sync::Mutex<Tail>,
}

impl Log {
    pub(crate) fn new(database: Database) -> Log {
        let (past_sites, state, recent, effects, tail_queries, tail) = Default::default();
        Log { database, peers: Peers::new(), past_sites, state, recent, effects, tail_queries, tail }
    }

    /// The committed state as this process knows it. Taking it never waits.
    pub fn state(&self) -> Arc<State> {
        self.state.load_full()
    }

    /// Changes to the seq of each event that has an effect, after [`Log::state`] has.
    pub fn watch_effects(&self) -> watch::Receiver<Seq> {
        self.effects.subscribe()
    }

    /// The commits after `seq`, or `None` if some are no longer in memory and have to be read with [`Log::events`].
    pub fn commits_after(&self, seq: Seq) -> Option<Vec<Arc<Commit>>> {
        let recent = self.recent.lock();
        let first = recent.commits.partition_point(|commit| commit.event.envelope.seq <= seq);
        (seq >= recent.complete_after).then(|| recent.commits.range(first..).cloned().collect())
    }

    /// The commits that are still in memory, oldest first.
    pub fn recent_commits(&self) -> Vec<Arc<Commit>> {
        self.recent.lock().commits.iter().cloned().collect()
    }

    /// The last event that any process had committed when this call began.
    pub async fn last_seq(&self) -> Result<Seq, StoreError> {
        within(WAIT_FOR_ANSWER, self.share_tail_query()).await
    }

    async fn share_tail_query(&self) -> Result<Seq, StoreError> {
        let begun_before = self.tail_queries.load(Ordering::SeqCst);
        let mut tail = self.tail.lock().await;
        if tail.answered <= begun_before {
            let query = self.tail_queries.fetch_add(1, Ordering::SeqCst) + 1;
            // A connection that fails is dropped. One that was idle while the database restarted gets a second try.
            let mut kept = tail.connection.take();
            let answer = match &mut kept {
                Some(connection) => connection.last_seq().await.ok(),
                None => None,
            };
            let seq = match answer {
                Some(seq) => seq,
                None => kept.insert(self.database.connect().await?).last_seq().await?,
            };
            *tail = Tail { connection: kept, answered: query, seq };
        }
        Ok(tail.seq)
    }

    /// Makes a state visible. `commits` are all those with an effect since the last one, or `None` after a jump.
    pub(crate) fn publish(&self, state: State, commits: Option<Vec<Commit>>) {
        let last_effect = state.last_effect;
        if commits.is_none() {
            self.past_sites.forget_before(state.last_erasure);
        }
        let mut forgotten = Vec::new();
        {
            let mut recent = self.recent.lock();
            match commits {
                Some(commits) => {
                    recent.bytes += commits.iter().map(|commit| commit.bytes).sum::<usize>();
                    recent.commits.extend(commits.into_iter().map(Arc::new));
                }
                None => {
                    forgotten.extend(recent.commits.drain(..));
                    *recent = Recent { complete_after: last_effect, ..Default::default() };
                }
            }
            while (recent.commits.len() > RECENT_COMMITS || recent.bytes > RECENT_BYTES)
                && let Some(oldest) = recent.commits.pop_front()
            {
                recent.bytes -= oldest.bytes;
                recent.complete_after = oldest.event.envelope.seq;
                forgotten.push(oldest);
            }
            self.state.store(Arc::new(state));
        }
        self.effects.send_if_modified(|seq| std::mem::replace(seq, last_effect) != last_effect);
    }

    pub(crate) async fn close(&self) {
        self.tell_others().await;
        if let Some(connection) = self.tail.lock().await.connection.take() {
            _ = connection.close().await;
        }
        crate::database::either!(Database: &self.database, pool => pool.close().await);
    }
}
