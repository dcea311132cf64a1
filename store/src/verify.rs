//! Checking a log, from a database or a file: the sequence, the chain, erasures, and that every event replays.

use std::collections::BTreeMap;

use daybook_domain::{Seq, State};
use jiff::Timestamp;

use crate::{Checkpoint, Digest, StoreError, StoredEvent, StoredLog};

/// Takes a log's events in order, from the first.
#[derive(Debug, Default)]
pub struct Verifier {
    state: State,
    tip: Checkpoint,
    expected: Option<Checkpoint>,
    /// The digest that each replaced payload has now, and the one that the last erasure of it gave it.
    replaced: BTreeMap<Seq, (Option<String>, Option<String>)>,
    erasures: Vec<VerifiedErasure>,
    wanted: Option<Seq>,
    state_at_wanted: Option<State>,
}

#[derive(Debug)]
pub struct Verified {
    /// At the end of the log, or at the seq given to [`Verifier::keeping_state_at`].
    pub state: State,
    pub checkpoint: Checkpoint,
    pub erasures: Vec<VerifiedErasure>,
}

#[derive(Clone, Copy, Debug)]
pub struct VerifiedErasure {
    pub seq: Seq,
    pub at: Timestamp,
    /// How many earlier events it rewrote.
    pub events: usize,
}

impl Verifier {
    /// With `expected`, the log must also reach that event and have that hash there.
    pub fn new(expected: Option<Checkpoint>) -> Verifier {
        Verifier { expected, ..Default::default() }
    }

    /// The whole log is still verified, since a later erasure vouches for earlier payloads.
    pub fn keeping_state_at(self, seq: Seq) -> Verifier {
        Verifier { wanted: Some(seq), state_at_wanted: (seq == Seq(0)).then(State::default), ..self }
    }

    pub async fn verify(mut self, log: &StoredLog) -> Result<Verified, StoreError> {
        let mut events = log.events();
        while let Some(stored) = events.next(self.tip.seq.next()).await? {
            self.feed(&stored)?;
        }
        self.finish()
    }

    fn feed(&mut self, stored: &StoredEvent) -> Result<(), StoreError> {
        let seq = self.tip.seq.next();
        if stored.seq != seq {
            return Err(broken(seq, format!("it is missing or out of place; event {} stands there", stored.seq)));
        }
        if stored.hash_after(self.tip.hash) != stored.hash {
            return Err(broken(seq, "its bytes do not match its hash, so it was changed"));
        }
        if self.expected.is_some_and(|expected| expected.seq == seq && expected.hash != stored.hash) {
            return Err(broken(seq, "its hash is not the checkpoint's, so it or an earlier event was rewritten"));
        }
        let event = stored.decode().map_err(|error| broken(seq, error))?;
        if stored.erased.is_some() {
            self.replaced.entry(seq).or_default().0 = Some(Digest::of(&stored.payload).to_string());
        }
        // Only a payload that the chain itself covers can vouch for others.
        if stored.erased.is_none() && !event.payload.erased.is_empty() {
            for listed in event.payload.erased.iter().filter(|listed| listed.0 < seq) {
                self.replaced.entry(listed.0).or_default().1 = Some(listed.1.clone());
            }
            self.erasures.push(VerifiedErasure { seq, at: event.envelope.at, events: event.payload.erased.len() });
        }
        self.state.apply(&event).map_err(|error| broken(seq, error))?;
        self.tip = stored.checkpoint();
        if self.wanted == Some(seq) {
            self.state_at_wanted = Some(self.state.clone());
        }
        Ok(())
    }

    fn finish(self) -> Result<Verified, StoreError> {
        if let Some((seq, _)) = self.replaced.iter().find(|(_, (has, given))| has != given) {
            return Err(broken(*seq, "its payload is not the original, nor the one that an erasure gave it"));
        }
        if let Some(expected) = self.expected.filter(|expected| expected.seq > self.tip.seq) {
            let reason = format!("the log ends before it, though the checkpoint is at {}", expected.seq);
            return Err(broken(self.tip.seq.next(), reason));
        }
        let state = match self.wanted {
            Some(seq) => self.state_at_wanted.ok_or(StoreError::NoSuchEvent { seq, last: self.tip.seq })?,
            None => self.state,
        };
        Ok(Verified { state, checkpoint: self.tip, erasures: self.erasures })
    }
}

pub(crate) fn broken(seq: Seq, reason: impl ToString) -> StoreError {
    StoreError::Broken { seq, reason: reason.to_string() }
}
