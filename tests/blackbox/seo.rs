//! What crawlers, feed readers and old links get.

use serde_json::json;

use crate::harness::{Reply, Site, assert_contains};

#[tokio::test]
async fn the_sitemap_and_feeds_follow_each_publication() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    agent.ok("update_site_settings", json!({ "name": "Tea & Co", "language": "en", "locales": ["de"] })).await;
    agent.ok("site_add_page", json!({ "title": "Home", "slug": "index" })).await;
    agent.ok("site_add_page", json!({ "title": "Thanks" })).await;
    agent.ok("site_update_page", json!({ "pageId": "thanks", "robots": "noindex" })).await;
    agent.ok("site_publish", json!({})).await;
    assert_eq!(server.get("/sitemap.xml").await.text().matches("<url>").count(), 1);
    assert!(!server.get("/").await.text().contains("feed.xml"));

    let publish = async |fields| {
        agent
            .ok("content_create_document", json!({ "collection": "posts", "fields": fields, "status": "published" }))
            .await
    };
    let post = publish(json!({ "title": "1 < 2", "slug": "tea", "body": "*Hot* ]]>" })).await;
    publish(json!({ "title": "Tee", "locale": "de", "translationOf": post["documentId"] })).await;

    let sitemap = server.get("/sitemap.xml").await;
    assert_contains(sitemap.text(), &format!("<loc>{}/blog/tea</loc>", server.url));
    assert_eq!(sitemap.text().matches(&format!("hreflang=\"de\" href=\"{}/de/blog/tee\"", server.url)).count(), 2);
    assert_contains(server.get("/robots.txt").await.text(), &format!("Sitemap: {}/sitemap.xml", server.url));
    assert_contains(server.get("/").await.text(), "/blog/feed.xml\"");
    let feed = server.get("/blog/feed.xml").await;
    assert_contains(feed.header("content-type"), "application/atom+xml");
    assert_contains(feed.text(), "<title>1 &lt; 2</title>");
    assert_contains(feed.text(), "&lt;em&gt;Hot&lt;/em&gt;");
    assert!(!feed.text().contains("Tee") && server.get("/de/blog/feed.xml").await.text().contains("Tee"));

    agent.ok("content_set_document_status", json!({ "documentId": post["documentId"], "status": "unpublished" })).await;
    for path in ["/sitemap.xml", "/blog/feed.xml"] {
        assert!(!server.get(path).await.text().contains("/blog/tea"), "{path}");
    }
}

#[tokio::test]
async fn a_redirect_keeps_the_query() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    agent.ok("redirect_set", json!({ "from": "/old", "to": "/new?a=1#top" })).await;
    agent.ok("site_publish", json!({})).await;
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none()).build().unwrap();
    for prefix in ["", "/api/v1/pages"] {
        let query = if prefix.is_empty() { "utm=x" } else { "draft=false" };
        let reply = Reply::to(client.get(format!("{}{prefix}/old?{query}", server.url))).await;
        assert_eq!(
            (reply.status, reply.header("location")),
            (301, &*format!("{}{prefix}/new?a=1&{query}#top", server.url))
        );
    }
}
