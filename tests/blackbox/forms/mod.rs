//! Forms and reviews, as a visitor's browser sends them.

mod notices;
mod posting;
mod reviews;
mod webhook;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Reply, Server, Site};

const CONTACT: &str = r#"<form data-collection="messages">
    <label>Name <input name="name" required></label>
    <label>Email <input name="email" type="email" required></label>
    <textarea name="message" maxlength="60"></textarea>
    <select name="topic"><option>Bread</option><option value="cake">Cakes</option></select>
    <label><input type="checkbox" name="news"> Send me news</label>
    <input type="hidden" name="source" value="{{ page.slug }}">
    <button>Send</button></form>"#;
const ADA: [(&str, &str); 3] = [("name", "Ada"), ("email", "ada@example.test"), ("message", "Two loaves")];

fn publish_page(site: &Site, slug: &str, html: &str) -> Value {
    let page = site.call("site_add_page", json!({ "title": slug, "slug": slug, "html": html }));
    site.call("site_publish", json!({ "documentIds": [page["pageId"]] }));
    page
}

/// Where each form of a page posts.
async fn actions(server: &Server, path: &str) -> Vec<String> {
    let page = server.get(path).await;
    let actions = page.text().split(" action=\"").skip(1).filter_map(|rest| rest.split(['"', '#']).next());
    actions.map(str::to_owned).collect()
}

async fn action(server: &Server, path: &str) -> String {
    actions(server, path).await.remove(0)
}

async fn post(server: &Server, action: &str, fields: &[(&str, &str)]) -> Reply {
    post_from("203.0.113.9", server, action, fields).await
}

/// As from a sandboxed page, through the operator's proxy.
async fn post_from(address: &str, server: &Server, action: &str, fields: &[(&str, &str)]) -> Reply {
    let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let request = server.request(Method::POST, action).header("content-type", "application/x-www-form-urlencoded");
    Reply::to(request.header("origin", "null").header("x-forwarded-for", address).body(body)).await
}

fn submissions(site: &Site) -> Vec<Value> {
    let inbox = site.call("form_inbox", json!({}));
    inbox["submissions"].as_array().unwrap().iter().map(|submission| submission["fields"].clone()).collect()
}
