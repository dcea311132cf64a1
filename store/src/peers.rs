//! Hearing of other processes' commits, and telling them of ours. Both only save time: a follower reads the log itself.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use sqlx::{
    PgPool,
    postgres::{PgListener, PgPoolOptions},
};
use tokio::sync::Notify;

use crate::{
    Log,
    database::{Database, WAIT_FOR_ANSWER, within},
};

pub(crate) const POSTGRES_CHANNEL: &str = "daybook_log";
/// SQLite has no notifications, and asking it costs microseconds.
const SQLITE_POLL: Duration = Duration::from_millis(10);
/// On PostgreSQL polling only makes up for notifications that were lost.
const POSTGRES_POLL: Duration = Duration::from_millis(500);
/// One with every commit would slow a busy writer, and wake every node as often.
const BETWEEN_NOTIFICATIONS: Duration = Duration::from_millis(10);

pub(crate) struct Peers {
    /// Tells this process's notifications from those of others.
    own_name: String,
    /// Changes are counted, so that one which comes while others are being told is not taken for told.
    changes: AtomicU64,
    told: AtomicU64,
    news: Notify,
}

impl Peers {
    pub fn new() -> Peers {
        let (changes, told, news) = Default::default();
        Peers { own_name: rand::random::<u64>().to_string(), changes, told, news }
    }

    pub fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::Relaxed);
        self.news.notify_one();
    }
}

impl Log {
    /// By then another process on this machine has noticed a commit without being asked.
    pub const TIME_TO_NOTICE: Duration = Duration::from_millis(20);

    fn poll_interval(&self) -> Duration {
        if matches!(self.database, Database::Sqlite(_)) { SQLITE_POLL } else { POSTGRES_POLL }
    }

    /// Wakes `behind` whenever another process may have appended, and tells the others of changes. It never returns.
    pub async fn keep_in_touch(&self, behind: &Notify) {
        let telling = async {
            loop {
                self.peers.news.notified().await;
                self.tell_others().await;
                tokio::time::sleep(BETWEEN_NOTIFICATIONS).await;
            }
        };
        tokio::join!(telling, self.watch_others(behind));
    }

    /// Tells of the changes not yet told. A command's process may end too soon for [`Log::keep_in_touch`] to do it.
    pub(crate) async fn tell_others(&self) {
        let changes = self.peers.changes.load(Ordering::Relaxed);
        if let Database::Postgres(pool) = &self.database
            && self.peers.told.load(Ordering::Relaxed) < changes
        {
            let notify = sqlx::query("SELECT pg_notify($1, $2)").bind(POSTGRES_CHANNEL).bind(&self.peers.own_name);
            if within(WAIT_FOR_ANSWER, notify.execute(pool)).await.is_ok() {
                self.peers.told.store(changes, Ordering::Relaxed);
            }
        }
    }

    async fn watch_others(&self, behind: &Notify) {
        let mut listener = None;
        loop {
            if let (Database::Postgres(pool), None) = (&self.database, &listener) {
                listener = listen(pool).await.ok();
            }
            let notified = async {
                let Some(listener) = &mut listener else { return std::future::pending().await };
                while let Ok(Some(notification)) = listener.try_recv().await {
                    if notification.payload() != self.peers.own_name {
                        return true;
                    }
                }
                false
            };
            if tokio::time::timeout(self.poll_interval(), notified).await == Ok(false) {
                listener = None;
                tokio::time::sleep(self.poll_interval()).await;
            }
            if self.last_seq().await.is_ok_and(|last| last > self.state().seq) {
                behind.notify_one();
            }
        }
    }
}

/// The listener keeps its connection, so it gets a pool of its own.
async fn listen(readers: &PgPool) -> Result<PgListener, sqlx::Error> {
    let options = PgPoolOptions::new().max_connections(1).max_lifetime(None).idle_timeout(None);
    let mut listener =
        PgListener::connect_with(&options.connect_lazy_with((*readers.connect_options()).clone())).await?;
    // Its own reconnecting has no pause, and would take a core from visitors while the database is down.
    listener.eager_reconnect(false);
    listener.listen(POSTGRES_CHANNEL).await?;
    Ok(listener)
}
