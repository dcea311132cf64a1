//! Which elements give a page its shape.

use daybook_domain::{Document, NodeId, NodeKind, markup::Element};
use rustc_hash::FxHashSet;

pub fn is_heading(tag: &str) -> bool {
    matches!(tag, "h1" | "h2" | "h3" | "h4" | "h5" | "h6")
}

/// Top-level elements, headings, landmarks, templates, what has a label or an id, and all that holds one of these.
pub fn elements(document: &Document) -> FxHashSet<NodeId> {
    let gives_shape = |element: Element<'_>| {
        let is_landmark = matches!(
            element.tag(),
            "header" | "nav" | "main" | "section" | "article" | "aside" | "footer" | "form" | "dialog" | "template"
        );
        let is_named = element.label().is_some() || element.attribute("id").is_some();
        is_landmark || is_named || is_heading(element.tag()) || element.0.parent() == Some(document.root().id())
    };
    let mut ids = FxHashSet::default();
    for node in document.nodes().filter(|node| node.kind() == NodeKind::Element && gives_shape(Element(node))) {
        // Stops at the first ancestor that is in already.
        std::iter::once(node).chain(document.ancestors(node)).all(|above| ids.insert(above.id()));
    }
    ids
}
