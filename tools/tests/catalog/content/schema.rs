use daybook_domain::Code;

use super::*;

#[tokio::test]
async fn naming_one_field_changes_nothing_else_and_a_listing_writes_back_unchanged() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let listed = async || agent.ok("content_list_collections", json!({})).await["collections"][0]["fields"].clone();
    let mut fields = listed().await;
    let added = json!({ "name": "price", "type": "money", "default": "5.00", "min": "1", "currency": "EUR" });
    agent.define("posts", json!([added])).await;
    fields.as_array_mut().unwrap().push(added);
    assert_eq!(listed().await, fields);

    let before = site.last_effect();
    agent.define("posts", fields).await;
    assert_eq!(site.last_effect(), before);
    for bad in [
        json!({ "name": "slug", "type": "text" }),
        json!({ "name": "two words", "type": "text" }),
        json!({ "name": "size", "type": "select" }),
        json!({ "name": "size", "type": "number", "choices": ["a"] }),
        json!({ "name": "size", "type": "number", "min": 5, "default": 1 }),
        json!({ "name": "by", "type": "relation", "target": "nobody" }),
        json!({ "name": "untyped" }),
    ] {
        assert_eq!(
            agent.refused("content_set_collection", json!({ "slug": "posts", "fields": [bad] })).await.code,
            Code::InvalidInput
        );
    }
    site.finish().await;
}

#[tokio::test]
async fn old_values_outlive_a_removed_or_retyped_field() {
    let site = TestSite::new().await;
    let owner = site.owner();
    let text_field = |name| json!({ "name": name, "type": "text" });
    owner.define("teas", json!(["gone", "grade", "year"].map(text_field))).await;
    let id = owner.create_entry("teas", json!({ "gone": "a", "grade": "fine", "year": "2024" })).await;
    let first = json!({ "documentId": id, "seq": site.last_effect() });
    owner.set_fields(&id, json!({ "gone": "b" })).await;
    let second = draft(&site, &id);

    let retyped = json!([{ "name": "grade", "type": "number" }, { "name": "year", "type": "number" }]);
    owner.ok("content_set_collection", json!({ "slug": "teas", "fields": retyped, "removeFields": ["gone"] })).await;
    let read = owner.entry(&id).await["fields"].clone();
    assert_eq!(read, json!({ "year": 2024 }));
    owner.set_fields(&id, read).await;
    assert_eq!(draft(&site, &id), second);
    owner.refused("content_set_document_fields", json!({ "documentId": id, "fields": { "grade": "finer" } })).await;

    owner.set_fields(&id, json!({ "grade": 1 })).await;
    owner.ok("restore_snapshot", first).await;
    owner.ok("content_delete_document", json!({ "documentId": id })).await;
    owner.ok("restore_snapshot", json!({ "documentId": id })).await;
    owner.define("teas", json!(["gone", "grade"].map(text_field))).await;
    assert_eq!(owner.entry(&id).await["fields"], json!({ "grade": "fine", "year": 2024 }));
    site.finish().await;
}

#[tokio::test]
async fn new_fields_go_live_with_an_entry_and_other_changes_wait_to_be_published() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    agent.define("posts", json!([{ "name": "mood", "type": "text" }])).await;
    let id = agent.create_entry("posts", json!({ "title": "T", "mood": "calm" })).await;
    agent.set_status(&id, "published").await;
    assert_eq!(live_posts(&site)[0]["fields"]["mood"], "calm");

    let renamed = agent.define("posts", json!([{ "name": "mood", "renameTo": "feeling" }])).await;
    assert!(text(&renamed["warnings"][0]).contains("still gets `posts` as it was"));
    agent.set_fields(&id, json!({ "feeling": "glad" })).await;
    assert!(
        text(&agent.set_status(&id, "published").await["warnings"][0])
            .contains("“Posts” has changes that are not live")
    );
    assert_eq!(live_posts(&site)[0]["fields"]["mood"], "glad");

    agent.ok("content_set_collection", json!({ "slug": "posts", "publish": true })).await;
    assert_eq!(live_posts(&site)[0]["fields"]["feeling"], "glad");
    site.finish().await;
}

#[tokio::test]
async fn a_collection_does_not_go_before_its_entries() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let id = agent.create_entry("posts", json!({ "title": "T" })).await;
    agent.set_status(&id, "published").await;
    assert_eq!(agent.refused("site_unpublish", json!({ "documentIds": ["posts"] })).await.code, Code::Conflict);
    let refusal = agent.refused("content_delete_collection", json!({ "slug": "posts" })).await;
    assert_eq!((refusal.code, &*refusal.message), (Code::Conflict, "The collection `posts` has 1 entry."));
    assert_eq!(
        agent.ok("content_delete_collection", json!({ "slug": "posts", "deleteEntries": true })).await["deletedEntries"],
        1
    );
    assert!(public(&site, "posts", &[], &[]).is_err());
    site.finish().await;
}
