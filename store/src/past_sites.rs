//! The last few whole sites that were replayed, since a preview's files and a list's pages ask for the same one.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use daybook_domain::{Seq, Site};
use parking_lot::Mutex;

const KEPT: usize = 4;
/// Each can be as large as the site itself.
const KEPT_FOR: Duration = Duration::from_mins(5);

/// The seq, and the last erasure before it was replayed.
type Key = (Seq, Seq);

#[derive(Default)]
pub(crate) struct PastSites(Arc<Mutex<VecDeque<(Key, Site)>>>);

impl PastSites {
    pub fn get(&self, key: Key) -> Option<Site> {
        self.0.lock().iter().find(|(known, _)| *known == key).map(|(_, site)| site.clone())
    }

    pub fn keep(&self, key: Key, site: Site) {
        let mut kept = self.0.lock();
        kept.push_front((key, site));
        kept.truncate(KEPT);
        let kept = Arc::downgrade(&self.0);
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            kept.upgrade().inspect(|kept| kept.lock().retain(|(known, _)| *known != key));
        });
    }

    pub fn forget_before(&self, last_erasure: Seq) {
        self.0.lock().retain(|((_, erasure), _)| *erasure >= last_erasure);
    }
}
