use daybook_domain::{
    Code,
    event::{EventType, Outcome},
};
use daybook_store::{Digest, EventFilter};
use serde_json::json;

use crate::harness::TestSite;

#[tokio::test]
async fn revocation_holds_on_the_next_call_and_is_counted() {
    let mut site = TestSite::new().await;
    let agent = site.agent().await;
    agent.ok("get_context", json!({})).await;

    site.owner().ok("connector_revoke", json!({ "connectorId": agent.connector_id })).await;

    assert_eq!(agent.refused("get_context", json!({})).await.message, "This token was revoked.");
    site.restart().await;
    let mut events = site.catalog.log().events(EventFilter { only_connectors: true, ..Default::default() });
    let mut kinds = Vec::new();
    while let Some(event) = events.next().await.unwrap() {
        assert_eq!(event.envelope.connector.unwrap().to_string(), agent.connector_id);
        kinds.push(event.envelope.kind);
    }
    use EventType::*;
    assert_eq!(kinds, [ConnectorCreated, ConnectorCalled, ConnectorRevoked, CallsTurnedAway]);
    site.finish().await;
}

#[tokio::test]
async fn every_call_is_one_event_with_its_outcome() {
    let site = TestSite::new().await;
    let reader = site.connector(json!({ "label": "Reader" })).await;
    let before = site.catalog.log().state().seq;

    reader.ok("get_context", json!(null)).await;
    assert_eq!(reader.refused("get_context", json!({ "nope": 1 })).await.code, Code::InvalidInput);
    assert_eq!(
        reader.refused("get_contxt", json!({})).await.message,
        "There is no tool `get_contxt`. Did you mean `get_context`?"
    );
    assert_eq!(reader.refused("batch", json!({ "calls": [] })).await.details["capability"], "ai.tools.write");

    let mut events = site.catalog.log().events(EventFilter { after: before, ..Default::default() });
    let mut outcomes = Vec::new();
    while let Some(event) = events.next().await.unwrap() {
        outcomes.push(event.envelope.outcome);
    }
    assert_eq!(outcomes, [Outcome::Ok, Outcome::Failed, Outcome::Failed, Outcome::Denied]);
    site.finish().await;
}

#[tokio::test]
async fn a_rate_budget_holds_for_parallel_calls_and_across_a_restart() {
    let mut site = TestSite::new().await;
    let agent = site.connector(json!({ "label": "Slow", "rate": 5 })).await;

    let outcomes = futures_util::future::join_all((0..20).map(|_| agent.call("get_context", json!({})))).await;

    assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok()).count(), 5);
    site.restart().await;
    let refusal = agent.on(&site).refused("get_context", json!({})).await;
    assert_eq!(
        (refusal.code, refusal.message.as_str()),
        (Code::RateLimited, "This token is limited to 5 calls a minute.")
    );
    site.finish().await;
}

#[tokio::test]
async fn a_connector_cannot_manage_connectors_even_with_the_capability() {
    let site = TestSite::new().await;
    let agent =
        site.connector(json!({ "label": "A", "capabilities": ["ai.providers.manage", "ai.tools.write"] })).await;

    assert_eq!(agent.refused("connector_create", json!({ "label": "B" })).await.code, Code::Forbidden);
    let batched = json!({ "calls": [{ "tool": "connector_create", "arguments": { "label": "B" } }] });
    assert_eq!(agent.refused("batch", batched).await.code, Code::Forbidden);
    site.finish().await;
}

#[tokio::test]
async fn tokens_expire_after_ninety_days_unless_told_otherwise() {
    let site = TestSite::new().await;
    site.connector(json!({ "label": "Default" })).await;
    site.connector(json!({ "label": "Forever", "noExpiry": true })).await;
    let state = site.catalog.log().state();
    let holds_after = |label: &str, days: i64| {
        let connector = state.access.connectors().find(|connector| connector.label == label).unwrap();
        let then = connector.created_at + jiff::SignedDuration::from_hours(24 * days);
        state.access.rights(daybook_domain::Actor::Connector(connector.id), then).is_ok()
    };

    assert!(holds_after("Default", 89) && !holds_after("Default", 90) && holds_after("Forever", 10_000));
    site.finish().await;
}

#[tokio::test]
async fn no_event_holds_a_token_or_its_hash_even_one_passed_as_an_argument() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let token = agent.token.clone().unwrap();

    let refusals = [
        agent.refused(&token, json!({})).await,
        agent.refused("get_context", json!({ "at": token, &token: token })).await,
        agent.refused("batch", json!({ "calls": [{ "tool": token, "arguments": { "x": token } }] })).await,
        site.owner().refused("connector_revoke", json!({ "connectorId": token })).await,
    ];

    let mut seen =
        serde_json::to_string(&refusals).unwrap() + &site.owner().ok("connector_list", json!({})).await.to_string();
    let mut events = site.catalog.log().events(EventFilter::default());
    while let Some(event) = events.next_stored().await.unwrap() {
        seen += &(event.envelope + &event.payload);
    }
    assert!(!seen.contains(&token[5..20]) && !seen.contains(&Digest::of(&token).to_string()), "{seen}");
    site.finish().await;
}
