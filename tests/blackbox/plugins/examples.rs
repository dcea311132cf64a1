//! The plugins under `examples/plugins`.

use std::fs;

use serde_json::{Value, json};

use super::{Mock, Page, install, set_secret, until};
use crate::harness::{Server, Site, assert_contains, text};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/plugins");

#[tokio::test]
async fn the_table_of_contents_follows_the_headings() {
    let site = Site::new();
    let (page, server) = (Page::add(&site, "Guide"), site.serve());
    let client = server.client(&site.agent());
    site.ok(&["plugin", "install", &format!("{EXAMPLES}/table-of-contents"), "--yes"]);
    let html = r#"<h2 id="tea">Tea &amp; <b>cake</b></h2><h2>Soup</h2>"#;
    let soup = text(&client.ok("site_insert_html", json!({ "parentId": page.root, "html": html })).await["nodeIds"][1]);
    assert!(client.mcp("add_table_of_contents", json!({ "pageId": page.id })).await["nodeId"].is_string());
    until("the list is made", async || page.html(&client).await.contains("Soup</a>")).await;
    let html = page.html(&client).await;
    for part in ["href=\"#tea\"", "Tea &amp; cake</a>", &format!("id=\"section-{soup}\"")] {
        assert_contains(&html, part);
    }

    client.ok("site_update_node_props", json!({ "nodeId": soup, "patch": { "text": "Stew" } })).await;
    until("the list follows", async || page.html(&client).await.contains("Stew</a>")).await;
    client.call("add_table_of_contents", json!({ "pageId": page.id })).await.refusal(409, "conflict");
}

#[tokio::test]
async fn site_watch_reports_a_publication_and_a_newly_broken_link() {
    let (site, channel) = (Site::new(), Mock::start().await);
    let read = |file: &str| fs::read_to_string(format!("{EXAMPLES}/site-watch/{file}")).unwrap();
    let mut manifest: Value = serde_json::from_str(&read("plugin.json")).unwrap();
    (manifest["hosts"], manifest["schedules"][0]["every"]) = (json!([channel.host()]), json!("1s"));
    install(&site, manifest, &read("main.js"));
    set_secret(&site, "site-watch", "webhookUrl", &channel.url("/hook"));
    let server = Server::start(site.serve_command(&["--allow-host", "127.0.0.1"]));
    let client = server.client(&site.agent());

    for (title, link) in [("<!channel>", "/gone"), ("Menu", "/lost")] {
        client.ok("site_add_page", json!({ "title": title, "html": format!(r#"<a href="{link}">Go</a>"#) })).await;
        client.ok("site_publish", json!({})).await;
        until(link, async || channel.received().concat().contains(link)).await;
    }
    let messages = channel.received().concat();
    assert_contains(&messages, r"Daybook: Agent published\n• &lt;!channel&gt;");
    assert_eq!(messages.matches("/gone").count(), 1, "{messages}");
}

#[tokio::test]
async fn the_guide_s_first_plugin_works_as_printed() {
    let guide = include_str!("../../../docs/plugins.md");
    let block = |language: &str| guide.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let site = Site::new();
    super::install(&site, serde_json::from_str(block("json")).unwrap(), block("js"));
    let html = r#"<img src="/a.png" alt="" loading="eager"><img src="/b.png" alt="">"#;
    let page = site.call("site_add_page", json!({ "title": "Photos", "html": html }));
    let _server = site.serve();
    let read = || site.call("site_read_document", json!({ "documentId": page["pageId"] }))["html"].to_string();
    until("the image is lazy", async || read().contains("lazy")).await;
    assert_contains(read(), "eager");
}
