//! Templates and components: what each template is for, and which ones a page is rendered inside.

pub mod directive;
pub mod expression;
pub(crate) mod uses;
pub mod vocabulary;

use std::fmt;

use crate::{Document, DocumentId, DocumentKind, Site, Value, Version, page::Page};

/// How many templates can be around one page.
pub const MAX_LAYERS: usize = 8;
/// How deep components can be nested in each other.
pub const MAX_COMPONENT_DEPTH: usize = 16;
/// How many nodes one page can expand to.
pub const MAX_EXPANDED_NODES: usize = 1_000_000;

/// Keys of a root, besides those in [`crate::page::key`].
pub mod key {
    /// What a template is for: `everywhere`, `404`, or a list of `entries` or `tags` and a collection.
    pub const TARGET: &str = "target";
    /// The template around this document, or [`NO_TEMPLATE`](super::NO_TEMPLATE). Absent, it is the layout.
    pub const TEMPLATE: &str = "template";
    /// Starts the key of the default of a component's prop.
    pub const PROP_PREFIX: &str = "prop:";
}

pub const NO_TEMPLATE: &str = "none";

/// What a template is used for without being chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The layout.
    Everywhere,
    NotFound,
    Entries(DocumentId),
    Tags(DocumentId),
}

impl Target {
    pub fn of(document: &Document) -> Option<Target> {
        let value = document.root().get(key::TARGET).filter(|_| document.kind() == DocumentKind::Template)?;
        match (value.as_str(), value.as_list()) {
            (Some("everywhere"), _) => Some(Target::Everywhere),
            (Some("404"), _) => Some(Target::NotFound),
            (_, [Value::Text(sort), Value::Reference(id)]) if sort == "entries" => Some(Target::Entries(*id)),
            (_, [Value::Text(sort), Value::Reference(id)]) if sort == "tags" => Some(Target::Tags(*id)),
            _ => None,
        }
    }

    pub fn to_value(self) -> Value {
        let sort = Value::text(self.sort());
        self.collection().map_or(sort.clone(), |id| Value::list([sort, Value::Reference(id)]))
    }

    pub fn collection(self) -> Option<DocumentId> {
        match self {
            Target::Entries(id) | Target::Tags(id) => Some(id),
            Target::Everywhere | Target::NotFound => None,
        }
    }

    /// As callers write it: `everywhere`, `404`, `entries:posts` or `tags:posts`.
    pub fn spelled(self, site: &Site) -> impl fmt::Display {
        let collection = self.collection().and_then(|id| site.any(id));
        collection.map_or_else(|| self.sort().to_owned(), |collection| format!("{}:{}", self.sort(), collection.slug()))
    }

    /// The template for this target: the locale's own, or else the one without a locale.
    pub fn template<'a>(self, site: &'a Site, version: Version, locale: Option<&str>) -> Option<&'a Document> {
        let suits = |template: &&Document| Page(template).locale().is_none_or(|own| Some(own) == locale);
        let all = site.of_kind(version, DocumentKind::Template).filter(|template| Target::of(template) == Some(self));
        all.filter(suits).max_by_key(|template| Page(template).locale().is_some())
    }

    fn sort(self) -> &'static str {
        match self {
            Target::Everywhere => "everywhere",
            Target::NotFound => "404",
            Target::Entries(_) => "entries",
            Target::Tags(_) => "tags",
        }
    }
}

/// What goes around a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrapper {
    Nothing,
    Layout,
    Chosen(DocumentId),
}

impl Wrapper {
    pub fn of(document: &Document) -> Wrapper {
        match (document.root().get(key::TEMPLATE), document.kind(), Target::of(document)) {
            (_, DocumentKind::Component, _) => Wrapper::Nothing,
            (Some(Value::Reference(id)), ..) => Wrapper::Chosen(*id),
            (Some(_), ..) | (None, DocumentKind::Template, None | Some(Target::Everywhere)) => Wrapper::Nothing,
            (None, ..) => Wrapper::Layout,
        }
    }

    pub fn template<'a>(self, site: &'a Site, version: Version, locale: Option<&str>) -> Option<&'a Document> {
        match self {
            Wrapper::Nothing => None,
            Wrapper::Layout => Target::Everywhere.template(site, version, locale),
            Wrapper::Chosen(id) => site.get(id, version).filter(|chosen| chosen.kind() == DocumentKind::Template),
        }
    }

    /// The templates from this one outwards. In a cycle they never end.
    pub fn layers<'a>(
        self,
        site: &'a Site,
        version: Version,
        locale: Option<&str>,
    ) -> impl Iterator<Item = &'a Document> {
        let first = self.template(site, version, locale);
        std::iter::successors(first, move |inner| Wrapper::of(inner).template(site, version, locale))
    }
}

/// The component or menu of this slug: the locale's own, or else the one without a locale.
pub fn localized<'a>(
    site: &'a Site,
    version: Version,
    kind: DocumentKind,
    locale: Option<&str>,
    slug: &str,
) -> Option<&'a Document> {
    let own = locale.and_then(|locale| site.named(version, kind, &format!("{locale}/{slug}")));
    own.or_else(|| site.named(version, kind, slug))
}

/// HTML lowers the case of attribute names, so `link-text`, `linktext` and `linkText` are one prop.
pub fn prop_name(written: &str) -> String {
    written.chars().filter(|c| !matches!(c, '-' | '_')).flat_map(char::to_lowercase).collect()
}

/// The defaults of a component's props, by their names as written.
pub fn prop_defaults(component: &Document) -> impl Iterator<Item = (&str, &Value)> {
    let properties = component.root().properties().iter();
    properties.filter_map(|property| Some((property.key.strip_prefix(key::PROP_PREFIX)?, &property.value)))
}

/// The texts of a template's head. Unlike a page's, they may hold bindings.
pub fn head_texts(template: &Document) -> impl Iterator<Item = &str> {
    let page = Page(template);
    let attributes = page.head().flat_map(|element| element.attributes()).map(|(_, value)| value);
    let texts = [page.own_seo_title(), page.description()].into_iter().flatten().chain(attributes);
    texts.filter(|_| template.kind() == DocumentKind::Template)
}
