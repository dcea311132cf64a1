//! Atom feeds: the newest entries of each collection that has a route, at `feed.xml` beside them.

use std::fmt::{self, Write};

use daybook_domain::{
    DocumentKind, SiteUrl, Value,
    content::{Collection, Entry, FieldType, address},
    markup::fragment,
};
use jiff::Timestamp;

use super::Served;
use crate::{
    entries::{Filter, Query},
    markdown,
    render::Sources,
};

const FILE: &str = "feed.xml";
const ENTRIES: usize = 20;
pub(super) const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n";

/// Text for XML: escaped, and without the characters that XML cannot hold.
pub(super) struct Xml<'a>(pub &'a str);

impl fmt::Display for Xml<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '"' => f.write_str("&quot;"),
            '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => Ok(()),
            other => f.write_char(other),
        })
    }
}

/// One collection's feed in one language.
pub struct Feed<'a> {
    collection: Collection<'a>,
    locale: Option<String>,
    /// Not percent-encoded.
    pub path: String,
}

impl<'a> Feed<'a> {
    /// Records, such as reviews and orders, are not news.
    fn all(sources: &Sources<'a>, locale: Option<&str>) -> Vec<Feed<'a>> {
        let feed = |id| {
            let collection = sources.collection(id).filter(|collection| !collection.holds_records())?;
            let path = address::join(locale, collection.route_base()?, FILE);
            Some(Feed { collection, locale: locale.map(str::to_owned), path })
        };
        sources.of_kind(DocumentKind::Collection).into_iter().filter_map(|document| feed(document.id())).collect()
    }

    /// The feeds that a page in this language announces: those that have entries.
    pub fn announced(sources: &Sources<'a>, locale: Option<&str>) -> Vec<Feed<'a>> {
        let has_entries = |feed: &Feed<'_>| {
            let (id, query) = (feed.collection.id(), feed.query(0));
            sources.queried(move |scope, entries| {
                let found =
                    scope.collection_by_id(id).and_then(|collection| entries.query(scope, &collection, &query).ok());
                found.is_some_and(|found| found.total > 0)
            })
        };
        Feed::all(sources, locale).into_iter().filter(has_entries).collect()
    }

    /// The feed at a decoded path. That of a language exists only while it has entries.
    pub fn at(sources: &Sources<'a>, path: &str) -> Option<Feed<'a>> {
        let first = path.strip_suffix(FILE)?.split('/').nth(1)?;
        let is_here = |feed: &Feed<'_>| feed.path == path;
        let own = Feed::all(sources, None).into_iter().find(is_here);
        own.or_else(|| Feed::announced(sources, Some(first)).into_iter().find(is_here))
    }

    pub fn title(&self, sources: &Sources<'_>) -> String {
        format!("{}: {}", sources.settings().name(), self.collection.label())
    }

    fn query(&self, limit: usize) -> Query {
        Query { filters: vec![Filter::locale(self.locale.as_deref())], limit, ..Query::default() }
    }

    pub(super) fn serve(&self, sources: &Sources<'a>, url: &SiteUrl) -> Served {
        let (collection, settings) = (&self.collection, sources.settings());
        let ids = sources.query(collection.id(), self.query(ENTRIES), false).unwrap_or_default().0;
        let entries: Vec<Entry<'_>> = ids.into_iter().filter_map(|id| sources.entry(collection, id)).collect();
        let updated = entries.iter().map(|entry| updated(*entry)).max().unwrap_or(collection.document.changed().at);
        let language = self.locale.as_deref().or(settings.language());
        let language = language.map(|language| format!(" xml:lang=\"{}\"", Xml(language))).unwrap_or_default();
        let (own, home) = (url.join(&self.path), url.join("/"));
        let mut xml = format!(
            "{XML_DECLARATION}<feed xmlns=\"http://www.w3.org/2005/Atom\"{language}>\n<id>{own}</id>\n\
             <title>{}</title>\n<updated>{updated:.0}</updated>\n<author><name>{}</name></author>\n\
             <link rel=\"self\" type=\"application/atom+xml\" href=\"{own}\"/>\n<link rel=\"alternate\" href=\"{}\"/>\n",
            Xml(&self.title(sources)),
            Xml(settings.name()),
            Xml(&home),
            own = Xml(&own),
        );
        entries.into_iter().for_each(|entry| self.write_entry(entry, url, &mut xml));
        Served::document(
            "application/atom+xml; charset=utf-8",
            sources.with_media_at(url, &xml).into_owned() + "</feed>\n",
        )
    }

    fn write_entry(&self, entry: Entry<'_>, url: &SiteUrl, xml: &mut String) {
        let link = url.join(&entry.path(&self.collection).unwrap_or_default());
        let public = || self.collection.fields.iter().filter(|field| !field.is_private());
        let text = |field| entry.values().get(field).as_ref().and_then(Value::as_str).map(str::to_owned);
        let title = public().find(|field| field.is_title()).and_then(text);
        // An id that is not the address stays the same when the slug changes, so readers do not show the entry twice.
        let id = u128::from_be_bytes(*entry.id().as_bytes());
        let id = format!("{id:032x}");
        let id = [&id[..8], &id[8..12], &id[12..16], &id[16..20], &id[20..]].join("-");
        _ = write!(
            xml,
            "<entry xml:base=\"{link}\">\n<id>urn:uuid:{id}</id>\n<title>{}</title>\n\
             <link rel=\"alternate\" href=\"{link}\"/>\n<published>{:.0}</published>\n<updated>{:.0}</updated>\n",
            Xml(title.as_deref().unwrap_or(entry.slug())),
            entry.published_at().unwrap_or(entry.created_at()),
            updated(entry),
            link = Xml(&link),
        );
        let tags = public().filter(|field| field.kind == FieldType::MultiSelect).filter_map(|f| entry.values().get(f));
        for list in tags {
            let names = list.as_list().iter().filter_map(Value::as_str);
            names.for_each(|name| _ = writeln!(xml, "<category term=\"{}\"/>", Xml(name)));
        }
        if let Some(summary) = public().find(|field| field.name == "excerpt").and_then(text) {
            _ = writeln!(xml, "<summary>{}</summary>", Xml(&summary));
        }
        let body = public().find_map(|field| match field.kind {
            FieldType::Markdown => Some(markdown::render(&text(field)?)),
            FieldType::Html => Some(fragment::clean(&text(field)?).html),
            _ => None,
        });
        if let Some(html) = body {
            _ = writeln!(xml, "<content type=\"html\">{}</content>", Xml(&html));
        }
        xml.push_str("</entry>\n");
    }
}

fn updated(entry: Entry<'_>) -> Timestamp {
    entry.updated_at().max(entry.published_at().unwrap_or_default())
}
