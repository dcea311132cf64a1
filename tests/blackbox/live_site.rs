//! What visitors get over HTTP.

use std::io::Read;

use reqwest::Method;
use serde_json::json;

use crate::harness::{Reply, Server, Site, assert_contains};

async fn serve_a_page(site: &Site) -> Server {
    let server = site.serve();
    site.call("site_add_page", json!({ "title": "Tea", "html": "<style>h1 { color: green }</style><h1>Tea</h1>" }));
    site.call("site_publish", json!({}));
    // Being ready includes having caught up with other processes.
    assert_eq!(server.get("/readyz").await.status, 200);
    server
}

#[tokio::test]
async fn a_page_cannot_run_script_and_its_stylesheet_is_immutable() {
    let site = Site::new();
    let server = serve_a_page(&site).await;
    let page = server.get("/tea").await;
    assert_contains(page.text(), "<h1>Tea</h1>");
    assert_contains(page.header("content-security-policy"), "script-src 'none'");
    assert_eq!(page.header("x-content-type-options"), "nosniff");

    let link = page.text().split('"').find(|part| part.ends_with(".css")).unwrap();
    let stylesheet = server.get(link.trim_start_matches(&server.url)).await;
    assert_contains(stylesheet.text(), "green");
    assert_contains(stylesheet.header("cache-control"), "immutable");
    assert_eq!(stylesheet.header("access-control-allow-origin"), "*");
}

#[tokio::test]
async fn a_page_is_sent_again_only_once_a_change_is_published() {
    let site = Site::new();
    let server = serve_a_page(&site).await;
    let (agent, page) = (server.client(&site.agent()), server.get("/tea").await);
    let held = format!("\"other\", {}", page.header("etag"));
    let ask_again = async || Reply::to(server.request(Method::GET, "/tea").header("if-none-match", &held)).await;

    agent.ok("site_update_page", json!({ "pageId": "tea", "title": "Chai" })).await;
    let unchanged = ask_again().await;
    assert_eq!((unchanged.status, unchanged.text(), unchanged.header("etag")), (304, "", page.header("etag")));
    agent.ok("site_publish", json!({})).await;
    assert_contains(ask_again().await.text(), "<title>Chai");
}

#[tokio::test]
async fn a_visitor_gets_the_encoding_that_it_prefers() {
    let site = Site::new();
    let server = serve_a_page(&site).await;
    let plain = server.get("/tea").await;
    for (accepted, expected) in [
        ("gzip, deflate, br", "br"),
        ("GZIP", "gzip"),
        ("br;q=0.5, gzip", "gzip"),
        ("*, br;q=0", "gzip"),
        ("gzip;q=0, zstd", ""),
    ] {
        let reply = Reply::to(server.request(Method::GET, "/tea").header("accept-encoding", accepted)).await;
        assert_eq!(
            (reply.header("content-encoding"), reply.header("vary")),
            (expected, "accept-encoding"),
            "{accepted}"
        );
        let decoder: Box<dyn Read> = match expected {
            "br" => Box::new(brotli::Decompressor::new(&reply.body[..], 4096)),
            "gzip" => Box::new(flate2::read::GzDecoder::new(&reply.body[..])),
            _ => Box::new(&reply.body[..]),
        };
        assert_eq!(std::io::read_to_string(decoder).unwrap(), plain.text());
    }
}

#[tokio::test]
async fn other_methods_and_addresses_get_their_own_answers() {
    let site = Site::new();
    let server = serve_a_page(&site).await;
    let head = Reply::to(server.request(Method::HEAD, "/tea")).await;
    assert_eq!((head.status, head.text()), (200, ""));
    assert_eq!(head.header("content-length"), server.get("/tea").await.body.len().to_string());
    Reply::to(server.request(Method::POST, "/tea")).await.refusal(405, "invalid_input");

    let moved = server.get("/tea/?from=mail").await;
    assert_eq!((moved.status, moved.header("location")), (301, &*format!("{}/tea?from=mail", server.url)));
    for path in ["/coffee", "/%ff%00", "/..%2fdaybook.sqlite"] {
        let missing = server.get(path).await;
        assert_eq!((missing.status, missing.header("content-type")), (404, "text/html; charset=utf-8"), "{path}");
    }
}
