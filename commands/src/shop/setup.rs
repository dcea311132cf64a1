//! The shop's collections, which its first command creates.

use daybook_domain::{
    DocumentKind, Properties, Refusal, Site, Value, Version,
    content::{Collection, FieldType},
    forms, page,
    shop::{Currency, FieldSpec, PART_KEY, Part, Shop, field},
};

use crate::{
    Decision,
    content::collections::{self, FieldChange, SetCollection},
};

/// The site with a shop in it. `currency` is for a new one.
pub(super) fn open(decision: &mut Decision<'_>, currency: Option<Currency>) -> Result<Site, Refusal> {
    if Shop::of(decision.site()).is_none() {
        for part in Part::ALL {
            create(decision, part, currency.unwrap_or(Currency::DEFAULT))?;
        }
        if currency.is_none() {
            let default = Currency::DEFAULT;
            decision.warn(format!("The shop is new and sells in {default}. commerce_update_settings changes that."));
        }
    }
    Ok(decision.site().clone())
}

fn create(decision: &mut Decision<'_>, part: Part, currency: Currency) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let all = || Version::ALL.into_iter().flat_map(|version| Collection::all(&site, version));
    let slug = free(part.name(), |slug| all().any(|other| other.slug() == slug) || forms::claims(&site, slug));
    let route = free("/shop", |route| all().any(|other| other.route_base() == Some(route)));
    let properties =
        Properties::from_iter([(page::key::SLUG, Value::text(&*slug)), (PART_KEY, Value::text(part.name()))]);
    decision.create(DocumentKind::Collection, properties)?;
    let label = match part {
        Part::Products => "Products",
        Part::Stock => "Stock",
        Part::Discounts => "Discounts",
        Part::Settings => "Shop settings",
        Part::Orders => "Orders",
    };
    let mut fields = changes(part.fields(), currency);
    if part == Part::Products {
        let is_required = |change: &&mut FieldChange| [field::TITLE, field::PRICE].contains(&&*change.name);
        fields.iter_mut().filter(is_required).for_each(|change| change.required = Some(true));
    }
    let collection = SetCollection {
        slug,
        label: Some(label.into()),
        route_base: Some(route).filter(|_| part == Part::Products),
        records: Some(part.holds_records()),
        fields,
        publish: Some(matches!(part, Part::Products | Part::Stock)),
        ..SetCollection::default()
    };
    collections::define(decision, collection).map(drop)
}

fn free(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    page::numbered_slugs(name).find(|name| !is_taken(name)).unwrap_or_default()
}

fn changes(specs: &[FieldSpec], currency: Currency) -> Vec<FieldChange> {
    let change = |FieldSpec(name, kind, inner): &FieldSpec| FieldChange {
        name: (*name).into(),
        kind: Some(*kind),
        label: (*name == field::SOLD_OUT).then(|| "Mark as sold out".into()),
        required: (*name == field::NAME).then_some(true),
        currency: (*kind == FieldType::Money).then(|| currency.to_string()),
        fields: (!inner.is_empty()).then(|| changes(inner, currency)),
        ..FieldChange::default()
    };
    specs.iter().map(change).collect()
}

/// The shop's currency is that of its live price field.
pub(super) fn set_currency(decision: &mut Decision<'_>, shop: &Shop<'_>, currency: Currency) -> Result<(), Refusal> {
    let price = FieldChange { name: field::PRICE.into(), currency: Some(currency.to_string()), ..Default::default() };
    let variants =
        FieldChange { name: field::VARIANTS.into(), fields: Some(vec![price.clone()]), ..Default::default() };
    let slug = Part::Products.find(shop.site, Version::Draft).map(|draft| draft.slug().to_owned()).unwrap_or_default();
    let change = SetCollection { slug, fields: vec![price, variants], publish: Some(true), ..Default::default() };
    collections::define(decision, change)?;
    decision.warn(format!("Amounts were not converted: what cost 10 {} now costs 10 {currency}.", shop.currency));
    Ok(())
}
