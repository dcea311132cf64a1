//! Rules for the drafts of pages, templates and components.

use rustc_hash::FxHashSet;

use super::Edited;
use crate::{
    Change, Document, Node, NodeId, NodeKind, Refusal, Value, excerpt, limits,
    markup::{
        self, Element, Namespace, key,
        nesting::{self, hostile_ancestor},
        safety,
    },
    page::{self, Page, StylesheetLink},
};

pub(super) fn check(edited: &Edited<'_>) -> Result<(), Refusal> {
    edited.check_depth(limits::ELEMENT_DEPTH, "Elements", |node| node.kind() == NodeKind::Element)?;
    for node in edited.written() {
        check_node(edited.draft, node)?;
    }
    check_nesting(edited)?;
    check_locks(edited)
}

fn refuse(what: impl std::fmt::Display, fault: Option<&str>) -> Result<(), Refusal> {
    fault.map_or(Ok(()), |why| Err(Refusal::invalid(format!("{what} is not allowed: {why}."))))
}

fn check_node(document: &Document, node: &Node) -> Result<(), Refusal> {
    let text = node.text(key::TEXT).unwrap_or_default();
    match node.kind() {
        NodeKind::Text if document.parent(node).is_some_and(|parent| Element(parent).tag() == "iframe") => {
            refuse("This text in an <iframe>", safety::frame_text_fault(text))
        }
        NodeKind::Text => Ok(()),
        NodeKind::Comment => refuse("This comment", safety::comment_fault(text)),
        NodeKind::Element => check_element(document, Element(node)),
        NodeKind::Root => check_root(Page(document)),
        kind => Err(Refusal::invalid(format!("A page cannot hold a node of kind {kind:?}."))),
    }
}

fn check_element(document: &Document, element: Element<'_>) -> Result<(), Refusal> {
    let tag = element.tag();
    refuse(format_args!("<{}>", excerpt(tag, 40)), safety::tag_fault(tag))?;
    // The rules for nesting go by lower-case names; only SVG has others.
    let needs_svg = tag == "style" || tag.bytes().any(|byte| byte.is_ascii_uppercase());
    if needs_svg && element.namespace(document) != Namespace::Svg {
        return Err(Refusal::invalid(format!("<{}> can only be used inside <svg>.", excerpt(tag, 40)))
            .hint("HTML tags are lower case, and CSS goes into a stylesheet with site_apply_css."));
    }
    check_attributes(tag, element.attributes().map(|(name, value)| (name, value.as_str().unwrap_or_default())))?;
    let binds_css = element.attributes().any(|(name, value)| name == "style" && matches!(value, Value::Bound(_)));
    refuse("A binding in `style`", binds_css.then_some("a binding cannot supply CSS"))
}

fn check_attributes<'a>(tag: &str, attributes: impl Iterator<Item = (&'a str, &'a str)>) -> Result<(), Refusal> {
    attributes.enumerate().try_for_each(|(index, (name, value))| {
        if index >= limits::ELEMENT_ATTRIBUTES {
            return Err(super::too_many_attributes());
        }
        refuse(format_args!("`{}` on <{tag}>", excerpt(name, 40)), safety::attribute_fault(tag, name, value))
    })
}

fn check_root(page: Page<'_>) -> Result<(), Refusal> {
    let root = page.0.root();
    refuse("A tag on a page's root", root.get(key::TAG).map(|_| "the root is always the <body>"))?;
    if page.0.title().chars().count() > limits::TITLE_CHARS {
        return Err(Refusal::too_large(format!("A title is limited to {} characters.", limits::TITLE_CHARS)));
    }
    let as_text = |(name, value)| (name, Value::as_str(value).unwrap_or_default());
    check_attributes("body", Element(root).attributes().map(as_text))?;
    check_attributes("html", page.html_attributes().map(as_text))?;
    for element in page.head() {
        let tag = element.tag();
        refuse(
            "That element in the head",
            (!matches!(tag, "meta" | "link")).then_some("only <meta> and <link> go there"),
        )?;
        check_attributes(tag, element.attributes())?;
    }
    let outside_sheets = page.own_stylesheets().into_iter().flatten().filter_map(|link| match link {
        StylesheetLink::Url(url) => Some(url),
        StylesheetLink::Document(_) => None,
    });
    check_attributes("link", outside_sheets.chain(page.canonical()).map(|url| ("href", url)))?;
    page.locale().map_or(Ok(()), page::check_slug)
}

fn check_nesting(edited: &Edited<'_>) -> Result<(), Refusal> {
    let draft = edited.draft;
    let retagged = edited.changes.iter().filter_map(|change| change.property()).filter(|(_, key)| *key == key::TAG);
    let retagged = edited.surviving(retagged.map(|(node, _)| node));
    let retagged_ids: FxHashSet<NodeId> = retagged.iter().map(|node| node.id()).collect();
    for top in edited.placed().into_iter().chain(retagged) {
        // Within one subtree the nesting is a parser's own, or was checked before.
        let outside: FxHashSet<NodeId> = draft.ancestors(top).map(Node::id).collect();
        // In another namespace, the same tags follow other rules.
        let namespaces = |document, node: &Node| {
            let (namespace, tag) = Element::of(node).map(|element| (element.namespace(document), element.tag()))?;
            Some((namespace, namespace.inside(tag)))
        };
        let was = edited.before.and_then(|before| Some(namespaces(before, before.node(top.id())?)));
        let is_reread = was.is_some_and(|was| was != namespaces(draft, top));
        let is_retagged = retagged_ids.contains(&top.id());
        let is_new_pairing =
            |above: &Node| is_reread || outside.contains(&above.id()) || is_retagged && above.id() == top.id();
        let reaches_down =
            is_reread || is_retagged || draft.ancestors(top).any(|above| nesting::reaches_down(Element(above).tag()));
        for node in draft.subtree(top).take(if reaches_down { usize::MAX } else { 1 }) {
            if is_reread {
                check_node(draft, node)?;
            }
            if let Some(above) = hostile_ancestor(draft, node).filter(|above| is_new_pairing(above)) {
                let what =
                    Element::of(node).map_or_else(|| "Text".to_owned(), |element| format!("<{}>", element.tag()));
                let place = Element::of(above).map_or("text", Element::tag);
                return Err(Refusal::invalid(format!(
                    "{what} cannot go inside <{place}> ({}): a browser would move it out.",
                    above.id()
                ))
                .hint("Nothing was saved. Choose another parent, or change one of the two tags."));
            }
        }
    }
    Ok(())
}

/// A lock holds against a command unless that command lifts it.
fn check_locks(edited: &Edited<'_>) -> Result<(), Refusal> {
    let Some(before) = edited.before else { return Ok(()) };
    let holds =
        |node: &&Node| node.flag(key::LOCKED) && edited.draft.node(node.id()).is_none_or(|now| now.flag(key::LOCKED));
    let above =
        |id: NodeId| before.node(id).and_then(|node| std::iter::once(node).chain(before.ancestors(node)).find(holds));
    let beneath = |id: NodeId| before.node(id).and_then(|node| before.subtree(node).find(holds));
    let lock = edited.changes.iter().find_map(|change| match change {
        Change::Insert { slot, .. } => above(slot.parent),
        Change::Move { node, slot } => above(*node).or_else(|| above(slot.parent)),
        Change::Remove { nodes } => nodes.iter().find_map(|node| above(*node).or_else(|| beneath(*node))),
        _ => change.property().filter(|(_, key)| *key != key::LOCKED).and_then(|(node, _)| above(node)),
    });
    lock.map_or(Ok(()), |node| {
        Err(Refusal::invalid(format!(
            "That would change {} ({}), which is locked.",
            markup::describe(before, node),
            node.id()
        ))
        .hint("Nothing was saved. Someone locked it on purpose; site_mutate_tree can unlock it."))
    })
}
