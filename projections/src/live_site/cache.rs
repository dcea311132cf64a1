//! Rendered answers by path. A reader takes no lock.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use arc_swap::ArcSwap;
use daybook_domain::State;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::Served;
use crate::render::Inputs;

const CAPACITY_BYTES: usize = 64 << 20;

struct Entry {
    served: Arc<Served>,
    inputs: Inputs,
    /// A publication after which the inputs are known to hold.
    valid_at: AtomicU64,
    was_used: AtomicBool,
}

impl Entry {
    fn used(&self) -> Arc<Served> {
        if !self.was_used.load(Relaxed) {
            self.was_used.store(true, Relaxed);
        }
        self.served.clone()
    }

    fn weight(&self) -> usize {
        self.served.weight() + self.inputs.weight()
    }
}

#[derive(Default)]
pub(super) struct Cache {
    entries: ArcSwap<imbl::HashMap<Arc<str>, Arc<Entry>>>,
    ledger: Mutex<Ledger>,
    turns: Mutex<FxHashMap<String, Arc<Mutex<()>>>>,
}

/// Held by whoever changes the entries.
#[derive(Default)]
struct Ledger {
    /// Every path, the next to be considered for eviction first.
    queue: VecDeque<Arc<str>>,
    bytes: usize,
}

impl Cache {
    /// An answer that is known to hold, without looking at what it was made from.
    pub fn checked(&self, state: &State, path: &str) -> Option<Arc<Served>> {
        let entries = self.entries.load();
        entries
            .get(path)
            .filter(|entry| entry.valid_at.load(Relaxed) == state.last_publication.0)
            .map(|entry| entry.used())
    }

    /// Runs `work` when no one else is working on this path, so that a crowd at a new page renders it once.
    pub fn in_turn<T>(&self, path: &str, work: impl FnOnce() -> T) -> T {
        let turn = self.turns.lock().entry(path.to_owned()).or_default().clone();
        let _held = turn.lock();
        let outcome = work();
        self.turns.lock().remove(path);
        outcome
    }

    pub fn get(&self, state: &State, path: &str) -> Option<Arc<Served>> {
        let entries = self.entries.load();
        let entry = entries.get(path)?;
        if entry.valid_at.load(Relaxed) != state.last_publication.0 {
            if !entry.inputs.hold_in(&state.site) {
                return None;
            }
            entry.valid_at.store(state.last_publication.0, Relaxed);
        }
        Some(entry.used())
    }

    pub fn insert(&self, state: &State, path: &str, served: Arc<Served>, inputs: Inputs) {
        let mut ledger = self.ledger.lock();
        let mut entries = imbl::HashMap::clone(&self.entries.load());
        let path: Arc<str> = path.into();
        let entry = Entry { served, inputs, valid_at: state.last_publication.0.into(), was_used: true.into() };
        ledger.bytes += entry.weight();
        match entries.insert(path.clone(), Arc::new(entry)) {
            Some(replaced) => ledger.bytes -= replaced.weight(),
            None => ledger.queue.push_back(path),
        }
        // An entry that was used since its last turn gets another, so a crawler does not push out the home page.
        let mut reprieves = ledger.queue.len();
        while ledger.bytes > CAPACITY_BYTES
            && let Some(oldest) = ledger.queue.pop_front()
        {
            if reprieves > 0 && entries.get(&oldest).is_some_and(|entry| entry.was_used.swap(false, Relaxed)) {
                reprieves -= 1;
                ledger.queue.push_back(oldest);
            } else if let Some(evicted) = entries.remove(&oldest) {
                ledger.bytes -= evicted.weight();
            }
        }
        self.entries.store(Arc::new(entries));
    }

    pub fn clear(&self) {
        let mut ledger = self.ledger.lock();
        *ledger = Ledger::default();
        self.entries.store(Arc::default());
    }

    pub fn bytes(&self) -> usize {
        self.ledger.lock().bytes
    }
}
