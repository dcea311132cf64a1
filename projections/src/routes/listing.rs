//! Every address of a site, for the sitemap and for static files.

use std::collections::BTreeMap;

use daybook_domain::{
    Document, DocumentId, DocumentKind, Site, SiteUrl, Version,
    content::{Collection, Entry},
    page::{NOT_FOUND_SLUG, Page},
};
use jiff::Timestamp;
use rustc_hash::FxHashSet;

use super::{Route, tags};
use crate::{
    entries::{Entries, Query, Scope},
    render::{Layers, Sources, page_count},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// Not percent-encoded.
    pub path: String,
    /// The page or entry. A tag has none.
    pub document: Option<DocumentId>,
    pub locale: Option<String>,
    /// From 1, for the pages of a listing.
    pub number: usize,
    /// When this version of the document was written; for a tag, that of its newest entry.
    pub last_modified: Timestamp,
    /// Search engines may list it, and it is its own canonical address.
    pub is_indexable: bool,
}

/// Each address that answers with a page, once: pages, then each collection's entries and tags.
pub fn all(site: &Site, version: Version, entries: &Entries, url: &SiteUrl) -> Vec<Address> {
    let mut listing = Listing { site, version, entries, url, found: Vec::new() };
    for page in site.of_kind(version, DocumentKind::Page) {
        let sources = listing.sources();
        listing.add(&sources, &Route::of(&sources, page), listing.written(page.id()), None);
    }
    for collection in Scope::public(site, version).collections() {
        listing.add_collection(&collection);
    }
    // What is at an address by its own name goes before a numbered page.
    let firsts: FxHashSet<String> =
        listing.found.iter().filter(|at| at.number == 1).map(|at| at.path.clone()).collect();
    listing.found.retain(|address| address.number == 1 || !firsts.contains(&address.path));
    listing.found
}

/// Those of them that are one page's or entry's.
pub fn of_document(site: &Site, version: Version, entries: &Entries, url: &SiteUrl, id: DocumentId) -> Vec<Address> {
    let mut listing = Listing { site, version, entries, url, found: Vec::new() };
    let (sources, scope) = (listing.sources(), Scope::public(site, version));
    let is_shown = |document: &&Document| match document.collection() {
        Some(of) => scope.collection_by_id(of).is_some_and(|collection| scope.entry(&collection, id).is_some()),
        None => document.kind() == DocumentKind::Page,
    };
    if let Some(document) = site.get(id, version).filter(is_shown) {
        listing.add(&sources, &Route::of(&sources, document), listing.written(id), None);
    }
    let is_own = |address: &Address| Route::find(&sources, &address.path).is_some_and(|route| route.number > 1);
    listing.found.retain(|address| address.number == 1 || is_own(address));
    listing.found
}

struct Listing<'a> {
    site: &'a Site,
    version: Version,
    entries: &'a Entries,
    url: &'a SiteUrl,
    found: Vec<Address>,
}

impl<'a> Listing<'a> {
    /// New ones for each address, so that their record stays small.
    fn sources(&self) -> Sources<'a> {
        Sources::new(self.site, self.version, self.entries)
    }

    fn written(&self, id: DocumentId) -> Timestamp {
        let stamp = self.site.versions(id).and_then(|versions| versions.written(self.version));
        stamp.map(|stamp| stamp.at).unwrap_or_default()
    }

    fn add_collection(&mut self, collection: &Collection<'a>) {
        let scope = Scope::public(self.site, self.version);
        let shown = collection.entry_ids(self.site, self.version).filter_map(|id| scope.entry(collection, id));
        let mut by_locale: BTreeMap<Option<&str>, Vec<Entry<'a>>> = BTreeMap::new();
        shown.for_each(|entry| by_locale.entry(entry.locale()).or_default().push(entry));
        for (locale, entries) in by_locale {
            let (sources, mut layers) = (self.sources(), None);
            for entry in entries {
                let Some(path) = entry.path(collection) else { break };
                let subject = super::Subject::Document(entry.document);
                let route = Route { subject, locale: locale.map(str::to_owned), path: Some(path), number: 1 };
                let layers = layers.get_or_insert_with(|| Layers::of(&sources, &route));
                self.add(&sources, &route, self.written(entry.id()), Some(layers));
            }
            self.add_tags(collection, locale);
        }
    }

    fn add_tags(&mut self, collection: &Collection<'a>, locale: Option<&str>) {
        for field in collection.fields.iter().filter(|field| field.route_base().is_some()) {
            for tag in tags::all(&self.sources(), collection.id(), field.name, locale) {
                let sources = self.sources();
                let route = field.tag_path(locale, &tag.name).and_then(|path| Route::find(&sources, &path));
                let is_this = |route: &Route<'_>| match &route.subject {
                    super::Subject::Tag(found) => found.collection == collection.id() && found.field == field.name,
                    _ => false,
                };
                let Some(route) = route.filter(is_this) else { continue };
                let newest = Query { limit: 1, ..tags::query(field.name, locale, &tag.name) };
                let newest = sources.query(collection.id(), newest, false).unwrap_or_default().0;
                self.add(&sources, &route, newest.first().map(|id| self.written(*id)).unwrap_or_default(), None);
            }
        }
    }

    fn add(&mut self, sources: &Sources<'a>, route: &Route<'a>, last_modified: Timestamp, layers: Option<&Layers<'a>>) {
        let layers = layers.cloned().unwrap_or_else(|| Layers::of(sources, route));
        let document = route.document();
        let is_not_found =
            document.is_some_and(|page| page.kind() == DocumentKind::Page && page.slug() == NOT_FOUND_SLUG);
        let pages = if layers.may_paginate(route) { page_count(&self.sources(), self.url, route) } else { 1 };
        for (number, path) in (1..=pages).filter_map(|number| Some((number, route.path_of_page(number)?))) {
            let is_own = |canonical: &str| {
                let canonical = canonical.strip_prefix(self.url.as_str()).unwrap_or(canonical).trim_end_matches('/');
                [path.clone(), SiteUrl::encode(&path).to_string()]
                    .iter()
                    .any(|own| own.trim_end_matches('/') == canonical)
            };
            let is_canonical =
                number > 1 || document.and_then(|document| Page(document).canonical()).is_none_or(is_own);
            self.found.push(Address {
                is_indexable: is_canonical && !is_not_found && !layers.forbids_indexing(document),
                document: document.map(|document| document.id()),
                locale: route.locale.clone(),
                path,
                number,
                last_modified,
            });
        }
    }
}
