//! The large site against ten pages: calls, publishing, and memory.

use std::{thread, time::Instant};

use serde_json::json;

use crate::{
    load::{Load, Request},
    report::{self, Target::*, median, row, time},
    rig::{Rig, Server},
    site::Site,
};

pub fn run(rig: &Rig) {
    let large = Site::new(rig, 1_000, 10_000);
    let server = large.serve();
    publish(&large, &server);
    compare(rig, "the large site", &large, &server);
    large.pages.iter().for_each(|page| _ = server.send(&Request::get(format!("/{}", page.slug))));
    let memory = server.peak_memory();
    row(
        "Memory, the large site, published and visited, at its peak",
        format!("{memory:.0} MB"),
        "",
        (memory, " MB"),
        AtMost(300.0),
    );
    server.stop();
    report::note("Start, the large site", time(large.serve().start_seconds));
}

pub fn run_at_ten_times(rig: &Rig) {
    let huge = Site::new(rig, 10_000, 100_000);
    let server = huge.serve();
    compare(rig, "ten times the large site", &huge, &server);
    report::note("Memory, ten times the large site", format!("{:.0} MB", server.peak_memory()));
    report::note("Start, ten times the large site", time(server.start_seconds));
}

fn compare(rig: &Rig, name: &str, large: &Site, large_server: &Server) {
    let small = Site::new(rig, 10, 0);
    let small_server = small.serve();
    let context = |site: &Site| vec![site.mcp("get_context", json!({}))];
    for (call, requests) in
        [("Edit", &Site::edits as &dyn Fn(&Site) -> Vec<Request>), ("Read", &Site::reads), ("`get_context`", &context)]
    {
        let loads = [Load::new(&small_server, requests(&small)), Load::new(large_server, requests(large))];
        // In turns, so that a drift of the machine falls on both.
        let (on_small, on_large) = report::median_pair(|| {
            // Its indexing, after a start or the last turn, would share the core with either.
            large_server.settle();
            (loads[0].latency(), loads[1].latency())
        });
        row(
            &format!("{call}, {name}"),
            time(on_large),
            format!("10 pages, {}", time(on_small)),
            (on_large / on_small, "x"),
            AtMost(1.5),
        );
    }
}

/// Each round publishes every page for the first time, while a visitor keeps asking for an entry.
fn publish(site: &Site, server: &Server) {
    let ids: Vec<&str> = site.pages.iter().map(|page| page.id.as_str()).collect();
    let visitor = Load::new(server, vec![Request::get("/blog/post-1")]);
    let rounds = (0..3).map(|round| {
        if round > 0 {
            server.send(&site.mcp("site_unpublish", json!({ "documentIds": ids })));
        }
        thread::scope(|scope| {
            let visits = scope.spawn(|| visitor.run(1, 1));
            thread::sleep(std::time::Duration::from_millis(300));
            let started = Instant::now();
            server.send(&site.mcp("site_publish", json!({ "documentIds": ids })));
            (started.elapsed().as_secs_f64(), visits.join().unwrap().slowest_seconds)
        })
    });
    let (publishing, waiting): (Vec<f64>, Vec<f64>) = rounds.unzip();
    report::note("Publish 1,000 pages, the first round", time(publishing[0]));
    let seconds = median(publishing);
    row("Publish 1,000 pages, sharing the core with a visitor", time(seconds), "", (seconds, " s"), AtMost(0.2));
    report::note("That visitor's slowest request", time(median(waiting)));
}
