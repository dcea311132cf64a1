//! A person's edits that were all typed on one reading of a page, and sent one after another with `ownSeqs`.

use daybook_domain::Code;
use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

/// A paragraph, and the seq at which the person read it.
async fn paragraph(client: &Client, words: &str) -> (Value, Value) {
    let page = client.ok("site_add_page", json!({ "title": "Hours" })).await;
    let html = format!("<p>{words}</p>");
    let inserted = client.ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": html })).await;
    (inserted["nodeIds"][0].clone(), inserted["seq"].clone())
}

fn typing(node: &Value, words: &str, base: &Value, own: &[&Value]) -> Value {
    json!({ "nodeId": node, "patch": { "text": words }, "baseSeq": base, "ownSeqs": own })
}

#[tokio::test]
async fn own_edits_count_as_seen_while_anothers_words_are_kept() {
    let mut site = TestSite::new().await;
    let (owner, agent) = (site.owner(), site.agent().await);
    let (node, base) = paragraph(&agent, "Green tea is served at noon").await;
    let theirs = json!({ "nodeId": node, "patch": { "text": "White tea is served at noon" } });
    agent.ok("site_update_node_props", theirs).await;
    let first = owner.ok("site_update_node_props", typing(&node, "Green tea is served at fo", &base, &[])).await;

    site.restart().await;
    let owner = owner.on(&site);
    let second = |own| typing(&node, "Green tea is served at four", &base, own);
    assert_eq!(owner.refused("site_update_node_props", second(&[])).await.code, Code::Conflict);
    owner.ok("site_update_node_props", second(&[&first["seq"]])).await;

    let html = text(&owner.ok("site_get_node_html", json!({ "nodeId": node })).await["html"]);
    assert!(html.contains("White tea is served at four"), "{html}");
    site.finish().await;
}

#[tokio::test]
async fn anothers_event_is_never_taken_for_ones_own() {
    let site = TestSite::new().await;
    let (owner, agent) = (site.owner(), site.agent().await);
    let (node, base) = paragraph(&agent, "Open at nine").await;
    let theirs =
        agent.ok("site_update_node_props", json!({ "nodeId": node, "patch": { "text": "Open at ten" } })).await;

    let mine = typing(&node, "Open at eleven", &base, &[&theirs["seq"], &json!(u64::MAX)]);
    assert_eq!(owner.refused("site_update_node_props", mine).await.code, Code::Conflict);
    site.finish().await;
}
