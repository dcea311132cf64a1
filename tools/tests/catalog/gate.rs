//! What every tool gets from the gate: forgiving arguments, batches, dry runs and idempotency keys.

use daybook_domain::Code;
use serde_json::json;

use crate::{
    harness::{TestSite, text},
    history::Page,
};

#[tokio::test]
async fn arguments_are_coerced_by_the_schema_and_strings_are_never_reinterpreted() {
    let page = Page::with("<p>One</p>").await;
    let agent = &page.agent;

    let loose = json!({ "parentId": page.root, "index": "0", "html": "[1]", "baseSeq": null, "idempotencyKey": "", "dryRun": "false" });
    agent.ok("site_insert_html", loose).await;
    agent
        .ok("site_update_node_props", json!({ "nodeId": page.uid("p"), "patch": r#"{"title":""}"#, "unset": "" }))
        .await;

    assert_eq!(page.html(), r#"[1]<p title="">One</p>"#);
    let message = async |arguments| agent.refused("site_insert_html", arguments).await.message.clone();
    assert_eq!(
        message(json!({ "parent_id": page.root, "html": "x" })).await,
        "Unknown argument `parent_id`. Did you mean `parentId`?"
    );
    assert_eq!(message(json!({ "html": "x" })).await, "The argument `parentId` is missing.");
    assert_eq!(
        message(json!({ "parentId": page.root, "html": "x", "index": "last" })).await,
        r#"`index` must be an integer, not "last"."#
    );
    assert!(
        message(json!({ "parentId": page.root, "html": "x", "index": -1 })).await.starts_with("`index` is not valid")
    );
    page.site.finish().await;
}

#[tokio::test]
async fn a_batch_is_one_event_and_can_use_earlier_results() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let before = site.catalog.log().state().seq.0;

    let done = agent
        .ok(
            "batch",
            json!({ "calls": [
        { "tool": "site_add_page", "arguments": { "title": "Menu" } },
        { "tool": "site_insert_html", "arguments": { "parentId": "$0.rootNodeId", "html": "<h1>Tea</h1><p>Free</p>" } },
        { "tool": "site_update_node_props", "arguments": { "nodeId": "$1.nodeIds.1", "patch": { "text": "$4.50" } } },
        { "tool": "site_get_node_html", "arguments": { "nodeId": "$1.nodeIds[1]" } },
    ] }),
        )
        .await;

    assert_eq!(done["seq"], before + 1);
    assert!(text(&done["results"][3]["html"]).ends_with(">$4.50</p>"));
    site.finish().await;
}

#[tokio::test]
async fn a_batch_is_refused_whole_naming_the_call_and_the_capability() {
    let page = Page::with("<h1>Hello</h1>").await;
    let writer = page.site.connector(json!({ "label": "Writer", "preset": "author" })).await;
    let patch =
        |patch| json!({ "tool": "site_update_node_props", "arguments": { "nodeId": page.uid("h1"), "patch": patch } });

    let refusal = writer
        .refused("batch", json!({ "calls": [patch(json!({ "text": "Hi" })), patch(json!({ "class": "big" }))] }))
        .await;

    assert_eq!(
        (refusal.code, &refusal.details["capability"], &refusal.details["call"]),
        (Code::Forbidden, &json!("site.style.edit"), &json!(1))
    );
    let too_many = vec![patch(json!({ "text": "Hi" })); 1_001];
    assert_eq!(writer.refused("batch", json!({ "calls": too_many })).await.code, Code::TooLarge);
    let dangling = json!({ "calls": [{ "tool": "site_delete_node", "arguments": { "nodeId": "$0.id" } }] });
    assert!(page.agent.refused("batch", dangling).await.message.contains("`$0.id` names no value"));
    assert_eq!(page.html(), "<h1>Hello</h1>");
    page.site.finish().await;
}

#[tokio::test]
async fn a_dry_run_reports_and_changes_nothing_and_a_repeated_key_inserts_once() {
    let mut page = Page::with("").await;
    let insert = |more: serde_json::Value| {
        let mut arguments = json!({ "parentId": page.root, "html": "<p onclick=x>Hi</p>", "idempotencyKey": "k" });
        arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        arguments
    };
    let (dry, plain, other) =
        (insert(json!({ "dryRun": true })), insert(json!({})), insert(json!({ "html": "<p>Other</p>" })));

    let rehearsed = page.agent.ok("site_insert_html", dry).await;
    assert_eq!(
        (&rehearsed["dryRun"], rehearsed["warnings"].as_array().unwrap().len(), page.html().as_str()),
        (&json!(true), 1, "")
    );
    let first = page.agent.ok("site_insert_html", plain.clone()).await;
    page.restart().await;

    assert_eq!(page.agent.ok("site_insert_html", plain.clone()).await, first);
    assert_eq!(page.agent.refused("site_insert_html", other).await.code, Code::Conflict);
    assert_eq!(page.html(), "<p>Hi</p>");
    page.editor.ok("site_insert_html", plain).await;
    assert_eq!(page.html(), "<p>Hi</p><p>Hi</p>", "a key is one actor's own");
    page.site.finish().await;
}

#[tokio::test]
async fn a_one_word_edit_of_a_long_text_logs_under_a_kilobyte() {
    let long = "All work and no play. ".repeat(10_000);
    let page = Page::with(&format!("<p>{long}</p>")).await;

    let seq = page.set_text(&page.agent, "p", &long.replacen("play", "rest", 1)).await;

    let stored = page.site.catalog.log().stored_event(daybook_domain::Seq(seq)).await.unwrap().unwrap();
    assert!(stored.envelope.len() + stored.payload.len() + 32 < 900, "{stored:?}");
    page.site.finish().await;
}
