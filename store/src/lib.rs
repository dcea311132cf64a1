//! The log, and beside it what must not be in a log.

/// A value that is written in an event's transaction but never into the log.
#[derive(Clone, Debug)]
pub struct Secret;
