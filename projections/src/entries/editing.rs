//! Collections and entries for those who edit them: in the form that writing takes back, and within a budget.

use daybook_domain::{
    DocumentId, Refusal, SiteUrl, Status,
    content::{BuiltIn, Collection, Entry, Field, FieldType, elision},
    excerpt,
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::Scope;
use crate::budget::{byte_cost, fitting_length, json_bytes, text_cost};

/// A list shows this much of each text, and marks the rest.
const LISTED_TEXT_BYTES: usize = 300;
/// What a result needs besides its values.
const ENVELOPE_BYTES: usize = 200;
/// A read that is cut shows at least this much, however many fields there are, so that reading always gets on.
const LEAST_PIECE_BYTES: usize = 500;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CollectionSummary {
    pub id: DocumentId,
    pub slug: String,
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route_base: Option<String>,
    pub public: bool,
    pub records: bool,
    /// The part of the shop that it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shop: Option<&'static str>,
    pub status: Status,
    /// As content_set_collection takes them.
    pub fields: Vec<Map<String, Json>>,
}

impl CollectionSummary {
    pub fn new(scope: Scope<'_>, collection: &Collection<'_>) -> CollectionSummary {
        CollectionSummary {
            id: collection.id(),
            slug: collection.slug().to_owned(),
            label: collection.label().to_owned(),
            route_base: collection.route_base().map(str::to_owned),
            public: collection.is_public(),
            records: collection.holds_records(),
            shop: collection.document.shop_part().map(daybook_domain::shop::Part::name),
            status: scope.site.status(collection.id()),
            fields: collection.fields.iter().map(|field| definition(scope, field)).collect(),
        }
    }
}

fn definition(scope: Scope<'_>, field: &Field<'_>) -> Map<String, Json> {
    let flag = |is_set: bool| is_set.then_some(Json::Bool(true));
    let inner = || field.fields.iter().map(|inner| definition(scope, inner)).collect();
    let options = [
        ("name", Some(field.name.into())),
        ("type", Some(field.kind.to_string().into())),
        ("label", field.label().map(Json::from)),
        ("required", flag(field.is_required())),
        ("private", flag(field.is_private())),
        ("default", field.default().map(|default| field.to_json(&default))),
        ("min", field.min().map(Json::from)),
        ("max", field.max().map(Json::from)),
        ("choices", field.choices().next().map(|_| field.choices().collect())),
        ("target", field.target().and_then(|id| scope.site.get(id, scope.version)).map(|target| target.slug().into())),
        ("many", flag(field.kind.is_reference() && field.is_many())),
        ("currency", (field.kind == FieldType::Money).then(|| field.currency().into())),
        ("routeBase", field.route_base().map(Json::from)),
        ("fields", (field.kind == FieldType::Repeater).then(inner)),
    ];
    options.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EditableEntry {
    pub id: DocumentId,
    /// Visitors wrote its text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
    pub slug: String,
    pub title: String,
    pub status: Status,
    /// Where it is served once it is published.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Those that it has of `collection`, `scheduledAt`, `scheduleMissed`, and the built-in fields.
    #[serde(flatten)]
    pub details: Map<String, Json>,
    pub fields: Map<String, Json>,
    /// Some values are cut. Pass this as `cursor` to read on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

impl EditableEntry {
    fn new(collection: &Collection<'_>, entry: Entry<'_>, url: &SiteUrl, built_ins: &[BuiltIn]) -> EditableEntry {
        let built_ins =
            built_ins.iter().filter_map(|known| Some((known.name().to_owned(), entry.built_in(*known)?.into())));
        let schedule = entry.versions.schedule().map(|schedule| match schedule.missed {
            None => ("scheduledAt".to_owned(), schedule.at.to_string().into()),
            Some(code) => {
                let why = format!("Not published at {} as scheduled ({code}). Its history says why.", schedule.at);
                ("scheduleMissed".to_owned(), why.into())
            }
        });
        EditableEntry {
            id: entry.id(),
            untrusted: entry.document.holds_records(),
            slug: entry.slug().to_owned(),
            title: excerpt(entry.title(collection), 80).into_owned(),
            status: entry.status(),
            url: entry.path(collection).map(|path| url.join(&path)),
            details: built_ins.chain(schedule).collect(),
            fields: Map::new(),
            next: None,
        }
    }

    /// One line of a list.
    pub fn listed(
        collection: &Collection<'_>,
        entry: Entry<'_>,
        url: &SiteUrl,
        fields: &[&Field<'_>],
    ) -> EditableEntry {
        let shortened = |field: &&Field<'_>| {
            let value = entry.values().json(field)?;
            let text = elision::source(&value);
            let cut = (text.len() > LISTED_TEXT_BYTES)
                .then(|| elision::piece(&text, 0..text.floor_char_boundary(LISTED_TEXT_BYTES)));
            Some((field.name.to_owned(), cut.map_or_else(|| value.clone(), Json::from)))
        };
        let line =
            EditableEntry::new(collection, entry, url, &[BuiltIn::Locale, BuiltIn::PublishedAt, BuiltIn::UpdatedAt]);
        EditableEntry { fields: fields.iter().filter_map(shortened).collect(), ..line }
    }

    /// The entry, or if it does not fit the next piece of it: short values first, and then the long ones in turn.
    pub fn read(
        collection: &Collection<'_>,
        entry: Entry<'_>,
        url: &SiteUrl,
        cursor: Option<&str>,
        budget: usize,
    ) -> Result<EditableEntry, Refusal> {
        let details: Vec<BuiltIn> = BuiltIn::ALL
            .into_iter()
            .filter(|known| !matches!(known, BuiltIn::Id | BuiltIn::Slug | BuiltIn::Status))
            .collect();
        let mut read = EditableEntry::new(collection, entry, url, if cursor.is_none() { &details } else { &[] });
        read.details.insert("collection".to_owned(), collection.slug().into());
        let seq = entry.document.changed().seq.max(collection.document.changed().seq).0;
        let (first, mut offset) = cursor.map_or(Ok((0, 0)), |cursor| parse_cursor(cursor, seq))?;

        let value = |(place, field): (usize, &Field<'_>)| {
            entry.values().json(field).map(|json| (json_bytes(&json), place, json))
        };
        let mut values: Vec<(usize, usize, Json)> = collection.fields.iter().enumerate().filter_map(value).collect();
        values.sort_by_key(|(bytes, place, _)| (*bytes, *place));
        let overhead = |place: usize| collection.fields[place].name.len() + 4;
        let reserved: usize =
            values.iter().map(|(bytes, place, _)| overhead(*place) + elision::MARK_BYTES.min(*bytes)).sum();
        let mut room = budget.saturating_sub(json_bytes(&read) + ENVELOPE_BYTES + reserved).max(LEAST_PIECE_BYTES);
        let mut shown = Vec::new();
        for (index, (bytes, place, value)) in values.into_iter().enumerate().skip(first) {
            if read.next.is_none() && offset == 0 && bytes <= room + elision::MARK_BYTES {
                room -= bytes.saturating_sub(elision::MARK_BYTES);
                shown.push((place, value));
                continue;
            }
            let text = elision::source(&value);
            let start = text.floor_char_boundary(std::mem::take(&mut offset));
            let length = fitting_length(&text[start..], if read.next.is_none() { room } else { 0 }, byte_cost);
            room -= text_cost(&text[start..start + length]);
            if start + length < text.len() {
                read.next.get_or_insert_with(|| format!("{seq}.{index}.{}", start + length));
            }
            shown.push((place, elision::piece(&text, start..start + length).into()));
        }
        shown.sort_by_key(|(place, _)| *place);
        read.fields =
            shown.into_iter().map(|(place, value)| (collection.fields[place].name.to_owned(), value)).collect();
        Ok(read)
    }
}

/// The cursor holds the entry's last change, so that the pieces of one reading are all of one version.
fn parse_cursor(cursor: &str, seq: u64) -> Result<(usize, usize), Refusal> {
    let numbers: Option<Vec<usize>> = cursor.split('.').map(|number| number.parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[then, index, offset]) if then as u64 == seq => Ok((index, offset)),
        Some([_, _, _]) => Err(Refusal::conflict("The entry has changed since its first piece was read.")
            .hint("Read it again from the start, without `cursor`.")),
        _ => Err(Refusal::invalid("`cursor` is not the `next` of a read of this entry.")),
    }
}
