//! The cart and the checkout.

use daybook_domain::shop::{Customer, Line, MAX_QUANTITY, Money, Payment, Shop, Totals};
use jiff::Timestamp;
use serde_json::{Value as Json, json};

use super::{Wording, page, shown_line, summary};
use crate::{routes::Supplied, shop::cart::Cart};

/// A cart at today's prices.
pub struct Priced {
    /// Without what is no longer for sale, and without a code that does not apply.
    pub cart: Cart,
    /// What was left out, and why.
    pub notices: Vec<String>,
    lines: Vec<Line>,
    totals: Option<Totals>,
    is_in_stock: bool,
}

impl Priced {
    pub fn of(shop: &Shop<'_>, given: &Cart, now: Timestamp) -> Priced {
        let lines: Vec<Line> = given.items.iter().filter_map(|(item, count)| shop.line(*item, *count).ok()).collect();
        let mut notices = Vec::new();
        if lines.len() < given.items.len() {
            notices.push("Something in your cart is no longer for sale, and was taken out.".to_owned());
        }
        let totals = shop.totals(&lines, given.code.as_deref().filter(|_| !lines.is_empty()), now).or_else(|refusal| {
            notices.push(refusal.message.clone());
            shop.totals(&lines, None, now)
        });
        let totals = totals.ok();
        let items = lines.iter().map(|line| (line.item, line.quantity)).collect();
        let cart = Cart { items, code: totals.as_ref().and_then(|totals| totals.code.clone()), order: None };
        let is_in_stock = lines.iter().all(|line| shop.check_available(line).is_ok());
        Priced { cart, notices, lines, totals, is_in_stock }
    }

    /// `None` if it cannot be ordered as it is.
    pub fn total(&self) -> Option<Money> {
        self.totals.as_ref().filter(|_| self.is_in_stock && !self.lines.is_empty()).map(|totals| totals.total)
    }
}

pub fn cart(shop: &Shop<'_>, priced: &Priced) -> Supplied {
    let wording = Wording::of(shop.site);
    let line = |line: &Line| {
        let problem = shop.check_available(line).err().map(|refusal| refusal.message.clone());
        json!({ "line": shown_line(shop, &wording, line), "problem": problem })
    };
    let values = json!({
        "rows": priced.lines.iter().map(line).collect::<Vec<Json>>(),
        "notices": priced.notices,
        "code": priced.cart.code,
        "most": MAX_QUANTITY,
    });
    page("Your cart", "cart.html", &values, priced.totals.as_ref().map(|totals| summary(shop, &[], totals)))
}

/// What the checkout's form holds besides the cart.
pub struct CheckoutForm<'a> {
    pub key: &'a str,
    /// The total that the page shows, as the order has to repeat it.
    pub seen: &'a str,
    pub customer: &'a Customer,
    pub asks_address: bool,
    pub payments: &'a [Payment],
    pub chosen: Option<Payment>,
    pub honeypot: &'a str,
}

pub fn checkout(shop: &Shop<'_>, priced: &Priced, form: &CheckoutForm<'_>) -> Supplied {
    let values = json!({
        "notices": priced.notices,
        "cart": priced.cart.to_string(),
        "total": priced.total().map(|total| Wording::of(shop.site).money(total)),
        "isFree": priced.total().is_some_and(Money::is_zero),
        "key": form.key,
        "seen": form.seen,
        "customer": form.customer,
        "asksAddress": form.asks_address,
        "payments": form.payments,
        "chosen": form.chosen.filter(|chosen| form.payments.contains(chosen)).or(form.payments.first().copied()),
        "honeypot": form.honeypot,
    });
    let summary = priced.totals.as_ref().map(|totals| summary(shop, &priced.lines, totals));
    page("Checkout", "checkout.html", &values, summary)
}
