//! Where entries and tags are served: `/locale/routeBase/slug`. Paths here are not percent-encoded.

use super::{Collection, Entry, Field, key};
use crate::{
    Document, DocumentId, DocumentKind, Name, Site, Version,
    page::{Page, slug_from_title},
};

/// The path of `slug` under a route.
pub fn join(locale: Option<&str>, base: &str, slug: &str) -> String {
    let (slash, locale) = locale.map_or(("", ""), |locale| ("/", locale));
    [slash, locale, base.trim_end_matches('/'), "/", slug].concat()
}

/// The locale and the slug of a path under `base`.
fn split<'p>(path: &'p str, base: &str) -> Option<(Option<&'p str>, &'p str)> {
    let (folder, slug) = path.rsplit_once('/')?;
    match folder.strip_suffix(base.trim_end_matches('/'))? {
        _ if slug.is_empty() => None,
        "" => Some((None, slug)),
        before => before.strip_prefix('/').filter(|locale| !locale.contains('/')).map(|locale| (Some(locale), slug)),
    }
}

/// The address of a page or an entry in `version` of the site.
pub fn path_of(site: &Site, version: Version, document: &Document) -> Option<String> {
    let Some(collection) = document.collection() else { return Page(document).path() };
    let base = site.get(collection, version)?.root().text(key::ROUTE_BASE)?;
    Some(join(Page(document).locale(), base, document.slug()))
}

/// The entries at a path. The check allows at most one.
pub(crate) fn entries_at<'a>(site: &'a Site, version: Version, path: &'a str) -> impl Iterator<Item = DocumentId> {
    let names = site.of_kind(version, DocumentKind::Collection).filter_map(move |collection| {
        let (locale, slug) = split(path, collection.root().text(key::ROUTE_BASE)?)?;
        Some(Name::of_entry(collection.id(), locale, slug))
    });
    names.flat_map(move |name| site.all_named(version, name))
}

/// The pages and entries at a path.
pub fn documents_at<'a>(site: &'a Site, version: Version, path: &'a str) -> impl Iterator<Item = DocumentId> {
    let pages = site.all_named(version, Name::new(DocumentKind::Page, path.trim_start_matches('/')));
    pages.chain(entries_at(site, version, path))
}

/// The entry that is served at a path.
pub fn entry_at<'a>(site: &'a Site, version: Version, path: &str) -> Option<(Collection<'a>, Entry<'a>)> {
    let entry = Entry::get(site, version, entries_at(site, version, path).next()?)?;
    Some((Collection::get(site, version, entry.document.collection()?)?, entry))
}

/// Tags with one slug are one tag, so `Rust` and `rust` share a page while `C`, `C#` and `C++` do not.
pub fn tag_slug(tag: &str) -> String {
    slug_from_title(&tag.replace('+', " plus ").replace('#', " sharp "))
}

/// The listing page of one tag. Whether any entry has the tag is for a query to say.
#[derive(Clone, Debug)]
pub struct TagPage<'a> {
    pub collection: Collection<'a>,
    pub field: Field<'a>,
    pub locale: Option<String>,
    pub slug: String,
}

/// The tag that a path names. A page or an entry at the same path goes before it.
pub fn tag_at<'a>(site: &'a Site, version: Version, path: &str) -> Option<TagPage<'a>> {
    Collection::all(site, version).filter(Collection::is_public).find_map(|collection| {
        let mut public = collection.fields.iter().filter(|field| !field.is_private());
        let (field, (locale, slug)) =
            public.find_map(|field| Some((field.clone(), split(path, field.route_base()?)?)))?;
        Some(TagPage { collection, field, locale: locale.map(str::to_owned), slug: slug.to_owned() })
    })
}
