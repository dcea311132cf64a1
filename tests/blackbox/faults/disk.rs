//! A full disk, then space again. The disk is a small tmpfs that only the server's own namespace has.

use std::{fs, io, path::PathBuf, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::Ledger;
use crate::harness::{Server, Site, assert_contains, machine};

const ON_A_SMALL_DISK: &str = "mv daybook-data seed && mkdir daybook-data \
    && mount -t tmpfs -o size=16m none daybook-data && cp -R seed/. daybook-data && exec \"$@\"";

#[tokio::test]
async fn a_full_disk_refuses_writes_keeps_serving_and_needs_no_restart() {
    let namespaces = Command::new("unshare").args(["-rm", "true"]).status().ok().filter(|status| status.success());
    let Some(_) = machine::needs("a way to make a mount namespace", namespaces) else { return };
    let site = Site::new();
    let ledger = Ledger::on(&site);
    let outer = ["unshare", "-rm", "sh", "-c", ON_A_SMALL_DISK, "sh"];
    let mut server = Server::start(machine::wrapped(&outer, &site.serve_command(&[])));
    let agent = server.client(&ledger.token);
    let disk = PathBuf::from(format!("/proc/{}/cwd/daybook-data", server.id()));
    assert_eq!(ledger.write(&agent, 0).await, Some(200));

    let filled = io::copy(&mut io::repeat(1), &mut fs::File::create(disk.join("ballast")).unwrap());
    assert_eq!(filled.unwrap_err().kind(), io::ErrorKind::StorageFull);
    let mut refused = 1;
    while ledger.write(&agent, refused).await == Some(200) {
        refused += 1;
    }
    let svg = BASE64_STANDARD.encode("<svg xmlns='http://www.w3.org/2000/svg'/>");
    let upload = json!({ "filename": "dot.svg", "data": svg });
    agent.call("media_upload", upload.clone()).await.refusal(503, "unavailable");
    assert_eq!(ledger.write(&agent, refused).await, Some(503));
    assert_contains(server.get("/ledger").await.text(), "<h1>Ledger</h1>");
    assert_contains(server.traces(), "full");
    assert_eq!(server.get("/api/v1/search?q=ledger").await.status, 503);

    fs::remove_file(disk.join("ballast")).unwrap();
    assert_eq!(ledger.write(&agent, refused + 1).await, Some(200));
    agent.ok("media_upload", upload).await;
    assert_eq!(server.get("/api/v1/search?q=ledger").await.json()["total"], 1);

    for file in ["daybook.sqlite", "daybook.sqlite-wal"] {
        fs::copy(disk.join(file), site.data().join(file)).unwrap();
    }
    server.kill();
    let server = site.serve();
    ledger.assert_holds_once(&server.client(&ledger.token), (0..refused).chain([refused + 1])).await;
    site.ok(&["verify"]);
}
