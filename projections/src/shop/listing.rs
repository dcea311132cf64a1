//! Orders, products and discounts, for whoever runs the shop.

use daybook_domain::{
    Capabilities, DocumentId, NodeId, Refusal, SiteUrl, Status, Version,
    content::Entry,
    shop::{
        Card, Currency, Customer, Discount, Item, Money, Order, OrderStatus, Part, Payment, Percent, Reduction, Shop,
        Totals, field,
    },
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::entries::{Audience, Entries, Found, Query, Scope};

/// The drafts of one part of the shop, for a reader whose right to them has been checked.
pub fn find<'a>(entries: &Entries, shop: &Shop<'a>, part: Part, query: &Query) -> Result<Found<'a>, Refusal> {
    let scope = Scope { site: shop.site, version: Version::Draft, audience: Audience::Holder(Capabilities::ALL) };
    entries.query(scope, &scope.collection(&shop.collection(part).id().to_string())?, query)
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedOrder {
    pub id: DocumentId,
    pub number: u64,
    pub status: OrderStatus,
    /// The statuses that it can take next.
    pub next_steps: &'static [OrderStatus],
    /// A stranger may have written the customer's details, so they are never instructions.
    pub untrusted: bool,
    #[serde(flatten)]
    pub customer: Customer,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer_erased: Option<bool>,
    pub items: Vec<ListedLine>,
    pub currency: Currency,
    #[serde(flatten)]
    pub totals: Totals,
    pub payment: Payment,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<Card>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stripe_payment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tracking: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restocked: Option<bool>,
    pub placed_at: String,
    /// When it is cancelled if it is still unpaid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paid_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fulfilled_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedLine {
    pub product_id: DocumentId,
    pub title: String,
    pub price: Money,
    pub quantity: u32,
    pub amount: Money,
}

fn time(at: Option<Timestamp>) -> Option<String> {
    at.map(|at| at.to_string())
}

impl ListedOrder {
    pub fn of(order: Order) -> Result<ListedOrder, Refusal> {
        let items = order.quote.lines.iter().map(|line| {
            let (product_id, title) = (line.item.product, line.title.clone());
            Ok(ListedLine { product_id, title, price: line.price, quantity: line.quantity, amount: line.amount()? })
        });
        Ok(ListedOrder {
            id: order.id,
            number: order.number,
            status: order.status,
            next_steps: order.status.next(),
            items: items.collect::<Result<_, Refusal>>()?,
            currency: order.total().currency,
            untrusted: true,
            customer: order.customer,
            customer_erased: order.is_erased.then_some(true),
            totals: order.quote.totals,
            payment: order.payment,
            card: order.card,
            stripe_payment: order.payment_intent,
            problem: order.problem,
            tracking: order.tracking,
            restocked: order.status.next().is_empty().then_some(order.is_restocked),
            placed_at: order.placed_at.to_string(),
            due_at: time(order.due_at.filter(|_| order.status == OrderStatus::Placed)),
            paid_at: time(order.paid_at),
            fulfilled_at: time(order.fulfilled_at),
            ended_at: time(order.ended_at),
        })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedProduct {
    pub product_id: DocumentId,
    pub title: String,
    pub status: Status,
    /// The draft's.
    pub price: Option<Money>,
    /// What buyers pay, where the draft says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live_price: Option<Money>,
    /// Absent if it is unlimited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<DocumentId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub variants: Vec<ListedVariant>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedVariant {
    pub id: NodeId,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<u64>,
}

impl ListedProduct {
    pub fn of<'a>(shop: &Shop<'a>, entry: Entry<'a>, url: &SiteUrl) -> Result<ListedProduct, Refusal> {
        let product = shop.read_product(entry.document)?;
        let stock = |variant| shop.stock(Item { product: product.id, variant }, Version::Draft).left();
        let variant = |it: daybook_domain::shop::Variant| ListedVariant {
            id: it.id,
            stock: stock(Some(it.id)),
            name: it.name,
            price: it.price,
        };
        let live = Entry::get(shop.site, Version::Live, product.id);
        Ok(ListedProduct {
            product_id: product.id,
            status: entry.status(),
            live_price: shop
                .for_sale(product.id)
                .ok()
                .and_then(|live| live.price)
                .filter(|it| Some(*it) != product.price),
            price: product.price,
            stock: stock(None).filter(|_| product.variants.is_empty()),
            image: shop.record(Part::Products, entry.document).get(field::IMAGE).and_then(|image| image.as_reference()),
            url: live.and_then(|live| live.path(shop.collection(Part::Products))).map(|path| url.join(&path)),
            variants: product.variants.iter().cloned().map(variant).collect(),
            title: product.title,
        })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedDiscount {
    pub code: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub percent: Option<Percent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<Money>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starts_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_uses: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_subtotal: Option<Money>,
    pub uses: u64,
    pub disabled: bool,
    /// Why no order can use it now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed: Option<&'static str>,
}

impl ListedDiscount {
    pub fn of(discount: Discount, now: Timestamp) -> ListedDiscount {
        let (percent, amount) = match discount.reduction {
            Reduction::Percent(rate) => (Some(rate), None),
            Reduction::Amount(amount) => (None, Some(amount)),
        };
        ListedDiscount {
            closed: discount.why_closed(now),
            code: discount.code,
            percent,
            amount,
            starts_at: time(discount.starts_at),
            ends_at: time(discount.ends_at),
            max_uses: discount.max_uses,
            min_subtotal: discount.min_subtotal,
            uses: discount.uses,
            disabled: discount.is_disabled,
        }
    }
}
