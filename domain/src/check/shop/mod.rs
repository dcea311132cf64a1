//! The shop's rules. Whatever decides the operations, an order costs what the live site says, takes only legal
//! steps, and moves stock and discount use by exactly its own amounts.

mod ledger;
mod orders;
mod schema;

use crate::{
    Capability, Change, Document, DocumentKind, Refusal, Site, TreeOperation, Value, Version,
    access::Rights,
    page,
    shop::{Discount, PART_KEY, Part, Shop, ShopSettings},
};

use super::touched_documents;

pub(super) use orders::{check_operation, order_draft};

/// The part of the shop that an operation works on, and whether that is the collection itself.
fn part_of(site: &Site, operation: &TreeOperation) -> Option<(Part, bool)> {
    if let Some(document) = site.any(operation.document) {
        return Some((Part::of(site, document)?, document.kind() == DocumentKind::Collection));
    }
    let Change::Create { kind, properties, .. } = &operation.change else { return None };
    if *kind == DocumentKind::Collection {
        let name = properties.get(PART_KEY).and_then(Value::as_str)?;
        return Some((Part::ALL.into_iter().find(|part| part.name() == name)?, true));
    }
    let collection = properties.get(page::key::COLLECTION)?.as_reference().filter(|_| *kind == DocumentKind::Entry)?;
    Some((site.any(collection)?.shop_part()?, false))
}

/// `None` where the rights for any entry decide.
pub(super) fn rights(site: &Site, operation: &TreeOperation, rights: &Rights) -> Option<Result<(), Refusal>> {
    let found = part_of(site, operation);
    let is_marked = match &operation.change {
        Change::Create { properties, .. } => {
            properties.get(PART_KEY).is_some() && found.is_none_or(|found| found == (Part::Products, false))
        }
        change => change.property().is_some_and(|(_, key)| key == PART_KEY),
    };
    if is_marked {
        return Some(Err(Refusal::invalid(
            "What is part of the shop stays so, and nothing else can become part of it.",
        )));
    }
    let (part, is_collection) = found?;
    let is_creation = matches!(operation.change, Change::Create { .. });
    match part {
        _ if rights.capabilities.has(Capability::CommerceManage) => Some(Ok(())),
        Part::Products if !(is_collection && is_creation) => None,
        _ => Some(Err(Refusal::lacks(Capability::CommerceManage, "Changing the shop"))),
    }
}

pub(super) fn check_outcome(
    before: &Site,
    after: &Site,
    operations: &[TreeOperation],
    rights: &Rights,
) -> Result<(), Refusal> {
    let mut touched: Vec<(Part, &Document)> = Vec::new();
    for id in touched_documents(operations) {
        let found = [after, before].into_iter().find_map(|site| {
            let document = site.any(id)?;
            Some((Part::of(site, document)?, document))
        });
        touched.extend(found);
    }
    if touched.is_empty() {
        return Ok(());
    }
    let (collections, entries): (Vec<_>, Vec<_>) =
        touched.into_iter().partition(|(_, document)| document.kind() == DocumentKind::Collection);
    collections.iter().try_for_each(|(part, collection)| schema::check(before, after, *part, collection.id()))?;
    let shop = Shop::of(after).ok_or_else(|| Refusal::invalid("The shop needs all of its collections."))?;
    let old = Shop::of(before);
    if old.as_ref().is_some_and(|old| old.currency != shop.currency) {
        rights.capabilities.require(Capability::CommerceManage, "Changing the shop's currency")?;
        check_amounts(&shop).map_err(|refusal| {
            refusal.hint("Nothing was saved. Amounts are not converted: first make each one fit the new currency.")
        })?;
    }
    for (part, document) in &entries {
        match part {
            Part::Products => check_product(old.as_ref(), &shop, document, rights)?,
            _ => check_record(before, &shop, *part, document)?,
        }
    }
    ledger::check(old.as_ref(), &shop, &entries)
}

fn check_product(old: Option<&Shop<'_>>, shop: &Shop<'_>, any: &Document, rights: &Rights) -> Result<(), Refusal> {
    let prices = |shop: &Shop<'_>, version| -> Result<Vec<_>, Refusal> {
        let Some(document) = shop.site.get(any.id(), version) else { return Ok(Vec::new()) };
        let product = shop.read_product(document)?;
        let variants = product.variants.iter().map(|variant| (Some(variant.id), variant.price));
        // A new variant counts even without a price of its own, since it has no limit on its stock.
        let mut all: Vec<_> = variants.chain(product.price.map(|price| (None, Some(price)))).collect();
        all.sort();
        Ok(all)
    };
    prices(shop, Version::Live)?;
    let now = prices(shop, Version::Draft)?;
    // A translation sells its source, so its own prices charge no one.
    let draft = shop.site.draft(any.id()).filter(|draft| draft.translation_of().is_none());
    let was_source = |old: &&Shop<'_>| old.site.draft(any.id()).is_some_and(|draft| draft.translation_of().is_none());
    let then = old.filter(was_source).and_then(|old| prices(old, Version::Draft).ok()).unwrap_or_default();
    if draft.is_some() && now != then {
        rights.capabilities.require(Capability::CommerceManage, "Setting a price, or adding or removing a variant")?;
    }
    Ok(())
}

fn check_record(before: &Site, shop: &Shop<'_>, part: Part, any: &Document) -> Result<(), Refusal> {
    let draft = shop.site.draft(any.id()).ok_or_else(never_deleted)?;
    if draft.shop_part() != Some(part) {
        return Err(Refusal::invalid("The shop's records are made by the commerce_ tools and by the checkout."));
    }
    let is_renamed = before.draft(any.id()).is_some_and(|old| old.slug() != draft.slug());
    if is_renamed || draft.root().get(page::key::LOCALE).is_some() {
        return Err(Refusal::invalid("A record of the shop keeps its slug, and has no locale."));
    }
    let is_copied = |version| shop.site.get(any.id(), version).is_some();
    if is_copied(Version::Scheduled) || part != Part::Stock && is_copied(Version::Live) {
        return Err(Refusal::invalid("The shop's records take effect at once, and are not published."));
    }
    match part {
        Part::Discounts => Discount::read(shop.record(part, draft), shop.currency).map(drop),
        Part::Settings if draft.slug() != ShopSettings::SLUG => {
            Err(Refusal::invalid("A shop has one set of settings."))
        }
        Part::Settings => shop.settings().map(drop),
        // Each of these is read by the ledger.
        Part::Orders | Part::Stock | Part::Products => Ok(()),
    }
}

fn never_deleted() -> Refusal {
    Refusal::conflict("The shop's records are kept, so that its totals stand.")
        .hint("Nothing was deleted. Cancel an order, erase its customer with audit_erase, or disable a discount.")
}

/// Every amount that will still be charged.
fn check_amounts(shop: &Shop<'_>) -> Result<(), Refusal> {
    let all = |part, version| {
        shop.collection(part).entry_ids(shop.site, version).filter_map(move |id| shop.site.get(id, version))
    };
    for product in Version::ALL.into_iter().flat_map(|version| all(Part::Products, version)) {
        shop.read_product(product)?;
    }
    for discount in all(Part::Discounts, Version::Draft) {
        Discount::read(shop.record(Part::Discounts, discount), shop.currency)
            .map_err(|refusal| refusal.within(format_args!("In the code {}", discount.slug().to_uppercase())))?;
    }
    shop.settings().map(drop)
}
