//! Page views, with no cookies and nothing about the visitor: only a path and the host that referred them.
//!
//! A view adds one to a counter in memory. The counters are added to the database every few seconds and at shutdown.

mod summary;
mod visit;

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use daybook_domain::{Seq, Version, settings::Settings};
use daybook_store::{Log, REFERRERS_PER_DAY, StoreError, Tally, Views};
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub use summary::{Period, Summary};
pub use visit::Visit;

/// Threads count apart, so that they do not queue for one lock.
const SHARDS: usize = 8;
/// Only pages that exist are counted, so this matters only to a huge site that is being crawled.
const PAGES_PER_SHARD: usize = 10_000;

#[derive(Default)]
#[repr(align(128))]
struct Shard(Mutex<Counters>);

#[derive(Default)]
struct Counters {
    all: u64,
    referred: u64,
    pages: FxHashMap<Box<str>, u64>,
    referrers: FxHashMap<Box<str>, u64>,
}

/// Counts that have left the shards and are not yet in the database.
struct Unsaved {
    views: Views,
    last_erasure: Seq,
}

pub struct Analytics {
    log: Arc<Log>,
    is_counting: bool,
    shards: [Shard; SHARDS],
    unsaved: tokio::sync::Mutex<Unsaved>,
}

impl Analytics {
    pub fn new(log: Arc<Log>, is_counting: bool) -> Analytics {
        let unsaved = Unsaved { views: Views::new(), last_erasure: log.state().last_erasure }.into();
        Analytics { log, is_counting, shards: Default::default(), unsaved }
    }

    pub fn count(&self, visit: Visit<'_>) {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static SHARD: usize = THREADS.fetch_add(1, Relaxed) % SHARDS);
        if !self.is_counting || visit.is_by_a_program() {
            return;
        }
        let (page, referrer) = (visit.page(), visit.referring_host());
        let mut counters = self.shards[SHARD.with(|shard| *shard)].0.lock();
        counters.all += 1;
        add_one(&mut counters.pages, &page, PAGES_PER_SHARD);
        if let Some(referrer) = referrer {
            counters.referred += 1;
            add_one(&mut counters.referrers, &referrer, REFERRERS_PER_DAY);
        }
    }

    /// Adds what was counted to today's rows. If that fails, it is kept for the next time.
    pub async fn flush(&self) -> Result<(), StoreError> {
        let mut unsaved = self.unsaved.lock().await;
        // While the database is away, the rest stays in the shards, which are bounded.
        self.save(&mut unsaved).await?;
        for shard in &self.shards {
            let Counters { all, referred, pages, referrers } = std::mem::take(&mut *shard.0.lock());
            let totals =
                [(Tally::All, all), (Tally::Referred, referred)].map(|(tally, views)| (tally, "".into(), views));
            let pages = pages.into_iter().map(|(path, views)| (Tally::Page, path, views));
            let referrers = referrers.into_iter().map(|(host, views)| (Tally::Referrer, host, views));
            for (tally, name, views) in totals.into_iter().chain(pages).chain(referrers).filter(|row| row.2 > 0) {
                *unsaved.views.entry((tally, name)).or_default() += views;
            }
        }
        self.save(&mut unsaved).await?;
        unsaved.last_erasure = self.log.state().last_erasure;
        Ok(())
    }

    async fn save(&self, unsaved: &mut Unsaved) -> Result<(), StoreError> {
        if unsaved.last_erasure != self.log.state().last_erasure {
            unsaved.views.retain(|(_, name), _| name.is_empty());
        }
        if !unsaved.views.is_empty() {
            self.log.add_views(self.now().date(), &unsaved.views).await?;
            unsaved.views.clear();
        }
        Ok(())
    }

    /// Days are those of the site's time zone.
    fn now(&self) -> ZonedDateTime {
        let state = self.log.state();
        Timestamp::now().to_zoned_datetime(Settings::of(&state.site, Version::Live).zone())
    }
}

/// Past `most` names, a new one counts in the totals only.
fn add_one(counts: &mut FxHashMap<Box<str>, u64>, name: &str, most: usize) {
    if let Some(count) = counts.get_mut(name) {
        *count += 1;
    } else if counts.len() < most {
        counts.insert(name.into(), 1);
    }
}
