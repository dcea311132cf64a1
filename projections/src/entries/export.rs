//! A collection's entries as a CSV or JSON file, which `daybook import` reads back without a change.

use daybook_domain::{
    DocumentId, Refusal,
    content::{BuiltIn, Collection, Entry, Field, FieldType},
};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Entries, Query, Scope};
use crate::spreadsheet;

/// Without it, Excel takes the file for the computer's legacy encoding.
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    #[default]
    Csv,
    Json,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Format::Csv => "csv",
            Format::Json => "json",
        }
    }
}

enum Column<'a> {
    BuiltIn(BuiltIn),
    /// With the collection that it points into, if it is a relation.
    Field(&'a Field<'a>, Option<Collection<'a>>),
}

impl Entries {
    /// Every entry that the query matches, whatever its `limit`.
    pub fn matching(
        &self,
        scope: Scope<'_>,
        collection: &Collection<'_>,
        query: Query,
    ) -> Result<Vec<DocumentId>, Refusal> {
        let found = self.query_up_to(usize::MAX, scope, collection, &Query { limit: usize::MAX, ..query })?;
        Ok(found.entries.into_iter().map(Entry::id).collect())
    }
}

/// The file in pieces: its start, one piece for each entry, and its end.
pub fn pieces<'a>(
    scope: Scope<'a>,
    collection: &'a Collection<'a>,
    ids: &'a [DocumentId],
    format: Format,
) -> impl Iterator<Item = String> + Send + 'a {
    let entries = move || ids.iter().filter_map(move |id| scope.entry(collection, *id));
    let is_listed = |built_in: &BuiltIn| match built_in {
        BuiltIn::Id | BuiltIn::Slug | BuiltIn::AuthorId => false,
        _ if collection.field(built_in.name()).is_some() => false,
        BuiltIn::Status | BuiltIn::CreatedAt | BuiltIn::UpdatedAt => true,
        _ => entries().any(|entry| entry.built_in(*built_in).is_some()),
    };
    let fields = collection.fields.iter().filter(|field| scope.shows_field(field));
    let columns: Vec<Column<'a>> = [BuiltIn::Id, BuiltIn::Slug]
        .map(Column::BuiltIn)
        .into_iter()
        .chain(fields.map(|field| Column::Field(field, field.target().and_then(|id| scope.collection_by_id(id)))))
        .chain(BuiltIn::ALL.into_iter().filter(is_listed).map(Column::BuiltIn))
        .collect();
    let (start, end) = match format {
        Format::Csv => (format!("{BYTE_ORDER_MARK}{}", spreadsheet::row(columns.iter().map(Column::name))), ""),
        Format::Json => ("[".to_owned(), "\n]\n"),
    };
    let lines = entries().enumerate().map(move |(index, entry)| {
        let values = columns.iter().map(|column| (column, column.value(scope, collection, entry)));
        match format {
            Format::Csv => spreadsheet::row(values.map(|(column, value)| column.cell(&value))),
            Format::Json => {
                let object: Json = values.map(|(column, value)| (column.name(), value)).collect();
                format!("{}\n{object}", if index == 0 { "" } else { "," })
            }
        }
    });
    std::iter::once(start).chain(lines).chain([end.to_owned()])
}

impl Column<'_> {
    fn name(&self) -> &str {
        match self {
            Column::BuiltIn(built_in) => built_in.name(),
            Column::Field(field, _) => field.name,
        }
    }

    fn value(&self, scope: Scope<'_>, collection: &Collection<'_>, entry: Entry<'_>) -> Json {
        let (value, target) = match self {
            Column::BuiltIn(built_in) => {
                (entry.built_in(*built_in).into(), Some(collection).filter(|_| *built_in == BuiltIn::TranslationOf))
            }
            Column::Field(field, target) => (entry.values().json(field).unwrap_or_default(), target.as_ref()),
        };
        // A slug means something to a reader, and on another site. A translation has to go by its id.
        let named = |id: Json| {
            let related = target.and_then(|target| scope.entry(target, id.as_str()?.parse().ok()?));
            related.filter(|related| related.locale().is_none()).map_or(id, |related| related.slug().into())
        };
        match value {
            Json::Array(ids) if target.is_some() => ids.into_iter().map(named).collect(),
            value => named(value),
        }
    }

    fn cell(&self, value: &Json) -> String {
        let kind = if let Column::Field(field, _) = self { field.kind } else { FieldType::Text };
        let splits = |item: &Json| item.as_str().is_some_and(|text| text.contains([',', ';', '|', '[', '\n']));
        match (kind, value) {
            (FieldType::Money | FieldType::Number, Json::String(digits)) => digits.clone(),
            (FieldType::Json, value) if !value.is_null() => spreadsheet::cell(&value.to_string().into()),
            (_, Json::Array(items)) if items.iter().any(splits) => value.to_string(),
            _ => spreadsheet::cell(value),
        }
    }
}
