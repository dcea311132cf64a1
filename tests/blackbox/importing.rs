//! Importing a static site, and with it the rules of every import.

use std::{
    fs,
    io::{Cursor, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    process::Command,
};

use image::{ImageFormat, RgbImage};
use reqwest::Method;
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::harness::{
    EMAIL, Reply, Server, Site, assert_contains,
    machine::{eventually, program},
    text,
};

on_both_databases!(a_connector_imports_through_an_upload_url_as_one_call);

pub type Files = Vec<(String, Vec<u8>)>;

pub fn png() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::new(40, 20).write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn files<const N: usize>(texts: [(&str, &str); N]) -> Files {
    texts.into_iter().map(|(path, text)| (path.to_owned(), text.into())).collect()
}

fn tea_shop() -> Files {
    let mut all = files([
        (
            "index.html",
            r#"<!doctype html><html lang="fr" class="no-js"><head><title>Tea</title><meta name="author" content="Us">
            <link rel="stylesheet" href="css/main.css"><link rel="stylesheet" href="https://fonts.example/a.css">
            <style>h1 { color: teal }</style><link rel="stylesheet" href="css/print.css" media="print" id="paper">
            <script defer src="js/late.js"></script></head><body data-greeting="{{ site.name }}">
            <h1 onclick="go()">Tea {{ 1 + 1 }}</h1><a href="About%20Us.html#team">About</a><a href="docs/">Docs</a>
            <a href="javascript:void(0)">Menu</a>
            <img src="img/Logo.PNG" srcset="img/logo.png 2x"><script src="js/lib.js" data-key="k"></script></body></html>"#,
        ),
        ("About Us.html", "<!doctype html><title>About</title><pre>\n\nkept</pre><a href='index.html'>Home</a>"),
        ("docs/index.html", "<!doctype html><title>Docs</title><p style='background:url(../img/logo.png)'>Read"),
        ("old.html", "<meta http-equiv=refresh content='0; url=docs/index.html'>"),
        ("css/main.css", "@import 'parts/base.css' screen; p { margin: 0 }"),
        ("css/parts/base.css", "body { background: url(../../img/logo.png?v=2) }"),
        ("css/print.css", "nav { display: none }"),
        ("js/late.js", "late()"),
        ("js/lib.js", "lib()"),
        ("prices.xlsx", "?"),
    ]);
    all.push(("img/logo.png".into(), png()));
    all
}

/// Enough for several events.
fn many_pages(count: usize) -> Files {
    let page = |n| format!("<!doctype html><title>Page {n}</title><p>{}", "word ".repeat(8_000));
    (0..count).map(|n| (format!("p{n:03}.html"), page(n).into())).collect()
}

pub fn write(folder: &Path, files: &Files) {
    for (path, bytes) in files {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), bytes).unwrap();
    }
}

fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn import(site: &Site, files: &Files, flags: &[&str]) -> Value {
    write(&site.folder.path().join("old"), files);
    serde_json::from_str(&site.ok(&[&["import", "old", "--json"], flags].concat())).unwrap()
}

pub fn count(report: &Value, kind: &str, fate: &str) -> u64 {
    let counts = report["counts"].as_array().unwrap();
    counts.iter().find(|count| count["kind"] == kind).map_or(0, |count| count[fate].as_u64().unwrap())
}

fn slugs(site: &Site) -> Vec<String> {
    let listed = site.call("site_list_documents", json!({}));
    let pages = listed["documents"].as_array().unwrap().iter().filter(|document| document["kind"] == "page");
    pages.map(|page| text(&page["slug"])).collect()
}

fn draft(site: &Site, slug: &str) -> String {
    text(&site.call("site_read_document", json!({ "documentId": slug }))["html"])
}

fn add_paragraph(site: &Site, slug: &str, words: &str) {
    let root = site.call("site_update_page", json!({ "pageId": slug, "description": words }))["rootNodeId"].take();
    site.call("site_insert_html", json!({ "parentId": root, "html": format!("<p>{words}</p>") }));
}

/// The values that follow each `start`, up to a quote.
fn values<'a>(html: &'a str, start: &str) -> Vec<&'a str> {
    html.split(start).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

pub async fn page(server: &Server, path: &str) -> String {
    let reply = server.get(path).await;
    assert_eq!(reply.status, 200, "{path}");
    reply.text().to_owned()
}

#[tokio::test]
async fn a_static_site_keeps_its_styles_scripts_links_and_old_addresses() {
    let site = Site::new();
    let report = import(&site, &tea_shop(), &["--publish"]);
    let server = site.serve();
    let home = page(&server, "/").await;
    for kept in [
        r#"<html lang="fr" class="no-js">"#,
        r#"<body data-greeting="{{ site.name }}">"#,
        r#"<meta name="author" content="Us">"#,
        "<h1>Tea {{ 1 + 1 }}</h1>",
        r#"href="/about-us#team""#,
        r#"href="/docs""#,
        r##"<a href="#!">Menu"##,
        r#".css" id="paper">"#,
    ] {
        assert_contains(&home, kept);
    }
    let sheets = values(&home, r#"<link rel="stylesheet" href=""#);
    assert_eq!((sheets.len(), sheets[1]), (4, "https://fonts.example/a.css"));
    let logo = values(&home, r#"<img src=""#)[0];
    assert_eq!(server.get(logo).await.body, png());
    assert_contains(&home, &format!(r#"srcset="{logo} 2x""#));
    assert_contains(page(&server, "/docs").await, &format!("url({logo})"));
    let main = page(&server, sheets[0]).await.split_whitespace().collect::<String>();
    assert_eq!(main, format!("@mediascreen{{body{{background:url({logo});}}}}p{{margin:0;}}"));
    assert_contains(page(&server, sheets[2]).await, "teal");
    assert_contains(page(&server, sheets[3]).await, "@media print");
    let scripts = values(&home, r#"<script src=""#);
    assert_eq!([page(&server, scripts[0]).await, page(&server, scripts[1]).await], ["lib()", "late()"]);
    assert_contains(&home, r#"data-key="k""#);
    let about = page(&server, "/about-us").await;
    assert!(about.contains("<pre>\n\nkept</pre>") && !about.contains("<script") && !about.contains("stylesheet"));

    for (old, new) in
        [("/index.html", "/"), ("/About%20Us.html", "/about-us"), ("/old.html", "/docs"), ("/img/logo.png", logo)]
    {
        let reply = server.get(old).await;
        assert_eq!((reply.status, reply.header("location")), (301, &*format!("{}{new}", server.url)));
    }
    for reported in ["onclick", "prices.xlsx", "About Us.html → about-us"] {
        assert_contains(&report["notes"], reported);
    }
}

#[tokio::test]
async fn an_import_is_drafts_in_a_run_of_its_own_and_a_second_one_changes_nothing() {
    let site = Site::new();
    site.call("site_add_page", json!({ "title": "Before" }));
    let planned = import(&site, &tea_shop(), &["--dry-run"]);
    assert!(slugs(&site) == ["before"] && !site.data().join("media").exists());

    let report = import(&site, &tea_shop(), &[]);
    assert_eq!((&report["counts"], &report["notes"]), (&planned["counts"], &planned["notes"]));
    assert_eq!(site.serve().get("/").await.status, 404);
    site.call("site_add_page", json!({ "title": "After" }));

    let events = site.events(&[]).len();
    let wrapped = tea_shop().into_iter().map(|(path, bytes)| (format!("shop/{path}"), bytes));
    let archive = zipped(&wrapped.chain(files([("__MACOSX/shop/._index.html", "?")])).collect());
    fs::write(site.folder.path().join("shop.zip"), archive).unwrap();
    assert_contains(site.ok(&["import", "shop.zip"]), "Nothing changed.");
    assert_eq!(site.events(&[]).len(), events);

    site.call("history_revert", json!({ "runId": report["runId"] }));
    assert_eq!(slugs(&site), ["after", "before"]);
    assert_eq!(site.call("list_media", json!({}))["media"], json!([]));
    site.ok(&["verify"]);
}

#[tokio::test]
async fn a_second_import_takes_changes_but_neither_overwrites_nor_publishes_edits_unasked() {
    let site = Site::new();
    let version = |words: &str| {
        let html = format!("<!doctype html><p>{words}");
        files([("a.html", &html), ("b.html", &html)])
    };
    import(&site, &version("First"), &[]);
    add_paragraph(&site, "a", "Ours");

    let report = import(&site, &version("Second"), &["--publish"]);
    assert_eq!((count(&report, "page", "updated"), count(&report, "page", "kept")), (1, 1));
    assert_eq!((&report["notes"][0]["kind"], &report["notes"][0]["places"]), (&json!("kept"), &json!(["a.html"])));
    assert_contains(draft(&site, "a"), "Ours");
    let server = site.serve();
    assert_eq!(server.get("/a").await.status, 404);
    assert_contains(page(&server, "/b").await, "Second");

    import(&site, &version("Second"), &["--overwrite", "--publish"]);
    assert!(!page(&server, "/a").await.contains("Ours"));
    add_paragraph(&site, "a", "Again");
    assert_eq!(count(&import(&site, &version("Second"), &["--overwrite"]), "page", "updated"), 1);
    assert_eq!(import(&site, &version("Second"), &["--overwrite"])["runId"], Value::Null);
}

#[tokio::test]
async fn a_published_import_can_be_reverted_and_made_again() {
    let site = Site::new();
    let first = import(&site, &tea_shop(), &["--publish"]);
    site.call("history_revert", json!({ "runId": first["runId"] }));
    assert_eq!(import(&site, &tea_shop(), &["--publish"])["counts"], first["counts"]);
    assert_eq!(slugs(&site), ["about-us", "docs", "index"]);
}

#[tokio::test]
async fn another_site_with_the_same_paths_replaces_nothing_unasked() {
    let site = Site::new();
    let shop = |name: &str| {
        let home = format!("<!doctype html><title>{name}</title><link rel=stylesheet href=a.css><p>{name}");
        files([("index.html", &home), ("a.css", &format!(".{name} {{ margin: 0 }}"))])
    };
    import(&site, &shop("Tea"), &["--publish"]);
    write(&site.folder.path().join("old"), &shop("Coffee"));
    assert_contains(site.fails(&["import", "old", "--publish"]), "looks like another site");

    let apart = ["--source-name", "coffee", "--publish"];
    assert_eq!(count(&import(&site, &shop("Coffee"), &apart), "stylesheet", "added"), 1);
    assert_eq!(import(&site, &shop("Coffee"), &apart)["runId"], Value::Null);
    assert_eq!(import(&site, &shop("Tea"), &["--publish"])["runId"], Value::Null);
    let server = site.serve();
    assert_contains(page(&server, "/").await, "<p>Tea");
    assert_contains(page(&server, "/index-2").await, "<p>Coffee");
}

#[tokio::test]
async fn structured_data_stays_and_cannot_become_markup() {
    let site = Site::new();
    let home = r#"<!doctype html><script type="application/ld+json">{"name": "<!-- {{ a }}"}</script><p>Tea"#;
    import(&site, &files([("index.html", home)]), &["--publish"]);
    let block = r#"<script type="application/ld+json">{"name": "\u003c!-- {{ a }}"}</script>"#;
    assert_contains(page(&site.serve(), "/").await, block);
}

#[tokio::test]
async fn untouched_starter_pages_give_way_but_edited_ones_keep_their_address() {
    let site = Site::uninitialized();
    site.ok(&["init", "--email", EMAIL]);
    add_paragraph(&site, "about", "Ours");
    let home = "<!doctype html><a href=about.html>Us</a><a href=api/index.html>API</a>";
    import(
        &site,
        &files([("index.html", home), ("about.html", "Theirs"), ("api/index.html", "Calls")]),
        &["--publish"],
    );

    let server = site.serve();
    let home = page(&server, "/").await;
    assert_contains(&home, r#"<body><a href="/about-2">Us</a><a href="/site-api">API</a></body>"#);
    assert!(!home.contains("stylesheet"));
    assert_contains(page(&server, "/about-2").await, "Theirs");
    assert_contains(draft(&site, "about"), "Ours");
}

#[tokio::test]
async fn text_is_read_in_the_encoding_that_it_was_saved_in() {
    let site = Site::new();
    let utf16 = "\u{feff}<p>café".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [("a", b"<p>caf\xe9".to_vec()), ("b", utf16), ("c", b"<meta charset=macintosh><p>caf\x8e".to_vec())];
    import(&site, &saved.map(|(name, bytes)| (format!("{name}.html"), bytes)).into(), &[]);
    ["a", "b", "c"].into_iter().for_each(|slug| assert_contains(draft(&site, slug), "café"));
}

#[tokio::test]
async fn an_old_page_is_laid_out_by_the_rules_that_it_was_made_for() {
    let site = Site::new();
    let xhtml = r#"<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "xhtml1-transitional.dtd"><p>Old"#;
    let pages =
        [("new.html", "<!-- Licence --><!DOCTYPE html><p>New"), ("old.html", xhtml), ("oldest.html", "<p>Oldest")];
    import(&site, &files(pages), &["--publish"]);
    let server = site.serve();
    for (path, start) in [("/new", "<!doctype html>"), ("/old", "<!doctype html public"), ("/oldest", "<html")] {
        assert!(page(&server, path).await.starts_with(start), "{path}");
    }
    assert!(page(&server, "/api/v1/canvas?doctype=none").await.starts_with("<html"));
}

#[test]
fn an_unsafe_or_unusable_source_is_refused_and_nothing_is_stored() {
    let site = Site::new();
    let (folder, events) = (site.folder.path(), site.events(&[]).len());
    let with = |path: &str, bytes: Vec<u8>| [tea_shop(), vec![(path.to_owned(), bytes)]].concat();
    let too_deep = format!("<style>{}</style>", "a{".repeat(100));
    for (archive, cause) in [
        (zipped(&with("../up.html", Vec::new())), "leads outside"),
        (zipped(&with("zeros.png", vec![0; 33 << 20])), "zip bomb"),
        (zipped(&tea_shop())[..500].to_vec(), "cannot be read"),
        (zipped(&with("z.html", too_deep.into())), "z.html"),
    ] {
        fs::write(folder.join("site.zip"), archive).unwrap();
        assert_contains(site.fails(&["import", "site.zip"]), cause);
    }
    write(&folder.join("old"), &tea_shop());
    fs::write(folder.join("private.html"), "Private").unwrap();
    std::os::unix::fs::symlink("../private.html", folder.join("old/leak.html")).unwrap();
    assert_contains(site.fails(&["import", "old"]), "`leak.html` is a symbolic link");
    assert!(site.events(&[]).len() == events && !site.data().join("media").exists());
}

#[tokio::test]
async fn an_import_has_only_its_callers_rights() {
    let site = Site::new();
    let server = site.serve();
    let send = async |capabilities: &str, publish: bool| {
        let needed = "ai.tools.write,site.read,pages.edit,site.structure.edit,media.write";
        let capabilities: Vec<_> = needed.split(',').chain(capabilities.split_terminator(',')).collect();
        let token = site.token(json!({ "label": "Mover", "capabilities": capabilities }));
        let data = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, zipped(&tea_shop()));
        server
            .client(&token)
            .call("site_import", json!({ "filename": "a.zip", "data": data, "publish": publish }))
            .await
    };
    assert_contains(send("", false).await.refusal(403, "forbidden"), "site.style.edit");
    assert_contains(send("site.style.edit", true).await.refusal(403, "forbidden"), "pages.publish");
    assert!(slugs(&site).is_empty() && !site.data().join("media").exists());

    let report = send("site.style.edit", false).await.json();
    assert_eq!((count(&report, "page", "added"), count(&report, "script", "added")), (3, 0));
    assert_contains(&report["notes"], "site.code.edit");
}

async fn a_connector_imports_through_an_upload_url_as_one_call(site: Site) {
    let token = site.token(json!({ "label": "Mover", "preset": "full", "rate": 3 }));
    let (first, second) = (site.serve(), site.serve());
    let asked = first.client(&token).mcp("site_import", json!({ "filename": "old.zip" })).await;
    let path = url::Url::parse(&text(&asked["uploadUrl"])).unwrap().path().to_owned();
    let put = async || Reply::to(second.request(Method::PUT, &path).body(zipped(&many_pages(12)))).await;
    let report = put().await.json();
    assert_eq!(count(&report, "page", "added"), 12);
    put().await.refusal(404, "not_found");

    let events = site.events(&["--connector", &token.id]);
    assert!(events.iter().filter(|event| event["runId"] == report["runId"]).count() > 3);
    first.client(&token).ok("history_revert", json!({ "runId": report["runId"] })).await;
    assert!(slugs(&site).is_empty());
    first.client(&token).call("get_context", json!({})).await.refusal(429, "rate_limited");
}

#[tokio::test]
async fn an_import_that_broke_off_goes_on_in_the_same_run() {
    let site = Site::new();
    // The database takes two of the import's events, and then no more.
    let events = site.events(&[]).len();
    let limit = format!(
        "CREATE TRIGGER no_room BEFORE INSERT ON events WHEN NEW.seq > {} BEGIN SELECT RAISE(ABORT, 'full'); END",
        events + 2
    );
    site.sql(&limit).await;
    write(&site.folder.path().join("old"), &many_pages(12));
    assert_contains(site.fails(&["import", "old"]), "2 of the import's 5 parts were saved");
    site.sql("DROP TRIGGER no_room").await;

    let report = import(&site, &many_pages(12), &[]);
    assert_eq!((count(&report, "page", "unchanged"), count(&report, "page", "added")), (6, 6));
    site.call("history_revert", json!({ "runId": report["runId"] }));
    assert!(slugs(&site).is_empty());
}

#[tokio::test]
async fn an_export_of_an_imported_site_works_on_a_static_host() {
    let Some(nginx) = program("nginx") else { return };
    let site = Site::new();
    let mut old = tea_shop();
    old.extend(files([("menu.html", "<!doctype html><h1>Menu</h1>")]));
    import(&site, &old, &["--publish"]);
    let (server, folder) = (site.serve(), site.folder.path());
    site.ok(&["export", "out"]);

    // Like GitHub Pages and Netlify, it answers /menu with menu.html if there is one.
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let temporary =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|name| format!("{name}_temp_path .;")).concat();
    let host = format!("listen {address}; root out; try_files $uri $uri.html $uri/index.html =404;");
    let main = "daemon off; master_process off; pid nginx.pid; events {}";
    fs::write(folder.join("nginx.conf"), format!("{main} http {{ access_log off; {temporary} server {{ {host} }} }}"))
        .unwrap();
    let mut command = Command::new(nginx);
    command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder);
    let host = Server::at(format!("http://{address}"), command);
    eventually("nginx", async || TcpStream::connect(address).ok()).await;

    let home = page(&server, "/").await;
    let linked = [values(&home, r#"href="/"#), values(&home, r#"src="/"#)].concat();
    assert!(linked.len() > 7, "{linked:?}");
    for path in linked.into_iter().chain(["", "menu", "sitemap.xml", "robots.txt"]).map(|path| format!("/{path}")) {
        let (exported, served) = (host.get(&path).await, server.get(&path).await);
        assert_eq!((exported.status, exported.body), (200, served.body), "{path}");
    }
    assert_eq!(page(&host, "/menu.html").await, page(&server, "/menu").await);
    assert_contains(page(&host, "/old.html").await, "0; url=/docs");
    assert_eq!(host.get("/img/logo.png").await.body, png());
}
