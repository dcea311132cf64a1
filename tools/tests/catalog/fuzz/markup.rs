//! HTML, bindings, loops and Markdown: whatever is taken can be served, and nothing served can run script.

use daybook_commands::html::{Context, Fragment};
use daybook_domain::SiteUrl;
use daybook_projections::live_site::LiveSite;
use serde_json::{Value, json};

use super::{Mutator, assert_many_were_taken, attempt};
use crate::harness::{Client, TestSite, URL, text};

const CASES: u64 = 150;
const TAGS: &str = "<svg>¦</svg>¦<math>¦<mtext>¦<mglyph>¦<foreignObject>¦<style>¦</style>¦<noscript>¦</noscript>¦<xmp>¦<title>¦\
    <textarea>¦</textarea>¦<table>¦<form>¦</form>¦<select>¦<template>¦</template>¦<!--¦-->¦<![CDATA[¦]]>¦<plaintext>¦<iframe>¦\
    <img src=x onerror=go()>¦<script>go()</script>¦ onload=go() ¦javascript:¦java\tscript:¦&lt;¦&quot;¦<¦>¦{{¦}}¦<pre>¦ uid=a ";

/// Publishes a document, and checks that a parser finds nothing to remove from what visitors get.
async fn publish_and_visit(owner: &Client, live: &LiveSite, id: &Value, path: &str, input: &str) -> bool {
    if attempt(owner, "site_publish", json!({ "documentIds": [id] })).await.is_none() {
        return false;
    }
    let served = live.get(&owner.catalog.log().state(), &SiteUrl::new(URL), path);
    let html = String::from_utf8(served.identity().into()).unwrap();
    assert_eq!(served.status, 200, "{input:?}");
    let removals = Fragment::parse(&html, Context::IMPORTED).unwrap().warnings;
    // A field keeps an iframe's content, escaped, where a page drops it.
    let mut unsafe_parts =
        removals.iter().filter(|removal| removal.starts_with("Removed") && !removal.contains("no browser shows it"));
    assert_eq!(unsafe_parts.next(), None, "{input:?} is served as {html:?}");
    true
}

async fn as_pages(inputs: Mutator) {
    let (site, live, mut taken) = (TestSite::new().await, LiveSite::new(), 0);
    let owner = site.owner();
    let fields =
        json!({ "title": "javascript:go()", "body": "*Tea*", "excerpt": "\"><img onerror=go()>", "tags": ["é"] });
    owner
        .ok("content_create_document", json!({ "collection": "posts", "fields": fields, "status": "published" }))
        .await;
    let card = "<a href='{{ props.to }}'><template outlet></template></a>";
    owner.ok("site_add_page", json!({ "title": "card", "kind": "component", "html": card })).await;
    for (number, html) in inputs.texts(CASES).enumerate() {
        let add = json!({ "title": "Page", "slug": format!("p{number}"), "html": html });
        let Some(page) = attempt(&owner, "site_add_page", add).await else { continue };
        let read = owner.ok("site_read_document", json!({ "documentId": page["pageId"] })).await;
        taken += u64::from(publish_and_visit(&owner, &live, &page["pageId"], &format!("/p{number}"), &html).await);
        attempt(&owner, "site_replace_node_html", json!({ "nodeId": page["rootNodeId"], "html": read["html"] })).await;
        owner.ok("site_delete_page", json!({ "pageId": page["pageId"] })).await;
    }
    assert_many_were_taken(taken, CASES);
    site.finish().await;
}

#[tokio::test]
async fn html() {
    let samples = [
        "<section class=a><h1>Tea</h1><p title='</noscript><img src=x onerror=go()>'>A <a href='/x'>link</a></p></section>",
        "<svg viewBox='0 0 8 8'><style>a{fill:red}</style><a xlink:href='#a'><title>t</title><animate attributeName=x /></a></svg>",
        "<table><tr><td><select><option>a</select><textarea>\n<b></textarea></td></tr></table><!-- <img onerror=go()> -->",
        "<math><mtext><table><mglyph><style><img src=x onerror=go()></style></mglyph></table></mtext></math>",
        "<!doctype html><html lang=en><head><title>T</title><meta name=a content=b><link rel=icon href=/i></head><body id=b>x",
    ];
    as_pages(Mutator::new(samples, TAGS)).await;
}

#[tokio::test]
async fn bindings_and_loops() {
    let samples = [
        "<template each=posts sort=-publishedAt limit=10 paginate><a href='{{ entry.title }}'>{{ entry.excerpt }}</a></template>",
        "<template each=posts where=\"tags contains 'é' and id != 'a'\">{{ entry.publishedAt | date('%e %B %Y') }}</template>",
        "<template each=posts><div>{{ entry.body }}</div>{{ entry.body | excerpt(2) }} {{ 1234.5 | number(2) }}</template>",
        "<template each=posts.tags as=t><template if='loop.first'>{{ t.name[0:1] | upper }}</template><template else>-</template></template>",
        "<template component=card to=\"{{ 'java' ~ 'script:go()' }}\">{{ 5 | money('EUR') }} {{ [1, 2] | join(', ') }}</template>",
    ];
    let pieces = "{{¦}}¦|¦(¦)¦[¦]¦ * ¦ ** ¦ // ¦ % ¦ ~ ¦ and ¦ if ¦ | safe¦ | round(¦ | batch(¦ | indent(¦ | format(¦range(¦%Q¦%:::z¦\
        entry.¦site.name¦pagination.next¦ offset=¦<template else>¦</template>¦<svg>¦<textarea>¦<title>¦<noscript>¦<svg><style>";
    as_pages(Mutator::new(samples, pieces)).await;
}

#[tokio::test]
async fn markdown() {
    let samples = [
        "# Tea\n\n[a](/x \"t\") ![b](/y) <b>c</b> <https://example.test>[^1]\n\n[^1]: note\n\n7. one\n   ```js\n   x\n   ```",
        "| a | b |\n|---|---|\n| `<` | [r] |\n\n[r]: javascript:go()\n\n<div title='\n\n*x*\n\n'>\n\n> - [x] done",
    ];
    let (site, live, mut taken) = (TestSite::new().await, LiveSite::new(), 0);
    let owner = site.owner();
    let post =
        owner.ok("content_create_document", json!({ "collection": "posts", "fields": { "title": "Tea" } })).await;
    let id = &post["documentId"];
    for body in Mutator::new(samples, TAGS).texts(CASES) {
        let set = json!({ "documentId": id, "fields": { "body": body } });
        if attempt(&owner, "content_set_document_fields", set).await.is_some() {
            let stored = owner.ok("content_get_document", json!({ "documentId": id })).await;
            assert_eq!(stored["fields"]["body"].as_str().unwrap_or_default(), body);
            taken +=
                u64::from(publish_and_visit(&owner, &live, id, &format!("/blog/{}", text(&post["slug"])), &body).await);
        }
    }
    assert_many_were_taken(taken, CASES);
    site.finish().await;
}
