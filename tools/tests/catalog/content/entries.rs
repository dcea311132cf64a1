use daybook_domain::{Code, SiteUrl, Version, content::address};
use daybook_projections::markdown;
use serde_json::json;

use super::*;

const MARKDOWN: &str = "| a | b |\n|---|---|\n| 1 | 2 |\n\nNote[^1]\n\n[^1]: Foot\n\n7. seven \\*stars\\*\n   ```\n   <code>\n   ```\n\n<kbd>Ctrl</kbd> teh end ~~no~~\n\n- [x] done\n";

#[tokio::test]
async fn a_post_goes_live_only_when_published_and_keeps_its_first_date() {
    let mut site = TestSite::new().await;
    let agent = site.agent().await;
    let id = agent.create_entry("posts", json!({ "title": "First flush", "tags": "Tea, Spring" })).await;
    assert!(live_posts(&site).is_empty());

    assert_eq!(agent.set_status(&id, "published").await["url"], format!("{URL}/blog/first-flush"));
    let first = live_posts(&site);
    assert_eq!(first[0]["fields"]["tags"], json!(["Tea", "Spring"]));
    assert_eq!(agent.set_fields(&id, json!({ "title": "MARKER", "slug": "marker" })).await["status"], "changed");
    assert_eq!(live_posts(&site), first);

    agent.set_status(&id, "unpublished").await;
    assert!(live_posts(&site).is_empty());
    agent.ok("content_delete_document", json!({ "documentId": id })).await;
    site.restart().await;
    let agent = agent.on(&site);
    agent.ok("restore_snapshot", json!({ "documentId": id })).await;
    agent.set_status(&id, "published").await;
    assert_eq!(live_posts(&site)[0]["publishedAt"], first[0]["publishedAt"]);
    agent.set_fields(&id, json!({ "publishedAt": "2020-01-01T01:00:00+01:00" })).await;
    agent.set_status(&id, "published").await;
    assert_eq!(live_posts(&site)[0]["publishedAt"], "2020-01-01T00:00:00Z");

    agent.ok("content_delete_document", json!({ "documentId": "posts/marker" })).await;
    assert!(live_posts(&site).is_empty());
    site.finish().await;
}

#[tokio::test]
async fn each_type_keeps_a_good_value_and_names_a_bad_one() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let post = agent.create_entry("posts", json!({ "title": "Hello" })).await;
    let cases = [
        (json!({ "type": "text", "max": 3 }), json!("abc"), json!("abc"), json!("abcd")),
        (json!({ "type": "longText" }), json!(" a\r\nb "), json!(" a\r\nb "), json!(["a"])),
        (json!({ "type": "html" }), json!("<p>A<br>B"), json!("<p>A<br>B"), json!({})),
        (json!({ "type": "number", "min": 0 }), json!("0.1"), json!(0.1), json!(-1)),
        (
            json!({ "type": "number" }),
            json!("1234567890.123456789012"),
            json!("1234567890.123456789012"),
            json!("1e99"),
        ),
        (json!({ "type": "money", "currency": "eur" }), json!(19.9), json!("19.90"), json!("19.999")),
        (json!({ "type": "money", "currency": "JPY" }), json!("500"), json!("500"), json!(1.5)),
        (json!({ "type": "boolean" }), json!("true"), json!(true), json!("maybe")),
        (json!({ "type": "date", "min": "2000-01-01" }), json!("2028-02-29"), json!("2028-02-29"), json!("2027-02-29")),
        (
            json!({ "type": "dateTime" }),
            json!("2031-03-09T09:00:00+05:45"),
            json!("2031-03-09T09:00:00+05:45"),
            json!("2031-03-09T09:00:00"),
        ),
        (json!({ "type": "url" }), json!("https://a.test/?b"), json!("https://a.test/?b"), json!("javascript:go()")),
        (json!({ "type": "email" }), json!("a@b.test"), json!("a@b.test"), json!("a@")),
        (json!({ "type": "select", "choices": ["S", "M"] }), json!("M"), json!("M"), json!("L")),
        (
            json!({ "type": "multiSelect", "choices": ["S", "M"] }),
            json!("[\"M\",\"S\",\"M\"]"),
            json!(["M", "S"]),
            json!(["L"]),
        ),
        (
            json!({ "type": "relation", "target": "posts", "many": true }),
            json!(["hello"]),
            json!([post]),
            json!(["nope"]),
        ),
        (json!({ "type": "media" }), Value::Null, Value::Null, json!(post)),
        (json!({ "type": "json" }), json!({ "b": [1], "a": null }), json!({ "b": [1], "a": null }), json!("{oops")),
    ];
    for (index, (mut field, given, read, bad)) in cases.into_iter().enumerate() {
        let name = format!("field{index}");
        field["name"] = json!(name);
        agent.define("things", json!([field])).await;
        let id = agent.create_entry("things", json!({ &name: given })).await;
        assert_eq!(agent.entry(&id).await["fields"][&name], read, "{field}");
        let refusal = agent
            .refused("content_set_document_field", json!({ "documentId": id, "fieldId": name, "value": bad }))
            .await;
        assert!(refusal.code == Code::InvalidInput && refusal.message.contains(&name), "{field}: {refusal}");
    }
    let misspelled =
        agent.refused("content_create_document", json!({ "collection": "posts", "fields": { "titel": "x" } })).await;
    assert!(misspelled.message.contains("`titel`. Did you mean `title`?"), "{misspelled}");
    site.finish().await;
}

#[tokio::test]
async fn an_incomplete_draft_is_saved_on_request_and_never_published() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let refusal = agent.refused("content_create_document", json!({ "collection": "posts", "fields": {} })).await;
    assert_eq!(refusal.message, "The required field `title` is empty.");
    let created =
        agent.ok("content_create_document", json!({ "collection": "posts", "fields": {}, "incomplete": true })).await;
    let id = text(&created["documentId"]);
    let refusal = agent.refused("site_publish", json!({ "documentIds": [id] })).await;
    assert!(refusal.message.contains("`title` is empty"), "{refusal}");
    let listed = agent.ok("content_list_documents", json!({ "collection": "posts" })).await;
    assert_eq!(listed["documents"][0]["title"], "Untitled");
    assert_eq!(agent.ok("history_list", json!({})).await["events"][0]["summary"], "Created “Untitled”");
    assert_eq!(agent.set_fields(&id, json!({ "title": "At last" })).await["slug"], "at-last");
    site.finish().await;
}

#[tokio::test]
async fn markdown_is_kept_as_written_and_edits_to_different_words_merge() {
    let site = TestSite::new().await;
    let (agent, owner) = (site.agent().await, site.owner());
    let id = agent.create_entry("posts", json!({ "title": "T", "body": MARKDOWN })).await;
    let (read, opened) = (owner.entry(&id).await, site.last_effect());
    owner.set_fields(&id, read["fields"].clone()).await;
    assert_eq!(site.last_effect(), opened);

    agent
        .ok("content_replace_text", json!({ "documentId": id, "fieldId": "body", "oldText": "teh", "newText": "the" }))
        .await;
    let stale =
        json!({ "documentId": id, "baseSeq": read["seq"], "fields": { "body": MARKDOWN.replace("Foot", "Hand") } });
    owner.ok("content_set_document_fields", stale).await;
    assert_eq!(owner.entry(&id).await["fields"]["body"], MARKDOWN.replace("teh", "the").replace("Foot", "Hand"));

    let conflict =
        agent.refused("content_set_document_fields", json!({ "documentId": id, "fields": { "body": "Mine" } })).await;
    assert!(
        conflict.code == Code::Conflict && conflict.message.contains("changed the body of the entry"),
        "{conflict}"
    );
    site.finish().await;
}

#[test]
fn markdown_renders_its_extensions_and_cannot_run_script_or_close_the_page() {
    let html = markdown::render(MARKDOWN);
    for part in [
        "<td>1</td>",
        "footnote-definition",
        "<ol start=\"7\">",
        "*stars*",
        "&lt;code&gt;",
        "<kbd>Ctrl</kbd>",
        "<del>",
        "checked",
    ] {
        assert!(html.contains(part), "{part} is not in {html}");
    }
    let hostile = "</main><div onclick=\"go()\">Hi<script>go()</script><!-- <b> -->\n\n[a](javascript:go()) <a href=\"java&#9;script:go()\">b</a>";
    assert_eq!(markdown::render(hostile), "<div>Hi\n<p><a>a</a> <a>b</a></p>\n</div>");
}

#[tokio::test]
async fn html_is_cleaned_by_commands_and_raw_operations_cannot_get_round_a_rule() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    agent.define("notes", json!([{ "name": "html", "type": "html" }])).await;
    let id = agent.create_entry("notes", json!({})).await;
    let saved = agent.set_fields(&id, json!({ "html": "<div onclick=\"go()\">Hi<script>go()</script></div>" })).await;
    assert_eq!(saved["warnings"].as_array().unwrap().len(), 2);
    assert_eq!(agent.entry(&id).await["fields"]["html"], "<div>Hi</div>");

    let root = draft(&site, &id).root().clone();
    let key = root.properties().last().unwrap().key.clone();
    for value in [daybook_domain::Value::text("<img src=x onerror=go()>"), daybook_domain::Value::Integer(1)] {
        let (node, key) = (root.id(), key.clone());
        let refusal = raw(&site, move |decision| decision.set(node, &key, Some(value.clone()))).await.unwrap_err();
        assert!(refusal.message.contains("`html`"), "{refusal}");
    }
    raw(&site, move |decision| decision.set(root.id(), &key, Some(daybook_domain::Value::Erased))).await.unwrap();
    assert_eq!(agent.entry(&id).await["fields"], json!({}));
    site.finish().await;
}

#[tokio::test]
async fn a_long_body_is_read_in_pieces_and_a_piece_written_back_loses_nothing() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let body: String = (0..9_000).map(|line| format!("Line {line} says \"春\".\n")).collect();
    let id = site
        .owner()
        .create_entry("posts", json!({ "title": "Long", "body": body, "excerpt": "x".repeat(12_000) }))
        .await;

    let (mut pieces, mut cursor) = (Vec::new(), Value::Null);
    while pieces.is_empty() || !cursor.is_null() {
        let read = agent.ok("content_get_document", json!({ "documentId": id, "cursor": cursor })).await;
        assert!(read.to_string().len() <= 10_000);
        cursor = read["next"].clone();
        pieces.push(read["fields"].clone());
    }
    let unmarked = |piece: &Value| {
        text(&piece["body"]).split("[[elided").map(|part| part.rsplit("]]").next().unwrap()).collect::<String>()
    };
    assert!(pieces.iter().map(unmarked).collect::<String>() == body);

    let before = site.last_effect();
    agent.set_fields(&id, pieces[0].clone()).await;
    assert_eq!(site.last_effect(), before);
    let middle = pieces.iter().map(|piece| text(&piece["body"])).find(|piece| piece.contains("Line 4000 ")).unwrap();
    let before = site.catalog.log().state().seq;
    agent.set_fields(&id, json!({ "body": middle.replace("Line 4000 ", "Verse 4000 ") })).await;
    assert!(site.owner().entry(&id).await["fields"]["body"] == body.replace("Line 4000 ", "Verse 4000 "));
    let logged = site.catalog.log().commits_after(before).unwrap();
    assert!(json!(logged[0].event.payload.operations).to_string().len() < 200);

    let stale = agent.refused("content_set_document_fields", json!({ "documentId": id, "fields": pieces[0] })).await;
    assert_eq!(stale.code, Code::Conflict);
    site.finish().await;
}

#[tokio::test]
async fn rows_keep_their_ids_and_conflict_separately() {
    let site = TestSite::new().await;
    let (agent, owner) = (site.agent().await, site.owner());
    let columns = json!([{ "name": "q", "type": "text" }, { "name": "votes", "type": "number", "default": 0 }]);
    agent.define("faqs", json!([{ "name": "items", "type": "repeater", "fields": columns }])).await;
    let id = agent.create_entry("faqs", json!({ "items": [{ "q": "A" }, { "q": "B" }, { "q": "C" }] })).await;
    let mut rows = agent.entry(&id).await["fields"]["items"].clone();

    owner.set_fields(&id, json!({ "items.0.q": "Owner's" })).await;
    let second = format!("items.{}.votes", text(&rows[1]["id"]));
    agent.ok("content_set_document_field", json!({ "documentId": id, "fieldId": second, "value": "7" })).await;
    let conflict =
        agent.refused("content_set_document_fields", json!({ "documentId": id, "fields": { "items": rows } })).await;
    assert!(conflict.message.contains("changed the q of a row of `items`"), "{conflict}");
    (rows[0]["q"], rows[1]["votes"]) = (json!("Owner's"), json!(7));
    assert_eq!(agent.entry(&id).await["fields"]["items"], rows);

    agent.set_fields(&id, json!({ "items": [{ "id": rows[2]["id"] }, { "id": rows[1]["id"] }] })).await;
    assert_eq!(agent.entry(&id).await["fields"]["items"], json!([rows[2], rows[1]]));
    let copy = agent.ok("content_duplicate_document", json!({ "documentId": id })).await;
    let copied = agent.entry(&text(&copy["documentId"])).await["fields"]["items"].clone();
    assert!(copied[1]["votes"] == 7 && copied[1]["id"] != rows[1]["id"]);
    site.finish().await;
}

#[tokio::test]
async fn titles_in_any_script_get_addresses_that_no_other_document_can_take() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    for title in ["春のメニュー", "हिन्दी समाचार", "🎉", "Tea", "Tea"] {
        let id = agent.create_entry("posts", json!({ "title": title })).await;
        let saved = agent.set_status(&id, "published").await;
        let path = format!("/blog/{}", text(&saved["slug"]));
        assert_eq!(saved["url"], SiteUrl::new(URL).join(&path));
        assert_eq!(address::entry_at(&now(&site), Version::Live, &path).unwrap().1.id().to_string(), id);
    }
    let translated = agent.ok("content_duplicate_document", json!({ "documentId": "tea", "locale": "de" })).await;
    assert_eq!(agent.entry(&text(&translated["documentId"])).await["url"], format!("{URL}/de/blog/tea"));

    let page = json!({ "title": "Page", "slug": "blog/tea-2" });
    assert_eq!(agent.refused("site_add_page", page.clone()).await.code, Code::Conflict);
    agent.set_fields("tea-2", json!({ "slug": "chai" })).await;
    agent.ok("site_add_page", page).await;
    let refusal = agent.refused("site_publish", json!({})).await;
    assert!(refusal.message.contains("`/blog/tea-2` belongs to the live entry"), "{refusal}");

    agent.ok("site_add_page", json!({ "title": "Chai" })).await;
    assert_eq!(
        agent.refused("content_set_collection", json!({ "slug": "posts", "routeBase": "/" })).await.code,
        Code::Conflict
    );
    let reserved = agent.refused("content_set_collection", json!({ "slug": "posts", "routeBase": "/api/posts" })).await;
    assert!(reserved.message.contains("reserved"));
    site.finish().await;
}
