//! The server's clock steps back, by libfaketime.

use std::{fs, path::Path};

use jiff::Timestamp;
use serde_json::json;

use super::Ledger;
use crate::harness::{Server, Site, machine, text};

#[tokio::test]
async fn after_the_clock_steps_back_a_day_events_stay_in_order_and_time_goes_on() {
    let library = format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
    let Some(library) = machine::needs("libfaketime", Path::new(&library).exists().then_some(&library)) else { return };
    let site = Site::new();
    let (ledger, offset) = (Ledger::on(&site), site.folder.path().join("offset"));
    fs::write(&offset, "+0").unwrap();
    let mut command = site.serve_command(&[]);
    command.env("LD_PRELOAD", library).env("FAKETIME_TIMESTAMP_FILE", &offset);
    command.env("FAKETIME_NO_CACHE", "1").env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    let server = Server::start(command);
    let (agent, owner) = (server.client(&ledger.token), server.owner().await);
    assert_eq!(ledger.write(&agent, 0).await, Some(200));

    fs::write(offset.with_extension("new"), "-1d").unwrap();
    fs::rename(offset.with_extension("new"), &offset).unwrap();
    let link = agent.ok("site_preview_link", json!({ "hours": 1 })).await;
    assert!(text(&link["expiresAt"]).parse::<Timestamp>().unwrap() < Timestamp::now(), "the clock did not step back");
    assert_eq!(ledger.write(&agent, 1).await, Some(200));
    assert!(owner.is_signed_in().await);

    agent.publish_soon(&ledger.page).await;
    machine::eventually("the schedule", async || server.get("/ledger").await.text().contains("#1#").then_some(()))
        .await;

    let times: Vec<Timestamp> = site.events(&[]).iter().map(|event| text(&event["at"]).parse().unwrap()).collect();
    assert!(times.is_sorted(), "{times:?}");
    ledger.assert_holds_once(&agent, [0, 1]).await;
    site.ok(&["verify"]);
}
