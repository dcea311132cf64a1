//! What an agent is told first, and what the admin's Home and Pages screens are told.

use serde_json::{Value, json};

use crate::harness::{TestSite, URL, text};

fn column(rows: &Value, key: &str) -> Vec<String> {
    rows["documents"].as_array().unwrap().iter().map(|row| text(&row[key])).collect()
}

#[tokio::test]
async fn a_scheduled_page_is_unpublished_only_once_its_draft_moves_on() {
    let site = TestSite::new().await;
    let (owner, agent) = (site.owner(), site.agent().await);
    owner.ok("site_publish", json!({ "all": true })).await;
    let page = owner.ok("site_add_page", json!({ "title": "Summer" })).await;
    owner.ok("site_publish", json!({ "at": "2099-06-01T09:00:00Z" })).await;
    agent.ok("content_create_document", json!({ "collection": "posts", "fields": { "title": "First flush" } })).await;

    let overview = owner.ok("admin_overview", json!({})).await;
    assert_eq!(column(&overview["scheduled"], "scheduledAt"), ["2099-06-01T09:00:00Z"]);
    assert_eq!(column(&overview["unpublished"], "title"), ["First flush"]);
    assert_eq!(column(&overview["unpublished"], "collection"), ["posts"]);
    assert_eq!(column(&overview["unpublished"], "changedBy"), ["Agent"]);

    owner.ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": "<p>Later</p>" })).await;
    let overview = owner.ok("admin_overview", json!({})).await;
    assert_eq!(column(&overview["unpublished"], "title"), ["Summer", "First flush"]);
    site.finish().await;
}

#[tokio::test]
async fn a_renamed_page_is_listed_with_both_of_its_addresses() {
    let site = TestSite::new().await;
    let owner = site.owner();
    owner.ok("site_add_page", json!({ "title": "Tea" })).await;
    owner.ok("site_publish", json!({})).await;
    owner.ok("site_update_page", json!({ "pageId": "tea", "slug": "chai" })).await;

    let pages = owner.ok("admin_list_pages", json!({})).await;
    assert_eq!([column(&pages, "path"), column(&pages, "livePath")], [["/chai"], ["/tea"]]);
    site.finish().await;
}

#[tokio::test]
async fn the_context_of_an_entry_has_its_address_and_the_templates_that_show_it() {
    let site = TestSite::new().await;
    let owner = site.owner();
    let add = async |title: &str, target: &str, html: &str| {
        let template = json!({ "kind": "template", "title": title, "target": target, "html": html });
        owner.ok("site_add_page", template).await["pageId"].take()
    };
    let layout = add("Layout", "everywhere", "<main><template outlet></template></main>").await;
    let inner = add("Post", "entries:posts", "<h1>{{ entry.title }}</h1>").await;
    let post = json!({ "collection": "posts", "fields": { "title": "Tea" } });
    let id = owner.ok("content_create_document", post).await["documentId"].take();

    let entry = owner.ok("get_context", json!({ "entryId": id })).await["entry"].take();
    let url = format!("{URL}/blog/tea");
    assert_eq!(entry, json!({ "id": id, "collection": "posts", "url": url, "templates": [inner, layout] }));
    let blind = site.connector(json!({ "label": "Blind", "capabilities": ["site.read"] })).await;
    blind.refused("get_context", json!({ "entryId": id })).await;
    site.finish().await;
}
