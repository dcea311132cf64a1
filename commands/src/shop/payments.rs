//! What Stripe's word does to an order. News can come twice, late or out of order, and old news changes nothing.

use daybook_domain::{
    DocumentId, Refusal, excerpt,
    shop::{Card, Order, OrderStatus, field},
};

use super::{
    orders::{current, step, write},
    records::text,
};
use crate::Decision;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum News {
    /// A session was made in which the buyer can pay.
    Opened { session: String },
    /// No session could be made.
    NeverOpened { why: Option<String> },
    /// The buyer chose a method that takes days.
    Processing,
    /// For the order's amount, in its currency.
    Paid { payment: Option<String> },
    /// The session expired, or its slow payment failed.
    Unpaid,
    /// All of the money went back.
    Returned,
    /// A person has to look.
    Trouble(String),
}

/// Yields the order as it then is.
pub fn record(decision: &mut Decision<'_>, id: DocumentId, news: &News) -> Result<Order, Refusal> {
    let order = current(decision, id)?;
    let (is_placed, card) = (order.status == OrderStatus::Placed, |card: Card| (field::CARD, text(card)));
    let problem = |why: &str| (field::PROBLEM, text(excerpt(why, 300)));
    let (values, next) = match (news, order.card) {
        (News::Opened { session }, Some(Card::Open)) if order.session.is_none() => {
            (vec![(field::SESSION, text(session))], None)
        }
        (News::NeverOpened { why }, Some(Card::Open)) if order.session.is_none() => {
            let values = [card(Card::Closed)].into_iter().chain(why.as_deref().map(problem)).collect();
            (values, is_placed.then_some(OrderStatus::Cancelled))
        }
        (News::Processing, Some(Card::Open)) => (vec![card(Card::Processing)], None),
        (News::Paid { payment }, Some(Card::Open | Card::Processing | Card::Closed)) => {
            let mut values = vec![card(Card::Charged), (field::PAYMENT_INTENT, payment.as_ref().and_then(text))];
            match order.status {
                OrderStatus::Placed => {}
                OrderStatus::Cancelled => {
                    values.push(problem("It was paid after it was cancelled, so it is refunded."))
                }
                _ => values.push(problem("It was marked as paid by hand, and was then also paid through Stripe.")),
            }
            (values, is_placed.then_some(OrderStatus::Paid))
        }
        (News::Unpaid, Some(Card::Open | Card::Processing)) => {
            (vec![card(Card::Closed)], is_placed.then_some(OrderStatus::Cancelled))
        }
        (News::Returned, Some(Card::Charged | Card::Failed)) if order.payment_intent.is_some() => {
            let next = OrderStatus::Refunded;
            (vec![card(Card::Returned)], order.status.next().contains(&next).then_some(next))
        }
        (News::Trouble(why), Some(_)) => (vec![card(Card::Failed), problem(why)], None),
        _ => return Ok(order),
    };
    write(decision, &order, values)?;
    match next {
        Some(next) => step(decision, &order, next, None)?,
        None => decision.summarize(format!("Noted where the payment of order {} stands", order.number)),
    }
    current(decision, id)
}
