//! What a site gets until it has pages of its own for its products.

use daybook_domain::{
    DocumentId, Refusal, Version,
    shop::{MAX_QUANTITY, Money, Part, Product, Shop, field},
};
use serde_json::{Value as Json, json};

use super::{Wording, appearance, fill, page};
use crate::{
    entries::{Entries, Filter, Query, Scope, Sort},
    routes::Supplied,
};

const PAGE_SIZE: usize = 48;

/// The one price, or the lowest.
fn price(wording: &Wording, product: &Product) -> Option<String> {
    let of_item = |item| product.variant(item).and_then(|variant| variant.price).or(product.price);
    let prices: Vec<Money> = product.items().into_iter().filter_map(of_item).collect();
    let (lowest, highest) = prices.iter().min().zip(prices.iter().max())?;
    Some(format!("{}{}", if lowest == highest { "" } else { "From " }, wording.money(*lowest)))
}

pub fn catalogue(shop: &Shop<'_>, entries: &Entries, cursor: Option<String>) -> Result<Supplied, Refusal> {
    let (filters, sort) = (vec![Filter::locale(None)], Sort::list(field::TITLE));
    let query = Query { filters, sort, limit: PAGE_SIZE, cursor, ..Query::default() };
    let found = entries.query(Scope::public(shop.site, Version::Live), shop.collection(Part::Products), &query)?;
    let wording = Wording::of(shop.site);
    let card = |product: Product| {
        let (price, is_sold_out) = (price(&wording, &product), shop.is_sold_out(&product, None));
        json!({ "title": product.title, "price": price, "soldOut": is_sold_out, "product": appearance(shop, product.id) })
    };
    let cards: Vec<Json> = found.entries.iter().filter_map(|entry| shop.for_sale(entry.id()).ok()).map(card).collect();
    Ok(page("Shop", "catalogue.html", &json!({ "cards": cards, "next": found.next }), None))
}

/// The price of one version of a product, and the form that puts it into the cart.
pub(crate) fn buy_form(shop: &Shop<'_>, id: DocumentId, version: Version) -> Option<String> {
    let (product, wording) = (shop.read_product(shop.site.get(id, version)?).ok()?, Wording::of(shop.site));
    let differ = product.variants.iter().any(|variant| variant.price.is_some());
    let variants = product.variants.iter().map(|variant| {
        let price = variant.price.or(product.price).filter(|_| differ).map(|price| wording.money(price));
        json!({ "id": variant.id, "name": variant.name, "price": price, "soldOut": shop.is_sold_out(&product, Some(variant.id)) })
    });
    let values = json!({
        "id": id,
        "price": price(&wording, &product),
        "soldOut": shop.is_sold_out(&product, None),
        "variants": variants.collect::<Vec<_>>(),
        "most": MAX_QUANTITY,
    });
    Some(fill("buy.html", &values, None))
}
