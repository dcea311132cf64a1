//! Pages, MCP reads and MCP edits on a small site.

use rand::{SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::{
    load::{Load, Request},
    report::{self, Target::*, median_of_three, median_pair, rate, row, time},
    rig::Rig,
    site::{Site, section},
};

const BROWSER: &str =
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

pub fn run(rig: &Rig) {
    let nginx = rig.nginx();
    let empty = Site::new(rig, 0, 0);
    let start = median_of_three(|| empty.serve().start_seconds);
    row("Start, empty", time(start), "", (start, " s"), AtMost(0.1));
    let server = empty.serve();
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    server.send(&Request::post("/mcp", list.to_string()).with_token(&empty.token));
    server.send(&empty.mcp("get_context", json!({})));
    row("Memory, empty", format!("{:.0} MB", server.peak_memory()), "", (server.peak_memory(), " MB"), AtMost(30.0));

    let mut site = Site::new(rig, 10, 0);
    let server = site.serve();
    server.send(&site.mcp("site_publish", json!({ "all": true })));
    let throughput = |work: &str, requests, target: Option<f64>| {
        let load = Load::new(&server, requests);
        let measured = median_of_three(|| load.rate());
        match target {
            Some(target) => row(work, rate(measured), "N", (measured / nginx, "x"), AtLeast(target)),
            None => report::note(work, rate(measured)),
        }
    };
    // Only a browser's request is counted as a view, and that has to be measured too.
    let visit = |slug| Request::get(format!("/{slug}")).with_header("User-Agent", BROWSER);
    let pages: Vec<Request> = site.pages.iter().map(|page| visit(&page.slug)).collect();
    let kilobytes = server.send(&pages[0]).len() / 1_000;
    throughput(&format!("Published page, 300 elements, {kilobytes} KB, uncompressed"), pages, Some(0.8));
    throughput("MCP read of a section, 32 callers", site.reads(), Some(0.1));
    throughput(
        "MCP read of a page, to the 10 KB budget, 32 callers",
        site.on_pages("site_read_document", |page| json!({ "documentId": page.id })),
        None,
    );
    throughput("MCP edit, 32 callers", site.edits(), Some(0.07));

    let latency = |requests| Load::new(&server, requests).latency();
    let (durable, edit) = median_pair(|| (rig.durable_insert(), latency(site.edits())));
    row(
        "MCP edit, one caller, median",
        time(edit),
        format!("one durable insert, {}", time(durable)),
        (edit / durable, "x"),
        AtMost(4.0),
    );
    let mut dice = StdRng::seed_from_u64(2);
    let html: String = (0..10).map(|_| section(&mut dice)).collect();
    let inserts = site.on_pages("site_insert_html", |page| json!({ "parentId": page.root, "html": html }));
    let (insert, edit) = median_pair(|| (latency(inserts.clone()), latency(site.edits())));
    row("Insert 50 elements, median", time(insert), "an edit", (insert / edit, "x"), AtMost(3.0));
    let plain_reads = site.reads();
    site.switch_to_oauth(rig);
    let (oauth, plain) = median_pair(|| (latency(site.reads()), latency(plain_reads.clone())));
    row("MCP read with an OAuth token, median", time(oauth), "a plain token", (oauth / plain, "x"), AtMost(1.1));
    drop(server);

    if !rig.on_postgres {
        log_growth(rig);
    }
}

/// By the size of the database file, so that indexes and page slack count.
fn log_growth(rig: &Rig) {
    const EDITS: usize = 2_000;
    let site = Site::new(rig, 1, 0);
    let edit = |n: usize| {
        let text = format!("{0}word{n} {0}", "All work and no play. ".repeat(4_500));
        ("site_update_node_props", json!({ "nodeId": site.pages[0].heading, "patch": { "text": text } }))
    };
    let bytes = || site.location.data_dir.join("daybook.sqlite").metadata().unwrap().len() as f64;
    site.call_all(rig, std::iter::once(edit(0)));
    let before = bytes();
    site.call_all(rig, (1..=EDITS).map(edit));
    let each = (bytes() - before) / EDITS as f64;
    row("Log growth, a one-word edit of a 200 KB text", format!("{each:.0} B"), "", (each, " B"), AtMost(1_000.0));
}
