//! Orders, and the steps that they can take.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Currency, Line, Money, Part, Quote, Record, Shop, Totals, field};
use crate::{Document, DocumentId, Name, Refusal, Version, excerpt};

const FIRST_NUMBER: u64 = 1_001;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum OrderStatus {
    Placed,
    Paid,
    Fulfilled,
    Cancelled,
    Refunded,
}

impl OrderStatus {
    pub fn next(self) -> &'static [OrderStatus] {
        use OrderStatus::*;
        match self {
            Placed => &[Paid, Cancelled],
            Paid => &[Fulfilled, Refunded],
            Fulfilled => &[Refunded],
            Cancelled | Refunded => &[],
        }
    }

    pub fn check_step(self, to: OrderStatus) -> Result<(), Refusal> {
        if self.next().contains(&to) {
            return Ok(());
        }
        let next = self.next().iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ");
        let way = if next.is_empty() { "It takes no further step.".to_owned() } else { format!("It can be {next}.") };
        Err(Refusal::conflict(format!("An order that is {self} cannot become {to}. {way}"))
            .hint("Nothing was changed."))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Payment {
    Invoice,
    Stripe,
}

/// Where an order's money stands at Stripe. Open: it can be paid. Processing: a slow method was used. Closed: it was
/// not paid. Returned: it was refunded. Failed: a person has to look, and the order's `problem` says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Card {
    Open,
    Processing,
    Charged,
    Closed,
    Returned,
    Failed,
}

macro_rules! displayed_as_serialised {
    ($($name:ident),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
displayed_as_serialised!(OrderStatus, Payment, Card);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Customer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    pub id: DocumentId,
    pub number: u64,
    pub status: OrderStatus,
    pub payment: Payment,
    pub customer: Customer,
    pub is_erased: bool,
    pub quote: Quote,
    pub tracking: Option<String>,
    pub placed_at: Timestamp,
    /// When it is cancelled if its invoice is still unpaid.
    pub due_at: Option<Timestamp>,
    pub paid_at: Option<Timestamp>,
    pub fulfilled_at: Option<Timestamp>,
    /// When it was cancelled or refunded.
    pub ended_at: Option<Timestamp>,
    /// Its items went back into stock.
    pub is_restocked: bool,
    pub card: Option<Card>,
    pub session: Option<String>,
    pub payment_intent: Option<String>,
    /// What the owner has to look into.
    pub problem: Option<String>,
    /// The secret in the address of the buyer's page.
    pub key: Option<String>,
}

impl Order {
    /// Padded, so that slugs sort as numbers do.
    pub fn slug(number: u64) -> String {
        format!("{number:08}")
    }

    pub fn total(&self) -> Money {
        self.quote.totals.total
    }

    pub fn items(&self) -> Vec<(super::Item, u32)> {
        self.quote.lines.iter().map(|line| (line.item, line.quantity)).collect()
    }

    pub fn path(&self) -> Option<String> {
        self.key.as_ref().map(|key| format!("{}/orders/{key}", super::PATH))
    }

    fn read(record: Record<'_>) -> Option<Order> {
        let document = record.row.document;
        let currency: Currency = record.text(field::CURRENCY)?.parse().ok()?;
        let amount = |record: Record<'_>, name| record.money(name, currency).ok()?;
        let line = |row: Record<'_>| {
            Some(Line {
                item: row.text(field::ITEM)?.parse().ok()?,
                title: row.text(field::TITLE).unwrap_or_default(),
                price: amount(row, field::PRICE)?,
                quantity: row.count(field::QUANTITY).ok()??.try_into().ok()?,
            })
        };
        let totals = Totals {
            subtotal: amount(record, field::SUBTOTAL)?,
            code: record.text(field::CODE),
            discount: amount(record, field::DISCOUNT)?,
            shipping: amount(record, field::SHIPPING)?,
            tax: amount(record, field::TAX)?,
            tax_added: record.flag(field::TAX_ADDED) == Some(true),
            total: amount(record, field::TOTAL)?,
        };
        let [email, name, address, note, tracking] = field::PERSONAL.map(|name| record.text(name));
        Some(Order {
            id: document.id(),
            number: document.slug().parse().ok()?,
            status: record.choice(field::STEP)?,
            payment: record.choice(field::PAYMENT)?,
            is_erased: email.is_none(),
            customer: Customer { email, name, address, note },
            quote: Quote { lines: record.rows(field::LINES).map(line).collect::<Option<_>>()?, totals },
            tracking,
            placed_at: document.root().placed().at,
            due_at: record.time(field::DUE_AT),
            paid_at: record.time(field::PAID_AT),
            fulfilled_at: record.time(field::FULFILLED_AT),
            ended_at: record.time(field::ENDED_AT),
            is_restocked: record.flag(field::RESTOCKED) == Some(true),
            card: record.choice(field::CARD),
            session: record.text(field::SESSION),
            payment_intent: record.text(field::PAYMENT_INTENT),
            problem: record.text(field::PROBLEM),
            key: record.text(field::KEY),
        })
    }
}

impl<'a> Shop<'a> {
    /// Any version of an order. It fails only if something other than its customer's details was erased.
    pub fn read_order(&self, document: &'a Document) -> Result<Order, Refusal> {
        Order::read(self.record(Part::Orders, document))
            .ok_or_else(|| Refusal::invalid(format!("The order {} lacks its status, lines or amounts.", document.id())))
    }

    pub fn order(&self, id: DocumentId) -> Option<Order> {
        let is_order = |document: &&Document| document.collection() == Some(self.collection(Part::Orders).id());
        self.read_order(self.site.draft(id).filter(is_order)?).ok()
    }

    /// The order that a caller named by its id or its number.
    pub fn find_order(&self, name: &str) -> Result<Order, Refusal> {
        let by_number = || {
            let slug = Order::slug(name.trim().trim_start_matches('#').parse().ok()?);
            Some(self.named(Part::Orders, Version::Draft, &slug)?.row.document.id())
        };
        by_number().or_else(|| name.parse().ok()).and_then(|id| self.order(id)).ok_or_else(|| {
            Refusal::not_found(format!("There is no order `{}`.", excerpt(name, 60)))
                .hint("commerce_list_orders lists orders with their ids and numbers.")
        })
    }

    pub fn next_order_number(&self) -> u64 {
        // The first character after the digits.
        let end = self.collection(Part::Orders).entry_name(None, ":");
        let is_order = |name: &&Name| name.scope == end.scope;
        let last = self.site.names_before(Version::Draft, end.clone()).next().map(|(name, _)| name).filter(is_order);
        last.and_then(|name| name.path.parse::<u64>().ok()).map_or(FIRST_NUMBER, |last| last + 1)
    }
}
