//! Checking a log, from a database or a file: the sequence, the chain, and that every event replays.

use daybook_domain::{Seq, State};

use crate::{Checkpoint, EventCursor, EventFilter, Location, StoreError, StoredEvent, database::Database};

/// Takes a log's events in order, from the first.
#[derive(Debug, Default)]
pub struct Verifier {
    state: State,
    tip: Checkpoint,
    expected: Option<Checkpoint>,
}

#[derive(Debug)]
pub struct Verified {
    pub state: State,
    pub checkpoint: Checkpoint,
}

impl Verifier {
    /// With `expected`, the log must also reach that event and have that hash there.
    pub fn new(expected: Option<Checkpoint>) -> Verifier {
        Verifier { expected, ..Default::default() }
    }

    pub fn feed(&mut self, stored: &StoredEvent) -> Result<(), StoreError> {
        let seq = self.tip.seq.next();
        if stored.seq != seq {
            return Err(broken(seq, format!("it is missing or out of place; event {} stands there", stored.seq)));
        }
        if stored.hash_after(self.tip.hash) != stored.hash {
            return Err(broken(seq, "its bytes do not match its hash, so it was changed"));
        }
        if stored.erased.is_some() {
            return Err(broken(seq, "its payload was replaced, and no erasure says so"));
        }
        if self.expected.is_some_and(|expected| expected.seq == seq && expected.hash != stored.hash) {
            return Err(broken(seq, "its hash is not the checkpoint's, so it or an earlier event was rewritten"));
        }
        let event = stored.decode().map_err(|error| broken(seq, error))?;
        self.state.apply(&event).map_err(|error| broken(seq, error))?;
        self.tip = stored.checkpoint();
        Ok(())
    }

    pub fn finish(self) -> Result<Verified, StoreError> {
        match self.expected {
            Some(expected) if expected.seq > self.tip.seq => Err(broken(
                self.tip.seq.next(),
                format!("the log ends before it, though the checkpoint is at {}", expected.seq),
            )),
            _ => Ok(Verified { state: self.state, checkpoint: self.tip }),
        }
    }

    /// Verifies a stored log. It trusts no cache and works on a log that would not open.
    pub async fn verify(mut self, location: &Location) -> Result<Verified, StoreError> {
        let database = Database::open(location).await?;
        let mut events = EventCursor::new(&database, EventFilter::default());
        while let Some(stored) = events.next_stored().await? {
            self.feed(&stored)?;
        }
        self.finish()
    }
}

fn broken(seq: Seq, reason: impl ToString) -> StoreError {
    StoreError::Broken { seq, reason: reason.to_string() }
}
