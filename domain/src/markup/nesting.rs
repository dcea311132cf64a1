//! Nestings that no HTML source can express. A browser would rebuild them differently, so the served page would
//! not be the stored one.

use super::{Element, Namespace, is_void};
use crate::{Document, Node, NodeKind};

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

#[rustfmt::skip]
const CLOSES_PARAGRAPH: [&str; 39] = [
    "address", "article", "aside", "blockquote", "center", "dd", "details", "dialog", "dir", "div", "dl", "dt",
    "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr",
    "li", "listing", "main", "menu", "nav", "ol", "p", "pre", "search", "section", "summary", "table", "ul",
];

/// The ancestor that cannot hold this node where it is, if there is one.
pub fn hostile_ancestor<'a>(document: &'a Document, node: &'a Node) -> Option<&'a Node> {
    let parent = document.parent(node)?;
    let Some(parent_tag) = Element::of(parent).map(Element::tag) else { return Some(parent) };
    let tag = Element::of(node).map(Element::tag);
    let is_text = node.kind() == NodeKind::Text;
    let is_blank = || node.text(super::key::TEXT).is_none_or(|text| text.trim_ascii().is_empty());
    match Element(parent).namespace(document).inside(parent_tag) {
        Namespace::Html => {}
        _ => return tag.is_some_and(leaves_foreign_content).then_some(parent),
    }
    let fits_parent = match (parent_tag, tag) {
        _ if is_void(parent_tag) || parent_tag == "iframe" => false,
        ("textarea" | "title", _) => is_text,
        ("template", _) | (_, Some("template")) => true,
        ("table" | "thead" | "tbody" | "tfoot" | "tr" | "colgroup", None) => !is_text || is_blank(),
        ("table", Some(tag)) => matches!(tag, "caption" | "colgroup" | "thead" | "tbody" | "tfoot"),
        ("thead" | "tbody" | "tfoot", Some(tag)) => tag == "tr",
        ("tr", Some(tag)) => matches!(tag, "td" | "th"),
        ("colgroup", Some(tag)) => tag == "col",
        (_, Some("caption" | "colgroup" | "col" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th")) => false,
        ("li", Some("li")) | ("dd" | "dt", Some("dd" | "dt")) | ("option", Some("option" | "optgroup")) => false,
        (_, Some(tag)) => !(HEADINGS.contains(&parent_tag) && HEADINGS.contains(&tag)),
        (_, None) => true,
    };
    if !fits_parent {
        return Some(parent);
    }
    let (closed, shields): (&str, &[&str]) = match tag? {
        "a" => ("a", &["td", "th", "caption", "foreignObject"]),
        "button" => ("button", &["table", "foreignObject"]),
        tag if CLOSES_PARAGRAPH.contains(&tag) => ("p", &["button", "table", "foreignObject"]),
        _ => return None,
    };
    let in_scope = document.ancestors(node).take_while(|above| !shields.contains(&Element(above).tag()));
    let mut candidates = in_scope.filter(|above| Element(above).tag() == closed);
    let outer_form = || document.ancestors(node).find(|above| tag == Some("form") && Element(above).tag() == "form");
    candidates.next().or_else(outer_form)
}

fn leaves_foreign_content(tag: &str) -> bool {
    #[rustfmt::skip]
    const TAGS: [&str; 34] = [
        "b", "big", "blockquote", "br", "center", "code", "dd", "div", "dl", "dt", "em", "hr", "i", "img", "li",
        "listing", "menu", "meta", "nobr", "ol", "p", "pre", "ruby", "s", "small", "span", "strong", "strike", "sub",
        "sup", "table", "tt", "u", "ul",
    ];
    TAGS.contains(&tag) || HEADINGS.contains(&tag)
}
