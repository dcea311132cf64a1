//! One site on three nodes. The cluster is slow to start, so one test goes through all that it must hold.

mod rig;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use self::rig::Cluster;
use crate::harness::{EMAIL, Reply, Subscriber, assert_contains, machine::eventually, text};
use crate::plugins::witness::Witness;

#[tokio::test]
async fn three_nodes_behind_nginx_are_one_site() {
    let Some(mut cluster) = Cluster::start().await else { return };
    a_write_is_in_the_next_read_on_any_node(&cluster).await;
    media_is_on_every_node(&cluster).await;
    editors_see_each_other(&cluster).await;
    a_schedule_fires_once(&cluster).await;
    a_webhook_and_a_plugin_fire_once(&cluster).await;
    a_revoked_token_fails_everywhere_at_once(&cluster).await;
    budgets_and_throttles_are_shared(&cluster).await;
    the_site_outlives_two_of_its_nodes(&mut cluster).await;
    cluster.site.ok(&["verify"]);
}

async fn a_write_is_in_the_next_read_on_any_node(Cluster { site, nodes, .. }: &Cluster) {
    let token = site.agent();
    let agents: Vec<_> = nodes.iter().map(|node| node.client(&token)).collect();
    let page = agents[0].ok("site_add_page", json!({ "title": "Tea" })).await;
    for turn in 0..30 {
        let paragraph = format!("Cup {turn}.");
        let insert = json!({ "parentId": page["rootNodeId"], "html": format!("<p>{paragraph}</p>") });
        agents[turn % 3].ok("site_insert_html", insert).await;
        let read =
            agents[(turn + 1 + turn / 15) % 3].ok("site_read_document", json!({ "documentId": page["pageId"] })).await;
        assert_contains(&read["html"], &paragraph);
    }
    agents[1].ok("content_create_document", json!({ "collection": "posts", "fields": { "title": "Oolong" } })).await;
    assert_eq!(agents[2].get("/api/v1/content/posts?draft=true").await.json()["total"], 1);
    assert_eq!(agents[0].ok("content_search_documents", json!({ "query": "oolong" })).await["total"], 1);
}

async fn media_is_on_every_node(Cluster { site, nodes, front, .. }: &Cluster) {
    let agent = front.client(&site.agent());
    let path = |url: &Value| text(url).trim_start_matches(&front.url).to_owned();
    let png = crate::importing::png();
    let picture = agent.mcp("media_upload", json!({ "filename": "a.png", "data": BASE64_STANDARD.encode(&png) })).await;
    // Large enough to go to the bucket in parts.
    let film = [&b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\0mdat"[..], &vec![7; 12 << 20], b"end"].concat();
    let asked = agent.mcp("media_upload", json!({ "filename": "film.mp4" })).await;
    Reply::to(front.request(Method::PUT, &path(&asked["uploadUrl"])).body(film)).await.ok();
    for node in nodes {
        node.get("/readyz").await;
        assert_eq!(node.get(&path(&picture["url"])).await.body, png);
        let end = node.request(Method::GET, &path(&asked["url"])).header("range", "bytes=-3");
        assert_eq!(Reply::to(end).await.text(), "end");
    }
    assert!(["one", "two", "three"].iter().all(|node| !site.folder.path().join(node).join("media").exists()));
}

async fn editors_see_each_other(Cluster { nodes, front, .. }: &Cluster) {
    let owner = front.owner().await;
    let dana = front.invited(&owner, "Dana", "designer").await.at(&nodes[1]);
    let mut through_nginx = Subscriber::to(owner.request(Method::GET, "/api/v1/events")).await;
    let mut on_another_node = Subscriber::to(owner.at(&nodes[2]).request(Method::GET, "/api/v1/events")).await;
    let page = dana.ok("site_add_page", json!({ "title": "Chai" })).await;
    for stream in [&mut through_nginx, &mut on_another_node] {
        assert_eq!(stream.until(&page).await.last().unwrap()["documents"][0]["id"], page["pageId"]);
    }
    dana.ok("editor_announce", json!({ "editorId": "hers", "documentId": page["pageId"] })).await;
    while !on_another_node.next_named("presence").await.to_string().contains("\"hers\"") {}
}

async fn a_schedule_fires_once(Cluster { site, nodes, front, .. }: &Cluster) {
    let agent = front.client(&site.agent());
    let page = agent.mcp("site_add_page", json!({ "title": "Soon" })).await;
    let scheduled = agent.publish_soon(&page).await;
    for node in nodes {
        eventually("the page", async || (node.get("/soon").await.status == 200).then_some(())).await;
    }
    assert_eq!(site.events(&["--since", &scheduled["seq"].to_string()]).len(), 1);
}

async fn a_webhook_and_a_plugin_fire_once(Cluster { site, nodes, front, .. }: &Cluster) {
    let (mut witness, token) = (Witness::start(site, &front.owner().await).await, site.agent());
    let titles = ["Assam", "Sencha", "Rooibos"];
    for (node, title) in nodes.iter().zip(titles) {
        node.client(&token).ok("site_add_page", json!({ "title": title })).await;
    }
    witness.hears_once_of(&titles).await;
    site.ok(&["plugin", "remove", "witness"]);
}

async fn a_revoked_token_fails_everywhere_at_once(Cluster { site, nodes, .. }: &Cluster) {
    let token = site.agent();
    let statuses = async || {
        let call =
            async |node: &crate::harness::Server| node.client(&token).call("get_context", json!({})).await.status;
        join_all(nodes.iter().map(call)).await
    };
    assert_eq!(statuses().await, [200; 3]);
    nodes[0].owner().await.ok("connector_revoke", json!({ "connectorId": token.id })).await;
    assert_eq!(statuses().await, [401; 3]);
}

async fn budgets_and_throttles_are_shared(Cluster { site, front, .. }: &Cluster) {
    let count = |replies: &[Reply], status| replies.iter().filter(|reply| reply.status == status).count();
    let agent = front.client(&site.token(json!({ "label": "Thrifty", "rate": 10 })));
    let calls = join_all((0..30).map(|_| agent.call("get_context", json!({})))).await;
    assert_eq!((count(&calls, 200), count(&calls, 429)), (10, 20));

    let guesses = join_all((0..15).map(async |_| front.browser().sign_in(EMAIL, "a guess").await)).await;
    assert_eq!((count(&guesses, 401), count(&guesses, 429)), (10, 5));
}

async fn the_site_outlives_two_of_its_nodes(Cluster { site, nodes, front, .. }: &mut Cluster) {
    nodes[..2].iter_mut().for_each(|node| node.kill());
    let agent = front.client(&site.agent());
    // The first requests find out which connections are dead.
    join_all((0..40).map(|_| front.get("/healthz"))).await;
    agent.ok("site_add_page", json!({ "title": "Last", "html": "<h1>Still here</h1>" })).await;
    agent.ok("site_publish", json!({})).await;
    assert_contains(front.get("/last").await.text(), "Still here");
}
