use super::*;

#[tokio::test]
async fn deleted_entries_are_listed_until_they_are_brought_back() {
    let site = TestSite::new().await;
    let owner = site.owner();
    owner.define("notes", json!([{ "name": "title", "type": "text" }])).await;
    let first = owner.create_entry("posts", json!({ "title": "First" })).await;
    let second = owner.create_entry("posts", json!({ "title": "Second" })).await;
    let note = owner.create_entry("notes", json!({ "title": "A note" })).await;
    for id in [&first, &note, &second] {
        owner.ok("content_delete_document", json!({ "documentId": id })).await;
    }
    let titles = async || {
        let deleted = owner.ok("content_list_deleted", json!({ "collection": "posts" })).await;
        deleted["entries"].as_array().unwrap().iter().map(|entry| text(&entry["title"])).collect::<Vec<_>>()
    };
    assert_eq!(titles().await, ["Second", "First"]);

    owner.ok("restore_snapshot", json!({ "documentId": second })).await;
    assert_eq!(titles().await, ["First"]);
    site.finish().await;
}

#[tokio::test]
async fn ids_are_named_and_tags_are_listed_by_use() {
    let site = TestSite::new().await;
    let owner = site.owner();
    let post = owner.create_entry("posts", json!({ "title": "One", "tags": ["Black", "Green"] })).await;
    owner.create_entry("posts", json!({ "title": "Two", "tags": ["Green"] })).await;

    let known = owner.ok("content_look_up", json!({ "ids": [post, "no id"] })).await;
    assert_eq!(known["entries"], json!([{ "id": post, "title": "One", "status": "draft", "collection": "posts" }]));
    let tags = owner.ok("content_list_tags", json!({ "collection": "posts", "field": "tags" })).await;
    assert_eq!(tags["tags"], json!(["Green", "Black"]));
    site.finish().await;
}

#[tokio::test]
async fn a_write_from_an_old_base_answers_with_the_slug_that_it_leaves() {
    let site = TestSite::new().await;
    let owner = site.owner();
    let post = owner.create_entry("posts", json!({ "title": "Tea" })).await;
    let page = owner.ok("site_add_page", json!({ "title": "Tea" })).await;
    let (base, page) = (&page["seq"], &page["pageId"]);
    owner.set_fields(&post, json!({ "slug": "chai" })).await;
    owner.ok("site_update_page", json!({ "pageId": page, "slug": "chai" })).await;

    let late = json!({ "documentId": post, "baseSeq": base, "fields": { "excerpt": "Hot" } });
    assert_eq!(owner.ok("content_set_document_fields", late).await["slug"], "chai");
    let late = json!({ "pageId": page, "baseSeq": base, "description": "Hot" });
    let updated = owner.ok("site_update_page", late).await;
    assert_eq!(updated["slug"], "chai");
    let renaming = json!({ "documentId": post, "baseSeq": updated["seq"], "fields": { "slug": "mate" } });
    assert_eq!(owner.ok("content_set_document_fields", renaming).await["slug"], "mate");
    site.finish().await;
}

#[tokio::test]
async fn an_author_is_named_by_an_email_address_in_any_letter_case() {
    let site = TestSite::new().await;
    let owner = site.owner();
    let state = site.catalog.log().state();
    let user = state.access.owner().unwrap();

    let post = owner.create_entry("posts", json!({ "title": "Tea", "authorId": user.email.to_uppercase() })).await;

    assert_eq!(draft(&site, &post).author(), Some(user.id));
    site.finish().await;
}
