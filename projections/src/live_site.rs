//! The site that the public gets: the live version, rendered on demand and cached.
//!
//! An answer is a function of the state that the caller passes. Publishing does no work here; a cached answer is used
//! only while every document that it was made from is still the live one.

mod assets;
mod cache;
mod redirects;
mod served;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use daybook_domain::{
    Document, DocumentKind, SiteUrl, State, Version,
    page::{HOME_SLUG, NOT_FOUND_SLUG, Page, normalize_slug},
};
use percent_encoding::percent_decode_str;

pub use assets::ASSETS_PATH;
pub use served::Served;

use crate::{
    html::Mode,
    render::{Renderer, Sources},
};
use assets::Assets;
use cache::Cache;

/// The one cache key for every unknown address. No path is empty, so no request asks for it.
const NOT_FOUND_KEY: &str = "";
const BUILT_IN_NOT_FOUND: &str = "<!doctype html><html lang=\"en\"><head><meta charset=\"utf-8\">\
    <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"><title>Page not found</title></head>\
    <body><h1>Page not found</h1><p>Nothing is published at this address.</p></body></html>";

/// Serves one site at one public address.
#[derive(Default)]
pub struct LiveSite {
    cache: Cache,
    assets: Assets,
    admin_is_elsewhere: bool,
    last_erasure: AtomicU64,
}

impl LiveSite {
    pub fn new() -> LiveSite {
        LiveSite::default()
    }

    /// For a site whose admin has a host of its own, so that scripts need no sandbox.
    pub fn with_admin_elsewhere() -> LiveSite {
        LiveSite { admin_is_elsewhere: true, ..LiveSite::default() }
    }

    /// The answer for a request's path, which is percent-encoded and has no query.
    pub fn get(&self, state: &State, url: &SiteUrl, path: &str) -> Arc<Served> {
        if self.last_erasure.fetch_max(state.last_erasure.0, Ordering::Relaxed) < state.last_erasure.0 {
            self.cache.clear();
            self.assets.forget();
        }
        let found = self.cached(state, path).or_else(|| self.find(state, url, path));
        found.or_else(|| redirects::find(&state.site, url, path)).unwrap_or_else(|| self.not_found(state, url))
    }

    /// The answer, if it needs no rendering.
    pub fn cached(&self, state: &State, path: &str) -> Option<Arc<Served>> {
        self.cache.get(state, path)
    }

    /// The bytes that the cached answers take, which are bounded.
    pub fn cached_bytes(&self) -> usize {
        self.cache.bytes()
    }

    fn find(&self, state: &State, url: &SiteUrl, path: &str) -> Option<Arc<Served>> {
        let path = percent_decode_str(path).decode_utf8().ok()?;
        let mut sources = Sources::new(&state.site, Version::Live);
        let served = if let Some(file) = path.strip_prefix(ASSETS_PATH) {
            self.assets.find(&mut sources, url, file)?
        } else {
            let page = find_page(&mut sources, &normalize_slug(&path))?;
            let canonical = Page(page).path()?;
            if canonical != path {
                Arc::new(Served::redirect(301, url.join(&canonical)))
            } else if let Some(served) = self.cache.get(state, &SiteUrl::encode(&path).to_string()) {
                return Some(served);
            } else {
                self.render(&mut sources, url, page, 200)
            }
        };
        // Each thing is cached under one spelling, so requests cannot grow the cache past the site.
        if served.location.is_none() {
            self.cache.insert(state, &SiteUrl::encode(&path).to_string(), served.clone(), sources.into_inputs());
        }
        Some(served)
    }

    fn not_found(&self, state: &State, url: &SiteUrl) -> Arc<Served> {
        self.cache.get(state, NOT_FOUND_KEY).unwrap_or_else(|| {
            let mut sources = Sources::new(&state.site, Version::Live);
            let served = match sources.named(DocumentKind::Page, NOT_FOUND_SLUG) {
                Some(page) => self.render(&mut sources, url, page, 404),
                None => Arc::new(Served::page(404, BUILT_IN_NOT_FOUND.to_owned())),
            };
            self.cache.insert(state, NOT_FOUND_KEY, served.clone(), sources.into_inputs());
            served
        })
    }

    fn render<'a>(&self, sources: &mut Sources<'a>, url: &SiteUrl, page: &'a Document, status: u16) -> Arc<Served> {
        let asset_href = &|asset: &Arc<Document>| self.assets.href(asset);
        let page = Renderer { sources, url, mode: Mode::Public, asset_href }.page(page);
        let served = Served::page(status, page.html);
        Arc::new(if page.has_scripts { served.allowing_scripts(self.admin_is_elsewhere) } else { served })
    }
}

/// A locale's home page is named `fr/index` and lives at `/fr`.
fn find_page<'a>(sources: &mut Sources<'a>, name: &str) -> Option<&'a Arc<Document>> {
    let page = sources.named(DocumentKind::Page, name);
    page.or_else(|| sources.named(DocumentKind::Page, &format!("{name}/{HOME_SLUG}")))
}
