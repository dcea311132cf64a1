//! Collections, entries, queries and schedules.

mod entries;
mod queries;
mod rights;
mod schedules;
mod schema;
mod writing;

use daybook_commands::{
    Decision,
    writer::{Call, Command},
};
use daybook_domain::{Actor, Document, Refusal, Site, SiteUrl, Version};
use daybook_projections::entries::{Query, Scope, Shape};
use serde_json::{Value, json};

use crate::harness::{Client, TestSite, URL, text};

impl Client {
    async fn create_entry(&self, collection: &str, fields: Value) -> String {
        text(
            &self.ok("content_create_document", json!({ "collection": collection, "fields": fields })).await["documentId"],
        )
    }

    async fn entry(&self, id: &str) -> Value {
        self.ok("content_get_document", json!({ "documentId": id })).await
    }

    async fn set_fields(&self, id: &str, fields: Value) -> Value {
        self.ok("content_set_document_fields", json!({ "documentId": id, "fields": fields })).await
    }

    async fn set_status(&self, id: &str, status: &str) -> Value {
        self.ok("content_set_document_status", json!({ "documentId": id, "status": status })).await
    }

    async fn define(&self, slug: &str, fields: Value) -> Value {
        self.ok("content_set_collection", json!({ "slug": slug, "fields": fields })).await
    }
}

fn now(site: &TestSite) -> Site {
    site.catalog.log().state().site.clone()
}

fn draft(site: &TestSite, id: &str) -> Document {
    now(site).draft(id.parse().unwrap()).unwrap().clone()
}

/// Commits operations that no content command decided, as a revert or a plugin would.
async fn raw(
    site: &TestSite,
    decide: impl Fn(&mut Decision<'_>) -> Result<(), Refusal> + Send + Sync + 'static,
) -> Result<(), Refusal> {
    let command = Command::new(Call::by(Actor::System), move |decision| decide(decision).map(|()| Default::default()));
    site.catalog.writer().execute(command).await.map(drop)
}

/// What the public gets of a collection, for the parameters of a URL.
fn public(
    site: &TestSite,
    collection: &str,
    parameters: &[(&str, &str)],
    expand: &[&str],
) -> Result<Vec<Value>, Refusal> {
    let (state, url, mut query) = (now(site), SiteUrl::new(URL), Query::default());
    for (name, value) in parameters {
        assert!(query.take_parameter(name, value)?);
    }
    let scope = Scope::public(&state, Version::Live);
    let collection = scope.collection(collection)?;
    let shape = Shape::new(scope, &url, &collection, &[], expand)?;
    let found = site.catalog.services().entries.query(scope, &collection, &query)?;
    Ok(found.entries.into_iter().map(|entry| json!(shape.of(entry))).collect())
}

fn live_posts(site: &TestSite) -> Vec<Value> {
    public(site, "posts", &[], &[]).unwrap()
}
