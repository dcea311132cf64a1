//! Seeded property tests of the reducer, the check, diff and merge. A failure prints its shrunken input.
#![allow(clippy::unwrap_used)]

mod diff_and_merge;
mod edits;
mod reducer;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { cases: 400, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}
