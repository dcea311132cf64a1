//! The answer for an address that has nothing at it but a redirect. It takes a few look-ups, so it is never cached.

use std::sync::Arc;

use daybook_domain::{
    Site, SiteUrl, Version,
    redirect::{self, Redirect},
};

use super::Served;

const MAX_PARAMETERS: usize = 8;

/// `path` is percent-encoded. A loop, which unpublishing a page can uncover, is a 404 rather than a browser's error.
pub(super) fn find(site: &Site, version: Version, url: &SiteUrl, path: &str) -> Option<Arc<Served>> {
    let destination = redirect::follow(site, version, &redirect::local_path(path)?).ok()??;
    Some(Arc::new(Served::redirect(destination.status, destination.url(url))))
}

/// For an address such as `/?p=123`, which goes before the page at its path. Other parameters may stand beside it.
pub fn find_numbered(site: &Site, url: &SiteUrl, path: &str, query: &str) -> Option<Served> {
    let numbered = query
        .split('&')
        .take(MAX_PARAMETERS)
        .filter_map(|pair| redirect::numbered_address(&[path, "?", pair].concat()));
    let mut known = numbered.filter(|from| Redirect::named(site, Version::Live, from, false).is_some());
    let destination = redirect::follow(site, Version::Live, &known.next()?).ok()??;
    Some(Served::redirect(destination.status, destination.url(url)))
}
