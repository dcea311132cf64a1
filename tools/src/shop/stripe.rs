//! The few calls that the shop makes to Stripe's API, through the guarded client.

use daybook_commands::shop::payments::News;
use daybook_domain::{
    Refusal, SiteUrl, excerpt,
    integrations::Setting::{StripeSecretKey, StripeWebhookSecret},
    shop::{Money, Order},
};
use daybook_outbound::{Client, Request};
use http::{HeaderValue, Method, StatusCode, header};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, de::DeserializeOwned};

use crate::Catalog;

const API: &str = "https://api.stripe.com";
const API_VERSION: &str = "2025-03-31.basil";
/// How long an unpaid order holds its stock. Stripe wants a session to last at least 30 minutes.
const HOLD: SignedDuration = SignedDuration::from_mins(35);

/// It has no `Debug`, so that its keys cannot slip into a log line.
pub(super) struct Stripe {
    client: Client,
    api: String,
    key: String,
    pub webhook_secret: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct Session {
    pub id: String,
    pub url: Option<String>,
    pub status: Option<String>,
    pub client_reference_id: Option<String>,
    payment_status: Option<String>,
    payment_intent: Option<String>,
    amount_total: Option<i64>,
    currency: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Refund {
    pub status: Option<String>,
}

#[derive(Debug)]
pub(super) enum Failure {
    /// Asking again would get the same answer.
    Refused {
        code: Option<String>,
        message: String,
    },
    /// The same request is being answered right now.
    Busy,
    Unreachable(String),
}

impl From<Failure> for Refusal {
    /// A buyer may read this.
    fn from(failure: Failure) -> Refusal {
        tracing::warn!(?failure, "a request to Stripe failed");
        Refusal::unavailable("The payment service cannot be used at the moment. Nothing was charged. Please try again.")
    }
}

/// An amount in Stripe's unit, if Stripe can charge exactly that.
pub(super) fn amount(money: Money) -> Option<i64> {
    let minor = money.minor();
    match (money.currency.code(), money.currency.digits()) {
        // These two lost their decimals and Stripe kept them, and with the third it is the other way round.
        ("ISK" | "UGX", _) => Some(minor * 100),
        ("MGA", _) => (minor % 100 == 0).then_some(minor / 100),
        ("BHD" | "JOD" | "KWD" | "OMR" | "TND", _) => (minor % 10 == 0).then_some(minor),
        (_, digits) => (digits < 3).then_some(minor),
    }
}

pub(super) fn deadline(order: &Order) -> Timestamp {
    order.placed_at.checked_add(HOLD).unwrap_or(order.placed_at)
}

impl Session {
    /// What it means for the order. One that is paid must be paid in the order's amount and currency.
    pub fn news(&self, order: &Order) -> Result<Option<News>, Refusal> {
        let total = order.total();
        let is_same_currency = self.currency.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(total.currency.code()));
        match (self.status.as_deref(), self.payment_status.as_deref()) {
            (Some("expired"), _) => Ok(Some(News::Unpaid)),
            (Some("complete"), _) if !is_same_currency || self.amount_total != amount(total) => {
                Err(Refusal::invalid(format!(
                    "The session's amount or currency is not that of order {}, which costs {total} {}.",
                    order.number, total.currency
                ))
                .hint("Nothing was changed."))
            }
            (Some("complete"), Some("paid")) => Ok(Some(News::Paid { payment: self.payment_intent.clone() })),
            (Some("complete"), _) => Ok(Some(News::Processing)),
            _ => Ok(None),
        }
    }
}

impl Catalog {
    /// `None` unless both of Stripe's keys are set.
    pub(super) async fn stripe(&self) -> Result<Option<Stripe>, Refusal> {
        let api = self.services.stripe_url.as_ref().map_or(API, |url| url.as_str()).trim_end_matches('/').to_owned();
        let mut values = self.services.values_for(StripeSecretKey).await?;
        let keys = values.remove(&StripeSecretKey).zip(values.remove(&StripeWebhookSecret));
        Ok(keys.map(|(key, webhook_secret)| Stripe {
            client: self.services.outbound.clone(),
            api,
            key,
            webhook_secret,
        }))
    }
}

impl Stripe {
    /// The total goes as one line, so Stripe has nothing of its own to round. Every call for an order is the same call.
    pub async fn open_session(&self, order: &Order, site: &SiteUrl) -> Result<Session, Failure> {
        let (total, page) = (order.total(), site.join(&order.path().unwrap_or_default()));
        let items: Vec<_> =
            order.quote.lines.iter().map(|line| format!("{} × {}", line.quantity, line.title)).collect();
        let form = [
            ("mode", "payment".to_owned()),
            ("client_reference_id", order.id.to_string()),
            ("customer_email", order.customer.email.clone().unwrap_or_default()),
            ("success_url", format!("{page}?back")),
            ("cancel_url", page),
            ("expires_at", deadline(order).as_second().to_string()),
            ("adaptive_pricing[enabled]", "false".to_owned()),
            ("line_items[0][quantity]", "1".to_owned()),
            ("line_items[0][price_data][currency]", total.currency.code().to_lowercase()),
            ("line_items[0][price_data][unit_amount]", amount(total).unwrap_or_default().to_string()),
            ("line_items[0][price_data][product_data][name]", format!("Order {}", order.number)),
            ("line_items[0][price_data][product_data][description]", excerpt(&items.join(", "), 500).into_owned()),
        ];
        self.call(Method::POST, "checkout/sessions", &form, Some(format!("session-{}", order.id))).await
    }

    pub async fn session(&self, id: &str) -> Result<Session, Failure> {
        self.call(Method::GET, &format!("checkout/sessions/{id}"), &[], None).await
    }

    /// Stripe expires only a session that is open, so any other is read as it is.
    pub async fn close_session(&self, id: &str) -> Result<Session, Failure> {
        match self.call(Method::POST, &format!("checkout/sessions/{id}/expire"), &[], None).await {
            Err(Failure::Refused { .. }) => self.session(id).await,
            outcome => outcome,
        }
    }

    /// All that has not been refunded yet, so asking twice cannot pay twice.
    pub async fn refund(&self, order: &Order) -> Result<Refund, Failure> {
        let form = [("payment_intent", order.payment_intent.clone().unwrap_or_default())];
        self.call(Method::POST, "refunds", &form, Some(format!("refund-{}", order.id))).await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        form: &[(&str, String)],
        once: Option<String>,
    ) -> Result<T, Failure> {
        let unreachable = |error: daybook_outbound::Error| Failure::Unreachable(error.to_string());
        let mut request = Request::new(method, &format!("{}/v1/{path}", self.api)).map_err(unreachable)?;
        request.follows_redirects = false;
        request.body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish().into();
        let headers = [
            (header::AUTHORIZATION.as_str(), Some(format!("Bearer {}", self.key))),
            (header::CONTENT_TYPE.as_str(), Some("application/x-www-form-urlencoded".to_owned())),
            ("stripe-version", Some(API_VERSION.to_owned())),
            ("idempotency-key", once),
        ];
        for (name, value) in headers {
            if let Some(value) = value.and_then(|value| HeaderValue::try_from(value).ok()) {
                request.headers.insert(name, value);
            }
        }
        let response = self.client.send(request).await.map_err(unreachable)?;
        let (status, body) = (response.status(), response.bytes().await.map_err(unreachable)?);
        match status {
            _ if status.is_success() => {
                serde_json::from_slice(&body).map_err(|_| Failure::Unreachable("its answer cannot be read".to_owned()))
            }
            StatusCode::CONFLICT => Err(Failure::Busy),
            // Stripe's message would quote part of the key.
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                Err(Failure::Unreachable("it does not accept the secret key for this".to_owned()))
            }
            StatusCode::BAD_REQUEST | StatusCode::PAYMENT_REQUIRED | StatusCode::NOT_FOUND => {
                let answer: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
                let said = |name: &str| Some(answer.get("error")?.get(name)?.as_str()?.replace(&self.key, "[the key]"));
                Err(Failure::Refused { code: said("code"), message: said("message").unwrap_or_default() })
            }
            _ => Err(Failure::Unreachable(format!("it answered {status}"))),
        }
    }
}
