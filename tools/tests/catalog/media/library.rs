//! Using, publishing, replacing, listing and deleting media.

use daybook_domain::{Code, SiteUrl, Version};
use daybook_projections::{
    entries::Entries,
    html::Mode,
    live_site::LiveSite,
    render::{Renderer, Sources},
};
use image::ImageFormat;
use serde_json::{Value, json};

use super::{fetch, picture, upload};
use crate::harness::{Client, TestSite, URL, text};

fn png(width: u32) -> Vec<u8> {
    picture(width, 10, ImageFormat::Png)
}

/// The id and URL of a new image, and the id of a page that shows it.
async fn page_with_image(client: &Client) -> (String, String, String) {
    let image = client.ok("media_upload", upload("tea.png", png(400))).await;
    let html = format!(r#"<main><img src="{}" alt="Tea"></main>"#, text(&image["url"]));
    let page = client.ok("site_add_page", json!({ "title": "Home", "slug": "index", "html": html })).await;
    (text(&image["id"]), text(&image["url"]), text(&page["pageId"]))
}

async fn row(client: &Client, id: &str) -> Value {
    client.ok("list_media", json!({ "id": id })).await["media"][0].take()
}

fn home(live: &LiveSite, site: &TestSite) -> String {
    String::from_utf8(live.get(&site.catalog.log().state(), &SiteUrl::new(URL), "/").identity().into()).unwrap()
}

#[tokio::test]
async fn media_goes_live_with_the_page_that_uses_it_and_no_other_does() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let unused = agent.ok("media_upload", upload("other.png", png(8))).await;
    let (id, _, page) = page_with_image(&agent).await;
    agent.ok("site_publish", json!({ "documentIds": [page] })).await;
    assert_eq!(row(&agent, &id).await["status"], "published");
    assert_eq!(row(&agent, &text(&unused["id"])).await["status"], "draft");
    site.finish().await;
}

#[tokio::test]
async fn an_editor_who_cannot_publish_pages_publishes_an_entry_with_its_new_images() {
    let site = TestSite::new().await;
    let fields = json!([{ "name": "title", "type": "text" }, { "name": "body", "type": "markdown" }, { "name": "cover", "type": "media" }]);
    site.owner().ok("content_set_collection", json!({ "slug": "news", "routeBase": "/news", "fields": fields })).await;
    site.owner().ok("site_publish", json!({ "all": true })).await;
    let rights = [
        "ai.tools.write",
        "content.read",
        "content.create",
        "content.edit.own",
        "content.publish.own",
        "media.read",
        "media.write",
    ];
    let editor = site.connector(json!({ "label": "Editor", "capabilities": rights })).await;
    let cover = editor.ok("media_upload", upload("cover.png", png(8))).await;
    let inline = editor.ok("media_upload", upload("inline.png", png(9))).await;
    let fields = json!({ "title": "Open", "cover": cover["id"], "body": format!("![]({})", text(&inline["url"])) });
    editor
        .ok("content_create_document", json!({ "collection": "news", "fields": fields, "status": "published" }))
        .await;
    for image in [cover, inline] {
        assert_eq!(row(&editor, &text(&image["id"])).await["status"], "published");
        assert_eq!(site.owner().refused("media_delete", json!({ "id": image["id"] })).await.code, Code::Conflict);
    }
}

#[tokio::test]
async fn media_that_a_live_page_or_a_stylesheet_uses_cannot_be_deleted_or_unpublished() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let (id, url, page) = page_with_image(&agent).await;
    agent.ok("site_apply_css", json!({ "css": format!(".hero{{background:url({url})}}") })).await;
    agent.ok("site_publish", json!({})).await;

    let uses = agent.ok("list_media", json!({ "id": url })).await["uses"].take();
    assert_eq!(uses.as_array().unwrap().len(), 2);
    assert!(uses.as_array().unwrap().iter().all(|user| user["versions"] == json!(["draft", "live"])));
    let refusal = agent.refused("site_unpublish", json!({ "documentIds": [id] })).await;
    assert!(refusal.message.contains("“Home”") && refusal.message.contains("“site”"), "{refusal}");

    agent.ok("site_delete_page", json!({ "pageId": page })).await;
    agent.ok("site_apply_css", json!({ "operation": "delete", "selectors": [".hero"] })).await;
    let refusal = agent.refused("media_delete", json!({ "id": id })).await;
    assert!(refusal.message.contains("live version of “site”"), "{refusal}");

    agent.ok("site_publish", json!({})).await;
    let author = site.connector(json!({ "label": "Author", "preset": "author" })).await;
    assert_eq!(author.refused("media_delete", json!({ "id": id })).await.code, Code::Forbidden);
    agent.ok("media_delete", json!({ "id": id })).await;
    assert_eq!(fetch(&site, &url).await, None);

    agent.ok("site_add_page", json!({ "title": "Again", "html": format!(r#"<img src="{url}">"#) })).await;
    assert!(agent.refused("site_publish", json!({})).await.message.contains(&id));
    site.finish().await;
}

#[tokio::test]
async fn a_page_that_gains_a_missing_image_deep_inside_cannot_go_live() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let page = agent.ok("site_add_page", json!({ "title": "Home" })).await;
    let main = agent.ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": "<main></main>" })).await;
    agent.ok("site_publish", json!({})).await;
    let missing = "/media/01ARZ3NDEKTSV4RRFFQ69G5FAV/tea.png";
    let insert = |html: String| agent.ok("site_insert_html", json!({ "parentId": main["nodeIds"][0], "html": html }));

    insert(format!(r#"<code>{missing}</code><img src="https://other.example{missing}">"#)).await;
    agent.ok("site_publish", json!({})).await;
    insert(format!(r#"<img src="{missing}">"#)).await;
    assert!(agent.refused("site_publish", json!({})).await.message.contains("01ARZ3NDEKTSV4RRFFQ69G5FAV"));
}

#[tokio::test]
async fn a_replacement_shows_in_drafts_and_reaches_the_public_only_when_published() {
    let (site, live) = (TestSite::new().await, LiveSite::new());
    let agent = site.agent().await;
    let (id, url, page) = page_with_image(&agent).await;
    agent.ok("site_publish", json!({})).await;
    let (old_page, old_file) = (home(&live, &site), fetch(&site, &url).await);

    agent.ok("media_update", json!({ "id": id, "data": upload("", png(100))["data"] })).await;
    let draft_url = text(&row(&agent, &id).await["draftUrl"]);
    assert_eq!((home(&live, &site), fetch(&site, &url).await), (old_page, old_file));
    assert_eq!(fetch(&site, &draft_url).await, Some(png(100)));
    let state = site.catalog.log().state();
    let (sources, site_url) = (&Sources::new(&state.site, Version::Draft, &Entries::default()), &SiteUrl::new(URL));
    let renderer = Renderer { sources, url: site_url, mode: Mode::Identified, asset_href: &|_| String::new() };
    assert!(renderer.page(state.site.draft(page.parse().unwrap()).unwrap()).html.contains(&draft_url));

    agent.ok("site_publish", json!({ "documentIds": [id] })).await;
    assert_eq!(fetch(&site, &url).await, Some(png(100)));
    assert!(home(&live, &site).contains(r#"width="100" height="10""#));

    agent.ok("site_unpublish", json!({ "documentIds": [page, id] })).await;
    assert_eq!(fetch(&site, &url).await, None, "the public knows this address");
    site.finish().await;
}

#[tokio::test]
async fn an_image_gets_what_its_author_did_not_write() {
    let site = TestSite::new().await;
    let mut arguments = upload("tea.png", png(400));
    arguments["alt"] = "A \"pot\"".into();
    let url = text(&site.owner().ok("media_upload", arguments).await["url"]);
    let html = ["", r#" width="200" alt="""#, r#" srcset="/a.png 2x" alt="Mine""#]
        .map(|more| format!(r#"<img src="{url}"{more}>"#));
    site.owner().ok("site_add_page", json!({ "title": "Home", "slug": "index", "html": html.concat() })).await;
    site.owner().ok("site_publish", json!({})).await;

    let page = home(&LiveSite::new(), &site);
    let images: Vec<&str> = page.split("<img").skip(1).collect();
    assert!(images[0].contains(r#"alt="A &quot;pot&quot;""#) && images[0].contains("-320.webp 320w, "), "{page}");
    assert!(images[0].contains(r#"sizes="(max-width: 400px) 100vw, 400px" width="400" height="10""#), "{page}");
    assert!(
        images[1].contains("100vw, 200px") && !images[1].contains("height") && !images[1].contains("pot"),
        "{page}"
    );
    assert!(page.contains(&html[2]), "{page}");
}

#[tokio::test]
async fn a_batch_uses_media_whose_upload_has_not_come_and_publishing_waits_for_it() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let calls = json!([
        { "tool": "media_upload", "arguments": { "filename": "later.png" } },
        { "tool": "media_upload", "arguments": { "filename": "never.png" } },
        { "tool": "site_add_page", "arguments": { "title": "Home" } },
        { "tool": "site_insert_html", "arguments": { "parentId": "$2.rootNodeId", "html": "<img>" } },
        { "tool": "site_update_node_props", "arguments": { "nodeId": "$3.nodeIds.0", "patch": { "src": "$0.url" } } },
    ]);
    let later = agent.ok("batch", json!({ "calls": calls })).await["results"][0].take();
    assert!(agent.refused("site_publish", json!({})).await.message.contains("“later.png”"));

    let (id, upload_url) = (text(&later["id"]), text(&later["uploadUrl"]));
    let ticket = site.catalog.upload_ticket(&id, upload_url.rsplit('/').next().unwrap()).await.unwrap();
    let in_an_hour = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(1);
    assert!(!ticket.admits(upload_url.rsplit('/').next().unwrap(), in_an_hour));
    let send = |width| site.catalog.upload(ticket.clone(), futures_util::stream::iter([Ok(png(width).into())]));
    let (first, second) = tokio::join!(send(8), send(9));
    assert!(first.is_ok() != second.is_ok(), "one of two racing uploads wins");

    assert_eq!(agent.ok("site_publish", json!({})).await["publishedCount"], 2);
    site.finish().await;
}

#[tokio::test]
async fn the_library_is_read_in_pages_within_the_budget() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let call = |number| json!({ "tool": "media_upload", "arguments": upload(&format!("{number}.pdf"), "%PDF-1.7") });
    agent.ok("batch", json!({ "calls": (0..25).map(call).collect::<Vec<_>>() })).await;
    agent.ok("site_publish", json!({})).await;
    page_with_image(&agent).await;

    let (mut names, mut cursor) = (Vec::new(), Value::Null);
    while names.is_empty() || !cursor.is_null() {
        let mut page = agent.ok("list_media", json!({ "maxBytes": 2000, "cursor": cursor })).await;
        assert!(page.to_string().len() <= 2000);
        names.extend(page["media"].as_array().unwrap().iter().map(|row| text(&row["filename"])));
        cursor = page["next"].take();
    }
    assert_eq!((names.len(), std::collections::BTreeSet::from_iter(&names).len()), (26, 26));
    for filter in [json!({ "kind": "image" }), json!({ "query": "TEA" })] {
        assert_eq!(agent.ok("list_media", filter).await["media"].as_array().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn a_proposed_image_can_be_seen_before_it_is_accepted() {
    let site = TestSite::new().await;
    let agent = site.connector(json!({ "label": "Careful", "preset": "designer", "propose": true })).await;
    let (_, url, _) = page_with_image(&agent).await;
    assert_eq!(site.owner().ok("list_media", json!({})).await["media"], json!([]));
    assert_eq!(fetch(&site, &url).await, Some(png(400)));
    site.finish().await;
}
