use std::path::Path;

use daybook_domain::{Actor, Code, Seq, SiteUrl, Version, erasure::Target};
use daybook_store::{Appender, Rewriting};
use daybook_tools::Catalog;
use serde_json::json;

use super::{Page, column};
use crate::harness::{TestSite, URL, text};

const SECRET: &str = "sk-live-4eC39HqLyjWDarjtT1zdp7dc";

/// The files beneath a folder that hold the text.
fn files_with(folder: &Path, text: &str) -> Vec<String> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let holds = |path: &Path| {
        String::from_utf8_lossy(&std::fs::read(path).unwrap()).to_lowercase().contains(&text.to_lowercase())
    };
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_with(&path, text)
            } else {
                Vec::from_iter(holds(&path).then(|| path.display().to_string()))
            }
        })
        .collect()
}

/// Reads a copy, because closing a file would drop the locks that SQLite holds on it in this process.
fn assert_gone(page: &Page, text: &str) {
    assert_eq!(files_holding(page, text), [""; 0], "{text}");
}

fn files_holding(page: &Page, text: &str) -> Vec<String> {
    let copy = tempfile::tempdir().unwrap();
    assert!(
        std::process::Command::new("cp")
            .arg("-R")
            .arg(&page.site.location.data_dir)
            .arg(copy.path())
            .status()
            .unwrap()
            .success()
    );
    files_with(copy.path(), text)
}

#[tokio::test]
async fn an_erased_string_is_in_no_file_and_no_node_and_the_text_around_it_stays() {
    let article = "A long article, so that edits to it are logged as splices. ".repeat(6_000);
    let mut page = Page::with(&format!("<h1>Hello</h1><p>{article}</p>")).await;
    // Typed in two goes, so that no one operation has all of it.
    page.set_text(&page.agent, "p", &format!("{article}Key: {}", &SECRET[..20])).await;
    page.set_text(&page.agent, "p", &format!("{article}Key: {SECRET} End.")).await;
    page.publish(&page.agent).await;
    let padded = format!("{}{SECRET}", "-".repeat(60));
    page.agent.refused("site_update_node_props", json!({ "nodeId": "nope", "patch": { "text": padded } })).await;
    page.agent
        .ok(
            "site_add_page",
            json!({ "title": SECRET, "html": format!("<i data-{SECRET}></i>"), "idempotencyKey": "k" }),
        )
        .await;
    page.agent.ok("create_snapshot", json!({ "name": format!("With {SECRET}") })).await;
    let intern = page.site.connector(json!({ "label": "Intern", "preset": "full", "propose": true })).await;
    page.set_text(&intern, "h1", &SECRET.to_uppercase()).await;
    page.restart().await;
    let other_node = Catalog::open(&page.site.location, SiteUrl::new(URL)).await.unwrap();
    let checkpoint = page.editor.ok("audit_verify", json!({})).await["checkpoint"].take();
    assert!(files_holding(&page, SECRET).iter().any(|file| file.ends_with("state")));
    assert_eq!(page.agent.refused("audit_erase", json!({ "text": SECRET })).await.details["capability"], "audit.erase");
    assert_eq!(page.editor.ok("audit_erase", json!({ "text": SECRET, "dryRun": true })).await["dryRun"], true);
    assert!(page.html().contains(SECRET));

    let erased = page.editor.ok("audit_erase", json!({ "text": SECRET })).await;

    let followed = other_node.writer().fresh_state().await.unwrap();
    assert!(
        *followed == *page.site.catalog.log().state()
            && !format!("{followed:?}").to_lowercase().contains(&SECRET[..14].to_lowercase())
    );
    assert_gone(&page, &SECRET[..14]);
    assert!(
        page.html_of(Version::Live).ends_with(&format!("{article}Key: [erased] End.</p>"))
            && page.html() == page.html_of(Version::Live)
    );
    let verdict = page.editor.ok("audit_verify", json!({ "checkpoint": checkpoint })).await;
    assert_eq!((&verdict["ok"], column(&verdict["erasures"], "seq")), (&json!(true), vec![erased["seq"].clone()]));
    let mut subscription =
        other_node.services().stream.subscribe(Actor::System, Seq(erased["seq"].as_u64().unwrap() - 1)).unwrap();
    let frame: serde_json::Value = serde_json::from_slice(subscription.read().await.unwrap()[0].json()).unwrap();
    assert!(frame.to_string().contains("Key: [erased] End."));
    assert!(frame["documents"].as_array().unwrap().iter().all(|document| document["change"] == "erased"), "{frame}");

    page.set_text(&page.editor, "h1", "Work goes on").await;
    page.editor.ok("audit_erase", json!({ "text": "Key: [erased]" })).await;
    other_node.close().await;
    page.site.finish().await;
}

#[tokio::test]
async fn a_documents_or_a_fields_whole_history_can_be_erased() {
    let page = Page::with("<h1>Stays as it is</h1>").await;
    let fields =
        json!({ "title": "Complaint about order", "body": "First private wording", "excerpt": "An excerpt to keep" });
    let entry = page.agent.ok("content_create_document", json!({ "collection": "posts", "fields": fields })).await["documentId"].take();
    page.agent
        .ok(
            "content_set_document_field",
            json!({ "documentId": entry, "fieldId": "body", "value": "Second private wording" }),
        )
        .await;

    page.editor.ok("audit_erase", json!({ "documentId": entry, "field": "body" })).await;
    assert_gone(&page, "private wording");
    assert_eq!(
        page.agent.ok("content_get_document", json!({ "documentId": entry })).await["fields"]["excerpt"],
        "An excerpt to keep"
    );

    page.agent.ok("content_delete_document", json!({ "documentId": entry })).await;
    page.editor.ok("audit_erase", json!({ "documentId": entry })).await;
    ["Complaint", "excerpt to keep"].iter().for_each(|text| assert_gone(&page, text));
    assert_eq!(page.html(), "<h1>Stays as it is</h1>");
    page.site.finish().await;
}

#[tokio::test]
async fn an_elements_history_and_a_users_details_can_be_erased() {
    let page = Page::with("<h1>Stays</h1><address>Old Street 1</address>").await;
    page.set_text(&page.agent, "address", "New Street 2").await;
    page.publish(&page.agent).await;

    page.editor.ok("audit_erase", json!({ "nodeId": page.uid("address") })).await;
    page.editor.ok("user_invite", json!({ "email": "leaver@example.test", "role": "editor" })).await;
    page.editor.ok("audit_erase", json!({ "userId": "leaver@example.test" })).await;

    ["Street", "leaver"].iter().for_each(|text| assert_gone(&page, text));
    assert_eq!(page.html_of(Version::Live), "<h1>Stays</h1><address></address>");
    assert_eq!(text(&page.editor.ok("list_authors", json!({})).await["authors"][1]["name"]), "Erased user");
    page.site.finish().await;
}

#[tokio::test]
async fn text_that_is_too_short_or_part_of_the_format_is_refused() {
    let page = Page::with("<section>A section</section>").await;
    for arguments in [
        json!({ "text": "A" }),
        json!({ "text": "section" }),
        json!({}),
        json!({ "text": "both", "nodeId": page.root }),
    ] {
        assert_eq!(page.editor.refused("audit_erase", arguments).await.code, Code::InvalidInput);
    }
    assert_eq!(page.editor.ok("audit_erase", json!({ "text": "never written" })).await["events"], 0);
    assert_eq!(page.html(), "<section>A section</section>");
    page.site.finish().await;
}

#[tokio::test]
async fn erasing_media_removes_its_file_once_no_other_media_has_it() {
    use base64::{Engine, prelude::BASE64_STANDARD};
    let page = Page::with("").await;
    let data = BASE64_STANDARD.encode(r#"<svg xmlns="http://www.w3.org/2000/svg"><text>Passport number</text></svg>"#);
    let upload =
        async |name: &str| page.agent.ok("media_upload", json!({ "filename": name, "data": data })).await["id"].take();
    let (first, second) = (upload("scan.svg").await, upload("copy.svg").await);
    assert_ne!(first, second);

    page.editor.ok("audit_erase", json!({ "documentId": first })).await;
    assert_eq!(files_holding(&page, "Passport number").len(), 1);
    page.editor.ok("audit_erase", json!({ "documentId": second })).await;

    ["Passport number", "scan.svg"].iter().for_each(|text| assert_gone(&page, text));
    page.site.finish().await;
}

#[tokio::test]
async fn erasing_a_name_reaches_the_redirect_from_its_old_address() {
    for by_text in [true, false] {
        let page = Page::with("").await;
        let id = page.editor.ok("site_add_page", json!({ "title": "Yolanda Wimple" })).await["pageId"].take();
        page.editor.ok("site_publish", json!({ "all": true })).await;
        page.editor.ok("site_update_page", json!({ "pageId": id, "slug": "staff" })).await;
        page.editor.ok("site_publish", json!({ "all": true })).await;

        let target = if by_text { json!({ "text": "Yolanda Wimple" }) } else { json!({ "documentId": id }) };
        page.editor.ok("audit_erase", target).await;

        let mut events = page.site.catalog.log().events(Default::default());
        while let Some(stored) = events.next_stored().await.unwrap() {
            assert!(!stored.payload.to_lowercase().contains("wimple"), "{}", stored.payload);
        }
        assert_eq!(page.editor.ok("redirect_list", json!({})).await["redirects"][0]["automatic"], true);
        page.site.finish().await;
    }
}

#[tokio::test]
async fn what_is_written_while_an_erasure_is_worked_out_is_erased_too() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let post = async |title: &str| {
        let arguments = json!({ "collection": "posts", "slug": title.len().to_string(), "fields": { "title": title } });
        text(&agent.ok("content_create_document", arguments).await["documentId"])
    };
    let mut tainted = vec![post(SECRET).await];
    let mut appender = Appender::open(&site.location).await.unwrap();
    for later in ["Nothing to hide".to_owned(), format!("Again {SECRET}")] {
        let rewriting = Rewriting::of(appender.log(), Target::Text(SECRET.into())).await.unwrap();
        let id = post(&later).await;
        tainted.extend(later.contains(SECRET).then_some(id));
        tainted.sort();

        let erasure = appender.begin().await.unwrap().plan_erasure(rewriting).await.unwrap();
        assert_eq!(erasure.documents.iter().map(ToString::to_string).collect::<Vec<_>>(), tainted);
        assert_eq!(erasure.new_digests().len(), tainted.len());
    }
    appender.close().await;
}

#[tokio::test]
async fn an_erasure_leaves_other_documents_and_proposals_as_they_are() {
    let page = Page::with("<h1>Stays</h1>").await;
    let intern = page.site.connector(json!({ "label": "Intern", "preset": "full", "propose": true })).await;
    page.set_text(&intern, "h1", "Proposed").await;
    intern.ok("proposal_submit", json!({ "note": format!("As {SECRET} asked") })).await;
    let post = |title: &str| json!({ "collection": "posts", "fields": { "title": title }, "status": "published" });
    page.agent.ok("content_create_document", post("A bystander")).await;
    page.agent.ok("content_create_document", post(SECRET)).await;

    let erased = page.editor.ok("audit_erase", json!({ "text": SECRET })).await;

    assert_eq!(erased["documentIds"].as_array().unwrap().len(), 1);
    assert_gone(&page, SECRET);
    let proposal = page.editor.ok("proposal_list", json!({})).await["proposals"][0].take();
    assert_eq!(proposal["note"], "[erased]");
    page.editor.ok("proposal_accept", json!({ "proposalId": proposal["id"] })).await;
    assert_eq!(page.html(), "<h1>Proposed</h1>");
    page.site.finish().await;
}
