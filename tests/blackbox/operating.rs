//! What an operator gets: metrics, JSON logs and shell completions.

use serde_json::{Value, json};

use crate::harness::{Finished, Server, Site, assert_contains};

#[tokio::test]
async fn metrics_need_a_token_count_what_happened_and_add_nothing_to_the_log() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    server.get("/metrics").await.refusal(401, "forbidden");
    agent.ok("site_add_page", json!({ "title": "Tea" })).await;
    agent.call("site_add_page", json!({})).await;
    agent.call("made_up", json!({})).await;

    let metrics = agent.get("/metrics").await;
    for line in [
        "daybook_tool_calls_total{tool=\"site_add_page\",outcome=\"ok\"} 1\n",
        "daybook_tool_calls_total{tool=\"site_add_page\",outcome=\"invalid_input\"} 1\n",
        "daybook_tool_calls_total{tool=\"other\",outcome=\"not_found\"} 1\n",
        "daybook_tool_call_seconds_count{tool=\"site_add_page\"} 2\n",
        "daybook_http_responses_total{status=\"401\"} 1\n",
        "daybook_log_seq ",
        "# EOF\n",
    ] {
        assert_contains(metrics.text(), line);
    }
    assert_eq!(site.events(&["--connector", &agent.token.id, "--outcome", "ok"]).len(), 2);
}

#[tokio::test]
async fn with_json_logs_every_line_is_an_object_and_no_secret_is_in_one() {
    let lines = |text: &str| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let site = Site::uninitialized();
    let mut command = site.serve_command(&["--log-format", "json"]);
    command.env("RUST_LOG", "daybook=debug");
    let server = Server::start(command);
    site.ok(&["init", "--email", "owner@example.test", "--empty"]);
    server.client(&site.agent()).ok("get_context", json!({})).await;
    let traced = lines(&server.traces());
    assert_contains(&traced[0]["link"], "/admin/");
    assert!(traced.iter().any(|line| line["tool"] == "get_context" && line["level"] == "DEBUG"), "{traced:?}");

    let folder = "postgres://daybook@db.example.test/site?password=hunter2";
    let failed = lines(&site.fails(&["verify", "--log-format", "json", "--data", folder]));
    assert_contains(&failed[0]["message"], "There is no site in postgres://daybook@db.example.test/site?password=…");
}

#[test]
fn bash_completes_commands_and_flags() {
    let site = Site::uninitialized();
    let script = site.ok(&["completions", "bash"]);
    let ask = "COMP_WORDS=(daybook token create --pre); COMP_CWORD=3; _daybook daybook --pre create; echo $COMPREPLY";
    assert_eq!(Finished::of(&mut std::process::Command::new("bash"), &format!("{script}\n{ask}\n")).ok(), "--preset\n");
}
