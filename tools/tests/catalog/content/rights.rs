use daybook_domain::{Code, UserId, content};

use super::*;

async fn lacks(client: &Client, tool: &str, arguments: Value) -> Value {
    let refusal = client.refused(tool, arguments).await;
    assert_eq!(refusal.code, Code::Forbidden, "{refusal}");
    refusal.details["capability"].clone()
}

#[tokio::test]
async fn an_author_edits_and_publishes_only_their_own_entries() {
    let site = TestSite::new().await;
    let grant = ["ai.tools.write", "content.read", "content.create", "content.edit.own", "content.publish.own"];
    let (owner, author) = (site.owner(), site.connector(json!({ "label": "A", "preset": "author" })).await);
    let theirs = owner.create_entry("posts", json!({ "title": "Theirs" })).await;
    let (root, other) = (draft(&site, &theirs).root().id(), daybook_domain::Value::text(UserId::default().to_string()));
    raw(&site, move |decision| decision.set(root, content::key::AUTHOR, Some(other.clone()))).await.unwrap();
    owner.define("notes", json!([])).await;

    let own = author.create_entry("notes", json!({})).await;
    author.set_fields(&own, json!({ "slug": "mine" })).await;
    let edit = |id: &str, fields| json!({ "documentId": id, "fields": fields });
    assert_eq!(
        lacks(&author, "content_set_document_fields", edit(&theirs, json!({ "title": "x" }))).await,
        "content.edit.any"
    );
    assert_eq!(
        lacks(&author, "content_set_document_fields", edit(&own, json!({ "authorId": null }))).await,
        "content.edit.any"
    );
    let at_once = json!({ "collection": "posts", "fields": { "title": "x" }, "status": "published" });
    assert_eq!(lacks(&author, "content_create_document", at_once).await, "content.publish.own");

    let publisher = site.connector(json!({ "label": "P", "capabilities": grant })).await;
    publisher.set_status(&own, "published").await;
    let publish = json!({ "documentId": theirs, "status": "published" });
    assert_eq!(lacks(&publisher, "content_set_document_status", publish).await, "content.publish.any");
    assert_eq!(lacks(&author, "content_delete_document", json!({ "documentId": own })).await, "content.publish.own");
    site.finish().await;
}

#[tokio::test]
async fn an_author_can_title_a_blank_entry_and_let_its_slug_follow() {
    let site = TestSite::new().await;
    let author = site.connector(json!({ "label": "A", "preset": "author" })).await;
    let blank = json!({ "collection": "posts", "fields": {}, "incomplete": true });
    let id = author.ok("content_create_document", blank).await["documentId"].take();

    let titled = json!({ "documentId": id, "fields": { "title": "First post", "slug": null } });

    assert_eq!(author.ok("content_set_document_fields", titled).await["slug"], "first-post");
    site.finish().await;
}

#[tokio::test]
async fn a_guess_at_a_record_is_not_confirmed_to_someone_who_may_not_read_it() {
    let site = TestSite::new().await;
    let grant = ["ai.tools.write", "content.read", "content.edit.any", "content.publish.any", "pages.publish"];
    let (owner, editor) = (site.owner(), site.connector(json!({ "label": "E", "capabilities": grant })).await);
    let guests = json!({ "slug": "guests", "records": true, "fields": [{ "name": "name", "type": "text" }] });
    owner.ok("content_set_collection", guests).await;
    let id = owner.create_entry("guests", json!({ "name": "MARKER" })).await;
    let grant = ["ai.tools.write", "records.manage"];
    let clerk = site.connector(json!({ "label": "C", "capabilities": grant })).await;

    for guess in ["MARKER", "wrong"] {
        let passage = json!({ "documentId": id, "fieldId": "name", "oldText": guess, "newText": "x" });
        assert_eq!(lacks(&editor, "content_replace_text", passage.clone()).await, "records.manage");
        assert_eq!(lacks(&clerk, "content_replace_text", passage).await, "records.read");
        let whole = json!({ "documentId": id, "fields": { "name": guess } });
        assert_eq!(lacks(&editor, "content_set_document_fields", whole).await, "records.manage");
    }
    let as_it_is = json!({ "documentId": id, "status": "draft" });
    assert_eq!(lacks(&editor, "content_set_document_status", as_it_is).await, "records.manage");
    let result = editor.ok("site_unpublish", json!({ "documentIds": [id] })).await.to_string();
    assert!(result.contains("a record") && !result.contains("MARKER"), "{result}");
    site.finish().await;
}

#[tokio::test]
async fn records_are_hidden_from_those_who_may_only_read_content() {
    let site = TestSite::new().await;
    let grant = ["ai.tools.write", "content.read", "content.create", "content.edit.any", "content.manage"];
    let (owner, editor) = (site.owner(), site.connector(json!({ "label": "E", "capabilities": grant })).await);
    let orders = json!({ "slug": "orders", "records": true, "fields": [{ "name": "name", "type": "text" }] });
    owner.ok("content_set_collection", orders).await;
    let id = owner.create_entry("orders", json!({ "name": "MARKER" })).await;
    assert!(content::is_record(&now(&site), &draft(&site, &id)));

    assert_eq!(lacks(&editor, "content_get_document", json!({ "documentId": id })).await, "records.read");
    assert_eq!(lacks(&editor, "content_list_documents", json!({ "collection": "orders" })).await, "records.read");
    assert_eq!(lacks(&editor, "content_duplicate_document", json!({ "documentId": id })).await, "records.read");
    assert_eq!(lacks(&editor, "content_delete_document", json!({ "documentId": id })).await, "records.manage");
    assert_eq!(
        lacks(&editor, "content_set_collection", json!({ "slug": "orders", "records": false })).await,
        "records.manage"
    );
    for tool in ["get_context", "content_list_collections"] {
        let result = editor.ok(tool, json!({})).await.to_string();
        assert!(!result.contains("MARKER") && !result.contains("orders"), "{result}");
    }
    owner.refused("content_set_collection", json!({ "slug": "orders", "records": false })).await;

    owner.ok("restore_snapshot", json!({ "seq": 1 })).await;
    assert_eq!(owner.entry(&id).await["fields"]["name"], "MARKER");
    site.finish().await;
}

#[tokio::test]
async fn the_public_cannot_see_filter_or_sort_by_what_is_private() {
    let site = TestSite::new().await;
    let owner = site.owner();
    owner.define("people", json!([{ "name": "name", "type": "text" }])).await;
    let fields = json!([{ "name": "note", "type": "text", "private": true }, { "name": "by", "type": "relation", "target": "people" }]);
    owner.define("posts", fields).await;
    let person = owner.create_entry("people", json!({ "name": "Writer" })).await;
    let post = owner.create_entry("posts", json!({ "title": "T", "note": "MARKER", "by": "writer" })).await;
    assert!(text(&owner.set_status(&post, "published").await["warnings"][0]).contains("`by` points to"));
    assert!(!json!(live_posts(&site)).to_string().contains(&person));
    owner.set_status(&person, "published").await;

    let shown = json!(live_posts(&site)).to_string();
    assert!(!shown.contains("MARKER") && !shown.contains(&person) && !shown.contains("authorId"), "{shown}");
    for parameter in [
        ("where[note]", "MARKER"),
        ("sort", "note"),
        ("where[by]", "writer"),
        ("sort", "$status"),
        ("sort", "authorId"),
    ] {
        assert!(public(&site, "posts", &[parameter], &[]).unwrap_err().message.contains("Unknown field"));
    }
    assert!(public(&site, "posts", &[], &["by"]).is_err() && public(&site, "people", &[], &[]).is_err());

    owner.ok("content_set_collection", json!({ "slug": "people", "public": true, "publish": true })).await;
    owner.set_fields(&person, json!({ "name": "MARKER" })).await;
    assert_eq!(
        public(&site, "posts", &[("where[by]", "writer")], &["by"]).unwrap()[0]["fields"]["by"]["fields"]["name"],
        "Writer"
    );
    site.finish().await;
}
