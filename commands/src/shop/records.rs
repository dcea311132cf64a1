//! Writing the shop's records by the names of their fields.

use daybook_domain::{
    Change, DocumentId, DocumentKind, NewNode, NodeKind, Properties, Refusal, Slot, Value, Version,
    content::{Field, key},
    diff_properties, page,
    shop::{Item, PART_KEY, Part, Shop, Written, field},
};

use crate::Decision;

fn fill(properties: &mut Properties, fields: &[Field<'_>], values: Written) {
    for (name, value) in values {
        if let Some(field) = fields.iter().find(|field| field.name == name) {
            properties.put(&field.key, value);
        }
    }
}

/// `lines` are an order's.
pub(super) fn create(
    decision: &mut Decision<'_>,
    shop: &Shop<'_>,
    (part, id, slug): (Part, DocumentId, &str),
    values: Written,
    lines: Vec<Written>,
) -> Result<(), Refusal> {
    let (collection, root) = (shop.collection(part), decision.new_node_id());
    let mut properties = Properties::from_iter([
        (page::key::COLLECTION, Value::Reference(collection.id())),
        (page::key::SLUG, Value::text(slug)),
        (key::RECORDS, Value::Boolean(true)),
        (PART_KEY, Value::text(part.name())),
    ]);
    fill(&mut properties, &collection.fields, values);
    decision.apply(id, Change::Create { kind: DocumentKind::Entry, root, properties })?;
    let Some(repeater) = collection.field(field::LINES) else { return Ok(()) };
    let row = |values| {
        let mut properties = Properties::from_iter([(key::ROW_OF, Value::Text(repeater.key.clone()))]);
        fill(&mut properties, &repeater.fields, values);
        NewNode { id: decision.new_node_id(), parent: root, kind: NodeKind::Row, properties }
    };
    let nodes = lines.into_iter().map(row).collect();
    decision.apply(id, Change::Insert { slot: Slot { parent: root, after: None }, nodes })
}

/// Creates the record of this slug, or changes the values named.
pub(super) fn save(decision: &mut Decision<'_>, part: Part, slug: &str, values: Written) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let shop = Shop::require(&site)?;
    let collection = shop.collection(part);
    match collection.entry(&site, Version::Draft, None, slug) {
        Some(entry) => {
            decision.edit_properties(entry.document.root().id(), |old| fill(old, &collection.fields, values))
        }
        None => create(decision, &shop, (part, decision.new_id(), slug), values, Vec::new()),
    }
}

/// The same for values that follow from the current ones, such as a count or a step. They overwrite no one's work.
pub(super) fn advance(decision: &mut Decision<'_>, part: Part, slug: &str, values: Written) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let shop = Shop::require(&site)?;
    let collection = shop.collection(part);
    let Some(entry) = collection.entry(&site, Version::Draft, None, slug) else {
        return save(decision, part, slug, values);
    };
    let root = entry.document.root();
    let mut properties = root.to_new().properties;
    fill(&mut properties, &collection.fields, values);
    decision.apply_merged(diff_properties(root, &properties).into_iter().map(|change| change.on(entry.id())).collect())
}

pub(super) fn count(number: u64) -> Option<Value> {
    Some(Value::Integer(number.try_into().unwrap_or(i64::MAX)))
}

pub(super) fn text(text: impl ToString) -> Option<Value> {
    Some(Value::text(text.to_string()))
}

/// Changes an item's stock, and publishes it if that changes whether the item is sold out.
pub(super) fn write_stock(decision: &mut Decision<'_>, item: Item, values: Written) -> Result<(), Refusal> {
    advance(decision, Part::Stock, &item.to_string(), values)?;
    let site = decision.site().clone();
    let shop = Shop::require(&site)?;
    let [draft, live] = [Version::Draft, Version::Live].map(|version| shop.stock(item, version).is_sold_out());
    let record = shop.stock_record(item, Version::Draft).filter(|_| draft != live);
    let publish =
        record.map(|record| Change::Copy { from: Version::Draft, to: Version::Live }.on(record.row.document.id()));
    decision.apply_merged(Vec::from_iter(publish))
}
