//! Stylesheets: root → at-rules → rules → declarations, in the author's order and spelling.

use crate::{Document, Node, NodeKind, Properties, Value};

/// The slug of the stylesheet that every page uses unless it names its own.
pub const SITE_SLUG: &str = "site";

pub mod key {
    pub const SELECTOR: &str = "selector";
    /// Of an at-rule, without the `@`; of a declaration, its property.
    pub const NAME: &str = "name";
    pub const PRELUDE: &str = "prelude";
    /// Set on an at-rule that ends in a semicolon instead of a block.
    pub const STATEMENT: &str = "statement";
    /// A declaration's value, `!important` included.
    pub const VALUE: &str = "value";
    pub const TEXT: &str = "text";
}

/// A node of a stylesheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Css<'a> {
    AtRule { name: &'a str, prelude: &'a str, has_block: bool },
    Rule { selector: &'a str },
    Declaration { name: &'a str, value: &'a str },
    Comment { text: &'a str },
}

impl<'a> Css<'a> {
    pub fn of(node: &'a Node) -> Option<Css<'a>> {
        let text = |key| node.text(key).unwrap_or_default();
        Some(match node.kind() {
            NodeKind::AtRule => Css::AtRule {
                name: text(key::NAME),
                prelude: text(key::PRELUDE),
                has_block: !node.flag(key::STATEMENT),
            },
            NodeKind::Rule => Css::Rule { selector: text(key::SELECTOR) },
            NodeKind::Declaration => Css::Declaration { name: text(key::NAME), value: text(key::VALUE) },
            NodeKind::Comment => Css::Comment { text: text(key::TEXT) },
            _ => return None,
        })
    }

    pub fn has_block(self) -> bool {
        matches!(self, Css::Rule { .. } | Css::AtRule { has_block: true, .. })
    }

    /// The kind and properties of a node that reads back as this.
    pub fn to_node(self) -> (NodeKind, Properties) {
        let texts = |pairs: &[(&str, &str)]| pairs.iter().map(|(key, text)| (*key, Value::text(*text))).collect();
        match self {
            Css::AtRule { name, prelude, has_block } => {
                let mut properties: Properties = texts(&[(key::NAME, name), (key::PRELUDE, prelude)]);
                if !has_block {
                    properties.set(key::STATEMENT, Value::Boolean(true));
                }
                (NodeKind::AtRule, properties)
            }
            Css::Rule { selector } => (NodeKind::Rule, texts(&[(key::SELECTOR, selector)])),
            Css::Declaration { name, value } => {
                (NodeKind::Declaration, texts(&[(key::NAME, name), (key::VALUE, value)]))
            }
            Css::Comment { text } => (NodeKind::Comment, texts(&[(key::TEXT, text)])),
        }
    }
}

/// Every declaration of a stylesheet as its name and value, in no particular order.
pub fn declarations(sheet: &Document) -> impl Iterator<Item = (&str, &str)> {
    sheet.nodes().filter_map(|node| match Css::of(node)? {
        Css::Declaration { name, value } => Some((name, value)),
        _ => None,
    })
}
