//! A loopback server that answers as Stripe's API reference says, for sessions and refunds.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{
    Form, Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

pub const SECRET_KEY: &str = "sk_test_loopback";
pub const WEBHOOK_SECRET: &str = "whsec_loopback";

#[derive(Default)]
pub struct Account {
    pub sessions: Vec<Value>,
    /// The payment of each.
    pub refunds: Vec<String>,
    pub is_down: bool,
    /// The parameters and the answer for each idempotency key.
    answered: HashMap<String, (Parameters, Answer)>,
}

type Shared = Arc<Mutex<Account>>;
type Parameters = HashMap<String, String>;
type Answer = (StatusCode, Json<Value>);

pub struct Stripe {
    pub url: String,
    pub account: Shared,
}

impl Stripe {
    pub async fn start() -> Stripe {
        let (listener, account) = (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), Shared::default());
        let url = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new()
            .route("/v1/checkout/sessions", post(create))
            .route("/v1/checkout/sessions/{id}", get(retrieve))
            .route("/v1/checkout/sessions/{id}/expire", post(expire))
            .route("/v1/refunds", post(refund));
        tokio::spawn(axum::serve(listener, routes.with_state(account.clone())).into_future());
        Stripe { url, account }
    }

    /// Ends the newest session, and yields it.
    pub fn end(&self, status: &str, payment_status: &str) -> Value {
        let mut account = self.account.lock().unwrap();
        let session = account.sessions.last_mut().unwrap();
        (session["status"], session["payment_status"], session["url"]) =
            (status.into(), payment_status.into(), Value::Null);
        if status == "complete" {
            session["payment_intent"] = session["id"].as_str().unwrap().replace("cs_", "pi_").into();
        }
        session.clone()
    }
}

/// The `Stripe-Signature` header for a body that was signed so many seconds ago.
pub fn sign(secret: &str, age: i64, body: &str) -> String {
    let time = jiff::Timestamp::now().as_second() - age;
    let mac = Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(format!("{time}.{body}"));
    format!("t={time},v1={},v1={},v0=00", "0".repeat(64), hex::encode(mac.finalize().into_bytes()))
}

fn error(status: StatusCode, code: &str) -> Answer {
    (status, Json(json!({ "error": { "type": "invalid_request_error", "code": code, "message": code } })))
}

fn answer(
    account: &Shared,
    headers: &HeaderMap,
    given: &Parameters,
    act: impl FnOnce(&mut Account) -> Result<Value, &'static str>,
) -> Answer {
    let mut account = account.lock().unwrap();
    let key = headers.get("idempotency-key").map(|key| key.to_str().unwrap().to_owned());
    match key.as_ref().and_then(|key| account.answered.get(key)) {
        _ if account.is_down => return error(StatusCode::SERVICE_UNAVAILABLE, "down"),
        _ if headers["authorization"] != format!("Bearer {SECRET_KEY}") => {
            return error(StatusCode::UNAUTHORIZED, "key");
        }
        Some((first, answer)) if first == given => return answer.clone(),
        Some(_) => return error(StatusCode::BAD_REQUEST, "idempotency_error"),
        None => {}
    }
    let answer =
        act(&mut account).map_or_else(|code| error(StatusCode::BAD_REQUEST, code), |it| (StatusCode::OK, Json(it)));
    account.answered.extend(key.map(|key| (key, (given.clone(), answer.clone()))));
    answer
}

async fn create(State(account): State<Shared>, headers: HeaderMap, Form(given): Form<Parameters>) -> Answer {
    answer(&account, &headers, &given, |account| {
        let text = |name: &str| given.get(name).filter(|text| !text.is_empty()).ok_or("parameter_missing");
        let number = |name: &str| text(name)?.parse::<i64>().map_err(|_| "parameter_invalid_integer");
        text("line_items[0][price_data][product_data][name]")?;
        let lifetime = number("expires_at")? - jiff::Timestamp::now().as_second();
        if text("mode")? != "payment" || !(30 * 60..=24 * 60 * 60).contains(&lifetime) {
            return Err("parameter_invalid");
        }
        let id = format!("cs_test_{}", account.sessions.len());
        account.sessions.push(json!({
            "id": id, "object": "checkout.session", "status": "open", "payment_status": "unpaid", "payment_intent": null,
            "url": format!("https://checkout.example.test/{id}"), "success_url": text("success_url")?,
            "client_reference_id": given.get("client_reference_id"), "currency": text("line_items[0][price_data][currency]")?,
            "amount_total": number("line_items[0][price_data][unit_amount]")? * number("line_items[0][quantity]")?,
        }));
        Ok(account.sessions.last().unwrap().clone())
    })
}

fn session<'a>(account: &'a mut Account, id: &str) -> Result<&'a mut Value, &'static str> {
    account.sessions.iter_mut().find(|session| session["id"] == id).ok_or("resource_missing")
}

async fn retrieve(State(account): State<Shared>, Path(id): Path<String>, headers: HeaderMap) -> Answer {
    answer(&account, &headers, &Parameters::new(), |account| session(account, &id).cloned())
}

async fn expire(State(account): State<Shared>, Path(id): Path<String>, headers: HeaderMap) -> Answer {
    answer(&account, &headers, &Parameters::new(), |account| {
        let session = Some(session(account, &id)?).filter(|session| session["status"] == "open").ok_or("not_open")?;
        (session["status"], session["url"]) = ("expired".into(), Value::Null);
        Ok(session.clone())
    })
}

async fn refund(State(account): State<Shared>, headers: HeaderMap, Form(given): Form<Parameters>) -> Answer {
    answer(&account, &headers, &given, |account| {
        let is_paid = |payment: &&String| account.sessions.iter().any(|session| session["payment_intent"] == **payment);
        let payment = given.get("payment_intent").filter(is_paid).ok_or("resource_missing")?;
        if account.refunds.contains(payment) {
            return Err("charge_already_refunded");
        }
        account.refunds.push(payment.clone());
        Ok(json!({ "id": "re_test", "object": "refund", "status": "succeeded", "payment_intent": payment }))
    })
}
