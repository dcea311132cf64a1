//! Durable followers of the log, for features that act on changes: webhooks, plugins and mail.
//!
//! A follower gets each frame in order and at least once. Of all the processes that call [`Catalog::follow`], only the
//! one that holds the lease runs any, and another takes over when it dies. No commit ever waits for a follower.

mod follower;
mod tenure;

use std::{sync::Arc, time::Duration};

use daybook_domain::{Actor, Refusal, Seq, State};
use rustc_hash::FxHashMap;
use tokio::task::{AbortHandle, JoinSet};

pub use self::follower::Follower;
pub(crate) use self::tenure::{Tenure, Tenures};
use crate::Catalog;

/// Which followers are wanted is asked no more often than this, however busy the site is.
const QUIET: Duration = Duration::from_millis(100);
/// A grant can expire without an event.
const LONGEST_QUIET: Duration = Duration::from_secs(10);
const BEFORE_RESTART: Duration = Duration::from_secs(3);

/// A follower that a feature wants. If any of this changes, its work is stopped and started again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Following {
    /// Names its cursor, as in `webhook:ID`.
    pub name: String,
    /// Frames show what this actor may read at the time.
    pub reader: Actor,
    /// The event that created it, or last switched it on. It never gets that one, or any before.
    pub since: Seq,
}

impl Catalog {
    /// Keeps `work` running for each follower that `wanted` lists, until this is dropped. Only a server calls it.
    ///
    /// Work is dropped when it is no longer wanted or the lease is lost. Work that ends is started again after a
    /// pause, from the first frame that it had not finished. While nothing is wanted, the database is left alone.
    pub async fn follow<F>(
        self,
        wanted: impl Fn(&State) -> Vec<Following>,
        work: impl Fn(Follower) -> F + Clone + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<(), Refusal>> + Send + 'static,
    {
        let mut effects = self.log().watch_effects();
        let mut next_change = async || {
            tokio::time::sleep(QUIET).await;
            _ = effects.changed().await;
        };
        loop {
            while wanted(&self.log().state()).is_empty() {
                next_change().await;
            }
            let tenure = self.services.tenures.current(self.log()).await;
            let (mut tasks, mut running) = (JoinSet::new(), FxHashMap::<Following, AbortHandle>::default());
            loop {
                let wanted = wanted(&self.log().state());
                running.extract_if(|known, _| !wanted.contains(known)).for_each(|(_, task)| task.abort());
                // A follower that starts again must not overlap with its earlier self.
                while tasks.len() > running.len() {
                    tasks.join_next().await;
                }
                for following in wanted {
                    running.entry(following).or_insert_with_key(|following| {
                        tasks.spawn(keep_running(self.clone(), tenure.clone(), following.clone(), work.clone()))
                    });
                }
                tokio::select! {
                    _ = tokio::time::timeout(LONGEST_QUIET, next_change()) => {}
                    () = tenure.ended() => break,
                }
            }
        }
    }
}

async fn keep_running<F>(catalog: Catalog, tenure: Arc<Tenure>, following: Following, work: impl Fn(Follower) -> F)
where
    F: Future<Output = Result<(), Refusal>>,
{
    loop {
        let outcome = match Follower::start(catalog.clone(), tenure.clone(), following.clone()).await {
            Ok(follower) => work(follower).await,
            Err(refusal) => Err(refusal),
        };
        if let Err(refusal) = outcome {
            tracing::warn!(follower = following.name, %refusal, "a follower stopped, and will go on shortly");
        }
        tokio::time::sleep(BEFORE_RESTART).await;
    }
}
