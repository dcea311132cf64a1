use daybook_domain::{Code, Version};
use serde_json::json;

use super::{Page, based_on, column, seq};
use crate::harness::text;

const HOME: &str = "<section><h1>Hello</h1><ul><li>Tea</li></ul></section><p>We open at nine and close at five.</p>";

#[tokio::test]
async fn a_connector_cannot_overwrite_remove_or_publish_a_change_that_it_has_not_seen() {
    for attempt in 0..5 {
        let mut page = Page::with(HOME).await;
        let stale = text(&page.agent.ok("site_get_node_html", json!({ "nodeId": page.uid("section") })).await["html"]);
        let changed = page.set_text(&page.editor, "h1", "Winter ho").await;
        page.restart().await;
        let (tool, arguments) = [
            ("site_update_node_props", page.text_edit("h1", "Sale")),
            ("site_replace_node_html", json!({ "nodeId": page.uid("section"), "html": stale })),
            ("site_delete_node", json!({ "nodeId": page.uid("section") })),
            ("site_delete_page", json!({ "pageId": page.id })),
            ("site_publish", json!({ "documentIds": [page.id] })),
        ][attempt]
            .clone();

        let refusal = page.agent.refused(tool, arguments.clone()).await;

        assert_eq!(refusal.code, Code::Conflict, "{tool}");
        let (details, when) = (&refusal.details, text(&refusal.details["when"]));
        assert_eq!((&details["who"], &details["current"]), (&json!("owner"), &json!("Winter ho")));
        assert_eq!(
            refusal.message,
            format!(
                "owner changed the text of the heading on “Home” at {when} (event {changed}), which you have not seen. It is now “Winter ho”."
            )
        );
        page.set_text(&page.agent, "p", "An edit elsewhere goes through.").await;
        page.agent.ok(tool, arguments).await;
        page.site.finish().await;
    }
}

#[tokio::test]
async fn without_a_read_the_base_is_the_start_of_the_run() {
    let page = Page::with(HOME).await;
    page.set_text(&page.editor, "h1", "Before the run").await;
    page.set_text(&page.agent, "h1", "Mine").await;
    page.set_text(&page.agent, "h1", "Mine again").await;

    page.set_text(&page.editor, "li", "Chai").await;

    assert_eq!(page.agent.refused("site_update_node_props", page.text_edit("li", "Coffee")).await.code, Code::Conflict);
    page.site.finish().await;
}

#[tokio::test]
async fn only_a_read_that_shows_the_node_as_it_is_now_counts() {
    let page = Page::with(HOME).await;
    let before = seq(&page.read(&page.agent).await);
    page.set_text(&page.editor, "li", "Chai").await;

    page.agent.ok("site_get_node_html", json!({ "nodeId": page.uid("h1") })).await;
    page.agent.ok("site_read_document", json!({ "documentId": page.id, "at": before })).await;
    assert_eq!(page.agent.refused("site_delete_node", json!({ "nodeId": page.uid("ul") })).await.code, Code::Conflict);

    page.set_text(&page.editor, "li", "Green tea").await;
    page.read(&page.agent).await;
    page.agent.ok("site_delete_node", json!({ "nodeId": page.uid("ul") })).await;
    page.site.finish().await;
}

#[tokio::test]
async fn writing_back_an_old_read_neither_drops_an_insert_nor_revives_a_deletion() {
    for (tool, arguments) in [("site_insert_html", json!({ "html": "<li>Cake</li>" })), ("site_delete_node", json!({}))]
    {
        let page = Page::with(HOME).await;
        let stale = text(&page.read(&page.agent).await["html"]);
        let mut arguments = arguments;
        let (key, target) = if tool == "site_insert_html" { ("parentId", "ul") } else { ("nodeId", "li") };
        arguments[key] = page.uid(target).into();
        page.editor.ok(tool, arguments).await;

        let refusal = page.agent.refused("site_replace_node_html", json!({ "nodeId": page.root, "html": stale })).await;

        assert_eq!(refusal.code, Code::Conflict, "{tool}");
        page.append(&page.agent, "<footer>Inserts never conflict</footer>").await;
        page.site.finish().await;
    }
}

#[tokio::test]
async fn with_a_base_seq_prose_merges_by_words_even_from_long_ago() {
    let mut page = Page::with(HOME).await;
    let base = page.seq();
    page.set_text(&page.editor, "p", "We open at ten and close at five.").await;
    for round in 0..300 {
        page.set_text(&page.editor, "li", &format!("Tea {round}")).await;
    }
    page.restart().await;

    page.agent
        .ok("site_update_node_props", based_on(page.text_edit("p", "We open at nine and close at six."), base))
        .await;
    let same_words = based_on(page.text_edit("p", "We open at eight and close at five."), base);
    let refusal = page.agent.refused("site_update_node_props", same_words).await;

    assert_eq!(
        (refusal.code, &refusal.details["current"]),
        (Code::Conflict, &json!("We open at ten and close at six."))
    );
    page.site.finish().await;
}

#[tokio::test]
async fn with_a_base_seq_an_old_read_written_back_keeps_what_others_did() {
    let page = Page::with(HOME).await;
    let read = page.read(&page.agent).await;
    page.editor.ok("site_insert_html", json!({ "parentId": page.uid("ul"), "html": "<li>Cake</li>" })).await;
    page.editor.ok("site_delete_node", json!({ "nodeId": page.uid("p") })).await;

    let edited = text(&read["html"]).replace("Hello", "Welcome");
    page.agent.ok("site_replace_node_html", based_on(json!({ "nodeId": page.root, "html": edited }), seq(&read))).await;

    assert_eq!(page.html(), "<section><h1>Welcome</h1><ul><li>Tea</li><li>Cake</li></ul></section>");
    page.site.finish().await;
}

#[tokio::test]
async fn a_stale_base_seq_is_refused_whoever_made_the_later_change() {
    let page = Page::with(HOME).await;
    page.publish(&page.editor).await;
    let (base, doomed) = (page.seq(), page.text_edit("li", "Coffee"));
    page.set_text(&page.editor, "h1", "Half-ty").await;
    page.editor.ok("site_delete_node", json!({ "nodeId": page.uid("ul") })).await;
    let code = async |tool, arguments, base| page.editor.refused(tool, based_on(arguments, base)).await.code;

    assert_eq!(code("site_update_node_props", page.text_edit("h1", "Sale"), base).await, Code::Conflict);
    assert_eq!(code("site_update_node_props", doomed, base).await, Code::Conflict);
    assert_eq!(code("site_publish", json!({ "all": true }), base).await, Code::Conflict);
    assert_eq!(code("site_publish", json!({ "all": true }), 9_999).await, Code::InvalidInput);
    assert!(page.html_of(Version::Live).contains("Hello"));
    page.site.finish().await;
}

#[tokio::test]
async fn styles_are_guarded_declaration_by_declaration() {
    let page = Page::with("<style>h1{color:red;margin:0}</style>").await;
    page.agent.ok("site_read_styles", json!({})).await;
    page.editor.ok("site_apply_css", json!({ "css": "h1{color:blue}" })).await;

    page.agent.ok("site_apply_css", json!({ "css": "h1{margin:1px}" })).await;
    let refusal = page.agent.refused("site_apply_css", json!({ "css": "h1{color:green}" })).await;

    assert!(refusal.message.contains("`color` in `h1`") && refusal.details["current"] == "blue", "{refusal}");
    page.site.finish().await;
}

#[tokio::test]
async fn a_conflict_over_one_field_shows_the_other_fields_that_changed_before_it_counts_as_a_read() {
    let page = Page::with("").await;
    let post = json!({ "collection": "posts", "fields": { "title": "Tea", "excerpt": "Hot", "body": "Leaves" } });
    let id = page.agent.ok("content_create_document", post).await["documentId"].take();
    let set = |field: &str, value: &str| json!({ "documentId": id, "fieldId": field, "value": value });
    page.editor.ok("content_set_document_field", set("title", "Chai")).await;
    page.editor.ok("content_set_document_field", set("excerpt", "Iced")).await;

    let refusal = page.agent.refused("content_set_document_field", set("excerpt", "Warm")).await;

    assert_eq!(refusal.details["current"], "Iced");
    assert!(column(&refusal.details["conflicts"], "current").contains(&json!("Chai")));
    page.agent.ok("content_set_document_field", set("excerpt", "Warm")).await;

    // A body that is too long to show stays unseen, whatever else a refusal shows.
    page.editor.ok("content_set_document_field", set("body", &"word ".repeat(400))).await;
    page.editor.ok("content_set_document_field", set("title", "Masala chai")).await;
    page.agent.refused("content_set_document_field", set("title", "Coffee")).await;
    assert_eq!(page.agent.refused("content_set_document_field", set("body", "Beans")).await.code, Code::Conflict);
    page.agent.ok("content_get_document", json!({ "documentId": id })).await;
    page.agent.ok("content_set_document_field", set("body", "Beans")).await;
    page.site.finish().await;
}

#[tokio::test]
async fn a_read_in_a_batch_counts_for_later_calls_but_not_for_its_own() {
    let page = Page::with(HOME).await;
    page.read(&page.agent).await;
    let read = json!({ "tool": "site_read_document", "arguments": { "documentId": page.id } });
    let write = json!({ "tool": "site_update_node_props", "arguments": page.text_edit("h1", "Sale") });

    page.set_text(&page.editor, "h1", "Winter").await;
    assert_eq!(page.agent.refused("batch", json!({ "calls": [read, write] })).await.code, Code::Conflict);

    page.set_text(&page.editor, "li", "Chai").await;
    page.agent.ok("batch", json!({ "calls": [read] })).await;
    page.set_text(&page.agent, "li", "Coffee").await;
    page.site.finish().await;
}

#[tokio::test]
async fn a_connector_is_told_when_its_words_were_merged_with_someone_elses() {
    let page = Page::with(HOME).await;
    let base = page.seq();
    page.set_text(&page.editor, "p", "We open at ten and close at five.").await;
    let write =
        async |name, words| page.agent.ok("site_update_node_props", based_on(page.text_edit(name, words), base)).await;

    assert!(write("h1", "Sale").await["warnings"].is_null());
    assert!(text(&write("p", "We open at nine and close at six.").await["warnings"][0]).contains("merged"));
    page.site.finish().await;
}
