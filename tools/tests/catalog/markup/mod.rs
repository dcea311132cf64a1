//! Pages and nodes.

mod nodes;
mod pages;
mod parsing;
mod reads;
mod round_trip;
mod typing;
mod write_back;

use daybook_domain::{Document, Refusal};
use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

/// One page, and an agent at work on it.
struct Desk {
    site: TestSite,
    agent: Client,
    page: String,
    root: String,
    /// From adding the page.
    warnings: Vec<String>,
}

impl Desk {
    async fn with(html: &str) -> Desk {
        let site = TestSite::new().await;
        let agent = site.agent().await;
        let mut desk = Desk { site, agent, page: String::new(), root: String::new(), warnings: Vec::new() };
        desk.turn_to(html).await;
        desk
    }

    /// Goes on with a new page.
    async fn turn_to(&mut self, html: &str) {
        let added = self.agent.ok("site_add_page", json!({ "title": "Home", "html": html })).await;
        (self.page, self.root, self.warnings) = (text(&added["pageId"]), text(&added["rootNodeId"]), warnings(&added));
    }

    fn draft(&self) -> Document {
        self.site.catalog.log().state().site.draft(self.page.parse().unwrap()).unwrap().clone()
    }

    /// The body as visitors would get it.
    fn served(&self) -> String {
        crate::harness::rendered_body(
            &self.site.catalog.log().state().site,
            daybook_domain::Version::Draft,
            &self.draft(),
        )
    }

    /// The id of each node, in document order.
    fn ids(&self) -> Vec<String> {
        let draft = self.draft();
        draft.subtree(draft.root()).skip(1).map(|node| node.id().to_string()).collect()
    }

    /// The id of the first element with this tag, or of the first text that is exactly this.
    fn id(&self, tag_or_text: &str) -> String {
        let draft = self.draft();
        let found =
            draft.subtree(draft.root()).find(|node| node.text("tag").or(node.text("text")) == Some(tag_or_text));
        found.unwrap_or_else(|| panic!("no {tag_or_text}")).id().to_string()
    }

    async fn read(&self) -> String {
        text(&self.agent.ok("site_read_document", json!({ "documentId": self.page })).await["html"])
    }

    async fn read_node(&self, id: &str) -> Value {
        self.agent.ok("site_get_node_html", json!({ "nodeId": id })).await
    }

    async fn replace(&self, id: &str, html: &str) -> Value {
        self.agent.ok("site_replace_node_html", json!({ "nodeId": id, "html": html })).await
    }

    async fn refuses_replace(&self, id: &str, html: &str) -> Refusal {
        self.agent.refused("site_replace_node_html", json!({ "nodeId": id, "html": html })).await
    }

    async fn insert(&self, parent: &str, html: &str) -> Value {
        self.agent.ok("site_insert_html", json!({ "parentId": parent, "html": html })).await
    }

    async fn mutate(&self, operations: Value) -> Value {
        self.agent.ok("site_mutate_tree", json!({ "operations": operations })).await
    }

    async fn assert_write_back_changes_nothing(&self, id: &str, html: &str) {
        let (before, served) = (self.site.last_effect(), self.served());
        let result = self.agent.call("site_replace_node_html", json!({ "nodeId": id, "html": html })).await;
        let result = result.unwrap_or_else(|refusal| panic!("{refusal}\nwriting to {id}: {html}"));
        assert!(self.site.last_effect() == before, "writing to {id}: {html}\n\nwas {served}\n\nnow {}", self.served());
        assert_eq!(warnings(&result), [""; 0], "{html}");
    }
}

fn warnings(result: &Value) -> Vec<String> {
    result["warnings"].as_array().into_iter().flatten().map(text).collect()
}

/// The uid of each placeholder.
fn elided(html: &str) -> Vec<String> {
    let uids = html.split("<template uid=\"").skip(1).filter_map(|rest| rest.split_once('"'));
    uids.filter(|(_, after)| after.starts_with(" elided>")).map(|(uid, _)| uid.to_owned()).collect()
}

#[track_caller]
fn assert_says(refusal: &Refusal, words: &str) {
    assert!(refusal.to_string().contains(words), "{refusal}");
}
