//! What some items cost now. The cart shows this, an order stores it, and the check works it out again.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Item, Money, Shop};
use crate::{Refusal, Version};

pub const MAX_LINES: usize = 50;
pub const MAX_QUANTITY: u32 = 9_999;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub item: Item,
    /// With the name of its variant.
    pub title: String,
    /// Of one.
    pub price: Money,
    pub quantity: u32,
}

impl Line {
    pub fn amount(&self) -> Result<Money, Refusal> {
        self.price.times(self.quantity)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub subtotal: Money,
    #[serde(rename = "discountCode", skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    pub discount: Money,
    pub shipping: Money,
    pub tax: Money,
    /// Otherwise the other amounts include it.
    pub tax_added: bool,
    pub total: Money,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quote {
    pub lines: Vec<Line>,
    pub totals: Totals,
}

impl Shop<'_> {
    /// One line at its live price, whether or not it is in stock.
    pub fn line(&self, item: Item, quantity: u32) -> Result<Line, Refusal> {
        if !(1..=MAX_QUANTITY).contains(&quantity) {
            return Err(Refusal::invalid(format!("A quantity is from 1 to {MAX_QUANTITY}, not {quantity}.")));
        }
        let product = self.for_sale(item.product)?;
        if self.is_translation(item.product) {
            return Err(Refusal::conflict(format!(
                "“{}” is a translation of something that is not for sale.",
                product.title
            )));
        }
        let variant = product.variant(item);
        let price = variant.and_then(|variant| variant.price).or(product.price);
        let Some(price) = price.filter(|_| product.items().contains(&item)) else {
            return Err(Refusal::conflict(format!("That variant of “{}” is not for sale.", product.title)));
        };
        let title = variant.map_or_else(|| product.title.clone(), |it| format!("{}, {}", product.title, it.name));
        Ok(Line { item, title, price, quantity })
    }

    /// How many can be ordered, if there is a limit.
    pub fn available(&self, item: Item) -> Option<u64> {
        let is_marked = self.for_sale(item.product).is_ok_and(|product| {
            product.is_marked_sold_out || product.variant(item).is_some_and(|variant| variant.is_marked_sold_out)
        });
        if is_marked { Some(0) } else { self.stock(item, Version::Draft).left() }
    }

    pub fn check_available(&self, line: &Line) -> Result<(), Refusal> {
        let message = match self.available(line.item).filter(|left| *left < line.quantity.into()) {
            None => return Ok(()),
            Some(0) => format!("“{}” is out of stock.", line.title),
            Some(left) => format!("“{}” has only {left} left in stock.", line.title),
        };
        Err(Refusal::conflict(message).hint("Nothing was ordered."))
    }

    /// The discount comes off the items, shipping is added to what is left, and tax is on the sum of the two.
    pub fn totals(&self, lines: &[Line], code: Option<&str>, now: Timestamp) -> Result<Totals, Refusal> {
        let (settings, zero) = (self.settings()?, self.currency.zero());
        let subtotal = lines.iter().try_fold(zero, |sum, line| sum.plus(line.amount()?))?;
        let used = code.map(|code| self.discount(code)).transpose()?;
        let discount = used.as_ref().map_or(Ok(zero), |used| used.off(subtotal, now))?;
        let goods = subtotal.less(discount);
        let ships_free = settings.free_shipping_from.is_some_and(|least| goods >= least);
        let shipping = settings.shipping.filter(|_| !ships_free).unwrap_or(zero);
        let (taxed, tax_added) = (goods.plus(shipping)?, settings.tax_added);
        let tax = settings
            .tax_percent
            .map_or(zero, |rate| if tax_added { taxed.percent(rate) } else { taxed.included(rate) });
        let total = if tax_added { taxed.plus(tax)? } else { taxed };
        Ok(Totals { subtotal, code: used.map(|used| used.code), discount, shipping, tax, tax_added, total })
    }

    /// An order that could be placed now. An item that is named twice makes one line.
    pub fn quote(&self, wanted: &[(Item, u32)], code: Option<&str>, now: Timestamp) -> Result<Quote, Refusal> {
        match wanted.len() {
            0 => return Err(Refusal::invalid("An order needs at least one item.")),
            count if count > MAX_LINES => {
                return Err(Refusal::too_large(format!("An order is limited to {MAX_LINES} different items.")));
            }
            _ => {}
        }
        let mut lines: Vec<Line> = Vec::new();
        for (item, quantity) in wanted {
            let line = self.line(*item, *quantity)?;
            match lines.iter_mut().find(|known| known.item == *item) {
                Some(known) => *known = self.line(*item, known.quantity + quantity)?,
                None => lines.push(line),
            }
        }
        lines.iter().try_for_each(|line| self.check_available(line))?;
        Ok(Quote { totals: self.totals(&lines, code, now)?, lines })
    }
}
