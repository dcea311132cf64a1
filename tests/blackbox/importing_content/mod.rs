//! Importing WordPress exports, Markdown folders and tables, and exporting a collection.

mod markdown;
mod tables;
mod wordpress;

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Server, Site};

fn save(site: &Site, name: &str, content: impl AsRef<[u8]>) {
    fs::write(site.folder.path().join(name), content).unwrap();
}

fn import_file(site: &Site, name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    save(site, name, content);
    serde_json::from_str(&site.ok(&[&["import", name, "--json"], flags].concat())).unwrap()
}

fn refusal(site: &Site, name: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> String {
    save(site, name, content);
    site.fails(&[&["import", name], flags].concat())
}

fn entry(site: &Site, name: &str) -> Value {
    site.call("content_get_document", json!({ "documentId": name }))
}

async fn assert_redirects(server: &Server, from: &str, to: &str) {
    let reply = server.get(from).await;
    assert_eq!(reply.status, 301, "{from}");
    assert!(reply.header("location").ends_with(to), "{from} leads to {}", reply.header("location"));
}
