//! `sitemap.xml` and `robots.txt`. The sitemap is made for the first request after each publication.

use std::{fmt::Write, sync::Arc};

use daybook_domain::{DocumentId, Seq, Site, SiteUrl, State, Version, settings::Settings};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{
    Served,
    feeds::{XML_DECLARATION, Xml},
};
use crate::{
    entries::Entries,
    routes::{self, Address},
};

/// The protocol's limits for one file are 50,000 URLs and 50 MB.
pub(crate) const FILE_URLS: usize = 50_000;
const FILE_BYTES: usize = 45_000_000;
const NAMESPACE: &str = "http://www.sitemaps.org/schemas/sitemap/0.9";
const XML: &str = "application/xml; charset=utf-8";

#[derive(Default)]
pub struct Sitemap {
    /// The files, with the publication that they reflect.
    made: Mutex<Option<(Seq, Vec<Arc<Served>>)>>,
}

impl Sitemap {
    /// Starts the path of a part. It is at the root, because a sitemap may list only what is beneath its folder.
    pub const PART_PREFIX: &str = "/_sitemap-";

    pub fn path(part: usize) -> String {
        if part == 0 { "/sitemap.xml".to_owned() } else { format!("{}{part}.xml", Sitemap::PART_PREFIX) }
    }

    /// Part 0 is the sitemap, or for a large site the index of the other parts.
    pub fn get(&self, state: &State, entries: &Entries, url: &SiteUrl, part: usize) -> Option<Arc<Served>> {
        let mut made = self.made.lock();
        made.take_if(|(publication, _)| *publication < state.last_publication);
        let (_, files) = made.get_or_insert_with(|| {
            let files = Sitemap::files(&state.site, entries, url, FILE_URLS).into_iter();
            (state.last_publication, files.map(|xml| Arc::new(Served::document(XML, xml))).collect())
        });
        files.get(part).cloned()
    }

    /// The text of each part, with at most `most` URLs in one.
    pub fn files(site: &Site, entries: &Entries, url: &SiteUrl, most: usize) -> Vec<String> {
        let mut addresses = routes::all(site, Version::Live, entries, url);
        addresses.retain(|address| address.is_indexable);
        let (languages, mut parts) = (Languages::new(site, &addresses), vec![(0, String::new())]);
        for address in &addresses {
            if parts.last().is_some_and(|(count, xml)| *count >= most || xml.len() > FILE_BYTES) {
                parts.push(Default::default());
            }
            let Some((count, xml)) = parts.last_mut() else { break };
            let (location, modified) = (url.join(&address.path), address.last_modified);
            _ = write!(xml, "<url><loc>{}</loc><lastmod>{modified:.0}</lastmod>", Xml(&location));
            for (language, path) in languages.alternates(address) {
                let href = url.join(path);
                _ = write!(
                    xml,
                    "<xhtml:link rel=\"alternate\" hreflang=\"{}\" href=\"{}\"/>",
                    Xml(language),
                    Xml(&href)
                );
            }
            xml.push_str("</url>\n");
            *count += 1;
        }
        let index = (parts.len() > 1).then(|| {
            let listed = |part| format!("<sitemap><loc>{}</loc></sitemap>\n", Xml(&url.join(&Sitemap::path(part))));
            let listed: String = (1..=parts.len()).map(listed).collect();
            format!("{XML_DECLARATION}<sitemapindex xmlns=\"{NAMESPACE}\">\n{listed}</sitemapindex>\n")
        });
        let set = |(_, urls)| {
            format!(
                "{XML_DECLARATION}<urlset xmlns=\"{NAMESPACE}\" xmlns:xhtml=\"http://www.w3.org/1999/xhtml\">\n{urls}</urlset>\n"
            )
        };
        index.into_iter().chain(parts.into_iter().map(set)).collect()
    }

    pub fn robots(url: &SiteUrl) -> Served {
        let text = format!("User-agent: *\nDisallow: /admin/\n\nSitemap: {}/sitemap.xml\n", url.as_str());
        Served::document("text/plain; charset=utf-8", text)
    }
}

/// The listed addresses that are translations of each other.
struct Languages<'a> {
    site: &'a Site,
    own: Option<&'a str>,
    by_source: FxHashMap<DocumentId, Vec<&'a Address>>,
}

impl<'a> Languages<'a> {
    fn new(site: &'a Site, addresses: &'a [Address]) -> Languages<'a> {
        let own = Settings::of(site, Version::Live).language();
        let mut languages = Languages { site, own, by_source: FxHashMap::default() };
        for address in addresses {
            if let Some(source) = languages.source(address) {
                languages.by_source.entry(source).or_default().push(address);
            }
        }
        languages
    }

    fn source(&self, address: &Address) -> Option<DocumentId> {
        let id = address.document.filter(|_| address.number == 1)?;
        let is_translated = || self.site.translations(Version::Live, id).next().map(|_| id);
        self.site.get(id, Version::Live)?.translation_of().or_else(is_translated)
    }

    /// Each language with its path, the address's own among them.
    fn alternates(&self, address: &Address) -> impl Iterator<Item = (&'a str, &'a str)> {
        let source = self.source(address);
        let group = source.and_then(|source| self.by_source.get(&source)).filter(|group| group.len() > 1);
        group.into_iter().flatten().flat_map(move |&other| {
            let languages = other.locale.as_deref().or(self.own).into_iter();
            languages.chain((other.document == source).then_some("x-default")).map(|language| (language, &*other.path))
        })
    }
}
