//! The live stream.

use std::collections::BTreeMap;

use daybook_domain::Node;
use daybook_store::{Location, Verifier};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Site, Subscriber, assert_contains, machine::eventually, text};

on_both_databases!(
    an_edit_from_any_process_arrives_as_its_changed_nodes,
    stored_frames_add_up_to_the_drafts_whether_live_or_replayed,
    a_revoked_subscriber_is_cut_off,
);

async fn add_page(client: &Client, title: &str, html: &str) -> Value {
    client.ok("site_add_page", json!({ "title": title, "html": html })).await
}

async fn an_edit_from_any_process_arrives_as_its_changed_nodes(site: Site) {
    let server = site.serve();
    let agent = server.client(&site.agent());
    let page = add_page(&agent, "Tea", "<p>Untouched</p>").await;
    let mut subscriber = agent.subscribe("").await;
    let headers = subscriber.response.headers();
    assert_eq!([&headers["content-type"], &headers["x-accel-buffering"]], ["text/event-stream", "no"]);

    let inserted = agent.ok("site_insert_html", json!({ "parentId": page["rootNodeId"], "html": "<hr id=a>" })).await;
    let (frame, rule) = (subscriber.next().await.unwrap(), &inserted["nodeIds"][0]);
    assert_eq!(frame["seq"], inserted["seq"]);
    assert_eq!(frame["actor"], json!({ "kind": "connector", "id": agent.token.id, "name": "Agent" }));
    let document = &frame["documents"][0];
    assert_eq!(
        ["id", "kind", "title", "status", "version"].map(|key| text(&document[key])),
        [&text(&page["pageId"]), "page", "Tea", "draft", "draft"]
    );
    let [root, element] = &document["nodes"].as_array().unwrap()[..] else { panic!("{document}") };
    assert_eq!(root["children"][1], *rule);
    let properties = json!({ "tag": "hr", "@id": "a" });
    assert_eq!(
        *element,
        json!({ "id": rule, "kind": "element", "parent": root["id"], "properties": properties, "children": [] })
    );

    site.call("site_delete_node", json!({ "nodeId": rule }));
    let frame = subscriber.next().await.unwrap();
    assert_eq!((&frame["actor"]["kind"], &frame["documents"][0]["removed"]), (&json!("user"), &json!([rule])));
}

async fn stored_frames_add_up_to_the_drafts_whether_live_or_replayed(site: Site) {
    let (mut server, token) = (site.serve(), site.agent());
    let agent = server.client(&token);
    let mut live = agent.subscribe("after=0").await;
    let (mut random, mut frames) = (StdRng::seed_from_u64(7), Vec::new());
    for step in 0..120 {
        let nodes = live.drafts.iter().flat_map(|(page, nodes)| nodes.keys().map(move |node| (page, node)));
        let nodes: Vec<_> = nodes.collect();
        let [(page, node), (_, other)] = [(); 2]
            .map(|()| nodes.choose(&mut random).map(|(page, node)| (json!(page), json!(node))).unwrap_or_default());
        let html = format!("<div>{step} <b>and</b></div><section></section>");
        let (tool, arguments) = match random.random_range(0..9) {
            0 => ("site_add_page", json!({ "title": format!("Page {step}"), "html": html })),
            1 | 2 => ("site_insert_html", json!({ "parentId": node, "html": html })),
            3 => ("site_move_node", json!({ "nodeId": node, "newParentId": other, "newIndex": 0 })),
            4 => ("site_delete_node", json!({ "nodeId": node })),
            5 => ("site_update_node_props", json!({ "nodeId": node, "patch": { "title": step.to_string() } })),
            6 => ("site_apply_css", json!({ "css": format!("p {{ order: {step} }}") })),
            7 if step % 3 == 0 => ("site_delete_page", json!({ "pageId": page })),
            _ => ("site_publish", json!({ "all": true })),
        };
        // Many of these make no sense and are refused, and others change nothing.
        agent.call(tool, arguments).await;
        let marker = agent.ok("site_apply_css", json!({ "css": format!("i {{ order: {step} }}") })).await;
        frames.extend(live.until(&marker).await);
    }
    assert!(frames.len() > 160, "too few edits went through");
    server.stop();
    assert_eq!(live.next().await, None);
    assert_eq!(live.drafts, drafts(&site).await);

    let server = site.serve();
    let (agent, (early, late)) = (server.client(&token), frames.split_at(frames.len() / 2));
    let (middle, last) = (early.last().unwrap(), late.last().unwrap());
    let mut replayed = agent.subscribe("after=0").await;
    assert_eq!(replayed.until(middle).await, early);
    let mut resumed = agent.subscribe(&format!("after={}", middle["seq"])).await;
    resumed.drafts = replayed.drafts.clone();
    assert_eq!(resumed.until(last).await, late);
    assert_eq!(replayed.until(last).await, late);
}

/// The drafts that the log replays to, in the shape of frames.
async fn drafts(site: &Site) -> BTreeMap<String, BTreeMap<String, Value>> {
    let location = Location { data_dir: site.data(), database_url: site.cluster.as_ref().map(|cluster| cluster.url()) };
    let state = Verifier::new(None)
        .verify(&daybook_store::StoredLog::in_database(&location).await.unwrap())
        .await
        .unwrap()
        .state;
    let entry = |node: &Node| {
        let (id, properties, children) = (node.id(), node.to_new().properties, node.children());
        let whole = json!({ "id": id, "kind": node.kind(), "parent": node.parent(), "properties": properties, "children": children });
        (id.to_string(), whole)
    };
    let drafts = state.site.documents().filter_map(|(_, versions)| versions.draft());
    drafts.map(|draft| (draft.id().to_string(), draft.nodes().map(entry).collect())).collect()
}

#[tokio::test]
async fn a_connector_has_no_more_streams_open_than_it_has_calls_in_a_minute() {
    let site = Site::new();
    let server = site.serve();
    let client = server.client(&site.token(json!({ "label": "Slow", "rate": 2 })));
    let open = [client.subscribe("").await, client.subscribe("").await];
    let third = async || client.get("/api/v1/events?poll").await;
    assert_contains(third().await.refusal(429, "rate_limited"), "2 subscriptions");

    drop(open);
    eventually("a place to come free", async || (!third().await.text().contains("subscriptions")).then_some(())).await;
}

async fn a_revoked_subscriber_is_cut_off(site: Site) {
    let server = site.serve();
    let client = server.client(&site.agent());
    let mut subscriber = client.subscribe("").await;
    site.ok(&["token", "revoke", &client.token.id]);
    site.call("site_add_page", json!({ "title": "Secret" }));
    assert_eq!(subscriber.next().await, None);
    client.get("/api/v1/events").await.refusal(401, "forbidden");

    let calls = site.events(&["--connector", &client.token.id]);
    assert_eq!(calls.iter().filter(|event| event["tool"] == "events").count(), 1);
}

#[tokio::test]
async fn a_subscriber_gets_no_frame_about_what_it_may_not_read() {
    let site = Site::new();
    let server = site.serve();
    let blind = server.client(&site.token(json!({ "label": "Media", "capabilities": ["media.read"] })));
    let reader = server.client(&site.token(json!({ "label": "Reader" })));
    let page = site.call("site_add_page", json!({ "title": "Secret plan" }));

    let seen = blind.get("/api/v1/events?after=0&poll").await.json();
    assert_eq!(seen["frames"], json!([]));
    assert!(seen["seq"].as_u64() >= page["seq"].as_u64());

    let seen = reader.get("/api/v1/events?after=1&poll").await;
    assert_eq!(seen.json()["frames"].as_array().unwrap().len(), 1, "others' tokens are not its business");
    assert_contains(&seen.json()["frames"][0]["summary"], "Secret plan");
}

#[tokio::test]
async fn a_designer_learns_nothing_of_an_order_even_in_a_batch_with_a_page() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let mut designer =
        server.client(&site.token(json!({ "label": "Designer", "preset": "designer" }))).subscribe("").await;
    let orders = json!({ "slug": "orders", "records": true, "fields": [{ "name": "name", "type": "text" }] });
    let order = json!({ "collection": "orders", "fields": { "name": "Ada" } });
    agent.ok("content_set_collection", orders).await;
    agent.ok("content_create_document", order.clone()).await;
    let calls = json!([
        { "tool": "content_create_document", "arguments": order },
        { "tool": "site_add_page", "arguments": { "title": "Tea" } },
    ]);
    let both = agent.ok("batch", json!({ "calls": calls })).await;

    let frame = designer.next().await.unwrap();
    assert_eq!((&frame["seq"], &frame["summary"]), (&both["seq"], &json!("Changed the site")));
    let [only] = &frame["documents"].as_array().unwrap()[..] else { panic!("{frame}") };
    assert_eq!(only["title"], "Tea");
}

#[tokio::test]
async fn publishing_sends_no_nodes() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let page = add_page(&agent, "Long", &"<p>Text</p>".repeat(3_000)).await;
    let mut subscriber = agent.subscribe("").await;
    agent.ok("site_publish", json!({})).await;
    let published = json!({
        "id": page["pageId"], "kind": "page", "title": "Long", "status": "published",
        "version": "live", "change": "copied", "nodes": [], "removed": [],
    });
    assert_eq!(subscriber.next().await.unwrap()["documents"], json!([published]));
}

#[tokio::test]
async fn a_reconnection_or_a_poll_goes_on_where_it_left_off() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let (first, second) = (add_page(&agent, "One", "").await, add_page(&agent, "Two", "").await);
    let again = agent.request(Method::GET, "/api/v1/events?after=0").header("Last-Event-ID", first["seq"].to_string());
    assert_eq!(Subscriber::to(again).await.next().await.unwrap()["seq"], second["seq"]);

    let polled = agent.get(&format!("/api/v1/events?poll&after={}", first["seq"])).await.json();
    assert_eq!(polled["frames"][0]["seq"], second["seq"]);
    let waiting = format!("/api/v1/events?poll=25&after={}", polled["seq"]);
    let (polled, third) = tokio::join!(agent.get(&waiting), add_page(&agent, "Three", ""));
    assert_eq!(polled.json()["frames"][0]["seq"], third["seq"]);

    assert_contains(agent.get("/api/v1/events?after=999").await.refusal(404, "not_found"), "no event 999");
    assert_contains(agent.get("/api/v1/events?after=x").await.refusal(400, "invalid_input"), "`after`");
    assert_contains(agent.get("/api/v1/events?aftr=1").await.refusal(400, "invalid_input"), "`after`");
}

#[tokio::test]
async fn a_subscriber_that_stops_reading_holds_up_no_writer_and_misses_nothing() {
    let site = Site::new();
    let server = site.serve();
    let agent = server.client(&site.agent());
    let mut slow = agent.subscribe("").await;
    // More than the sockets' buffers and the server's recent commits hold together.
    let (html, mut written) = (format!("<p>{}</p>", "word ".repeat(200_000)), Vec::new());
    for number in 0..32 {
        written.push(add_page(&agent, &format!("Page {number}"), &html).await["seq"].take());
    }
    let frames = slow.until(&json!({ "seq": written.last() })).await;
    assert_eq!(frames.iter().map(|frame| frame["seq"].clone()).collect::<Vec<_>>(), written);
}
