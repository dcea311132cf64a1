//! The command line.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::harness::{EMAIL, Finished, Server, Site, assert_contains, text};

on_both_databases!(a_token_works_from_its_creation_until_it_is_revoked, verify_holds_a_log_to_its_checkpoint);

async fn a_token_works_from_its_creation_until_it_is_revoked(site: Site) {
    let server = site.serve();
    let created = site.run(&["token", "create", "--label", "Claude", "--preset", "designer", "--days", "7"]);
    let secret = created.stdout.strip_suffix('\n').unwrap().to_owned();
    assert!(secret.starts_with("imcp_") && !secret.contains(char::is_whitespace), "{secret}");
    assert_contains(&created.stderr, &format!("{}/mcp --header \"Authorization: Bearer {secret}\"", server.url));

    let listed = || serde_json::from_str::<Value>(&site.ok(&["token", "list", "--json"])).unwrap()[0].take();
    assert_eq!(listed()["lastUsedAt"], Value::Null);
    let client = server.client(&crate::harness::Token { secret, id: text(&listed()["id"]) });
    client.ok("get_context", json!({})).await;
    assert!(listed()["lastUsedAt"].is_string());
    assert_contains(site.ok(&["token", "list"]), "designer");

    site.ok(&["token", "revoke", &client.token.id]);
    assert_contains(client.call("get_context", json!({})).await.refusal(401, "forbidden"), "revoked");
    assert_eq!(listed()["status"], "revoked");
}

async fn verify_holds_a_log_to_its_checkpoint(site: Site) {
    let checkpoint = site.ok(&["verify"]).trim().to_owned();
    site.agent();
    assert!(site.ok(&["verify", "--checkpoint", &checkpoint]).starts_with("2:"));
    assert_contains(site.fails(&["verify", "--checkpoint", &format!("1:{}", "0".repeat(64))]), "first bad seq 1");
    assert_contains(site.fails(&["verify", "--checkpoint", "yesterday"]), "SEQ:HASH");
}

#[tokio::test]
async fn an_empty_postgres_database_is_no_site_and_stays_empty() {
    let Some(cluster) = daybook_test_postgres::Cluster::start() else { return };
    let site = Site { cluster: Some(cluster), ..Site::uninitialized() };
    for command in [&["call", "get_context"][..], &["token", "list"], &["log", "export"], &["verify"]] {
        assert_contains(site.fails(command), "There is no site in the database at --database-url");
    }
    assert!(site.sql("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'").await.is_empty());
    assert!(!site.data().exists());
}

#[test]
fn only_serve_and_init_start_a_site() {
    let site = Site::uninitialized();
    for command in [&["call", "get_context"][..], &["token", "list"], &["log"], &["verify"]] {
        assert_contains(site.fails(command), "There is no site in ./daybook-data");
    }
    assert!(!site.data().exists());
}

#[test]
fn init_needs_a_password_and_works_once() {
    let site = Site::uninitialized();
    let without_password = Finished::of(site.command(&["init", "--email", EMAIL]).env_remove("DAYBOOK_PASSWORD"), "");
    assert_contains(without_password.stderr, "DAYBOOK_PASSWORD");
    site.ok(&["init", "--email", EMAIL, "--name", "Tea Room", "--empty"]);
    assert_contains(site.call("get_context", json!({})), "Tea Room");
    assert_contains(site.fails(&["init", "--email", "other@example.test"]), "already has an owner");
}

#[tokio::test]
async fn with_no_command_it_serves_and_every_flag_is_a_variable() {
    let site = Site::uninitialized();
    let mut command = site.command(&[]);
    command.env("DAYBOOK_LISTEN", "127.0.0.1:0").env("DAYBOOK_DATA", "elsewhere");
    let mut server = Server::start(command);
    assert_eq!(server.get("/healthz").await.status, 200);

    let mut init = site.command(&["--data", "elsewhere", "init"]);
    Finished::of(init.env("DAYBOOK_EMAIL", EMAIL).env("DAYBOOK_EMPTY", "1"), "").ok();
    assert!(!site.data().exists());
    assert!(server.signal("INT").success());
}

#[test]
fn a_taken_port_is_named_with_the_flag_that_changes_it() {
    let site = Site::new();
    let server = site.serve();
    let error = site.fails(&["--listen", server.url.trim_start_matches("http://")]);
    assert_contains(&error, "cannot listen on 127.0.0.1");
    assert_contains(&error, "--listen");
}

#[test]
fn a_refused_call_prints_its_error_as_json_and_exits_1() {
    let site = Site::new();
    for (arguments, cause) in [("{\"colour\": 1}", "Unknown argument `colour`"), ("{\"a\":", "line 1 column 5")] {
        let finished = site.run(&["call", "get_context", arguments]);
        let error = serde_json::from_str::<Value>(&finished.stdout).unwrap()["error"].take();
        assert_eq!((finished.code, &error["code"]), (Some(1), &json!("invalid_input")));
        assert_contains(&error["message"], cause);
    }
}

#[test]
fn a_database_password_is_in_no_help_and_no_error() {
    let site = Site::uninitialized();
    let url = format!("postgres://app:hunter2@localhost/site?host={}", site.folder.path().display());
    let misplaced = site.run(&["log", &url]);
    let help = Finished::of(site.command(&["log", "--help"]).env("DAYBOOK_DATABASE_URL", &url), "");
    let unreachable = site.run(&["log", "--database-url", &url]);
    let other_database = site.run(&["log", "--database-url", &url.replace("postgres", "mysql")]);
    assert_contains(&help.stdout, "DAYBOOK_DATABASE_URL");
    assert_contains(&unreachable.stderr, "cannot open the site at --database-url");
    assert_contains(&other_database.stderr, "must start with postgres://");
    for finished in [misplaced, help, unreachable, other_database] {
        assert!(!format!("{finished:?}").contains("hunter2"), "{finished:?}");
    }
}

#[tokio::test]
async fn log_narrows_to_a_stream_a_connector_or_a_time() {
    let site = Site::new();
    let (server, first, second) = (site.serve(), site.agent(), site.agent());
    server.client(&first).ok("get_context", json!({})).await;
    server.client(&second).call("connector_list", json!({})).await.refusal(403, "forbidden");

    let seqs = |flags: &[&str]| site.events(flags).iter().map(|event| event["seq"].clone()).collect::<Vec<_>>();
    assert_eq!(seqs(&[]), [1, 2, 3, 4, 5]);
    assert_eq!(seqs(&["--stream", "ai.mcp_connector"]), [2, 3, 4, 5]);
    assert_eq!(seqs(&["--connector", &first.id]), [2, 4]);
    assert_eq!(seqs(&["--since", "1h"]).len(), 5);
    assert_eq!(seqs(&["--since", "2999-01-01"]).len(), 0);
    assert_contains(site.fails(&["log", "--since", "2031-03-09T09:00:00"]), "offset");

    let denied = site.events(&[]).pop().unwrap();
    assert_eq!(
        ["type", "tool", "outcome", "connectorId"].map(|key| text(&denied[key])),
        ["ai.mcp_connector.called", "connector_list", "denied", &second.id]
    );
    assert!(denied["runId"].is_string() && denied["at"].is_string());
}

#[test]
fn log_follows_and_ends_quietly_when_its_reader_leaves() {
    let site = Site::new();
    let mut log = site.command(&["log", "--follow"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(log.stdout.take().unwrap()).lines();
    assert_contains(lines.next().unwrap().unwrap(), "Set up the site");
    site.token(json!({ "label": "Right\u{202e}to left" }));
    assert_contains(lines.next().unwrap().unwrap(), "Right\\u202eto left");

    drop(lines);
    site.agent();
    let output = log.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}
