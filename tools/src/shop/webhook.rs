//! Stripe's webhook. An event counts only if it is signed, recent, and about the session that an order was given.

use daybook_commands::shop::payments::News;
use daybook_domain::{
    Refusal,
    shop::{Order, Shop, field},
};
use daybook_projections::entries::{Filter, Operator};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value as Json;
use sha2::Sha256;

use super::stripe::Session;
use crate::Catalog;

const TOLERANCE_SECONDS: u64 = 300;

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    object: Json,
}

impl Catalog {
    /// `signature` is the `Stripe-Signature` header. Events about anything else in the account are passed over.
    pub async fn receive_from_stripe(&self, signature: &str, body: &[u8]) -> Result<(), Refusal> {
        let stripe = self.stripe().await?.ok_or_else(|| Refusal::not_found("This site does not use Stripe."))?;
        verify(&stripe.webhook_secret, signature, body, Timestamp::now())?;
        let unreadable = |_| Refusal::invalid("This is not one of Stripe's events.");
        let Event { kind, data: Data { object } } = serde_json::from_slice(body).map_err(unreadable)?;
        let state = self.writer().fresh_state().await?;
        let found = match kind.as_str() {
            "checkout.session.completed"
            | "checkout.session.expired"
            | "checkout.session.async_payment_succeeded"
            | "checkout.session.async_payment_failed" => {
                let session: Session = serde_json::from_value(object).map_err(unreadable)?;
                let id = session.client_reference_id.as_ref().and_then(|id| id.parse().ok());
                let order = id.and_then(|id| Shop::of(&state.site)?.order(id));
                let Some(order) = order.filter(|order| order.session.as_ref() == Some(&session.id)) else {
                    return Ok(());
                };
                let news = if kind.ends_with("failed") { Some(News::Unpaid) } else { session.news(&order)? };
                Some(order).zip(news)
            }
            // A part that is refunded at Stripe leaves the order as it is.
            "charge.refunded" if object["refunded"] == true => self.order_paid_by(&object)?.zip(Some(News::Returned)),
            "refund.failed" => {
                let trouble = News::Trouble("A refund failed, and the money is back in the Stripe account.".to_owned());
                self.order_paid_by(&object)?.zip(Some(trouble))
            }
            _ => None,
        };
        match found {
            Some((order, news)) => self.record_news(&order, news).await.map(drop),
            None => Ok(()),
        }
    }

    fn order_paid_by(&self, object: &Json) -> Result<Option<Order>, Refusal> {
        let Some(payment) = object["payment_intent"].as_str().filter(|id| !id.is_empty()) else { return Ok(None) };
        Ok(self.orders_where(vec![Filter::new(field::PAYMENT_INTENT, Operator::Eq, payment)])?.pop())
    }
}

/// While a secret is being replaced, there is one `v1` for each.
fn verify(secret: &str, header: &str, body: &[u8], now: Timestamp) -> Result<(), Refusal> {
    let parts = |name| header.split(',').filter_map(move |part| part.trim().strip_prefix(name));
    let time = parts("t=").next().unwrap_or_default();
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok();
    let mac = mac.map(|mac| mac.chain_update(time).chain_update(".").chain_update(body));
    let is_good = |given: Vec<u8>| mac.clone().is_some_and(|mac| mac.verify_slice(&given).is_ok());
    if !parts("v1=").filter_map(|given| hex::decode(given).ok()).any(is_good) {
        return Err(Refusal::invalid("The Stripe-Signature header does not match this body.").hint(
            "Nothing was changed. Check that the webhook's signing secret is the one in the integration settings.",
        ));
    }
    if time.parse::<i64>().is_ok_and(|time| time.abs_diff(now.as_second()) <= TOLERANCE_SECONDS) {
        return Ok(());
    }
    Err(Refusal::invalid("The event was signed more than five minutes from now.")
        .hint("Nothing was changed. Check this server's clock."))
}
