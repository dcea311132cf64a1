//! The agent panel, against providers on loopback.

mod bounds;
mod keys;
mod provider;
mod turns;

use provider::{Provider, Says, says};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Browser, Reply, Server, Site, machine::eventually, text};

const KEY: &str = "sk-test-4f9a1c77e2";

fn serve(site: &Site) -> Server {
    let mut command = site.serve_command(&["--allow-host", "127.0.0.1"]);
    command.env("OPENAI_API_KEY", "from-the-environment").env("RUST_LOG", "info,genai=trace");
    Server::start(command)
}

/// An owner with a page open, and a model.
struct Panel {
    site: Site,
    server: Server,
    owner: Browser,
    provider: Provider,
    provider_id: Value,
    page: Value,
    heading: Value,
}

impl Panel {
    async fn open(site: Site) -> Panel {
        let (server, provider) = (serve(&site), Provider::start().await);
        let owner = server.owner().await;
        let page = owner.ok("site_add_page", json!({ "title": "Tea" })).await;
        let inserted = json!({ "parentId": page["rootNodeId"], "html": "<h1>Hello</h1>" });
        let heading = owner.ok("site_insert_html", inserted).await["nodeIds"][0].take();
        let page = page["pageId"].clone();
        let mut panel = Panel { site, server, owner, provider, provider_id: Value::Null, page, heading };
        panel.set_up("openai", json!({})).await;
        panel
    }

    async fn set_up(&mut self, kind: &str, more: Value) {
        let url = format!("{}/{kind}", self.provider.url);
        let usual =
            json!({ "providerId": self.provider_id, "kind": kind, "baseUrl": url, "key": KEY, "model": "small" });
        self.provider_id = self.owner.ok("provider_save", with(usual, more)).await["providerId"].take();
    }

    fn retitling(&self, words: &'static str, title: &str) -> Says {
        says(words).calling("site_update_node_props", json!({ "nodeId": self.heading, "patch": { "text": title } }))
    }

    async fn html(&self) -> String {
        text(&self.owner.ok("site_read_document", json!({ "documentId": self.page })).await["html"])
    }

    /// Plays a whole turn as the owner.
    async fn turn(&self, script: impl IntoIterator<Item = Says>, more: Value) -> Turn {
        self.provider.will(script);
        Turn::start(&self.owner, more).await.ended(&self.owner).await
    }
}

fn with(mut usual: Value, more: Value) -> Value {
    usual.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    usual
}

async fn act(browser: &Browser, action: &str, body: Value) -> Reply {
    Reply::to(browser.request(Method::POST, &format!("/api/v1/agent/{action}")).json(&body)).await
}

struct Turn {
    /// `{conversationId}`.
    named: Value,
    run: Value,
    parts: Vec<Value>,
}

impl Turn {
    async fn start(browser: &Browser, more: Value) -> Turn {
        let mut started = act(browser, "turn", with(json!({ "text": "Change the heading" }), more)).await.ok();
        Turn {
            named: json!({ "conversationId": started["conversationId"] }),
            run: started["runId"].take(),
            parts: vec![],
        }
    }

    async fn until(mut self, browser: &Browser, is_there: impl Fn(&Turn, bool) -> bool) -> Turn {
        eventually("the turn to get there", async || {
            let read = browser.ok("conversation_get", self.named.clone()).await;
            let own = read["parts"].as_array().unwrap().iter().filter(|placed| placed["runId"] == self.run);
            self.parts = own.map(|placed| placed["part"].clone()).collect();
            is_there(&self, read["running"] == true).then_some(())
        })
        .await;
        self
    }

    async fn ended(self, browser: &Browser) -> Turn {
        self.until(browser, |_, is_running| !is_running).await
    }

    async fn has_said(self, browser: &Browser, words: &str) -> Turn {
        self.until(browser, |turn, _| turn.all("text", "text").contains(&words.into())).await
    }

    /// One field of each part of a kind.
    fn all(&self, kind: &str, field: &str) -> Vec<Value> {
        self.parts.iter().filter(|part| part["kind"] == kind).map(|part| part[field].clone()).collect()
    }

    fn end(&self) -> &Value {
        self.parts.last().unwrap()
    }

    #[track_caller]
    fn failed_with(&self, words: &str) {
        assert_eq!(self.end()["ending"], "failed", "{:?}", self.parts);
        crate::harness::assert_contains(&self.end()["message"], words);
    }
}
