use std::{
    fs,
    io::{Read, Write},
    net::TcpListener,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use serde_json::{Value, json};

use super::{assert_redirects, entry, import_file, refusal};
use crate::{
    harness::{EMAIL, Site, assert_contains},
    importing::{count, page, png, write},
};

fn export(items: &[String]) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>
        <wp:wxr_version>1.2</wp:wxr_version><wp:base_blog_url>https://old.invalid</wp:base_blog_url>
        <wp:author><wp:author_login>ed</wp:author_login><wp:author_email>ed@old.invalid</wp:author_email>
        <wp:author_display_name>The Editor</wp:author_display_name></wp:author>{}</channel></rss>"#,
        items.concat()
    )
}

fn item(id: u32, kind: &str, status: &str, name: &str, content: &str, more: &str) -> String {
    let year = if status == "future" { 2099 } else { 2020 };
    format!(
        "<item><title>{name} &amp;amp; co</title><link>https://old.invalid/2020/{name}/</link><dc:creator>ed</dc:creator>
        <content:encoded><![CDATA[{content}]]></content:encoded><wp:post_id>{id}</wp:post_id><wp:post_name>{name}</wp:post_name>
        <wp:post_date_gmt>{year}-03-09 08:00:00</wp:post_date_gmt><wp:status>{status}</wp:status>
        <wp:post_type>{kind}</wp:post_type>{more}</item>"
    )
}

fn meta(key: &str, value: &str) -> String {
    format!("<wp:postmeta><wp:meta_key>{key}</wp:meta_key><wp:meta_value>{value}</wp:meta_value></wp:postmeta>")
}

fn illustrated(origin: &str) -> String {
    let folder = format!("{origin}/wp-content/uploads/2020/03");
    let content =
        format!(r#"[caption width="40"]<img src="{folder}/leaf-20x10.png" srcset="x 2x"> A leaf[/caption] [gallery]"#);
    let file = format!("<wp:post_parent>1</wp:post_parent><wp:attachment_url>{folder}/leaf.png</wp:attachment_url>");
    export(&[
        item(1, "post", "publish", "first", &content, &meta("_thumbnail_id", "2")),
        item(2, "attachment", "inherit", "leaf", "", &file),
    ])
}

#[tokio::test]
async fn posts_and_pages_keep_their_text_links_menus_and_old_addresses() {
    let classic = "One *star*\nand a line.\n\n<strong>Two</strong>, <a href=\"https://old.invalid/?p=2#end\">next</a>\n\n\
        <div class=\"box\"><pre>a\n\n    *b*</pre></div>\n[embed]https://youtu.be/abc[/embed]\n\n[contact-form id=\"1\"]<script>alert(1)</script>";
    let blocks = "<!-- wp:heading --><h2 class=\"wp-block-heading\">Hi</h2><!-- /wp:heading -->\n<!-- wp:search /-->";
    let more = r#"<category domain="category" nicename="green-tea">Green Tea</category><wp:comment><wp:comment_content>Nice</wp:comment_content></wp:comment>"#;
    let link = [
        r#"<category domain="nav_menu" nicename="top-menu">Top</category>"#,
        &meta("_menu_item_type", "post_type"),
        &meta("_menu_item_object_id", "4"),
    ];
    let file = export(&[
        item(1, "post", "publish", "first", classic, more),
        item(2, "post", "publish", "second", blocks, &meta("_wp_old_slug", "2nd")),
        item(3, "page", "publish", "about", "{{ site.name }}", ""),
        item(4, "page", "publish", "team", "Us", "<wp:post_parent>3</wp:post_parent>"),
        item(5, "nav_menu_item", "publish", "link", "", &link.concat()),
    ]);
    let site = Site::new();
    let report = import_file(&site, "blog.xml", &file, &["--publish"]);
    for noted in ["Comments and pingbacks", "[contact-form]", "<script>", "search"] {
        assert_contains(&report, noted);
    }
    let first = entry(&site, "first")["fields"].take();
    assert_eq!(
        json!([first["title"], first["author"], first["categories"]]),
        json!(["first & co", "The Editor", ["Green Tea"]])
    );
    assert_contains(
        first["body"].as_str().unwrap(),
        "One \\*star\\*\\\nand a line.\n\n**Two**, [next](/blog/second#end)",
    );
    assert_eq!(entry(&site, "second")["fields"]["body"], "## Hi");
    assert!(!site.everything_stored().await.contains("ed@old.invalid"));
    assert_contains(site.call("site_list_menus", json!({})), "top_menu");

    let server = site.serve();
    let html = page(&server, "/blog/first").await;
    assert_contains(&html, "<pre>a\n\n    *b*</pre>");
    assert_contains(&html, "youtube-nocookie.com/embed/abc");
    assert_contains(page(&server, "/about").await, "{{ site.name }}");
    assert_redirects(&server, "/2020/team", "/about/team").await;
    assert_redirects(&server, "/2020/2nd", "/blog/second").await;
    assert_redirects(&server, "/category/green-tea", "/blog/category/green-tea").await;
    assert_eq!(import_file(&site, "blog.xml", &file, &["--publish"])["runId"], Value::Null);
}

#[tokio::test]
async fn only_what_was_public_goes_live() {
    let hidden = [
        ("post", "draft", ""),
        ("post", "pending", ""),
        ("post", "private", ""),
        ("page", "private", ""),
        ("post", "future", ""),
        ("post", "publish", "<wp:post_password>x</wp:post_password>"),
        ("lead", "publish", ""),
    ];
    let items: Vec<String> = (1..)
        .zip(hidden)
        .map(|(id, (kind, status, more))| item(id, kind, status, &format!("n{id}"), "Secret", more))
        .collect();
    let site = Site::new();
    let report = import_file(&site, "blog.xml", export(&items), &["--publish"]);
    assert_eq!(json!([count(&report, "entry", "added"), report["published"], report["scheduled"]]), json!([6, 0, 1]));
    assert_contains(entry(&site, "n5"), "2099-03-09T08:00:00Z");
    let server = site.serve();
    assert_eq!(server.get("/api/v1/content/posts").await.json()["total"], 0);
    assert_eq!(server.get("/n4").await.status, 404);
}

#[tokio::test]
async fn a_numbered_permalink_redirects() {
    let (site, post) = (Site::new(), item(7, "post", "publish", "first", "Hi", ""));
    let file = export(&[post.replace("/2020/first/", "/?p=7"), item(8, "page", "publish", "index", "Home", "")]);
    import_file(&site, "blog.xml", &file, &["--publish"]);
    let server = site.serve();
    assert_redirects(&server, "/?p=7", "/blog/first").await;
    assert_redirects(&server, "/?utm_source=mail&p=7", "/blog/first").await;
    assert_contains(page(&server, "/?p=70").await, "Home");
    assert_eq!(import_file(&site, "blog.xml", &file, &["--publish"])["runId"], Value::Null);
    site.ok(&["export", "out"]);
    assert!(!site.folder.path().join("out/?p=7").exists());
}

fn with_menu(name: &str) -> String {
    let menu = format!(r#"<category domain="nav_menu" nicename="{name}">Menu</category>"#);
    let link = [menu, meta("_menu_item_type", "custom"), meta("_menu_item_url", "https://tea.invalid/")].concat();
    export(&[item(1, "nav_menu_item", "publish", "link", "", &link)])
}

#[tokio::test]
async fn the_main_menu_takes_the_starters_place_but_not_that_of_ones_own() {
    let site = Site::uninitialized();
    site.ok(&["init", "--email", EMAIL]);
    import_file(&site, "blog.xml", with_menu("primary"), &["--publish"]);
    assert_contains(page(&site.serve(), "/").await, "https://tea.invalid/");
    assert_eq!(import_file(&site, "blog.xml", with_menu("primary"), &["--publish"])["runId"], Value::Null);

    let site = Site::new();
    site.call("site_set_menu", json!({ "slug": "main", "items": [{ "label": "Ours", "url": "/" }] }));
    import_file(&site, "blog.xml", with_menu("main"), &[]);
    ["Ours", "main_2"].into_iter().for_each(|kept| assert_contains(site.call("site_list_menus", json!({})), kept));
}

#[tokio::test]
async fn a_published_import_goes_offline_when_its_revert_is_published() {
    let site = Site::new();
    let file = export(&[item(1, "post", "publish", "first", "Hi", ""), item(2, "post", "future", "later", "Soon", "")]);
    let report = import_file(&site, "blog.xml", file, &["--publish", "--collection", "news"]);
    site.call("history_revert", json!({ "runId": report["runId"] }));
    assert_contains(page(&site.serve(), "/news/first").await, "Hi");

    site.call("site_publish", json!({ "all": true }));
    assert_eq!(site.serve().get("/news/first").await.status, 404);
    assert_eq!(site.call("admin_overview", json!({}))["scheduled"]["total"], 0);
}

#[test]
fn the_page_that_stood_for_the_blog_leaves_the_site_its_list() {
    let site = Site::new();
    site.call("site_add_page", json!({ "title": "Blog", "html": "<p>Our list</p>" }));
    import_file(&site, "blog.xml", export(&[item(1, "page", "publish", "blog", "", "")]), &["--overwrite"]);
    assert_contains(site.call("site_read_document", json!({ "documentId": "blog" })), "Our list");
}

#[test]
fn attachments_are_fetched_only_when_asked_for() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (origin, requests) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(AtomicUsize::new(0)));
    let counted = requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            counted.fetch_add(1, Ordering::SeqCst);
            _ = stream.read(&mut [0; 4096]);
            let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", png().len());
            _ = stream.write_all(&[head.as_bytes(), &png()].concat());
        }
    });
    let (site, file) = (Site::new(), illustrated(&origin));
    assert_contains(import_file(&site, "blog.xml", &file, &["--allow-host", "127.0.0.1"]), "The file was not taken");
    assert_contains(import_file(&site, "blog.xml", &file, &["--fetch-attachments"]), "This file was left out");
    assert_eq!(requests.load(Ordering::SeqCst), 0);
    assert_contains(&entry(&site, "first")["fields"]["body"], &origin);

    let report = import_file(&site, "blog.xml", &file, &["--fetch-attachments", "--allow-host", "127.0.0.1"]);
    assert_eq!((count(&report, "media", "added"), requests.load(Ordering::SeqCst)), (1, 1));
    assert!(!entry(&site, "first").to_string().contains("wp-content"));
}

#[test]
fn attachments_come_from_an_uploads_folder() {
    let site = Site::new();
    write(&site.folder.path().join("uploads"), &vec![("2020/03/leaf.png".to_owned(), png())]);
    import_file(&site, "blog.xml", illustrated("https://old.invalid"), &["--uploads", "uploads"]);
    let fields = entry(&site, "first")["fields"].take();
    let (body, url) =
        (fields["body"].as_str().unwrap(), format!("/media/{}/leaf.png", fields["featuredMedia"].as_str().unwrap()));
    assert_contains(body, &format!(r#"<img src="{url}"><figcaption>A leaf</figcaption>"#));
    assert_contains(body, &format!(r#"<a href="{url}">"#));
}

#[test]
fn entities_and_damaged_exports_are_refused() {
    let (site, file) = (Site::new(), export(&[item(1, "post", "publish", "first", "Hi", "")]));
    let with_entity = file.replace("<rss", "<!DOCTYPE rss [<!ENTITY a \"aaaa\">]><rss");
    assert_contains(refusal(&site, "blog.xml", with_entity, &[]), "declares XML entities");
    assert_contains(refusal(&site, "blog.xml", file.replace("</channel></rss>", ""), &[]), "is cut off");
    assert_contains(refusal(&site, "blog.xml", "<rss><channel/></rss>", &[]), "not a WordPress export");
    assert_eq!(site.call("content_list_documents", json!({ "collection": "posts" }))["total"], 0);
}

/// WordPress's own test export, from the folder that `DAYBOOK_TEST_DATA` names.
#[tokio::test]
async fn the_theme_test_export_imports_whole() {
    let Some(folder) = std::env::var_os("DAYBOOK_TEST_DATA") else { return eprintln!("skipped: no DAYBOOK_TEST_DATA") };
    let (site, file) = (Site::new(), fs::read(Path::new(&folder).join("wordpress-theme-test.xml")).unwrap());
    let report = import_file(&site, "blog.xml", &file, &["--publish"]);
    assert_eq!(
        json!([count(&report, "entry", "added"), count(&report, "page", "added"), report["scheduled"]]),
        json!([58, 21, 1])
    );
    assert_eq!(site.serve().get("/api/v1/content/posts").await.json()["total"], 55);
    assert_eq!(import_file(&site, "blog.xml", &file, &["--publish"])["runId"], Value::Null);
}
