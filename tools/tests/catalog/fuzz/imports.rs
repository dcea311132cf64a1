//! The importers. Whatever one of them takes, it must take again without a change.

use std::io::{Cursor, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{Mutator, assert_many_were_taken, attempt};
use crate::harness::TestSite;

const CASES: u64 = 60;
/// So that later cases meet what earlier ones left, but do not get slower and slower.
const CASES_PER_SITE: usize = 20;

/// `collection` takes the entries. Its fields are there already if it is `teas`.
async fn import_each(filename: &str, collection: &str, files: impl Iterator<Item = Vec<u8>>) {
    let kinds = [("title", "text"), ("price", "money"), ("size", "number"), ("day", "date"), ("at", "dateTime")];
    let fields = kinds.map(|(name, kind)| json!({ "name": name, "type": kind }));
    let (files, mut taken) = (Vec::from_iter(files), 0);
    for files in files.chunks(CASES_PER_SITE) {
        let site = TestSite::new().await;
        let owner = site.owner();
        owner.ok("content_set_collection", json!({ "slug": "teas", "fields": fields })).await;
        for (index, file) in files.iter().enumerate() {
            let arguments = json!({
                "filename": filename, "data": BASE64_STANDARD.encode(file), "publish": true,
                "collection": collection.replace('#', &index.to_string()), "dateOrder": "dmy", "decimalMark": "point",
            });
            if attempt(&owner, "site_import", arguments.clone()).await.is_some() {
                let again = owner.call("site_import", arguments).await;
                let is_settled = again.as_ref().is_ok_and(|report| report["runId"].is_null());
                assert!(is_settled, "{:?}: {again:?}", String::from_utf8_lossy(file));
                taken += 1;
            }
        }
    }
    assert_many_were_taken(taken, CASES);
}

fn export(content: &str) -> String {
    let item = |id, kind, more: &str| {
        format!(
            "<item><title>Tea {id}</title><link>https://old.invalid/?p={id}</link><wp:post_id>{id}</wp:post_id>\
            <wp:status>publish</wp:status><wp:post_type>{kind}</wp:post_type>{more}</item>"
        )
    };
    let content = format!("<content:encoded><![CDATA[{content}]]></content:encoded>");
    let link = "<category domain='nav_menu' nicename='top'>Top</category>\
        <wp:postmeta><wp:meta_key>_menu_item_type</wp:meta_key><wp:meta_value>custom</wp:meta_value></wp:postmeta>";
    let items = [
        item(
            1,
            "post",
            &format!(
                "{content}<wp:post_date>2020-03-09 08:00:00</wp:post_date><category domain='post_tag' nicename='a'>A</category>"
            ),
        ),
        item(2, "page", &format!("{content}<wp:post_name>about</wp:post_name><wp:post_parent>2</wp:post_parent>")),
        item(
            3,
            "attachment",
            "<wp:post_parent>1</wp:post_parent><wp:attachment_url>https://old.invalid/uploads/a.png</wp:attachment_url>",
        ),
        item(4, "nav_menu_item", link),
    ];
    format!(
        "<rss><channel><wp:wxr_version>1.2</wp:wxr_version><link>https://old.invalid</link>{}</channel></rss>",
        items.concat()
    )
}

#[tokio::test]
async fn wordpress_exports() {
    let pieces =
        "&amp;¦&#xD800;¦&nbsp;¦<![CDATA[x]]>¦<a/>¦<item>¦</item>¦<wp:post_id>1</wp:post_id>¦/¦?¦#¦*¦-¦admin¦]]>";
    import_each("blog.xml", "posts", Mutator::new([export("Hi")], pieces).bytes(CASES * 3)).await;
}

#[tokio::test]
async fn shortcodes_and_blocks() {
    let samples = [
        "[caption width=\"4\" align=alignleft]<a href='/?p=2'><img src=\"/uploads/a-1x1.png\"></a> A[/caption]\n\n[gallery ids=\"3\" columns=2]",
        "One\nline\n\nhttps://youtu.be/abc\n[embed]https://vimeo.com/1[/embed] [[code]] [code]<b>[/code]<pre>a\n\nb</pre><ul><li>x<ol><li>y</ol></ul>",
        "<!-- wp:block {\"ref\":3} /--><!-- wp:quote --><blockquote style='background:url(/a.png)'><p><em>a</em></p></blockquote><!-- /wp:quote -->",
    ];
    let pieces = "[¦]¦[/¦[[¦[code]¦[/caption]¦=¦<¦>¦</¦<!--¦-->¦/-->¦<p>¦</div>¦<h1>¦<li>¦<pre>¦\n\n¦http¦{{¦\u{a0}";
    let files = Mutator::new(samples, pieces).texts(CASES).map(|content| export(&content).into_bytes());
    import_each("blog.xml", "posts", files).await;
}

#[tokio::test]
async fn front_matter_and_template_tags() {
    let samples = [
        "---\ntitle: Tea\ndate: 2020-03-09 08:00 +0100\ntags: [a, b]\naliases: [/old]\npermalink: /:year/:title\nsize: 3\n---\n[a](post.md#b) {{< ref \"post\" >}}",
        "+++\ntitle = 'Tea'\ndate = 2020-03-09\nslug = 'tea'\n[extra]\nk = [1]\n+++\n{{< figure src=\"a.png\" >}} <a href='/old'>a</a>\n\n[b]: post.md",
        "{\"title\": \"Tea\", \"cover\": {\"image\": \"a.png\"}}\n# Hi {% link post.md %}",
    ];
    let pieces = "---\n¦+++\n¦: ¦&a ¦*a¦[¦]¦](¦{¦}}¦{{¦{%¦%}¦`¦<¦\n  ¦/¦draft: true\n¦id: 1\n";
    import_each("post.md", "posts#", Mutator::new(samples, pieces).bytes(CASES)).await;
}

#[tokio::test]
async fn tables_with_dates_and_numbers() {
    let samples = [
        "title,price,size,day,at\nSencha,\"$1,204.50\",(3),9 March 2031,2031-03-09T14:30:00+01:00\nAssam,3,1e3,25/03/31,3/9/2031 2:30 PM\n",
        "sep=;\nOur teas\n\nTitle;Size;Day;At\r\n\"A\r\nB\";1.204,5;9.3.2031;09.03.2031 14:30 UTC\r\nC;1 000;2031年3月9日;\r\nTotal;1;;\r\n",
    ];
    let pieces = ",¦;¦\t¦\"\"¦.¦:¦-¦/¦9¦45376¦e¦€¦ pm¦+25:00¦9999¦１¦=¦id¦slug";
    for collection in ["teas", "new#"] {
        import_each("teas.csv", collection, Mutator::new(samples, pieces).bytes(CASES)).await;
    }
    let objects = r#"{"items": [{"title": "Sencha", "size": 1.5e3, "tags": ["a"], "day": "2031-03-09"}, {"id": 12345678901234567890}]}"#;
    import_each("teas.json", "new#", Mutator::new([objects], "1¦-¦e¦.¦\\u0000¦null¦[]¦\"a\":1,¦ ¦x").bytes(CASES))
        .await;
}

fn zipped(method: CompressionMethod, page: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in [("site/index.html", page), ("site/a.css", b"@import 'a.css' print; p { color: red }")] {
        zip.start_file(path, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test]
async fn zips_and_the_pages_in_them() {
    let page = "<!doctype html><base href=/><link rel=stylesheet href=a.css media=print><style>@import url(a.css) layer(x);</style>\
        <a href='./?a#b' style='background:url(a.png)'><img srcset='a.png 2x, b,c.png'></a><script>go()</script>";
    let archives =
        [CompressionMethod::Stored, CompressionMethod::Deflated].map(|method| zipped(method, page.as_bytes()));
    let pieces = "PK\x03\x04¦PK\x01\x02¦PK\x05\x06¦\0\0\0\0¦\x7f\x7f\x7f\x7f¦../¦/";
    // Checksums stop nearly all of these, so the pages are also damaged before they are packed.
    let archives = Mutator::new(archives, pieces).bytes(CASES * 3);
    let pages = Mutator::new([page], "<¦>¦(¦)¦{¦}¦;¦,¦/*¦//¦../¦<svg>¦<template>¦<noscript>¦{{ a }}").bytes(CASES);
    import_each("site.zip", "posts", pages.map(|page| zipped(CompressionMethod::Stored, &page)).chain(archives)).await;
}
