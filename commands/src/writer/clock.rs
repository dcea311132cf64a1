//! The log's own time, which never runs backwards and never stands still.

use std::time::Instant;

use daybook_domain::State;
use jiff::Timestamp;
use parking_lot::Mutex;

/// The time of the last event, and when this process first found it to be ahead of the clock.
static AHEAD: Mutex<Option<(Timestamp, Instant)>> = Mutex::new(None);

/// The time of the next event, in whole milliseconds. After the clock steps back, time runs on from the last event:
/// if it waited for the clock, so would every rate budget.
pub fn event_time(state: &State) -> Timestamp {
    let mut now = Timestamp::now();
    if now < state.at {
        let mut ahead = AHEAD.lock();
        ahead.take_if(|(last, _)| *last != state.at);
        now = state.at.checked_add(ahead.get_or_insert((state.at, Instant::now())).1.elapsed()).unwrap_or(state.at);
    }
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(state.at).max(state.at)
}
