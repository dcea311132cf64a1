//! SEO and languages.

use serde_json::json;

use super::Studio;
use crate::harness::URL;

fn assert_has(html: &str, parts: &[&str]) {
    for part in parts {
        assert_eq!(html.matches(&part.replace("URL", URL)).count(), 1, "{part} in {html}");
    }
}

#[tokio::test]
async fn an_entry_describes_itself_through_its_layout() {
    let studio = Studio::new().await;
    studio.ok("update_site_settings", json!({ "name": "Leaf", "description": "A tea shop", "language": "en" })).await;
    let layout = r#"<html><head><title>{{ page.title }} · {{ site.name }}</title></head><body class="site"><template outlet></template></body></html>"#;
    studio.template("layout", "everywhere", layout).await;
    studio.page("index", r#"<html><body class="home">Home</body></html>"#).await;
    studio.note(json!({ "title": "Tea & cake", "seoDescription": "All about \"tea\"" })).await;
    studio.publish().await;
    assert_has(
        &studio.html("/notes/tea-cake"),
        &[
            r#"<html lang="en">"#,
            "<title>Tea &amp; cake · Leaf</title>",
            r#"<meta name="description" content="All about &quot;tea&quot;">"#,
            r#"<link rel="canonical" href="URL/notes/tea-cake">"#,
            r#"<meta property="og:type" content="article">"#,
            r#"<meta name="twitter:card" content="summary">"#,
        ],
    );
    assert_has(
        &studio.html("/"),
        &[r#"<meta name="description" content="A tea shop">"#, r#"<body class="home site">"#],
    );
    let missing = studio.html("/nowhere");
    assert!(missing.contains("noindex") && !missing.contains("canonical"), "{missing}");
}

#[tokio::test]
async fn nothing_that_a_head_already_has_is_repeated_or_overridden() {
    let studio = Studio::new().await;
    let html = r#"<html lang="fr"><head><title>Mine</title><meta property="og:title" content="Shared"><meta name="twitter:card" content="player"><link rel="canonical" href="https://old.example/a"></head><body></body></html>"#;
    studio.page("a", html).await;
    studio.ok("update_site_settings", json!({ "language": "en" })).await;
    studio.publish().await;
    let expected = [
        "lang=",
        r#"lang="fr""#,
        "og:title",
        "Shared",
        "twitter:card",
        "player",
        "canonical",
        r#"href="https://old.example/a""#,
    ];
    assert_has(&studio.html("/a"), &expected);
}

#[tokio::test]
async fn a_translation_has_its_own_address_layout_listing_and_menu() {
    let studio = Studio::new().await;
    studio.ok("update_site_settings", json!({ "language": "en", "locales": ["de"] })).await;
    let listing = r#"<template each="notes">{{ entry.url }}</template>"#;
    studio.page("index", listing).await;
    let start =
        studio.add("index", listing, json!({ "title": "Start", "locale": "de", "translationOf": "index" })).await;
    studio.ok("site_set_menu", json!({ "slug": "main", "items": [{ "page": "index", "label": "Home" }] })).await;
    let menu =
        r#"<template each="site.menus.main">{{ item.label }} {{ item.url }} </template><template outlet></template>"#;
    studio.template("layout", "everywhere", menu).await;
    studio.add("note", "Notiz", json!({ "target": "entries:notes", "locale": "de" })).await;
    studio.add("lost", "Weg", json!({ "target": "404", "locale": "de" })).await;
    let tea = studio.note(json!({ "title": "Tea" })).await;
    studio.note(json!({ "title": "Tee", "locale": "de", "translationOf": tea, "tags": ["Heiß"] })).await;
    studio.publish().await;

    assert_eq!((studio.body("/"), studio.body("/de")), ("Home / /notes/tea".into(), "Start /de /de/notes/tee".into()));
    assert_eq!(
        (studio.body("/de/notes/tee"), studio.body("/de/nichts")),
        ("Start /de Notiz".into(), "Start /de Weg".into())
    );
    assert_eq!([studio.get("/de/topics/hei%C3%9F").status, studio.get("/topics/hei%C3%9F").status], [200, 404]);
    let alternates = [
        r#"hreflang="en" href="URL/notes/tea""#,
        r#"hreflang="x-default""#,
        r#"hreflang="de" href="URL/de/notes/tee""#,
    ];
    assert_has(&studio.html("/notes/tea"), &alternates);
    assert_has(&studio.html("/de"), &[r#"<html lang="de">"#, r#"hreflang="en" href="URL/""#]);

    assert_has(&studio.html("/"), &[r#"hreflang="de""#]);
    studio.ok("site_unpublish", json!({ "documentIds": [start["pageId"]] })).await;
    assert!(!studio.html("/").contains("hreflang"));
    let unknown = studio.agent.refused("site_add_page", json!({ "title": "Accueil", "locale": "fr" })).await;
    assert!(unknown.message.contains("Unknown locale `fr`"), "{unknown}");
    studio.site.finish().await;
}
