//! Redirects: documents that send an address with nothing at it somewhere else. Paths here are not percent-encoded.
//!
//! One made by hand holds a path or a URL. One made by publishing holds the page, entry or collection that moved, so
//! it stays right however often that moves again. Either way a visitor gets there in one step.

use crate::{
    Document, DocumentId, DocumentKind, Site, SiteUrl, Text, Value, Version,
    content::{self, Collection, address},
    page::{HOME_SLUG, normalize_slug},
};

pub mod key {
    /// A path, a URL, or a reference to the document that moved.
    pub const TO: &str = "to";
    pub const STATUS: &str = "status";
    /// With a reference to a collection: the key of the field whose tags moved.
    pub const FIELD: &str = "field";
}

pub const STATUSES: [u16; 4] = [301, 302, 307, 308];
/// Ends an address that stands for everything beneath it.
pub const WILDCARD: &str = "/*";
/// Starts the slug of an automatic redirect, so that it never competes with one made by hand.
const AUTOMATIC_PREFIX: &str = "moved:";
const MAX_HOPS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Redirect<'a>(pub &'a Document);

/// Where a request ends up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    pub status: u16,
    /// A percent-encoded path with any query and fragment, or an absolute URL.
    pub to: String,
}

/// The redirects from a path go round in a circle, or on for too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Endless;

impl Destination {
    pub fn url(&self, site: &SiteUrl) -> String {
        [if self.to.starts_with('/') { site.as_str() } else { "" }, &self.to].concat()
    }
}

impl<'a> Redirect<'a> {
    pub fn of(document: &'a Document) -> Option<Redirect<'a>> {
        (document.kind() == DocumentKind::Redirect).then_some(Redirect(document))
    }

    pub fn slug(from: &str, is_automatic: bool) -> Text {
        [if is_automatic { AUTOMATIC_PREFIX } else { "" }, from].concat().into()
    }

    pub fn is_automatic_slug(slug: &str) -> bool {
        slug.starts_with(AUTOMATIC_PREFIX)
    }

    pub fn named(site: &'a Site, version: Version, from: &str, is_automatic: bool) -> Option<Redirect<'a>> {
        site.named(version, DocumentKind::Redirect, &Redirect::slug(from, is_automatic)).map(Redirect)
    }

    pub fn from(self) -> &'a str {
        self.0.slug().strip_prefix(AUTOMATIC_PREFIX).unwrap_or(self.0.slug())
    }

    pub fn is_automatic(self) -> bool {
        Redirect::is_automatic_slug(self.0.slug())
    }

    /// The path or URL of one made by hand.
    pub fn to(self) -> Option<&'a str> {
        self.0.root().text(key::TO)
    }

    /// The document that an automatic one follows.
    pub fn moved(self) -> Option<DocumentId> {
        self.0.root().get(key::TO)?.as_reference()
    }

    /// The field whose tags an automatic one follows.
    pub fn moved_field(self) -> Option<&'a str> {
        self.0.root().text(key::FIELD)
    }

    /// Where what an automatic one follows is in a version of the site, if it is there.
    pub fn followed_address(self, site: &Site, version: Version) -> Option<String> {
        let addresses = addresses_of(site, version, site.get(self.moved()?, version)?);
        addresses.into_iter().find(|(field, _)| field.as_deref() == self.moved_field()).map(|(_, address)| address)
    }

    pub fn status(self) -> Option<u16> {
        match self.0.root().get(key::STATUS) {
            None => Some(301),
            Some(Value::Integer(status)) => STATUSES.into_iter().find(|known| i64::from(*known) == *status),
            Some(_) => None,
        }
    }
}

impl Document {
    /// Such a redirect belongs to a publication, not to anyone's draft, so going back in time leaves it alone.
    pub fn is_automatic_redirect(&self) -> bool {
        Redirect::of(self).is_some_and(Redirect::is_automatic)
    }
}

/// A path in the form in which redirects are stored and looked up: one slash before it, and none after.
pub fn normalize(path: &str) -> String {
    if path.trim().trim_matches('/').is_empty() { "/".to_owned() } else { format!("/{}", normalize_slug(path)) }
}

/// The path, without query and fragment, that a percent-encoded address on this site names.
pub fn local_path(address: &str) -> Option<String> {
    let path = address.split(['?', '#']).next().filter(|path| path.starts_with('/') && !path.starts_with("//"))?;
    Some(normalize(&percent_encoding::percent_decode_str(path).decode_utf8_lossy()))
}

/// The stored form of an address such as `/?p=123`, which is how WordPress and others number their pages. No other
/// query can be matched.
pub fn numbered_address(address: &str) -> Option<String> {
    let (name, number) = address.split_once('?')?.1.split_once('=')?;
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    (is_name && is_number).then(|| Some(format!("{}?{name}={number}", local_path(address)?))).flatten()
}

/// The address of a page or an entry, or for a collection the wildcard over its entries.
pub fn address_of(site: &Site, version: Version, document: &Document) -> Option<String> {
    match document.kind() {
        DocumentKind::Collection => Some(beneath(document.root().text(content::key::ROUTE_BASE)?)),
        _ => address::path_of(site, version, document),
    }
}

/// That address, and then for a collection the wildcard over the tags of each field, with the field's key.
pub fn addresses_of(site: &Site, version: Version, document: &Document) -> Vec<(Option<Text>, String)> {
    let collection = (document.kind() == DocumentKind::Collection).then(|| Collection::of(document));
    let fields = collection.into_iter().filter(Collection::is_public).flat_map(|collection| collection.fields);
    let tags = fields
        .filter(|field| !field.is_private())
        .filter_map(|field| Some((Some(field.key.clone()), beneath(field.route_base()?))));
    address_of(site, version, document).map(|own| (None, own)).into_iter().chain(tags).collect()
}

fn beneath(base: &str) -> String {
    [base.trim_end_matches('/'), WILDCARD].concat()
}

/// The page or entry at a normalised path. It goes before any redirect.
pub fn occupant<'a>(site: &'a Site, version: Version, path: &str) -> Option<&'a Document> {
    let home = format!("{}/{HOME_SLUG}", path.trim_end_matches('/'));
    let id = address::documents_at(site, version, path).next();
    id.and_then(|id| site.get(id, version))
        .or_else(|| site.named(version, DocumentKind::Page, home.trim_start_matches('/')))
}

/// Where the redirects from a normalised path end, whatever is at that path itself.
pub fn follow(site: &Site, version: Version, path: &str) -> Result<Option<Destination>, Endless> {
    let Some(mut reached) = hop(site, version, path) else { return Ok(None) };
    for _ in 0..MAX_HOPS {
        let vacant = local_path(&reached.to).filter(|path| occupant(site, version, path).is_none());
        let Some(mut next) = vacant.and_then(|path| hop(site, version, &path)) else { return Ok(Some(reached)) };
        if let Some(suffix) = reached.to.find(['?', '#']).filter(|_| !next.to.contains(['?', '#'])) {
            next.to.push_str(&reached.to[suffix..]);
        }
        // Browsers remember a permanent redirect, so the whole way is permanent only if each step is.
        let is_temporary = matches!(next.status, 302 | 307);
        reached = Destination { status: if is_temporary { next.status } else { reached.status }, to: next.to };
    }
    Err(Endless)
}

fn hop(site: &Site, version: Version, path: &str) -> Option<Destination> {
    let by_hand = |from: &str, rest: &str| {
        let redirect = Redirect::named(site, version, from, false)?;
        let to = match redirect.to()?.strip_suffix(WILDCARD) {
            Some("") if rest.is_empty() => "/".to_owned(),
            Some(base) => format!("{base}{}", SiteUrl::encode(rest)),
            None => redirect.to()?.to_owned(),
        };
        Some(Destination { status: redirect.status()?, to })
    };
    let automatic = || {
        let to = moved_document(site, version, path).or_else(|| moved_collection(site, version, path))?;
        Some(Destination { status: 301, to: SiteUrl::encode(&to).to_string() }).filter(|_| to != path)
    };
    // No redirect has a longer address than a slug, so a long request costs no more than a short one.
    let cuts = std::iter::once(path.len()).chain(path.rmatch_indices('/').map(|(at, _)| at));
    let mut cuts = cuts.filter(|at| *at <= crate::limits::SLUG_BYTES).map(|at| path.split_at(at));
    by_hand(path, "")
        .or_else(automatic)
        .or_else(|| cuts.find_map(|(base, rest)| by_hand(&[base, WILDCARD].concat(), rest)))
}

fn moved_document(site: &Site, version: Version, path: &str) -> Option<String> {
    let moved = site.get(Redirect::named(site, version, path, true)?.moved()?, version)?;
    address::path_of(site, version, moved)
}

/// The same slug under its collection's new route, if there is or was an entry there; or under its tags' new route.
fn moved_collection(site: &Site, version: Version, path: &str) -> Option<String> {
    let (folder, slug) = path.rsplit_once('/')?;
    let locale_end = folder.get(1..).map(|rest| rest.find('/').map_or(folder.len(), |at| at + 1));
    let translated = locale_end.map(|end| (Some(&folder[1..end]), &folder[end..]));
    std::iter::once((None, folder)).chain(translated).find_map(|(locale, base)| {
        let redirect = Redirect::named(site, version, &beneath(base), true)?;
        let to = address::join(locale, redirect.followed_address(site, version)?.strip_suffix(WILDCARD)?, slug);
        let applies = match redirect.moved_field() {
            // What looks like a locale may be the start of the new route.
            Some(_) => locale.is_none() || address::tag_at(site, version, path).is_none(),
            None => occupant(site, version, &to).is_some() || moved_document(site, version, &to).is_some(),
        };
        applies.then_some(to)
    })
}
