//! Products, their variants, and how many of each are left.

use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer};

use super::{Money, Part, Record, Shop, field};
use crate::{Document, DocumentId, NodeId, Refusal, Version, excerpt};

/// What can be bought: a product, or one variant of it. As text it is also the slug of its stock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub product: DocumentId,
    pub variant: Option<NodeId>,
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.product.to_string().to_lowercase())?;
        self.variant.map_or(Ok(()), |variant| write!(f, "-{variant}"))
    }
}

impl FromStr for Item {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Item, Refusal> {
        let (product, variant) = text.split_once('-').map_or((text, None), |(product, rest)| (product, Some(rest)));
        let ids = product.to_uppercase().parse().ok().zip(variant.map(str::parse).transpose().ok());
        let (product, variant) = ids.ok_or_else(|| no_product(text))?;
        Ok(Item { product, variant })
    }
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    pub id: DocumentId,
    pub title: String,
    /// Only a draft can be without one.
    pub price: Option<Money>,
    /// By hand, whatever its stock.
    pub is_marked_sold_out: bool,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub id: NodeId,
    pub name: String,
    /// Without one, it costs what its product does.
    pub price: Option<Money>,
    pub is_marked_sold_out: bool,
}

impl Product {
    /// Each variant, or else the product itself.
    pub fn items(&self) -> Vec<Item> {
        let variants = self.variants.iter().map(|variant| Some(variant.id));
        let all = variants.chain(self.variants.is_empty().then_some(None));
        all.map(|variant| Item { product: self.id, variant }).collect()
    }

    /// The variant that a caller named by its id or its name.
    pub fn item(&self, variant: Option<&str>) -> Result<Item, Refusal> {
        let names = || self.variants.iter().map(|variant| variant.name.as_str());
        let variant = match variant.map(str::trim).filter(|name| !name.is_empty()) {
            None if self.variants.is_empty() => None,
            None => {
                let all = names().collect::<Vec<_>>().join(", ");
                return Err(Refusal::invalid(format!("Choose a variant of “{}”: {all}.", self.title)));
            }
            Some(name) => {
                let is_named = |it: &&Variant| it.id.to_string() == name || it.name.eq_ignore_ascii_case(name);
                Some(self.variants.iter().find(is_named).ok_or_else(|| Refusal::unknown("variant", name, names()))?.id)
            }
        };
        Ok(Item { product: self.id, variant })
    }

    pub fn variant(&self, item: Item) -> Option<&Variant> {
        self.variants.iter().find(|variant| Some(variant.id) == item.variant)
    }
}

/// Both counts only say how many there have ever been, so the owner and the orders never write the same one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stock {
    /// `None` if the item is not counted.
    pub supplied: Option<u64>,
    /// By the orders that have not given theirs back.
    pub taken: u64,
}

impl Stock {
    pub fn read(record: Record<'_>) -> Result<Stock, Refusal> {
        Ok(Stock { supplied: record.count(field::SUPPLIED)?, taken: record.count(field::TAKEN)?.unwrap_or_default() })
    }

    pub fn left(self) -> Option<u64> {
        self.supplied.map(|supplied| supplied.saturating_sub(self.taken))
    }

    pub fn is_sold_out(self) -> bool {
        self.left() == Some(0)
    }
}

impl<'a> Shop<'a> {
    /// Any version of a product, in the shop's currency.
    pub fn read_product(&self, document: &'a Document) -> Result<Product, Refusal> {
        let record = self.record(Part::Products, document);
        let price = |record: Record<'_>| {
            let within = |refusal: Refusal| refusal.within(format_args!("In “{}”", document.title()));
            record.money(field::PRICE, self.currency).map_err(within)
        };
        let is_marked = |record: Record<'_>| record.flag(field::SOLD_OUT) == Some(true);
        let variant = |row: Record<'_>| {
            let (id, name) = (row.row.node.id(), row.text(field::NAME).unwrap_or_default());
            Ok(Variant { id, name, price: price(row)?, is_marked_sold_out: is_marked(row) })
        };
        Ok(Product {
            id: document.id(),
            title: document.title().to_owned(),
            price: price(record)?,
            is_marked_sold_out: is_marked(record),
            variants: record.rows(field::VARIANTS).map(variant).collect::<Result<_, Refusal>>()?,
        })
    }

    /// The product that a caller named by its id or its slug, in any version.
    pub fn find_product(&self, name: &str) -> Result<DocumentId, Refusal> {
        let products = self.collection(Part::Products);
        let by_slug = |version| Some(products.entry(self.site, version, None, name)?.id());
        let id = name.parse().ok().or_else(|| [Version::Live, Version::Draft].into_iter().find_map(by_slug));
        let is_product = |id: &DocumentId| self.site.any(*id).and_then(Document::collection) == Some(products.id());
        id.filter(is_product).ok_or_else(|| no_product(name))
    }

    /// The live version, which alone can be bought.
    pub fn for_sale(&self, id: DocumentId) -> Result<Product, Refusal> {
        self.find_product(&id.to_string())?;
        let live = self.site.get(id, Version::Live).ok_or_else(|| {
            Refusal::conflict("That product is not for sale, because it is not published.")
                .hint("Nothing was ordered. commerce_set_product with the status `published` puts it on sale.")
        })?;
        self.read_product(live)
    }

    /// What a buyer's choice stands for. A translation sells its source, whose variants it has in the same order.
    pub fn choose(&self, product: &str, variant: Option<&str>) -> Result<Item, Refusal> {
        let named = self.for_sale(self.find_product(product)?)?;
        Ok(self.sold_as(named.item(variant)?))
    }

    fn sold_as(&self, item: Item) -> Item {
        let in_source = || {
            let source = self.for_sale(self.site.get(item.product, Version::Live)?.translation_of()?).ok()?;
            let position = self.for_sale(item.product).ok()?.items().iter().position(|own| *own == item)?;
            source.items().get(position).copied()
        };
        in_source().unwrap_or(item)
    }

    pub(super) fn is_translation(&self, id: DocumentId) -> bool {
        self.site.get(id, Version::Live).is_some_and(|live| live.translation_of().is_some())
    }

    pub fn stock_record(&self, item: Item, version: Version) -> Option<Record<'_>> {
        self.named(Part::Stock, version, &item.to_string())
    }

    /// The draft is the count. The live version is published only as an item sells out or comes back.
    pub fn stock(&self, item: Item, version: Version) -> Stock {
        self.stock_record(item, version).and_then(|record| Stock::read(record).ok()).unwrap_or_default()
    }

    /// As the public may know it, of one variant or of a whole product.
    pub fn is_sold_out(&self, product: &Product, variant: Option<NodeId>) -> bool {
        let is_gone = |item: Item| {
            product.variant(item).is_some_and(|variant| variant.is_marked_sold_out)
                || self.stock(self.sold_as(item), Version::Live).is_sold_out()
        };
        let mut asked = product.items().into_iter().filter(|item| variant.is_none() || item.variant == variant);
        product.is_marked_sold_out || asked.all(is_gone)
    }
}

fn no_product(name: &str) -> Refusal {
    Refusal::not_found(format!("There is no product `{}`.", excerpt(name, 60)))
        .hint("commerce_get_shop lists the products with their ids.")
}
