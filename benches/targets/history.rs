//! A log of a million events: starting, verifying, and looking back.

use std::{thread, time::Instant};

use daybook_domain::Seq;
use daybook_store::{Digest, StoredLog};
use serde_json::{Value, json};

use crate::{
    load::Load,
    report::{self, Target::AtMost, median_of_three, row, time},
    rig::{DAYBOOK, Rig, on_server_core},
    site::Site,
};

const EVENTS: usize = 1_000_000;

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

pub fn run(rig: &Rig) {
    let site = Site::new(rig, 1_000, 0);
    // Every event is an edit, which is the slowest sort to replay.
    let edit = |n: usize| {
        (
            "site_update_node_props",
            json!({ "nodeId": site.pages[n % 1_000].heading, "patch": { "text": format!("Offer {n}") } }),
        )
    };
    site.call_all(rig, (0..EVENTS).map(edit));

    let start = median_of_three(|| site.serve().start_seconds);
    row("Start, 1,000 pages and a million edits", time(start), "", (start, " s"), AtMost(1.1));

    let (floor, verify) = (0..3)
        .map(|_| {
            (
                seconds(|| rig.runtime.block_on(read_parse_and_hash(&site))),
                seconds(|| _ = site.run(on_server_core(DAYBOOK).arg("verify"))),
            )
        })
        .unzip();
    let (floor, verify) = (report::median(floor), report::median(verify));
    row(
        "Verify and replay a million edits",
        time(verify),
        format!("read, parse and hash, {}", time(floor)),
        (verify / floor, "x"),
        AtMost(3.0),
    );

    back_up_and_restore(rig, &site, floor);

    let server = site.serve();
    let page = &site.pages[500];
    let timed = |tool, arguments: Value| {
        time(median_of_three(|| seconds(|| _ = server.send(&site.mcp(tool, arguments.clone())))))
    };
    report::note("One page's history, of that log", timed("history_list", json!({ "documentId": page.id })));
    report::note(
        "One page at an old seq, 900 edits in",
        timed("site_read_document", json!({ "documentId": page.id, "at": 900_000 })),
    );

    let listed: Value = serde_json::from_str(&server.send(&site.mcp("history_list", json!({ "limit": 1 })))).unwrap();
    let last = &listed["result"]["structuredContent"]["events"][0];
    let revert = json!({ "connectorId": last["actor"]["id"], "since": last["seq"].as_u64().unwrap() - 1_000, "skipConflicts": true });
    let bystander = site.run(
        std::process::Command::new(DAYBOOK)
            .args(["token", "create", "--label", "Other", "--preset", "full", "--rate", "0"]),
    );
    let writes = json!({ "nodeId": page.section, "patch": { "title": crate::load::FRESH } });
    let writer = Load::new(&server, vec![crate::load::Request::mcp(&bystander, "site_update_node_props", writes)]);
    thread::scope(|scope| {
        let writes = scope.spawn(|| writer.run(1, 20));
        let reverting = seconds(|| _ = server.send(&site.mcp("history_revert", revert)));
        report::note("Revert 1,000 events on 1,000 pages of that log, sharing the core with a writer", time(reverting));
        report::note("That writer's slowest edit", time(writes.join().unwrap().slowest_seconds));
    });
}

fn back_up_and_restore(rig: &Rig, site: &Site, floor: f64) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("site.daybook");
    let mut checkpoint = String::new();
    let backup =
        median_of_three(|| seconds(|| checkpoint = site.run(on_server_core(DAYBOOK).arg("backup").arg(&file))));
    let restore = median_of_three(|| {
        let empty = Site::uninitialized(rig);
        seconds(|| assert_eq!(empty.run(on_server_core(DAYBOOK).arg("restore").arg(&file)), checkpoint))
    });
    let against = |seconds: f64| format!("{}, {:.1}x read, parse and hash", time(seconds), seconds / floor);
    let megabytes = file.metadata().unwrap().len() / 1_000_000;
    report::note(&format!("Back up a million edits, into {megabytes} MB"), against(backup));
    report::note("Restore them", against(restore));
}

async fn read_parse_and_hash(site: &Site) {
    let log = StoredLog::in_database(&site.location).await.unwrap();
    let (mut events, mut hash) = (log.events(), Digest::default());
    while let Some(event) = events.next(Seq(0)).await.unwrap() {
        std::hint::black_box(
            [&event.envelope, &event.payload].map(|json| serde_json::from_str::<Value>(json).unwrap()),
        );
        hash = event.hash_after(hash);
        assert_eq!(hash, event.hash);
    }
}
