//! All that is settled about a page before any of it is written: its layers, its variables and its numbered pages.

use daybook_domain::{
    Document, DocumentId, DocumentKind, NodeId, SiteUrl, Text,
    content::Collection,
    page::Page,
    template::{Target, vocabulary},
};
use minijinja::Value;

use super::{
    Layers, Sources,
    bindings::{Evaluator, Variables},
    loops::{Found, Run},
    site_values,
    values::{World, lazy, link, optional, record},
};
use crate::{
    entries::Query,
    routes::{self, Route, Subject, Tagged, tags},
};

const NOT_FOUND_TITLE: &str = "Page not found";
/// On the page of a tag that has no template.
const PLAIN_PAGE_SIZE: usize = 50;

pub(super) struct Scene<'r, 'a> {
    pub route: &'r Route<'a>,
    pub layers: Layers<'a>,
    pub title: String,
    pub variables: Variables,
    pub tagged: Option<Tagged>,
    /// The page's share of its listing, and the loop that shows it.
    pub listing: Option<(Option<NodeId>, Found)>,
    pub translations: Vec<Translation>,
}

/// One language of the page, its own included.
pub(super) struct Translation {
    pub language: Option<String>,
    pub is_source: bool,
    pub path: String,
    title: String,
    is_current: bool,
}

impl<'r, 'a> Scene<'r, 'a> {
    pub fn new(sources: &Sources<'a>, url: &SiteUrl, route: &'r Route<'a>) -> (Scene<'r, 'a>, Evaluator) {
        let world = World::new(sources, url, route.locale.clone(), route.path.clone());
        let (entry, tagged) = match &route.subject {
            Subject::Document(document) if document.kind() == DocumentKind::Page => (None, None),
            Subject::Document(document) => match document.collection() {
                Some(collection) => (Some((collection, document.id())), None),
                None => samples(sources, document),
            },
            Subject::Tag(tagged) => (None, Some(tagged.clone())),
            Subject::Missing | Subject::Supplied(_) => (None, None),
        };
        let title = match &route.subject {
            Subject::Document(document) => document.title(),
            Subject::Tag(tagged) => &tagged.tag.name,
            Subject::Missing => NOT_FOUND_TITLE,
            Subject::Supplied(page) => &page.title,
        };
        let mut scene = Scene {
            route,
            layers: Layers::of(sources, route),
            title: title.to_owned(),
            variables: Variables::default().with(vocabulary::SITE, site_values::site(&world)),
            tagged,
            listing: None,
            translations: route.document().map(|document| translations(sources, document)).unwrap_or_default(),
        };
        scene.define(vocabulary::PAGE, Some(scene.page(&world)));
        scene.define(vocabulary::ENTRY, entry.and_then(|(collection, id)| world.entry(collection, id)));
        let tag = scene.tagged.as_ref().and_then(|Tagged { collection, field, tag }| {
            Some(world.tag(
                sources.collection(*collection)?.field(field)?,
                route.locale.as_deref(),
                &tag.name,
                Some(tag.count),
            ))
        });
        scene.define(vocabulary::TAG, tag);
        let mut evaluator = Evaluator::new(world);
        scene.listing = scene.listing(sources, &mut evaluator);
        scene.define(vocabulary::PAGINATION, scene.pagination());
        (scene, evaluator)
    }

    pub fn page_count(&self) -> usize {
        self.listing.as_ref().map_or(1, |(_, found)| found.total.div_ceil(found.page_size.max(1)).max(1))
    }

    fn define(&mut self, name: &str, value: Option<Value>) {
        if let Some(value) = value {
            self.variables = self.variables.with(name, value);
        }
    }

    fn page(&self, world: &World) -> Value {
        let document = self.route.document();
        let translation = |translation: &Translation| {
            let parts = [
                ("locale", optional(translation.language.as_deref())),
                ("url", link(&translation.path).into()),
                ("title", translation.title.as_str().into()),
                ("current", translation.is_current.into()),
            ];
            record(&translation.title, parts)
        };
        let parts = [
            ("id", optional(document.map(|document| document.id().to_string()))),
            ("title", self.title.as_str().into()),
            ("slug", optional(document.map(Document::slug).or(self.tagged.as_ref().map(|tagged| &*tagged.tag.slug)))),
            ("url", optional(self.route.own_path().as_deref().map(link))),
            ("description", optional(document.and_then(|document| Page(document).description()))),
            ("locale", optional(world.language())),
            ("translations", self.translations.iter().map(translation).collect()),
        ];
        record(&self.title, parts)
    }

    fn listing(&self, sources: &Sources<'a>, evaluator: &mut Evaluator) -> Option<(Option<NodeId>, Found)> {
        let (tagged, number) = (self.tagged.as_ref(), self.route.number);
        if let Some((Tagged { collection, field, tag }, None)) = tagged.map(|tagged| (tagged, self.layers.content)) {
            let (limit, offset) = (PLAIN_PAGE_SIZE, (number - 1).min(tag.count) * PLAIN_PAGE_SIZE);
            let query = Query { limit, offset, ..tags::query(field, self.route.locale.as_deref(), &tag.name) };
            let (ids, total) = sources.query(*collection, query, true).ok()?;
            let items = ids.into_iter().filter_map(|id| evaluator.world.entry(*collection, id)).collect();
            return Some((None, Found { items, total, page_size: limit }));
        }
        let (document, each) = self.layers.paginated()?;
        let run = Run { each, document, variables: &self.variables, tagged, page: Some(number) };
        Some((Some(each.0.0.id()), evaluator.items(&run)))
    }

    fn pagination(&self) -> Option<Value> {
        let (total, number, count) = (self.listing.as_ref()?.1.total, self.route.number, self.page_count());
        // It outlives the borrowed subject, and needs only the address.
        let route = Route { subject: Subject::Missing, locale: None, path: self.route.path.clone(), number };
        Some(lazy(move |name| {
            let url = |page| route.path_of_page(page).filter(|_| (1..=count).contains(&page)).map(|path| link(&path));
            let page_link = |page: usize| {
                record(
                    page.to_string(),
                    [("number", page.into()), ("url", optional(url(page))), ("current", (page == number).into())],
                )
            };
            match name {
                "page" => Some(number.into()),
                "pageCount" => Some(count.into()),
                "total" => Some(total.into()),
                "previous" => url(number - 1).map(Value::from),
                "next" => url(number.saturating_add(1)).map(Value::from),
                "pages" => Some((1..=count).map(page_link).collect()),
                _ => None,
            }
        }))
    }
}

/// None, if the document is in one language only.
fn translations(sources: &Sources<'_>, document: &Document) -> Vec<Translation> {
    let all = routes::translations(sources, document);
    let translation = |other: &&Document| {
        let page = Page(other);
        let declared = page.html_attributes().find(|(name, _)| *name == "lang").and_then(|(_, lang)| lang.as_str());
        Some(Translation {
            language: page.locale().or(declared).or_else(|| sources.settings().language()).map(str::to_owned),
            is_source: page.locale().is_none(),
            path: routes::path_of(sources, other)?,
            title: other.title().to_owned(),
            is_current: other.id() == document.id(),
        })
    };
    if all.len() > 1 { all.iter().filter_map(translation).collect() } else { Vec::new() }
}

/// An entry, with its collection, or a tag for a template or a component to be shown with by itself.
fn samples(sources: &Sources<'_>, document: &Document) -> (Option<(DocumentId, DocumentId)>, Option<Tagged>) {
    let newest = |collection: DocumentId| {
        let (ids, _) = sources.query(collection, Query { limit: 1, ..Query::default() }, false).ok()?;
        Some((collection, *ids.first()?))
    };
    let first_tag = |collection: Collection<'_>| {
        collection.fields.iter().filter(|field| field.route_base().is_some()).find_map(|field| {
            let tag = tags::all(sources, collection.id(), field.name, Page(document).locale()).into_iter().next()?;
            Some(Tagged { collection: collection.id(), field: Text::from(field.name), tag })
        })
    };
    match (document.kind(), Target::of(document)) {
        (_, Some(Target::Entries(collection))) => (newest(collection), None),
        (_, Some(Target::Tags(collection))) => (None, sources.collection(collection).and_then(first_tag)),
        (DocumentKind::Component, _) => {
            (sources.of_kind(DocumentKind::Collection).into_iter().find_map(|collection| newest(collection.id())), None)
        }
        _ => (None, None),
    }
}
