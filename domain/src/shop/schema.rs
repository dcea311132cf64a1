//! The shop's collections and the fields that it relies on.

use crate::{
    Document, DocumentKind, Site, Version,
    content::FieldType::{self, *},
};

/// The names of fields.
pub mod field {
    pub const TITLE: &str = "title";
    pub const PRICE: &str = "price";
    pub const DESCRIPTION: &str = "description";
    pub const IMAGE: &str = "image";
    pub const SOLD_OUT: &str = "soldOut";
    pub const VARIANTS: &str = "variants";
    pub const NAME: &str = "name";

    pub const SUPPLIED: &str = "supplied";
    pub const TAKEN: &str = "taken";

    pub const PERCENT: &str = "percent";
    pub const AMOUNT: &str = "amount";
    pub const STARTS_AT: &str = "startsAt";
    pub const ENDS_AT: &str = "endsAt";
    pub const MAX_USES: &str = "maxUses";
    pub const MIN_SUBTOTAL: &str = "minSubtotal";
    pub const USES: &str = "uses";
    pub const DISABLED: &str = "disabled";

    pub const SHIPPING: &str = "shipping";
    pub const FREE_SHIPPING_FROM: &str = "freeShippingFrom";
    pub const TAX_PERCENT: &str = "taxPercent";
    pub const TAX_ADDED: &str = "taxAdded";
    pub const ASKS_ADDRESS: &str = "asksAddress";
    pub const TAKES_INVOICE: &str = "takesInvoice";
    pub const INVOICE_TEXT: &str = "invoiceText";
    pub const INVOICE_DAYS: &str = "invoiceDays";

    pub const STEP: &str = "step";
    pub const PAYMENT: &str = "payment";
    pub const KEY: &str = "key";
    pub const EMAIL: &str = "email";
    pub const CUSTOMER: &str = "customer";
    pub const ADDRESS: &str = "address";
    pub const NOTE: &str = "note";
    pub const TRACKING: &str = "tracking";
    pub const CURRENCY: &str = "currency";
    pub const LINES: &str = "lines";
    pub const ITEM: &str = "item";
    pub const QUANTITY: &str = "quantity";
    pub const SUBTOTAL: &str = "subtotal";
    pub const CODE: &str = "code";
    pub const DISCOUNT: &str = "discount";
    pub const TAX: &str = "tax";
    pub const TOTAL: &str = "total";
    pub const DUE_AT: &str = "dueAt";
    pub const PAID_AT: &str = "paidAt";
    pub const FULFILLED_AT: &str = "fulfilledAt";
    pub const ENDED_AT: &str = "endedAt";
    pub const RESTOCKED: &str = "restocked";
    pub const CARD: &str = "card";
    pub const SESSION: &str = "stripeSession";
    pub const PAYMENT_INTENT: &str = "stripePayment";
    pub const PROBLEM: &str = "problem";

    /// What an order says about a person.
    pub const PERSONAL: [&str; 5] = [EMAIL, CUSTOMER, ADDRESS, NOTE, TRACKING];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Products,
    Stock,
    Discounts,
    Settings,
    Orders,
}

/// A field's name and type, and a repeater's own fields.
#[derive(Clone, Copy, Debug)]
pub struct FieldSpec(pub &'static str, pub FieldType, pub &'static [FieldSpec]);

const fn plain(name: &'static str, kind: FieldType) -> FieldSpec {
    FieldSpec(name, kind, &[])
}

use field::*;

const VARIANT: &[FieldSpec] = &[plain(NAME, Text), plain(PRICE, Money), plain(SOLD_OUT, Boolean)];
const PRODUCT: &[FieldSpec] = &[
    plain(TITLE, Text),
    plain(PRICE, Money),
    plain(DESCRIPTION, Markdown),
    plain(IMAGE, Media),
    plain(SOLD_OUT, Boolean),
    FieldSpec(VARIANTS, Repeater, VARIANT),
];
const STOCK: &[FieldSpec] = &[plain(SUPPLIED, Number), plain(TAKEN, Number)];
const DISCOUNTS: &[FieldSpec] = &[
    plain(PERCENT, Number),
    plain(AMOUNT, Number),
    plain(STARTS_AT, DateTime),
    plain(ENDS_AT, DateTime),
    plain(MAX_USES, Number),
    plain(MIN_SUBTOTAL, Number),
    plain(USES, Number),
    plain(DISABLED, Boolean),
];
const SETTINGS: &[FieldSpec] = &[
    plain(SHIPPING, Number),
    plain(FREE_SHIPPING_FROM, Number),
    plain(TAX_PERCENT, Number),
    plain(TAX_ADDED, Boolean),
    plain(ASKS_ADDRESS, Boolean),
    plain(TAKES_INVOICE, Boolean),
    plain(INVOICE_TEXT, LongText),
    plain(INVOICE_DAYS, Number),
];
const LINE: &[FieldSpec] = &[plain(ITEM, Text), plain(TITLE, Text), plain(PRICE, Number), plain(QUANTITY, Number)];
// Amounts are numbers and not money, whose currency is its field's: an order keeps the one that it was placed in.
const ORDER: &[FieldSpec] = &[
    plain(STEP, Text),
    plain(PAYMENT, Text),
    plain(EMAIL, Email),
    plain(CUSTOMER, Text),
    plain(ADDRESS, LongText),
    plain(NOTE, LongText),
    plain(CURRENCY, Text),
    FieldSpec(LINES, Repeater, LINE),
    plain(SUBTOTAL, Number),
    plain(CODE, Text),
    plain(DISCOUNT, Number),
    plain(SHIPPING, Number),
    plain(TAX, Number),
    plain(TAX_ADDED, Boolean),
    plain(TOTAL, Number),
    plain(TRACKING, Text),
    plain(DUE_AT, DateTime),
    plain(PAID_AT, DateTime),
    plain(FULFILLED_AT, DateTime),
    plain(ENDED_AT, DateTime),
    plain(RESTOCKED, Boolean),
    plain(CARD, Text),
    plain(SESSION, Text),
    plain(PAYMENT_INTENT, Text),
    plain(PROBLEM, Text),
    plain(KEY, Text),
];

impl Part {
    pub const ALL: [Part; 5] = [Part::Products, Part::Stock, Part::Discounts, Part::Settings, Part::Orders];

    /// Its mark, and the slug that its collection gets if that is free.
    pub fn name(self) -> &'static str {
        match self {
            Part::Products => "products",
            Part::Stock => "stock",
            Part::Discounts => "discounts",
            Part::Settings => "shop-settings",
            Part::Orders => "orders",
        }
    }

    pub fn fields(self) -> &'static [FieldSpec] {
        match self {
            Part::Products => PRODUCT,
            Part::Stock => STOCK,
            Part::Discounts => DISCOUNTS,
            Part::Settings => SETTINGS,
            Part::Orders => ORDER,
        }
    }

    pub fn holds_records(self) -> bool {
        self != Part::Products
    }

    /// Its collection.
    pub fn find(self, site: &Site, version: Version) -> Option<&Document> {
        site.of_kind(version, DocumentKind::Collection).find(|collection| collection.shop_part() == Some(self))
    }

    /// The part that a collection is, or that an entry, a product included, belongs to.
    pub fn of(site: &Site, document: &Document) -> Option<Part> {
        document.shop_part().or_else(|| site.any(document.collection()?)?.shop_part())
    }
}
