//! Plugins, each a real child process of a real server.

mod added_tools;
mod delivery;
mod examples;
mod installing;
mod sandbox;
pub mod witness;

use std::{
    fs,
    sync::{Arc, Mutex},
};

use axum::{
    extract::Request,
    response::{IntoResponse, Redirect},
};
use serde_json::{Value, json};

use crate::harness::{Client, Finished, Site, machine::eventually, text};

const EDITING: [&str; 3] = ["site.read", "site.content.edit", "site.structure.edit"];

/// Writes a plugin's folder and gives its name. It may edit pages, unless `manifest` says otherwise.
fn write(site: &Site, manifest: Value, code: &str) -> String {
    let mut whole = json!({ "name": "helper", "version": "1", "capabilities": EDITING });
    whole.as_object_mut().unwrap().extend(manifest.as_object().unwrap().clone());
    let folder = site.folder.path().join(text(&whole["name"]));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("plugin.json"), whole.to_string()).unwrap();
    fs::write(folder.join("main.js"), code).unwrap();
    text(&whole["name"])
}

/// Gives the plugin's id.
#[track_caller]
fn install(site: &Site, manifest: Value, code: &str) -> String {
    site.ok(&["plugin", "install", &write(site, manifest, code), "--yes"]).trim().to_owned()
}

/// Installs a plugin whose one tool, `probe`, has this body.
#[track_caller]
fn install_probe(site: &Site, mut manifest: Value, body: &str) {
    let schema = json!({ "type": "object", "properties": { "text": { "type": "string" } } });
    manifest["tools"] = json!([{ "name": "probe", "description": "Probes.", "writes": true, "inputSchema": schema }]);
    install(site, manifest, &format!("export const tools = {{ async probe({{ text }}, cms) {{ {body} }} }};"));
}

fn set_secret(site: &Site, plugin: &str, key: &str, value: &str) {
    Finished::of(&mut site.command(&["plugin", "settings", plugin, key]), value).ok();
}

fn details(site: &Site, name: &str) -> Value {
    site.call("plugin_list", json!({ "name": name }))["plugins"][0].take()
}

async fn until(what: &str, holds: impl AsyncFn() -> bool) {
    eventually(what, async || holds().await.then_some(())).await;
}

struct Page {
    id: String,
    root: String,
}

impl Page {
    fn add(site: &Site, title: &str) -> Page {
        let added = site.call("site_add_page", json!({ "title": title }));
        Page { id: text(&added["pageId"]), root: text(&added["rootNodeId"]) }
    }

    /// JavaScript that adds a paragraph, whose text is that of a template literal.
    fn appending(&self, text: &str) -> String {
        format!("cms.call('site_insert_html', {{ parentId: '{}', html: `<p>{text}</p>` }})", self.root)
    }

    async fn html(&self, client: &Client) -> String {
        text(&client.ok("site_read_document", json!({ "documentId": self.id })).await["html"])
    }

    async fn paragraphs(&self, client: &Client) -> Vec<String> {
        let html = self.html(client).await;
        html.split("<p ").skip(1).map(|rest| rest.split(['>', '<']).nth(1).unwrap().to_owned()).collect()
    }

    /// Its paragraphs, once this one is among them.
    async fn once_it_has(&self, client: &Client, paragraph: &str) -> Vec<String> {
        until(paragraph, async || self.paragraphs(client).await.iter().any(|found| found == paragraph)).await;
        self.paragraphs(client).await
    }
}

/// A server on loopback that keeps what it is sent. `/to/URL` redirects, and `/hold` does not answer the first time.
struct Mock {
    port: u16,
    received: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    async fn start() -> Mock {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock = Mock { port: listener.local_addr().unwrap().port(), received: Arc::default() };
        let received = mock.received.clone();
        let answer = async move |request: Request| {
            let (head, body) = request.into_parts();
            let body = axum::body::to_bytes(body, 1 << 20).await.unwrap();
            let key = head.headers.get("x-key").map_or("", |key| key.to_str().unwrap());
            let line = format!("{} {} {key} {}", head.method, head.uri.path(), str::from_utf8(&body).unwrap());
            let is_first = !received.lock().unwrap().contains(&line);
            received.lock().unwrap().push(line);
            if is_first && head.uri.path() == "/hold" {
                std::future::pending::<()>().await;
            }
            match head.uri.path().strip_prefix("/to/") {
                Some(url) => Redirect::temporary(url).into_response(),
                None => axum::Json(json!({ "heard": key })).into_response(),
            }
        };
        tokio::spawn(async { axum::serve(listener, axum::Router::new().fallback(answer)).await });
        mock
    }

    fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host())
    }

    fn received(&self) -> Vec<String> {
        self.received.lock().unwrap().clone()
    }
}
