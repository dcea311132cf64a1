//! The buyer's own page of an order.

use daybook_domain::{
    Version,
    settings::Settings,
    shop::{Card, Order, OrderStatus, Payment, Shop},
};
use serde_json::json;

use super::{page, summary};
use crate::routes::Supplied;

/// For an invoice.
pub(crate) fn how_to_pay(shop: &Shop<'_>, order: &Order) -> Option<String> {
    let deadline = order.due_at.map(|due| {
        let day =
            due.to_zoned_datetime(Settings::of(shop.site, Version::Live).zone()).strftime("%-d %B %Y").to_string();
        format!("Please pay before {day}, or the order is cancelled.")
    });
    let own = shop.settings().ok().and_then(|settings| settings.invoice_text);
    own.into_iter().chain(deadline).reduce(|own, deadline| format!("{own}\n{deadline}"))
}

pub fn order(shop: &Shop<'_>, order: &Order) -> Supplied {
    let (heading, text) = match (order.status, order.card) {
        (OrderStatus::Placed, Some(Card::Open)) => ("Not paid yet", "Your items are held for a short while."),
        (OrderStatus::Placed, Some(_)) => {
            ("Thank you", "Your payment is on its way. We send your order once it is here.")
        }
        (OrderStatus::Placed, None) => ("Thank you", "We have your order, and send it once it is paid."),
        (OrderStatus::Paid, _) => ("Thank you", "Your order is paid, and we are getting it ready."),
        (OrderStatus::Fulfilled, _) => ("On its way", "We have sent your order."),
        (OrderStatus::Cancelled, _) => ("Cancelled", "This order was cancelled, and there is nothing to pay."),
        (OrderStatus::Refunded, _) => ("Refunded", "This order was refunded."),
    };
    let is_due = order.status == OrderStatus::Placed;
    let values = json!({
        "number": order.number,
        "heading": heading,
        "text": text,
        "path": order.path(),
        "awaitsCard": is_due && order.card == Some(Card::Open),
        "invoice": how_to_pay(shop, order).filter(|_| is_due && order.payment == Payment::Invoice),
        "customer": order.customer,
        "tracking": order.tracking,
        "tracksByLink": order.tracking.as_ref().is_some_and(|tracking| tracking.starts_with("https://")),
    });
    page(
        format!("Order {}", order.number),
        "order.html",
        &values,
        Some(summary(shop, &order.quote.lines, &order.quote.totals)),
    )
}
