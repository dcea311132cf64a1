//! Where a document has directives and bindings, and which other documents they name.

use super::{
    Target, Wrapper,
    directive::{Directive, Loop, Source},
    expression, head_texts, localized,
};
use crate::{Document, DocumentId, DocumentKind, Node, NodeKind, Site, Value, Version, page::Page};

impl Document {
    /// The nodes that are directives or forms, or hold bindings, in id order. A template's root is always one.
    pub fn dynamic_nodes(&self) -> impl Iterator<Item = &Node> {
        let find = || self.nodes().filter(|node| is_dynamic(self, node)).map(Node::id).collect();
        self.dynamic.get_or_init(find).iter().filter_map(|id| self.node(*id))
    }
}

pub(crate) fn is_dynamic(document: &Document, node: &Node) -> bool {
    node.properties().iter().any(|property| matches!(property.value, Value::Bound(_)))
        || Directive::of(node).is_some()
        || crate::forms::target_of(node).is_some()
        || node.kind() == NodeKind::Root && document.kind() == DocumentKind::Template
}

/// The expressions of one node, as far as they can be told apart.
pub(crate) fn expressions<'a>(document: &'a Document, node: &'a Node) -> Vec<&'a str> {
    let bound = node.properties().iter().filter_map(|property| match &property.value {
        Value::Bound(text) => Some(text.as_str()),
        _ => None,
    });
    let head = (node.kind() == NodeKind::Root).then(|| head_texts(document)).into_iter().flatten();
    let directive = Directive::of(node);
    let mut all: Vec<&str> = match directive {
        Some(Directive::If(condition) | Directive::Else(Some(condition))) => return vec![condition],
        Some(Directive::Each(each)) => {
            let settings = ["sort", "limit", "offset", "locale"].into_iter().filter_map(|name| each.setting(name));
            let operands = each.clauses().unwrap_or_default().into_iter().map(|clause| clause.operand);
            settings.filter_map(Value::as_str).flat_map(expression::bindings).chain(operands).collect()
        }
        _ => bound.chain(head).flat_map(expression::bindings).collect(),
    };
    if let Some(Source::List(list)) = Loop::of(node).map(|each| each.source(document)) {
        all.push(list);
    }
    all
}

/// What follows `prefix` in the paths that a document reads, such as `main` for `site.menus.`.
pub(crate) fn names_read(document: &Document, prefix: &str) -> Vec<String> {
    let expressions = document.dynamic_nodes().flat_map(|node| expressions(document, node));
    let paths = expressions.filter(|source| source.contains(prefix)).flat_map(expression::paths).flatten();
    paths.filter_map(|path| Some(path.strip_prefix(prefix)?.split('.').next()?.to_owned())).collect()
}

pub(crate) fn components(document: &Document) -> impl Iterator<Item = &str> {
    let slug = |node| if let Directive::Component(slug) = Directive::of(node)? { Some(slug) } else { None };
    document.dynamic_nodes().filter_map(slug)
}

/// The template, components, collections and menus that a document is rendered with.
pub(crate) fn used_by(site: &Site, version: Version, document: &Document) -> Vec<DocumentId> {
    let locale = Page(document).locale();
    let named = |kind, slug: &str| localized(site, version, kind, locale, slug);
    let collections = document.dynamic_nodes().filter_map(|node| match Loop::of(node)?.source(document) {
        Source::Collection(slug) | Source::Tags { collection: slug, .. } => named(DocumentKind::Collection, slug),
        Source::Tagged | Source::List(_) => None,
    });
    let menus = names_read(document, "site.menus.").into_iter().filter_map(|slug| named(DocumentKind::Menu, &slug));
    let components = components(document).filter_map(|slug| named(DocumentKind::Component, slug));
    let template = Wrapper::of(document).template(site, version, locale);
    let mut used: Vec<DocumentId> =
        collections.chain(menus).chain(components).chain(template).map(Document::id).collect();
    used.extend(Target::of(document).and_then(Target::collection));
    used.sort_unstable();
    used.dedup();
    used
}
