//! Damaged input for every parser that Daybook has of its own, and for the merge. It is seeded, so a failure repeats.
//!
//! `DAYBOOK_FUZZ=100` tries a hundred times as many cases, and `DAYBOOK_FUZZ_SEED` other ones.

mod addresses;
mod backups;
mod files;
mod imports;
mod markup;
mod posts;
mod prose;
mod stripe;
mod styles;

use daybook_domain::Code;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::Value;

use crate::harness::Client;

/// What breaks careless slicing, counting and quoting in any format.
const AWKWARD: [&str; 22] = [
    "\0",
    "\r",
    "\n",
    "\u{feff}",
    "\u{2028}",
    "é",
    "İ",
    "茶",
    "🎉",
    "\\",
    "\"",
    "'",
    "%",
    "%ff",
    "&#0;",
    "-1",
    "0",
    "1e999",
    "99999999999999999999",
    "4294967295",
    "..",
    " ",
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Makes inputs by damaging good samples with pieces of their own format.
struct Mutator {
    dice: StdRng,
    samples: Vec<Vec<u8>>,
    pieces: Vec<&'static str>,
}

impl Mutator {
    /// `pieces` are separated by `¦`.
    fn new(samples: impl IntoIterator<Item = impl AsRef<[u8]>>, pieces: &'static str) -> Mutator {
        Mutator {
            dice: StdRng::seed_from_u64(setting("DAYBOOK_FUZZ_SEED", 1)),
            samples: samples.into_iter().map(|sample| sample.as_ref().to_vec()).collect(),
            pieces: pieces.split('¦').collect(),
        }
    }

    fn damage(&mut self, input: &mut Vec<u8>) {
        let Mutator { dice, samples, pieces } = self;
        let stretch = |dice: &mut StdRng, of: &[u8]| {
            let start = dice.random_range(0..=of.len());
            start..of.len().min(start + dice.random_range(1..24))
        };
        let range = stretch(dice, input);
        let (at, other) = (range.start..range.start, samples.choose(dice).unwrap());
        let (replaced, new) = match dice.random_range(0..16) {
            0..6 => (at, pieces.choose(dice).unwrap().as_bytes().to_vec()),
            6..8 => (range, pieces.choose(dice).unwrap().as_bytes().to_vec()),
            8..10 => (at, AWKWARD.choose(dice).unwrap().as_bytes().to_vec()),
            10..12 => (range, Vec::new()),
            12 => (at, input[range].repeat(dice.random_range(1..4))),
            13 => (at, other[stretch(dice, other)].to_vec()),
            14 => (range.start..input.len(), Vec::new()),
            _ => (range.start..range.end.min(range.start + 1), vec![dice.random()]),
        };
        input.splice(replaced, new);
    }

    fn bytes(mut self, cases: u64) -> impl Iterator<Item = Vec<u8>> {
        (0..cases * setting("DAYBOOK_FUZZ", 1)).map(move |_| {
            let mut input = self.samples.choose(&mut self.dice).unwrap().clone();
            (0..self.dice.random_range(1..5)).for_each(|_| self.damage(&mut input));
            input
        })
    }

    fn texts(self, cases: u64) -> impl Iterator<Item = String> {
        self.bytes(cases).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The result, if the input was taken. A refusal has to blame the input: `unavailable` is how a caught panic shows.
async fn attempt(client: &Client, tool: &str, arguments: Value) -> Option<Value> {
    let outcome = client.call(tool, arguments.clone()).await;
    outcome.inspect_err(|refusal| assert_ne!(refusal.code, Code::Unavailable, "{tool} {arguments}: {refusal}")).ok()
}

/// A fuzzer whose every input is refused at the door has tried nothing.
#[track_caller]
fn assert_many_were_taken(taken: u64, cases: u64) {
    assert!(taken > cases * setting("DAYBOOK_FUZZ", 1) / 20, "only {taken} inputs were taken");
}
