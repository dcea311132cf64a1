//! Searching drafts, and the index behind it.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

async fn post(client: &Client, title: &str, body: &str) -> String {
    let arguments = json!({ "collection": "posts", "fields": { "title": title, "body": body } });
    text(&client.ok("content_create_document", arguments).await["documentId"])
}

async fn search(client: &Client, query: &str) -> Value {
    client.ok("content_search_documents", json!({ "query": query })).await
}

async fn titles(client: &Client, query: &str) -> Vec<String> {
    search(client, query).await["documents"].as_array().unwrap().iter().map(|hit| text(&hit["title"])).collect()
}

fn index_files(site: &TestSite) -> Vec<PathBuf> {
    let files = site.location.data_dir.join("cache/search").read_dir().into_iter().flatten();
    files.map(|file| file.unwrap().path()).collect()
}

#[tokio::test]
async fn search_is_ranked_and_blind_to_case_accents_and_spacing() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    post(&agent, "Crème Brûlée", "A dessert from the **Große Straße**.").await;
    post(&agent, "Sauces", &format!("{} Add the creme last. {}", "Stir well. ".repeat(50), "Serve. ".repeat(50))).await;
    post(&agent, "春のメニュー", "東京で抹茶を飲む。서울의 차").await;
    agent.ok("site_add_page", json!({ "title": "About", "html": "<h1>Our</h1><p>tea<b>pot</b>s</p>" })).await;

    assert_eq!(titles(&agent, "CREME").await, ["Crème Brûlée", "Sauces"]);
    let snippet = text(&search(&agent, "creme").await["documents"][1]["snippet"]);
    assert!(snippet.starts_with('…') && snippet.contains("Add the creme last") && snippet.len() < 220, "{snippet}");
    for query in ["grosse strasse", "bru\u{302}le\u{301}e", "dess", "\"a dessert\""] {
        assert_eq!(titles(&agent, query).await, ["Crème Brûlée"], "{query}");
    }
    for query in ["茶", "抹茶", "メニュー", "ﾒﾆｭｰ", "東京 飲む", "서울"] {
        assert_eq!(titles(&agent, query).await, ["春のメニュー"], "{query}");
    }
    assert_eq!(titles(&agent, "our teapots").await, ["About"]);
    for query in ["京東", "\"dessert a\"", "\"", "*", "a OR NOT (", "title:x^ -y", "'; DROP TABLE words; --", "\0", "ﾞ"]
    {
        assert_eq!(search(&agent, query).await["total"], 0, "{query}");
    }
    site.finish().await;
}

#[tokio::test]
async fn every_write_is_in_the_next_search_and_results_come_in_pages() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    for count in 1..=12 {
        post(&agent, &format!("Oolong {count}"), &"Leaves. ".repeat(40)).await;
        assert_eq!(search(&agent, "oolong").await["total"], count);
    }
    let (mut seen, mut cursor) = (Vec::new(), Value::Null);
    while seen.is_empty() || !cursor.is_null() {
        let arguments = json!({ "query": "oolong", "cursor": cursor, "maxBytes": 2000 });
        let mut page = agent.ok("content_search_documents", arguments).await;
        assert!(page.to_string().len() <= 2000);
        seen.extend(page["documents"].as_array().unwrap().iter().map(|hit| text(&hit["id"])));
        cursor = page["next"].take();
    }
    assert_eq!((seen.len(), std::collections::BTreeSet::from_iter(&seen).len()), (12, 12));

    agent.ok("content_delete_document", json!({ "documentId": seen[0] })).await;
    agent.ok("content_set_document_fields", json!({ "documentId": seen[1], "fields": { "title": "Sencha" } })).await;
    assert_eq!(search(&agent, "oolong").await["total"], 10);
    assert_eq!(titles(&agent, "sencha").await, ["Sencha"]);

    let designer = site.connector(json!({ "label": "Pages only", "capabilities": ["site.read"] })).await;
    assert_eq!(search(&designer, "oolong").await["total"], 0);
    site.finish().await;
}

#[tokio::test]
async fn an_index_that_is_damaged_or_from_another_log_is_built_again() {
    let (mut site, other) = (TestSite::new().await, TestSite::new().await);
    for (site, title) in [(&site, "Assam"), (&other, "Ceylon")] {
        post(&site.owner(), title, "Black tea").await;
        assert_eq!(titles(&site.owner(), "black").await, [title]);
    }
    // The running site keeps its own files open, so these are new ones under the same names.
    let replace = |site: &TestSite, bytes: &dyn Fn(&PathBuf) -> Vec<u8>| {
        for file in index_files(site) {
            let bytes = bytes(&file);
            std::fs::remove_file(&file).unwrap();
            std::fs::write(file, bytes).unwrap();
        }
    };
    let others = other.location.data_dir.join("cache/search");
    replace(&site, &|file| std::fs::read(others.join(file.file_name().unwrap())).unwrap());
    site.restart().await;
    assert_eq!(titles(&site.owner(), "black").await, ["Assam"]);
    replace(&site, &|_| vec![7; 8192]);
    site.restart().await;
    assert_eq!(titles(&site.owner(), "black").await, ["Assam"]);
}

#[tokio::test]
async fn erasure_removes_the_index_even_on_a_node_that_was_down() {
    let mut site = TestSite::new().await;
    post(&site.owner(), "Keys", "The code is zanzibar7 today.").await;
    assert_eq!(titles(&site.owner(), "zanzibar7").await, ["Keys"]);
    let before: Vec<_> = index_files(&site).into_iter().map(|file| (std::fs::read(&file).unwrap(), file)).collect();
    assert!(!before.is_empty());

    site.owner().ok("audit_erase", json!({ "text": "zanzibar7" })).await;
    assert_eq!(index_files(&site), [] as [PathBuf; 0]);
    assert_eq!(search(&site.owner(), "zanzibar7").await["total"], 0);

    before.iter().for_each(|(bytes, file)| std::fs::write(file, bytes).unwrap());
    site.restart().await;
    assert!(before.iter().all(|(_, file)| !file.exists()));
}

#[tokio::test]
async fn a_page_is_found_by_its_components_and_a_post_by_its_raw_html() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let html = r#"<h2>{{ props.heading }}</h2><a href="{{ props.to }}">Directions</a>"#;
    let card = agent.ok("site_add_page", json!({ "title": "Card", "kind": "component", "html": html })).await;
    let html = r#"<template component="card" heading="Opening hours" to="/elsewhere"></template>"#;
    agent.ok("site_add_page", json!({ "title": "Visit", "html": html })).await;
    assert_eq!(titles(&agent, "opening directions").await, ["Visit"]);
    assert_eq!(search(&agent, "elsewhere").await["total"], 0);
    agent.ok("site_insert_html", json!({ "parentId": card["rootNodeId"], "html": "<p>Parking</p>" })).await;
    assert_eq!(titles(&agent, "parking").await, ["Visit"]);

    post(&agent, "Imported", "Hello\n\n<div class=\"wide\">\n<p>Rooibos</p><script>hidden()</script>\n</div>").await;
    assert_eq!(search(&agent, "rooibos").await["documents"][0]["snippet"], "Hello Rooibos");
}

#[tokio::test]
async fn a_server_builds_the_index_of_a_large_site_before_anyone_searches() {
    let site = TestSite::new().await;
    let call = |number| json!({ "tool": "content_create_document", "arguments": { "collection": "posts", "fields": { "title": format!("Tea {number}") } } });
    let indexer = tokio::spawn(site.catalog.services().search.clone().keep_up());
    site.owner().ok("batch", json!({ "calls": Vec::from_iter((0..250).map(call)) })).await;
    let built = async {
        while !index_files(&site).iter().any(|file| file.to_string_lossy().ends_with("draft.sqlite")) {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(60), built).await.unwrap();
    assert_eq!(search(&site.owner(), "tea").await["total"], 250);
    indexer.abort();
}

#[tokio::test]
async fn a_proposer_finds_its_own_work_and_leaves_nothing_for_others_to_find() {
    let site = TestSite::new().await;
    let (agent, proposer) =
        (site.agent().await, site.connector(json!({ "label": "Proposer", "preset": "full", "propose": true })).await);
    let id = post(&agent, "Rye", "Dark bread").await;
    post(&agent, "Spelt", "Light bread").await;
    proposer
        .ok("content_set_document_field", json!({ "documentId": id, "fieldId": "body", "value": "Sour loaf" }))
        .await;

    assert_eq!(titles(&proposer, "sour").await, ["Rye"]);
    assert_eq!(titles(&proposer, "bread").await, ["Spelt"]);
    assert_eq!(titles(&agent, "sour").await, [""; 0]);
    assert_eq!(titles(&agent, "dark").await, ["Rye"]);
}

#[tokio::test]
async fn a_field_that_is_brought_back_is_found_again() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    post(&agent, "Rye", "Dark bread").await;
    let removed = agent.ok("content_set_collection", json!({ "slug": "posts", "removeFields": ["body"] })).await;
    assert_eq!(titles(&agent, "dark").await, [""; 0]);

    agent.ok("history_revert", json!({ "seqs": [removed["seq"]] })).await;
    assert_eq!(titles(&agent, "dark").await, ["Rye"]);
}

#[tokio::test]
async fn a_word_that_may_break_in_a_field_is_found_whole() {
    let site = TestSite::new().await;
    post(&site.owner(), "Shop", "<p>Our tea<wbr>pots</p>").await;
    assert_eq!(titles(&site.owner(), "teapots").await, ["Shop"]);
}
