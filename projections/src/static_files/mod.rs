//! One version of a site as the files that a static host needs. Their bytes are those that the server sends.

mod redirects;

use std::collections::BTreeSet;

use bytes::Bytes;
use daybook_domain::{
    DocumentKind, Site, SiteUrl, Version,
    media::{self, Address, Media},
};
use percent_encoding::percent_decode_str;

use self::redirects::StandIn;
use crate::{
    entries::Entries,
    html,
    live_site::{ASSETS_PATH, FILE_URLS, Feed, LiveSite, Served, Sitemap},
    render::Sources,
    routes,
};

pub enum Content {
    Bytes(Bytes),
    /// To be fetched from the media store.
    Media {
        hash: String,
        variant: Option<u32>,
    },
    /// Why there is none.
    Failed(&'static str),
}

/// Gives `take` each file, with its path below the folder. A log from elsewhere can hold any path, so `take` must
/// check it.
pub fn each(site: &Site, version: Version, url: &SiteUrl, mut take: impl FnMut(&str, Content)) {
    let (pages, entries) = (LiveSite::new(), Entries::default());
    let sources = || Sources::new(site, version, &entries);
    let mut found = Found { site, version, assets: BTreeSet::new(), media: BTreeSet::new() };
    let mut locales = BTreeSet::from([None]);
    let addresses = routes::all(site, version, &entries, url);
    let media_at = |path: &str| {
        let served = Address::in_url(path)?.resolve_as(site, version)?;
        Some(Content::Media { hash: served.file.hash, variant: served.variant })
    };
    redirects::each(site, version, url, &addresses, |path, stand_in| {
        let content = match stand_in {
            StandIn::Text(text) => Some(Content::Bytes(text.into())),
            StandIn::CopyOf(to) => {
                media_at(&to).or_else(|| Some(found.content(&*pages.answer(&sources(), url, &to)?)))
            }
        };
        content.into_iter().for_each(|content| take(path, content));
    });
    for address in addresses {
        let Some(page) = pages.answer(&sources(), url, &address.path) else { continue };
        take(&file_of(&address.path), found.content(&page));
        locales.insert(address.locale);
    }
    for locale in locales {
        found.assets.extend(Feed::announced(&sources(), locale.as_deref()).into_iter().map(|feed| feed.path));
        let page = pages.missing(&sources(), url, locale.as_deref());
        take(
            &locale.map_or_else(|| "404.html".to_owned(), |locale| format!("{locale}/404.html")),
            found.content(&page),
        );
    }
    for path in std::mem::take(&mut found.assets) {
        if let Some(asset) = pages.answer(&sources(), url, &path) {
            take(path.trim_start_matches('/'), found.content(&asset));
        }
    }
    if version == Version::Live {
        for (part, xml) in Sitemap::files(site, &entries, url, FILE_URLS).into_iter().enumerate() {
            take(Sitemap::path(part).trim_start_matches('/'), Content::Bytes(xml.into()));
        }
        take("robots.txt", Content::Bytes(Sitemap::robots(url).identity()));
    }
    // Without it, GitHub Pages leaves out `_assets`.
    take(".nojekyll", Content::Bytes(Bytes::new()));
    // Scripts and other sites may know published media that no page shows.
    let published = site.of_kind(version, DocumentKind::Media).filter(|_| version == Version::Live);
    found.media.extend(published.map(|document| decoded(&Media(document).path())));
    for path in &found.media {
        media_at(path).into_iter().for_each(|content| take(path.trim_start_matches('/'), content));
    }
}

fn file_of(path: &str) -> String {
    match path.trim_start_matches('/') {
        "" => "index.html".to_owned(),
        file if file.ends_with(".html") => file.to_owned(),
        folder => format!("{folder}/index.html"),
    }
}

fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// The addresses that the files so far refer to.
struct Found<'a> {
    site: &'a Site,
    version: Version,
    /// Stylesheets, scripts and feeds.
    assets: BTreeSet<String>,
    media: BTreeSet<String>,
}

impl Found<'_> {
    fn content(&mut self, served: &Served) -> Content {
        if served.status == 500 {
            return Content::Failed("its loops and components make too much of a page");
        }
        let mut bytes = served.identity();
        if self.version != Version::Live {
            bytes = Media::with_public_addresses(&String::from_utf8_lossy(&bytes), self.site, "", "").into();
        }
        let text = String::from_utf8_lossy(&bytes);
        self.media.extend(media::paths_in(&text).map(decoded));
        if served.content_type.starts_with("text/html") {
            let values = html::open_tags(&text).flat_map(|tag| tag.attributes()).map(|(_, value)| value);
            self.assets.extend(values.filter(|value| value.starts_with(ASSETS_PATH)).map(decoded));
        }
        Content::Bytes(bytes.clone())
    }
}
