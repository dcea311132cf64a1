//! Which elements of a rendered draft must be drawn again after some events.

use std::collections::BTreeMap;

use daybook_domain::{Document, DocumentId, DocumentKind, Node, NodeChange, NodeId, Site, markup::Element};
use rustc_hash::FxHashSet;

/// Past this, one rendering of the whole is less work.
const PATCHES: usize = 32;

pub(super) struct Changes<'a> {
    /// Outer ones first, each with the children that stand as they were.
    pub elements: Vec<(&'a Node, FxHashSet<NodeId>)>,
    pub stylesheets: Vec<&'a Document>,
}

/// `None` if anything on the page may differ.
pub(super) fn between<'a>(before: &Site, site: &'a Site, edited: DocumentId) -> Option<Changes<'a>> {
    let mut changes = Changes { elements: Vec::new(), stylesheets: Vec::new() };
    for id in before.changes_to(site) {
        let (old, new) = before.draft(id).zip(site.draft(id))?;
        // Menus, links and the head are made from roots.
        if old.root().properties() != new.root().properties() {
            return None;
        }
        match new.kind() {
            _ if id == edited => changes.elements = elements(old, new)?,
            DocumentKind::Stylesheet if !std::ptr::eq(old, new) => changes.stylesheets.push(new),
            DocumentKind::Stylesheet | DocumentKind::Page => {}
            _ => return None,
        }
    }
    Some(changes)
}

fn elements<'a>(old: &Document, new: &'a Document) -> Option<Vec<(&'a Node, FxHashSet<NodeId>)>> {
    let mut targets = BTreeMap::new();
    for change in old.changes_to(new) {
        let id = match change {
            // A directive reaches past its place: into the head, and into the page's numbering.
            NodeChange::Added(node) | NodeChange::Removed(node) if is_template(node) => return None,
            NodeChange::Updated { old, new }
                if (is_template(old) || is_template(new)) && old.properties() != new.properties() =>
            {
                return None;
            }
            NodeChange::Updated { new, .. } => new.id(),
            // Its parent has changed too.
            NodeChange::Added(_) | NodeChange::Removed(_) => continue,
        };
        let node = new.node(id)?;
        let mut line: Vec<&Node> = std::iter::once(node).chain(new.ancestors(node)).collect();
        line.reverse();
        let depth = line.iter().skip(1).take_while(|node| stands(old, node)).count();
        if !line.iter().skip(depth + 1).take(1).any(|next| stays_hidden(old, next)) {
            targets.insert((depth, line.get(depth)?.id()), *line.get(depth)?);
        }
        if targets.len() > PATCHES {
            return None;
        }
    }
    let kept = |target: &Node| new.children(target).filter(|child| stands(old, child)).map(Node::id).collect();
    Some(targets.into_values().map(|target| (target, kept(target))).collect())
}

fn is_template(node: &Node) -> bool {
    Element::of(node).is_some_and(|element| element.tag() == "template")
}

/// Whether the node is one element on the page, and was that same element in the same parent before.
fn stands(old: &Document, node: &Node) -> bool {
    let Some((was, is)) = old.node(node.id()).and_then(Element::of).zip(Element::of(node)) else { return false };
    was.0.parent() == node.parent()
        && was.tag() == is.tag()
        && !is_template(node)
        && !was.is_hidden()
        && !is.is_hidden()
}

fn stays_hidden(old: &Document, node: &Node) -> bool {
    Element(node).is_hidden() && old.node(node.id()).is_some_and(|was| Element(was).is_hidden())
}
