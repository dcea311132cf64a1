//! An entry as JSON, written straight to the serialiser: `{id, slug, url, publishedAt, …, fields}`.

use daybook_domain::{
    DocumentId, Refusal, SiteUrl, Value, Version,
    content::{BuiltIn, Collection, Entry, Field, FieldType, Row},
    media::Media,
    reviews::{self, Measure},
};
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{Audience, Entries, Scope, ratings::Ratings};

/// Each level of expansion multiplies the size of a result.
const MAX_EXPANSION_DEPTH: usize = 3;

/// Which fields of a collection to show, and which references to replace with what they point to.
pub struct Shape<'a> {
    scope: Scope<'a>,
    url: &'a SiteUrl,
    collection: Collection<'a>,
    parts: Vec<Part<'a>>,
    ratings: Option<Ratings>,
}

struct Part<'a> {
    field: Field<'a>,
    detail: Detail<'a>,
}

enum Detail<'a> {
    Plain,
    Rows(Vec<Part<'a>>),
    Media,
    Related(Box<Shape<'a>>),
}

impl<'a> Shape<'a> {
    /// With no `fields`, all that the audience can see. `expand` has paths such as `author` and `author.portrait`.
    pub fn new(
        scope: Scope<'a>,
        url: &'a SiteUrl,
        collection: &Collection<'a>,
        fields: &[&str],
        expand: &[&str],
    ) -> Result<Shape<'a>, Refusal> {
        if expand.iter().any(|path| path.split('.').count() > MAX_EXPANSION_DEPTH) {
            return Err(Refusal::too_large(format!("`expand` goes at most {MAX_EXPANSION_DEPTH} levels deep.")));
        }
        let mut parts = parts(scope, url, &collection.fields, expand)?;
        let is_known = |name: &str| {
            parts.iter().any(|part| part.field.name == name)
                || BuiltIn::named(name).is_some()
                || Measure::named(name).is_some()
        };
        if let Some(unknown) = fields.iter().find(|name| !is_known(name) && **name != "url") {
            return Err(collection.unknown_field(unknown, |field| scope.shows_field(field)));
        }
        parts.retain(|part| fields.is_empty() || fields.contains(&part.field.name));
        Ok(Shape { scope, url, collection: collection.clone(), parts, ratings: None })
    }

    /// With each entry's `ratingAverage` and `ratingCount`, on a site that takes reviews.
    pub fn rated(self, entries: &Entries) -> Shape<'a> {
        let site = self.scope.site;
        let is_rated = !self.collection.holds_records() && reviews::collection(site, Version::Live).is_some();
        Shape { ratings: is_rated.then(|| entries.ratings(site)), ..self }
    }

    pub fn of<'s>(&'s self, entry: Entry<'s>) -> EntryJson<'s> {
        EntryJson { shape: self, entry }
    }
}

fn parts<'a>(
    scope: Scope<'a>,
    url: &'a SiteUrl,
    fields: &[Field<'a>],
    expand: &[&str],
) -> Result<Vec<Part<'a>>, Refusal> {
    let shown = || fields.iter().filter(|field| scope.shows_field(field));
    let expandable = || shown().filter(|f| f.kind.is_reference() || f.kind == FieldType::Repeater).map(|f| f.name);
    let paths = || expand.iter().map(|path| path.split_once('.').unwrap_or((path, "")));
    if let Some((unknown, _)) = paths().find(|(name, _)| !expandable().any(|known| known == *name)) {
        return Err(Refusal::unknown("field to expand", unknown, expandable()));
    }
    let part = |field: &Field<'a>| {
        let own = || paths().filter(|(name, _)| *name == field.name);
        let deeper: Vec<&str> = own().map(|(_, rest)| rest).filter(|rest| !rest.is_empty()).collect();
        let detail = match field.kind {
            FieldType::Repeater => Detail::Rows(parts(scope, url, &field.fields, &deeper)?),
            _ if own().next().is_none() => Detail::Plain,
            FieldType::Media => Detail::Media,
            _ => match field.target().and_then(|id| scope.collection_by_id(id)) {
                Some(target) => Detail::Related(Box::new(Shape::new(scope, url, &target, &[], &deeper)?)),
                None => Detail::Plain,
            },
        };
        Ok(Part { field: field.clone(), detail })
    };
    shown().map(part).collect()
}

/// A field without a value is `null`, or `[]` if it is a list. A reference to something that this version of the
/// site does not have is no value.
pub struct EntryJson<'a> {
    shape: &'a Shape<'a>,
    entry: Entry<'a>,
}

impl Serialize for EntryJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let EntryJson { shape, entry } = *self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("id", &entry.id())?;
        map.serialize_entry("slug", entry.slug())?;
        map.serialize_entry("url", &entry.path(&shape.collection).map(|path| shape.url.join(&path)))?;
        map.serialize_entry("publishedAt", &entry.published_at())?;
        map.serialize_entry("updatedAt", &entry.updated_at())?;
        if let Some(source) = entry.translation_of().filter(|id| shape.scope.entry(&shape.collection, *id).is_some()) {
            map.serialize_entry(BuiltIn::TranslationOf.name(), &source)?;
        }
        let private =
            [BuiltIn::Status, BuiltIn::AuthorId].into_iter().filter(|_| shape.scope.audience != Audience::Public);
        for built_in in [BuiltIn::Locale].into_iter().chain(BuiltIn::SEO).chain(private) {
            if let Some(value) = entry.built_in(built_in) {
                map.serialize_entry(built_in.name(), &value)?;
            }
        }
        if let Some(tally) = shape.ratings.as_ref().map(|ratings| ratings.of(reviews::subject_of(entry.document))) {
            for measure in Measure::ALL {
                let number = tally.measure(measure).and_then(|it| it.to_string().parse::<serde_json::Number>().ok());
                map.serialize_entry(measure.name(), &number)?;
            }
        }
        if entry.document.holds_records() {
            map.serialize_entry("untrusted", &true)?;
        }
        map.serialize_entry("fields", &RowJson { shape, parts: &shape.parts, row: entry.values() })?;
        map.end()
    }
}

struct RowJson<'a> {
    shape: &'a Shape<'a>,
    parts: &'a [Part<'a>],
    row: Row<'a>,
}

impl Serialize for RowJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let RowJson { shape, parts, row } = *self;
        let mut map = serializer.serialize_map(None)?;
        if row.node.parent().is_some() {
            map.serialize_entry("id", &row.node.id())?;
        }
        for Part { field, detail } in parts {
            map.serialize_key(field.name)?;
            match (detail, row.get(field)) {
                (Detail::Rows(parts), _) => {
                    map.serialize_value(&row.rows(field).map(|row| RowJson { shape, parts, row }).collect::<Vec<_>>())?;
                }
                (_, value) if field.kind.is_reference() => {
                    let ids = value.iter().chain(value.iter().flat_map(Value::as_list)).filter_map(Value::as_reference);
                    let mut targets = ids.filter_map(|id| Target::find(shape, detail, id));
                    match field.is_many() {
                        true => map.serialize_value(&targets.collect::<Vec<_>>())?,
                        false => map.serialize_value(&targets.next())?,
                    }
                }
                (_, Some(Value::Text(text))) if field.kind != FieldType::Json => map.serialize_value(text.as_str())?,
                (_, Some(list @ Value::List(_))) => map.serialize_value(&list)?,
                (_, None) if field.is_many() => map.serialize_value(&[(); 0])?,
                (_, value) => map.serialize_value(&value.map(|value| field.to_json(&value)))?,
            }
        }
        map.end()
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Target<'a> {
    Id(DocumentId),
    Entry(EntryJson<'a>),
    Media {
        id: DocumentId,
        url: String,
        alt: Option<&'a str>,
        filename: &'a str,
        #[serde(rename = "type")]
        mime: Option<&'static str>,
        width: Option<u32>,
        height: Option<u32>,
        srcset: Option<String>,
    },
}

impl<'a> Target<'a> {
    fn find(shape: &'a Shape<'a>, detail: &'a Detail<'a>, id: DocumentId) -> Option<Target<'a>> {
        let Scope { site, version, .. } = shape.scope;
        Some(match detail {
            Detail::Related(related) => Target::Entry(related.of(related.scope.entry(&related.collection, id)?)),
            Detail::Media => {
                let (media, origin) = (Media::get(site, id, version)?, shape.url.as_str());
                let (file, variants) = (media.file(), media.variant_paths(version));
                let (width, height) = file.as_ref().and_then(|file| file.size).unzip();
                let candidates: Vec<String> =
                    variants.iter().map(|(width, path)| format!("{origin}{path} {width}w")).collect();
                Target::Media {
                    id,
                    url: format!("{origin}{}", media.path_in(version)),
                    alt: media.alt(),
                    filename: media.filename(),
                    mime: file.map(|file| file.format.mime),
                    width,
                    height,
                    srcset: (!candidates.is_empty()).then(|| candidates.join(", ")),
                }
            }
            Detail::Plain | Detail::Rows(_) => Target::Id(site.get(id, version)?.id()),
        })
    }
}
