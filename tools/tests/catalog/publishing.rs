//! What goes live, and what visitors then get.

use std::{io::Read, sync::Arc};

use daybook_domain::{Code, SiteUrl};
use daybook_projections::live_site::{LiveSite, Served};
use serde_json::{Value, json};

use crate::harness::{Client, TestSite, URL, text};

struct Visitor<'a>(&'a TestSite, LiveSite);

impl Visitor<'_> {
    fn of(site: &TestSite) -> Visitor<'_> {
        Visitor(site, LiveSite::new())
    }

    fn get(&self, path: &str) -> Arc<Served> {
        self.1.get(&self.0.catalog.log().state(), &SiteUrl::new(URL), path)
    }

    fn body(&self, path: &str) -> String {
        String::from_utf8(self.get(path).identity().into()).unwrap()
    }

    fn stylesheet_of(&self, path: &str) -> String {
        self.body(path).split('"').find(|part| part.starts_with("/_assets/")).unwrap().to_owned()
    }
}

async fn add_page(client: &Client, slug: &str, html: &str) -> Value {
    client.ok("site_add_page", json!({ "title": slug, "slug": slug, "html": html })).await
}

async fn publish(client: &Client) -> Value {
    client.ok("site_publish", json!({})).await
}

fn titles(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|document| text(&document["title"])).collect()
}

#[tokio::test]
async fn a_published_page_is_clean_html_with_only_the_authors_css() {
    let site = TestSite::new().await;
    let (agent, visitor) = (site.agent().await, Visitor::of(&site));
    add_page(&agent, "index", "<h2 class=\"a\">Tea &amp; cake</h2>").await;
    agent
        .ok(
            "site_update_page",
            json!({ "pageId": "index", "seoTitle": "</title>", "description": "\"Hi\"", "lang": "en" }),
        )
        .await;
    agent.ok("site_apply_css", json!({ "css": "@layer site{h2{margin-top:40px}}" })).await;
    assert_eq!(visitor.get("/").status, 404);

    assert_eq!(publish(&agent).await["published"][0]["url"], format!("{URL}/"));
    let href = visitor.stylesheet_of("/");
    assert_eq!(
        visitor.body("/"),
        format!(
            "<!doctype html>\n<html lang=\"en\"><head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>&lt;/title&gt;</title>\n\
             <meta name=\"description\" content=\"&quot;Hi&quot;\">\n\
             <meta property=\"og:title\" content=\"&lt;/title&gt;\">\n\
             <meta property=\"og:description\" content=\"&quot;Hi&quot;\">\n\
             <meta property=\"og:type\" content=\"website\">\n<meta property=\"og:url\" content=\"{URL}/\">\n\
             <meta property=\"og:site_name\" content=\"My site\">\n<meta name=\"twitter:card\" content=\"summary\">\n\
             <link rel=\"canonical\" href=\"{URL}/\">\n<link rel=\"stylesheet\" href=\"{href}\">\n\
             </head><body><h2 class=\"a\">Tea &amp; cake</h2></body></html>"
        )
    );
    assert_eq!(visitor.body(&href), "@layer site {\n  h2 {\n    margin-top: 40px;\n  }\n}\n");
    assert!(visitor.get(&href).cache_control.contains("immutable"));
    assert!(visitor.get("/").content_security_policy.contains("script-src 'none'"));

    let (page, mut unzipped, mut unbrotlied) = (visitor.get("/"), Vec::new(), Vec::new());
    flate2::read::GzDecoder::new(&page.gzip()[..]).read_to_end(&mut unzipped).unwrap();
    brotli::Decompressor::new(&page.brotli()[..], 4096).read_to_end(&mut unbrotlied).unwrap();
    assert!(page.identity() == unzipped && unzipped == unbrotlied);
    site.finish().await;
}

#[tokio::test]
async fn drafts_never_show_and_move_no_etag() {
    let site = TestSite::new().await;
    let (agent, visitor) = (site.agent().await, Visitor::of(&site));
    let page = add_page(&agent, "tea", "<style>p{top:0}</style><p>Tea</p>").await;
    publish(&agent).await;
    let (before, href) = (visitor.get("/tea"), visitor.stylesheet_of("/tea"));

    agent.ok("site_update_page", json!({ "pageId": "tea", "title": "MARKER", "slug": "marker" })).await;
    agent
        .ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": "<style>.MARKER{}</style>MARKER" }))
        .await;
    add_page(&site.owner(), "other", "").await;
    publish(&site.owner()).await;

    assert!(Arc::ptr_eq(&before, &visitor.get("/tea")), "an unrelated publication rendered the page again");
    let newcomer = Visitor::of(&site);
    assert_eq!(newcomer.get("/tea").etag, before.etag);
    assert_eq!(newcomer.get("/marker").status, 404);
    assert!(["/tea", "/other", &href].iter().all(|path| !newcomer.body(path).contains("MARKER")));
}

#[tokio::test]
async fn by_default_a_caller_publishes_its_own_work_and_what_that_needs() {
    let site = TestSite::new().await;
    let (agent, owner, visitor) = (site.agent().await, site.owner(), Visitor::of(&site));
    add_page(&owner, "theirs", "<style>p{top:0}</style>").await;
    add_page(&agent, "mine", "<p>Hi</p>").await;
    agent.ok("site_read_styles", json!({})).await;
    let first = publish(&agent).await;
    assert_eq!(
        (titles(&first["published"]), titles(&first["left"])),
        (vec!["mine".into(), "site".into()], vec!["theirs".into()])
    );

    owner.ok("site_apply_css", json!({ "css": "p{top:9px}" })).await;
    add_page(&agent, "next", "").await;
    let second = agent.ok("site_publish", json!({ "documentIds": ["next"] })).await;
    assert_eq!((titles(&second["published"]), titles(&second["left"])), (vec!["next".into()], vec!["site".into()]));
    assert!(!visitor.body(&visitor.stylesheet_of("/next")).contains("9px"));

    assert_eq!(owner.ok("site_publish", json!({ "all": true })).await["publishedCount"], 2);
    assert!(visitor.body(&visitor.stylesheet_of("/next")).contains("9px"));
    site.finish().await;
}

#[tokio::test]
async fn a_change_made_after_the_callers_base_does_not_go_live_unseen() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let page = add_page(&agent, "tea", "").await;
    site.owner().ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": "<h1>Half-ty</h1>" })).await;
    assert_eq!(agent.refused("site_publish", json!({ "baseSeq": page["seq"] })).await.code, Code::Conflict);
}

#[tokio::test]
async fn publishing_needs_its_capability() {
    let site = TestSite::new().await;
    let author = site.connector(json!({ "label": "Author", "preset": "author" })).await;
    add_page(&site.owner(), "tea", "").await;
    assert_eq!(author.refused("site_publish", json!({ "all": true })).await.code, Code::Forbidden);
}

#[tokio::test]
async fn an_unpublished_page_stays_offline_until_it_is_named() {
    let site = TestSite::new().await;
    let (agent, visitor) = (site.agent().await, Visitor::of(&site));
    add_page(&agent, "tea", "").await;
    publish(&agent).await;
    assert_eq!(visitor.get("/tea").status, 200);

    agent.ok("site_unpublish", json!({ "documentIds": ["tea"] })).await;
    assert_eq!(titles(&publish(&agent).await["left"]), ["tea"]);
    assert_eq!(visitor.get("/tea").status, 404);
    agent.ok("site_publish", json!({ "documentIds": ["tea"] })).await;
    assert_eq!(visitor.get("/tea").status, 200);

    agent.ok("site_delete_page", json!({ "pageId": "tea" })).await;
    publish(&agent).await;
    assert_eq!(visitor.get("/tea").status, 404);
    site.finish().await;
}

#[tokio::test]
async fn a_visitor_from_before_a_publication_still_gets_a_stylesheet() {
    let site = TestSite::new().await;
    let (agent, visitor) = (site.agent().await, Visitor::of(&site));
    add_page(&agent, "tea", "").await;
    publish(&agent).await;
    assert!(!visitor.body("/tea").contains("stylesheet"));
    agent.ok("site_apply_css", json!({ "css": "p{color:red}" })).await;
    publish(&agent).await;
    let old = visitor.stylesheet_of("/tea");
    agent.ok("site_apply_css", json!({ "css": "p{color:blue}" })).await;
    publish(&agent).await;

    let new = visitor.stylesheet_of("/tea");
    assert!(visitor.body(&new).contains("blue") && visitor.body(&old).contains("red"));
    assert_eq!(Visitor::of(&site).get(&old).location, Some(format!("{URL}{new}")));
}

#[tokio::test]
async fn relative_urls_in_css_start_from_the_sites_root() {
    let site = TestSite::new().await;
    let (agent, visitor) = (site.agent().await, Visitor::of(&site));
    let value =
        "url( a.png ),url('../b.png'),image-set(\"c.png\" 1x),url(/d),url(#e),url(data:,f),url(https://g.test),\"h\"";
    add_page(&agent, "tea", &format!("<style>@import 'i.css'; p{{--v:{value}}}</style>")).await;
    publish(&agent).await;
    assert_eq!(
        visitor.body(&visitor.stylesheet_of("/tea")),
        "@import '/i.css';\np {\n  --v: url( /a.png ),url('../b.png'),image-set(\"/c.png\" 1x),url(/d),url(#e),\
         url(data:,f),url(https://g.test),\"h\";\n}\n"
    );
}

#[tokio::test]
async fn each_page_has_one_address_in_any_script() {
    let site = TestSite::new().await;
    let (agent, visitor) = (site.agent().await, Visitor::of(&site));
    for title in ["春のメニュー", "हिन्दी समाचार", "🎉", "About", "Index"] {
        agent.ok("site_add_page", json!({ "title": title })).await;
    }
    for page in publish(&agent).await["published"].as_array().unwrap() {
        let url = text(&page["url"]);
        assert!(url.is_ascii() && visitor.body(&url[URL.len()..]).contains(&text(&page["title"])), "{url}");
    }
    for (path, canonical) in [("/about/", "/about"), ("//about", "/about"), ("/index", "/"), ("/index/", "/")] {
        let served = visitor.get(path);
        assert_eq!((served.status, served.location.clone()), (301, Some(format!("{URL}{canonical}"))));
    }
}

#[tokio::test]
async fn unknown_paths_get_the_404_page_and_do_not_grow_the_cache() {
    let site = TestSite::new().await;
    let (agent, visitor) = (site.agent().await, Visitor::of(&site));
    assert!(visitor.body("/nothing").contains("Page not found"));
    add_page(&agent, "404", "<h1>Lost?</h1>").await;
    publish(&agent).await;
    assert!(visitor.body("/nothing").contains("Lost?"));

    let before = visitor.1.cached_bytes();
    for path in ["/a", "/%ff", "/%00", "/../x", "/_assets/site.0.css", "/_assets/"] {
        assert_eq!(visitor.get(path).status, 404, "{path}");
    }
    assert_eq!(visitor.1.cached_bytes(), before);
}

#[tokio::test]
async fn publishing_a_thousand_pages_gives_a_small_result() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let add = |n| json!({ "tool": "site_add_page", "arguments": { "title": format!("Page {n}") } });
    agent.ok("batch", json!({ "calls": (0..1000).map(add).collect::<Vec<_>>() })).await;

    let result = publish(&agent).await;
    assert_eq!(result["publishedCount"], 1000);
    assert!(result.to_string().len() < 5_000);
    assert_eq!(Visitor::of(&site).get("/page-999").status, 200);
}
