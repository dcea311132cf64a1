use daybook_domain::{Code, DocumentKind, Version};
use serde_json::json;

use super::{Page, column, seq};

#[tokio::test]
async fn restoring_the_site_makes_drafts_only_and_can_be_reverted() {
    let page = Page::with("<style>h1{color:red}</style><h1>Hello</h1><p>Gone later</p>").await;
    page.editor.ok("create_snapshot", json!({ "name": "Before the sale" })).await;
    let then = page.now();
    page.editor.ok("site_delete_node", json!({ "nodeId": page.uid("p") })).await;
    page.editor.ok("site_apply_css", json!({ "css": "h1{color:blue}" })).await;
    page.editor.ok("site_add_page", json!({ "title": "Sale" })).await;
    page.editor.ok("site_publish", json!({ "all": true })).await;
    let latest = page.now();
    let rights = ["ai.tools.write", "site.read", "pages.edit", "site.structure.edit", "site.style.edit"];
    let no_publisher = page.site.connector(json!({ "label": "Designer", "capabilities": rights })).await;
    let assert_same = |other: &daybook_domain::Site, version| {
        for kind in DocumentKind::ALL {
            assert!(page.now().of_kind(version, kind).eq(other.of_kind(version, kind)), "{version} {kind}");
        }
    };

    let restored = no_publisher.ok("restore_snapshot", json!({ "snapshot": "Before the sale" })).await;
    assert_eq!(restored["warnings"], json!(["“Sale” has no draft now, but stays online until that is published."]));
    assert_same(&then, Version::Draft);
    assert_same(&latest, Version::Live);

    page.editor.ok("history_revert", json!({ "seqs": [seq(&restored)] })).await;
    assert_same(&latest, Version::Draft);
    page.site.finish().await;
}

#[tokio::test]
async fn one_document_can_go_back_alone_to_a_seq_to_what_is_live_or_from_deletion() {
    let page = Page::with("<h1>One</h1>").await;
    let first = page.seq();
    page.set_text(&page.editor, "h1", "Two").await;
    page.publish(&page.editor).await;
    let other = page.editor.ok("site_add_page", json!({ "title": "Other" })).await;

    page.editor.ok("restore_snapshot", json!({ "seq": first, "documentId": page.id })).await;
    assert_eq!(page.html(), "<h1>One</h1>");
    page.editor.ok("restore_snapshot", json!({ "snapshot": "live" })).await;
    assert_eq!(page.html(), "<h1>Two</h1>");
    page.editor.ok("site_delete_page", json!({ "pageId": page.id })).await;
    page.editor.ok("restore_snapshot", json!({ "documentId": page.id })).await;
    assert_eq!(page.html(), "<h1>Two</h1>");

    let too_early = json!({ "seq": first, "documentId": other["pageId"] });
    assert_eq!(page.editor.refused("restore_snapshot", too_early).await.code, Code::NotFound);
    page.editor.ok("site_read_document", json!({ "documentId": other["pageId"] })).await;
    page.site.finish().await;
}

#[tokio::test]
async fn a_connectors_restore_does_not_wipe_work_that_it_has_not_seen() {
    let page = Page::with("<h1>One</h1>").await;
    page.agent.ok("create_snapshot", json!({ "name": "Mine" })).await;
    page.set_text(&page.editor, "h1", "Typed just now").await;

    assert_eq!(page.agent.refused("restore_snapshot", json!({ "snapshot": "Mine" })).await.code, Code::Conflict);
    page.site.finish().await;
}

#[tokio::test]
async fn snapshots_list_names_publications_and_the_start_of_each_run() {
    let page = Page::with("<h1>One</h1>").await;
    let named = seq(&page.editor.ok("create_snapshot", json!({ "name": "Launch" })).await);
    page.read(&page.agent).await;
    let first_edit = page.set_text(&page.agent, "h1", "Two").await;
    page.set_text(&page.agent, "h1", "Three").await;
    let published = page.publish(&page.agent).await;

    let listed = page.editor.ok("list_snapshots", json!({ "limit": 3 })).await;

    assert_eq!(column(&listed["snapshots"], "kind"), ["publish", "runStart", "named"]);
    assert_eq!(column(&listed["snapshots"], "seq"), [published, first_edit - 1, named]);
    assert!(listed["next"].is_string());
    assert_eq!(page.editor.refused("create_snapshot", json!({ "name": "Launch" })).await.code, Code::Conflict);
    page.site.finish().await;
}

#[tokio::test]
async fn going_back_keeps_records_and_their_collection() {
    let page = Page::with("<h1>One</h1>").await;
    let before = page.seq();
    let orders = json!({ "slug": "orders", "records": true, "fields": [{ "name": "item", "type": "text" }] });
    page.agent.ok("content_set_collection", orders).await;
    let order =
        page.agent.ok("content_create_document", json!({ "collection": "orders", "fields": { "item": "Tea" } })).await;
    page.set_text(&page.agent, "h1", "Two").await;

    let reverted = page.editor.ok("history_revert", json!({ "connectorId": page.agent.connector_id })).await;
    page.editor.ok("restore_snapshot", json!({ "seq": before })).await;

    assert_eq!(
        (&reverted["revertedCount"], &reverted["leftCount"], page.html().as_str()),
        (&json!(1), &json!(2), "<h1>One</h1>")
    );
    let kept = page.editor.ok("content_get_document", json!({ "documentId": order["documentId"] })).await;
    assert_eq!(kept["fields"]["item"], "Tea");
    let designer = page.site.connector(json!({ "label": "Designer", "preset": "designer" })).await;
    let seen = designer.ok("history_list", json!({})).await.to_string()
        + &designer.ok("history_diff", json!({ "from": before })).await.to_string();
    assert!(!seen.to_lowercase().contains("order") && !seen.contains("Tea"), "{seen}");
    page.site.finish().await;
}

#[tokio::test]
async fn an_old_value_comes_back_though_its_field_has_narrowed_since() {
    let page = Page::with("").await;
    let define = async |choices, max| {
        let size = json!({ "name": "size", "type": "select", "choices": choices });
        let fields = json!([size, { "name": "cups", "type": "number", "max": max }]);
        page.editor.ok("content_set_collection", json!({ "slug": "teas", "fields": fields })).await;
    };
    define(json!(["small", "huge"]), 10).await;
    let (old, new) = (json!({ "size": "huge", "cups": 9 }), json!({ "size": "small", "cups": 1 }));
    let created = page.editor.ok("content_create_document", json!({ "collection": "teas", "fields": old })).await;
    let id = &created["documentId"];
    let set = |fields| json!({ "documentId": id, "fields": fields });
    let changed = page.editor.ok("content_set_document_fields", set(&new)).await;
    define(json!(["small"]), 2).await;

    for (tool, arguments) in [
        ("restore_snapshot", json!({ "documentId": id, "seq": seq(&created) })),
        ("history_revert", json!({ "seqs": [seq(&changed)] })),
    ] {
        assert_eq!(page.editor.refused("content_set_document_fields", set(&old)).await.code, Code::InvalidInput);
        page.editor.ok(tool, arguments).await;
        assert_eq!(page.editor.ok("content_get_document", json!({ "documentId": id })).await["fields"], old);
        page.editor.ok("content_set_document_fields", set(&new)).await;
    }
    page.site.finish().await;
}
