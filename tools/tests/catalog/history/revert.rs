use daybook_domain::{Code, Version};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use super::{Page, column, seq};
use crate::harness::{Client, text};

#[tokio::test]
async fn revert_spares_a_later_edit_and_can_itself_be_reverted() {
    let page = Page::with("<h1>Hello</h1><p>We open at nine and close at five.</p>").await;
    let heading = page.set_text(&page.agent, "h1", "Sale").await;
    let hours = page.set_text(&page.agent, "p", "We open at ten and close at five.").await;
    page.set_text(&page.editor, "h1", "Winter hours").await;
    page.set_text(&page.editor, "p", "We open at ten and close at six.").await;
    let everything = json!({ "connectorId": page.agent.connector_id });

    let refusal = page.editor.refused("history_revert", everything).await;
    assert_eq!((refusal.code, column(&refusal.details["left"], "seq")), (Code::Conflict, vec![json!(heading)]));
    assert_eq!(refusal.details["current"], "Winter hours");

    let done = page
        .editor
        .ok("history_revert", json!({ "connectorId": page.agent.connector_id, "skipConflicts": true }))
        .await;
    assert_eq!((&done["reverted"], column(&done["left"], "seq")), (&json!([hours]), vec![json!(heading)]));
    assert_eq!(page.html(), "<h1>Winter hours</h1><p>We open at nine and close at six.</p>");

    page.editor.ok("history_revert", json!({ "seqs": [seq(&done)] })).await;
    assert_eq!(page.html(), "<h1>Winter hours</h1><p>We open at ten and close at six.</p>");
    page.site.finish().await;
}

/// One seeded edit to the elements whose ids start with `mine`, or a new such element.
async fn edit(page: &Page, by: &Client, mine: &str, live: &mut Vec<String>, random: &mut StdRng) {
    let (round, pick) = (random.random::<u32>(), random.random_range(0..live.len()));
    let node = page.uid(&live[pick]);
    let (tool, arguments) = match random.random_range(0..7) {
        0 | 1 => {
            let id = live.push_mut(format!("{mine}{round}"));
            (
                "site_insert_html",
                json!({ "parentId": page.uid("main"), "index": 0, "html": format!("<p id={id}>New</p>") }),
            )
        }
        2 if pick > 0 => {
            live.remove(pick);
            ("site_delete_node", json!({ "nodeId": node }))
        }
        3 => (
            "site_update_node_props",
            json!({ "nodeId": page.uid("h1"), "patch": { format!("data-{mine}"): round.to_string() } }),
        ),
        4 => ("site_apply_css", json!({ "css": format!(".{mine}{} {{ order: {round} }}", round % 5) })),
        _ => ("site_update_node_props", json!({ "nodeId": node, "patch": { "text": format!("Text {round}") } })),
    };
    by.ok(tool, arguments).await;
}

#[tokio::test]
async fn reverting_200_agent_events_among_50_by_an_editor_leaves_a_site_where_only_the_editor_worked() {
    const START: &str = "<h1>Hello</h1><main><p id=agent>A</p><p id=editor>E</p></main>";
    let (mut shared, alone) = (Page::with(START).await, Page::with(START).await);
    let [mut agents, mut editors, mut lone] = ["agent", "editor", "editor"].map(|first| vec![first.to_owned()]);
    let [mut agent_dice, mut editor_dice, mut lone_dice] = [1, 2, 2].map(StdRng::seed_from_u64);
    for round in 0..200 {
        edit(&shared, &shared.agent, "agent", &mut agents, &mut agent_dice).await;
        if round % 4 == 3 {
            edit(&shared, &shared.editor, "editor", &mut editors, &mut editor_dice).await;
            edit(&alone, &alone.editor, "editor", &mut lone, &mut lone_dice).await;
        }
    }
    shared.restart().await;
    let listed =
        shared.editor.ok("history_list", json!({ "connectorId": shared.agent.connector_id, "limit": 1 })).await;

    let done = shared.editor.ok("history_revert", json!({ "runId": listed["events"][0]["runId"] })).await;

    assert_eq!((&done["revertedCount"], &done["leftCount"]), (&json!(200), &json!(0)));
    assert_eq!(shared.html(), alone.html());
    let css = async |page: &Page| text(&page.editor.ok("site_read_styles", json!({})).await["css"]);
    assert_eq!(css(&shared).await, css(&alone).await);
    shared.site.finish().await;
}

#[tokio::test]
async fn since_limits_a_revert_and_a_deleted_page_comes_back_with_its_ids() {
    let page = Page::with("<h1>Hello</h1>").await;
    let (kept, heading) = (page.set_text(&page.agent, "h1", "Kept").await, page.uid("h1"));
    page.set_text(&page.agent, "h1", "Later").await;
    page.agent.ok("site_delete_page", json!({ "pageId": page.id })).await;

    page.editor.ok("history_revert", json!({ "connectorId": page.agent.connector_id, "since": kept })).await;
    assert_eq!((page.html().as_str(), page.uid("h1")), ("<h1>Kept</h1>", heading));

    let nothing = page
        .editor
        .ok("history_revert", json!({ "connectorId": page.agent.connector_id, "since": "2999-01-01T00:00:00Z" }))
        .await;
    assert_eq!(nothing["reverted"], json!([]));
    page.site.finish().await;
}

#[tokio::test]
async fn a_revert_changes_nothing_live_and_needs_the_rights_for_what_it_changes() {
    let page = Page::with("<h1>Hello</h1>").await;
    page.publish(&page.editor).await;
    let structure = page.append(&page.editor, "<section>New</section>").await;
    let published = page.publish(&page.editor).await;
    let writer = page.site.connector(json!({ "label": "Writer", "preset": "author" })).await;

    let done = writer.ok("history_revert", json!({ "seqs": [published] })).await;
    assert!(text(&done["left"][0]["why"]).contains("never changes what is live"));
    assert_eq!(
        writer.refused("history_revert", json!({ "seqs": [structure] })).await.details["capability"],
        "site.structure.edit"
    );

    page.agent.ok("history_revert", json!({ "seqs": [structure, published] })).await;
    assert_eq!(
        (page.html().as_str(), page.html_of(Version::Live).as_str()),
        ("<h1>Hello</h1>", "<h1>Hello</h1><section>New</section>")
    );
    page.site.finish().await;
}

#[tokio::test]
async fn each_actor_undoes_and_redoes_only_its_own_work() {
    let page = Page::with("<h1>Hello</h1>").await;
    page.append(&page.agent, "<p>One</p>").await;
    page.append(&page.agent, "<p>Two</p>").await;
    page.set_text(&page.editor, "h1", "Hi").await;
    let step = async |tool| {
        page.agent.ok(tool, json!({})).await;
        page.html().replace("<h1>Hi</h1>", "")
    };

    assert_eq!(step("history_undo").await, "<p>One</p>");
    assert_eq!(step("history_undo").await, "");
    assert_eq!(page.agent.refused("history_undo", json!({})).await.message, "You have nothing to undo.");
    assert_eq!(step("history_redo").await, "<p>One</p>");
    assert_eq!(step("history_undo").await, "");
    assert_eq!(step("history_redo").await, "<p>One</p>");
    assert_eq!(step("history_redo").await, "<p>One</p><p>Two</p>");
    assert_eq!(step("history_undo").await, "<p>One</p>");
    let last = page.append(&page.agent, "<h2>Three</h2>").await;
    assert_eq!(page.agent.refused("history_redo", json!({})).await.code, Code::NotFound);

    page.set_text(&page.editor, "h2", "The editor's now").await;
    assert_eq!(page.agent.refused("history_undo", json!({})).await.details["blockedSeq"], last);
    page.agent.ok("history_undo", json!({ "before": last })).await;
    assert_eq!(page.html(), "<h1>Hi</h1><h2>The editor's now</h2>");
    page.site.finish().await;
}

#[tokio::test]
async fn an_unknown_seq_run_connector_or_snapshot_is_an_error() {
    let page = Page::with("").await;
    let missing = "01ARZ3NDEKTSV4RRFFQ69G5FAV";
    for (tool, arguments) in [
        ("history_revert", json!({ "seqs": [9_999] })),
        ("history_revert", json!({ "seqs": [0] })),
        ("history_revert", json!({ "runId": missing })),
        ("history_revert", json!({ "connectorId": "nope" })),
        ("history_list", json!({ "documentId": missing })),
        ("history_diff", json!({ "from": 9_999 })),
        ("restore_snapshot", json!({ "snapshot": "nope" })),
        ("restore_snapshot", json!({ "seq": u64::MAX })),
        ("restore_snapshot", json!({ "documentId": missing })),
        ("site_read_document", json!({ "documentId": page.id, "at": 9_999 })),
        ("proposal_accept", json!({ "proposalId": missing })),
        ("audit_get", json!({ "seq": 9_999 })),
    ] {
        assert_eq!(page.editor.refused(tool, arguments.clone()).await.code, Code::NotFound, "{tool} {arguments}");
    }
    assert_eq!(page.editor.refused("history_revert", json!({})).await.code, Code::InvalidInput);
    assert_eq!(
        page.editor.refused("history_list", json!({ "since": "2031-03-09T09:00:00" })).await.code,
        Code::InvalidInput
    );
    page.site.finish().await;
}

#[tokio::test]
async fn a_revert_is_drawn_before_it_is_made() {
    let page = Page::with("<h1>Hello</h1>").await;
    let edit = page.set_text(&page.agent, "h1", "Sale").await;

    let seen = page.editor.ok("history_compare", json!({ "revert": { "seqs": [edit] } })).await;

    let drawn = |side: &str| seen["pages"][side]["html"].as_str().unwrap();
    assert!(drawn("before").contains(">Sale</h1>") && drawn("after").contains(">Hello</h1>"));
    assert_eq!(seen["shown"]["changes"][0]["nodeId"], page.uid("h1"));
    assert_eq!((page.seq(), page.html().as_str()), (edit, "<h1>Sale</h1>"));
    page.site.finish().await;
}
