//! The state cache and the search indexes, damaged in the ways that disks damage files.

use std::{fs, path::PathBuf};

use serde_json::json;

use super::Ledger;
use crate::harness::{Site, assert_contains};

fn cache_files(site: &Site) -> Vec<PathBuf> {
    let cache = site.data().join("cache");
    let indexes = fs::read_dir(cache.join("search")).unwrap().map(|file| file.unwrap().path());
    indexes.chain([cache.join("state")]).collect()
}

#[tokio::test]
async fn damaged_caches_change_no_answer() {
    let site = Site::new();
    let ledger = Ledger::on(&site);
    // Enough log to be worth a state cache.
    site.call("site_add_page", json!({ "title": "Long", "html": format!("<p>{}</p>", "oolong ".repeat(50_000)) }));
    site.call("site_publish", json!({ "all": true }));
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.clear(),
        |bytes| bytes.fill(0x55),
        |bytes| bytes.iter_mut().skip(4_096).for_each(|byte| *byte ^= 0x10),
    ];
    for (number, damage) in damages.into_iter().enumerate() {
        assert_contains(site.ok(&["rebuild"]), "Rebuilt");
        for file in cache_files(&site) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        let mut server = site.serve();
        let agent = server.client(&ledger.token);
        assert_eq!(server.get("/api/v1/search?q=oolong").await.json()["items"][0]["slug"], "long");
        assert_eq!(agent.ok("content_search_documents", json!({ "query": "oolong" })).await["total"], 1);
        assert_eq!(ledger.write(&agent, number).await, Some(200));
        ledger.assert_holds_once(&agent, 0..=number).await;
        assert_contains(server.traces(), "the state cache is damaged");
        server.stop();
    }
    site.ok(&["verify"]);
}

#[tokio::test]
async fn a_rebuild_beside_a_server_appends_nothing_and_disturbs_nothing() {
    let site = Site::new();
    let (_, server) = (Ledger::on(&site), site.serve());
    assert_eq!(server.get("/api/v1/search?q=ledger").await.json()["total"], 1);
    let checkpoint = site.ok(&["verify"]);
    site.ok(&["rebuild"]);
    assert_eq!(site.ok(&["verify"]), checkpoint);

    site.call("site_add_page", json!({ "title": "Second ledger" }));
    site.call("site_publish", json!({ "all": true }));
    server.get("/readyz").await;
    assert_eq!(server.get("/api/v1/search?q=ledger").await.json()["total"], 2);
}
