//! What was acknowledged is kept, however the server ends.

use serde_json::json;

use crate::harness::{Site, assert_contains};

on_both_databases!(a_large_write_survives_sigkill_on_its_reply, a_write_sent_again_after_a_crash_happens_once);

async fn a_large_write_survives_sigkill_on_its_reply(site: Site) {
    let (mut server, token) = (site.serve(), site.agent());
    let agent = server.client(&token);
    let page = agent.mcp("site_add_page", json!({ "title": "Long" })).await;
    let html: String = (0..5_000).map(|number| format!("<p>{number} {}</p>", "word ".repeat(200))).collect();
    let inserted = agent.mcp("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": html })).await;
    server.kill();
    assert!(inserted["seq"].is_u64() && html.len() > 5_000_000, "{inserted}");

    let server = site.serve();
    site.call("site_publish", json!({ "all": true }));
    server.get("/readyz").await;
    assert!(server.get("/long").await.text().contains(&html));
    site.ok(&["verify"]);
}

async fn a_write_sent_again_after_a_crash_happens_once(site: Site) {
    let (mut server, token) = (site.serve(), site.agent());
    let page = site.call("site_add_page", json!({ "title": "Tea" }));
    let insert = json!({ "parentId": page["rootNodeId"], "html": "<p>Once</p>", "idempotencyKey": "first" });
    let first = server.client(&token).mcp("site_insert_html", insert.clone()).await;
    server.kill();

    let server = site.serve();
    assert_eq!(server.client(&token).mcp("site_insert_html", insert).await, first);
    let read = site.call("site_read_document", json!({ "documentId": page["pageId"] }));
    assert_eq!(read["html"].to_string().matches("Once").count(), 1);
}

#[tokio::test]
async fn a_server_stops_with_a_message_when_its_log_is_from_a_newer_daybook() {
    let site = Site::new();
    let mut server = site.serve();
    let file = sqlx::sqlite::SqliteConnectOptions::new().filename(site.data().join("daybook.sqlite"));
    let append = "INSERT INTO events (seq, envelope, payload, hash) \
                  SELECT 2, json_set(envelope, '$.v', 99, '$.seq', 2), payload, hash FROM events WHERE seq = 1";
    sqlx::query(append).execute(&sqlx::SqlitePool::connect_lazy_with(file)).await.unwrap();

    assert_eq!(server.wait().code(), Some(1));
    assert_contains(server.traces(), "Daybook has to stop");
    assert_contains(site.fails(&["verify"]), "first bad seq 2");
}
