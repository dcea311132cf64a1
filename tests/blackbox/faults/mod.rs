//! Whatever goes wrong around a server, nothing that it acknowledged is lost and its log still verifies.

mod caches;
mod clock;
mod database;
mod disk;
mod followers;
mod killed;
mod subscribers;

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Site, Token, text};

/// A published page that gains one numbered paragraph for each write.
#[derive(Clone)]
struct Ledger {
    page: Value,
    token: Token,
}

impl Ledger {
    fn on(site: &Site) -> Ledger {
        let page = site.call("site_add_page", json!({ "title": "Ledger", "html": "<h1>Ledger</h1>" }));
        site.call("site_publish", json!({ "all": true }));
        Ledger { page, token: site.agent() }
    }

    /// The status of the answer, if there was one. The same number again is the same call again.
    async fn write(&self, agent: &Client, number: usize) -> Option<u16> {
        let insert = json!({
            "parentId": self.page["rootNodeId"], "html": format!("<p>#{number}#</p>"), "idempotencyKey": number.to_string(),
        });
        let request = agent.request(Method::POST, "/api/v1/tools/site_insert_html").json(&insert);
        Some(request.send().await.ok()?.status().as_u16())
    }

    /// How often each number stands in the page.
    async fn counts(&self, agent: &Client) -> BTreeMap<usize, usize> {
        let html = text(&agent.ok("site_read_document", json!({ "documentId": self.page["pageId"] })).await["html"]);
        let mut counts = BTreeMap::new();
        for number in html.split('#').skip(1).step_by(2) {
            *counts.entry(number.parse().unwrap()).or_default() += 1;
        }
        counts
    }

    async fn assert_holds_once(&self, agent: &Client, numbers: impl IntoIterator<Item = usize>) {
        assert_eq!(self.counts(agent).await, numbers.into_iter().map(|number| (number, 1)).collect());
    }
}
