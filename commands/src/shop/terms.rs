//! The terms of sale: discount codes and the shop's settings.

use daybook_domain::{
    Refusal,
    shop::{Currency, Discount, Part, Shop, ShopSettings, Written, field},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{records, setup};
use crate::{Decision, content::values};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetDiscount {
    pub code: String,
    #[schemars(with = "Option<String>")]
    pub percent: Option<Json>,
    #[schemars(with = "Option<String>")]
    pub amount: Option<Json>,
    pub starts_at: Option<String>,
    pub ends_at: Option<String>,
    #[schemars(with = "Option<String>")]
    pub max_uses: Option<Json>,
    #[schemars(with = "Option<String>")]
    pub min_subtotal: Option<Json>,
    pub disabled: Option<bool>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DiscountSet {
    pub code: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateSettings {
    pub currency: Option<String>,
    #[schemars(with = "Option<String>")]
    pub shipping: Option<Json>,
    #[schemars(with = "Option<String>")]
    pub free_shipping_from: Option<Json>,
    #[schemars(with = "Option<String>")]
    pub tax_percent: Option<Json>,
    pub tax_added: Option<bool>,
    pub asks_address: Option<bool>,
    pub takes_invoice: Option<bool>,
    pub invoice_text: Option<String>,
    #[schemars(with = "Option<String>")]
    pub invoice_days: Option<Json>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SettingsUpdated {
    pub settings: ShopSettings,
}

pub fn set_discount(decision: &mut Decision<'_>, input: SetDiscount) -> Result<DiscountSet, Refusal> {
    let slug = Discount::slug(&input.code)?;
    let site = setup::open(decision, None)?;
    // Giving one sort of reduction replaces the other.
    let replaced = |own: &Option<Json>, other: &Option<Json>| {
        own.clone().or_else(|| other.as_ref().filter(|other| **other != "").map(|_| Json::Null))
    };
    let given = [
        (field::PERCENT, replaced(&input.percent, &input.amount)),
        (field::AMOUNT, replaced(&input.amount, &input.percent)),
        (field::STARTS_AT, input.starts_at.map(Json::from)),
        (field::ENDS_AT, input.ends_at.map(Json::from)),
        (field::MAX_USES, input.max_uses),
        (field::MIN_SUBTOTAL, input.min_subtotal),
        (field::DISABLED, input.disabled.map(Json::from)),
    ];
    let values = parse(decision, &Shop::require(&site)?, Part::Discounts, given)?;
    records::save(decision, Part::Discounts, &slug, values)?;
    decision.summarize("Saved a discount code");
    Ok(DiscountSet { code: slug.to_ascii_uppercase() })
}

pub fn update_settings(decision: &mut Decision<'_>, input: UpdateSettings) -> Result<SettingsUpdated, Refusal> {
    let currency: Option<Currency> = input.currency.as_deref().map(str::parse).transpose()?;
    let site = setup::open(decision, currency)?;
    let shop = Shop::require(&site)?;
    if let Some(currency) = currency.filter(|currency| *currency != shop.currency) {
        setup::set_currency(decision, &shop, currency)?;
    }
    let given = [
        (field::SHIPPING, input.shipping),
        (field::FREE_SHIPPING_FROM, input.free_shipping_from),
        (field::TAX_PERCENT, input.tax_percent),
        (field::TAX_ADDED, input.tax_added.map(Json::from)),
        (field::ASKS_ADDRESS, input.asks_address.map(Json::from)),
        (field::TAKES_INVOICE, input.takes_invoice.map(Json::from)),
        (field::INVOICE_TEXT, input.invoice_text.map(Json::from)),
        (field::INVOICE_DAYS, input.invoice_days),
    ];
    let values = parse(decision, &shop, Part::Settings, given)?;
    records::save(decision, Part::Settings, ShopSettings::SLUG, values)?;
    decision.summarize("Changed the shop's settings");
    Ok(SettingsUpdated { settings: Shop::require(decision.site())?.settings()? })
}

/// The values that were given, each read by the type of its field. An empty one clears it.
fn parse<const N: usize>(
    decision: &mut Decision<'_>,
    shop: &Shop<'_>,
    part: Part,
    given: [(&'static str, Option<Json>); N],
) -> Result<Written, Refusal> {
    let known = given.into_iter().filter_map(|(name, json)| Some((name, shop.collection(part).field(name)?, json?)));
    known.map(|(name, field, json)| Ok((name, values::parse(decision, field, &json, None)?))).collect()
}
