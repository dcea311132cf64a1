//! CSV and JSON: a table whose rows become the entries of one collection.

mod cells;
mod columns;
mod delimited;
mod infer;
mod numbers;
mod objects;
mod rows;

use daybook_domain::{
    DocumentId, Refusal, Version,
    check::reading_capability,
    content::{BuiltIn, Collection, MAX_FIELDS},
    page::slug_from_title,
};
use serde_json::Value as Json;

pub(super) use self::{
    cells::{Reader, Wanted},
    infer::{field_name, field_type},
};
pub use numbers::DecimalMark;

use self::rows::{Marks, Rows};
use super::{Importer, Input, Plan, Source, dates, labels};
use crate::content::collections::SetCollection;

const EXTENSIONS: [&str; 6] = ["csv", "tsv", "txt", "json", "jsonl", "ndjson"];
const MAX_ROWS: usize = 1_000_000;
const MAX_CELLS: usize = 20_000_000;

pub(super) const IMPORTER: Importer =
    Importer { name: "a CSV or JSON file", recognises: |source| table_in(source).is_some(), plan };

#[derive(Default)]
struct Table {
    /// Of each row.
    places: Vec<String>,
    columns: Vec<Column>,
    /// Whether the format tells numbers from text.
    is_typed: bool,
}

pub(super) struct Column {
    pub header: String,
    /// One for each row. `None` leaves an existing value alone, and `null` clears it.
    pub cells: Vec<Option<Json>>,
}

impl Column {
    fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().flatten().filter_map(Json::as_str)
    }

    fn text_at(&self, row: usize) -> Option<String> {
        let cell = self.cells.get(row)?.as_ref().filter(|cell| !cell.is_null())?;
        Some(cell.as_str().map_or_else(|| cell.to_string(), |text| text.trim().to_owned()))
            .filter(|text| !text.is_empty())
    }
}

impl Table {
    /// Spreadsheets pad a table with empty columns.
    const MAX_COLUMNS: usize = 10 * MAX_FIELDS;

    fn add_column(&mut self, header: &str) -> Result<usize, Refusal> {
        self.columns.push(Column { header: header.to_owned(), cells: vec![None; self.places.len()] });
        self.check_size().map(|()| self.columns.len() - 1)
    }

    /// Each cell comes with the index of its column.
    fn add_row(&mut self, place: String, cells: impl IntoIterator<Item = (usize, Json)>) -> Result<(), Refusal> {
        self.columns.iter_mut().for_each(|column| column.cells.push(None));
        for (index, cell) in cells {
            self.columns[index].cells[self.places.len()] = Some(cell);
        }
        self.places.push(place);
        self.check_size()
    }

    fn check_size(&self) -> Result<(), Refusal> {
        let (rows, columns, most) = (self.places.len(), self.columns.len(), Table::MAX_COLUMNS);
        if rows <= MAX_ROWS && columns <= most && rows * columns <= MAX_CELLS {
            return Ok(());
        }
        Err(Refusal::too_large(format!("A table is limited to {MAX_ROWS} rows, {most} columns and {MAX_CELLS} cells."))
            .hint("Nothing was stored. Import it in parts."))
    }

    fn column(&self, folded: &str) -> Option<&Column> {
        self.columns.iter().find(|column| fold(&column.header) == folded)
    }

    /// Whether Daybook wrote it.
    fn is_export(&self) -> bool {
        let has_ids = self.column("id").is_some_and(|ids| ids.texts().all(|id| id.parse::<DocumentId>().is_ok()));
        let has = |known: &BuiltIn| self.columns.iter().any(|column| column.header == known.name());
        has_ids && [BuiltIn::Slug, BuiltIn::UpdatedAt].iter().all(has)
    }
}

/// A header without its letter case, accents, spaces and punctuation.
fn fold(header: &str) -> String {
    if header.contains(char::is_alphanumeric) { slug_from_title(header).replace('-', "") } else { String::new() }
}

/// The only table of a source. What else it holds can be media for that table.
fn table_in(source: &Source) -> Option<&str> {
    let mut tables = source.paths_with(&EXTENSIONS);
    let is_site = source.paths_with(&["html", "htm", "md"]).next().is_some();
    tables.next().filter(|_| tables.next().is_none() && !is_site)
}

fn plan(input: Input<'_>) -> Result<Plan, Refusal> {
    let path = table_in(input.source).unwrap_or_default();
    let (stem, extension) = path.rsplit('/').next().and_then(|name| name.rsplit_once('.')).unwrap_or_default();
    let slug = input.options.collection.clone().unwrap_or_else(|| slug_from_title(stem));
    let collection = Collection::named(input.site, Version::Draft, &slug);
    let collection = collection.as_ref();
    if let Some(collection) = collection {
        input.held.require(reading_capability(collection.document), "Importing into this collection")?;
    }
    let (text, mut plan) = (input.text(path)?, Plan::default());
    let is_known = |header: &str| {
        columns::target(collection, header).is_some() || ["id", "title", "name"].contains(&&*fold(header))
    };
    let mut table = match extension.to_lowercase().contains("json") {
        true => objects::read(&text, &slug, &mut plan)?,
        false => delimited::read(&text, is_known, &mut plan)?,
    };
    drop(text);
    if table.places.is_empty() && collection.is_none() {
        return Err(Refusal::invalid(format!("`{path}` has no rows to import.")));
    }

    let is_export = table.is_export();
    let has_own_status = collection.map_or(!is_export, |collection| collection.field("status").is_some());
    let marks = Marks::of(&table, has_own_status);
    let (mut fillings, fields) = columns::assign(&mut table, collection, is_export, &mut plan)?;
    let reader = Reader {
        places: &table.places,
        options: input.options,
        zone: dates::site_zone(input.site),
        is_exact: is_export,
    };
    fillings.iter_mut().try_for_each(|filling| reader.read(&mut filling.column, &filling.wanted, &mut plan))?;
    if collection.is_none() {
        let label = Some(labels::from_slug(&slug));
        plan.collections.push(SetCollection { slug: slug.clone(), label, fields, ..SetCollection::default() });
    }

    let mut rows = Rows::new(input, &slug, collection);
    for (row, (place, marks)) in table.places.into_iter().zip(marks).enumerate() {
        let values =
            fillings.iter_mut().filter_map(|filling| Some((filling.name.clone(), filling.column.cells[row].take()?)));
        rows.add(place, marks, values.collect(), &mut plan)?;
    }
    rows.finish(&mut plan);
    if is_export && plan.entries.iter().any(|item| item.content.updates.is_none()) {
        plan.dropped(path, "New entries get their own `id`, `createdAt` and `updatedAt`.");
    }
    Ok(plan)
}
