//! What anyone can put in a URL, and the redirects that match one.

use daybook_domain::{Code, SiteUrl};
use daybook_projections::{
    headless::{Request, Resource},
    live_site::LiveSite,
};
use serde_json::json;

use super::{Mutator, assert_many_were_taken, attempt};
use crate::harness::{TestSite, URL};

const CASES: u64 = 600;
const PIECES: &str = "/¦//¦*¦?¦&¦=¦[¦]¦,¦.¦-¦%2f¦%00¦%e8¦[in]¦[gte]¦[contains]¦&cursor=¦&offset=¦&locale=¦page/¦ OR ¦NEAR(¦+05:45¦https://";

async fn site_with_a_post() -> TestSite {
    let site = TestSite::new().await;
    let post = json!({ "collection": "posts", "fields": { "title": "茶 tea", "tags": ["é"] }, "status": "published" });
    site.owner().ok("content_create_document", post).await;
    site
}

#[tokio::test]
async fn headless_queries() {
    let samples = [
        "content/posts?where[tags][in]=é,b&where[publishedAt][gte]=2020-01-01T00:00:00Z&sort=-title,slug&limit=5",
        "content/posts/茶-tea?fields=title,tags&expand=featuredMedia",
        "search?q=\"茶 t\" te&limit=1&cursor=0",
        "pages/blog/%E8%8C%B6-tea",
    ];
    let (site, live, mut taken) = (site_with_a_post().await, LiveSite::new(), 0);
    for address in Mutator::new(samples, PIECES).texts(CASES) {
        let (path, query) = address.split_once('?').unwrap_or((&address, ""));
        let Some(resource) = Resource::at(&format!("/api/v1/{path}")) else { continue };
        let Ok(request) = Request::new(resource, url::form_urlencoded::parse(query.as_bytes())) else { continue };
        match site.catalog.read_public(&live, &request).await {
            Ok(_) => taken += 1,
            Err(refusal) => assert_ne!(refusal.code, Code::Unavailable, "{address:?}: {refusal}"),
        }
    }
    assert_many_were_taken(taken, CASES);
}

#[tokio::test]
async fn paths_and_redirects() {
    let samples = ["/blog/%E8%8C%B6-tea", "/blog/page/2", "/blog/feed.xml", "/old/*", "/new/*", "/de/old?a=b#c"];
    let (site, live, mut taken) = (site_with_a_post().await, LiveSite::new(), 0);
    let paths: Vec<String> = Mutator::new(samples, PIECES).texts(CASES).collect();
    for paths in paths.chunks_exact(6) {
        let (owner, set) = (site.owner(), json!({ "from": paths[0], "to": paths[1] }));
        let is_set = attempt(&owner, "redirect_set", set).await.is_some();
        attempt(&owner, "site_publish", json!({})).await;
        for path in paths.iter().flat_map(|path| [path.clone(), path.replace('*', "/a.example.test")]) {
            let served = live.get(&site.catalog.log().state(), &SiteUrl::new(URL), &path);
            let location = served.location.as_deref().unwrap_or_default();
            assert!(location.bytes().all(|byte| byte.is_ascii_graphic()), "{path:?} leads to {location:?}");
            assert!(!location.starts_with("//") && !location.starts_with("/\\"), "{path:?} leads to {location:?}");
            taken += u64::from(!location.is_empty());
        }
        if is_set {
            attempt(&owner, "redirect_set", json!({ "from": paths[0], "remove": true })).await;
        }
    }
    assert_many_were_taken(taken, CASES / 6);
    site.finish().await;
}
