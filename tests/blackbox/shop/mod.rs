//! The shop as a buyer's browser, an agent and Stripe meet it.

mod checkout;
mod payments;
mod stripe;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, Reply, Server, text};

type Form = Vec<(String, String)>;

/// A browser without scripts, which keeps the cart's cookie.
struct Buyer<'a> {
    server: &'a Server,
    cookie: String,
    address: String,
}

impl<'a> Buyer<'a> {
    fn new(server: &'a Server) -> Buyer<'a> {
        Buyer { server, cookie: String::new(), address: "203.0.113.1".into() }
    }

    async fn send(&mut self, path: &str, form: Option<&Form>) -> Reply {
        let request = self.server.request(if form.is_some() { Method::POST } else { Method::GET }, path);
        let mut request = request.header("cookie", &self.cookie).header("x-forwarded-for", &self.address);
        if let Some(form) = form {
            let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
            request = request.header("content-type", "application/x-www-form-urlencoded").body(body);
        }
        let reply = Reply::to(request).await;
        if let Some((cookie, _)) = reply.header("set-cookie").split_once(';') {
            self.cookie = cookie.to_owned();
        }
        reply
    }

    /// Follows redirects within the site.
    async fn go(&mut self, path: &str, form: Option<&Form>) -> Reply {
        let mut reply = self.send(path, form).await;
        while reply.header("location").starts_with('/') {
            let next = reply.header("location").to_owned();
            reply = self.send(&next, None).await;
        }
        reply
    }

    async fn add(&mut self, product: &str, quantity: &str) -> Reply {
        self.go("/_shop/add", Some(&form(&[("product", product), ("quantity", quantity)]))).await
    }

    /// Opens the checkout and fills it in.
    async fn fill(&mut self, payment: &str) -> Form {
        filled(&self.go("/_shop/checkout", None).await, payment)
    }
}

fn form(fields: &[(&str, &str)]) -> Form {
    fields.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

fn filled(checkout: &Reply, payment: &str) -> Form {
    let hidden = |name: &'static str| {
        let rest =
            checkout.text().split_once(&format!("name=\"{name}\" value=\"")).expect("this is not the checkout").1;
        (name, rest.split('"').next().unwrap())
    };
    let details =
        [("email", "ada@example.test"), ("name", "Ada <b>L</b>"), ("address", "12 Row"), ("payment", payment)];
    form(&[&["key", "cart", "seen"].map(hidden)[..], &details].concat())
}

/// Five loaves at 4.50.
async fn bake(agent: &Client) -> String {
    let loaf = json!({ "title": "Loaf", "price": "4.50", "stock": 5, "status": "published" });
    text(&agent.ok("commerce_set_product", loaf).await["productId"])
}

async fn stock(agent: &Client) -> Value {
    agent.ok("commerce_get_shop", json!({})).await["products"][0]["stock"].take()
}

/// Newest first.
async fn orders(agent: &Client) -> Vec<Value> {
    serde_json::from_value(agent.ok("commerce_list_orders", json!({})).await["orders"].take()).unwrap()
}
