//! One, two and three nodes on one PostgreSQL. They share the server's core, so this shows what more nodes cost the one
//! log, not what more machines would add.

use std::thread;

use serde_json::json;

use crate::{
    load::{Load, Request},
    report::{median_of_three, note, rate, time},
    rig::{Rig, Server},
    site::Site,
};

pub fn run(rig: &Rig) {
    if !rig.on_postgres {
        return;
    }
    let site = Site::new(rig, 12, 0);
    let mut nodes = vec![site.serve()];
    nodes[0].send(&site.mcp("site_publish", json!({ "all": true })));
    let pages: Vec<Request> = site.pages.iter().map(|page| Request::get(format!("/{}", page.slug))).collect();
    for count in ["one node", "two nodes", "three nodes"] {
        for (work, requests) in
            [("Published pages", &pages), ("MCP reads", &site.reads()), ("MCP edits", &site.edits())]
        {
            note(&format!("{work}, {count}, 32 callers on each"), rate(median_of_three(|| together(&nodes, requests))));
        }
        let alone = Load::new(&nodes[0], site.edits());
        note(&format!("MCP edit, one caller, {count}, median"), time(median_of_three(|| alone.latency())));
        nodes.push(site.serve());
    }
    nodes.truncate(1);
    site.cluster.as_ref().unwrap().crash();
    note("Published pages, one node, PostgreSQL stopped", rate(median_of_three(|| together(&nodes, &pages))));
}

/// The sum of the nodes' rates. Each has its own share of the requests.
fn together(nodes: &[Server], requests: &[Request]) -> f64 {
    let shares = nodes.iter().zip(requests.chunks(requests.len() / nodes.len()));
    let loads: Vec<Load> = shares.map(|(node, share)| Load::new(node, share.to_vec())).collect();
    thread::scope(|scope| {
        let running: Vec<_> = loads.iter().map(|load| scope.spawn(|| load.rate())).collect();
        running.into_iter().map(|load| load.join().unwrap()).sum()
    })
}
