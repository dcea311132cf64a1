//! A model, Stripe and a webhook's receiver, on loopback. They answer at once, so only Daybook's part is timed.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../tests/blackbox/agent/provider.rs"]
mod provider;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../tests/blackbox/shop/stripe.rs"]
mod stripe;

use axum::Router;
use serde_json::json;
use tokio::net::TcpListener;

use super::client::Values;

pub struct Neighbours {
    stripe: stripe::Stripe,
}

impl Neighbours {
    pub async fn start(values: &mut Values) -> Neighbours {
        let (model, receiver) = (provider::Provider::start().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
        model.will(vec![provider::says("A cake"); 100]);
        values.set("model", vec![model.url]);
        values.set("receiver", vec![format!("http://{}", receiver.local_addr().unwrap())]);
        tokio::spawn(axum::serve(receiver, Router::new().fallback(async || ())).into_future());
        values.set("stripeKey", vec![stripe::SECRET_KEY.into()]);
        values.set("stripeSecret", vec![stripe::WEBHOOK_SECRET.into()]);
        Neighbours { stripe: stripe::Stripe::start().await }
    }

    /// What the server needs in order to reach them.
    pub fn flags(&self) -> [&str; 4] {
        ["--allow-host", "127.0.0.1", "--stripe-url", &self.stripe.url]
    }

    /// Pays for the newest order, and yields Stripe's message about that with its signature.
    pub fn payment(&self) -> (String, String) {
        let session = self.stripe.end("complete", "paid");
        let body = json!({ "id": "evt_1", "type": "checkout.session.completed", "data": { "object": session } });
        (body.to_string(), stripe::sign(stripe::WEBHOOK_SECRET, 0, &body.to_string()))
    }
}
