//! The headless API, on 10,000 entries and on ten times that.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{
    load::{Load, Request},
    report::{self, Target::AtLeast, median_of_three, rate, row},
    rig::Rig,
    site::{Site, TAGS},
};

pub fn run(rig: &Rig) {
    measure(rig, 10_000);
}

pub fn run_at_ten_times(rig: &Rig) {
    measure(rig, 100_000);
}

fn measure(rig: &Rig, entries: usize) {
    let (nginx, site) = (rig.nginx(), Site::new(rig, 0, entries));
    let server = site.serve();
    // A new site's search indexes are built in the background, on the same core. A search of each waits for that.
    let waited = std::time::Instant::now();
    server.send(&Request::get("/api/v1/search?q=first"));
    server.send(&site.mcp("content_search_documents", serde_json::json!({ "query": "first" })));
    report::note(
        &format!("Building both search indexes, {entries} entries"),
        report::time(waited.elapsed().as_secs_f64()),
    );
    let mut dice = StdRng::seed_from_u64(3);
    let mut throughput = |path: &dyn Fn(&mut StdRng) -> String| {
        let load = Load::new(&server, (0..100_000).map(|_| Request::get(path(&mut dice))).collect());
        median_of_three(|| load.rate())
    };
    let one = throughput(&|dice| format!("/api/v1/content/posts/post-{}", dice.random_range(0..entries)));
    row(&format!("Headless read, a random one of {entries} entries"), rate(one), "N", (one / nginx, "x"), AtLeast(0.5));
    // About as many different queries as requests, so that no cache of answers can stand in for the engine.
    let list = throughput(&|dice| {
        let (tag, sort) =
            (TAGS.choose(dice).unwrap(), ["title", "-title", "-publishedAt", "slug"].choose(dice).unwrap());
        format!(
            "/api/v1/content/posts?where[tags][contains]={tag}&where[slug][gte]=post-{}&sort={sort}&limit=20",
            dice.random_range(0..8_000)
        )
    });
    row(
        &format!("List of 20, filtered and sorted, of {entries} entries"),
        rate(list),
        "N",
        (list / nginx, "x"),
        AtLeast(0.1),
    );
    let search = throughput(&|dice| {
        format!(
            "/api/v1/search?q={}",
            ["takenlo", "mirsavel", "torandi+pous", "brenache", "witlota"].choose(dice).unwrap()
        )
    });
    report::note(&format!("Search, {entries} entries"), rate(search));
    report::note(&format!("Memory, {entries} entries, after all of that"), format!("{:.0} MB", server.peak_memory()));
}
