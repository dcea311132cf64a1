//! What a page or an entry says, without its markup.

use daybook_domain::{
    Document, DocumentKind, NodeKind, Site, Step, Value, Version,
    content::{Collection, Field, FieldType, Row},
    markup::{Element, fragment, key},
    page::{NOT_FOUND_SLUG, Page},
    template::{
        MAX_COMPONENT_DEPTH,
        directive::Directive,
        expression::{self, Piece},
        localized, prop_defaults, prop_name,
    },
};

use crate::{
    html::{self, collapsed},
    markdown,
};

/// Components multiply, so they add no more to a page whose text is this long.
const EXPANDED_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub(super) struct Texts {
    pub title: String,
    pub body: String,
    /// The values of private fields.
    pub private: String,
}

/// Whether the public may come across a document without having been given its address.
pub(super) fn is_findable(document: &Document) -> bool {
    let is_error_page = document.kind() == DocumentKind::Page && document.slug() == NOT_FOUND_SLUG;
    !is_error_page && !Page(document).forbids_indexing()
}

/// A page's own words and its components': those of its templates would match on every page. Text under a condition or
/// in a loop may never be shown, so only editors find it.
pub(super) fn of_page(site: &Site, version: Version, page: &Document, is_public: bool) -> Texts {
    let mut reader = Reader { site, version, locale: Page(page).locale(), is_public, body: String::new() };
    reader.read(page, &[], 0);
    reader.body.extend([" ", Page(page).description().unwrap_or_default()]);
    Texts { title: page.title().to_owned(), body: collapsed(&reader.body), private: String::new() }
}

/// The props of a component that are plain text, each under its [`prop_name`]. A later one replaces an earlier one.
type Props<'a> = [(String, &'a str)];

struct Reader<'a> {
    site: &'a Site,
    version: Version,
    locale: Option<&'a str>,
    is_public: bool,
    body: String,
}

impl<'a> Reader<'a> {
    fn read(&mut self, document: &'a Document, props: &Props<'a>, depth: usize) {
        let mut skipped = None;
        for step in document.walk(document.root()) {
            let (Step::Enter(node) | Step::Leave(node)) = step;
            match (step, Element::of(node)) {
                (Step::Leave(_), _) if skipped == Some(node.id()) => skipped = None,
                _ if skipped.is_some() => {}
                (Step::Enter(_), Some(element)) if self.is_unspoken(element) => skipped = Some(node.id()),
                (_, Some(element)) if !html::is_inline(element.tag()) => {
                    self.body.push(' ');
                    if let (Step::Enter(_), Some(Directive::Component(slug))) = (step, Directive::of(node)) {
                        self.component(element, slug, props, depth);
                    }
                }
                (Step::Enter(_), None) if node.kind() == NodeKind::Text => match node.get(key::TEXT) {
                    Some(Value::Text(text)) => self.body.push_str(text),
                    Some(Value::Bound(text)) => expression::pieces(text).for_each(|piece| match piece {
                        Piece::Text(text) => self.body.push_str(text),
                        Piece::Binding(binding) if self.body.len() < EXPANDED_BYTES => {
                            self.body.push_str(prop(props, binding));
                        }
                        Piece::Binding(_) => {}
                    }),
                    _ => {}
                },
                _ => {}
            }
        }
    }

    fn component(&mut self, instance: Element<'a>, slug: &str, outer: &Props<'a>, depth: usize) {
        let component = localized(self.site, self.version, DocumentKind::Component, self.locale, slug);
        let Some(component) = component.filter(|_| depth < MAX_COMPONENT_DEPTH && self.body.len() < EXPANDED_BYTES)
        else {
            return;
        };
        let text = |value: &'a Value| match value {
            Value::Bound(source) => expression::sole_binding(source).map_or("", |binding| prop(outer, binding)),
            other => other.as_str().unwrap_or_default(),
        };
        let given = prop_defaults(component).chain(instance.attributes());
        let props: Vec<_> = given.map(|(name, value)| (prop_name(name), text(value))).collect();
        self.read(component, &props, depth + 1);
    }

    fn is_unspoken(&self, element: Element<'_>) -> bool {
        let is_uncertain = element.tag() == "template" && element.attribute("component").is_none();
        element.tag() == "style" || self.is_public && (element.is_hidden() || is_uncertain)
    }
}

/// What a binding shows if it is just a prop.
fn prop<'a>(props: &Props<'a>, binding: &str) -> &'a str {
    let name = binding.trim().strip_prefix("props.").map(prop_name);
    props.iter().rev().find(|(known, _)| Some(known) == name.as_ref()).map_or("", |(_, text)| *text)
}

pub(super) fn of_entry(collection: &Collection<'_>, entry: &Document) -> Texts {
    let mut texts = Texts::default();
    gather(Row { document: entry, node: entry.root() }, &collection.fields, false, &mut texts);
    Texts { title: collapsed(&texts.title), body: collapsed(&texts.body), private: collapsed(&texts.private) }
}

fn gather(row: Row<'_>, fields: &[Field<'_>], is_private: bool, texts: &mut Texts) {
    for field in fields {
        let is_private = is_private || field.is_private();
        let out = match (is_private, field.is_title()) {
            (true, _) => &mut texts.private,
            (_, true) => &mut texts.title,
            _ => &mut texts.body,
        };
        use FieldType::*;
        match (field.kind, row.get(field)) {
            (Repeater, _) => row.rows(field).for_each(|row| gather(row, &field.fields, is_private, texts)),
            (Markdown, Some(Value::Text(text))) => out.extend([&markdown::plain_text(&text), " "]),
            (Html, Some(Value::Text(text))) => out.extend([&html::words(&fragment::clean(&text).html), " "]),
            (Text | LongText | Email | Select | MultiSelect, Some(value)) if value != Value::Erased => {
                out.extend([&value.to_string(), " "]);
            }
            _ => {}
        }
    }
}
