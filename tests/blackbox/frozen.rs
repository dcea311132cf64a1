//! What a release stored opens, verifies and renders the same in every later one. See `tests/frozen/README.md`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use daybook_domain::{
    Change, DocumentKind, access::AccessChange, credentials::CredentialChange, event::EventType,
    integrations::IntegrationChange, proposals::ProposalChange,
};
use daybook_test_postgres::Cluster;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::harness::{Site, Token, assert_contains, text};

const FROZEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen");
const URL: &str = "https://cms.example.test";

fn frozen(name: &str) -> String {
    format!("{FROZEN}/format-1/{name}")
}

fn fact(name: &str) -> Value {
    serde_json::from_slice::<Value>(&fs::read(frozen("facts.json")).unwrap()).unwrap()[name].take()
}

/// Every file beneath the folder, by its path there.
fn files(folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        match entry.file_type().unwrap().is_dir() {
            true => found.extend(files(entry.path()).into_iter().map(|(path, bytes)| (name.join(path), bytes))),
            false => _ = found.insert(name, fs::read(entry.path()).unwrap()),
        }
    }
    found
}

fn assert_renders_as_it_did(folder: PathBuf, is_compared: impl Fn(&Path) -> bool) {
    let now = files(folder);
    for (path, then) in files(frozen("live")).into_iter().filter(|(path, _)| is_compared(path)) {
        let now = now.get(&path).unwrap_or_else(|| panic!("{} is gone", path.display()));
        assert!(*now == then, "{} has become:\n{}", path.display(), String::from_utf8_lossy(now));
    }
}

async fn assert_is_whole(site: Site) {
    assert!(site.ok(&["log", "export"]) == fs::read_to_string(frozen("log.ndjson")).unwrap());
    assert_eq!(site.ok(&["verify"]).lines().last().unwrap(), fact("checkpoint"));
    site.ok(&["export", "live", "--url", URL]);
    assert_renders_as_it_did(site.folder.path().join("live"), |_| true);

    let server = site.serve();
    let (owner, agent) = (server.owner().await, server.client(&Token { secret: text(&fact("token")), id: "".into() }));
    let draft = agent.ok("site_read_document", json!({ "documentId": fact("about")["pageId"] })).await;
    assert_contains(&draft["html"], "Proposed, to accept");
    assert_contains(agent.ok("form_inbox", json!({ "collection": "messages" })).await, "open on Sunday");
    assert_contains(agent.ok("commerce_list_orders", json!({})).await, "\"47.70\"");
    assert_contains(owner.ok("conversation_list", json!({})).await, "Add a line");
    assert_eq!(
        owner.ok("proposal_list", json!({ "status": "submitted" })).await["proposals"].as_array().unwrap().len(),
        1
    );
    let plugin = owner.ok("secret_word", json!({})).await;
    assert_eq!((&plugin["word"], &plugin["seen"]), (&json!("oolong"), &json!("Greeted")));
    owner.ok("restore_snapshot", json!({ "snapshot": "Opening day" })).await;
    site.ok(&["verify", "--checkpoint", &text(&fact("checkpoint"))]);
}

#[test]
fn the_log_verifies_and_renders_with_no_database() {
    let (site, log, checkpoint) = (Site::uninitialized(), frozen("log.ndjson"), text(&fact("checkpoint")));
    assert_eq!(site.ok(&["verify", "--file", &log]).lines().last().unwrap(), checkpoint);
    site.run(&[
        "replay",
        "--file",
        &log,
        "--until",
        checkpoint.split(':').next().unwrap(),
        "--out",
        "live",
        "--url",
        URL,
    ]);
    // A log holds no media files.
    assert_renders_as_it_did(site.folder.path().join("live"), |path| !path.starts_with("media"));
}

#[tokio::test]
async fn the_data_folder_opens_whole() {
    let site = Site::uninitialized();
    for (path, bytes) in files(frozen("data")) {
        fs::create_dir_all(site.data().join(&path).parent().unwrap()).unwrap();
        fs::write(site.data().join(path), bytes).unwrap();
    }
    assert_is_whole(site).await;
}

#[tokio::test]
async fn the_backup_restores_whole_into_both_databases() {
    for cluster in [None].into_iter().chain(Cluster::start().map(Some)) {
        let site = Site { cluster, ..Site::uninitialized() };
        site.ok(&["restore", &frozen("site.daybook")]);
        assert_is_whole(site).await;
    }
}

/// The variants of an enum that `used` lacks. Serde lists them all when it refuses a name.
fn unused<T: DeserializeOwned>(used: impl IntoIterator<Item = Value>) -> Vec<String> {
    let name =
        |value: Value| value.as_object().map_or_else(|| text(&value), |variant| variant.keys().cloned().collect());
    let used: BTreeSet<String> = used.into_iter().filter(|value| !value.is_null()).map(name).collect();
    let refusal = serde_json::from_value::<T>(json!("?")).err().unwrap().to_string();
    let all: Vec<&str> = refusal.split('`').skip(3).step_by(2).collect();
    assert!(all.len() > 2, "{refusal}");
    all.into_iter().filter(|name| !used.contains(*name)).map(String::from).collect()
}

#[test]
fn the_frozen_logs_use_every_type_of_event_and_of_change() {
    let logs = files(FROZEN).into_iter().filter(|(path, _)| path.ends_with("log.ndjson"));
    let logs = String::from_utf8(logs.flat_map(|(_, bytes)| bytes).collect()).unwrap();
    let parts = |part: &str| -> Vec<Value> {
        let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap();
        logs.lines().map(|line| parse(&text(&parse(line)[part]))).collect()
    };
    let listed = |key: &str| -> Vec<Value> {
        parts("payload").iter().filter_map(|payload| payload[key].as_array().cloned()).flatten().collect()
    };
    let at = |values: &[Value], pointer: &str| -> Vec<Value> {
        values.iter().filter_map(|value| value.pointer(pointer).cloned()).collect()
    };
    let (operations, access) = (listed("operations"), listed("access"));
    let missing = [
        unused::<EventType>(at(&parts("envelope"), "/type")),
        unused::<Change>(at(&operations, "/1")),
        unused::<DocumentKind>(at(&operations, "/1/create/kind")),
        unused::<ProposalChange>(listed("proposals")),
        unused::<CredentialChange>(at(&access, "/credentials/change")),
        unused::<IntegrationChange>(at(&access, "/integrations")),
        unused::<AccessChange>(access),
    ];
    assert_eq!(missing.concat(), [""; 0], "freeze a further log that has these; never change one that is frozen");
}
