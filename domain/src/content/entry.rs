//! An entry: what every entry has, and the values of its collection's fields.

use jiff::Timestamp;
use serde_json::{Map, Value as Json};

use super::{Collection, Field, FieldType, address, key};
use crate::{
    Capabilities, Document, DocumentId, DocumentKind, Node, Refusal, Site, Status, UserId, Value, Version, Versions,
    check::may_read, excerpt, page,
};

/// What callers can name like a field on an entry of any collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltIn {
    Id,
    Slug,
    Locale,
    Status,
    AuthorId,
    TranslationOf,
    PublishedAt,
    CreatedAt,
    UpdatedAt,
    SeoTitle,
    SeoDescription,
    Canonical,
    Robots,
}

impl BuiltIn {
    pub const ALL: [BuiltIn; 13] = {
        use BuiltIn::*;
        [
            Id,
            Slug,
            Locale,
            Status,
            AuthorId,
            TranslationOf,
            PublishedAt,
            CreatedAt,
            UpdatedAt,
            SeoTitle,
            SeoDescription,
            Canonical,
            Robots,
        ]
    };
    pub const SEO: [BuiltIn; 4] = [BuiltIn::SeoTitle, BuiltIn::SeoDescription, BuiltIn::Canonical, BuiltIn::Robots];

    pub fn name(self) -> &'static str {
        match self {
            BuiltIn::Id => "id",
            BuiltIn::Slug => "slug",
            BuiltIn::Locale => "locale",
            BuiltIn::Status => "status",
            BuiltIn::AuthorId => "authorId",
            BuiltIn::TranslationOf => "translationOf",
            BuiltIn::PublishedAt => "publishedAt",
            BuiltIn::CreatedAt => "createdAt",
            BuiltIn::UpdatedAt => "updatedAt",
            BuiltIn::SeoTitle => "seoTitle",
            BuiltIn::SeoDescription => "seoDescription",
            BuiltIn::Canonical => "canonical",
            BuiltIn::Robots => "robots",
        }
    }

    pub fn named(name: &str) -> Option<BuiltIn> {
        BuiltIn::ALL.into_iter().find(|built_in| built_in.name() == name)
    }

    /// Its key on an entry's root, if it can be set.
    pub fn key(self) -> Option<&'static str> {
        Some(match self {
            BuiltIn::Slug => page::key::SLUG,
            BuiltIn::Locale => page::key::LOCALE,
            BuiltIn::AuthorId => key::AUTHOR,
            BuiltIn::TranslationOf => key::TRANSLATION_OF,
            BuiltIn::PublishedAt => key::PUBLISHED_AT,
            BuiltIn::SeoTitle => page::key::SEO_TITLE,
            BuiltIn::SeoDescription => page::key::DESCRIPTION,
            BuiltIn::Canonical => page::key::CANONICAL,
            BuiltIn::Robots => page::key::ROBOTS,
            BuiltIn::Id | BuiltIn::Status | BuiltIn::CreatedAt | BuiltIn::UpdatedAt => return None,
        })
    }

    /// Whether no field may have its name. A field named like one of the others takes its place.
    pub fn is_reserved(self) -> bool {
        self == BuiltIn::Id || self.key().is_some()
    }

    pub fn is_public(self) -> bool {
        !matches!(self, BuiltIn::Status | BuiltIn::AuthorId)
    }
}

/// One version of an entry. Its SEO is read like a page's, with [`page::Page`].
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub document: &'a Document,
    pub versions: &'a Versions,
}

impl<'a> Entry<'a> {
    pub fn get(site: &'a Site, version: Version, id: DocumentId) -> Option<Entry<'a>> {
        let versions = site.versions(id)?;
        let document = versions.get(version).filter(|document| document.kind() == DocumentKind::Entry)?;
        Some(Entry { document, versions })
    }

    /// The entry that a caller named by its id, by `collection/slug`, or by a slug that only one entry has.
    pub fn find_id(site: &Site, name: &str, held: Capabilities) -> Result<DocumentId, Refusal> {
        let in_version = |version| {
            let readable = Collection::all(site, version).filter(|collection| may_read(held, collection.document));
            let named = readable.flat_map(|collection| {
                let within = name.strip_prefix(collection.slug()).and_then(|rest| rest.strip_prefix('/'));
                site.all_named(version, collection.entry_name(None, within.unwrap_or(name)))
            });
            Some(named.collect::<Vec<_>>()).filter(|ids| !ids.is_empty())
        };
        let ids = name.parse().ok().map(|id| vec![id]).or_else(|| Version::ALL.into_iter().find_map(in_version));
        let name = excerpt(name, 60);
        match ids.unwrap_or_default()[..] {
            [id] if site.versions(id).is_some() => Ok(site.find_versions(&id.to_string(), &[DocumentKind::Entry])?.0),
            [_, _, ..] => Err(Refusal::invalid(format!("Several collections have an entry `{name}`. Pass its id."))),
            _ => Err(Refusal::not_found(format!("There is no entry `{name}`."))
                .hint("content_list_documents lists entries with their ids.")),
        }
    }

    /// One version of the entry that a caller named, with its collection.
    pub fn find(
        site: &'a Site,
        version: Version,
        name: &str,
        held: Capabilities,
    ) -> Result<(Collection<'a>, Entry<'a>), Refusal> {
        let id = Entry::find_id(site, name, held)?;
        let found = Entry::get(site, version, id).and_then(|entry| {
            let mut versions = [version, Version::Draft].into_iter();
            Some((versions.find_map(|version| Collection::get(site, version, entry.document.collection()?))?, entry))
        });
        found.ok_or_else(|| Refusal::not_found(format!("The entry {id} has no {version} version.")))
    }

    pub fn id(self) -> DocumentId {
        self.document.id()
    }

    pub fn slug(self) -> &'a str {
        self.document.slug()
    }

    /// Whether the slug was made from the title, or for want of one, and has never been an address.
    pub fn slug_follows_title(self) -> bool {
        let (slug, made) = (self.slug(), page::slug_from_title(self.document.title()));
        let unnumbered = slug.rsplit_once('-').filter(|(_, number)| number.parse::<u8>().is_ok()).map(|(base, _)| base);
        let is_made = slug == made || unnumbered == Some(&made) || self.document.has_placeholder_slug();
        is_made && self.status() == Status::Draft && !self.versions.was_live()
    }

    /// The value of the collection's title field, or else the slug.
    pub fn title(self, collection: &Collection<'_>) -> &'a str {
        if collection.fields.iter().any(Field::is_title) { self.document.title() } else { self.slug() }
    }

    pub fn locale(self) -> Option<&'a str> {
        self.document.root().text(page::key::LOCALE)
    }

    pub fn author(self) -> Option<UserId> {
        self.document.author()
    }

    pub fn translation_of(self) -> Option<DocumentId> {
        self.document.translation_of()
    }

    pub fn status(self) -> Status {
        self.versions.status()
    }

    /// When it first went live, unless a date was set by hand.
    pub fn published_at(self) -> Option<Timestamp> {
        let by_hand = self.document.root().text(key::PUBLISHED_AT).and_then(|text| text.parse().ok());
        by_hand.or(self.versions.first_published())
    }

    pub fn created_at(self) -> Timestamp {
        self.document.root().placed().at
    }

    pub fn updated_at(self) -> Timestamp {
        self.document.changed().at
    }

    /// Its address on the site, not yet percent-encoded, if its collection has a route.
    pub fn path(self, collection: &Collection<'_>) -> Option<String> {
        Some(address::join(self.locale(), collection.route_base()?, self.slug()))
    }

    /// The values of the collection's own fields.
    pub fn values(self) -> Row<'a> {
        Row { document: self.document, node: self.document.root() }
    }

    pub fn built_in(self, built_in: BuiltIn) -> Option<String> {
        match built_in {
            BuiltIn::Id => Some(self.id().to_string()),
            BuiltIn::Status => Some(self.status().to_string()),
            BuiltIn::PublishedAt => self.published_at().map(|at| at.to_string()),
            BuiltIn::CreatedAt => Some(self.created_at().to_string()),
            BuiltIn::UpdatedAt => Some(self.updated_at().to_string()),
            stored => self.document.root().get(stored.key()?).filter(|v| **v != Value::Erased).map(Value::to_string),
        }
    }
}

impl Document {
    /// Whose entry this is.
    pub fn author(&self) -> Option<UserId> {
        self.root().text(key::AUTHOR)?.parse().ok()
    }
}

/// What holds values: an entry's root, or one row of a repeater.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub document: &'a Document,
    pub node: &'a Node,
}

impl<'a> Row<'a> {
    pub fn get(self, field: &Field<'_>) -> Option<Value> {
        field.read(self.node.get(&field.key)?)
    }

    pub fn rows(self, repeater: &Field<'_>) -> impl Iterator<Item = Row<'a>> {
        let rows = self.document.children(self.node).filter(|row| row.text(key::ROW_OF) == Some(&repeater.key));
        rows.map(move |node| Row { node, ..self })
    }

    /// A field's value in the form that writing takes back: references are ids, and each row has its `id`.
    pub fn json(self, field: &Field<'_>) -> Option<Json> {
        if field.kind != FieldType::Repeater {
            return self.get(field).map(|value| field.to_json(&value));
        }
        let object = |row: Row<'_>| {
            let mut object = Map::from_iter([("id".to_owned(), row.node.id().to_string().into())]);
            object.extend(field.fields.iter().filter_map(|field| Some((field.name.to_owned(), row.json(field)?))));
            Json::Object(object)
        };
        let rows: Vec<Json> = self.rows(field).map(object).collect();
        (!rows.is_empty()).then_some(rows.into())
    }

    /// Refuses an empty required field, and a repeater with too few or too many rows.
    pub fn check_complete(self, fields: &[Field<'_>]) -> Result<(), Refusal> {
        for field in fields {
            let is_empty = if field.kind == FieldType::Repeater {
                let count = self.rows(field).count();
                if count > 0 {
                    field.check_count(count, " rows")?;
                }
                for (index, row) in self.rows(field).enumerate() {
                    let within = |refusal: Refusal| refusal.within(format_args!("In `{}.{index}`", field.name));
                    row.check_complete(&field.fields).map_err(within)?;
                }
                count == 0
            } else {
                let is_blank = |value: Value| match value {
                    Value::List(items) => items.is_empty(),
                    other => other.as_str().is_some_and(|text| text.trim().is_empty()),
                };
                field.is_required()
                    && self.node.get(&field.key) != Some(&Value::Erased)
                    && self.get(field).is_none_or(is_blank)
            };
            if is_empty && field.is_required() {
                return Err(Refusal::invalid(format!("The required field `{}` is empty.", field.name)));
            }
        }
        Ok(())
    }
}
