//! The admin app's side of the server.

use reqwest::Method;

use crate::harness::{Reply, Server, Site, assert_contains};

#[test]
fn the_admins_types_match_the_catalog() {
    let committed = include_str!("../../editor/src/data/tools.generated.ts");
    let current = Site::uninitialized().ok(&["types"]);
    assert!(committed.trim() == current.trim(), "The admin's types are stale. Run scripts/generate-types.");
}

#[tokio::test]
async fn every_screen_is_the_app_and_its_script_is_compressed_and_cached_for_good() {
    let site = Site::new();
    let server = site.serve();
    let page = server.get("/admin/pages/any").await;
    if daybook_editor::asset("index.html").is_none() {
        assert_eq!(page.status, 501);
        return assert_contains(page.text(), "DAYBOOK_SKIP_EDITOR");
    }
    assert_eq!((page.status, page.header("cache-control")), (200, "no-cache"));
    assert_contains(page.header("content-security-policy"), "script-src 'self';");
    assert_contains(page.header("content-security-policy"), "frame-ancestors 'none'");

    let path = page.text().split('"').find(|part| part.ends_with(".js")).unwrap();
    let plain = server.get(path).await;
    let brotli = Reply::to(server.request(Method::GET, path).header("accept-encoding", "gzip, br")).await;
    assert_eq!(brotli.header("content-encoding"), "br");
    assert_contains(brotli.header("cache-control"), "immutable");
    let mut unpacked = Vec::new();
    brotli::BrotliDecompress(&mut &brotli.body[..], &mut unpacked).unwrap();
    assert!(unpacked == plain.body);
    server.get("/admin/assets/gone.js").await.refusal(404, "not_found");
}

#[tokio::test]
async fn with_a_host_of_its_own_the_admin_is_only_there() {
    let site = Site::new();
    let flags = ["--url", "https://example.test", "--admin-url", "https://admin.example.test"];
    let server = Server::start(site.serve_command(&flags));
    let on = |host| Reply::to(server.request(Method::GET, "/admin/pages?kind=template").header("host", host));
    assert_eq!(on("example.test").await.header("location"), "https://admin.example.test/admin/pages?kind=template");
    assert!(!on("admin.example.test").await.headers.contains_key("location"));
}
