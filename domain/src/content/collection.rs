//! A collection: its settings and its fields.

use super::{BuiltIn, Entry, Field, key};
use crate::{Document, DocumentId, DocumentKind, Name, Node, NodeKind, Refusal, Site, Version};

/// A collection with its fields read once. Keep one for as long as you work on its entries.
#[derive(Clone, Debug)]
pub struct Collection<'a> {
    pub document: &'a Document,
    pub fields: Vec<Field<'a>>,
}

impl<'a> Collection<'a> {
    pub fn of(document: &'a Document) -> Collection<'a> {
        Collection { document, fields: Field::beneath(document, document.root(), 0) }
    }

    pub fn get(site: &'a Site, version: Version, id: DocumentId) -> Option<Collection<'a>> {
        site.get(id, version).filter(|document| document.kind() == DocumentKind::Collection).map(Collection::of)
    }

    pub fn named(site: &'a Site, version: Version, slug: &str) -> Option<Collection<'a>> {
        site.named(version, DocumentKind::Collection, slug).map(Collection::of)
    }

    /// The collection that a caller named by its slug or id.
    pub fn find(site: &'a Site, version: Version, name: &str) -> Result<Collection<'a>, Refusal> {
        let found = Collection::named(site, version, name);
        found.or_else(|| Collection::get(site, version, name.parse().ok()?)).ok_or_else(|| {
            Refusal::unknown("collection", name, site.of_kind(version, DocumentKind::Collection).map(Document::slug))
        })
    }

    pub fn all(site: &'a Site, version: Version) -> impl Iterator<Item = Collection<'a>> {
        site.of_kind(version, DocumentKind::Collection).map(Collection::of)
    }

    pub fn id(&self) -> DocumentId {
        self.document.id()
    }

    pub fn slug(&self) -> &'a str {
        self.document.slug()
    }

    pub fn label(&self) -> &'a str {
        self.document.title()
    }

    pub fn route_base(&self) -> Option<&'a str> {
        self.document.root().text(key::ROUTE_BASE)
    }

    /// Whether anyone may read its live entries.
    pub fn is_public(&self) -> bool {
        self.route_base().is_some() || self.document.root().flag(key::PUBLIC)
    }

    pub fn holds_records(&self) -> bool {
        self.document.holds_records()
    }

    pub fn field(&self, name: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The refusal for a name that is neither a field nor built in.
    pub fn unknown_field(&self, name: &str, is_visible: impl Fn(&Field<'a>) -> bool) -> Refusal {
        let names = self.fields.iter().filter(|field| is_visible(field)).map(|field| field.name);
        Refusal::unknown("field", name, names.chain(BuiltIn::ALL.map(BuiltIn::name)))
            .within(format_args!("In the collection `{}`", self.slug()))
    }

    /// The fields whose values a node of an entry holds: the collection's for its root, and a repeater's for a row.
    pub fn fields_of(&self, entry: &Document, node: &Node) -> &[Field<'a>] {
        let rows = std::iter::once(node).chain(entry.ancestors(node)).filter(|node| node.kind() == NodeKind::Row);
        let path: Vec<&Node> = rows.collect();
        path.iter().rev().fold(&self.fields, |fields, row| {
            let repeater = fields.iter().find(|field| row.text(key::ROW_OF) == Some(&field.key));
            repeater.map_or(&[], |repeater| &repeater.fields)
        })
    }

    /// The name under which the site finds one of this collection's entries.
    pub fn entry_name(&self, locale: Option<&str>, slug: &str) -> Name {
        Name::of_entry(self.id(), locale, slug)
    }

    pub fn entry<'s>(&self, site: &'s Site, version: Version, locale: Option<&str>, slug: &str) -> Option<Entry<'s>> {
        Entry::get(site, version, site.all_named(version, self.entry_name(locale, slug)).next()?)
    }

    /// The ids of its entries in one version of the site, in the order of their slugs.
    pub fn entry_ids<'s>(&self, site: &'s Site, version: Version) -> impl Iterator<Item = DocumentId> + use<'s> {
        let scope = Some(self.id());
        let names = site.names_from(version, self.entry_name(None, ""));
        names.take_while(move |(name, _)| name.kind == DocumentKind::Entry && name.scope == scope).map(|(_, id)| *id)
    }

    /// Whether publishing this version leaves all that the public gets from `live` as it is. Such changes, a new
    /// field above all, go live with the first entry that is published after them.
    pub fn only_extends(&self, live: &Collection<'_>) -> bool {
        (self.slug(), self.route_base(), self.is_public()) == (live.slug(), live.route_base(), live.is_public())
            && Field::all_shown_alike(&live.fields, &self.fields)
    }
}
