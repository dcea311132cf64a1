use daybook_domain::Code;
use serde_json::json;

use super::{Page, based_on, column, seq};
use crate::harness::{Client, text};

const HOME: &str = "<h1>Hello</h1><p>We open at nine and close at five.</p>";

async fn proposer(page: &Page) -> Client {
    page.site.connector(json!({ "label": "Intern", "preset": "full", "propose": true })).await
}

#[tokio::test]
async fn a_proposer_reads_its_own_changes_and_the_draft_waits_for_acceptance() {
    let mut page = Page::with(HOME).await;
    let intern = proposer(&page).await;
    page.set_text(&intern, "p", "We open at ten and close at five.").await;
    let added = intern
        .ok("site_insert_html", json!({ "parentId": page.root, "html": "<style>b{top:0}</style><footer>New</footer>" }))
        .await;
    intern.ok("site_add_page", json!({ "title": "Offers" })).await;
    page.set_text(&page.editor, "p", "We open at nine and close at six.").await;
    page.append(&page.editor, "<aside>The editor's</aside>").await;
    // Enough log for a state cache, which has to hold the proposal too.
    page.editor.ok("site_add_page", json!({ "title": "Long", "html": "x".repeat(300_000) })).await;
    page.restart().await;
    let (intern, id) = (intern.on(&page.site), &added["proposalId"]);

    assert!(text(&page.read(&intern).await["html"]).contains("ten and close at five.</p><footer"));
    assert!(
        !page.html().contains("footer")
            && !page.agent.ok("site_list_documents", json!({})).await.to_string().contains("Offers")
    );
    assert_eq!(intern.ok("proposal_submit", json!({ "note": "New hours" })).await["status"], "submitted");
    let listed = page.editor.ok("proposal_list", json!({})).await["proposals"][0].take();
    assert_eq!((&listed["id"], &listed["note"], &listed["conflicts"]), (id, &json!("New hours"), &json!([])));
    let diff = page.editor.ok("history_diff", json!({ "proposalId": id })).await;
    assert_eq!(diff["documents"].as_array().unwrap().len(), 3);

    page.editor.ok("proposal_accept", based_on(json!({ "proposalId": id }), seq(&diff))).await;

    assert_eq!(
        page.html(),
        "<h1>Hello</h1><p>We open at ten and close at six.</p><aside>The editor's</aside><footer>New</footer>"
    );
    assert_eq!(page.uid("footer"), text(&added["nodeIds"][0]));
    assert_eq!(page.editor.refused("proposal_accept", json!({ "proposalId": id })).await.code, Code::Conflict);
    page.editor.ok("history_revert", json!({ "connectorId": intern.connector_id })).await;
    assert_eq!(page.html(), "<h1>Hello</h1><p>We open at nine and close at six.</p><aside>The editor's</aside>");
    page.site.finish().await;
}

#[tokio::test]
async fn a_proposer_can_neither_accept_nor_publish() {
    let page = Page::with(HOME).await;
    page.publish(&page.editor).await;
    let intern = proposer(&page).await;
    let id = intern.ok("site_delete_page", json!({ "pageId": page.id })).await["proposalId"].take();

    for (tool, arguments) in [
        ("proposal_accept", json!({ "proposalId": id })),
        ("site_publish", json!({ "all": true })),
        ("site_unpublish", json!({ "documentIds": [page.id] })),
        ("batch", json!({ "calls": [{ "tool": "site_publish", "arguments": { "all": true } }] })),
        (
            "content_create_document",
            json!({ "collection": "posts", "fields": { "title": "Now" }, "status": "published" }),
        ),
    ] {
        assert_eq!(intern.refused(tool, arguments).await.code, Code::Forbidden, "{tool}");
    }
    page.editor.ok("proposal_accept", json!({ "proposalId": id })).await;
    assert_eq!(page.html_of(daybook_domain::Version::Live), HOME);
    page.site.finish().await;
}

#[tokio::test]
async fn accepting_needs_the_accepters_own_rights_and_takes_nothing_unreviewed() {
    let page = Page::with(HOME).await;
    let intern = proposer(&page).await;
    let id = intern.ok("site_apply_css", json!({ "css": "h1{color:red}" })).await["proposalId"].take();
    let writer = page.site.connector(json!({ "label": "Writer", "preset": "author" })).await;
    assert_eq!(
        writer.refused("proposal_accept", json!({ "proposalId": id })).await.details["capability"],
        "site.style.edit"
    );

    assert_eq!(writer.refused("proposal_reject", json!({ "proposalId": id })).await.code, Code::Forbidden);

    intern.ok("proposal_submit", json!({})).await;
    let reviewed = seq(&page.editor.ok("history_diff", json!({ "proposalId": id })).await);
    page.agent.ok("history_diff", json!({ "proposalId": id })).await;
    page.set_text(&intern, "h1", "Slipped in").await;

    assert_eq!(column(&page.editor.ok("proposal_list", json!({})).await["proposals"], "status"), ["open"]);
    assert_eq!(
        page.editor.refused("proposal_accept", based_on(json!({ "proposalId": id }), reviewed)).await.code,
        Code::Conflict
    );
    page.site.finish().await;
}

#[tokio::test]
async fn a_conflicting_proposal_says_why_and_a_rejected_one_leaves_nothing() {
    let page = Page::with(HOME).await;
    let intern = proposer(&page).await;
    let id = intern.ok("site_update_node_props", page.text_edit("h1", "Sale")).await["proposalId"].take();
    page.set_text(&page.editor, "h1", "Winter").await;

    let refusal = page.editor.refused("proposal_accept", json!({ "proposalId": id })).await;
    assert_eq!((refusal.code, &refusal.details["current"]), (Code::Conflict, &json!("Winter")));
    assert!(text(&page.editor.ok("proposal_list", json!({})).await["proposals"][0]["conflicts"][0]).contains("Winter"));

    page.editor.ok("proposal_reject", json!({ "proposalId": id, "note": "Not now" })).await;
    assert!(text(&page.read(&intern).await["html"]).contains("Winter"));
    assert_eq!(intern.ok("proposal_list", json!({})).await["proposals"][0]["answer"], "Not now");
    assert_ne!(intern.ok("site_update_node_props", page.text_edit("h1", "Again")).await["proposalId"], id);
    page.site.finish().await;
}

#[tokio::test]
async fn a_proposer_undoes_redoes_and_reverts_inside_its_proposal() {
    let mut page = Page::with(HOME).await;
    let intern = proposer(&page).await;
    let first = page.set_text(&intern, "h1", "Sale").await;
    page.append(&intern, "<footer>New</footer>").await;
    let added = intern.ok("site_add_page", json!({ "title": "Offers" })).await;
    page.append(&page.editor, "<aside>The editor's</aside>").await;
    page.restart().await;
    let intern = intern.on(&page.site);
    let has = async |words| text(&page.read(&intern).await["html"]).contains(words);

    intern.ok("history_undo", json!({ "documentId": page.id })).await;
    assert!(!has("New").await && has("Sale").await);
    intern.ok("history_redo", json!({})).await;
    assert!(has("New").await);
    intern.ok("history_revert", json!({ "seqs": [first, seq(&added)] })).await;

    page.editor.ok("proposal_accept", json!({ "proposalId": added["proposalId"] })).await;
    assert_eq!(page.html(), format!("{HOME}<aside>The editor's</aside><footer>New</footer>"));
    assert_eq!(column(&page.editor.ok("site_list_documents", json!({})).await["documents"], "title"), ["Home"]);
    assert_eq!(intern.refused("history_undo", json!({})).await.code, Code::NotFound);
    page.site.finish().await;
}
