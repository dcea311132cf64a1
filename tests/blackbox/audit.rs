//! An auditor's tools: the export, verifying it elsewhere, and erasure from the command line.

use std::process::Command;

use daybook_domain::{
    Change,
    event::{Envelope, EventType, Payload},
    proposals::ProposalChange,
};
use serde_json::{Value, json};

use crate::harness::{Finished, Site, assert_contains, text};

/// A site with a few edits, and the lines of its export.
fn edited(site: Site) -> (Site, Vec<String>) {
    let page = site.call("site_add_page", json!({ "title": "Home", "html": "<h1>Hello</h1>" }));
    for word in ["one", "two", "three"] {
        site.call(
            "site_insert_html",
            json!({ "parentId": page["rootNodeId"], "html": format!("<p>Paragraph {word}</p>") }),
        );
    }
    let lines = site.ok(&["log", "export"]).lines().map(str::to_owned).collect();
    (site, lines)
}

/// Verifies lines in a folder that has no site.
fn verify_elsewhere(lines: &[String], flags: &[&str]) -> Finished {
    let elsewhere = Site::uninitialized();
    let file = elsewhere.folder.path().join("log.ndjson");
    std::fs::write(&file, lines.join("\n")).unwrap();
    let finished = elsewhere.run(&[&["verify", "--file", file.to_str().unwrap()], flags].concat());
    assert!(!elsewhere.data().exists());
    finished
}

#[test]
fn changing_dropping_reordering_or_truncating_an_export_is_caught_at_the_first_bad_seq() {
    let (site, lines) = edited(Site::new());
    let checkpoint = site.ok(&["verify"]).trim().to_owned();
    let first_bad = |damage: fn(&mut Vec<String>)| {
        let mut damaged = lines.clone();
        damage(&mut damaged);
        let finished = verify_elsewhere(&damaged, &["--checkpoint", &checkpoint]);
        assert_eq!(finished.code, Some(1));
        finished.stderr.split("first bad seq ").nth(1).unwrap().split(':').next().unwrap().parse::<u64>().unwrap()
    };

    assert_eq!(verify_elsewhere(&lines, &["--checkpoint", &checkpoint]).ok().trim(), checkpoint);
    assert_eq!(first_bad(|lines| lines[2] = lines[2].replace("one", "uno")), 3);
    assert_eq!(first_bad(|lines| lines[1] = lines[1].replace("site_add_page", "get_context")), 2);
    assert_eq!(first_bad(|lines| _ = lines.remove(3)), 4);
    assert_eq!(first_bad(|lines| lines.swap(2, 3)), 3);
    assert_eq!(first_bad(|lines| lines.truncate(3)), 4);
    assert_eq!(verify_elsewhere(&[], &[]).code, Some(1));
    assert_eq!(verify_elsewhere(&lines, &["--checkpoint", &format!("0:{}", "a".repeat(64))]).code, Some(2));
    assert_eq!(first_bad(|lines| lines[4].truncate(90)), 5);
    assert_eq!(
        first_bad(|lines| {
            // Passing a change off as an erasure keeps the chain whole, but no erasure vouches for it.
            let mut event: Value = serde_json::from_str(&lines[2]).unwrap();
            event["digest"] = daybook_store::Digest::of(text(&event["payload"])).to_string().into();
            event["payload"] = text(&event["payload"]).replace("one", "uno").into();
            lines[2] = event.to_string();
        }),
        3
    );
    let as_windows_saves_it: Vec<String> =
        lines.iter().enumerate().map(|(i, line)| format!("{}{line}\r", if i == 0 { "\u{feff}" } else { "" })).collect();
    assert_eq!(verify_elsewhere(&as_windows_saves_it, &[]).ok().trim(), checkpoint);
}

const LOG_FORMAT: &str = include_str!("../../docs/log-format.md");

#[test]
fn the_manuals_verifier_agrees_with_daybook_on_a_log_with_erasures() {
    if Command::new("python3").arg("--version").output().is_err() {
        assert!(std::env::var_os("DAYBOOK_NO_SKIPS").is_none(), "python3 was not found");
        return eprintln!("skipped: python3 was not found");
    }
    let script = LOG_FORMAT.split_once("```python\n").unwrap().1.split_once("```").unwrap().0;
    let verify = |export: &str| Finished::of(Command::new("python3").args(["-c", script]), export);
    let (site, _) = edited(Site::new());
    site.call("site_add_page", json!({ "title": "春 🎉", "html": "<p>Paragraph two</p><p>Twice over</p>" }));
    site.ok(&["erase", "--text", "graph two"]);
    site.ok(&["erase", "--text", "Twice over"]);
    let export = site.ok(&["log", "export"]);

    assert_eq!(verify(&export).ok().lines().last(), site.ok(&["verify"]).lines().last());
    assert_contains(
        verify(&export.replace("Paragraph one", "Paragraph uno")).stderr,
        "AssertionError: first bad seq 3",
    );
    assert_contains(verify(&export.replace("Para[erased]", "Forged")).stderr, "AssertionError: a payload was replaced");
}

#[test]
fn the_manual_names_every_key_type_and_operation_of_the_format() {
    /// Given a name that it does not know, a decoder lists those that it does.
    fn names_in<T: serde::de::DeserializeOwned>(unknown: &str) -> Vec<String> {
        let error = serde_json::from_str::<T>(unknown).err().unwrap().to_string();
        error.split_once("expected one of").unwrap().1.split('`').skip(1).step_by(2).map(str::to_owned).collect()
    }
    let object = r#"{"unknown":0}"#;

    for key in [names_in::<Envelope>(object), names_in::<Payload>(object), names_in::<EventType>(r#""?""#)].concat() {
        assert_contains(LOG_FORMAT, &format!("`{key}`"));
    }
    for operation in [names_in::<Change>(object), names_in::<ProposalChange>(object)].concat() {
        assert_contains(LOG_FORMAT, &format!("`{{{operation}: "));
    }
}

async fn erasure_reaches_a_running_server(site: Site) {
    let (site, _) = edited(site);
    site.call("site_publish", json!({ "all": true }));
    let (server, checkpoint) = (site.serve(), site.ok(&["verify"]));
    assert_contains(server.get("/home").await.text(), "Paragraph two");

    site.ok(&["erase", "--text", "graph two"]);

    // An authenticated call catches the server up, wherever the change came from.
    server.client(&site.agent()).ok("get_context", json!({})).await;
    assert_contains(server.get("/home").await.text(), "<p>Para[erased]</p>");
    let export = site.ok(&["log", "export"]);
    assert!(!export.contains("graph two"));
    let report = verify_elsewhere(&[export], &["--checkpoint", checkpoint.trim()]).ok();
    assert_contains(report, "erasure: event 7");
}

#[tokio::test]
async fn erasure_reaches_a_running_server_on_sqlite() {
    erasure_reaches_a_running_server(Site::new()).await;
}

#[tokio::test]
async fn erasure_reaches_a_running_server_on_postgres() {
    if let Some(site) = Site::on_postgres() {
        erasure_reaches_a_running_server(site).await;
    }
}

#[tokio::test]
async fn the_audit_downloads_over_rest_for_auditors_only() {
    let site = Site::new();
    let server = site.serve();
    let [auditor, reader] = [json!(["audit.read"]), json!(["site.read"])]
        .map(|rights| server.client(&site.token(json!({ "label": "+1", "capabilities": rights }))));
    reader.mcp("get_context", json!({})).await;

    let ndjson = auditor.get("/api/v1/audit?tool=get_context").await;
    let csv = auditor.get("/api/v1/audit?format=csv&stream=all").await;

    assert_eq!(
        (ndjson.header("content-type"), &ndjson.json()["connectorId"]),
        ("application/x-ndjson", &json!(reader.token.id))
    );
    assert!(csv.text().starts_with("\"seq\",") && csv.text().contains("\r\n1,") && csv.text().contains(",\"'+1\","));
    assert_contains(auditor.get("/api/v1/audit?outcom=ok").await.refusal(400, "invalid_input"), "`outcome`");
    reader.get("/api/v1/audit").await.refusal(403, "forbidden");
}
