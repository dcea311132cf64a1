//! Templates, components, bindings, loops, menus and languages, as visitors get them.

mod bindings;
mod canvas;
mod checks;
mod composition;
mod head;
mod loops;

use std::sync::Arc;

use daybook_domain::{Refusal, SiteUrl};
use daybook_projections::live_site::{LiveSite, Served};
use serde_json::{Value, json};

use crate::harness::{Client, TestSite, URL, inside_body, text};

/// A site with a `notes` collection at `/notes`, an agent that builds on it, and its visitors.
struct Studio {
    site: TestSite,
    agent: Client,
    live: LiveSite,
}

impl Studio {
    async fn new() -> Studio {
        let site = TestSite::new().await;
        let studio = Studio { agent: site.agent().await, site, live: LiveSite::new() };
        let fields = json!([
            { "name": "title", "type": "text" },
            { "name": "body", "type": "markdown" },
            { "name": "link", "type": "text" },
            { "name": "rank", "type": "number" },
            { "name": "price", "type": "money", "currency": "EUR" },
            { "name": "day", "type": "date" },
            { "name": "tags", "type": "multiSelect", "routeBase": "/topics" },
            { "name": "steps", "type": "repeater", "fields": [{ "name": "what", "type": "text" }] },
            { "name": "secret", "type": "text", "private": true },
        ]);
        studio.ok("content_set_collection", json!({ "slug": "notes", "routeBase": "/notes", "fields": fields })).await;
        studio
    }

    async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.agent.ok(tool, arguments).await
    }

    /// A page, or with more arguments a template or a component.
    async fn add(&self, slug: &str, html: &str, mut more: Value) -> Value {
        (more["title"], more["slug"], more["html"]) =
            (more.get("title").cloned().unwrap_or(slug.into()), slug.into(), html.into());
        self.ok("site_add_page", more).await
    }

    async fn page(&self, slug: &str, html: &str) -> Value {
        self.add(slug, html, json!({})).await
    }

    async fn component(&self, slug: &str, html: &str) -> Value {
        self.add(slug, html, json!({ "kind": "component" })).await
    }

    async fn template(&self, slug: &str, target: &str, html: &str) -> Value {
        self.add(slug, html, json!({ "kind": "template", "target": target })).await
    }

    async fn refused_page(&self, html: &str) -> Refusal {
        self.agent.refused("site_add_page", json!({ "title": "Faulty", "html": html })).await
    }

    /// A published note.
    async fn note(&self, fields: Value) -> String {
        let arguments = json!({ "collection": "notes", "fields": fields, "status": "published" });
        text(&self.ok("content_create_document", arguments).await["documentId"])
    }

    async fn publish(&self) -> Value {
        self.ok("site_publish", json!({})).await
    }

    fn get(&self, path: &str) -> Arc<Served> {
        self.live.get(&self.site.catalog.log().state(), &SiteUrl::new(URL), path)
    }

    fn html(&self, path: &str) -> String {
        String::from_utf8(self.get(path).identity().into()).unwrap()
    }

    fn body(&self, path: &str) -> String {
        inside_body(&self.html(path))
    }

    /// What a page with this HTML shows once it is published.
    async fn shown(&self, html: &str) -> String {
        let added = self.ok("site_add_page", json!({ "title": "Sample", "html": html })).await;
        self.publish().await;
        self.body(&format!("/{}", text(&added["slug"])))
    }
}
