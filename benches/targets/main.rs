//! Measures the release binary against its speed and memory targets: `cargo bench --bench targets [-- GROUP…]`.
//!
//! Machines drift, so each target is a ratio to a yardstick taken in the same run. The server has the first core and
//! the load the second, and every figure is the median of three. `docs/performance.md` has the method in full.
#![allow(clippy::unwrap_used)]

mod headless;
mod history;
mod import;
mod load;
mod nodes;
mod plugins;
mod report;
mod requests;
mod rig;
mod scale;
mod site;
mod subscribers;
mod sweep;
mod webhooks;

use std::env;

type Group = fn(&rig::Rig);

const GROUPS: &[(&str, Group)] = &[
    ("requests", requests::run),
    ("scale", scale::run),
    ("subscribers", subscribers::run),
    ("headless", headless::run),
    ("history", history::run),
    ("import", import::run),
    ("nodes", nodes::run),
    ("webhooks", webhooks::run),
    ("plugins", plugins::run),
    ("scale-10x", scale::run_at_ten_times),
    ("headless-10x", headless::run_at_ten_times),
    ("sweep", sweep::run),
    ("sweep-10x", sweep::run_at_ten_times),
];

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == subscribers::BARE_SERVER) {
        return subscribers::serve_bare_broadcast();
    }
    let wanted: Vec<&str> =
        arguments.iter().map(String::as_str).filter(|argument| !argument.starts_with('-')).collect();
    let names = Vec::from_iter(GROUPS.iter().map(|(name, _)| *name));
    assert!(
        wanted.iter().all(|name| names.contains(name)),
        "the groups are {names:?}, and --postgres changes the database"
    );

    let rig = rig::Rig::new(arguments.iter().any(|argument| argument == "--postgres"));
    // A sweep prints a table of its own, and runs only when it is named.
    let is_sweep = |name: &str| name.starts_with("sweep");
    if wanted.is_empty() || !wanted.iter().all(|name| is_sweep(name)) {
        report::heading();
    }
    for (_, run) in GROUPS.iter().filter(|(name, _)| wanted.contains(name) || wanted.is_empty() && !is_sweep(name)) {
        run(&rig);
    }
}
