//! Commits beside a webhook whose endpoint takes connections and never answers.

use std::{net::TcpListener, process::Command};

use serde_json::json;

use crate::{
    load::Load,
    report::{Target::*, median_of_three, rate, row, time},
    rig::{DAYBOOK, Rig},
    site::Site,
};

const ALLOWED: [&str; 2] = ["--allow-host", "127.0.0.1"];

pub fn run(rig: &Rig) {
    let site = Site::new(rig, 10, 0);
    let measure = || {
        let server = site.serve_with(&ALLOWED);
        let load = Load::new(&server, site.edits());
        (median_of_three(|| load.rate()), median_of_three(|| load.latency()))
    };
    let (plain_rate, plain_latency) = measure();

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let webhook = json!({ "url": format!("http://{}/", silent.local_addr().unwrap()), "events": ["*"] });
    site.run(Command::new(DAYBOOK).args(["call", "webhook_set", &webhook.to_string()]).args(ALLOWED));
    let (stuck_rate, stuck_latency) = measure();
    silent.set_nonblocking(true).unwrap();
    assert!(silent.accept().is_ok(), "the webhook was never called");

    let (work, against) = ("MCP edit beside a stuck webhook", "no webhook");
    row(&format!("{work}, 32 callers"), rate(stuck_rate), against, (stuck_rate / plain_rate, "x"), AtLeast(0.9));
    let slowing = (stuck_latency / plain_latency, "x");
    row(&format!("{work}, one caller, median"), time(stuck_latency), against, slowing, AtMost(1.1));
}
