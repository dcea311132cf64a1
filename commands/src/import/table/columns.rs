//! Which field each column fills.

use daybook_domain::{
    Refusal,
    content::{BuiltIn, Collection, FieldType},
    excerpt, nearest,
};

use super::{Column, Table, cells::Wanted, fold, infer};
use crate::{content::collections::FieldChange, import::Plan};

pub(super) struct Filling {
    /// Of a field, or of something that every entry has.
    pub name: String,
    pub wanted: Wanted,
    pub column: Column,
}

/// The field of a collection that a header names, by its name or its label and in any spelling.
pub(super) fn target(collection: Option<&Collection<'_>>, header: &str) -> Option<(String, Wanted)> {
    let (folded, fields) = (fold(header), || collection.iter().flat_map(|collection| &collection.fields));
    let built_in = BuiltIn::ALL
        .into_iter()
        .find(|known| known.key().is_some() && *known != BuiltIn::AuthorId && fold(known.name()) == folded);
    let field =
        fields().find(|field| field.name == header).or_else(|| fields().find(|field| fold(field.name) == folded));
    if let Some(built_in) = built_in.filter(|_| field.is_none()) {
        let kind = if built_in == BuiltIn::PublishedAt { FieldType::DateTime } else { FieldType::Text };
        return Some((built_in.name().to_owned(), Wanted::plain(kind)));
    }
    let labelled = || {
        fields().find(|field| {
            field.label().is_some_and(|label| label == header || !folded.is_empty() && fold(label) == folded)
        })
    };
    let derived = || infer::field_name(header).and_then(|name| collection?.field(&name));
    field.or_else(labelled).or_else(derived).map(|field| (field.name.to_owned(), Wanted::of(field)))
}

/// Takes the table's columns. Without a collection, it also yields the fields of a new one.
pub(super) fn assign(
    table: &mut Table,
    collection: Option<&Collection<'_>>,
    is_export: bool,
    plan: &mut Plan,
) -> Result<(Vec<Filling>, Vec<FieldChange>), Refusal> {
    let (mut fillings, mut fields) = (Vec::<Filling>::new(), Vec::new());
    for (index, mut column) in std::mem::take(&mut table.columns).into_iter().enumerate() {
        if column.header.is_empty() && column.cells.iter().flatten().all(|cell| cell.is_null()) {
            continue;
        } else if column.header.is_empty() {
            column.header = format!("Column {}", index + 1);
        }
        let (header, place) = (&column.header, format!("The column `{}`", excerpt(&column.header, 60)));
        let is_bookkeeping = is_export && BuiltIn::named(header).is_some();
        let (name, wanted) = match (target(collection, header), collection) {
            (Some((name, _)), _) if is_bookkeeping && name != *header => continue,
            (Some(known), _) => known,
            (None, _) if is_bookkeeping => continue,
            (None, Some(collection)) => {
                let near = nearest(header, collection.fields.iter().map(|field| field.name));
                let advice =
                    near.map_or("Add one and import again.".to_owned(), |near| format!("Did you mean `{near}`?"));
                plan.dropped(place, format!("`{}` has no such field. {advice}", collection.slug()));
                continue;
            }
            (None, None) => {
                let name = infer::field_name(header).unwrap_or_else(|| format!("column{}", index + 1));
                let wanted = infer::field_type(&column, table.is_typed);
                let label = (*header != name).then(|| excerpt(header, 100).into_owned());
                let (kind, currency) = (Some(wanted.kind), wanted.currency.clone());
                if fillings.iter().all(|filling| filling.name != name) {
                    fields.push(FieldChange { name: name.clone(), kind, label, currency, ..FieldChange::default() });
                }
                (name, wanted)
            }
        };
        match fillings.iter_mut().find(|filling| filling.name == name) {
            Some(earlier) => merge(&mut earlier.column, column, &name)?,
            None => fillings.push(Filling { name, wanted, column }),
        }
    }
    match collection.filter(|_| fillings.is_empty() && !table.places.is_empty()) {
        Some(collection) => {
            let names: Vec<&str> = collection.fields.iter().map(|field| field.name).collect();
            Err(Refusal::invalid(format!("No column is named after a field of `{}`.", collection.slug()))
                .hint(format!("Nothing was stored. Its fields are {}.", names.join(", "))))
        }
        None => Ok((fillings, fields)),
    }
}

/// Objects may spell one key in several ways, as long as none has it twice.
fn merge(into: &mut Column, other: Column, name: &str) -> Result<(), Refusal> {
    for (own, cell) in into.cells.iter_mut().zip(other.cells).filter(|(_, cell)| cell.is_some()) {
        if std::mem::replace(own, cell).is_some() {
            let (first, second) = (excerpt(&into.header, 60), excerpt(&other.header, 60));
            return Err(Refusal::invalid(format!("The columns `{first}` and `{second}` would both fill `{name}`."))
                .hint("Nothing was stored. Rename or remove one of them."));
        }
    }
    Ok(())
}
