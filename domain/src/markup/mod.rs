//! The nodes of a page: elements, text and comments.
//!
//! Loops, conditions, outlets and component instances are `<template>` elements, stored like any other. A node has
//! no namespace of its own: as in HTML source, that follows from its ancestors.

pub mod bindings;
pub mod fragment;
pub mod markdown;
pub mod nesting;
pub mod part;
pub mod safety;

use crate::{Document, Node, NodeKind, Step, Text, Value};

pub mod key {
    pub const TAG: &str = "tag";
    /// The characters of a text node or a comment.
    pub const TEXT: &str = "text";
    /// The name that the layers panel shows.
    pub const LABEL: &str = "label";
    /// Nothing in or beneath a locked element can change until it is unlocked.
    pub const LOCKED: &str = "locked";
    /// A hidden element stays in the source and is left out of the rendered page.
    pub const HIDDEN: &str = "hidden";
    /// Starts the key of an attribute.
    pub const ATTRIBUTE_PREFIX: &str = "@";
}

pub fn attribute_key(name: &str) -> Text {
    let mut key = Text::from(key::ATTRIBUTE_PREFIX);
    key.push_str(name);
    key
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Html,
    Svg,
    MathMl,
}

impl Namespace {
    /// The namespace of an element with this tag, where the parser expects `self`.
    pub fn of_tag(self, tag: &str) -> Namespace {
        match (self, tag) {
            (Namespace::Html, "svg") => Namespace::Svg,
            (Namespace::Html, "math") => Namespace::MathMl,
            _ => self,
        }
    }

    /// What the parser expects inside an element of this namespace.
    pub fn inside(self, tag: &str) -> Namespace {
        match (self, tag) {
            (Namespace::Svg, "foreignObject" | "desc" | "title") => Namespace::Html,
            (Namespace::MathMl, "mi" | "mo" | "mn" | "ms" | "mtext" | "annotation-xml") => Namespace::Html,
            _ => self,
        }
    }
}

/// Whether an HTML element has no content and no end tag.
pub fn is_void(tag: &str) -> bool {
    matches!(
        tag,
        "area"
            | "base"
            | "basefont"
            | "bgsound"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "keygen"
            | "link"
            | "meta"
            | "param"
            | "source"
            | "track"
            | "wbr"
    )
}

/// Whether a parser reads all that is inside an element as text.
pub fn holds_only_text(tag: &str, namespace: Namespace) -> bool {
    namespace == Namespace::Html && matches!(tag, "textarea" | "title" | "iframe")
}

/// An element, or a page's root as its `<body>`.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a>(pub &'a Node);

impl<'a> Element<'a> {
    pub fn of(node: &'a Node) -> Option<Element<'a>> {
        matches!(node.kind(), NodeKind::Element | NodeKind::Root).then_some(Element(node))
    }

    pub fn tag(self) -> &'a str {
        self.0.text(key::TAG).unwrap_or("body")
    }

    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let properties = self.0.properties().iter();
        properties.filter_map(|property| Some((property.key.strip_prefix(key::ATTRIBUTE_PREFIX)?, &property.value)))
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|(known, _)| *known == name)?.1.as_str()
    }

    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }

    pub fn label(self) -> Option<&'a str> {
        self.0.text(key::LABEL)
    }

    pub fn is_locked(self) -> bool {
        self.0.flag(key::LOCKED)
    }

    pub fn is_hidden(self) -> bool {
        self.0.flag(key::HIDDEN)
    }

    pub fn namespace(self, document: &Document) -> Namespace {
        let above: Vec<&Node> = document.ancestors(self.0).collect();
        let expected = above.into_iter().rev().map(|node| Element(node).tag());
        expected.fold(Namespace::Html, |expected, tag| expected.of_tag(tag).inside(tag)).of_tag(self.tag())
    }
}

/// The text of a node and everything beneath it.
pub fn text_content(document: &Document, node: &Node) -> String {
    let texts = document.walk(node).filter_map(|step| match step {
        Step::Enter(node) if node.kind() == NodeKind::Text => node.text(key::TEXT),
        _ => None,
    });
    texts.collect()
}

/// What a person would call a node: "the heading", "the link".
pub fn describe(document: &Document, node: &Node) -> String {
    let element = Element::of(node).or_else(|| document.parent(node).map(Element));
    if let Some(label) = element.and_then(Element::label) {
        return format!("“{}”", crate::excerpt(label, 40));
    }
    let noun = match element.map_or("", Element::tag) {
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
        "p" => "paragraph",
        "a" => "link",
        "img" | "picture" => "image",
        "ul" | "ol" | "dl" => "list",
        "li" => "list item",
        "nav" => "navigation",
        "td" | "th" => "table cell",
        "tr" => "table row",
        "div" => "block",
        "svg" => "graphic",
        "blockquote" => "quote",
        "span" | "b" | "i" | "em" | "strong" | "small" => "text",
        tag @ ("section" | "header" | "footer" | "article" | "button" | "form" | "table" | "video" | "body") => tag,
        tag => return format!("the <{tag}>"),
    };
    format!("the {noun}")
}
