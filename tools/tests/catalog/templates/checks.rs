//! Mistakes are refused by name, and what is in use stays.

use daybook_domain::Code;
use serde_json::json;

use super::Studio;
use crate::harness::text;

#[tokio::test]
async fn writing_back_a_read_of_a_template_changes_nothing() {
    let studio = Studio::new().await;
    let html = r#"<table><tbody><template each="notes" where="rank >= 1 and title != 'a'" paginate><tr><td title="{{ entry.day | date('%F') }}">{{ entry.rank > 1 }}</td></tr></template></tbody></table>"#;
    let template = studio.template("topic", "tags:notes", html).await;
    let read = studio.ok("site_read_document", json!({ "documentId": template["pageId"] })).await;
    let before = studio.site.last_effect();
    studio.ok("site_replace_node_html", json!({ "nodeId": template["rootNodeId"], "html": read["html"] })).await;
    assert_eq!(studio.site.last_effect(), before);
}

#[tokio::test]
async fn a_mistake_is_an_error_that_names_it() {
    let studio = Studio::new().await;
    studio
        .ok("content_set_collection", json!({ "slug": "leads", "fields": [{ "name": "title", "type": "text" }] }))
        .await;
    studio.component("card", "<h2>{{ props.title }}</h2>").await;
    let cases = [
        (r#"<template each="notes">{{ entry.titel }}</template>"#, "Unknown field `titel`. Did you mean `title`?"),
        (r#"<template each="notes">{{ entry.secret | upper }}</template>"#, "`secret` is private"),
        (r#"<template each="notes"><template each="entry.steps">{{ item.wat }}</template></template>"#, "`wat`"),
        (r#"<template each="ntoes"></template>"#, "Unknown collection `ntoes`. Did you mean `notes`?"),
        (r#"<template each="leads"></template>"#, "`leads` is private"),
        (r#"<template each="notes" sort="-rnak"></template>"#, "`rnak`"),
        (r#"<template each="notes" where="secret == 'a'"></template>"#, "`secret` is private"),
        (r#"<template each="notes" where="rank"></template>"#, "`rank` is not a filter"),
        (r#"<template each="notes" limt="3"></template>"#, "Did you mean `limit`?"),
        (r#"<template each="site.menus.main"></template>"#, "Unknown menu `main`"),
        (r#"<template component="crad"></template>"#, "Unknown component `crad`. Did you mean `card`?"),
        (r#"<template component="card" titel="x"></template>"#, "Unknown prop `titel`"),
        ("<template else></template>", "right after"),
        ("<template outlet></template>", "Only a template or a component"),
        ("<p>{{ site.name | }}</p>", "does not parse"),
        ("<p>{{ site.name | uper }}</p>", "Unknown filter `uper`"),
        (r#"<a href="{{ entry.url }}">x</a>"#, "There is no `entry` here"),
    ];
    for (html, expected) in cases {
        let refusal = studio.refused_page(html).await;
        assert!(refusal.code == Code::InvalidInput && refusal.message.contains(expected), "{html}: {refusal}");
    }
}

#[tokio::test]
async fn components_form_no_cycle_and_no_avalanche() {
    let studio = Studio::new().await;
    let first = studio.component("c0", "<p>x</p>").await;
    let instance = |number: usize| format!(r#"<template component="c{number}"></template>"#);
    for number in 1..=3 {
        studio.component(&format!("c{number}"), &instance(number - 1).repeat(50)).await;
    }
    let cycle = json!({ "parentId": first["rootNodeId"], "html": instance(2) });
    assert!(studio.agent.refused("site_insert_html", cycle).await.message.contains("c0 → c2 → c1 → c0"));
    assert_eq!(studio.refused_page(&instance(3).repeat(50)).await.code, Code::TooLarge);
}

#[tokio::test]
async fn what_a_page_needs_joins_its_first_publish_and_then_cannot_be_taken_away() {
    let studio = Studio::new().await;
    let card = studio.component("card", "<b>Card</b>").await;
    let layout = studio.template("layout", "everywhere", "<main><template outlet></template></main>").await;
    let page = studio
        .page("index", r#"<template component="card"></template><template each="notes">{{ entry.rank }}</template>"#)
        .await;
    let published = studio.ok("site_publish", json!({ "documentIds": [page["pageId"]] })).await;
    assert_eq!(published["publishedCount"], 4);
    assert_eq!(studio.body("/"), "<main><b>Card</b></main>");

    let attempts = [
        ("site_delete_page", json!({ "pageId": card["pageId"] })),
        ("site_update_page", json!({ "pageId": card["pageId"], "slug": "tile" })),
        ("site_unpublish", json!({ "documentIds": [card["pageId"]] })),
        ("site_unpublish", json!({ "documentIds": [layout["pageId"]] })),
        ("site_unpublish", json!({ "documentIds": ["notes"] })),
        ("content_set_collection", json!({ "slug": "notes", "removeFields": ["rank"] })),
    ];
    for (tool, arguments) in attempts {
        let refusal = studio.agent.refused(tool, arguments).await;
        assert!(refusal.message.contains(&text(&page["pageId"])), "{tool}: {refusal}");
    }
    studio.site.finish().await;
}

#[tokio::test]
async fn a_component_is_renamed_together_with_its_uses() {
    let studio = Studio::new().await;
    let card = studio.component("card", "<b>Card</b>").await;
    let page = studio.page("index", r#"<template component="card"></template>"#).await;
    studio.publish().await;
    let html = r#"<template component="tile"></template>"#;
    let calls = json!([
        { "tool": "site_update_page", "arguments": { "pageId": card["pageId"], "slug": "tile" } },
        { "tool": "site_replace_node_html", "arguments": { "nodeId": page["rootNodeId"], "html": html } },
    ]);
    studio.ok("batch", json!({ "calls": calls })).await;
    for alone in [&card, &page] {
        studio.agent.refused("site_publish", json!({ "documentIds": [alone["pageId"]] })).await;
    }
    studio.publish().await;
    assert_eq!(studio.body("/"), "<b>Card</b>");
}

#[tokio::test]
async fn a_binding_cannot_be_moved_out_of_its_loop() {
    let studio = Studio::new().await;
    let page = studio.page("index", "").await;
    let html = r#"<template each="notes"><p>{{ entry.title }}</p></template>"#;
    let each = studio.ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": html })).await["nodeIds"]
        [0]
    .take();
    let unwrap = json!({ "operations": [{ "op": "unwrap", "nodeId": each }] });
    assert!(studio.agent.refused("site_mutate_tree", unwrap).await.message.contains("no `entry` here"));
    studio.agent.refused("site_update_node_props", json!({ "nodeId": each, "patch": { "each": "notes.tags" } })).await;
}

#[tokio::test]
async fn a_target_has_one_template_and_a_live_layout_has_an_outlet() {
    let studio = Studio::new().await;
    studio.template("layout", "everywhere", "<header>Top</header>").await;
    let second = studio.agent.refused("site_add_page", json!({ "title": "Other", "target": "everywhere" })).await;
    assert_eq!(second.code, Code::Conflict);
    assert!(studio.agent.refused("site_publish", json!({})).await.message.contains("no outlet"));
}
