use daybook_domain::Code;
use serde_json::json;

use super::{Page, column};
use crate::harness::text;

#[tokio::test]
async fn the_audit_shows_each_call_with_its_owner_arguments_outcome_and_effect() {
    let page = Page::with("<h1>Hello</h1>").await;
    let reader = page.site.connector(json!({ "label": "Reader" })).await;
    page.read(&reader).await;
    reader.refused("site_update_node_props", page.text_edit("h1", "No")).await;
    let edit = page.set_text(&page.agent, "h1", "Sale").await;
    let list = async |filter| page.editor.ok("audit_list", filter).await["events"].take();

    let calls = list(json!({ "connectorId": reader.connector_id })).await;

    assert_eq!(column(&calls, "outcome"), ["denied", "ok", "ok"]);
    assert_eq!(column(&calls, "tool"), ["site_update_node_props", "site_read_document", "connector_create"]);
    assert_eq!(
        (&calls[0]["connector"], &calls[0]["owner"], &calls[0]["error"]),
        (&json!("Reader"), &json!("owner"), &json!("forbidden"))
    );
    assert_eq!(text(&calls[0]["arguments"]), page.text_edit("h1", "No").to_string());
    assert_eq!(column(&list(json!({ "tool": "site_update_node_props", "outcome": "ok" })).await, "seq"), [edit]);
    assert!(
        !list(json!({})).await.to_string().contains("site_add_page")
            && list(json!({ "stream": "all" })).await.to_string().contains("site_add_page")
    );
    let detail = page.editor.ok("audit_get", json!({ "seq": edit })).await;
    assert_eq!(column(&detail["effect"]["documents"][0]["changes"], "after"), ["Sale"]);
    assert_eq!(page.editor.ok("audit_verify", json!({})).await["checkpoint"], detail["checkpoint"]);
    let wrong = page.editor.ok("audit_verify", json!({ "checkpoint": format!("2:{}", "0".repeat(64)) })).await;
    assert_eq!((&wrong["ok"], &wrong["firstBadSeq"]), (&json!(false), &json!(2)));
    assert_eq!(reader.refused("audit_list", json!({})).await.code, Code::Forbidden);
    page.site.finish().await;
}

#[tokio::test]
async fn exported_cells_that_start_like_a_formula_stay_text() {
    let page = Page::with("").await;
    let sly = page.site.connector(json!({ "label": "=HYPERLINK(\"x\"),1" })).await;
    page.read(&sly).await;

    let csv =
        text(&page.editor.ok("audit_export", json!({ "format": "csv", "tool": "site_read_document" })).await["text"]);

    let rows: Vec<csv::StringRecord> = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(csv.as_bytes())
        .records()
        .map(Result::unwrap)
        .collect();
    let connector = rows[0].iter().position(|heading| heading == "connector").unwrap();
    assert_eq!((rows.len(), &rows[1][connector]), (2, "'=HYPERLINK(\"x\"),1"));
    page.site.finish().await;
}

#[tokio::test]
async fn events_are_counted_by_outcome_for_each_stretch_of_time() {
    let page = Page::with("<h1>Hello</h1>").await;
    let reader = page.site.connector(json!({ "label": "Reader" })).await;
    page.read(&reader).await;
    reader.refused("site_update_node_props", page.text_edit("h1", "No")).await;
    page.agent.refused("site_read_document", json!({ "documentId": "missing" })).await;
    let edges = ["2001-01-01T00:00:00Z", "2002-01-01T00:00:00Z", "2999-01-01T00:00:00Z"];
    let count = async |mut filter: serde_json::Value| {
        filter["edges"] = json!(edges);
        page.editor.ok("audit_count", filter).await["stretches"].take()
    };
    let none = json!({ "ok": 0, "failed": 0, "denied": 0 });

    // Creating each of the two connectors is in the stream too.
    assert_eq!(count(json!({})).await, json!([none, { "ok": 3, "failed": 1, "denied": 1 }]));
    assert_eq!(
        count(json!({ "connectorId": reader.connector_id })).await[1],
        json!({ "ok": 2, "failed": 0, "denied": 1 })
    );
    assert_eq!(count(json!({ "stream": "all" })).await[1]["ok"], page.seq() - 2);
    let denied = page.editor.ok("audit_list", json!({ "outcome": "denied" })).await;
    assert_eq!(column(&denied["events"], "connector"), ["Reader"]);
    page.site.finish().await;
}
