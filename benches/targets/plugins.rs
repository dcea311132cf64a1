//! What a plugin's edit costs, and what a stuck plugin costs everyone else.

use std::{fs, process::Command, thread, time::Duration};

use serde_json::{Value, json};

use crate::{
    load::{FRESH, Load, Request},
    report::{Target::*, median_of_three, row, time},
    rig::{DAYBOOK, Rig},
    site::Site,
};

/// Answers an event with a thousand edits, and logs the median milliseconds of one.
const EDITOR: &str = "export async function onEvent({ seq }, cms) {
    const times = [];
    for (let n = 0; n < 1000; n++) {
        const started = performance.now();
        await cms.call('site_update_node_props', { nodeId: HEADINGS[n % HEADINGS.length], patch: { text: `Offer ${seq} ${n}` } });
        times.push(performance.now() - started);
    }
    console.log(times.sort((a, b) => a - b)[500]);
}";
const STUCK: &str = "export function onEvent() { for (;;); }";

pub fn run(rig: &Rig) {
    let site = Site::new(rig, 10, 0);
    let server = site.serve();
    let edits = site.pages.iter().map(|page| {
        let edit = json!({ "nodeId": page.heading, "patch": { "text": format!("Offer {FRESH}") } });
        Request::post("/api/v1/tools/site_update_node_props", edit.to_string()).with_token(&site.token)
    });
    let edits = Load::new(&server, edits.collect());
    let rest = median_of_three(|| edits.latency());

    let headings: Vec<_> = site.pages.iter().map(|page| &page.heading).collect();
    install(&site, "editor", &format!("const HEADINGS = {};\n{EDITOR}", json!(headings)));
    let mut rounds = 0;
    let by_plugin = median_of_three(|| {
        rounds += 1;
        server.send(&site.mcp("site_add_page", json!({ "title": format!("Round {rounds}") })));
        loop {
            thread::sleep(Duration::from_secs(2));
            let plugin = details(&site, "editor");
            assert!(plugin["lastError"].is_null(), "{plugin}");
            if plugin["log"].as_array().unwrap().len() == rounds {
                return plugin["log"][0]["message"].as_str().unwrap().parse::<f64>().unwrap() / 1e3;
            }
        }
    });
    let against = format!("a REST edit, {}", time(rest));
    row("A plugin's edit, median", time(by_plugin), against, (by_plugin / rest, "x"), AtMost(2.0));
    site.run(Command::new(DAYBOOK).args(["plugin", "remove", "editor"]));
    // Or the first edit of each heading would overwrite the plugin's unseen.
    site.reads().iter().for_each(|read| drop(server.send(read)));

    // It shares the server's one core.
    let alone = median_of_three(|| edits.latency());
    install(&site, "stuck", STUCK);
    edits.latency();
    let beside = median_of_three(|| edits.latency());
    assert!(details(&site, "stuck")["lastError"].is_null(), "it was not stuck throughout");
    let against = format!("with no plugin, {}", time(alone));
    row("REST edit beside a plugin that spins, median", time(beside), against, (beside / alone, "x"), AtMost(1.2));
    server.stop();
}

fn install(site: &Site, name: &str, code: &str) {
    let folder = tempfile::tempdir().unwrap();
    let capabilities = ["site.read", "site.content.edit"];
    let manifest = json!({ "name": name, "version": "1", "capabilities": capabilities, "cpuSeconds": 60 });
    fs::write(folder.path().join("plugin.json"), manifest.to_string()).unwrap();
    fs::write(folder.path().join("main.js"), code).unwrap();
    site.run(Command::new(DAYBOOK).args(["plugin", "install", "--yes"]).arg(folder.path()));
}

fn details(site: &Site, name: &str) -> Value {
    let listed = site.run(Command::new(DAYBOOK).args(["call", "plugin_list", &json!({ "name": name }).to_string()]));
    serde_json::from_str::<Value>(&listed).unwrap()["plugins"][0].take()
}
