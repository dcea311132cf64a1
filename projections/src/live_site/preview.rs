//! Any version of a site as visitors would get it, under the address of a preview link.

use std::borrow::Cow;

use daybook_domain::{Site, SiteUrl, Version, markup::safety, media::Media};

use super::{LiveSite, Served};
use crate::{entries::Entries, html, render::Sources};

pub const PREVIEW_PATH: &str = "/_preview/";

pub struct PreviewSite<'a> {
    pub site: &'a Site,
    pub version: Version,
    pub entries: &'a Entries,
    pub url: &'a SiteUrl,
    /// The path under which it is served, without a trailing slash.
    pub base: &'a str,
}

impl PreviewSite<'_> {
    /// `path` is decoded, and is what follows the base.
    pub fn get(&self, path: &str) -> Served {
        // One of its own, so that no draft is ever among the live site's assets.
        let (pages, sources) = (LiveSite::new(), Sources::new(self.site, self.version, self.entries));
        let served = pages.visit(self.site, &sources, self.url, path);
        let bytes = served.identity();
        let text =
            Media::with_public_addresses(&String::from_utf8_lossy(&bytes), self.site, self.url.as_str(), self.base);
        let text = if served.content_type.starts_with("text/html") { self.with_links_inside(&text) } else { text };
        served.previewed(text, served.location.as_deref().map(|location| self.inside(location).into_owned()))
    }

    fn inside<'u>(&self, url: &'u str) -> Cow<'u, str> {
        let own = url.strip_prefix(self.url.as_str()).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        match own.or((url.starts_with('/') && !url.starts_with("//")).then_some(url)) {
            Some(path) if !path.starts_with(self.base) => {
                format!("{}/{}", self.base, path.trim_start_matches('/')).into()
            }
            _ => url.into(),
        }
    }

    /// The page's own referrer policies go too, as the address is the secret.
    fn with_links_inside(&self, page: &str) -> String {
        let (mut moved, mut copied) = (String::with_capacity(page.len()), 0);
        for tag in html::open_tags(page) {
            moved.extend([&page[copied..tag.start], "<", tag.name()]);
            for (name, value) in tag.attributes() {
                let is_policy = name == "name" && tag.name() == "meta" && value.trim().eq_ignore_ascii_case("referrer");
                if !is_policy && !name.eq_ignore_ascii_case("referrerpolicy") {
                    let value = if safety::is_url_attribute(name) { self.inside(value) } else { value.into() };
                    moved.extend([" ", name, "=\"", &value, "\""]);
                }
            }
            moved.push('>');
            copied = tag.end();
        }
        moved + &page[copied..]
    }
}
