//! Webhooks: what is sent, to whom, how often, and what happens when it does not get through.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::harness::{Receiver, Server, Site, assert_contains, machine::eventually, text};

on_both_databases!(
    two_nodes_send_each_once_and_one_takes_over,
    a_failure_is_retried_under_its_id_and_can_be_sent_again
);

const ALLOWED: [&str; 2] = ["--allow-host", "127.0.0.1"];

fn serve(site: &Site) -> Server {
    Server::start(site.serve_command(&ALLOWED))
}

fn call(site: &Site, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&site.ok(&[&["call", tool, &arguments.to_string()], &ALLOWED[..]].concat())).unwrap()
}

fn add_webhook(site: &Site, receiver: &Receiver, events: &[&str]) -> String {
    text(&call(site, "webhook_set", json!({ "url": receiver.url, "events": events }))["webhookId"])
}

fn add_page(site: &Site, title: &str) -> String {
    text(&site.call("site_add_page", json!({ "title": title }))["pageId"])
}

fn add_post(site: &Site, title: &str) -> String {
    let post = json!({ "collection": "posts", "fields": { "title": title, "body": "Call 555-0199-2231" } });
    text(&site.call("content_create_document", post)["documentId"])
}

/// An outcome is recorded a moment after the receiver has answered.
async fn once(site: &Site, tool: &str, arguments: Value, is_there: impl Fn(&Value) -> bool) -> Value {
    eventually(tool, async || Some(site.call(tool, arguments.clone())).filter(&is_there)).await
}

async fn deliveries_once(site: &Site, id: &str, is_there: impl Fn(&[Value]) -> bool) -> Value {
    let is_there = |result: &Value| is_there(result["deliveries"].as_array().unwrap());
    once(site, "webhook_deliveries", json!({ "webhookId": id }), is_there).await["deliveries"].take()
}

#[tokio::test]
async fn a_webhook_hears_what_it_asked_for_from_when_it_was_added_even_while_no_server_ran() {
    let (site, mut receiver) = (Site::new(), Receiver::answering(204));
    add_post(&site, "Earlier");
    add_webhook(&site, &receiver, &["entry.*", "site.published"]);
    add_page(&site, "Not asked for");
    let post = add_post(&site, "Rye");
    site.call("content_set_document_status", json!({ "documentId": post, "status": "published" }));
    site.call("content_set_document_field", json!({ "documentId": post, "fieldId": "title", "value": "Spelt" }));
    site.call("content_delete_document", json!({ "documentId": post }));
    assert!(receiver.is_empty(), "a command sent a webhook");

    let server = serve(&site);
    assert_eq!(receiver.next_line().await, "entry.created Rye");
    let published = receiver.next().await.body;
    assert_eq!(published["type"], "entry.published");
    let data = &published["data"];
    assert_eq!([&data["id"], &data["collection"], &data["fields"]["title"]], [&post, "posts", "Rye"]);
    assert_eq!(data["url"], format!("{}/blog/rye", server.url));
    let listed = receiver.next().await.body["data"]["documents"].take();
    assert!(listed.as_array().unwrap().iter().any(|document| document["id"] == post && document["live"] == true));
    for expected in ["entry.updated Spelt", "entry.deleted Spelt", "entry.unpublished Rye", "site.published"] {
        assert_eq!(receiver.next_line().await, expected);
    }
}

#[tokio::test]
async fn an_order_is_told_step_by_step_and_is_no_record() {
    let (site, mut receiver) = (Site::new(), Receiver::answering(200));
    let product = site
        .call("commerce_set_product", json!({ "title": "Rye", "price": "4.50", "stock": 5, "status": "published" }));
    add_webhook(&site, &receiver, &["order.*", "record.*", "form.submitted"]);
    let _server = serve(&site);
    let items = json!([{ "productId": product["productId"], "quantity": 2 }]);
    site.call("commerce_create_order", json!({ "email": "buyer@example.test", "items": items }));
    let placed = receiver.next().await.body;
    let order = &placed["data"]["order"];
    assert_eq!([&placed["type"], &order["email"], &order["total"]], ["order.placed", "buyer@example.test", "9.00"]);

    for status in ["paid", "fulfilled"] {
        site.call("commerce_update_order", json!({ "orderId": order["id"], "status": status }));
        assert_eq!(receiver.next_line().await, format!("order.{status}"));
    }
}

#[tokio::test]
async fn a_restored_site_sends_only_what_happens_next() {
    let (site, restored, mut receiver) = (Site::new(), Site::uninitialized(), Receiver::answering(500));
    let id = add_webhook(&site, &receiver, &["page.created"]);
    add_page(&site, "Waits for another attempt");
    let mut original = serve(&site);
    deliveries_once(&site, &id, |all| all.len() == 1).await;
    original.stop();
    while !receiver.is_empty() {
        receiver.next().await;
    }
    receiver.answer(200);
    add_page(&site, "Before the backup");
    let file = site.folder.path().join("site.daybook").display().to_string();
    site.ok(&["backup", &file]);
    restored.ok(&["restore", &file]);
    let given_up = deliveries_once(&restored, &id, |all| all.len() == 1).await[0].take();
    assert!(given_up["nextAttemptAt"].is_null() && given_up["error"].is_string(), "{given_up}");

    add_page(&restored, "Afterwards");
    let _server = serve(&restored);
    assert_eq!(receiver.next_line().await, "page.created Afterwards");
}

async fn two_nodes_send_each_once_and_one_takes_over(site: Site) {
    let mut receiver = Receiver::answering(200);
    let (id, token) = (add_webhook(&site, &receiver, &["page.created"]), site.agent());
    let mut first = serve(&site);
    add_page(&site, "Start");
    assert_eq!(receiver.next_line().await, "page.created Start");

    let mut second = serve(&site);
    for (n, node) in [&first, &second].into_iter().cycle().take(10).enumerate() {
        node.client(&token).ok("site_add_page", json!({ "title": format!("Page {n}") })).await;
    }
    for n in 0..10 {
        assert_eq!(receiver.next_line().await, format!("page.created Page {n}"));
    }
    deliveries_once(&site, &id, |all| all.len() == 11).await;

    first.kill();
    add_page(&site, "After the crash");
    assert_eq!(receiver.next_line().await, "page.created After the crash");
    deliveries_once(&site, &id, |all| all.len() == 12).await;

    second.stop();
    site.ok(&["rebuild"]);
    let _third = serve(&site);
    add_page(&site, "After the rebuild");
    assert_eq!(receiver.next_line().await, "page.created After the rebuild");
}

async fn a_failure_is_retried_under_its_id_and_can_be_sent_again(site: Site) {
    let mut receiver = Receiver::answering(307);
    let id = add_webhook(&site, &receiver, &["entry.created"]);
    let mut server = serve(&site);
    add_post(&site, "Rye");
    let first = receiver.next().await;
    let failed = deliveries_once(&site, &id, |all| all.len() == 1).await[0].take();
    assert_contains(&failed["error"], "redirects are not followed");
    assert!(failed["nextAttemptAt"].is_string());

    server.kill();
    receiver.answer(200);
    // Where the machine is slow, the attempt after five seconds has been made as well.
    while !receiver.is_empty() {
        receiver.next().await;
        call(&site, "webhook_redeliver", json!({ "webhookId": id }));
    }
    let _server = serve(&site);
    let second = receiver.next().await;
    assert_eq!((&second.id, &second.body["data"]["fields"]), (&first.id, &first.body["data"]["fields"]));
    deliveries_once(&site, &id, |all| all[0]["status"] == 200 && all[0]["nextAttemptAt"].is_null()).await;

    site.call("audit_erase", json!({ "text": "555-0199-2231" }));
    assert_eq!(call(&site, "webhook_redeliver", json!({ "webhookId": id, "deliveryId": failed["id"] }))["status"], 200);
    let third = receiver.next().await;
    assert_eq!((&third.id, &third.body["data"]["fields"]["body"]), (&first.id, &json!("Call [erased]")));
    add_post(&site, "An erasure creates nothing");
    assert_eq!(receiver.next_line().await, "entry.created An erasure creates nothing");

    call(&site, "webhook_set", json!({ "webhookId": id, "enabled": false }));
    deliveries_once(&site, &id, |all| all.len() == 2).await;
    call(&site, "webhook_set", json!({ "webhookId": id, "remove": true }));
    assert!(site.sql("SELECT topic FROM deliveries").await.is_empty());
}

#[tokio::test]
async fn a_silent_endpoint_holds_up_no_other_and_one_that_is_gone_is_switched_off() {
    let site = Site::new();
    let [mut silent, mut gone, mut working] = [Receiver::SILENT, 410, 200].map(Receiver::answering);
    let [_, gone_id, _] = [&silent, &gone, &working].map(|receiver| add_webhook(&site, receiver, &["page.created"]));
    // Ten timeouts would outlast any patience.
    let calls = (0..10).map(|n| json!({ "tool": "site_add_page", "arguments": { "title": format!("Page {n}") } }));
    site.call("batch", json!({ "calls": calls.collect::<Vec<_>>() }));
    let _server = serve(&site);
    silent.next().await;
    for _ in 0..10 {
        working.next().await;
    }

    gone.next().await;
    once(&site, "webhook_list", json!({}), |list| list.to_string().contains(r#""off":"gone""#)).await;
    assert!(gone.is_empty());
    add_page(&site, "While it is off");
    gone.answer(200);
    call(&site, "webhook_set", json!({ "webhookId": gone_id, "enabled": true }));
    add_page(&site, "On again");
    let lines = [gone.next_line().await, gone.next_line().await];
    assert!(lines.contains(&"page.created On again".to_owned()), "{lines:?}");
    assert!(lines.iter().any(|line| line.starts_with("page.created Page")), "{lines:?}");
}

#[tokio::test]
async fn an_endpoint_that_fails_to_the_end_is_switched_off() {
    let (site, mut receiver) = (Site::new(), Receiver::answering(500));
    let id = add_webhook(&site, &receiver, &["*"]);
    let mut server = serve(&site);
    add_page(&site, "Lost");
    receiver.next().await;
    deliveries_once(&site, &id, |all| all.len() == 1).await;
    server.stop();
    site.sql("UPDATE deliveries SET attempts = 10, due_at = 0").await;

    let _server = serve(&site);
    let list = once(&site, "webhook_list", json!({}), |list| list["webhooks"][0]["off"] == "failing").await;
    assert_eq!([&list["webhooks"][0]["failed"], &list["webhooks"][0]["waiting"]], [1, 0]);
}

#[tokio::test]
async fn retry_after_is_honoured_up_to_a_day() {
    let site = Site::new();
    let asked = [("7200", 2), ("Fri, 01 Jan 2100 00:00:00 GMT", 24)];
    let receivers = asked.map(|(value, _)| Receiver::answering_with(429, ("retry-after", value)));
    let ids = receivers.each_ref().map(|receiver| add_webhook(&site, receiver, &["page.created"]));
    add_page(&site, "Busy");
    let _server = serve(&site);
    for (id, (_, hours)) in ids.iter().zip(asked) {
        let delivery = deliveries_once(&site, id, |all| all.len() == 1).await[0].take();
        let [tried, next] =
            ["attemptedAt", "nextAttemptAt"].map(|key| text(&delivery[key]).parse::<Timestamp>().unwrap());
        assert_eq!(next.duration_since(tried).as_hours(), hours);
    }
}

#[tokio::test]
async fn with_a_hundred_waiting_new_messages_stay_in_the_log() {
    let site = Site::new();
    let (mut down, mut working) = (Receiver::answering_with(503, ("retry-after", "3600")), Receiver::answering(200));
    let [id, _] = [&down, &working].map(|receiver| add_webhook(&site, receiver, &["page.created"]));
    let calls = (0..102).map(|n| json!({ "tool": "site_add_page", "arguments": { "title": format!("Page {n}") } }));
    site.call("batch", json!({ "calls": calls.collect::<Vec<_>>() }));
    let mut server = serve(&site);
    for _ in 0..100 {
        down.next().await;
    }
    let has_100 = |hook: &Value| hook["id"] == id && hook["waiting"] == 100;
    once(&site, "webhook_list", json!({}), |list| list["webhooks"].as_array().unwrap().iter().any(has_100)).await;
    add_page(&site, "Later");
    while working.next_line().await != "page.created Later" {}
    server.stop();
    assert!(down.is_empty());

    down.answer(200);
    let _server = serve(&site);
    let rest = [down.next_line().await, down.next_line().await, down.next_line().await];
    assert_eq!(rest[2], "page.created Later");
}

#[tokio::test]
async fn only_the_newest_thousand_deliveries_are_kept() {
    let (site, mut receiver) = (Site::new(), Receiver::answering(200));
    let id = add_webhook(&site, &receiver, &["page.created"]);
    let old = "WITH RECURSIVE n (part) AS (SELECT 1 UNION ALL SELECT part + 1 FROM n WHERE part < 1500)";
    site.sql(&format!(
        "{old} INSERT INTO deliveries SELECT '{id}', 1, part, 'old', NULL, 1, 0, 200, NULL, NULL FROM n"
    ))
    .await;
    let _server = serve(&site);
    for title in ["One", "Two"] {
        add_page(&site, title);
        receiver.next().await;
    }
    assert_eq!(site.sql("SELECT topic FROM deliveries WHERE topic = 'old'").await.len(), 999);
}

#[tokio::test]
async fn a_connector_s_webhook_sends_what_it_may_read_until_it_is_revoked() {
    let site = Site::new();
    let (mut theirs, mut owners) = (Receiver::answering(200), Receiver::answering(200));
    let capabilities = ["integrations.manage", "ai.tools.write", "site.read"];
    let token = site.token(json!({ "label": "Ops", "capabilities": capabilities }));
    let (server, owners_id) = (serve(&site), add_webhook(&site, &owners, &["page.created"]));
    let client = server.client(&token);
    client.ok("webhook_set", json!({ "url": theirs.url, "events": ["*"] })).await;
    let taken = client.call("webhook_set", json!({ "webhookId": owners_id, "url": theirs.url })).await;
    assert_eq!(taken.status, 403);

    add_post(&site, "Not for them");
    add_page(&site, "One");
    assert_eq!(theirs.next_line().await, "page.created One");
    site.ok(&["token", "revoke", &token.id]);
    add_page(&site, "Two");
    assert_eq!([owners.next_line().await, owners.next_line().await], ["page.created One", "page.created Two"]);
    assert_contains(site.call("webhook_list", json!({})), r#""orphaned":true"#);
    assert!(theirs.is_empty());
}

#[tokio::test]
async fn an_address_and_a_secret_stay_out_of_the_log_and_a_private_host_needs_the_operator() {
    let (site, receiver) = (Site::new(), Receiver::answering(200));
    let refusal = |arguments: Value| site.fails(&["call", "webhook_set", &arguments.to_string()]);
    assert_contains(refusal(json!({ "url": receiver.url, "events": ["*"] })), "--allow-host");
    assert_contains(refusal(json!({ "url": "example.test", "events": ["*"] })), "whole address");
    assert_contains(
        refusal(json!({ "url": "https://example.test", "events": ["entry.publish"] })),
        "`entry.published`",
    );
    assert_contains(refusal(json!({ "url": "https://example.test" })), "at least one");

    let by_name = receiver.url.replace("127.0.0.1", "localhost");
    let added = site.call("webhook_set", json!({ "url": by_name, "events": ["*"], "idempotencyKey": "a" }));
    assert_contains(&site.call("webhook_test", json!({ "webhookId": added["webhookId"] }))["error"], "private address");
    assert!(receiver.is_empty());
    let (stored, secret) = (site.everything_stored().await, text(&added["secret"]));
    assert!(!stored.contains(&secret) && !stored.contains("/hook/key"));
    assert!(!site.call("webhook_list", json!({})).to_string().contains(&secret));
}
