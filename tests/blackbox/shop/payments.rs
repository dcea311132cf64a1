//! Paying through Stripe, which here is a server on loopback.

use daybook_tools::{Catalog, Options};
use serde_json::json;

use super::{
    stripe::{SECRET_KEY, Stripe, WEBHOOK_SECRET, sign},
    *,
};
use crate::harness::{Site, assert_contains, machine::eventually};

const COMPLETED: &str = "checkout.session.completed";

struct Bakery {
    stripe: Stripe,
    server: Server,
    agent: Client,
    loaf: String,
    site: Site,
}

impl Bakery {
    async fn open() -> Bakery {
        let (site, stripe) = (Site::new(), Stripe::start().await);
        let server = Server::start(site.serve_command(&["--allow-host", "127.0.0.1", "--stripe-url", &stripe.url]));
        site.call(
            "update_integration_settings",
            json!({ "stripeSecretKey": SECRET_KEY, "stripeWebhookSecret": WEBHOOK_SECRET }),
        );
        let agent = server.client(&site.agent());
        Bakery { loaf: bake(&agent).await, stripe, server, agent, site }
    }

    /// Checks out two loaves with a double click.
    async fn order(&self) -> Reply {
        let mut buyer = Buyer::new(&self.server);
        buyer.add(&self.loaf, "2").await;
        let checkout = buyer.fill("stripe").await;
        let (first, second) = (
            buyer.send("/_shop/checkout", Some(&checkout)).await,
            buyer.send("/_shop/checkout", Some(&checkout)).await,
        );
        assert!(first.status != 303 || first.header("location") == second.header("location"));
        first
    }

    async fn deliver(&self, body: &str, signature: &str) -> Reply {
        let request = self.server.request(Method::POST, "/_shop/stripe").header("stripe-signature", signature);
        Reply::to(request.body(body.to_owned())).await
    }

    async fn tell(&self, kind: &str, object: &Value) -> u16 {
        let body = event(kind, object);
        self.deliver(&body, &sign(WEBHOOK_SECRET, 0, &body)).await.status
    }

    /// The newest order's status and card, and the stock.
    async fn stands(&self) -> String {
        let order = orders(&self.agent).await.remove(0);
        format!("{} {} {}", text(&order["status"]), text(&order["card"]), stock(&self.agent).await)
    }

    async fn comes_to(&self, expected: &str) {
        eventually(expected, async || (self.stands().await == expected).then_some(())).await;
    }

    async fn step(&self, status: &str) {
        let order = orders(&self.agent).await.remove(0);
        self.agent.ok("commerce_update_order", json!({ "orderId": order["id"], "status": status })).await;
    }

    /// The path of the newest order's page.
    fn page(&self) -> String {
        let success = text(&self.stripe.account.lock().unwrap().sessions.last().unwrap()["success_url"]);
        success.strip_prefix(&self.server.url).unwrap().to_owned()
    }
}

fn event(kind: &str, object: &Value) -> String {
    json!({ "id": "evt_test", "object": "event", "type": kind, "data": { "object": object } }).to_string()
}

#[tokio::test]
async fn only_a_signed_recent_event_with_the_right_amount_pays_an_order_and_only_once() {
    let bakery = Bakery::open().await;
    assert_eq!(bakery.order().await.header("location"), "https://checkout.example.test/cs_test_0");
    let paid = bakery.stripe.end("complete", "paid");
    assert_eq!((&paid["amount_total"], &paid["currency"]), (&json!(900), &json!("usd")));

    let body = event(COMPLETED, &paid);
    let signatures =
        [String::new(), sign("whsec_other", 0, &body), sign(WEBHOOK_SECRET, 400, &body), sign(WEBHOOK_SECRET, 0, "{}")];
    for signature in signatures {
        bakery.deliver(&body, &signature).await.refusal(400, "invalid_input");
    }
    for (name, value, status) in
        [("amount_total", json!(1), 400), ("currency", json!("jpy"), 400), ("id", json!("cs_x"), 200)]
    {
        let mut wrong = paid.clone();
        wrong[name] = value;
        assert_eq!(bakery.tell(COMPLETED, &wrong).await, status);
    }
    assert_eq!(bakery.stands().await, "placed open 3");

    assert_eq!(bakery.tell(COMPLETED, &paid).await, 200);
    let once = orders(&bakery.agent).await;
    assert_eq!(bakery.tell(COMPLETED, &paid).await, 200);
    assert_eq!(bakery.tell("checkout.session.expired", &bakery.stripe.end("expired", "unpaid")).await, 200);
    assert_eq!((orders(&bakery.agent).await, bakery.stands().await), (once, "paid charged 3".to_owned()));

    bakery.step("refunded").await;
    bakery.comes_to("refunded returned 5").await;
    assert_eq!(bakery.stripe.account.lock().unwrap().refunds, ["pi_test_0"]);
    assert!(!(bakery.server.traces() + &bakery.site.ok(&["log", "export"])).contains(SECRET_KEY));
}

#[tokio::test]
async fn an_order_that_is_not_paid_gives_its_stock_back() {
    let mut bakery = Bakery::open().await;
    bakery.order().await;
    bakery.tell("checkout.session.expired", &bakery.stripe.end("expired", "unpaid")).await;
    assert_eq!(bakery.stands().await, "cancelled closed 5");

    bakery.order().await;
    let slow = bakery.stripe.end("complete", "unpaid");
    bakery.tell(COMPLETED, &slow).await;
    assert_eq!(bakery.stands().await, "placed processing 3");
    bakery.tell("checkout.session.async_payment_failed", &slow).await;
    assert_eq!(bakery.stands().await, "cancelled closed 5");

    bakery.order().await;
    let cart = Buyer::new(&bakery.server).go(&bakery.page(), Some(&form(&[("do", "cancel")]))).await;
    assert_contains(cart.text(), "value=\"2\"");
    assert_eq!(bakery.stands().await, "cancelled closed 5");

    bakery.order().await;
    bakery.step("cancelled").await;
    bakery.comes_to("cancelled closed 5").await;

    bakery.stripe.account.lock().unwrap().is_down = true;
    assert_contains(bakery.order().await.text(), "Nothing was charged");
    assert_eq!(bakery.stands().await, "cancelled closed 5");
    bakery.stripe.account.lock().unwrap().is_down = false;

    // No webhook comes, and an hour passes.
    bakery.order().await;
    let options = Options {
        allowed_hosts: vec!["127.0.0.1".parse().unwrap()],
        stripe_url: Some(bakery.stripe.url.parse().unwrap()),
        ..Options::default()
    };
    let location = daybook_store::Location { data_dir: bakery.site.data(), database_url: None };
    let node = Catalog::open_with(&location, daybook_domain::SiteUrl::new(&bakery.server.url), &options).await.unwrap();
    for (minutes, expected) in [(30, "placed open 3"), (60, "cancelled closed 5")] {
        node.settle_payments(jiff::Timestamp::now() + jiff::SignedDuration::from_mins(minutes)).await.unwrap();
        assert_eq!(bakery.stands().await, expected);
    }
    assert!(bakery.stripe.account.lock().unwrap().sessions.iter().all(|session| session["status"] != "open"));
    node.close().await;
    bakery.server.stop();
}

#[tokio::test]
async fn a_payment_is_found_without_its_webhook_and_one_that_comes_too_late_goes_back() {
    let bakery = Bakery::open().await;
    bakery.order().await;
    assert_contains(bakery.server.get(&bakery.page()).await.text(), "Not paid yet");
    let paid = bakery.stripe.end("complete", "paid");
    assert_contains(bakery.server.get(&bakery.page()).await.text(), "Your order is paid");
    for (is_whole, expected) in [(false, "paid charged 3"), (true, "refunded returned 5")] {
        bakery
            .tell("charge.refunded", &json!({ "payment_intent": paid["payment_intent"], "refunded": is_whole }))
            .await;
        assert_eq!(bakery.stands().await, expected);
    }

    bakery.order().await;
    bakery.stripe.end("complete", "paid");
    bakery.step("cancelled").await;
    bakery.comes_to("cancelled returned 5").await;
    assert_eq!(bakery.stripe.account.lock().unwrap().refunds, ["pi_test_1"]);
}

#[tokio::test]
async fn a_buyer_who_goes_back_from_stripe_finds_their_order() {
    let bakery = Bakery::open().await;
    let mut buyer = Buyer::new(&bakery.server);
    buyer.add(&bakery.loaf, "2").await;
    let checkout = buyer.fill("stripe").await;
    assert!(!buyer.send("/_shop/checkout", Some(&checkout)).await.header("set-cookie").contains("Max-Age=0"));
    assert_contains(buyer.go("/_shop/checkout", None).await.text(), "Pay now");

    bakery.tell(COMPLETED, &bakery.stripe.end("complete", "paid")).await;
    assert_contains(buyer.go("/_shop/cart", None).await.text(), "Your cart is empty");
    assert_contains(buyer.add(&bakery.loaf, "1").await.text(), "Quantity of Loaf");
}
