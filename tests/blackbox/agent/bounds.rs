//! How far a provider and a conversation reach, in size and in time.

use std::{convert::Infallible, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{StatusCode, Uri},
};
use daybook_domain::Actor;
use daybook_store::{Appender, Location};
use futures_util::{future::join_all, stream};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};
use tokio_util::sync::CancellationToken;

use super::{
    Panel, Turn, act,
    provider::{Says, says},
};
use crate::harness::{PATIENCE, Site, assert_contains, machine::eventually, text};

#[tokio::test]
async fn an_endless_line_error_or_list_of_models_is_cut_off() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let endless = async |uri: Uri| {
        let status = if uri.path().starts_with("/failing") { StatusCode::BAD_REQUEST } else { StatusCode::OK };
        (status, Body::from_stream(stream::repeat(Ok::<_, Infallible>(Bytes::from(vec![b'a'; 256 << 10])))))
    };
    tokio::spawn(axum::serve(listener, Router::new().fallback(endless)).into_future());

    let mut panel = Panel::open(Site::new()).await;
    for (kind, path) in [("openai", "talking"), ("ollama", "talking"), ("anthropic", "failing")] {
        let base_url = format!("{url}/{path}");
        panel.set_up(kind, json!({ "baseUrl": base_url, "maxReplyTokens": 16 })).await;
        panel.turn([], json!({})).await.failed_with("larger than");
        let connection = json!({ "providerId": panel.provider_id, "kind": kind, "baseUrl": base_url });
        assert_contains(act(&panel.owner, "models", connection).await.refusal(503, "unavailable"), "larger than");
    }
}

#[tokio::test]
async fn stopping_hangs_up_on_the_provider_and_a_provider_that_hangs_up_has_broken_off() {
    let (mut panel, listener) = (Panel::open(Site::new()).await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    panel.set_up("openai", json!({ "baseUrl": format!("http://{}", listener.local_addr().unwrap()) })).await;
    let begin = async || {
        let (turn, (mut socket, _)) = (Turn::start(&panel.owner, json!({})).await, listener.accept().await.unwrap());
        socket.read_u8().await.unwrap();
        let start = "HTTP/1.1 200 OK\r\ncontent-length: 9999\r\n\r\n\
            data: {\"choices\":[{\"delta\":{\"content\":\"Hm\"}}]}\n\ndata: {\"cho";
        socket.write_all(start.as_bytes()).await.unwrap();
        (turn.has_said(&panel.owner, "Hm").await, socket)
    };
    let (turn, mut socket) = begin().await;
    act(&panel.owner, "stop", turn.named).await.ok();
    let closed = tokio::time::timeout(PATIENCE, socket.read_to_end(&mut Vec::new())).await.is_ok();
    assert!(closed, "the model would go on writing, at a cost");

    let (turn, socket) = begin().await;
    drop(socket);
    turn.ended(&panel.owner).await.failed_with("broke off");
}

#[tokio::test]
async fn a_removed_provider_is_asked_nothing_more() {
    let (panel, thinking) = (Panel::open(Site::new()).await, CancellationToken::new());
    let first = Says { held_until: Some(thinking.clone()), ..says("Now.").calling("get_context", "{}") };
    panel.provider.will([first, says("Done.")]);
    let turn = Turn::start(&panel.owner, json!({})).await.has_said(&panel.owner, "Now.").await;
    panel.owner.ok("provider_remove", json!({ "providerId": panel.provider_id })).await;
    thinking.cancel();
    turn.ended(&panel.owner).await.failed_with("no longer, set up");
    assert_eq!(panel.provider.asked().len(), 1);
}

#[tokio::test]
async fn turns_that_start_together_stay_within_the_limit_and_the_refused_leave_nothing() {
    let panel = Panel::open(Site::new()).await;
    panel.provider.will(vec![Says { held_until: Some(CancellationToken::new()), ..says("Hm") }; 12]);
    let replies = join_all((0..12).map(|_| act(&panel.owner, "turn", json!({ "text": "Hi" })))).await;
    let started = replies.iter().filter(|reply| reply.status == 200).count();
    assert!(started <= 4 && replies.iter().all(|reply| reply.status == 200 || reply.status == 429));
    assert_eq!(panel.site.sql("SELECT id FROM conversations").await.len(), started);
}

#[tokio::test]
async fn a_deleted_conversation_leaves_its_schedule_and_not_what_it_read() {
    let panel = Panel::open(Site::new()).await;
    // On a slow machine the time can pass before the call is made.
    let (mut turn, mut lead) = (None, Duration::from_secs(3));
    while turn.is_none() {
        let at = (jiff::Timestamp::now() + lead).to_string();
        let scheduling = says("")
            .calling("site_read_document", json!({ "documentId": panel.page }))
            .calling("site_publish", json!({ "documentIds": [panel.page], "at": at }));
        let tried = panel.turn([scheduling, says("Scheduled.")], json!({})).await;
        assert!(lead < PATIENCE, "{:?}", tried.parts);
        (turn, lead) = (Some(tried).filter(|turn| turn.all("step", "failed") == [false, false]), lead * 2);
    }
    let turn = turn.unwrap();
    let remembers = async || {
        let log = Appender::open(&Location { data_dir: panel.site.data(), database_url: None }).await.unwrap();
        let state = log.log().state();
        log.close().await;
        let conversation = Actor::Connector(text(&turn.named["conversationId"]).parse().unwrap());
        state.activity.sightings(conversation, text(&panel.page).parse().unwrap()).is_some()
    };
    assert!(remembers().await);
    act(&panel.owner, "delete", turn.named.clone()).await.ok();
    assert!(!remembers().await);

    eventually("the page to go live", async || (panel.server.get("/tea").await.status == 200).then_some(())).await;
}
