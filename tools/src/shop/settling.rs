//! Keeping orders and Stripe in step. What is left to do follows from the orders alone, so a crash or a lost webhook
//! only delays it.

use std::time::Duration;

use daybook_commands::{
    shop::payments::{self, News},
    writer::{Call, event_time},
};
use daybook_domain::{
    Actor, Code, Refusal,
    shop::{Card, Order, OrderStatus, Part, Shop, field},
};
use daybook_projections::{
    entries::{Filter, MAX_LIMIT, Operator, Query},
    shop::listing,
};

use super::stripe::{Failure, Stripe, deadline};
use crate::{Catalog, Follower};

/// How often orders are looked at while some wait for Stripe.
const PATROL: Duration = Duration::from_secs(60);
const QUIET: Duration = Duration::from_millis(200);

impl Catalog {
    async fn require_stripe(&self) -> Result<Stripe, Refusal> {
        self.stripe().await?.ok_or_else(|| Refusal::unavailable("Paying online is not set up in this shop."))
    }

    pub(super) async fn record_news(&self, order: &Order, news: News) -> Result<Order, Refusal> {
        let (id, call) = (order.id, Call { tool: Some("stripe".into()), ..Call::by(Actor::System) });
        self.commit(call, move |decision| payments::record(decision, id, &news)).await?;
        Shop::require(&self.log().state().site)?.find_order(&id.to_string())
    }

    /// Where the buyer can pay, if they still can. An order for which no session can be made is cancelled.
    pub(super) async fn payment_page(&self, order: &Order) -> Result<Option<String>, Refusal> {
        let stripe = self.require_stripe().await?;
        let session = match &order.session {
            Some(id) => stripe.session(id).await,
            None => stripe.open_session(order, self.site_url()).await,
        };
        let session = match session {
            Ok(session) => session,
            Err(Failure::Busy) => return Ok(None),
            Err(failure) => {
                let why = Some(format!("No payment could be started. {}", explain(&failure)));
                let is_cancelled =
                    self.record_news(order, News::NeverOpened { why }).await?.status == OrderStatus::Cancelled;
                return if is_cancelled { Err(failure.into()) } else { Ok(None) };
            }
        };
        let news = session.news(order)?.unwrap_or(News::Opened { session: session.id.clone() });
        let order = self.record_news(order, news).await?;
        Ok(session.url.filter(|_| order.status == OrderStatus::Placed && order.session == Some(session.id)))
    }

    /// Records how the order's session stands. With `closes`, one that is still open is expired first.
    pub(super) async fn ask_stripe(&self, order: &Order, closes: bool) -> Result<Order, Refusal> {
        let news = match &order.session {
            None => closes.then_some(News::NeverOpened { why: None }),
            Some(id) => {
                let stripe = self.require_stripe().await?;
                match if closes { stripe.close_session(id).await } else { stripe.session(id).await } {
                    Ok(session) => {
                        session.news(order).unwrap_or_else(|refusal| Some(News::Trouble(refusal.message.clone())))
                    }
                    Err(failure @ Failure::Refused { .. }) => Some(News::Trouble(explain(&failure))),
                    Err(failure) => return Err(failure.into()),
                }
            }
        };
        match news {
            Some(news) => self.record_news(order, news).await,
            None => Ok(order.clone()),
        }
    }

    async fn return_money(&self, order: &Order) -> Result<Order, Refusal> {
        let trouble = |why: &str| News::Trouble(format!("The money was not returned: do that at Stripe. {why}"));
        let news = match self.require_stripe().await?.refund(order).await {
            Ok(refund) if matches!(refund.status.as_deref(), Some("failed" | "canceled")) => trouble(""),
            Ok(_) => News::Returned,
            Err(Failure::Refused { code: Some(code), .. }) if code == "charge_already_refunded" => News::Returned,
            Err(failure @ Failure::Refused { .. }) => trouble(&explain(&failure)),
            Err(failure) => return Err(failure.into()),
        };
        self.record_news(order, news).await
    }

    /// Closes the sessions of orders that are overdue or no longer waiting, and refunds what is owed. It yields
    /// whether any order is still waiting.
    pub async fn settle_payments(&self, now: jiff::Timestamp) -> Result<bool, Refusal> {
        let is = |name, values: &str| Filter::new(name, Operator::In, values);
        let (open, ended) = (Card::Open.to_string(), format!("{},{}", OrderStatus::Cancelled, OrderStatus::Refunded));
        let mut orders = self.orders_where(vec![is(field::CARD, &open)])?;
        orders.extend(self.orders_where(vec![is(field::CARD, &Card::Charged.to_string()), is(field::STEP, &ended)])?);
        for order in &orders {
            let outcome = match order.card {
                Some(Card::Charged) => self.return_money(order).await,
                _ if order.status != OrderStatus::Placed || deadline(order) <= now => {
                    self.ask_stripe(order, true).await
                }
                _ => continue,
            };
            if let Err(refusal) = outcome {
                tracing::warn!(order = order.number, %refusal, "a payment could not be settled yet");
                // The others would fare no better.
                if refusal.code == Code::Unavailable {
                    break;
                }
            }
        }
        Ok(!orders.is_empty())
    }

    pub(super) fn orders_where(&self, filters: Vec<Filter>) -> Result<Vec<Order>, Refusal> {
        let state = self.log().state();
        let Some(shop) = Shop::of(&state.site) else { return Ok(Vec::new()) };
        let (mut query, mut orders) = (Query { filters, limit: MAX_LIMIT, ..Query::default() }, Vec::new());
        loop {
            let found = listing::find(&self.services.entries, &shop, Part::Orders, &query)?;
            orders.extend(found.entries.iter().filter_map(|entry| shop.order(entry.id())));
            query.cursor = found.next;
            if query.cursor.is_none() {
                return Ok(orders);
            }
        }
    }
}

/// The follower's work. A frame about an order wakes it, and so does the clock while an order waits.
pub(super) async fn keep_settled(mut follower: Follower) -> Result<(), Refusal> {
    let catalog = follower.catalog.clone();
    loop {
        let (seen, now) = (catalog.log().state().seq, event_time(&catalog.log().state()));
        let is_waiting = catalog.settle_payments(now).await?;
        let change = async {
            loop {
                let frame = follower.next().await?;
                if frame.seq > seen && !super::changed_orders(&catalog, &frame).is_empty() {
                    return Ok::<_, Refusal>(());
                }
            }
        };
        tokio::select! {
            outcome = change => outcome?,
            () = tokio::time::sleep(PATROL), if is_waiting => {}
        }
        tokio::time::sleep(QUIET).await;
    }
}

/// For the owner.
fn explain(failure: &Failure) -> String {
    match failure {
        Failure::Refused { message, .. } => format!("Stripe said: {message}"),
        Failure::Busy => "Stripe was busy.".to_owned(),
        Failure::Unreachable(why) => format!("Stripe could not be used: {why}."),
    }
}
