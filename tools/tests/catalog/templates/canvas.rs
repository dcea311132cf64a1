//! Drafts as the editor draws them.

use daybook_domain::{SiteUrl, Version};
use daybook_projections::{
    entries::Entries,
    html::Mode,
    render::{Renderer, Sources},
};
use serde_json::{Value, json};

use super::{Studio, inside_body};
use crate::harness::{URL, text};

/// The body of a draft, or the renderings of one of its nodes, with ids left out.
fn drawn(studio: &Studio, document: &Value, node: Option<&Value>) -> String {
    let site = studio.site.catalog.log().state().site.clone();
    let (sources, url) = (&Sources::new(&site, Version::Draft, &Entries::default()), &SiteUrl::new(URL));
    let renderer = Renderer { sources, url, mode: Mode::Identified, asset_href: &|_| String::new() };
    let draft = site.draft(text(&document["pageId"]).parse().unwrap()).unwrap();
    let html = match node {
        Some(node) => renderer.subtree(draft, site.find_node(&text(node)).unwrap().node, Default::default()).join("|"),
        None => inside_body(&renderer.page(draft).html),
    };
    let without_nodes = draft.nodes().fold(html, |html, node| {
        html.replace(&format!("=\"{}\"", node.id()), "").replace(&format!(":{}-->", node.id()), "-->")
    });
    site.documents().fold(without_nodes, |html, (id, _)| html.replace(&format!("=\"{id}\""), ""))
}

#[tokio::test]
async fn a_page_is_drawn_in_its_layout_with_its_own_nodes_marked() {
    let studio = Studio::new().await;
    studio.template("layout", "everywhere", "<main><template outlet></template></main>").await;
    studio.component("card", "<div><template outlet></template></div>").await;
    for title in ["A", "B"] {
        studio.ok("content_create_document", json!({ "collection": "notes", "fields": { "title": title } })).await;
    }
    let page = studio.page("index", r#"<template component="card"><b>Own</b></template>"#).await;
    let html = r#"<template each="notes" sort="title"></template>"#;
    let each = studio.ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": html })).await;
    let html = r#"<a href="{{ entry.url }}">{{ entry.title }}</a>"#;
    let link = studio.ok("site_insert_html", json!({ "parentId": each["nodeIds"][0], "html": html })).await;

    let links = [
        r#"<a uid uid:bound="text href" href="/notes/a">A</a>"#,
        r#"<a uid uid:repeat="" uid:bound="text href" href="/notes/b">B</a>"#,
    ];
    let card = "<!--uid--><div uid:from uid:instance><b uid>Own</b></div><!--/uid-->";
    assert_eq!(
        drawn(&studio, &page, None),
        format!("<main uid:from><!--uid-->{card}<!--uid-->{}<!--/uid--><!--/uid--></main>", links.concat())
    );
    assert_eq!(drawn(&studio, &page, Some(&link["nodeIds"][0])), links.join("|"));
}

#[tokio::test]
async fn a_template_is_drawn_with_a_sample_entry_or_else_its_bindings() {
    let studio = Studio::new().await;
    let template = studio.template("note", "entries:notes", "<h1>{{ entry.title }}</h1>").await;
    assert!(drawn(&studio, &template, None).contains(">{{ entry.title }}</h1>"));
    studio.note(json!({ "title": "Tea" })).await;
    assert!(drawn(&studio, &template, None).contains(">Tea</h1>"));
}
