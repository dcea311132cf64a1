//! No blind overwrites, and taking things back.

mod audit;
mod erasure;
mod looking_back;
mod overwrites;
mod proposals;
mod restore;
mod revert;
mod simulation;

use daybook_domain::{Site, Version, markup::Element};
use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

/// A page that the owner made, with the owner as its editor and an agent that has not looked at it yet.
pub struct Page {
    pub site: TestSite,
    pub editor: Client,
    pub agent: Client,
    pub id: String,
    pub root: String,
}

impl Page {
    pub async fn with(html: &str) -> Page {
        let site = TestSite::new().await;
        let (editor, agent) = (site.owner(), site.agent().await);
        let added = editor.ok("site_add_page", json!({ "title": "Home", "slug": "index", "html": html })).await;
        Page { site, editor, agent, id: text(&added["pageId"]), root: text(&added["rootNodeId"]) }
    }

    pub async fn restart(&mut self) {
        self.site.restart().await;
        (self.editor, self.agent) = (self.editor.on(&self.site), self.agent.on(&self.site));
    }

    pub fn now(&self) -> Site {
        self.site.catalog.log().state().site.clone()
    }

    pub fn seq(&self) -> u64 {
        self.site.catalog.log().state().seq.0
    }

    pub fn html(&self) -> String {
        self.html_of(Version::Draft)
    }

    pub fn html_of(&self, version: Version) -> String {
        let site = self.now();
        let document = site.get(self.id.parse().unwrap(), version).unwrap();
        crate::harness::rendered_body(&site, version, document)
    }

    /// The first element with this tag or `id`.
    pub fn uid(&self, name: &str) -> String {
        let site = self.now();
        let draft = site.draft(self.id.parse().unwrap()).unwrap();
        let mut elements = draft.subtree(draft.root()).filter_map(Element::of);
        elements
            .find(|element| element.tag() == name || element.attribute("id") == Some(name))
            .unwrap()
            .0
            .id()
            .to_string()
    }

    pub fn text_edit(&self, name: &str, text: &str) -> Value {
        json!({ "nodeId": self.uid(name), "patch": { "text": text } })
    }

    pub async fn set_text(&self, by: &Client, name: &str, text: &str) -> u64 {
        seq(&by.ok("site_update_node_props", self.text_edit(name, text)).await)
    }

    pub async fn append(&self, by: &Client, html: &str) -> u64 {
        seq(&by.ok("site_insert_html", json!({ "parentId": self.root, "html": html })).await)
    }

    pub async fn read(&self, by: &Client) -> Value {
        by.ok("site_read_document", json!({ "documentId": self.id })).await
    }

    pub async fn publish(&self, by: &Client) -> u64 {
        seq(&by.ok("site_publish", json!({ "documentIds": [self.id] })).await)
    }
}

fn seq(result: &Value) -> u64 {
    result["seq"].as_u64().unwrap()
}

/// One key of each item of a list.
fn column(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(&format!("/{key}")).cloned().unwrap_or_default()).collect()
}

fn based_on(mut arguments: Value, base: u64) -> Value {
    arguments["baseSeq"] = base.into();
    arguments
}
