//! What a page or an entry says, without its markup.

use daybook_domain::{
    Document, DocumentKind, NodeKind, Step, Value, Version,
    content::{Collection, Field, FieldType, Row},
    markup::{Element, fragment, key},
    page::{NOT_FOUND_SLUG, Page},
};

use crate::{html, markdown};

const INLINE_TAGS: [&str; 15] =
    ["a", "b", "strong", "i", "em", "u", "s", "code", "mark", "small", "sub", "sup", "span", "abbr", "wbr"];

#[derive(Debug, Default)]
pub(super) struct Texts {
    pub title: String,
    pub body: String,
    /// The values of private fields.
    pub private: String,
}

/// Whether the public may come across a document without having been given its address.
pub(super) fn is_findable(document: &Document) -> bool {
    let is_refusal = |word: &str| ["noindex", "none"].iter().any(|known| known.eq_ignore_ascii_case(word));
    let is_error_page = document.kind() == DocumentKind::Page && document.slug() == NOT_FOUND_SLUG;
    !is_error_page && !Page(document).robots().is_some_and(|robots| robots.split([',', ' ']).any(is_refusal))
}

/// A page's own words: those of its templates would match on every page. Text under a condition or in a loop may never
/// be shown, so only editors find it.
pub(super) fn of_page(page: &Document, version: Version) -> Texts {
    let (mut body, mut skipped) = (String::new(), None);
    for step in page.walk(page.root()) {
        let (Step::Enter(node) | Step::Leave(node)) = step;
        match (step, Element::of(node)) {
            (Step::Leave(_), _) if skipped == Some(node.id()) => skipped = None,
            _ if skipped.is_some() => {}
            (Step::Enter(_), Some(element)) if is_unspoken(element, version) => skipped = Some(node.id()),
            (_, Some(element)) if !INLINE_TAGS.contains(&element.tag()) => body.push(' '),
            (Step::Enter(_), None) if node.kind() == NodeKind::Text => match node.get(key::TEXT) {
                Some(Value::Text(text)) => body.push_str(text),
                Some(Value::Bound(text)) => body.extend(without_bindings(text)),
                _ => {}
            },
            _ => {}
        }
    }
    body.extend([" ", Page(page).description().unwrap_or_default()]);
    Texts { title: page.title().to_owned(), body: collapsed(&body), private: String::new() }
}

fn is_unspoken(element: Element<'_>, version: Version) -> bool {
    let is_uncertain = element.tag() == "template" && element.attribute("component").is_none();
    element.tag() == "style" || version == Version::Live && (element.is_hidden() || is_uncertain)
}

fn without_bindings(text: &str) -> impl Iterator<Item = &str> {
    text.split("{{").enumerate().map(|(index, part)| match index {
        0 => part,
        _ => part.rsplit_once("}}").map_or("", |(_, after)| after),
    })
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

fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
