//! Layouts, templates, components and menus.

use serde_json::json;

use super::Studio;
use crate::harness::text;

const LAYOUT: &str = "<header>Top</header><main><template outlet></template></main>";

#[tokio::test]
async fn the_layout_goes_around_pages_entries_tags_and_the_404_page() {
    let studio = Studio::new().await;
    studio.template("layout", "everywhere", LAYOUT).await;
    studio.template("note", "entries:notes", "<h1>{{ entry.title }}</h1>").await;
    studio
        .template("topic", "tags:notes", r#"{{ tag.name }}:<template each="tag.entries">{{ entry.title }}</template>"#)
        .await;
    studio.template("lost", "404", "Lost").await;
    studio.page("index", "Home").await;
    studio.note(json!({ "title": "春のメニュー", "tags": ["Green Tea"] })).await;
    studio.note(json!({ "title": "Untagged" })).await;
    studio.publish().await;

    let framed = |html: &str| format!("<header>Top</header><main>{html}</main>");
    assert_eq!(studio.body("/"), framed("Home"));
    assert_eq!(
        studio.body("/notes/%E6%98%A5%E3%81%AE%E3%83%A1%E3%83%8B%E3%83%A5%E3%83%BC"),
        framed("<h1>春のメニュー</h1>")
    );
    assert_eq!(studio.body("/topics/green-tea"), framed("Green Tea:春のメニュー"));
    assert_eq!((studio.get("/topics/coffee").status, studio.body("/nowhere")), (404, framed("Lost")));
    studio.site.finish().await;
}

#[tokio::test]
async fn a_page_chooses_another_layout_or_none() {
    let studio = Studio::new().await;
    studio.template("layout", "everywhere", LAYOUT).await;
    studio
        .add("narrow", "<div><template outlet></template></div>", json!({ "kind": "template", "template": "layout" }))
        .await;
    studio.add("bare", "Bare", json!({ "template": "none" })).await;
    studio.add("story", "Story", json!({ "template": "narrow" })).await;
    studio.publish().await;
    assert_eq!(studio.body("/bare"), "Bare");
    assert_eq!(studio.body("/story"), "<header>Top</header><main><div>Story</div></main>");

    let cycle = studio.agent.refused("site_update_page", json!({ "pageId": "layout", "template": "narrow" })).await;
    assert!(cycle.message.contains("cycle"), "{cycle}");
}

#[tokio::test]
async fn entries_and_tags_have_plain_pages_without_a_template() {
    let studio = Studio::new().await;
    studio.note(json!({ "title": "Tea", "body": "*Hot*", "price": "3", "tags": ["Drinks"] })).await;
    let entry = studio.body("/notes/tea");
    assert!(["<h1>Tea</h1>", "<em>Hot</em>", "price: €3.00"].iter().all(|part| entry.contains(part)), "{entry}");
    assert_eq!(
        studio.body("/topics/drinks"),
        r#"<main><h1>Drinks</h1><ul><li><a href="/notes/tea">Tea</a></li></ul></main>"#
    );
}

#[tokio::test]
async fn a_component_takes_props_defaults_and_children() {
    let studio = Studio::new().await;
    let html = "<h2>{{ props.title }}</h2><a>{{ props.linkText }}</a><template outlet>Empty</template>";
    studio.add("card", html, json!({ "kind": "component", "props": { "linkText": "More" } })).await;
    studio.component("byline", "<i>{{ entry.title }}/{{ props.step.what }}</i>").await;
    studio.note(json!({ "title": "Tea", "steps": [{ "what": "Boil" }] })).await;
    let page = r#"<template component="card" title="A"></template><template each="notes"><template component="card" title="{{ entry.title }}!" link-text="Go"><template each="entry.steps"><template component="byline" step="{{ item }}"></template></template></template></template>"#;
    assert_eq!(studio.shown(page).await, "<h2>A</h2><a>More</a>Empty<h2>Tea!</h2><a>Go</a><i>Tea/Boil</i>");
}

#[tokio::test]
async fn making_a_component_of_a_node_leaves_the_page_looking_the_same() {
    let studio = Studio::new().await;
    let page = studio.page("index", "<p>Before</p>").await;
    let html = r#"<section class="hero"><h1>Hi</h1></section>"#;
    let hero = studio.ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": html })).await["nodeIds"]
        [0]
    .take();
    studio
        .ok("site_mutate_tree", json!({ "operations": [{ "op": "makeComponent", "nodeId": hero, "name": "Hero" }] }))
        .await;
    studio.publish().await;
    assert_eq!(studio.body("/"), format!("<p>Before</p>{html}"));
    assert!(
        text(&studio.ok("site_read_document", json!({ "documentId": "index" })).await["html"])
            .contains(r#"component="hero""#)
    );
}

#[tokio::test]
async fn a_menu_follows_slugs_knows_the_current_page_and_leaves_out_drafts() {
    let studio = Studio::new().await;
    for slug in ["index", "tea", "green"] {
        studio.page(slug, "").await;
    }
    studio.publish().await;
    studio.page("MARKER", "").await;
    let items = json!([{ "page": "index", "label": "Home" }, { "page": "tea", "children": [{ "page": "green" }] }, { "page": "MARKER" }]);
    studio.ok("site_set_menu", json!({ "slug": "main", "items": items })).await;
    let link = r#"<a href="{{ item.url }}" aria-current="{{ 'page' if item.current }}" class="{{ 'open' if item.active }}">{{ item.label }}</a>"#;
    let html = format!(
        r#"<template each="site.menus.main">{link}<template each="item.children">{link}</template></template><template outlet></template>"#
    );
    studio.template("layout", "everywhere", &html).await;
    studio.ok("site_update_page", json!({ "pageId": "tea", "slug": "chai" })).await;
    studio.ok("site_publish", json!({ "documentIds": ["layout", "chai"] })).await;
    assert_eq!(
        studio.body("/green"),
        r#"<a href="/">Home</a><a href="/chai" class="open">tea</a><a href="/green" aria-current="page" class="open">green</a>"#
    );

    let before = studio.site.last_effect();
    let same = studio.ok("site_list_menus", json!({})).await["menus"][0]["items"].take();
    studio.ok("site_set_menu", json!({ "slug": "main", "items": same })).await;
    assert_eq!(studio.site.last_effect(), before);
    studio.agent.refused("site_list_menus", json!({ "cursor": "gone" })).await;
    studio.agent.refused("site_set_menu", json!({ "slug": "main", "delete": true })).await;
    studio
        .agent
        .refused("site_set_menu", json!({ "slug": "main", "items": [{ "label": "x", "url": "javascript:go()" }] }))
        .await;
    studio.site.finish().await;
}

#[tokio::test]
async fn a_script_follows_its_template_or_component_and_goes_live_with_the_page() {
    let studio = Studio::new().await;
    studio.template("layout", "everywhere", "<template outlet></template>").await;
    studio.component("slider", "<p>Slides</p>").await;
    studio.page("index", r#"<template component="slider"></template>"#).await;
    studio.page("about", "Us").await;
    for name in ["layout", "slider"] {
        studio.ok("site_write_code_asset", json!({ "name": name, "code": "go()", "pages": [name] })).await;
    }
    studio.site.owner().ok("site_write_code_asset", json!({ "name": "unfinished", "code": "go(" })).await;

    let published = studio.ok("site_publish", json!({ "documentIds": ["index", "about"] })).await;
    assert_eq!((&published["leftCount"], &published["left"][0]["kind"]), (&json!(1), &json!("script")));
    let loaded =
        |path| ["layout", "slider", "unfinished"].map(|name| studio.html(path).contains(&format!("/_assets/{name}.")));
    assert_eq!([loaded("/"), loaded("/about")], [[true, true, false], [true, false, false]]);
}
