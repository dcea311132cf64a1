//! Adding, listing, changing, copying and deleting pages.

use daybook_domain::page::{Page, StylesheetLink};
use serde_json::{Value, json};

use super::{Desk, assert_says};
use crate::harness::{TestSite, text};

#[tokio::test]
async fn a_derived_slug_is_made_unique_and_a_chosen_one_is_never_changed() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    for (title, slug) in [
        ("Café menu", "cafe-menu"),
        ("Café menu", "cafe-menu-2"),
        ("Admin", "admin-2"),
        ("春のメニュー", "春のメニュー"),
        ("हिन्दी समाचार", "हिन्दी-समाचार"),
        ("🎉", "🎉"),
    ] {
        assert_eq!(agent.ok("site_add_page", json!({ "title": title })).await["slug"], slug);
    }
    let component = agent.ok("site_add_page", json!({ "title": "Café menu", "kind": "component" })).await;
    assert_eq!(component["slug"], "cafe-menu");
    for (slug, cause) in [("cafe-menu", "belongs to"), ("api/x", "reserved"), ("a b", "not a usable slug")] {
        assert_says(&agent.refused("site_add_page", json!({ "title": "X", "slug": slug })).await, cause);
    }
    assert_says(&agent.refused("site_add_page", json!({ "title": " " })).await, "`title`");
    site.finish().await;
}

#[tokio::test]
async fn a_whole_document_gives_the_page_its_head() {
    let desk = Desk::with(
        r#"<!DOCTYPE html><html lang="fr"><head><meta charset="utf-8"><title>Accueil</title>
        <meta name="description" content="Du thé"><meta name="robots" content="noindex">
        <link rel="canonical" href="https://tea.example/"><meta property="og:type" content="website">
        <link rel="stylesheet" href="https://fonts.example/a.css"><link rel="stylesheet" href="css/gone.css">
        <script src="a.js"></script></head><body id="top"><h1>Thé</h1></body></html>"#,
    )
    .await;
    assert_eq!(desk.warnings.len(), 2, "{:?}", desk.warnings);
    let mut read = desk.agent.ok("site_read_document", json!({ "documentId": "home" })).await;
    read.as_object_mut().unwrap().retain(|key, _| !matches!(key.as_str(), "seq" | "documentId" | "rootNodeId"));
    let html = format!(r#"<body uid="{}" id="top"><h1 uid="{}">Thé</h1></body>"#, desk.root, desk.id("h1"));
    assert_eq!(
        read,
        json!({
            "title": "Home", "slug": "home", "seoTitle": "Accueil", "description": "Du thé", "robots": "noindex",
            "canonical": "https://tea.example/", "lang": "fr", "stylesheets": ["https://fonts.example/a.css", "site"],
            "head": r#"<meta property="og:type" content="website">"#, "html": html,
        })
    );
    desk.assert_write_back_changes_nothing(&desk.root, &html).await;
    desk.replace(&desk.root, &html.replace("id=\"top\"", "class=\"dark\"")).await;
    assert_eq!((desk.draft().root().text("@id"), desk.draft().root().text("@class")), (None, Some("dark")));
    assert_eq!(Page(&desk.draft()).description(), Some("Du thé"));
    desk.site.finish().await;
}

#[tokio::test]
async fn settings_change_only_when_named() {
    let desk = Desk::with("<p>a</p>").await;
    let update = async |mut arguments: Value| {
        arguments["pageId"] = desk.page.clone().into();
        desk.agent.call("site_update_page", arguments).await
    };
    let head = r#"<link rel="icon" href="/i.png">"#;
    let sheets = ["https://cdn.example/a.css"];
    update(json!({ "description": "Tea", "robots": "noindex", "head": head, "stylesheets": sheets })).await.unwrap();
    assert_eq!(
        update(json!({ "title": "Start", "description": "", "unset": ["robots"] })).await.unwrap()["slug"],
        "home"
    );
    let draft = desk.draft();
    let page = Page(&draft);
    assert_eq!(
        (draft.title(), page.description(), page.robots(), page.head().count()),
        ("Start", Some("Tea"), None, 1)
    );
    assert_eq!(page.own_stylesheets().unwrap(), [StylesheetLink::Url(sheets[0])]);

    assert_eq!(update(json!({ "slug": "/" })).await.unwrap()["slug"], "index");
    for (arguments, cause) in [
        (json!({ "unset": ["descriptoin"] }), "Did you mean `description`?"),
        (json!({ "stylesheets": ["missing"] }), "no stylesheet `missing`"),
        (json!({ "canonical": "javascript:go()" }), "can run script"),
        (json!({ "head": "<p>a</p>" }), "takes only"),
        (json!({}), "nothing to change"),
    ] {
        assert_says(&update(arguments).await.unwrap_err(), cause);
    }
}

#[tokio::test]
async fn a_copy_has_the_same_content_under_new_ids() {
    let mut desk = Desk::with("<main><h1>Tea</h1> and <b>cake</b></main>").await;
    let (served, ids) = (desk.served(), desk.ids());
    let copy = desk.agent.ok("site_duplicate_page", json!({ "pageId": desk.page })).await;
    desk.agent.ok("site_delete_page", json!({ "pageId": desk.page })).await;
    assert_says(&desk.agent.refused("site_delete_page", json!({ "pageId": desk.page })).await, "not_found");
    desk.page = text(&copy["pageId"]);
    assert_eq!((desk.served(), desk.draft().title(), desk.draft().slug()), (served, "Home copy", "home-copy"));
    assert!(desk.ids().iter().all(|id| !ids.contains(id)));
    desk.site.finish().await;
}

#[tokio::test]
async fn deleting_a_live_page_needs_publishing_rights() {
    let desk = Desk::with("<p>a</p>").await;
    desk.agent.ok("site_publish", json!({})).await;
    let grant = json!({ "label": "Pages", "capabilities": ["site.read", "pages.edit", "ai.tools.write"] });
    let page = json!({ "pageId": desk.page });
    assert_says(&desk.site.connector(grant).await.refused("site_delete_page", page.clone()).await, "pages.publish");
    assert_eq!(desk.agent.ok("site_delete_page", page).await["wasLive"], true);
    assert!(desk.site.catalog.log().state().site.versions(desk.page.parse().unwrap()).is_none());
}

#[tokio::test]
async fn a_long_list_comes_in_pages() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let kinds = ["page", "template", "component"];
    let add =
        |n: usize| json!({ "tool": "site_add_page", "arguments": { "title": format!("P{n}"), "kind": kinds[n % 3] } });
    agent.ok("batch", json!({ "calls": (0..200).map(add).collect::<Vec<_>>() })).await;
    let (mut titles, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let list = agent.ok("site_list_documents", json!({ "cursor": cursor })).await;
        assert!(list.to_string().len() <= 10_000);
        titles.extend(list["documents"].as_array().unwrap().iter().map(|row| text(&row["title"])));
        cursor = list["next"].clone();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!((titles.len(), titles.iter().collect::<std::collections::HashSet<_>>().len()), (200, 200));
    let templates = agent.ok("site_list_documents", json!({ "kind": "template", "maxBytes": 40_000 })).await;
    assert_eq!(templates["documents"].as_array().unwrap().len(), 67);
}
