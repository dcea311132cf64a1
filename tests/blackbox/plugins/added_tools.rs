//! The tools that plugins add, and whose rights they run with.

use serde_json::{Value, json};

use super::{EDITING, Page, install, install_probe};
use crate::harness::{Client, Site, assert_contains, text};

async fn listed(client: &Client, query: &str) -> Vec<Value> {
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    client.post(&format!("/mcp{query}"), &request).await.json()["result"]["tools"].as_array().unwrap().clone()
}

async fn is_listed(client: &Client, name: &str) -> bool {
    listed(client, "?toolsets=plugins").await.iter().any(|tool| tool["name"] == name)
}

#[tokio::test]
async fn a_plugins_tool_is_listed_gated_logged_and_repeated_like_any_other() {
    let site = Site::new();
    let (page, server) = (Page::add(&site, "Home"), site.serve());
    let (agent, reader) = (server.client(&site.agent()), server.client(&site.token(json!({ "label": "Reader" }))));
    install_probe(&site, json!({}), &format!("await {}; return {{ said: text }};", page.appending("${text}")));

    assert!(is_listed(&agent, "probe").await && !is_listed(&reader, "probe").await);
    reader.call("probe", json!({})).await.refusal(403, "forbidden");
    assert_contains(agent.call("probe", json!({ "txet": "a" })).await.refusal(400, "invalid_input"), "`text`");
    for _ in 0..2 {
        assert_eq!(agent.mcp("probe", json!({ "text": 7, "idempotencyKey": "once" })).await["said"], "7");
    }
    agent.ok("probe", json!({ "text": "rehearsed", "dryRun": true })).await;
    assert_eq!(page.paragraphs(&agent).await, ["7"]);
    let calls = site.events(&["--connector", &agent.token.id]);
    assert_eq!(calls.iter().filter(|event| event["tool"] == "probe").count(), 4);
    site.call("history_revert", json!({ "connectorId": agent.token.id }));
    assert_eq!(page.paragraphs(&agent).await, [""; 0]);

    site.ok(&["plugin", "disable", "helper"]);
    assert!(!is_listed(&agent, "probe").await);
    agent.call("probe", json!({})).await.refusal(404, "not_found");
}

#[tokio::test]
async fn a_tool_has_only_the_rights_that_both_its_caller_and_its_plugin_hold() {
    let site = Site::new();
    let (page, server) = (Page::add(&site, "Home"), site.serve());
    let schema =
        json!({ "type": "object", "properties": { "tool": { "type": "string" }, "with": { "type": "object" } } });
    let tool = |name: &str, writes: bool| json!({ "name": name, "description": "Relays.", "capabilities": [], "writes": writes, "inputSchema": schema });
    let code =
        "const relay = (args, cms) => cms.call(args.tool, args.with); export const tools = { relay, peek: relay };";
    let granted = [&EDITING[..], &["pages.edit"]].concat();
    install(&site, json!({ "capabilities": granted, "tools": [tool("relay", true), tool("peek", false)] }), code);
    let relayed = |tool: &str, with: Value| json!({ "tool": tool, "with": with });
    let insert = relayed("site_insert_html", json!({ "parentId": page.root, "html": "<p>Hi</p>" }));

    let author = server.client(&site.token(json!({ "label": "Author", "preset": "author" })));
    assert_contains(author.call("relay", insert.clone()).await.refusal(403, "forbidden"), "site.structure.edit");

    let owner = server.owner().await;
    let styled = json!({ "nodeId": page.root, "patch": { "style": "color:red" } });
    let in_batch = |tool: &str| relayed("batch", json!({ "calls": [{ "tool": tool }] }));
    for (arguments, words) in [
        (relayed("site_publish", json!({ "all": true })), "pages.publish"),
        (relayed("site_update_node_props", styled), "site.style.edit"),
        (relayed("account_totp_begin", json!({})), "never open to a plugin"),
        (in_batch("account_totp_disable"), "never open to a plugin"),
        (relayed("relay", json!({})), "never open to a plugin"),
        (relayed("site_import", json!({ "filename": "a.zip" })), "never open to a plugin"),
    ] {
        assert_contains(owner.call("relay", arguments).await.refusal(403, "forbidden"), words);
    }
    assert_contains(owner.call("peek", insert.clone()).await.refusal(403, "forbidden"), "only reads");

    let proposer = server.client(&site.token(json!({ "label": "Proposer", "preset": "designer", "propose": true })));
    assert!(proposer.ok("relay", insert.clone()).await["proposalId"].is_string());
    assert_eq!(page.paragraphs(&author).await, [""; 0]);

    // What the plugin read, its caller has not seen.
    let node = owner.ok("relay", insert).await["nodeIds"][0].take();
    let edit = |text: &str| json!({ "nodeId": node, "patch": { "text": text } });
    page.html(&author).await;
    owner.ok("site_update_node_props", edit("Newer")).await;
    author.ok("peek", relayed("site_read_document", json!({ "documentId": page.id }))).await;
    author.call("site_update_node_props", edit("Stale")).await.refusal(409, "conflict");
}

#[tokio::test]
async fn plugins_tools_never_push_a_list_past_its_limits() {
    let site = Site::new();
    let names: Vec<String> = ('a'..='z').map(|letter| format!("extra_{letter}")).collect();
    let tools: Vec<_> = names.iter().map(|name| json!({ "name": name, "description": "Long. ".repeat(160) })).collect();
    let code = format!("export const tools = Object.fromEntries({}.map((name) => [name, () => name]));", json!(names));
    install(&site, json!({ "tools": tools }), &code);
    let server = site.serve();
    let client = server.client(&site.agent());

    let (all, narrowed) = (listed(&client, "").await, listed(&client, "?toolsets=core,plugins").await);
    assert!(all.len() <= 100 && json!(all).to_string().len() <= 64_000);
    let count = |tools: &[Value]| tools.iter().filter(|tool| text(&tool["name"]).starts_with("extra_")).count();
    assert_eq!((count(&narrowed), count(&listed(&client, "?toolsets=core").await)), (26, 0));
    assert_eq!(client.mcp("extra_z", json!({})).await["result"], "extra_z");
}
