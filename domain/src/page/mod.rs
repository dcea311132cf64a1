//! Pages, templates and components: the properties of their roots, their addresses and their stylesheets.

mod slug;

pub use slug::{HOME_SLUG, NOT_FOUND_SLUG, check_slug, is_reserved, normalize_slug, numbered_slugs, slug_from_title};

use crate::{Document, DocumentId, DocumentKind, Name, Site, Value, Version, stylesheet};

/// Keys of a document's root. A page's root is also its `<body>`, and holds that element's attributes.
pub mod key {
    pub const TITLE: &str = "title";
    pub const SLUG: &str = "slug";
    pub const LOCALE: &str = "locale";
    /// An entry's collection.
    pub const COLLECTION: &str = "collection";
    /// The `<title>`, where it differs from the title.
    pub const SEO_TITLE: &str = "seoTitle";
    pub const DESCRIPTION: &str = "description";
    pub const CANONICAL: &str = "canonical";
    pub const ROBOTS: &str = "robots";
    /// A reference to media.
    pub const SOCIAL_IMAGE: &str = "socialImage";
    /// In cascade order: references to stylesheets, and URLs of outside ones. Absent, it is the site's stylesheet.
    pub const STYLESHEETS: &str = "stylesheets";
    /// Further `<meta>` and `<link>` elements, each as `[tag, name, value, name, value, …]`.
    pub const HEAD: &str = "head";
    /// `transitional` or `none`, on an imported page that browsers lay out by older rules.
    pub const DOCTYPE: &str = "doctype";
    /// The texts of an imported page's JSON-LD blocks.
    pub const STRUCTURED_DATA: &str = "structuredData";
    /// Of any imported document: what it was in its source.
    pub const IMPORTED: &str = "imported";
    /// Starts the key of an attribute of `<html>`.
    pub const HTML_ATTRIBUTE_PREFIX: &str = "html@";
}

impl Document {
    pub fn slug(&self) -> &str {
        self.root().text(key::SLUG).unwrap_or_default()
    }

    /// The page or entry of which this is a translation.
    pub fn translation_of(&self) -> Option<DocumentId> {
        self.root().get(crate::content::key::TRANSLATION_OF)?.as_reference()
    }

    /// What people call the document: its title, or failing that its slug, if that is more than a placeholder.
    pub fn title(&self) -> &str {
        // A record is known by its id, so that nothing names the person behind it.
        let is_untitled = || self.has_placeholder_slug() && !self.holds_records();
        self.root().text(key::TITLE).unwrap_or_else(|| if is_untitled() { "Untitled" } else { self.slug() })
    }

    /// Until an entry has a title, its slug is its root's id.
    pub(crate) fn has_placeholder_slug(&self) -> bool {
        self.slug() == self.root().id().to_string()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StylesheetLink<'a> {
    Document(DocumentId),
    Url(&'a str),
}

/// What a page starts with, which decides the rules by which a browser lays it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doctype {
    Standard,
    Transitional,
    None,
}

impl Doctype {
    pub fn named(name: Option<&str>) -> Doctype {
        [Doctype::Transitional, Doctype::None].into_iter().find(|old| old.name() == name).unwrap_or(Doctype::Standard)
    }

    /// The value of [`key::DOCTYPE`].
    pub fn name(self) -> Option<&'static str> {
        match self {
            Doctype::Standard => None,
            Doctype::Transitional => Some("transitional"),
            Doctype::None => Some("none"),
        }
    }

    pub fn markup(self) -> &'static str {
        match self {
            Doctype::Standard => "<!doctype html>\n",
            Doctype::Transitional => {
                "<!doctype html public \"-//W3C//DTD HTML 4.01 Transitional//EN\" \"http://www.w3.org/TR/html4/loose.dtd\">\n"
            }
            Doctype::None => "",
        }
    }
}

/// One `<meta>` or `<link>` of a page's head.
#[derive(Clone, Copy, Debug)]
pub struct HeadElement<'a>(&'a [Value]);

impl<'a> HeadElement<'a> {
    pub fn value<'b>(tag: &'b str, attributes: impl IntoIterator<Item = (&'b str, &'b str)>) -> Value {
        let flat = attributes.into_iter().flat_map(|(name, value)| [name, value]);
        Value::list(std::iter::once(tag).chain(flat).map(Value::text))
    }

    pub fn tag(self) -> &'a str {
        self.0.first().and_then(Value::as_str).unwrap_or_default()
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let pairs = self.0.get(1..).unwrap_or_default().chunks_exact(2);
        pairs.filter_map(|pair| pair[0].as_str().zip(pair[1].as_str()))
    }
}

/// A page, template or component.
#[derive(Clone, Copy, Debug)]
pub struct Page<'a>(pub &'a Document);

impl<'a> Page<'a> {
    pub fn seo_title(self) -> &'a str {
        self.own_seo_title().unwrap_or_else(|| self.0.title())
    }

    pub fn own_seo_title(self) -> Option<&'a str> {
        self.0.root().text(key::SEO_TITLE)
    }

    /// The picture of a shared link.
    pub fn social_image(self) -> Option<DocumentId> {
        self.0.root().get(key::SOCIAL_IMAGE)?.as_reference()
    }

    pub fn description(self) -> Option<&'a str> {
        self.0.root().text(key::DESCRIPTION)
    }

    pub fn canonical(self) -> Option<&'a str> {
        self.0.root().text(key::CANONICAL)
    }

    pub fn doctype(self) -> Doctype {
        Doctype::named(self.0.root().text(key::DOCTYPE))
    }

    pub fn robots(self) -> Option<&'a str> {
        self.0.root().text(key::ROBOTS)
    }

    /// Whether its `robots` tells search engines to leave it out.
    pub fn forbids_indexing(self) -> bool {
        let mut rules = self.robots().unwrap_or_default().split([',', ' ']);
        rules.any(|rule| rule.eq_ignore_ascii_case("noindex") || rule.eq_ignore_ascii_case("none"))
    }

    pub fn locale(self) -> Option<&'a str> {
        self.0.root().text(key::LOCALE)
    }

    /// The page's address on the site, not yet percent-encoded. Templates and components have none.
    pub fn path(self) -> Option<String> {
        (self.0.kind() == DocumentKind::Page).then(|| {
            let name = Name::of(self.0).path;
            let shown = if self.0.slug() == HOME_SLUG { name.trim_end_matches(HOME_SLUG) } else { &name };
            format!("/{}", shown.trim_end_matches('/'))
        })
    }

    pub fn html_attributes(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let properties = self.0.root().properties().iter();
        properties
            .filter_map(|property| Some((property.key.strip_prefix(key::HTML_ATTRIBUTE_PREFIX)?, &property.value)))
    }

    pub fn head(self) -> impl Iterator<Item = HeadElement<'a>> {
        self.0.root().list(key::HEAD).iter().map(|item| HeadElement(item.as_list()))
    }

    pub fn structured_data(self) -> impl Iterator<Item = &'a str> {
        self.0.root().list(key::STRUCTURED_DATA).iter().filter_map(Value::as_str)
    }

    /// The stylesheets that the page names itself, if it names any.
    pub fn own_stylesheets(self) -> Option<Vec<StylesheetLink<'a>>> {
        let link = |item: &'a Value| {
            item.as_reference().map(StylesheetLink::Document).or(item.as_str().map(StylesheetLink::Url))
        };
        Some(self.0.root().get(key::STYLESHEETS)?.as_list().iter().filter_map(link).collect())
    }

    /// The page's stylesheets in cascade order.
    pub fn stylesheets(self, site: &Site, version: Version) -> Vec<StylesheetLink<'a>> {
        self.own_stylesheets().unwrap_or_else(|| {
            let shared = site.named(version, DocumentKind::Stylesheet, stylesheet::SITE_SLUG);
            Vec::from_iter(shared.map(|sheet| StylesheetLink::Document(sheet.id())))
        })
    }
}

/// The documents that this one needs in order to render, as `version` of the site resolves them.
pub fn dependencies(site: &Site, version: Version, document: &Document) -> Vec<DocumentId> {
    let mut needed = structural_dependencies(site, version, document);
    if document.kind().is_markup() {
        needed.extend(crate::template::uses::used_by(site, version, document));
    }
    needed.extend(crate::media::used_by(site, document));
    needed
}

/// The dependencies that even a draft cannot do without.
pub(crate) fn structural_dependencies(site: &Site, version: Version, document: &Document) -> Vec<DocumentId> {
    if !document.kind().is_markup() {
        return Vec::from_iter(document.collection());
    }
    let links = Page(document).stylesheets(site, version).into_iter();
    links.filter_map(|link| if let StylesheetLink::Document(id) = link { Some(id) } else { None }).collect()
}
