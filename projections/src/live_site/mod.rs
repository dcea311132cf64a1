//! The site that the public gets: the live version, rendered on demand and cached.
//!
//! An answer is a function of the state that the caller passes. Publishing does no work here; a cached answer is used
//! only while every document that it was made from is still the live one.

mod assets;
mod cache;
mod feeds;
mod preview;
mod redirects;
mod served;
mod sitemap;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use daybook_domain::{Document, Site, SiteUrl, State, Version};
use percent_encoding::percent_decode_str;

pub use assets::ASSETS_PATH;
pub use feeds::Feed;
pub use preview::{PREVIEW_PATH, PreviewSite};
pub use redirects::find_numbered;
pub use served::Served;
pub(crate) use sitemap::FILE_URLS;
pub use sitemap::Sitemap;

use crate::{
    entries::Entries,
    html::Mode,
    render::{Renderer, Sources},
    routes::{self, Route, Subject, Supplied},
};
use assets::Assets;
use cache::Cache;

/// With a locale, the one cache key for all its unknown addresses. No path has a space, so no request asks for it.
const NOT_FOUND_KEY: &str = "not found ";

/// Serves one site at one public address.
#[derive(Default)]
pub struct LiveSite {
    cache: Cache,
    assets: Assets,
    entries: Entries,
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

    /// Lets loops use the columns that other queries have built.
    pub fn sharing(self, entries: &Entries) -> LiveSite {
        LiveSite { entries: entries.clone(), ..self }
    }

    /// The answer for a request's path, which is percent-encoded and has no query.
    pub fn get(&self, state: &State, url: &SiteUrl, path: &str) -> Arc<Served> {
        if self.last_erasure.fetch_max(state.last_erasure.0, Ordering::Relaxed) < state.last_erasure.0 {
            self.cache.clear();
            self.assets.forget();
        }
        let found = self.cached(state, path).or_else(|| self.find(state, url, path));
        found
            .or_else(|| redirects::find(&state.site, Version::Live, url, path))
            .unwrap_or_else(|| self.not_found(state, url, path))
    }

    /// The answer, if it takes no work. Any other can take long, so ask for it where that holds up no one else.
    pub fn cached(&self, state: &State, path: &str) -> Option<Arc<Served>> {
        self.cache.checked(state, path)
    }

    /// The bytes that the cached answers take, which are bounded.
    pub fn cached_bytes(&self) -> usize {
        self.cache.bytes()
    }

    fn sources<'a>(&self, state: &'a State) -> Sources<'a> {
        Sources::new(&state.site, Version::Live, &self.entries)
    }

    fn find(&self, state: &State, url: &SiteUrl, path: &str) -> Option<Arc<Served>> {
        let path = percent_decode_str(path).decode_utf8().ok()?;
        // Each thing is cached under one spelling, so requests cannot grow the cache past the site.
        let key = SiteUrl::encode(&path).to_string();
        self.cache.in_turn(&key, || {
            if let Some(served) = self.cache.get(state, &key) {
                return Some(served);
            }
            let sources = self.sources(state);
            let served = self.answer(&sources, url, &path)?;
            if served.location.is_none() {
                self.cache.insert(state, &key, served.clone(), sources.into_inputs());
            }
            Some(served)
        })
    }

    fn not_found(&self, state: &State, url: &SiteUrl, path: &str) -> Arc<Served> {
        let locale = routes::locale_of(&state.site, Version::Live, path);
        let key = [NOT_FOUND_KEY, locale.unwrap_or_default()].concat();
        self.cache.get(state, &key).unwrap_or_else(|| {
            let sources = self.sources(state);
            let served = self.missing(&sources, url, locale);
            self.cache.insert(state, &key, served.clone(), sources.into_inputs());
            served
        })
    }

    /// The page or asset at a decoded path in any version of a site. It does not use the cache of pages.
    pub fn answer(&self, sources: &Sources<'_>, url: &SiteUrl, path: &str) -> Option<Arc<Served>> {
        if let Some(file) = path.strip_prefix(ASSETS_PATH) {
            return self.assets.find(sources, url, file);
        }
        let Some(route) = Route::find(sources, path) else {
            return Feed::at(sources, path).map(|feed| Arc::new(feed.serve(sources, url)));
        };
        match route.own_path()? {
            own if own == path => self.render(sources, url, &route, 200),
            own => Some(Arc::new(Served::redirect(301, url.join(&own)))),
        }
    }

    /// All that a visitor could get at a decoded path, in the version of `site` that `sources` read.
    pub fn visit(&self, site: &Site, sources: &Sources<'_>, url: &SiteUrl, path: &str) -> Arc<Served> {
        let version = sources.version();
        self.answer(sources, url, path)
            .or_else(|| redirects::find(site, version, url, &SiteUrl::encode(path).to_string()))
            .unwrap_or_else(|| self.missing(sources, url, routes::locale_of(site, version, path)))
    }

    /// The page for addresses that have nothing, in any version of a site.
    pub fn missing(&self, sources: &Sources<'_>, url: &SiteUrl, locale: Option<&str>) -> Arc<Served> {
        let page = self.render(sources, url, &Route::not_found(sources, locale), 404);
        page.unwrap_or_else(|| Arc::new(Served::page(404, String::new())))
    }

    /// One of Daybook's own pages in the live layout. It is for one visitor, so nothing may keep it.
    pub fn supply(&self, state: &State, url: &SiteUrl, page: &Supplied, status: u16) -> Served {
        let sources = self.sources(state);
        let route = Route { subject: Subject::Supplied(page), locale: None, path: None, number: 1 };
        let asset_href = &|asset: &Arc<Document>| self.assets.href(&sources, url, asset);
        let rendered = Renderer { sources: &sources, url, mode: Mode::Public, asset_href }.route(&route);
        Served::personal(status, rendered.map(|rendered| rendered.html).unwrap_or_default())
    }

    fn render<'a>(&self, sources: &Sources<'a>, url: &SiteUrl, route: &Route<'a>, status: u16) -> Option<Arc<Served>> {
        let asset_href = &|asset: &Arc<Document>| self.assets.href(sources, url, asset);
        let page = Renderer { sources, url, mode: Mode::Public, asset_href }.route(route)?;
        if let Some(fault) = page.faults.first() {
            tracing::warn!(path = route.own_path(), fault, "a page was not rendered in full");
        }
        let served = Served::page(if page.is_too_large { 500 } else { status }, page.html);
        Some(Arc::new(if page.has_scripts { served.allowing_scripts(self.admin_is_elsewhere) } else { served }))
    }
}
