//! Discount codes.

use jiff::Timestamp;

use super::{Currency, Money, Part, Percent, Record, Shop, field};
use crate::{Refusal, Version, excerpt};

const CODE_CHARS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Percent(Percent),
    Amount(Money),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Discount {
    /// In capitals.
    pub code: String,
    pub reduction: Reduction,
    pub starts_at: Option<Timestamp>,
    pub ends_at: Option<Timestamp>,
    pub max_uses: Option<u64>,
    pub min_subtotal: Option<Money>,
    /// By the orders that were not cancelled.
    pub uses: u64,
    pub is_disabled: bool,
}

impl Discount {
    /// The slug of a code's record.
    pub fn slug(code: &str) -> Result<String, Refusal> {
        let code = code.trim();
        let is_plain = code.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        if is_plain && (1..=CODE_CHARS).contains(&code.len()) {
            return Ok(code.to_ascii_lowercase());
        }
        Err(Refusal::invalid(format!("A code is up to {CODE_CHARS} letters, digits, `-` and `_`.")))
    }

    pub fn read(record: Record<'_>, currency: Currency) -> Result<Discount, Refusal> {
        let reduction = match (record.percent(field::PERCENT)?, record.money(field::AMOUNT, currency)?) {
            (Some(rate), None) => Reduction::Percent(rate),
            (None, Some(amount)) => Reduction::Amount(amount),
            _ => return Err(Refusal::invalid("A discount has either a `percent` or an `amount`.")),
        };
        let (starts_at, ends_at) = (record.time(field::STARTS_AT), record.time(field::ENDS_AT));
        if starts_at.zip(ends_at).is_some_and(|(start, end)| start >= end) {
            return Err(Refusal::invalid("`endsAt` must be after `startsAt`."));
        }
        Ok(Discount {
            code: record.row.document.slug().to_ascii_uppercase(),
            reduction,
            starts_at,
            ends_at,
            max_uses: record.count(field::MAX_USES)?,
            min_subtotal: record.money(field::MIN_SUBTOTAL, currency)?,
            uses: record.count(field::USES)?.unwrap_or_default(),
            is_disabled: record.flag(field::DISABLED) == Some(true),
        })
    }

    /// Completes "The code …", if no order can use it now.
    pub fn why_closed(&self, now: Timestamp) -> Option<&'static str> {
        if self.is_disabled {
            Some("is no longer valid")
        } else if self.starts_at.is_some_and(|start| now < start) {
            Some("is not valid yet")
        } else if self.ends_at.is_some_and(|end| now >= end) {
            Some("has expired")
        } else {
            self.max_uses.filter(|most| self.uses >= *most).map(|_| "has been used up")
        }
    }

    /// What it takes off a subtotal, which is at most all of it.
    pub fn off(&self, subtotal: Money, now: Timestamp) -> Result<Money, Refusal> {
        let too_little = self.min_subtotal.filter(|least| subtotal < *least);
        let too_little = too_little.map(|least| format!("needs an order of at least {least} {}", least.currency));
        if let Some(why) = self.why_closed(now).or(too_little.as_deref()) {
            return Err(Refusal::conflict(format!("The code {} {why}.", self.code)).hint("Nothing was ordered."));
        }
        Ok(match self.reduction {
            Reduction::Percent(rate) => subtotal.percent(rate),
            Reduction::Amount(amount) => amount.min(subtotal),
        })
    }
}

impl Shop<'_> {
    pub fn discount_record(&self, code: &str) -> Option<Record<'_>> {
        self.named(Part::Discounts, Version::Draft, &Discount::slug(code).ok()?)
    }

    /// The refusal suggests no other code, since a visitor reads it.
    pub fn discount(&self, code: &str) -> Result<Discount, Refusal> {
        let unknown = || Refusal::not_found(format!("There is no discount code “{}”.", excerpt(code, CODE_CHARS)));
        Discount::read(self.discount_record(code).ok_or_else(unknown)?, self.currency)
    }
}
