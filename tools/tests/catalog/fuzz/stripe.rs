//! What anyone can post to Stripe's webhook, and what Stripe itself might.

use daybook_domain::Code;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;

use super::{Mutator, assert_many_were_taken};
use crate::harness::TestSite;

const CASES: u64 = 300;
const SECRET: &str = "whsec_0123456789abcdef";

/// The two parts of the header.
fn sign(body: &[u8]) -> [String; 2] {
    let time = jiff::Timestamp::now().as_second().to_string();
    let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap();
    let mac = mac.chain_update(&time).chain_update(".").chain_update(body).finalize().into_bytes();
    [format!("t={time}"), format!("v1={}", hex::encode(mac))]
}

async fn site_with_stripe() -> TestSite {
    let site = TestSite::new().await;
    let keys = json!({ "stripeSecretKey": "sk_test_0123456789abcdef", "stripeWebhookSecret": SECRET });
    site.owner().ok("update_integration_settings", keys).await;
    site
}

#[tokio::test]
async fn a_signature_counts_only_with_both_of_its_parts_whole() {
    let (site, body, mut taken) = (site_with_stripe().await, br#"{"type":"ping","data":{"object":{}}}"#, 0);
    let parts = sign(body);
    let header = format!("{},v1={},{},v0={}", parts[0], "0".repeat(64), parts[1], "0".repeat(64));
    for header in Mutator::new([header], ",¦=¦t=¦v1=¦,t=0¦,v1=,¦-¦ff").texts(CASES) {
        match site.catalog.receive_from_stripe(&header, body).await {
            Ok(()) => {
                assert!(parts.iter().all(|part| header.to_lowercase().contains(part)), "{header:?} was taken");
                taken += 1;
            }
            Err(refusal) => assert_eq!(refusal.code, Code::InvalidInput, "{header:?}: {refusal}"),
        }
    }
    assert_many_were_taken(taken, CASES);
}

#[tokio::test]
async fn signed_events_about_no_order_change_nothing() {
    let (site, mut taken) = (site_with_stripe().await, 0);
    let object = json!({
        "id": "cs_test", "client_reference_id": "01ARZ3NDEKTSV4RRFFQ69G5FAV", "status": "complete",
        "payment_status": "paid", "amount_total": 900, "currency": "usd", "payment_intent": "pi_test", "refunded": true,
    });
    let events = ["checkout.session.completed", "charge.refunded", "refund.failed"]
        .map(|kind| json!({ "type": kind, "data": { "object": object } }).to_string());
    let before = site.last_effect();
    for body in Mutator::new(events, "null¦9¦-¦.¦\\u0000¦\\ud800¦\"id\":0,¦[]¦Z").bytes(CASES) {
        match site.catalog.receive_from_stripe(&sign(&body).join(","), &body).await {
            Ok(()) => taken += 1,
            Err(refusal) => assert_ne!(refusal.code, Code::Unavailable, "{}: {refusal}", body.escape_ascii()),
        }
    }
    assert_many_were_taken(taken, CASES);
    assert_eq!(site.last_effect(), before);
}
