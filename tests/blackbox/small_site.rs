//! One small site with a blog: built by an agent, previewed, exported and replayed.

use std::{fs, io::Cursor, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::harness::{Client, Server, Site, assert_contains, text};

const LAYOUT: &str = r#"<html lang="en"><head><title>{{ page.title }} · {{ site.name }}</title>
<style>body{margin:auto;max-width:40rem;font:1.1rem/1.6 system-ui}a{color:var(--brand)}img{max-width:100%}</style></head>
<body><header><a href="/">Home</a> <a href="/blog">Blog</a></header><main><template outlet></template></main></body></html>"#;
const BLOG: &str = r#"<h1>Blog</h1><template each="posts" sort="-publishedAt" limit="2" paginate>
<h2><a href="{{ entry.url }}">{{ entry.title }}</a></h2><p>{{ entry.body | excerpt(40) }}</p></template>
<template if="pagination.next"><a href="{{ pagination.next }}">Older</a></template>"#;
const POST: &str = r#"<h1>{{ entry.title }}</h1><time>{{ entry.publishedAt | date }}</time>
<template if="entry.featuredMedia"><img src="{{ entry.featuredMedia.url }}" alt="{{ entry.featuredMedia.alt }}"></template>
{{ entry.body }}"#;

/// Builds and publishes the site, and yields each call's tool and result.
async fn build(agent: &Client) -> Vec<(&'static str, Value)> {
    let mut png = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(800, 300, image::Rgb([40, 110, 70]))
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let mut calls = Vec::new();
    let mut call = async |tool, arguments| {
        let result = agent.mcp(tool, arguments).await;
        assert!(result.get("error").is_none(), "{tool}: {result}");
        calls.push((tool, result.clone()));
        result
    };
    call("get_context", json!({})).await;
    call("site_set_color_tokens", json!({ "tokens": [{ "slug": "brand", "lightValue": "#286e46" }] })).await;
    call("site_add_page", json!({ "title": "Layout", "kind": "template", "target": "everywhere", "html": LAYOUT }))
        .await;
    call("site_add_page", json!({ "title": "Home", "slug": "index", "html": "<h1>Leaf & Pot</h1>" })).await;
    call("site_add_page", json!({ "title": "Blog", "html": BLOG })).await;
    call("site_add_page", json!({ "title": "Post", "kind": "template", "target": "entries:posts", "html": POST }))
        .await;
    let image = call(
        "media_upload",
        json!({ "filename": "leaf.png", "alt": "A leaf", "data": STANDARD.encode(png.get_ref()) }),
    )
    .await;
    for title in ["Green tea", "春のメニュー", "Black tea"] {
        let fields =
            json!({ "title": title, "body": "Steep it **gently**.", "featuredMedia": image["id"], "tags": ["Tea"] });
        call("content_create_document", json!({ "collection": "posts", "fields": fields, "status": "published" }))
            .await;
    }
    call("site_publish", json!({})).await;
    calls
}

async fn built(site: &Site) -> (Server, Client) {
    let server = site.serve();
    let agent = server.client(&site.agent());
    build(&agent).await;
    (server, agent)
}

fn quoted<'a>(html: &'a str, part: &str) -> &'a str {
    html.split('"')
        .find(|value| value.contains(part) && value.starts_with('/'))
        .unwrap_or_else(|| panic!("no {part} in {html}"))
}

fn files_in(folder: &Path) -> Vec<String> {
    let below = |entry: fs::DirEntry| match (entry.file_name().into_string().unwrap(), entry.path().is_dir()) {
        (name, true) => files_in(&entry.path()).into_iter().map(|file| format!("{name}/{file}")).collect(),
        (name, false) => vec![name],
    };
    let mut files: Vec<String> = fs::read_dir(folder).unwrap().flat_map(|entry| below(entry.unwrap())).collect();
    files.sort();
    files
}

#[tokio::test]
async fn an_agent_builds_it_in_few_calls_with_the_core_tools() {
    let site = Site::new();
    let server = site.serve();
    let calls = build(&server.client(&site.agent())).await;
    let bytes: usize = calls.iter().map(|(_, result)| result.to_string().len()).sum();
    println!("{} calls, {bytes} bytes", calls.len());
    assert!(calls.len() <= 15 && bytes <= 15_000);
    for (name, _) in calls {
        assert!(daybook_tools::Catalog::tools().iter().any(|tool| tool.name == name && tool.is_core), "{name}");
    }

    assert_contains(server.get("/blog").await.text(), r#"<a href="/blog/page/2">Older</a>"#);
    assert_contains(server.get("/blog/page/2").await.text(), "Green tea");
    let post = server.get("/blog/green-tea").await;
    for part in ["<title>Green tea · ", "<header>", "<strong>gently</strong>", r#"alt="A leaf" srcset="#, "og:image"] {
        assert_contains(post.text(), part);
    }
    assert_eq!(server.get(quoted(post.text(), "leaf.png")).await.header("content-type"), "image/png");
}

on_both_databases!(
    a_preview_shows_drafts_and_keeps_its_reader_inside,
    an_export_is_what_the_server_sends_and_a_replay_is_what_it_sent,
    an_export_takes_its_media_and_redirects_to_another_address,
);

async fn a_preview_shows_drafts_and_keeps_its_reader_inside(site: Site) {
    let (mut server, agent) = built(&site).await;
    let published = agent.ok("get_context", json!({})).await["seq"].take();
    let html = r#"<style>h1{color:hotpink}</style><meta name="referrer" content="unsafe-url"><h1>MARKER</h1><a href="/blog">Blog</a>"#;
    agent.ok("site_add_page", json!({ "title": "Sale", "html": html })).await;
    let link = agent.ok("site_preview_link", json!({ "documentId": "sale" })).await;
    let base = format!("/_preview/{}", text(&link["token"]));
    assert_eq!(link["url"], format!("{}{base}/sale", server.url));

    server.stop();
    let server = site.serve();
    let page = server.get(&format!("{base}/sale")).await;
    assert_contains(page.text(), &format!(r#"<h1>MARKER</h1><a href="{base}/blog">"#));
    assert!(!page.text().contains("\"referrer\""));
    let expected = [
        ("cache-control", "no-store"),
        ("x-robots-tag", "noindex"),
        ("referrer-policy", "no-referrer"),
        ("content-security-policy", "sandbox"),
    ];
    expected.iter().for_each(|(name, value)| assert_contains(page.header(name), value));
    let sheet = quoted(page.text(), ".css");
    assert_contains(server.get(sheet).await.text(), "hotpink");
    assert!(!server.get(sheet.strip_prefix(&base).unwrap()).await.text().contains("hotpink"));
    let post = server.get(&format!("{base}/blog/green-tea")).await;
    let image = quoted(post.text(), "leaf.png");
    assert_eq!(image.strip_prefix(&base).unwrap(), quoted(server.get("/blog/green-tea").await.text(), "leaf.png"));
    assert_eq!(server.get(image).await.header("content-type"), "image/png");

    let json = server.get(&format!("/api/v1/pages/sale?draft=true&preview={}", text(&link["token"]))).await;
    assert_contains(json.text(), "MARKER");

    let past = text(&site.call("site_preview_link", json!({ "seq": published }))["token"]);
    let statuses = [
        server.get(&format!("/_preview/{past}/blog")).await.status,
        server.get(&format!("/_preview/{past}/sale")).await.status,
    ];
    assert_eq!(statuses, [200, 404]);
    assert_eq!(server.get(&format!("/_preview/B{}/", &past[2..])).await.status, 404);
    site.ok(&["token", "revoke", &agent.token.id]);
    server.get("/readyz").await;
    assert_eq!([server.get(&format!("{base}/sale")).await.status, server.get(image).await.status], [404, 404]);
}

#[tokio::test]
async fn a_preview_ends_when_it_expires_or_its_proposal_is_decided() {
    let site = Site::new();
    let server = site.serve();
    let proposer = server.client(&site.token(json!({ "label": "Proposer", "preset": "full", "propose": true })));
    proposer.ok("site_add_page", json!({ "title": "Idea", "html": "<h1>MARKER</h1>" })).await;
    let submitted = proposer.ok("proposal_submit", json!({})).await;
    let path = text(&submitted["previewUrl"]).replace(&server.url, "");
    assert_contains(server.get(&path).await.text(), "MARKER");
    proposer.ok("proposal_reject", json!({ "proposalId": submitted["proposalId"] })).await;
    assert_contains(server.get(&path).await.text(), "has ended");

    let brief = proposer.ok("site_preview_link", json!({ "hours": 0.0008 })).await;
    let expires: jiff::Timestamp = text(&brief["expiresAt"]).parse().unwrap();
    while jiff::Timestamp::now() <= expires {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    assert_contains(server.get(&text(&brief["url"]).replace(&server.url, "")).await.text(), "has ended");
}

async fn an_export_is_what_the_server_sends_and_a_replay_is_what_it_sent(site: Site) {
    let (server, agent) = built(&site).await;
    let seq = agent.ok("site_add_page", json!({ "title": "Draft", "html": "MARKER" })).await["seq"].to_string();
    let folder = |name: &str| site.folder.path().join(name);
    site.ok(&["export", "now"]);
    let files = files_in(&folder("now"));
    for expected in [
        "index.html",
        "404.html",
        "blog/page/2/index.html",
        "blog/春のメニュー/index.html",
        ".css",
        "leaf.png",
        ".webp",
    ] {
        assert!(files.iter().any(|file| file.ends_with(expected)), "no {expected} in {files:?}");
    }
    for file in files.iter().filter(|file| *file != ".nojekyll") {
        let served = server.get(&format!("/{}", file.trim_end_matches("index.html").trim_end_matches('/'))).await;
        assert!(served.body == fs::read(folder("now").join(file)).unwrap(), "{file} differs");
    }
    assert_contains(site.fails(&["export", "now"]), "is not empty");

    agent.ok("site_unpublish", json!({ "documentIds": ["blog"] })).await;
    site.ok(&["replay", "--until", &seq, "--out", "then"]);
    assert_eq!(files_in(&folder("then")), files);
    assert!(
        files
            .iter()
            .all(|file| fs::read(folder("then").join(file)).unwrap() == fs::read(folder("now").join(file)).unwrap())
    );

    let elsewhere = Site::uninitialized();
    fs::write(elsewhere.folder.path().join("log"), site.ok(&["log", "export"])).unwrap();
    elsewhere.ok(&["replay", "--until", &seq, "--file", "log", "--out", "drafts", "--draft"]);
    assert_contains(fs::read_to_string(elsewhere.folder.path().join("drafts/draft/index.html")).unwrap(), "MARKER");
}

#[tokio::test]
async fn an_address_that_cannot_be_a_file_is_reported_and_the_rest_is_written() {
    let site = Site::new();
    for slug in ["a".repeat(300), "fine".to_owned()] {
        site.call("site_add_page", json!({ "title": "Page", "slug": slug }));
    }
    site.call("site_publish", json!({}));
    assert_contains(site.fails(&["export", "out"]), "cannot write aaa");
    assert!(site.folder.path().join("out/fine/index.html").exists());
}

async fn an_export_takes_its_media_and_redirects_to_another_address(site: Site) {
    let (server, agent) = built(&site).await;
    let image = text(&agent.ok("list_media", json!({})).await["media"][0]["url"]);
    let html = format!(r#"<style>p{{background:url({image})}}</style><img src="{image}">"#);
    agent.ok("site_add_page", json!({ "title": "About", "html": html })).await;
    let body = json!({ "title": "Pictured", "body": format!("![]({image})") });
    agent.ok("content_create_document", json!({ "collection": "posts", "fields": body, "status": "published" })).await;
    agent.ok("redirect_set", json!({ "from": "/us", "to": "/about" })).await;
    agent.ok("redirect_set", json!({ "from": "/docs/*", "to": "https://docs.example.test/*", "status": 302 })).await;
    agent.ok("site_publish", json!({})).await;
    agent.ok("content_set_collection", json!({ "slug": "posts", "routeBase": "/news", "publish": true })).await;

    site.ok(&["export", "out", "--url", "https://tea.example.test"]);
    let out = site.folder.path().join("out");
    let read = |file: &str| String::from_utf8_lossy(&fs::read(out.join(file)).unwrap()).into_owned();
    files_in(&out).iter().for_each(|file| assert!(!read(file).contains(&server.url), "{file} names the old address"));
    assert_contains(read("about/index.html"), &image.replace(&server.url, "https://tea.example.test"));
    assert_contains(read("blog/green-tea/index.html"), "0; url=/news/green-tea");
    assert_contains(read("_redirects"), "/us /about 301\n/docs/* https://docs.example.test/:splat 302\n");
    assert_contains(server.get("/_sitemap-1.xml").await.refusal(404, "not_found"), "no such part");
}

#[tokio::test]
async fn a_token_reads_drafts_and_the_past_at_a_pages_own_address() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let page = agent.ok("site_add_page", json!({ "title": "Sale", "html": "<p>First</p>" })).await;
    let first = agent.ok("site_publish", json!({})).await["seq"].take();
    for (html, publish) in [("<p>Second</p>", true), ("<p>Third</p>", false)] {
        agent.ok("site_replace_node_html", json!({ "nodeId": page["rootNodeId"], "html": html })).await;
        if publish {
            agent.ok("site_publish", json!({})).await;
        }
    }
    assert_contains(agent.get(&format!("/sale?at={first}")).await.text(), "First");
    assert_contains(server.get("/sale?draft=true").await.text(), "Second");
    let draft = agent.get("/sale?draft=true").await;
    assert!(draft.text().contains("Third") && draft.header("cache-control") == "no-store");
    let outsider = server.client(&site.token(json!({ "label": "Media", "capabilities": ["media.read"] })));
    outsider.get("/sale?draft=true").await.refusal(403, "forbidden");

    agent.ok("redirect_set", json!({ "from": "/offers", "to": "/sale" })).await;
    let link = text(&agent.ok("site_preview_link", json!({})).await["token"]);
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let followed = client.get(format!("{}/_preview/{link}/offers", server.url)).send().await.unwrap();
    assert_contains(followed.text().await.unwrap(), "Third");
}
