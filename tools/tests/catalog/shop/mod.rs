//! The shop, through its tools.

mod orders;
mod prices;
mod rules;

use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

const SET_PRODUCT: &str = "commerce_set_product";
const ORDER: &str = "commerce_create_order";
const UPDATE: &str = "commerce_update_order";
const DISCOUNT: &str = "commerce_set_discount";
const SETTINGS: &str = "commerce_update_settings";

/// A site that sells loaves at 4.50, of which it has five, and an agent.
async fn bakery() -> (TestSite, Client, String) {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let loaf = on_sale(&agent, json!({ "title": "Loaf", "price": "4.50", "stock": 5 })).await;
    (site, agent, loaf)
}

async fn on_sale(client: &Client, mut product: Value) -> String {
    product["status"] = "published".into();
    text(&client.ok(SET_PRODUCT, product).await["productId"])
}

fn buying(product: &str, quantity: i64) -> Value {
    json!({ "email": "ada@example.test", "items": [{ "productId": product, "quantity": quantity }] })
}

fn with(mut arguments: Value, name: &str, value: impl Into<Value>) -> Value {
    arguments[name] = value.into();
    arguments
}

fn step(order: &Value, status: &str) -> Value {
    json!({ "orderId": order["orderId"], "status": status })
}

async fn product(client: &Client, id: &str) -> Value {
    let listed = client.ok("commerce_get_shop", json!({})).await;
    listed["products"].as_array().unwrap().iter().find(|product| product["productId"] == id).unwrap().clone()
}

async fn read(client: &Client, order: &Value) -> Value {
    client.ok("commerce_list_orders", json!({ "orderId": order["orderId"] })).await["orders"][0].take()
}

#[track_caller]
fn says(refusal: daybook_domain::Refusal, part: &str) {
    assert!(refusal.message.contains(part), "`{part}` is not in: {refusal}");
}
