//! Which collections, fields and entries a reader may see.

use daybook_domain::{
    Capabilities, Document, DocumentId, DocumentKind, Refusal, Site, Version,
    check::may_read,
    content::{Collection, Entry, Field},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Visitors, and any template: private collections and fields do not exist.
    Public,
    /// Someone signed in, who sees what these capabilities let them read.
    Holder(Capabilities),
}

/// One version of a site, as one audience sees it.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub site: &'a Site,
    pub version: Version,
    pub audience: Audience,
}

impl<'a> Scope<'a> {
    pub fn public(site: &'a Site, version: Version) -> Scope<'a> {
        Scope { site, version, audience: Audience::Public }
    }

    /// The public has none.
    pub fn capabilities(self) -> Capabilities {
        if let Audience::Holder(held) = self.audience { held } else { Capabilities::default() }
    }

    /// The collection of this slug or id. One that the audience cannot see is refused like one that does not exist.
    pub fn collection(self, name: &str) -> Result<Collection<'a>, Refusal> {
        let named = self.site.named(self.version, DocumentKind::Collection, name).map(Document::id);
        named
            .or_else(|| name.parse().ok())
            .and_then(|id| self.collection_by_id(id))
            .ok_or_else(|| Refusal::unknown("collection", name, self.collections().map(|collection| collection.slug())))
    }

    pub fn collections(self) -> impl Iterator<Item = Collection<'a>> {
        Collection::all(self.site, self.version).filter(move |collection| self.shows(collection))
    }

    pub fn collection_by_id(self, id: DocumentId) -> Option<Collection<'a>> {
        Collection::get(self.site, self.version, id).filter(|collection| self.shows(collection))
    }

    pub fn entry(self, collection: &Collection<'_>, id: DocumentId) -> Option<Entry<'a>> {
        let entry = Entry::get(self.site, self.version_of_entries(collection), id);
        entry.filter(|entry| entry.document.collection() == Some(collection.id()))
    }

    pub fn entry_named(self, collection: &Collection<'_>, locale: Option<&str>, slug: &str) -> Option<Entry<'a>> {
        collection.entry(self.site, self.version_of_entries(collection), locale, slug)
    }

    /// A relation is hidden with the collection that it points into.
    pub fn shows_field(self, field: &Field<'_>) -> bool {
        let target = field.target().and_then(|id| self.site.get(id, self.version));
        let shows_target = |document| self.shows(&Collection { document, fields: Vec::new() });
        !(self.audience == Audience::Public && field.is_private()) && target.is_none_or(shows_target)
    }

    fn shows(self, collection: &Collection<'_>) -> bool {
        match self.audience {
            Audience::Public => collection.is_public(),
            Audience::Holder(capabilities) => may_read(capabilities, collection.document),
        }
    }

    /// A preview of drafts must not show records that no one has published.
    pub(super) fn version_of_entries(self, collection: &Collection<'_>) -> Version {
        if self.audience == Audience::Public && collection.holds_records() { Version::Live } else { self.version }
    }
}
