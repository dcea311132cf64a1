use serde_json::json;

use super::{Page, column};
use crate::harness::text;

#[tokio::test]
async fn history_lists_changes_in_words_by_document_actor_run_and_time() {
    let page = Page::with("<h1>Hello</h1>").await;
    let by_agent = page.set_text(&page.agent, "h1", "Sale").await;
    page.read(&page.agent).await;
    let other = page.editor.ok("site_add_page", json!({ "title": "About" })).await;
    let seqs = async |filter| column(&page.agent.ok("history_list", filter).await["events"], "seq");

    let listed = page.agent.ok("history_list", json!({ "documentId": page.id, "limit": 1 })).await;
    let newest = &listed["events"][0];

    assert_eq!(
        (&newest["summary"], &newest["actor"]["name"]),
        (&json!("Changed the heading on Home"), &json!("Agent"))
    );
    assert_eq!(seqs(json!({ "documentId": page.id, "cursor": listed["next"] })).await, [by_agent - 1]);
    assert_eq!(seqs(json!({ "connectorId": page.agent.connector_id })).await, [by_agent]);
    assert_eq!(seqs(json!({ "runId": newest["runId"] })).await, [by_agent]);
    assert_eq!(seqs(json!({ "userId": "owner@example.test", "since": by_agent })).await, [other["seq"].clone()]);
    assert_eq!(seqs(json!({ "since": "1h" })).await, seqs(json!({})).await);
    assert!(seqs(json!({ "until": "2001-01-01" })).await.is_empty());
    page.site.finish().await;
}

#[tokio::test]
async fn a_diff_compares_any_two_points_and_by_default_live_with_the_draft() {
    let page = Page::with(r#"<h1>Hello</h1><a href="/a">Go</a><p>Old</p><nav></nav>"#).await;
    let published = page.publish(&page.editor).await;
    page.set_text(&page.editor, "h1", "Sale").await;
    page.editor.ok("site_update_node_props", json!({ "nodeId": page.uid("a"), "patch": { "href": "/b" } })).await;
    page.editor
        .ok("site_move_node", json!({ "nodeId": page.uid("a"), "newParentId": page.uid("nav"), "newIndex": 0 }))
        .await;
    page.editor.ok("site_delete_node", json!({ "nodeId": page.uid("p") })).await;
    let last = page.append(&page.editor, "<footer><b>New</b> words</footer>").await;
    let told = async |points| {
        let changes = page.agent.ok("history_diff", points).await["documents"][0]["changes"].take();
        let words = |change: &serde_json::Value| {
            ["change", "what", "property", "before", "after"]
                .map(|key| change[key].as_str().unwrap_or("-").to_owned())
                .join("|")
        };
        changes.as_array().unwrap().iter().map(words).collect::<Vec<_>>()
    };

    let unpublished = told(json!({})).await;

    assert_eq!(
        unpublished,
        [
            "changed|the heading|text|Hello|Sale",
            "changed|the link|href|/a|/b",
            "added|the footer|-|-|New words",
            "moved|the link|-|-|Go",
            "removed|the paragraph|-|Old|-"
        ]
    );
    assert_eq!(told(json!({ "from": published, "to": "draft" })).await, unpublished);
    assert_eq!(told(json!({ "from": last, "to": last - 1 })).await, ["removed|the footer|-|New words|-"]);
    page.site.finish().await;
}

#[tokio::test]
async fn a_large_diff_comes_in_pieces_within_the_budget() {
    let page = Page::with("").await;
    page.publish(&page.editor).await;
    page.append(&page.editor, &format!("<p>{}</p>", "\"word\" ".repeat(100)).repeat(200)).await;
    page.editor.ok("site_add_page", json!({ "title": "Second" })).await;

    let (mut cursor, mut added, mut titles) = (json!(null), 0, Vec::new());
    loop {
        let mut piece = page.agent.ok("history_diff", json!({ "cursor": cursor })).await;
        assert!(piece.to_string().len() <= 10_000);
        added += piece.to_string().matches("the paragraph").count();
        titles.extend(column(&piece["documents"], "title"));
        cursor = piece["next"].take();
        if cursor.is_null() {
            break;
        }
    }

    assert!(added == 200 && titles.contains(&json!("Second")));
    page.site.finish().await;
}

#[tokio::test]
async fn any_read_works_at_any_seq_and_each_element_knows_who_last_changed_it() {
    let mut page = Page::with("<style>p{color:red}</style><h1>One</h1><p>Stays</p>").await;
    let (then, heading) = (page.seq(), page.uid("h1"));
    let changed = page.set_text(&page.agent, "h1", "Two").await;
    let blame = page.agent.ok("history_blame", json!({ "documentId": page.id })).await;
    assert_eq!(column(&blame["nodes"], "actor/name"), ["owner", "owner", "Agent", "owner"]);
    assert_eq!((&blame["nodes"][2]["nodeId"], &blame["nodes"][2]["seq"]), (&json!(heading), &json!(changed)));
    for round in 0..260 {
        page.editor.ok("site_apply_css", json!({ "css": format!("p{{color:#{round:03}}}") })).await;
    }
    page.editor.ok("site_delete_page", json!({ "pageId": page.id })).await;
    page.restart().await;

    let read = page.agent.ok("site_get_node_html", json!({ "nodeId": heading, "at": then })).await;

    assert_eq!((text(&read["html"]), &read["seq"]), (format!(r#"<h1 uid="{heading}">One</h1>"#), &json!(then)));
    assert!(text(&page.agent.ok("site_read_styles", json!({ "at": then })).await["css"]).contains("red"));
    assert_eq!(
        column(&page.agent.ok("site_list_documents", json!({ "at": then })).await["documents"], "title"),
        ["Home"]
    );
    page.site.finish().await;
}

#[tokio::test]
async fn a_read_of_long_ago_gives_what_it_gave_then_whatever_was_deleted_since() {
    let mut page = Page::with(r#"<h1>One</h1><a href="/about">About</a>"#).await;
    let about = page.editor.ok("site_add_page", json!({ "title": "About" })).await;
    page.editor.ok("site_apply_css", json!({ "stylesheet": "print", "css": "a{top:0}" })).await;
    page.editor.ok("site_update_page", json!({ "pageId": page.id, "stylesheets": ["print"] })).await;
    page.editor
        .ok("content_set_collection", json!({ "slug": "teas", "fields": [{ "name": "title", "type": "text" }] }))
        .await;
    let tea =
        page.editor.ok("content_create_document", json!({ "collection": "teas", "fields": { "title": "Chai" } })).await;
    let tea = json!({ "documentId": tea["documentId"] });
    let home = json!({ "documentId": page.id });
    let mut reads = Vec::new();
    for (tool, arguments) in [("content_get_document", &tea), ("site_read_document", &home), ("site_check", &home)] {
        reads.push((tool, arguments.clone(), page.editor.ok(tool, arguments.clone()).await));
    }
    page.editor.ok("site_delete_page", json!({ "pageId": about["pageId"] })).await;
    page.editor.ok("restore_snapshot", json!({ "seq": 1 })).await;
    for round in 0..260 {
        page.editor.ok("site_apply_css", json!({ "css": format!("p{{color:#{round:03}}}") })).await;
    }
    page.restart().await;

    for (tool, mut arguments, then) in reads {
        arguments["at"] = then["seq"].clone();
        assert_eq!(page.editor.ok(tool, arguments).await, then, "{tool}");
    }
    page.site.finish().await;
}
