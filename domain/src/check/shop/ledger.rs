//! Stock and discount use move with orders, and with nothing else.

use std::collections::BTreeMap;

use crate::{
    Document, Refusal, Version,
    shop::{Card, Item, Order, OrderStatus, Part, Shop, Stock, field},
};

const USE_THE_TOOLS: &str = "Nothing was saved. commerce_update_order and commerce_set_product keep these in step.";

pub(super) fn check(old: Option<&Shop<'_>>, shop: &Shop<'_>, touched: &[(Part, &Document)]) -> Result<(), Refusal> {
    // What the orders of this event account for.
    let (mut taken, mut uses) = (BTreeMap::<Item, i128>::new(), BTreeMap::<String, i128>::new());
    for (part, document) in touched {
        match part {
            Part::Orders => {
                let new = shop.read_order(document)?;
                check_order(&new)?;
                for (sign, order) in
                    old.and_then(|old| old.order(new.id)).iter().map(|old| (-1, old)).chain([(1, &new)])
                {
                    for line in order.quote.lines.iter().filter(|_| !order.is_restocked) {
                        *taken.entry(line.item).or_default() += sign * i128::from(line.quantity);
                    }
                    if let Some(code) =
                        order.quote.totals.code.as_ref().filter(|_| order.status != OrderStatus::Cancelled)
                    {
                        *uses.entry(code.clone()).or_default() += sign;
                    }
                }
            }
            Part::Stock => {
                Stock::read(shop.record(*part, document))?;
                taken.entry(document.slug().parse()?).or_default();
            }
            Part::Discounts => _ = uses.entry(document.slug().to_ascii_uppercase()).or_default(),
            Part::Products | Part::Settings => {}
        }
    }
    taken.into_iter().try_for_each(|(item, moved)| check_stock(old, shop, item, moved))?;
    uses.into_iter().try_for_each(|(code, moved)| check_uses(old, shop, &code, moved))
}

fn check_order(order: &Order) -> Result<(), Refusal> {
    let has_ended = order.status.next().is_empty();
    let fault = if order.quote.lines.is_empty() {
        "An order needs at least one item."
    } else if order.is_restocked && !has_ended || order.status == OrderStatus::Cancelled && !order.is_restocked {
        "A cancelled order gives its items back, a refunded one may, and no other does."
    } else if order.status == OrderStatus::Placed && order.card == Some(Card::Charged) {
        "An order whose card was charged is paid."
    } else {
        return Ok(());
    };
    Err(Refusal::conflict(fault).hint(USE_THE_TOOLS))
}

fn check_stock(old: Option<&Shop<'_>>, shop: &Shop<'_>, item: Item, moved: i128) -> Result<(), Refusal> {
    let (then, now) =
        (old.map(|old| old.stock(item, Version::Draft)).unwrap_or_default(), shop.stock(item, Version::Draft));
    let fault = if i128::from(now.taken) - i128::from(then.taken) != moved {
        "What is `taken` from stock changes only with the orders that take it."
    } else if now.supplied.is_some_and(|supplied| supplied < now.taken) {
        "Stock cannot go below zero."
    } else if now.is_sold_out() != shop.stock(item, Version::Live).is_sold_out() {
        "The site has to show when an item sells out or comes back."
    } else {
        return Ok(());
    };
    Err(Refusal::conflict(fault).hint(USE_THE_TOOLS))
}

fn check_uses(old: Option<&Shop<'_>>, shop: &Shop<'_>, code: &str, moved: i128) -> Result<(), Refusal> {
    let count = |shop: &Shop<'_>, name| shop.discount_record(code).and_then(|record| record.count(name).ok()?);
    let [then, now] = [old, Some(shop)].map(|shop| shop.and_then(|shop| count(shop, field::USES)).unwrap_or_default());
    // A code that was erased has no count left to keep.
    if shop.discount_record(code).is_some() && i128::from(now) - i128::from(then) != moved {
        return Err(Refusal::conflict("A code's `uses` change only with the orders that use it.").hint(USE_THE_TOOLS));
    }
    if moved > 0 && count(shop, field::MAX_USES).is_some_and(|most| now > most) {
        return Err(Refusal::conflict(format!("The code {code} has been used up.")).hint("Nothing was ordered."));
    }
    Ok(())
}
