//! Uploading and serving media over HTTP.

use axum::{Router, routing::get};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::{
    harness::{Reply, Server, Site, assert_contains, text},
    importing::png,
};

on_both_databases!(an_upload_url_works_once_on_any_node_and_its_file_survives_a_kill);

fn path(url: &Value) -> String {
    url::Url::parse(&text(url)).unwrap().path().to_owned()
}

async fn put(server: &Server, asked: &Value, file: impl Into<reqwest::Body>) -> Reply {
    Reply::to(server.request(Method::PUT, &path(&asked["uploadUrl"])).body(file)).await
}

async fn an_upload_url_works_once_on_any_node_and_its_file_survives_a_kill(site: Site) {
    let (token, mut first) = (site.agent(), site.serve());
    let asked = first.client(&token).mcp("media_upload", json!({ "filename": "tea.png" })).await;
    first.kill();

    let mut second = site.serve();
    assert_contains(second.get(&path(&asked["uploadUrl"])).await.text(), "type=\"file\"");
    assert_eq!(second.get(&format!("{}0", path(&asked["uploadUrl"]))).await.status, 404);
    assert_eq!(second.get("/_upload/%00/token").await.status, 404);
    assert_contains(put(&second, &asked, png()[..60].to_vec()).await.refusal(400, "invalid_input"), "truncated");
    assert_eq!(put(&second, &asked, png()).await.json()["id"], asked["id"]);
    second.kill();

    let third = site.serve();
    put(&third, &asked, png()).await.refusal(404, "not_found");
    assert_eq!(third.get(&path(&asked["url"])).await.body, png());
    let calls = site.events(&["--connector", &token.id]);
    let uploads = calls.iter().filter(|event| event["tool"] == "media_upload").map(|event| text(&event["outcome"]));
    assert_eq!(uploads.collect::<Vec<_>>(), ["ok", "failed", "ok"]);
    let secret = path(&asked["uploadUrl"]).rsplit('/').next().unwrap().to_owned();
    assert!(!site.ok(&["log", "export"]).contains(&secret));
}

#[tokio::test]
async fn revoking_a_connector_ends_its_upload_urls() {
    let site = Site::new();
    let (token, server) = (site.agent(), site.serve());
    let asked = server.client(&token).ok("media_upload", json!({ "filename": "tea.png" })).await;
    site.ok(&["token", "revoke", &token.id]);
    put(&server, &asked, png()).await.refusal(403, "forbidden");
    assert!(!site.data().join("media").exists());
}

#[tokio::test]
async fn an_upload_over_the_rate_budget_stores_nothing() {
    let site = Site::new();
    let (token, server) = (site.token(json!({ "label": "Slow", "preset": "author", "rate": 1 })), site.serve());
    let asked = server.client(&token).ok("media_upload", json!({ "filename": "tea.png" })).await;
    put(&server, &asked, png()).await.refusal(429, "rate_limited");
    assert!(!site.data().join("media").exists());
}

#[tokio::test]
async fn an_upload_past_the_limit_is_refused_before_it_is_sent() {
    let site = Site::new();
    let (asked, server) = (site.call("media_upload", json!({ "filename": "film.mp4" })), site.serve());
    let mut socket = tokio::net::TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    let head =
        format!("PUT {} HTTP/1.1\r\nHost: x\r\nContent-Length: {}\r\n\r\n", path(&asked["uploadUrl"]), (256 << 20) + 1);
    socket.write_all(head.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[tokio::test]
async fn media_is_private_until_published_and_can_never_run_on_the_origin() {
    let site = Site::new();
    let (token, server) = (site.agent(), site.serve());
    let (agent, data) = (server.client(&token), BASE64_STANDARD.encode(png()));
    let url = path(&agent.ok("media_upload", json!({ "filename": "茶.png", "data": data })).await["url"]);
    assert_eq!(server.get(&url).await.header("cache-control"), "private, no-cache");
    for unlisted in ["/media", "/media/", "/media/%E8%8C%B6.png", "/media/01ARZ3NDEKTSV4RRFFQ69G5FAV/a.png"] {
        assert_eq!(server.get(unlisted).await.status, 404);
    }
    assert!(!site.ok(&["log", "export"]).contains(&data[..24]));

    agent.ok("site_add_page", json!({ "title": "Home", "slug": "index", "html": format!("<img src='{url}'>") })).await;
    agent.ok("site_publish", json!({})).await;
    let page = server.get("/").await;
    let variant = page.text().split_once("srcset=\"").unwrap().1.split(' ').next().unwrap();
    for (address, mime, lifetime) in
        [(url.as_str(), "image/png", "public, max-age=60"), (variant, "image/webp", "immutable")]
    {
        let reply = server.get(address).await;
        assert_eq!((reply.header("content-type"), reply.header("x-content-type-options")), (mime, "nosniff"));
        assert_eq!(reply.header("access-control-allow-origin"), "*");
        assert_contains(reply.header("cache-control"), lifetime);
        assert!(reply.header("content-security-policy").starts_with("sandbox;"));
        let again = server.request(Method::GET, address).header("if-none-match", reply.header("etag"));
        assert_eq!(Reply::to(again).await.status, 304);
    }
}

#[tokio::test]
async fn a_film_larger_than_a_request_is_uploaded_and_served_in_ranges() {
    let site = Site::new();
    let (asked, server) = (site.call("media_upload", json!({ "filename": "film.mp4" })), site.serve());
    let film = [&b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\0mdat"[..], &vec![7; 17 << 20], b"end"].concat();
    let total = film.len();
    assert_eq!(put(&server, &asked, film.clone()).await.json()["type"], "video/mp4");

    let part = |range: String| Reply::to(server.request(Method::GET, &path(&asked["url"])).header("range", range));
    let start = part("bytes=4-7".into()).await;
    assert_eq!((start.status, start.text()), (206, "ftyp"));
    assert_eq!(start.header("content-range"), format!("bytes 4-7/{total}"));
    for to_the_end in ["bytes=-3".into(), format!("bytes={}-", total - 3), format!("bytes={}-{}", total - 3, u64::MAX)]
    {
        assert_eq!(part(to_the_end).await.text(), "end");
    }
    assert_eq!(part(format!("bytes={total}-")).await.status, 416);
    assert!(part("bytes=9-1".into()).await.body == film);
}

#[tokio::test]
async fn a_source_on_a_private_host_needs_the_operators_leave_and_no_proxy_is_used() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    // A request that came through a proxy would name the whole URL.
    let file = get(async |uri: axum::http::Uri| if uri.host().is_none() { png() } else { Vec::new() });
    tokio::spawn(async { axum::serve(listener, Router::new().route("/tea.png", file)).await });
    let site = Site::new();
    let (token, source) =
        (site.agent(), |name: &str| json!({ "filename": name, "sourceUrl": format!("{origin}/{name}") }));

    let guarded = site.serve();
    let refusal = guarded.client(&token).call("media_upload", source("tea.png")).await.refusal(400, "invalid_input");
    assert_contains(refusal, "--allow-host");

    let mut command = site.serve_command(&[]);
    command.env("DAYBOOK_ALLOW_HOST", "localhost,127.0.0.1").env("http_proxy", &origin);
    let allowing = Server::start(command);
    assert_eq!(allowing.client(&token).ok("media_upload", source("tea.png")).await["width"], 40);
    assert_contains(allowing.client(&token).call("media_upload", source("gone.png")).await.text(), "404 Not Found");
}
