//! Subscribers that stop reading.

use futures_util::future::join_all;
use serde_json::json;

use crate::harness::Site;

#[tokio::test]
async fn subscribers_that_stop_reading_hold_up_no_one_cost_little_and_miss_nothing() {
    const STALLED: u64 = 40;
    const MEGABYTES: u64 = 12;
    let site = Site::new();
    let mut server = site.serve();
    let agent = server.client(&site.agent());
    let page = agent.ok("site_add_page", json!({ "title": "Tea" })).await;
    let query = format!("after={}", page["seq"]);
    let mut stalled = join_all((0..STALLED).map(|_| agent.subscribe(&query))).await;
    let (mut reading, before) = (agent.subscribe(&query).await, server.peak_memory());

    let mut writes = Vec::new();
    for _ in 0..MEGABYTES * 4 {
        let insert = json!({ "parentId": page["rootNodeId"], "html": format!("<p>{}</p>", "tea ".repeat(62_500)) });
        let write = writes.push_mut(agent.ok("site_insert_html", insert).await);
        assert_eq!(reading.until(write).await.len(), 1);
    }
    let grown = server.peak_memory() - before;
    assert!(grown < STALLED * MEGABYTES / 3, "the server grew by {grown} MB, as if it kept a queue for each");

    assert_eq!(stalled[0].until(writes.last().unwrap()).await.len(), writes.len());
    assert_eq!(stalled[0].drafts, reading.drafts);
    server.stop();
    site.ok(&["verify"]);
}
