//! What a binding's value can be, as far as the schema tells, so that a misspelled name is found when it is written.

use crate::{
    Document, DocumentId, DocumentKind, Refusal, Site, Version,
    content::{BuiltIn, Collection, Field, FieldType},
    page::Page,
    reviews::{self, Measure},
    template::{
        localized,
        vocabulary::{ENTRY_EXTRAS, Record},
    },
};

#[derive(Clone, Debug)]
pub(super) enum Shape<'a> {
    /// Nothing is known, as of a prop or a JSON field.
    Any,
    /// Text, a number or a boolean.
    Plain,
    /// One choice of a `select`. It is text, and a loop over it yields its tag.
    Choice,
    List(Box<Shape<'a>>),
    Record(Record),
    Menus,
    Entry(Collection<'a>),
    /// In a layout or a component, which can meet an entry of any collection.
    SomeEntry,
    Row(Vec<Field<'a>>),
}

/// One version of a site, as one document's bindings see it.
#[derive(Clone, Copy)]
pub(super) struct Schema<'a> {
    pub site: &'a Site,
    pub version: Version,
    pub document: &'a Document,
    /// Also refuse what does no harm and can come about through changes elsewhere. It is for what is being written.
    pub is_strict: bool,
}

impl<'a> Schema<'a> {
    pub fn collection(self, slug: &str) -> Result<Collection<'a>, Refusal> {
        let all = || self.site.of_kind(self.version, DocumentKind::Collection).map(Document::slug);
        let found = Collection::named(self.site, self.version, slug);
        public(found.ok_or_else(|| Refusal::unknown("collection", slug, all()))?)
    }

    pub fn entries_of(self, id: Option<DocumentId>) -> Result<Shape<'a>, Refusal> {
        let collection = id.and_then(|id| Collection::get(self.site, self.version, id));
        collection.map_or(Ok(Shape::Any), |collection| public(collection).map(Shape::Entry))
    }

    /// A component or a menu.
    pub fn named(self, kind: DocumentKind, slug: &str) -> Result<&'a Document, Refusal> {
        localized(self.site, self.version, kind, Page(self.document).locale(), slug).ok_or_else(|| {
            let shared = self.site.of_kind(self.version, kind).filter(|known| Page(known).locale().is_none());
            Refusal::unknown(&kind.to_string(), slug, shared.map(Document::slug))
        })
    }

    pub fn part(self, shape: &Shape<'a>, name: &str) -> Result<Shape<'a>, Refusal> {
        let list = |record| Shape::List(Box::new(Shape::Record(record)));
        let is_built_in = ENTRY_EXTRAS.contains(&name)
            || Measure::named(name).is_some()
            || BuiltIn::named(name).is_some_and(BuiltIn::is_public);
        match shape {
            Shape::Any => Ok(Shape::Any),
            Shape::Plain | Shape::Choice => Err(Refusal::invalid(format!("A plain value has no `{name}`."))),
            Shape::List(_) => Err(Refusal::invalid(format!("A list has no `{name}`."))
                .hint("Nothing was saved. Loop over it with <template each>, or use `| first` or `| length`.")),
            Shape::Menus => self.named(DocumentKind::Menu, name).map(|_| list(Record::MenuItem)),
            Shape::Record(record) if !record.names().contains(&name) => {
                Err(Refusal::unknown("name", name, record.names().iter().copied()))
            }
            Shape::Record(_) => Ok(match name {
                "menus" => Shape::Menus,
                "favicon" | "socialImage" => Shape::Record(Record::Media),
                "translations" => list(Record::Translation),
                "pages" => list(Record::PageLink),
                "children" => list(Record::MenuItem),
                _ => Shape::Plain,
            }),
            Shape::Entry(collection) => match collection.field(name) {
                Some(field) => self.field(field),
                None if is_built_in => Ok(Shape::Plain),
                None if name == reviews::LIST => Ok(list(Record::Review)),
                None => Err(unknown_field(name, &collection.fields).within(format_args!("In `{}`", collection.slug()))),
            },
            Shape::Row(fields) => match fields.iter().find(|field| field.name == name) {
                Some(field) => self.field(field),
                None if name == "id" => Ok(Shape::Plain),
                None => Err(Refusal::unknown("field", name, fields.iter().map(|field| field.name))),
            },
            Shape::SomeEntry if is_built_in || name == reviews::LIST || !self.is_strict => Ok(Shape::Any),
            Shape::SomeEntry => {
                let collections = Collection::all(self.site, self.version).filter(Collection::is_public);
                let fields: Vec<Field<'_>> = collections.flat_map(|collection| collection.fields).collect();
                let is_known = fields.iter().any(|field| field.name == name && !field.is_private());
                if is_known { Ok(Shape::Any) } else { Err(unknown_field(name, &fields)) }
            }
        }
    }

    fn field(self, field: &Field<'a>) -> Result<Shape<'a>, Refusal> {
        if field.is_private() {
            return Err(Refusal::invalid(format!("The field `{}` is private, so no page can show it.", field.name)));
        }
        let one = match field.kind {
            FieldType::Json => Shape::Any,
            FieldType::Select => Shape::Choice,
            FieldType::MultiSelect => Shape::Record(Record::Tag),
            FieldType::Media => Shape::Record(Record::Media),
            FieldType::Relation => self.entries_of(field.target())?,
            FieldType::Repeater => Shape::Row(field.fields.clone()),
            _ => Shape::Plain,
        };
        Ok(if field.is_many() || field.kind == FieldType::Repeater { Shape::List(Box::new(one)) } else { one })
    }
}

fn public(collection: Collection<'_>) -> Result<Collection<'_>, Refusal> {
    if collection.is_public() {
        return Ok(collection);
    }
    Err(Refusal::invalid(format!("The collection `{}` is private, so no page can show it.", collection.slug()))
        .hint("Nothing was saved. content_set_collection can make it `public`."))
}

fn unknown_field<'a>(name: &str, fields: &[Field<'a>]) -> Refusal {
    let shown = fields.iter().filter(|field| !field.is_private()).map(|field| field.name);
    let built_in = BuiltIn::ALL.into_iter().filter(|known| known.is_public()).map(|known| -> &'a str { known.name() });
    Refusal::unknown("field", name, shown.chain(["url"]).chain(built_in))
}
