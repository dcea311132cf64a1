//! One process's time with the lease. Cursors move in memory, and those that moved are written once a second.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use daybook_domain::Refusal;
use daybook_store::{Cursor, Lease, Log, StoreError};
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::sync::watch;

const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// Well within the silence after which PostgreSQL gives the lease to another.
const TRUSTED_FOR: Duration = Duration::from_secs(5);

/// Lets all the features of a process share one lease.
#[derive(Default)]
pub(crate) struct Tenures {
    waiting: tokio::sync::Mutex<()>,
    latest: Mutex<Option<Arc<Tenure>>>,
}

impl Tenures {
    /// Waits until this process holds the lease.
    pub(super) async fn current(&self, log: &Log) -> Arc<Tenure> {
        let _alone = self.waiting.lock().await;
        if let Some(tenure) = self.latest.lock().clone().filter(|tenure| !*tenure.has_ended.borrow()) {
            return tenure;
        }
        let lease = loop {
            match log.lease().await {
                Ok(lease) => break lease,
                Err(error) => tracing::warn!(%error, "the followers' lease cannot be asked for"),
            }
            tokio::time::sleep(SAVE_INTERVAL).await;
        };
        let renewed_at = watch::Sender::new(Some(Instant::now()));
        let tenure = Arc::new(Tenure { lease: Some(lease).into(), renewed_at, ..Default::default() });
        let kept = Arc::downgrade(&tenure);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(SAVE_INTERVAL).await;
                let Some(tenure) = kept.upgrade() else { return };
                if tenure.save().await.is_err() {
                    return;
                }
            }
        });
        self.latest.lock().insert(tenure).clone()
    }

    /// Saves the cursors and lets another process take over.
    pub async fn close(&self) {
        let Some(tenure) = self.latest.lock().take() else { return };
        _ = tenure.save().await;
        tenure.has_ended.send_replace(true);
        if let Some(lease) = tenure.lease.lock().await.take() {
            lease.release().await;
        }
    }
}

struct Tracked {
    cursor: Cursor,
    is_saved: bool,
}

#[derive(Default)]
pub(crate) struct Tenure {
    lease: tokio::sync::Mutex<Option<Lease>>,
    cursors: Mutex<FxHashMap<String, Tracked>>,
    renewed_at: watch::Sender<Option<Instant>>,
    has_ended: watch::Sender<bool>,
}

impl Tenure {
    pub async fn ended(&self) {
        _ = self.has_ended.subscribe().wait_for(|has_ended| *has_ended).await;
    }

    /// Returns at once, unless the process has been frozen or cut off. Then it waits for proof that the lease still
    /// holds, and never returns if it does not.
    pub async fn still_holds(&self) {
        _ = self.renewed_at.subscribe().wait_for(|at| at.is_some_and(|at| at.elapsed() < TRUSTED_FOR)).await;
    }

    pub async fn cursor(&self, name: &str) -> Result<Cursor, Refusal> {
        if let Some(tracked) = self.cursors.lock().get(name) {
            return Ok(tracked.cursor.clone());
        }
        let mut held = self.lease.lock().await;
        let read = held.as_mut().ok_or_else(lost)?.cursor(name).await;
        let cursor = read.map_err(|error| self.end(&mut held, &error))?;
        self.cursors.lock().insert(name.to_owned(), Tracked { cursor: cursor.clone(), is_saved: true });
        Ok(cursor)
    }

    pub fn update(&self, name: &str, cursor: &Cursor) {
        if let Some(tracked) = self.cursors.lock().get_mut(name).filter(|tracked| tracked.cursor != *cursor) {
            *tracked = Tracked { cursor: cursor.clone(), is_saved: false };
        }
    }

    /// Writes the cursors that have moved. Success also proves that the lease still holds.
    pub async fn save(&self) -> Result<(), Refusal> {
        let mut held = self.lease.lock().await;
        let written = self.write(held.as_mut().ok_or_else(lost)?).await;
        written.map_err(|error| self.end(&mut held, &error))
    }

    /// For a follower's own rows, which then cost no sync and cannot be written once the lease is lost.
    pub async fn with_lease(
        &self,
        write: impl FnOnce(&mut Lease) -> BoxFuture<'_, Result<(), StoreError>>,
    ) -> Result<(), Refusal> {
        let mut held = self.lease.lock().await;
        let written = write(held.as_mut().ok_or_else(lost)?).await;
        written.map_err(|error| self.end(&mut held, &error))
    }

    async fn write(&self, lease: &mut Lease) -> Result<(), StoreError> {
        let moved: Vec<_> = (self.cursors.lock().iter().filter(|(_, tracked)| !tracked.is_saved))
            .map(|(name, tracked)| (name.clone(), tracked.cursor.clone()))
            .collect();
        for (name, cursor) in moved {
            lease.save(&name, &cursor).await?;
            self.cursors.lock().entry(name).and_modify(|tracked| tracked.is_saved = tracked.cursor == cursor);
        }
        let asked_at = Instant::now();
        lease.renew().await?;
        self.renewed_at.send_replace(Some(asked_at));
        Ok(())
    }

    fn end(&self, held: &mut Option<Lease>, error: &StoreError) -> Refusal {
        tracing::warn!(%error, "this process lost the followers' lease");
        self.renewed_at.send_replace(None);
        self.has_ended.send_replace(true);
        *held = None;
        lost()
    }
}

fn lost() -> Refusal {
    Refusal::unavailable("This process no longer holds the followers' lease.")
}
