//! The answer for an address that has nothing at it but a redirect. It takes a few look-ups, so it is never cached.

use std::sync::Arc;

use daybook_domain::{Site, SiteUrl, Version, redirect};

use super::Served;

/// `path` is percent-encoded. A loop, which unpublishing a page can uncover, is a 404 rather than a browser's error.
pub(super) fn find(site: &Site, version: Version, url: &SiteUrl, path: &str) -> Option<Arc<Served>> {
    let destination = redirect::follow(site, version, &redirect::local_path(path)?).ok()??;
    Some(Arc::new(Served::redirect(destination.status, destination.url(url))))
}
