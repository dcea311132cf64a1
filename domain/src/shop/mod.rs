//! The shop: typed views of five marked collections, and the arithmetic of an order.
//!
//! Products are public entries and are priced from their live version. Orders, stock, discounts and the shop's
//! settings are records, which are read from their drafts. `check::shop` keeps them consistent with each other.

mod discount;
mod money;
mod order;
mod product;
mod quote;
mod record;
mod schema;
mod settings;

pub use discount::{Discount, Reduction};
pub use money::{Currency, Money, Percent};
pub use order::{Card, Customer, Order, OrderStatus, Payment};
pub use product::{Item, Product, Stock, Variant};
pub use quote::{Line, MAX_LINES, MAX_QUANTITY, Quote, Totals};
pub use record::{Record, Written};
pub use schema::{FieldSpec, Part, field};
pub use settings::ShopSettings;

use crate::{Document, DocumentKind, Refusal, Site, Version, content::Collection};

/// On each of the shop's collections, and on each of its records: the name of its [`Part`].
pub const PART_KEY: &str = "shop";
/// Under which the cart, the checkout and orders are served.
pub const PATH: &str = "/_shop";

/// The shop of one site.
#[derive(Clone, Debug)]
pub struct Shop<'a> {
    pub site: &'a Site,
    pub currency: Currency,
    /// In the order of [`Part::ALL`]: the live collection of products, and the drafts of the others.
    collections: [Collection<'a>; Part::ALL.len()],
}

impl<'a> Shop<'a> {
    /// `None` until the first product, discount or setting is saved.
    pub fn of(site: &'a Site) -> Option<Shop<'a>> {
        let find = |part: Part| part.find(site, if part == Part::Products { Version::Live } else { Version::Draft });
        let found: Option<Vec<_>> = Part::ALL.into_iter().map(|part| find(part).map(Collection::of)).collect();
        let collections: [Collection<'a>; Part::ALL.len()] = found?.try_into().ok()?;
        let currency = collections[Part::Products as usize].field(field::PRICE)?.currency().parse().ok()?;
        Some(Shop { site, currency, collections })
    }

    pub fn require(site: &'a Site) -> Result<Shop<'a>, Refusal> {
        Shop::of(site).ok_or_else(|| {
            Refusal::not_found("This site sells nothing yet.").hint("commerce_set_product adds the first product.")
        })
    }

    pub fn collection(&self, part: Part) -> &Collection<'a> {
        &self.collections[part as usize]
    }

    /// A document of one of the parts, to be read by the names of its fields.
    pub fn record(&self, part: Part, document: &'a Document) -> Record<'_> {
        Record::of(document, &self.collection(part).fields)
    }

    fn named(&self, part: Part, version: Version, slug: &str) -> Option<Record<'_>> {
        Some(self.record(part, self.collection(part).entry(self.site, version, None, slug)?.document))
    }
}

impl Document {
    /// The part of the shop that this collection is, or that this record belongs to. A product carries no mark.
    pub fn shop_part(&self) -> Option<Part> {
        let name = self.root().text(PART_KEY)?;
        let part = Part::ALL.into_iter().find(|part| part.name() == name);
        part.filter(|_| matches!(self.kind(), DocumentKind::Collection | DocumentKind::Entry))
    }
}
