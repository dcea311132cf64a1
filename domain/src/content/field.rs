//! A field's definition.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::value::StrDeserializer};

use super::{MAX_REPEATER_DEPTH, address, field_key, key};
use crate::{Document, DocumentId, Node, NodeId, Text, Value, page};

const DEFAULT_CURRENCY: &str = "USD";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FieldType {
    Text,
    LongText,
    Markdown,
    Html,
    Number,
    Money,
    Boolean,
    Date,
    DateTime,
    Url,
    Email,
    Select,
    MultiSelect,
    Media,
    Relation,
    Repeater,
    Json,
}

impl FieldType {
    pub fn named(name: &str) -> Option<FieldType> {
        FieldType::deserialize(StrDeserializer::<serde::de::value::Error>::new(name)).ok()
    }

    /// Whether its values are texts of any length.
    pub fn is_long(self) -> bool {
        matches!(self, FieldType::LongText | FieldType::Markdown | FieldType::Html | FieldType::Json)
    }

    pub fn is_reference(self) -> bool {
        matches!(self, FieldType::Media | FieldType::Relation)
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug)]
pub struct Field<'a> {
    pub node: &'a Node,
    pub name: &'a str,
    pub kind: FieldType,
    /// The key of its value in an entry.
    pub key: Text,
    /// The fields of each row, for a repeater.
    pub fields: Vec<Field<'a>>,
}

impl<'a> Field<'a> {
    pub(super) fn beneath(collection: &'a Document, parent: &'a Node, depth: usize) -> Vec<Field<'a>> {
        let field = |node: &'a Node| {
            let kind = FieldType::named(node.text(field_key::TYPE)?)?;
            let key = match node.flag(field_key::IS_TITLE) {
                true => page::key::TITLE.into(),
                false => ecow::eco_format!("{}{}", key::VALUE_PREFIX, node.id()),
            };
            let has_rows = kind == FieldType::Repeater && depth < MAX_REPEATER_DEPTH;
            let fields = if has_rows { Field::beneath(collection, node, depth + 1) } else { Vec::new() };
            Some(Field { node, name: node.text(field_key::NAME)?, kind, key, fields })
        };
        collection.children(parent).filter_map(field).collect()
    }

    pub fn id(&self) -> NodeId {
        self.node.id()
    }

    pub fn label(&self) -> Option<&'a str> {
        self.node.text(field_key::LABEL)
    }

    pub fn is_title(&self) -> bool {
        self.node.flag(field_key::IS_TITLE)
    }

    pub fn is_required(&self) -> bool {
        self.node.flag(field_key::REQUIRED)
    }

    /// The public can neither see it nor filter or sort by it.
    pub fn is_private(&self) -> bool {
        self.node.get(field_key::PRIVATE).is_some()
    }

    /// Whether its value is a list.
    pub fn is_many(&self) -> bool {
        self.kind == FieldType::MultiSelect || self.kind.is_reference() && self.node.flag(field_key::MANY)
    }

    /// What a new entry starts with.
    pub fn default(&self) -> Option<Value> {
        self.read(self.node.get(field_key::DEFAULT)?)
    }

    /// The lowest number or date, the fewest characters, or the fewest items.
    pub fn min(&self) -> Option<&'a str> {
        self.node.text(field_key::MIN)
    }

    pub fn max(&self) -> Option<&'a str> {
        self.node.text(field_key::MAX)
    }

    /// With none, a `multiSelect` takes any text: its values are tags.
    pub fn choices(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.node.list(field_key::CHOICES).iter().filter_map(Value::as_str)
    }

    /// The collection that a relation points into.
    pub fn target(&self) -> Option<DocumentId> {
        self.node.get(field_key::TARGET)?.as_reference().filter(|_| self.kind == FieldType::Relation)
    }

    pub fn currency(&self) -> &'a str {
        self.node.text(field_key::CURRENCY).unwrap_or(DEFAULT_CURRENCY)
    }

    /// Where each of its tags has a listing page.
    pub fn route_base(&self) -> Option<&'a str> {
        let has_tags = matches!(self.kind, FieldType::Select | FieldType::MultiSelect);
        self.node.text(field_key::ROUTE_BASE).filter(|_| has_tags)
    }

    /// The address of a tag's listing page, not yet percent-encoded.
    pub fn tag_path(&self, locale: Option<&str>, tag: &str) -> Option<String> {
        Some(address::join(locale, self.route_base()?, &address::tag_slug(tag)))
    }

    pub fn former_types(&self) -> impl Iterator<Item = FieldType> + use<'a> {
        let names = self.node.list(field_key::FORMER_TYPES);
        names.iter().filter_map(|name| FieldType::named(name.as_str()?))
    }

    /// Whether each of `old` is among `new`, and shows its values in the same way.
    pub(super) fn all_shown_alike(old: &[Field<'_>], new: &[Field<'_>]) -> bool {
        use field_key::*;
        let is_alike = |old: &Field<'_>, new: &Field<'_>| {
            let shown = [NAME, TYPE, IS_TITLE, PRIVATE, TARGET, MANY, CURRENCY, ROUTE_BASE];
            shown.iter().all(|key| old.node.get(key) == new.node.get(key))
                && Field::all_shown_alike(&old.fields, &new.fields)
        };
        old.iter().all(|old| new.iter().any(|new| new.id() == old.id() && is_alike(old, new)))
    }
}
