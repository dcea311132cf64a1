//! Collections and their entries.
//!
//! A collection is a root with field nodes. An entry keeps its values on its root, keyed by field id, and each row of
//! a repeater as a child node. A schema change never rewrites entries: a value is read through its field as that
//! field is now, and one that no field can read is left alone.

pub mod address;
mod collection;
mod decimal;
pub mod elision;
mod entry;
mod field;
mod values;

pub use collection::Collection;
pub use decimal::Decimal;
pub(crate) use decimal::PLACES as DECIMAL_PLACES;
pub use entry::{BuiltIn, Entry, Row};
pub use field::{Field, FieldType};
pub use values::{minor_digits, parse_date, parse_instant};

use crate::{Document, DocumentId, DocumentKind, Node, Site, Version, page};

/// The collection that every site starts with.
pub const POSTS_SLUG: &str = "posts";
pub const MAX_FIELDS: usize = 200;
pub const MAX_REPEATER_DEPTH: usize = 3;
pub const MAX_LIST_ITEMS: usize = 1_000;

/// Keys of the roots of collections and entries, besides those in [`page::key`].
pub mod key {
    /// Where a collection's entries are served, such as `/blog`.
    pub const ROUTE_BASE: &str = "routeBase";
    pub const PUBLIC: &str = "public";
    /// On a collection of records and on each of its entries, so an entry tells without its collection.
    pub const RECORDS: &str = "records";
    /// The id of the user whose entry it is.
    pub const AUTHOR: &str = "author";
    pub const TRANSLATION_OF: &str = "translationOf";
    /// A date of publication that was set by hand.
    pub const PUBLISHED_AT: &str = "publishedAt";
    /// On a row: the key of its repeater.
    pub const ROW_OF: &str = "rowOf";
    /// Starts the key of a field's value; the field's id follows.
    pub const VALUE_PREFIX: &str = "#";
}

/// Keys of a field's node.
pub mod field_key {
    pub const NAME: &str = "name";
    pub const LABEL: &str = "label";
    pub const TYPE: &str = "type";
    /// The types that the field had before. Old versions of entries hold values of these.
    pub const FORMER_TYPES: &str = "formerTypes";
    /// The field's value is the entry's title, and is kept under the title's key like that of any document.
    pub const IS_TITLE: &str = "isTitle";
    pub const REQUIRED: &str = "required";
    pub const PRIVATE: &str = "private";
    pub const DEFAULT: &str = "default";
    pub const MIN: &str = "min";
    pub const MAX: &str = "max";
    pub const CHOICES: &str = "choices";
    pub const TARGET: &str = "target";
    pub const MANY: &str = "many";
    pub const CURRENCY: &str = "currency";
    /// Where the listing page of each of the field's tags is served, such as `/blog/tag`.
    pub const ROUTE_BASE: &str = "routeBase";
}

impl Document {
    /// The collection of an entry.
    pub fn collection(&self) -> Option<DocumentId> {
        self.root().get(page::key::COLLECTION)?.as_reference().filter(|_| self.kind() == DocumentKind::Entry)
    }

    /// Whether this version says of itself that it is a record, or a collection of records.
    pub fn holds_records(&self) -> bool {
        // A mark that was erased still counts.
        matches!(self.kind(), DocumentKind::Entry | DocumentKind::Collection) && self.root().get(key::RECORDS).is_some()
    }
}

/// Whether restore, revert and proposals must leave the document alone: it is a record, or a collection that
/// records are in or rely on. `document` may be any version, past or present.
pub fn is_record(site: &Site, document: &Document) -> bool {
    let collection = site.any(document.collection().unwrap_or(document.id()));
    document.holds_records() || document.shop_part().is_some() || collection.is_some_and(Document::holds_records)
}

/// The field, in the draft of an entry's collection, whose value is under `key` on `node`.
fn field_at<'a>(site: &'a Site, entry: &Document, node: &Node, key: &str) -> Option<Field<'a>> {
    let collection = Collection::get(site, Version::Draft, entry.collection()?)?;
    collection.fields_of(entry, node).iter().find(|field| field.key == key).cloned()
}

pub(crate) fn is_prose(site: &Site, entry: &Document, node: &Node, key: &str) -> bool {
    field_at(site, entry, node, key)
        .is_some_and(|field| matches!(field.kind, FieldType::LongText | FieldType::Markdown))
}

/// The name by which callers know what an entry's node holds under `key`.
pub(crate) fn name_of_key<'a>(site: &'a Site, entry: &Document, key: &'a str) -> &'a str {
    let Some(field_id) = key.strip_prefix(key::VALUE_PREFIX) else {
        return BuiltIn::ALL.into_iter().find(|built_in| built_in.key() == Some(key)).map_or(key, |known| known.name());
    };
    let field = entry.collection().and_then(|id| site.draft(id)?.node(field_id.parse().ok()?));
    field.and_then(|field| field.text(field_key::NAME)).unwrap_or("removed field")
}
