//! The addresses of a site: what is at one, and the list of them all. Paths here are not percent-encoded.

mod listing;
pub(crate) mod tags;

use daybook_domain::{
    Document, DocumentId, DocumentKind, Site, Text, Version,
    content::address,
    page::{HOME_SLUG, NOT_FOUND_SLUG, Page, normalize_slug},
    settings::Settings,
    template::Target,
};

pub use listing::{Address, all, of_document};

use crate::{entries::Tag, render::Sources};

/// Stands between the address of a listing and the number of one of its later pages.
const NUMBERED: &str = "/page/";

/// What an address shows.
#[derive(Clone, Debug)]
pub struct Route<'a> {
    pub subject: Subject<'a>,
    pub locale: Option<String>,
    /// The address of its first page. What is never served by itself has none.
    pub path: Option<String>,
    /// From 1. Only the renderer knows whether there are that many pages.
    pub number: usize,
}

#[derive(Clone, Debug)]
pub enum Subject<'a> {
    /// A page or an entry; in the editor also a template or a component.
    Document(&'a Document),
    Tag(Tagged),
    /// Nothing, on a site that has no page or template of its own for that.
    Missing,
    Supplied(&'a Supplied),
}

/// A page that Daybook writes itself, such as the checkout. It gets the site's layout and styles, and no scripts.
#[derive(Clone, Debug)]
pub struct Supplied {
    pub title: String,
    /// Already escaped.
    pub html: String,
}

#[derive(Clone, Debug)]
pub struct Tagged {
    pub collection: DocumentId,
    pub field: Text,
    pub tag: Tag,
}

impl<'a> Route<'a> {
    pub fn of(sources: &Sources<'a>, document: &'a Document) -> Route<'a> {
        let locale = Page(document).locale().map(str::to_owned);
        Route { subject: Subject::Document(document), locale, path: path_of(sources, document), number: 1 }
    }

    /// What is at a path, or at the path that it is another spelling of. A page goes before an entry, that before a
    /// tag, and all of them before a numbered page.
    pub fn find(sources: &Sources<'a>, path: &str) -> Option<Route<'a>> {
        let name = normalize_slug(path);
        Route::first_page(sources, &name).or_else(|| {
            let whole = format!("/{name}");
            let (listing, number) = whole.rsplit_once(NUMBERED)?;
            let number = number.parse().ok().filter(|number| *number > 0)?;
            Some(Route { number, ..Route::first_page(sources, &normalize_slug(listing))? })
        })
    }

    fn first_page(sources: &Sources<'a>, name: &str) -> Option<Route<'a>> {
        // A locale's home page is named `fr/index` and lives at `/fr`.
        let page = sources.named(DocumentKind::Page, name);
        if let Some(page) = page.or_else(|| sources.named(DocumentKind::Page, &format!("{name}/{HOME_SLUG}"))) {
            return Some(Route::of(sources, page));
        }
        let path = format!("/{name}");
        let asked = path.clone();
        let entry = sources.derived(move |site, version| {
            address::entry_at(site, version, &asked).map(|(collection, entry)| (collection.id(), entry.id()))
        });
        match entry.and_then(|(collection, id)| sources.entry(&sources.collection(collection)?, id)) {
            Some(entry) => Some(Route::of(sources, entry.document)),
            None => tags::route_at(sources, path),
        }
    }

    /// What is served where there is nothing.
    pub fn not_found(sources: &Sources<'a>, locale: Option<&str>) -> Route<'a> {
        let template = template_for(sources, Target::NotFound, locale);
        let page = sources.localized(DocumentKind::Page, locale, NOT_FOUND_SLUG).map(|page| &**page);
        let chosen = page.into_iter().chain(template).max_by_key(|document| Page(document).locale().is_some());
        let subject = chosen.map_or(Subject::Missing, Subject::Document);
        Route { subject, locale: locale.map(str::to_owned), path: None, number: 1 }
    }

    pub fn document(&self) -> Option<&'a Document> {
        if let Subject::Document(document) = self.subject { Some(document) } else { None }
    }

    /// The one address at which it is served.
    pub fn own_path(&self) -> Option<String> {
        self.path_of_page(self.number)
    }

    pub fn path_of_page(&self, number: usize) -> Option<String> {
        let first = self.path.as_deref()?;
        Some(if number > 1 { format!("{}{NUMBERED}{number}", first.trim_end_matches('/')) } else { first.to_owned() })
    }
}

/// The locale that a path starts with, if the site has it or has a home page or a 404 page in it.
pub fn locale_of<'p>(site: &Site, version: Version, path: &'p str) -> Option<&'p str> {
    let first = path.trim_start_matches('/').split('/').next()?;
    let has_page = |slug| {
        let page = site.named(version, DocumentKind::Page, &format!("{first}/{slug}"));
        page.is_some_and(|page| Page(page).locale().is_some())
    };
    let is_listed = Settings::of(site, version).locales().any(|locale| locale == first);
    (is_listed || has_page(HOME_SLUG) || has_page(NOT_FOUND_SLUG)).then_some(first)
}

/// The address of a page, or of an entry that has one.
pub fn path_of(sources: &Sources<'_>, document: &Document) -> Option<String> {
    let Some(collection) = document.collection() else { return Page(document).path() };
    let collection = sources.collection(collection)?;
    sources.entry(&collection, document.id())?.path(&collection)
}

pub(crate) fn template_for<'a>(sources: &Sources<'a>, target: Target, locale: Option<&str>) -> Option<&'a Document> {
    let locale = locale.map(str::to_owned);
    let id = sources.derived(move |site, version| target.template(site, version, locale.as_deref()).map(Document::id));
    Some(sources.get(id?)?)
}

/// A page or an entry in every language that it has, the source first.
pub fn translations<'a>(sources: &Sources<'a>, document: &Document) -> Vec<&'a Document> {
    let source = document.translation_of().unwrap_or(document.id());
    let all = sources
        .chosen(move |site, version| std::iter::once(source).chain(site.translations(version, source)).collect());
    let is_alike = |other: &&Document| (other.kind(), other.collection()) == (document.kind(), document.collection());
    all.into_iter().map(|other| &**other).filter(is_alike).collect()
}
