//! Editing text. No command leaves an empty text node, which source could not show.

use daybook_domain::{
    Change, Located, NewNode, Node, NodeId, NodeKind, Refusal, Slot, Value, excerpt,
    markup::{Element, attribute_key, bindings::Braces, key},
};

use super::target;
use crate::Decision;

/// A parser drops NUL, so a page could not show it.
pub fn storable(text: &str) -> Result<&str, Refusal> {
    if text.contains('\0') { Err(Refusal::invalid("HTML cannot hold the character U+0000.")) } else { Ok(text) }
}

/// How braces are read in a node's own text or attributes.
pub fn braces_at(Located { document, node }: Located<'_>) -> Braces {
    match document.parent(node) {
        _ if node.kind() == NodeKind::Comment => Braces::Literal,
        Some(parent) => Braces::beneath(document, parent),
        None => Braces::Bind,
    }
}

pub fn insert_text(decision: &mut Decision, parent: Located<'_>, slot: Slot, text: &str) -> Result<NodeId, Refusal> {
    let (id, value) = (decision.new_node_id(), Braces::beneath(parent.document, parent.node).read(storable(text)?));
    let node = NewNode { id, parent: slot.parent, kind: NodeKind::Text, properties: target::text_properties(value) };
    decision.apply(parent.document.id(), Change::Insert { slot, nodes: vec![node] })?;
    Ok(id)
}

/// Sets the text of a text node, a comment, or an element that has no child elements.
pub fn set_text(decision: &mut Decision, located: Located<'_>, text: &str) -> Result<(), Refusal> {
    let Located { document, node } = located;
    let (texts, braces): (Vec<&Node>, _) = match Element::of(node) {
        None => (vec![node], braces_at(located)),
        Some(element) => {
            if let Some(child) = document.children(node).find_map(Element::of) {
                return Err(Refusal::invalid(format!(
                    "Setting `text` on <{}> would remove its child <{}> ({}).",
                    element.tag(),
                    child.tag(),
                    child.0.id()
                ))
                .hint("Nothing was saved. Use site_replace_node_html, or replaceText in site_mutate_tree."));
            }
            let texts = document.children(node).filter(|child| child.kind() == NodeKind::Text);
            (texts.collect(), Braces::beneath(document, node))
        }
    };
    if braces.spell_texts(texts.iter().copied()) == storable(text)? {
        return Ok(());
    }
    let mut texts = texts.into_iter().map(Node::id);
    if !text.is_empty() {
        match texts.next() {
            Some(first) => decision.set(first, key::TEXT, Some(braces.read(text)))?,
            None => _ = insert_text(decision, located, super::slot_at(located, None, None)?, text)?,
        }
    }
    let nodes: Vec<NodeId> = texts.collect();
    if nodes.is_empty() { Ok(()) } else { decision.apply(document.id(), Change::Remove { nodes }) }
}

/// Replaces the one occurrence of `old` in the texts at or beneath a node, or in one of its attributes.
pub fn replace_text(
    decision: &mut Decision,
    located: Located<'_>,
    attribute: Option<&str>,
    (old, new): (&str, &str),
) -> Result<(), Refusal> {
    let Located { document, node: top } = located;
    let key = attribute.map_or(key::TEXT.into(), attribute_key);
    let searched = document.subtree(top).take(if attribute.is_some() { 1 } else { usize::MAX });
    let values = searched
        .filter(|node| node.kind() == NodeKind::Text || node.id() == top.id())
        .filter_map(|node| Some((node, node.get(&key)?)));
    let mut found = values.flat_map(|(node, value)| {
        Value::as_str(value).unwrap_or_default().match_indices(old).map(move |(at, _)| (node, value, at))
    });
    let quoted = excerpt(old, 80);
    let (node, value, at) = found.next().ok_or_else(|| {
        Refusal::not_found(format!("“{quoted}” does not occur in {}.", top.id()))
            .hint("Nothing was saved. `oldText` is plain text, with `&` for `&amp;`, and cannot span elements.")
    })?;
    if found.next().is_some() {
        return Err(Refusal::invalid(format!("“{quoted}” occurs more than once in {}.", top.id()))
            .hint("Nothing was saved. Give more of the text around it."));
    }
    let whole = value.as_str().unwrap_or_default();
    let braces = braces_at(Located { document, node }).in_attribute(attribute.unwrap_or_default());
    // What surrounds the match keeps its meaning: braces that were only text stay only text.
    let spelled = |part: &str| braces.spell(&value.with_text(part)).into_owned();
    let source = spelled(&whole[..at]) + storable(new)? + &spelled(&whole[at + old.len()..]);
    match attribute {
        Some(_) => decision.set(node.id(), &key, Some(braces.read(&source))),
        None => set_text(decision, Located { document, node }, &source),
    }
}
