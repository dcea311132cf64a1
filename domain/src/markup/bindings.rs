//! How text with and without bindings is spelled in HTML source, so that each reads back as what it was.

use std::borrow::Cow;

use super::Element;
use crate::{Document, Node, Value};

const OPEN: &str = "{{";
const CLOSE: &str = "}}";
/// The binding whose value is two opening braces.
const LITERAL_OPEN: &str = r#"{{ "{{" }}"#;

/// What `{{ … }}` means at one place in a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Braces {
    Bind,
    Literal,
}

impl Braces {
    /// For the children of a stored element.
    pub fn beneath(document: &Document, parent: &Node) -> Braces {
        let above = std::iter::once(parent).chain(document.ancestors(parent));
        above.fold(Braces::Bind, |braces, node| braces.inside(Element(node).tag()))
    }

    /// For the children of an element that stands where `self` holds.
    pub fn inside(self, tag: &str) -> Braces {
        if matches!(tag, "pre" | "code" | "style") { Braces::Literal } else { self }
    }

    /// For an attribute of an element that stands where `self` holds.
    pub fn in_attribute(self, name: &str) -> Braces {
        if name == "style" { Braces::Literal } else { self }
    }

    pub fn read(self, source: &str) -> Value {
        if self == Braces::Literal || !source.contains(OPEN) {
            return Value::text(source);
        }
        let mut rest = source;
        while let Some(binding) = rest.find(OPEN).map(|at| &rest[at..]) {
            match binding.strip_prefix(LITERAL_OPEN) {
                Some(after) => rest = after,
                None if binding.contains(CLOSE) => return Value::Bound(source.into()),
                None => break,
            }
        }
        Value::text(source.replace(LITERAL_OPEN, OPEN))
    }

    pub fn spell(self, value: &Value) -> Cow<'_, str> {
        match value {
            Value::Text(text) if self == Braces::Bind && text.contains(OPEN) => {
                text.as_str().replace(OPEN, LITERAL_OPEN).into()
            }
            _ => value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed),
        }
    }

    /// The source of a run of text nodes, which a parser reads as one.
    pub fn spell_texts<'a>(self, nodes: impl IntoIterator<Item = &'a Node>) -> Cow<'a, str> {
        let texts = nodes.into_iter().filter_map(|node| node.get(super::key::TEXT)).map(|text| self.spell(text));
        texts.reduce(|all, next| Cow::Owned(all.into_owned() + &next)).unwrap_or_default()
    }
}
