//! The mail that tells a buyer, and the owner, about an order. It is plain text.

use std::fmt::Write;

use daybook_domain::{
    SiteUrl, Version,
    settings::Settings,
    shop::{Order, OrderStatus, Payment, Shop},
};

use super::pages::{Wording, how_to_pay, sums};

pub struct Letter {
    pub subject: String,
    pub text: String,
}

/// Whether an order counts as made once it has this status. One that waits at Stripe may never be paid.
pub fn confirms(order: &Order, status: OrderStatus) -> bool {
    match order.payment {
        Payment::Invoice if !order.total().is_zero() => status == OrderStatus::Placed,
        _ => status == OrderStatus::Paid,
    }
}

/// What the buyer is told when the order reaches a status, if anything.
///
/// Anyone can order in another's name, so the letter repeats nothing that the buyer typed.
pub fn to_buyer(shop: &Shop<'_>, url: &SiteUrl, order: &Order, status: OrderStatus) -> Option<Letter> {
    let (what, mut text) = match status {
        _ if confirms(order, status) => ("is confirmed", "Thank you for your order.".to_owned()),
        OrderStatus::Placed => return None,
        OrderStatus::Cancelled if order.payment == Payment::Stripe => return None,
        OrderStatus::Paid => ("is paid", "We have received your payment. Thank you.".to_owned()),
        OrderStatus::Fulfilled => ("is on its way", "Your order is on its way.".to_owned()),
        OrderStatus::Cancelled => {
            ("was cancelled", "Your order was cancelled, and there is nothing to pay.".to_owned())
        }
        OrderStatus::Refunded => ("was refunded", "Your order was refunded.".to_owned()),
    };
    let extra = match status {
        OrderStatus::Placed => how_to_pay(shop, order),
        OrderStatus::Fulfilled => order.tracking.as_ref().map(|tracking| format!("Tracking: {tracking}")),
        _ => None,
    };
    let link = order.path().map(|path| format!("Your order: {}", url.join(&path)));
    for paragraph in extra.into_iter().chain([contents(shop, order)]).chain(link) {
        _ = write!(text, "\n\n{paragraph}");
    }
    let site = Settings::of(shop.site, Version::Live).name();
    Some(Letter { subject: format!("Your order {} at {site} {what}", order.number), text })
}

pub fn to_owner(shop: &Shop<'_>, admin: &SiteUrl, order: &Order) -> Letter {
    let link = admin.join(&format!("/admin/shop/orders/{}", order.id));
    Letter { subject: format!("New order {}", order.number), text: format!("{}\n\n{link}", contents(shop, order)) }
}

fn contents(shop: &Shop<'_>, order: &Order) -> String {
    let wording = Wording::of(shop.site);
    let lines =
        order.quote.lines.iter().filter_map(|line| {
            Some(format!("{} × {}: {}", line.quantity, line.title, wording.money(line.amount().ok()?)))
        });
    let sums = sums(&wording, &order.quote.totals).into_iter().map(|sum| format!("{}: {}", sum.label, sum.amount));
    lines.chain([String::new()]).chain(sums).collect::<Vec<_>>().join("\n")
}
