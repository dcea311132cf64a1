//! Redirects, by hand and from publishing, and the site's settings.

use daybook_domain::{Code, SiteUrl};
use daybook_projections::live_site::LiveSite;
use serde_json::{Value, json};

use crate::harness::{Client, TestSite, URL, text};

/// The status, and for a redirect where it leads.
fn visit(site: &TestSite, path: &str) -> String {
    let served = LiveSite::new().get(&site.catalog.log().state(), &SiteUrl::new(URL), path);
    format!("{} {}", served.status, served.location.as_deref().unwrap_or_default().trim_start_matches(URL))
        .trim()
        .into()
}

async fn publish_page(client: &Client, slug: &str) -> String {
    let page = client.ok("site_add_page", json!({ "title": slug, "slug": slug })).await;
    client.ok("site_publish", json!({})).await;
    text(&page["pageId"])
}

async fn rename(client: &Client, id: &str, slug: &str) -> Value {
    client.ok("site_update_page", json!({ "pageId": id, "slug": slug })).await;
    client.ok("site_publish", json!({})).await
}

async fn publish_post(client: &Client, fields: Value) -> String {
    let arguments = json!({ "collection": "posts", "fields": fields, "status": "published" });
    text(&client.ok("content_create_document", arguments).await["documentId"])
}

async fn rename_post(client: &Client, id: &str, slug: &str) {
    client.ok("content_set_document_fields", json!({ "documentId": id, "fields": { "slug": slug } })).await;
    client.ok("content_set_document_status", json!({ "documentId": id, "status": "published" })).await;
}

#[tokio::test]
async fn a_page_that_is_renamed_and_renamed_back_redirects_once() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let id = publish_page(&agent, "tea").await;
    rename(&agent, &id, "chai").await;
    assert_eq!(visit(&site, "/tea"), "301 /chai");
    rename(&agent, &id, "茶").await;
    assert_eq!(visit(&site, "/tea/"), "301 /%E8%8C%B6");
    rename(&agent, &id, "tea").await;
    assert_eq!(
        [visit(&site, "/tea"), visit(&site, "/chai"), visit(&site, "/%E8%8C%B6")],
        ["200", "301 /tea", "301 /tea"]
    );
    assert_eq!(agent.ok("redirect_list", json!({})).await["redirects"].as_array().unwrap().len(), 2);

    publish_page(&agent, "chai").await;
    assert_eq!(visit(&site, "/chai"), "200");
    agent.ok("site_unpublish", json!({ "documentIds": [id] })).await;
    assert_eq!(visit(&site, "/%E8%8C%B6"), "404");
    site.finish().await;
}

#[tokio::test]
async fn an_author_redirects_their_entry_without_rights_to_pages() {
    let site = TestSite::new().await;
    let capabilities = ["ai.tools.write", "content.read", "content.create", "content.edit.own", "content.publish.own"];
    let author = site.connector(json!({ "label": "Author", "capabilities": capabilities })).await;
    let id = publish_post(&author, json!({ "title": "First" })).await;
    rename_post(&author, &id, "second").await;
    assert_eq!(visit(&site, "/blog/first"), "301 /blog/second");
    rename_post(&author, &id, "first").await;
    assert_eq!(visit(&site, "/blog/second"), "301 /blog/first");
    assert_eq!(author.refused("redirect_set", json!({ "from": "/a", "to": "/b" })).await.code, Code::Forbidden);
    site.finish().await;
}

#[tokio::test]
async fn one_redirect_follows_a_whole_collection() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let id = publish_post(&agent, json!({ "title": "Tea" })).await;
    publish_post(&agent, json!({ "title": "Tee", "locale": "de" })).await;
    agent.ok("content_set_collection", json!({ "slug": "posts", "routeBase": "/news", "publish": true })).await;
    assert_eq!(agent.ok("redirect_list", json!({})).await["redirects"][0]["to"], "/news/*");
    rename_post(&agent, &id, "chai").await;
    let visits = ["/blog/tea", "/de/blog/tee", "/blog/never"].map(|path| visit(&site, path));
    assert_eq!(visits, ["301 /news/chai", "301 /de/news/tee", "404"]);
    site.finish().await;
}

#[tokio::test]
async fn going_back_in_time_leaves_automatic_redirects_up() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let id = publish_page(&agent, "tea").await;
    let before = site.last_effect();
    let published = rename(&agent, &id, "chai").await;
    agent.ok("history_revert", json!({ "seqs": [published["seq"]] })).await;
    agent.ok("restore_snapshot", json!({ "seq": before })).await;
    assert_eq!(agent.ok("redirect_list", json!({})).await["redirects"][0]["state"], "published");
    rename(&agent, &id, "chai").await;
    assert_eq!(visit(&site, "/tea"), "301 /chai");

    agent.ok("redirect_set", json!({ "from": "/tea", "remove": true })).await;
    assert_eq!(visit(&site, "/tea"), "404");
    site.finish().await;
}

#[tokio::test]
async fn redirects_by_hand_are_drafts_and_never_chain_loop_or_shadow() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    publish_page(&agent, "menu").await;
    for (from, to, status) in
        [("/a", "/b", 301), ("b/", "/menu#tea", 302), ("/old/*", "https://example.org/new/*", 308)]
    {
        agent.ok("redirect_set", json!({ "from": from, "to": to, "status": status })).await;
    }
    let shadowing = agent.ok("redirect_set", json!({ "from": format!("{URL}/menu"), "to": "/elsewhere" })).await;
    assert!(text(&shadowing["warnings"][0]).contains("is live at /menu"));
    assert_eq!(visit(&site, "/a"), "404");
    agent.ok("site_publish", json!({})).await;
    let visits = ["/a", "/old/x/y", "/menu"].map(|path| visit(&site, path));
    assert_eq!(visits, ["302 /menu#tea", "308 https://example.org/new/x/y", "200"]);

    for (from, to, cause) in [
        ("/b", "/a", "loop"),
        ("/c", "/c/", "loop"),
        ("/c/*", "/c/d/*", "loop"),
        ("/admin/x", "/a", "reserved"),
        ("/c?p=one", "/a", "`from`"),
        ("/?p=1", "/?p=1", "loop"),
        ("/admin?p=1", "/a", "reserved"),
        ("/c", "javascript:go()", "`to`"),
        ("/c", "//example.org", "`to`"),
        ("/c", "/\\example.org", "`to`"),
        ("/c", "/a\r\nSet-Cookie: a=b", "`to`"),
    ] {
        let refusal = agent.refused("redirect_set", json!({ "from": from, "to": to })).await;
        assert!(refusal.message.contains(cause), "{from} to {to}: {refusal}");
    }
    site.finish().await;
}

#[tokio::test]
async fn settings_are_checked_and_wait_to_be_published() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    agent.ok("update_site_settings", json!({ "name": "Tea House", "language": "en", "locales": ["de"] })).await;
    let settings = agent.ok("site_settings", json!({})).await;
    assert_eq!([&settings["name"], &settings["status"], &settings["locales"][0]], ["Tea House", "changed", "de"]);
    for (arguments, cause) in [
        (json!({ "language": "de" }), "twice"),
        (json!({ "locales": ["api"] }), "`locales`"),
        (json!({ "timeZone": "Mars/Olympus" }), "`timeZone`"),
        (json!({ "unset": ["name"] }), "unset"),
        (json!({ "smtpPassword": "x" }), "smtpPassword"),
    ] {
        assert!(agent.refused("update_site_settings", arguments).await.message.contains(cause), "{cause}");
    }
    agent.ok("site_publish", json!({})).await;
    assert_eq!(agent.ok("site_settings", json!({})).await["status"], "published");
    site.finish().await;
}

#[tokio::test]
async fn a_page_that_is_renamed_while_offline_redirects_once_it_is_back() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let id = publish_page(&agent, "tea").await;
    for tool in ["site_unpublish", "site_publish", "site_unpublish"] {
        agent.ok(tool, json!({ "documentIds": [id] })).await;
        assert_eq!(agent.ok("redirect_list", json!({})).await["redirects"], json!([]));
    }
    assert_eq!(visit(&site, "/tea"), "404");
    rename(&agent, &id, "chai").await;
    assert_eq!(visit(&site, "/tea"), "301 /chai");
    site.finish().await;
}

#[tokio::test]
async fn the_pages_of_tags_redirect_when_their_route_changes() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    publish_post(&agent, json!({ "title": "Tea", "tags": ["Green"] })).await;
    publish_post(&agent, json!({ "title": "Tee", "tags": ["Green"], "locale": "de" })).await;
    let route = async |base: &str| {
        let fields = json!([{ "name": "tags", "type": "multiSelect", "routeBase": base }]);
        agent.ok("content_set_collection", json!({ "slug": "posts", "fields": fields, "publish": true })).await
    };
    route("/tag").await;
    let visits = ["/blog/tag/green", "/de/blog/tag/green"].map(|path| visit(&site, path));
    assert_eq!(visits, ["301 /tag/green", "301 /de/tag/green"]);
    route("/blog/tag").await;
    let visits = ["/tag/green", "/blog/tag/green", "/blog/tag/never"].map(|path| visit(&site, path));
    assert_eq!(visits, ["301 /blog/tag/green", "200", "404"]);
    site.finish().await;
}
