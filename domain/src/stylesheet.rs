//! Stylesheets: root → at-rules → rules → declarations, in the author's order and spelling.

use std::fmt;

pub use crate::css_urls::urls_in;
use crate::{Document, DocumentKind, Node, NodeId, NodeKind, Properties, Refusal, Site, Value, Version, excerpt};

/// The slug of the stylesheet that every page uses unless it names its own.
pub const SITE_SLUG: &str = "site";

pub mod key {
    /// Of the root: the `id` of the `<link>` that loads the sheet, by which scripts switch it on and off.
    pub const LINK_ID: &str = "linkId";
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

    /// Whether this is the at-rule with that lower-case name.
    pub fn is_at_rule(self, wanted: &str) -> bool {
        matches!(self, Css::AtRule { name, .. } if name.eq_ignore_ascii_case(wanted))
    }

    pub fn is_keyframes(self) -> bool {
        ["keyframes", "-webkit-keyframes", "-moz-keyframes", "-o-keyframes"].iter().any(|name| self.is_at_rule(name))
    }

    /// Whether this block only qualifies the rules in it, so that two with the same head mean the same as one.
    pub fn is_group(self) -> bool {
        let Css::AtRule { prelude, has_block: true, .. } = self else { return false };
        ["media", "supports", "container", "scope", "starting-style"].iter().any(|name| self.is_at_rule(name))
            || self.is_at_rule("layer") && !prelude.is_empty()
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

/// The node's own source, without its block or closing semicolon.
impl fmt::Display for Css<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Css::AtRule { name, prelude: "", .. } => write!(f, "@{name}"),
            Css::AtRule { name, prelude, .. } => write!(f, "@{name} {prelude}"),
            Css::Rule { selector } => f.write_str(selector),
            Css::Declaration { name, value } => write!(f, "{name}: {value}"),
            Css::Comment { text } => write!(f, "/*{text}*/"),
        }
    }
}

/// A comment that a read adds when it is not the whole sheet, so that writing it back deletes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadNote<'a> {
    /// It ends a page, which holds these two nodes and those between them.
    Page { first: NodeId, last: NodeId },
    /// It stands for a declaration that no page can hold.
    LeftOut { bytes: usize, start: &'a str },
}

impl<'a> ReadNote<'a> {
    pub fn of(css: Css<'a>) -> Option<ReadNote<'a>> {
        let Css::Comment { text } = css else { return None };
        if let Some(rest) = text.strip_prefix(" Left out, at ") {
            let (bytes, start) = rest.split_once(" bytes: ")?;
            return Some(ReadNote::LeftOut { bytes: bytes.parse().ok()?, start });
        }
        let (first, last) =
            text.strip_prefix(" One page of the sheet, from ")?.split_once('.')?.0.split_once(" to ")?;
        Some(ReadNote::Page { first: first.parse().ok()?, last: last.parse().ok()? })
    }
}

impl fmt::Display for ReadNote<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ReadNote::Page { first, last } => {
                write!(f, "/* One page of the sheet, from {first} to {last}. Keep this line to write it back. */")
            }
            ReadNote::LeftOut { bytes, start } => write!(f, "/* Left out, at {bytes} bytes: {start} */"),
        }
    }
}

/// The draft of the stylesheet that a caller named by its id or slug.
pub fn find<'a>(site: &'a Site, name: &str) -> Result<&'a Document, Refusal> {
    site.find_draft(name.strip_suffix(".css").unwrap_or(name), &[DocumentKind::Stylesheet]).map_err(|_| {
        let slugs: Vec<&str> = site.of_kind(Version::Draft, DocumentKind::Stylesheet).map(Document::slug).collect();
        Refusal::not_found(format!("There is no stylesheet `{}`.", excerpt(name, 60))).hint(match slugs[..] {
            [] => "The site has none yet: site_apply_css starts one.".to_owned(),
            _ => format!("The stylesheets are: {}.", excerpt(&slugs.join(", "), 400)),
        })
    })
}

/// Every declaration of a stylesheet as its name and value, in no particular order.
pub fn declarations(sheet: &Document) -> impl Iterator<Item = (&str, &str)> {
    sheet.nodes().filter_map(|node| match Css::of(node)? {
        Css::Declaration { name, value } => Some((name, value)),
        _ => None,
    })
}

/// The custom properties that a value uses. A use with a fallback works without a definition, so it does not count.
pub fn variables_needed(value: &str) -> impl Iterator<Item = &str> {
    let arguments = value.split("var(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.trim()));
    arguments.filter(|name| name.starts_with("--") && !name.contains(','))
}
