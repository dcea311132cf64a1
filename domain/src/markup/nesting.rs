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
        // A parser allows a form between the cells of a table, but closes it at once.
        ("form", _) if document.parent(parent).is_some_and(|above| is_table_frame(Element(above).tag())) => false,
        (_, Some("template")) => true,
        ("template", tag) => tag.is_none_or(|tag| suits_template(document, parent, tag)),
        ("table" | "thead" | "tbody" | "tfoot" | "tr" | "colgroup", None) => !is_text || is_blank(),
        ("table", Some(tag)) => matches!(tag, "caption" | "colgroup" | "thead" | "tbody" | "tfoot"),
        ("thead" | "tbody" | "tfoot", Some(tag)) => tag == "tr",
        ("tr", Some(tag)) => matches!(tag, "td" | "th"),
        ("colgroup", Some(tag)) => tag == "col",
        (_, Some("caption" | "colgroup" | "col" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th")) => false,
        ("option", Some("option" | "optgroup" | "hr")) | ("optgroup", Some("optgroup" | "hr")) => false,
        // A parser reads <image> as <img>.
        ("rt" | "rp", Some("rt" | "rp")) | (_, Some("image")) => false,
        (_, Some(tag)) => !(HEADINGS.contains(&parent_tag) && HEADINGS.contains(&tag)),
        (_, None) => true,
    };
    if !fits_parent {
        return Some(parent);
    }
    let tag = tag?;
    let closes = |closed: &[&str], shields: &dyn Fn(&str) -> bool| {
        let mut in_scope = document
            .ancestors(node)
            .take_while(|above| closed.contains(&Element(above).tag()) || !shields(Element(above).tag()));
        in_scope.find(|above| closed.contains(&Element(above).tag()))
    };
    let ends_scope = |above: &str| matches!(above, "table" | "td" | "th" | "caption" | "foreignObject");
    let holds_items = |above: &str| {
        ends_scope(above)
            || above == "button"
            || is_block(above) && !matches!(above, "address" | "div" | "p" | "dialog")
    };
    let same_sort = match tag {
        "a" | "button" | "nobr" => closes(&[tag], &ends_scope),
        "select" | "input" => closes(&["select"], &ends_scope),
        "form" => closes(&["form"], &|_| false),
        "li" => closes(&["li"], &holds_items),
        "dd" | "dt" => closes(&["dd", "dt"], &holds_items),
        _ => None,
    };
    same_sort.or_else(|| is_block(tag).then(|| closes(&["p"], &|above| above == "button" || ends_scope(above)))?)
}

/// Whether an element can be hostile to nodes that are deeper than its children.
pub fn reaches_down(tag: &str) -> bool {
    matches!(tag, "p" | "a" | "button" | "nobr" | "select" | "form" | "li" | "dd" | "dt" | "svg" | "math")
}

fn is_table_frame(tag: &str) -> bool {
    matches!(tag, "table" | "thead" | "tbody" | "tfoot" | "tr")
}

fn is_block(tag: &str) -> bool {
    CLOSES_PARAGRAPH.contains(&tag)
}

/// The first element in a template decides which parts of a table, if any, a parser takes there.
fn suits_template(document: &Document, template: &Node, tag: &str) -> bool {
    let level = |tag: &str| match tag {
        "caption" | "colgroup" | "thead" | "tbody" | "tfoot" => Some("table"),
        "col" => Some("colgroup"),
        "tr" => Some("tbody"),
        "td" | "th" => Some("tr"),
        _ => None,
    };
    let others =
        || document.children(template).filter_map(Element::of).map(Element::tag).filter(|tag| *tag != "template");
    tag != "image" && others().next().into_iter().chain(others().next_back()).all(|end| level(end) == level(tag))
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
