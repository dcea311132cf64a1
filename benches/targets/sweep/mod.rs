//! Every tool, route, command and screen, timed on sites of growing size. `cases.txt` says what is asked of each.

mod cases;
mod client;
mod neighbours;
mod records;

use std::{fs, time::Instant};

use crate::{report::time, rig::Rig, site::Site};
use cases::Case;
use client::{Client, Timing};
use neighbours::Neighbours;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/targets/sweep/cases.txt");
/// Each with its number of pages. It has ten times as many entries, and as many of each sort of record.
const SIZES: [(&str, usize); 3] = [("Small", 10), ("Large", 1_000), ("Ten times that", 10_000)];

pub fn run(rig: &Rig) {
    sweep(rig, &SIZES[..2]);
}

pub fn run_at_ten_times(rig: &Rig) {
    sweep(rig, &SIZES);
}

fn sweep(rig: &Rig, sizes: &[(&str, usize)]) {
    let text = fs::read_to_string(CASES).unwrap();
    let cases = cases::read(&text);
    let columns: Vec<Vec<_>> = sizes.iter().map(|(name, pages)| measure(rig, name, *pages, &cases)).collect();

    let names: Vec<&str> = sizes.iter().map(|(name, _)| *name).collect();
    println!("\n| Case | {} | Last step | Meanwhile: slowest page; edit |", names.join(" | "));
    println!("|---|{}---|---|", "---|".repeat(sizes.len()));
    for (at, case) in cases.iter().enumerate() {
        let timings: Vec<Option<&Timing>> = columns.iter().map(|column| column[at].as_ref()).collect();
        let cells: Vec<String> = timings.iter().map(|timing| timing.map_or("**failed**".into(), cell)).collect();
        let (growth, meanwhile) = match timings[..] {
            [.., Some(smaller), Some(largest)] => (
                format!("{:.1}x", largest.least / smaller.least),
                largest.meanwhile.map(|slowest| slowest.map(time).join("; ")).unwrap_or_default(),
            ),
            _ => Default::default(),
        };
        println!("| {} | {} | {growth} | {meanwhile} |", case.name(), cells.join(" | "));
    }
    assert!(columns.iter().flatten().all(Option::is_some), "some cases failed");
}

/// The first time is shown too where a cache hides its cost.
fn cell(Timing { least, first, .. }: &Timing) -> String {
    match *first > 0.01 && *first > 5.0 * least {
        true => format!("{} (first {})", time(*least), time(*first)),
        false => time(*least),
    }
}

fn measure(rig: &Rig, name: &str, pages: usize, cases: &[Case<'_>]) -> Vec<Option<Timing>> {
    let began = Instant::now();
    let site = Site::new(rig, pages, 10 * pages);
    let mut values = records::add(rig, &site, pages);
    let neighbours = rig.runtime.block_on(Neighbours::start(&mut values));
    let (server, built) = (site.serve_with(&neighbours.flags()), began.elapsed());
    let mut client = Client::new(rig, &site, &server, &neighbours, values);
    let timings = cases.iter().map(|case| {
        let timing = client.time(case).inspect_err(|why| eprintln!("{name}: {} failed: {why:.400}", case.name())).ok();
        timing
            .inspect(|timing| _ = (timing.first > 1.0).then(|| eprintln!("{name}: {}, {}", case.name(), cell(timing))))
    });
    let timings = timings.collect();
    let (start, memory) = (time(server.start_seconds), server.peak_memory());
    eprintln!(
        "{name}: built in {built:.0?}, swept in {:.0?}. Start {start}, peak {memory:.0} MB",
        began.elapsed() - built
    );
    timings
}
