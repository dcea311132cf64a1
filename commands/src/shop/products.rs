//! Saving a product together with its stock.

use daybook_domain::{
    DocumentId, Refusal, Status, Version,
    content::MAX_LIST_ITEMS,
    shop::{Item, Part, Product, Shop, field},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::{records, setup};
use crate::{
    Decision,
    content::{
        entries::{self, CreateEntry, SetFields},
        status::{self, SetStatus, Wanted},
    },
};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetProduct {
    pub product_id: Option<String>,
    pub title: Option<String>,
    #[schemars(with = "Option<String>")]
    pub price: Option<Json>,
    /// How many are left now; -1: unlimited.
    pub stock: Option<i32>,
    pub status: Option<ProductStatus>,
    /// description (Markdown), image, slug, soldOut…
    #[serde(default)]
    pub fields: Map<String, Json>,
    /// The whole list, matched by id or name.
    pub variants: Option<Vec<SetVariant>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ProductStatus {
    Draft,
    Published,
    Unpublished,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetVariant {
    pub id: Option<String>,
    pub name: String,
    #[schemars(with = "Option<String>")]
    pub price: Option<Json>,
    pub stock: Option<i32>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProductSet {
    pub product_id: DocumentId,
    pub slug: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

pub fn set(decision: &mut Decision<'_>, input: SetProduct) -> Result<ProductSet, Refusal> {
    let site = setup::open(decision, None)?;
    let shop = Shop::require(&site)?;
    let existing = input.product_id.as_deref().map(|name| shop.find_product(name)).transpose()?;
    let mut fields = input.fields;
    fields.extend(input.title.map(|title| (field::TITLE.into(), title.into())));
    fields.extend(input.price.map(|price| (field::PRICE.into(), price)));
    if let Some(variants) = &input.variants {
        let old = existing.map(|id| draft(&shop, id)).transpose()?;
        let rows = rows(variants, old.as_ref())?;
        // Rows that all lack ids would take the places, and so the stock, of the old ones.
        if let Some(id) = existing.filter(|_| rows.iter().all(|row| row.get("id").is_none())) {
            let unset = vec![field::VARIANTS.into()];
            entries::set_fields(decision, SetFields { document_id: id.to_string(), unset, ..Default::default() })?;
        }
        fields.insert(field::VARIANTS.into(), rows.into());
    }
    let id = match existing {
        Some(id) if fields.is_empty() => id,
        Some(id) => {
            entries::set_fields(decision, SetFields { document_id: id.to_string(), fields, ..Default::default() })?;
            id
        }
        None => {
            let collection = shop.collection(Part::Products).id().to_string();
            entries::create(decision, CreateEntry { collection, fields, ..Default::default() })?.document_id
        }
    };

    let site = decision.site().clone();
    let shop = Shop::require(&site)?;
    let product = draft(&shop, id)?;
    if input.stock.is_some() && !product.variants.is_empty() {
        return Err(Refusal::invalid("A product with variants has its `stock` in each variant."));
    }
    let counts = input.variants.iter().flatten().map(|variant| variant.stock).chain([input.stock]);
    for (item, left) in product.items().into_iter().zip(counts) {
        left.map_or(Ok(()), |left| set_stock(decision, &shop, item, left))?;
    }
    let is_live = site.get(id, Version::Live).is_some();
    let has_changes = site.versions(id).is_some_and(|versions| versions.status() != Status::Published);
    let wanted = match input.status {
        Some(ProductStatus::Published) => has_changes.then_some(Wanted::Published),
        Some(ProductStatus::Unpublished) => is_live.then_some(Wanted::Unpublished),
        Some(ProductStatus::Draft) if is_live => {
            decision.warn("The published version stays on sale. The status `unpublished` takes it off.");
            None
        }
        None if has_changes && (is_live || existing.is_none()) => {
            decision.warn(match is_live {
                true => "Buyers still get the published price and text. The status `published` changes that.",
                false => "The product is a draft. The status `published` puts it on sale.",
            });
            None
        }
        Some(ProductStatus::Draft) | None => None,
    };
    if let Some(status) = wanted {
        status::set(decision, SetStatus { document_id: id.to_string(), status, scheduled_at: None })?;
    }
    let saved = entries::saved(decision, id)?;
    Ok(ProductSet { product_id: id, slug: saved.slug, status: saved.status, url: saved.url })
}

/// A product whose draft was restored away is still on sale, and its stock can still be set.
fn draft(shop: &Shop<'_>, id: DocumentId) -> Result<Product, Refusal> {
    shop.site.draft(id).map_or_else(|| shop.for_sale(id), |draft| shop.read_product(draft))
}

fn rows(variants: &[SetVariant], old: Option<&Product>) -> Result<Vec<Json>, Refusal> {
    if variants.len() > MAX_LIST_ITEMS {
        return Err(Refusal::too_large(format!("A product is limited to {MAX_LIST_ITEMS} variants.")));
    }
    let row = |(index, variant): (usize, &SetVariant)| {
        let name = variant.name.trim();
        if variants[..index].iter().any(|earlier| earlier.name.trim().eq_ignore_ascii_case(name)) {
            return Err(Refusal::invalid(format!("Two variants are named “{}”.", daybook_domain::excerpt(name, 60))));
        }
        let known = |old: &Product| match &variant.id {
            Some(id) => old.item(Some(id)).map(|item| item.variant),
            None => Ok(old.item(Some(name)).ok().and_then(|item| item.variant)),
        };
        let mut row = Map::from_iter([(field::NAME.into(), name.into())]);
        row.extend(old.map(known).transpose()?.flatten().map(|id| ("id".into(), id.to_string().into())));
        row.extend(variant.price.clone().map(|price| (field::PRICE.into(), price)));
        Ok(row.into())
    };
    variants.iter().enumerate().map(row).collect()
}

fn set_stock(decision: &mut Decision<'_>, shop: &Shop<'_>, item: Item, left: i32) -> Result<(), Refusal> {
    let stock = shop.stock(item, Version::Draft);
    let supplied = match u64::try_from(left) {
        Ok(left) => Some(stock.taken + left),
        Err(_) if left == -1 => None,
        Err(_) => return Err(Refusal::invalid("`stock` cannot go below zero. Only -1 is allowed, for unlimited.")),
    };
    if supplied == stock.supplied {
        return Ok(());
    }
    let changed = shop.stock_record(item, Version::Draft).map(|record| record.row.document.changed().seq);
    if changed.zip(decision.seen_up_to()).is_some_and(|(changed, base)| changed > base) {
        let now = stock.left().map_or_else(|| "unlimited".to_owned(), |left| left.to_string());
        return Err(Refusal::conflict(format!("The stock has changed since you read it, and is now {now}."))
            .hint("Nothing was saved. Read it again, then set it."));
    }
    if decision.operations().is_empty() {
        decision.summarize("Changed the stock of a product");
    }
    records::write_stock(decision, item, vec![(field::SUPPLIED, supplied.and_then(records::count))])
}
