//! Placing an order, and taking it through its steps.

use daybook_domain::{
    Actor, DocumentId, Refusal, Value, Version,
    shop::{Card, Currency, Customer, Item, Line, Money, Order, OrderStatus, Part, Payment, Shop, Written, field},
};
use daybook_store::Digest;
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ulid::Ulid;

use super::records::{self, count, text};
use crate::Decision;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateOrder {
    pub email: String,
    pub items: Vec<OrderedItem>,
    pub discount_code: Option<String>,
    pub name: Option<String>,
    pub address: Option<String>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OrderedItem {
    pub product_id: String,
    pub quantity: u32,
    pub variant: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateOrder {
    /// Or its number.
    pub order_id: String,
    pub status: Option<OrderStatus>,
    pub tracking: Option<String>,
    /// For a refund. Default: unless fulfilled.
    pub restock: Option<bool>,
    pub address: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OrderSaved {
    pub order_id: DocumentId,
    pub number: u64,
    pub status: OrderStatus,
    pub total: Money,
    pub currency: Currency,
    /// For an order that is cancelled or refunded: whether its items went back into stock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restocked: Option<bool>,
}

/// An order that is about to be placed.
#[derive(Clone, Debug)]
pub struct Placing {
    pub key: OrderKey,
    pub items: Vec<(Item, u32)>,
    pub code: Option<String>,
    pub customer: Customer,
    pub payment: Payment,
}

/// The secret of a buyer's page. The order's id is made from it, so one key can never make two orders.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OrderKey(String);

impl OrderKey {
    const BYTES: usize = 16;

    pub fn random() -> OrderKey {
        OrderKey(hex::encode(rand::random::<[u8; OrderKey::BYTES]>()))
    }

    pub fn parse(text: &str) -> Option<OrderKey> {
        hex::decode(text).ok().filter(|bytes| bytes.len() == OrderKey::BYTES).map(|bytes| OrderKey(hex::encode(bytes)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Ids show in the audit, and give no key away.
    pub fn order_id(&self) -> DocumentId {
        let digest = Digest::of_parts(&[b"order", self.0.as_bytes()]).to_string();
        Ulid(u128::from_str_radix(&digest[..2 * OrderKey::BYTES], 16).unwrap_or_default()).into()
    }
}

pub fn create(decision: &mut Decision<'_>, input: CreateOrder) -> Result<OrderSaved, Refusal> {
    let site = decision.site().clone();
    let shop = Shop::require(&site)?;
    let chosen = |item: &OrderedItem| Ok((shop.choose(&item.product_id, item.variant.as_deref())?, item.quantity));
    let placing = Placing {
        key: OrderKey::random(),
        items: input.items.iter().map(chosen).collect::<Result<_, Refusal>>()?,
        code: input.discount_code.filter(|code| !code.trim().is_empty()),
        customer: Customer { email: Some(input.email), name: input.name, address: input.address, note: input.note },
        payment: Payment::Invoice,
    };
    place(decision, &placing).map(saved)
}

/// Prices the order from the live site, and takes its stock and its code. One that costs nothing is paid at once.
pub fn place(decision: &mut Decision<'_>, placing: &Placing) -> Result<Order, Refusal> {
    let site = decision.site().clone();
    let shop = Shop::require(&site)?;
    let quote = shop.quote(&placing.items, placing.code.as_deref(), decision.now())?;
    let (totals, customer, number) = (&quote.totals, &placing.customer, shop.next_order_number());
    let payment = if totals.total.is_zero() { Payment::Invoice } else { placing.payment };
    // Whoever runs the shop knows their own customers, so only a stranger's invoice lapses.
    let lapses = payment == Payment::Invoice && !totals.total.is_zero() && decision.rights().actor == Actor::Visitor;
    let days = shop.settings()?.invoice_days.filter(|_| lapses);
    let due_at = days.and_then(|days| decision.now().checked_add(SignedDuration::from_hours(24 * days as i64)).ok());
    let values = vec![
        (field::DUE_AT, due_at.and_then(text)),
        (field::STEP, text(OrderStatus::Placed)),
        (field::PAYMENT, text(payment)),
        (field::CARD, text(Card::Open).filter(|_| payment == Payment::Stripe)),
        (field::KEY, text(placing.key.as_str())),
        (field::EMAIL, detail(customer.email.as_deref())),
        (field::CUSTOMER, detail(customer.name.as_deref())),
        (field::ADDRESS, detail(customer.address.as_deref())),
        (field::NOTE, detail(customer.note.as_deref())),
        (field::CURRENCY, text(shop.currency)),
        (field::SUBTOTAL, Some(totals.subtotal.to_value())),
        (field::CODE, totals.code.as_ref().and_then(text)),
        (field::DISCOUNT, Some(totals.discount.to_value())),
        (field::SHIPPING, Some(totals.shipping.to_value())),
        (field::TAX, Some(totals.tax.to_value())),
        (field::TAX_ADDED, Some(Value::Boolean(totals.tax_added))),
        (field::TOTAL, Some(totals.total.to_value())),
    ];
    if let Some((field, email)) = shop.collection(Part::Orders).field(field::EMAIL).zip(customer.email.as_deref()) {
        field.check(&Value::text(email.trim()))?;
    }
    let row = |line: &Line| {
        vec![
            (field::ITEM, text(line.item)),
            (field::TITLE, text(&line.title)),
            (field::PRICE, Some(line.price.to_value())),
            (field::QUANTITY, count(line.quantity.into())),
        ]
    };
    let (id, lines) = (placing.key.order_id(), quote.lines.iter().map(row).collect());
    records::create(decision, &shop, (Part::Orders, id, &Order::slug(number)), values, lines)?;
    let order = current(decision, id)?;
    move_stock(decision, &order, u64::saturating_add)?;
    move_uses(decision, &order, u64::saturating_add)?;
    decision.summarize(format!("Placed order {number}"));
    if order.total().is_zero() {
        step(decision, &order, OrderStatus::Paid, None)?;
    }
    current(decision, id)
}

pub fn update(decision: &mut Decision<'_>, input: UpdateOrder) -> Result<OrderSaved, Refusal> {
    let order = Shop::require(decision.site())?.find_order(&input.order_id)?;
    let status = input.status.unwrap_or(order.status);
    match (input.restock, status) {
        (Some(false), OrderStatus::Cancelled) => {
            return Err(Refusal::invalid(
                "A cancelled order always gives its items back, so `restock` cannot be false.",
            ));
        }
        (Some(_), OrderStatus::Placed | OrderStatus::Paid | OrderStatus::Fulfilled) => {
            return Err(Refusal::invalid("`restock` goes only with a refund."));
        }
        _ => {}
    }
    let given = [(field::TRACKING, input.tracking), (field::ADDRESS, input.address)];
    let details: Written = given.into_iter().filter_map(|(name, text)| Some((name, detail(Some(&text?))))).collect();
    // Naming the present status beside another change is no step. Alone it is a mistake, such as a second refund.
    let is_only_step = details.is_empty() && input.restock.is_none() && input.status.is_some();
    records::save(decision, Part::Orders, &Order::slug(order.number), details)?;
    if status != order.status || is_only_step {
        step(decision, &order, status, input.restock)?;
    } else {
        if input.restock == Some(true) {
            restock(decision, &order)?;
        }
        decision.summarize(format!("Changed order {}", order.number));
    }
    if status == OrderStatus::Refunded && order.status != status {
        decision.warn(match order.card {
            Some(Card::Charged) => "Stripe is being asked to return the money. The order's `card` says when it has.",
            _ => "No money was moved: pay the customer back yourself.",
        });
    }
    current(decision, order.id).map(saved)
}

/// Cancelling gives back the items and the use of the code. A refund gives back items that were never sent.
pub fn step(
    decision: &mut Decision<'_>,
    order: &Order,
    to: OrderStatus,
    restocks: Option<bool>,
) -> Result<(), Refusal> {
    order.status.check_step(to)?;
    let when = match to {
        OrderStatus::Placed | OrderStatus::Paid => field::PAID_AT,
        OrderStatus::Fulfilled => field::FULFILLED_AT,
        OrderStatus::Cancelled | OrderStatus::Refunded => field::ENDED_AT,
    };
    write(decision, order, vec![(field::STEP, text(to)), (when, text(decision.now()))])?;
    if to == OrderStatus::Cancelled {
        move_uses(decision, order, u64::saturating_sub)?;
    }
    if to.next().is_empty() && restocks.unwrap_or(order.status != OrderStatus::Fulfilled) {
        restock(decision, order)?;
    }
    decision.summarize(format!("Marked order {} as {to}", order.number));
    Ok(())
}

/// Cancels an order that was found overdue, unless it has taken a step since.
pub fn lapse(decision: &mut Decision<'_>, id: DocumentId) -> Result<(), Refusal> {
    let order = current(decision, id)?;
    if order.status == OrderStatus::Placed {
        step(decision, &order, OrderStatus::Cancelled, None)?;
        decision.summarize(format!("Cancelled order {}, which was not paid in time", order.number));
    }
    Ok(())
}

fn restock(decision: &mut Decision<'_>, order: &Order) -> Result<(), Refusal> {
    if order.is_restocked {
        return Ok(());
    }
    write(decision, order, vec![(field::RESTOCKED, Some(Value::Boolean(true)))])?;
    move_stock(decision, order, u64::saturating_sub)
}

fn move_stock(decision: &mut Decision<'_>, order: &Order, by: fn(u64, u64) -> u64) -> Result<(), Refusal> {
    for line in &order.quote.lines {
        let taken = Shop::require(decision.site())?.stock(line.item, Version::Draft).taken;
        records::write_stock(decision, line.item, vec![(field::TAKEN, count(by(taken, line.quantity.into())))])?;
    }
    Ok(())
}

fn move_uses(decision: &mut Decision<'_>, order: &Order, by: fn(u64, u64) -> u64) -> Result<(), Refusal> {
    let shop = Shop::require(decision.site())?;
    let Some(used) = order.quote.totals.code.as_ref().and_then(|code| shop.discount(code).ok()) else { return Ok(()) };
    let uses = vec![(field::USES, count(by(used.uses, 1)))];
    records::advance(decision, Part::Discounts, &used.code.to_ascii_lowercase(), uses)
}

pub(super) fn write(decision: &mut Decision<'_>, order: &Order, values: Written) -> Result<(), Refusal> {
    records::advance(decision, Part::Orders, &Order::slug(order.number), values)
}

pub(super) fn current(decision: &Decision<'_>, id: DocumentId) -> Result<Order, Refusal> {
    Shop::require(decision.site())?.find_order(&id.to_string())
}

fn detail(given: Option<&str>) -> Option<Value> {
    given.map(str::trim).filter(|given| !given.is_empty()).and_then(|given| text(given.replace("\r\n", "\n")))
}

fn saved(order: Order) -> OrderSaved {
    let (total, restocked) = (order.total(), order.status.next().is_empty().then_some(order.is_restocked));
    OrderSaved {
        order_id: order.id,
        number: order.number,
        status: order.status,
        total,
        currency: total.currency,
        restocked,
    }
}
