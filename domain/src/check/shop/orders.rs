//! Rules for each operation on an order. They cannot wait for the outcome, since one batch may place an order, change
//! a price and take several steps.

use std::sync::Arc;

use jiff::Timestamp;

use crate::{
    Actor, Change, Document, DocumentId, DocumentKind, Refusal, Site, Stamp, TreeOperation, Version,
    shop::{Order, OrderStatus, Part, Shop, field},
};

/// With the most characters that each may have.
const DETAILS: [(&str, usize); 5] = [
    (field::EMAIL, 254),
    (field::CUSTOMER, 200),
    (field::ADDRESS, 1_000),
    (field::NOTE, 2_000),
    (field::TRACKING, 500),
];
const STEPS: [&str; 5] = [field::STEP, field::PAID_AT, field::FULFILLED_AT, field::ENDED_AT, field::RESTOCKED];
/// Only Stripe's own word changes these.
const AT_STRIPE: [&str; 4] = [field::CARD, field::SESSION, field::PAYMENT_INTENT, field::PROBLEM];

/// The document's draft, if it is an order.
pub(in crate::check) fn order_draft(site: &Site, id: DocumentId) -> Option<Arc<Document>> {
    let draft = site.versions(id)?.shared(Version::Draft)?;
    (draft.kind() == DocumentKind::Entry && draft.shop_part() == Some(Part::Orders)).then(|| draft.clone())
}

/// `old` is the order before the operation, and `site` the site after it.
pub(in crate::check) fn check_operation(
    old: &Document,
    site: &Site,
    operation: &TreeOperation,
    stamp: &Stamp,
) -> Result<(), Refusal> {
    let new = site.draft(operation.document).ok_or_else(super::never_deleted)?;
    if operation.change.version() != Version::Draft {
        return Ok(());
    }
    let shop = Shop::require(site)?;
    match &operation.change {
        Change::Insert { .. } if old.len() == 1 => check_placed(&shop, &shop.read_order(new)?, stamp.at)?,
        change => {
            let fields = &shop.collection(Part::Orders).fields;
            let key = change.property().filter(|(node, _)| *node == new.root().id()).map(|(_, key)| key);
            let name = fields.iter().find(|field| Some(&field.key) == key).map_or("", |field| field.name);
            let is_open = STEPS.contains(&name) || DETAILS.iter().any(|(detail, _)| *detail == name);
            if !(is_open || AT_STRIPE.contains(&name) && stamp.actor == Actor::System) {
                return Err(Refusal::conflict("An order's items, amounts and payment are fixed once it is placed.")
                    .hint("Nothing was changed. Cancel or refund it, and place another."));
            }
            let old = shop.read_order(old)?;
            let unknown = || Refusal::invalid("An order is placed, paid, fulfilled, cancelled or refunded.");
            check_change(&old, &shop.read_order(new).map_err(|_| unknown())?)?;
        }
    }
    let record = shop.record(Part::Orders, new);
    let is_long = |(name, most): &(&str, usize)| record.text(name).is_some_and(|text| text.chars().count() > *most);
    DETAILS.into_iter().find(is_long).map_or(Ok(()), |(name, most)| {
        Err(Refusal::too_large(format!("An order's `{name}` is limited to {most} characters.")))
    })
}

/// Its lines have just been added, and its stock and its code are not yet taken.
fn check_placed(shop: &Shop<'_>, order: &Order, now: Timestamp) -> Result<(), Refusal> {
    if shop.quote(&order.items(), order.quote.totals.code.as_deref(), now)? != order.quote {
        return Err(Refusal::invalid("An order's amounts are those of the live products, the code and the settings."));
    }
    let is_fresh = order.status == OrderStatus::Placed
        && !order.is_restocked
        && order.session.is_none()
        && order.payment_intent.is_none();
    match order.customer.email {
        None => Err(Refusal::invalid("An order needs an `email` address.")),
        _ if !is_fresh => Err(Refusal::invalid("An order starts as placed.")),
        _ => Ok(()),
    }
}

fn check_change(old: &Order, new: &Order) -> Result<(), Refusal> {
    if old.status != new.status {
        old.status.check_step(new.status)?;
    }
    if old.is_restocked && !new.is_restocked {
        return Err(Refusal::conflict("An order that gave its items back cannot take them again."));
    }
    Ok(())
}
