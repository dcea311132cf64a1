//! How the shop charges and is paid.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Currency, Money, Part, Percent, Record, Shop, field};
use crate::{Refusal, Version};

const INVOICE_DAYS: std::ops::RangeInclusive<u64> = 1..=365;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShopSettings {
    pub currency: Currency,
    pub shipping: Option<Money>,
    pub free_shipping_from: Option<Money>,
    pub tax_percent: Option<Percent>,
    /// Otherwise prices include it.
    pub tax_added: bool,
    pub asks_address: bool,
    pub takes_invoice: bool,
    pub invoice_text: Option<String>,
    /// After these, an unpaid order from the checkout is cancelled.
    pub invoice_days: Option<u64>,
}

impl ShopSettings {
    /// That of their one record.
    pub const SLUG: &str = "settings";

    pub fn unset(currency: Currency) -> ShopSettings {
        let (shipping, free_shipping_from, tax_percent, invoice_text, invoice_days) = Default::default();
        let (tax_added, asks_address, takes_invoice) = (false, true, true);
        ShopSettings {
            currency,
            shipping,
            free_shipping_from,
            tax_percent,
            tax_added,
            asks_address,
            takes_invoice,
            invoice_text,
            invoice_days,
        }
    }
}

impl Shop<'_> {
    pub fn settings_record(&self) -> Option<Record<'_>> {
        self.named(Part::Settings, Version::Draft, ShopSettings::SLUG)
    }

    pub fn settings(&self) -> Result<ShopSettings, Refusal> {
        let (currency, unset) = (self.currency, ShopSettings::unset(self.currency));
        let Some(record) = self.settings_record() else { return Ok(unset) };
        let invoice_days = record.count(field::INVOICE_DAYS)?;
        if invoice_days.is_some_and(|days| !INVOICE_DAYS.contains(&days)) {
            return Err(Refusal::invalid("`invoiceDays` is from 1 to 365, or empty for no limit."));
        }
        Ok(ShopSettings {
            currency,
            shipping: record.money(field::SHIPPING, currency)?,
            free_shipping_from: record.money(field::FREE_SHIPPING_FROM, currency)?,
            tax_percent: record.percent(field::TAX_PERCENT)?,
            tax_added: record.flag(field::TAX_ADDED).unwrap_or(unset.tax_added),
            asks_address: record.flag(field::ASKS_ADDRESS).unwrap_or(unset.asks_address),
            takes_invoice: record.flag(field::TAKES_INVOICE).unwrap_or(unset.takes_invoice),
            invoice_text: record.text(field::INVOICE_TEXT),
            invoice_days,
        })
    }
}
