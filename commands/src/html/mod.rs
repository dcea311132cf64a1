//! Reads HTML as a browser does, within the limits, and removes what could run script.
//!
//! The result has no ids and knows nothing of a site, so it is made once, outside the writer.

mod arena;
mod head;
mod parser;
pub(crate) mod rewrite;
mod sanitize;

use std::sync::Arc;

use daybook_domain::{
    Document, Node, NodeKind, Refusal, Text,
    markup::{Element, Namespace, bindings::Braces},
};

pub use head::{Head, Shell, is_stylesheet_url};

use crate::Decision;

/// Where a fragment will stand, which decides how it is read: `<tr>` needs a table, and `<path>` an `<svg>`.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Context<'a> {
    pub tag: &'a str,
    pub namespace: Namespace,
    pub braces: Braces,
}

impl<'a> Context<'a> {
    pub const BODY: Context<'static> = Context { tag: "body", namespace: Namespace::Html, braces: Braces::Bind };
    /// For text from elsewhere, such as an import or an entry's field, in which nothing is a binding.
    pub const IMPORTED: Context<'static> = Context { braces: Braces::Literal, ..Context::BODY };

    pub fn inside(document: &Document, parent: &'a Node) -> Context<'a> {
        let element = Element(parent);
        Context {
            tag: element.tag(),
            namespace: element.namespace(document),
            braces: Braces::beneath(document, parent),
        }
    }
}

/// Safe markup, and what was taken out of it.
#[derive(Debug, Default)]
pub struct Fragment {
    /// In document order.
    pub nodes: Vec<Parsed>,
    /// The text of each `<style>` outside SVG, under its `media`.
    pub styles: Vec<String>,
    /// One for each removal.
    pub warnings: Vec<String>,
    /// What surrounded the content, when the input was a whole document.
    pub shell: Option<Shell>,
}

#[derive(Debug)]
pub struct Parsed {
    pub content: Content,
    /// How braces in this node's text or attributes are read.
    pub braces: Braces,
    /// The index of the first node that is not this one or beneath it.
    pub end: usize,
}

/// Texts and attribute values are source, still to be read by [`Braces`].
#[derive(Debug)]
pub enum Content {
    Element(Tag),
    Text(Text),
    Comment(Text),
    /// A placeholder from a partial read, with its `uid`.
    Elided(Text),
}

#[derive(Debug, Default)]
pub struct Tag {
    pub name: Text,
    pub attributes: Vec<(Text, Text)>,
    pub uid: Option<Text>,
    /// The attributes that a read left out.
    pub left_out: Option<Text>,
}

impl Tag {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

impl Content {
    pub fn kind(&self) -> NodeKind {
        match self {
            Content::Element(_) | Content::Elided(_) => NodeKind::Element,
            Content::Text(_) => NodeKind::Text,
            Content::Comment(_) => NodeKind::Comment,
        }
    }
}

impl Fragment {
    /// Reads a fragment, or a whole document if it starts like one.
    pub fn parse(html: &str, context: Context<'_>) -> Result<Fragment, Refusal> {
        let is_document = context.namespace == Namespace::Html && starts_like_a_document(html, context);
        let (arena, warnings) = parser::parse(html, (!is_document).then_some(context))?;
        sanitize::fragment(&arena, is_document, context.braces, warnings)
    }

    /// The indexes of the children of the node at `parent`, or with `None` of the top-level nodes.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        let (first, end) = parent.map_or((0, self.nodes.len()), |parent| (parent + 1, self.nodes[parent].end));
        let within = move |index: usize| (index < end).then_some(index);
        std::iter::successors(within(first), move |index| within(self.nodes[*index].end))
    }
}

impl Decision<'_> {
    /// Parses once for each call, however often the command runs.
    pub fn parse_html(&self, html: &str, context: Context<'_>) -> Result<Arc<Fragment>, Refusal> {
        self.memoized((html, context), || Fragment::parse(html, context))
    }

    /// Reports what was removed from a fragment, and sends its `<style>` elements to the site's stylesheet.
    pub fn take_side_effects(&mut self, fragment: &Fragment) -> Result<(), Refusal> {
        fragment.warnings.iter().for_each(|warning| self.warn(warning));
        if !fragment.styles.is_empty() {
            crate::styles::merge_into_site(self, &fragment.styles)?;
        }
        Ok(())
    }
}

/// A tag's name as a parser spells it: in lower case, but for SVG names such as `linearGradient`.
pub fn tag_name(name: &str, namespace: Namespace) -> Text {
    respell(name, namespace, &format!("<{name}>"), |tag| Some(tag.name.clone()))
}

/// An attribute's name as a parser spells it: in lower case, but for names such as `viewBox`.
pub fn attribute_name(name: &str, namespace: Namespace) -> Text {
    respell(name, namespace, &format!("<g {name}>"), |tag| Some(tag.attributes.first()?.0.clone()))
}

fn respell(name: &str, namespace: Namespace, probe: &str, pick: fn(&Tag) -> Option<Text>) -> Text {
    let foreign = (namespace != Namespace::Html).then_some(Context { tag: "g", namespace, braces: Braces::Literal });
    let parsed = foreign.and_then(|context| match &Fragment::parse(probe, context).ok()?.nodes.first()?.content {
        Content::Element(tag) => pick(tag),
        _ => None,
    });
    parsed.filter(|parsed| parsed.eq_ignore_ascii_case(name)).unwrap_or_else(|| name.to_ascii_lowercase().into())
}

fn starts_like_a_document(html: &str, context: Context<'_>) -> bool {
    let mut rest = html.trim_start_matches('\u{feff}').trim_start();
    while let Some((_, after)) =
        [("<!--", "-->"), ("<?", ">")].into_iter().find_map(|(open, close)| rest.strip_prefix(open)?.split_once(close))
    {
        rest = after.trim_start();
    }
    let name = rest.strip_prefix('<').and_then(|tag| tag.split(|c: char| c.is_whitespace() || c == '>').next());
    let opens = |name: &str| ["!doctype", "html", "head", "body"].iter().any(|known| known.eq_ignore_ascii_case(name));
    name.is_some_and(opens) && !daybook_domain::markup::holds_only_text(context.tag, context.namespace)
}
