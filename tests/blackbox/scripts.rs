//! How scripts and the pages that load them are served.

use reqwest::Method;
use serde_json::json;

use crate::harness::{Reply, Server, Site, assert_contains};

fn sources(page: &Reply) -> Vec<&str> {
    page.text().split("<script src=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
}

#[tokio::test]
async fn only_a_page_with_a_live_script_may_run_one_and_it_is_sandboxed() {
    let site = Site::new();
    let (token, server) = (site.agent(), site.serve());
    let agent = server.client(&token);
    for title in ["Shop", "About"] {
        agent.ok("site_add_page", json!({ "title": title })).await;
    }
    agent.ok("site_publish", json!({})).await;
    let outside = json!({ "name": "z-library.js", "src": "https://cdn.example/z.js", "pages": ["shop"] });
    agent.ok("site_write_code_asset", outside).await;
    agent.ok("site_write_code_asset", json!({ "name": "cart.js", "code": "first()", "pages": ["shop"] })).await;
    assert!(sources(&server.get("/shop").await).is_empty());

    agent.ok("site_publish", json!({})).await;
    agent.ok("site_write_code_asset", json!({ "name": "cart.js", "code": "second()" })).await;
    let (shop, about) = (server.get("/shop").await, server.get("/about").await);
    let policy = shop.header("content-security-policy");
    assert!(policy.starts_with("sandbox allow-scripts") && !policy.contains("same-origin"), "{policy}");
    assert!(sources(&about).is_empty());
    assert_contains(about.header("content-security-policy"), "script-src 'none'");
    assert_eq!(sources(&shop)[0], "https://cdn.example/z.js");
    let script = server.get(sources(&shop)[1]).await;
    assert_eq!((script.text(), script.header("content-type")), ("first()", "text/javascript; charset=utf-8"));
    assert_contains(script.header("cache-control"), "immutable");

    agent.ok("site_publish", json!({})).await;
    let republished = server.get("/shop").await;
    assert_ne!(sources(&republished)[1], sources(&shop)[1]);
    assert_eq!(server.get(sources(&republished)[1]).await.text(), "second()");
}

#[tokio::test]
async fn an_admin_host_lifts_the_sandbox_and_serves_no_page() {
    let site = Site::new();
    site.call("site_add_page", json!({ "title": "Shop" }));
    site.call("site_write_code_asset", json!({ "name": "cart.js", "code": "go()" }));
    site.call("site_publish", json!({}));
    let flags = |admin| ["--url", "https://example.test", "--admin-url", admin];
    let server = Server::start(site.serve_command(&flags("https://admin.example.test")));

    let on = |host| Reply::to(server.request(Method::GET, "/shop?a=1").header("host", host));
    assert_eq!(on("example.test").await.header("content-security-policy"), "object-src 'none'; base-uri 'none'");
    assert_eq!(on("Admin.example.test:443").await.header("location"), "https://example.test/shop?a=1");
    let same_host = [&["call", "get_context"][..], &flags("https://example.test:8443")].concat();
    assert_contains(site.fails(&same_host), "another host name");
}
