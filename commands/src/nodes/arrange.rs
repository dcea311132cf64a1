//! Moving, copying, wrapping and removing nodes.

use daybook_domain::{
    Change, Document, Located, NewNode, NodeId, NodeKind, Properties, Refusal, Slot,
    check::too_many_nodes,
    excerpt, limits,
    markup::{Element, key, part::Part},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Added, Changed, element, is_element, parent_of, properties::tag_inside, slot_at, summary};
use crate::Decision;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MoveNode {
    pub node_id: String,
    pub new_parent_id: String,
    /// Among element children, from 0, without this node. Default: last.
    pub new_index: Option<usize>,
}

pub fn move_node(decision: &mut Decision, input: MoveNode) -> Result<Changed, Refusal> {
    let site = decision.site().clone();
    let located = site.find_markup_node(&input.node_id)?;
    relocate(decision, located, site.find_markup_node(&input.new_parent_id)?, input.new_index)?;
    decision.summarize(summary("Moved", located));
    Ok(Changed { node_id: located.node.id() })
}

pub fn relocate(
    decision: &mut Decision,
    located: Located<'_>,
    parent: Located<'_>,
    index: Option<usize>,
) -> Result<(), Refusal> {
    let (document, node) = (located.document, located.node.id());
    if parent.document.id() != document.id() {
        return Err(Refusal::invalid(format!(
            "The nodes `{node}` and `{}` are in different documents.",
            parent.node.id()
        ))
        .hint("Nothing was saved. Insert the node's HTML there, then delete it here; `batch` does both at once."));
    }
    let (current, slot) = (slot_before(located)?, slot_at(parent, index, Some(node))?);
    // Passing only the white space beside it would not move an element.
    let elements = || parent.node.children().iter().filter(|id| is_element(document, **id));
    let is_there = || index.is_some_and(|index| index > 0 && elements().nth(index) == Some(&node));
    if slot == current || slot.parent == current.parent && is_there() {
        return Ok(());
    }
    decision.apply(document.id(), Change::Move { node, slot })
}

fn slot_before(located: Located<'_>) -> Result<Slot, Refusal> {
    let parent = parent_of(located)?;
    let after = parent.children().iter().copied().take_while(|id| *id != located.node.id()).last();
    Ok(Slot { parent: parent.id(), after })
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteNode {
    pub node_id: String,
}

pub fn delete_node(decision: &mut Decision, input: DeleteNode) -> Result<Changed, Refusal> {
    let site = decision.site().clone();
    let located = site.find_markup_node(&input.node_id)?;
    remove(decision, located)?;
    decision.summarize(summary("Deleted", located));
    Ok(Changed { node_id: located.node.id() })
}

pub fn remove(decision: &mut Decision, located: Located<'_>) -> Result<(), Refusal> {
    parent_of(located)?;
    decision.apply(located.document.id(), Change::Remove { nodes: vec![located.node.id()] })
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DuplicateNode {
    pub node_id: String,
    /// How many copies. Default: 1.
    pub count: Option<usize>,
}

pub fn duplicate_node(decision: &mut Decision, input: DuplicateNode) -> Result<Added, Refusal> {
    let site = decision.site().clone();
    let located @ Located { document, node } = site.find_markup_node(&input.node_id)?;
    let (parent, count) = (parent_of(located)?.id(), input.count.unwrap_or(1));
    if count == 0 {
        return Err(Refusal::invalid("`count` must be at least 1."));
    }
    if document.subtree(node).count().saturating_mul(count) > limits::DOCUMENT_NODES.saturating_sub(document.len()) {
        return Err(too_many_nodes());
    }
    if let Some(id) = document.subtree(node).find_map(|node| Element(node).attribute("id")) {
        decision.warn(format!("The copy repeats id=\"{}\", which should be unique on a page.", excerpt(id, 40)));
    }
    let nodes = copy_subtrees(decision, document, &vec![node.id(); count], parent);
    let tops = nodes.iter().filter(|copy| copy.parent == parent).map(|copy| copy.id).collect();
    decision.apply(document.id(), Change::Insert { slot: Slot { parent, after: Some(node.id()) }, nodes })?;
    decision.summarize(summary("Duplicated", located));
    Ok(Added::new(tops))
}

/// Copies of whole subtrees under new ids, as children of `parent`.
pub fn copy_subtrees(decision: &mut Decision, document: &Document, tops: &[NodeId], parent: NodeId) -> Vec<NewNode> {
    let mut copies = Vec::new();
    let mut pending: Vec<(NodeId, NodeId)> = tops.iter().rev().map(|top| (*top, parent)).collect();
    while let Some((original, parent)) = pending.pop().and_then(|(id, parent)| Some((document.node(id)?, parent))) {
        let id = decision.new_node_id();
        copies.push(NewNode { id, parent, ..original.to_new() });
        pending.extend(original.children().iter().rev().map(|child| (*child, id)));
    }
    copies
}

/// Puts a node, or the siblings from it to `last`, into a new element.
pub fn wrap(decision: &mut Decision, first: Located<'_>, last: NodeId, tag: &str) -> Result<NodeId, Refusal> {
    let (document, slot) = (first.document, slot_before(first)?);
    let run = Part { first: first.node.id(), last, cut: None }
        .find(document)
        .map_err(|_| Refusal::invalid(format!("`lastNodeId` must be a later sibling of {}.", first.node.id())))?;
    let id = decision.new_node_id();
    let properties = Properties::from_iter([(key::TAG, tag_inside(Located { document, node: run.parent }, tag))]);
    let wrapper = NewNode { id, parent: slot.parent, kind: NodeKind::Element, properties };
    decision.apply(document.id(), Change::Insert { slot, nodes: vec![wrapper] })?;
    move_all(decision, document, run.ids(), Slot { parent: id, after: None })?;
    Ok(id)
}

/// Puts an element's children in its place.
pub fn unwrap(decision: &mut Decision, located: Located<'_>) -> Result<(), Refusal> {
    move_all(decision, located.document, element(located)?.0.children(), slot_before(located)?)?;
    remove(decision, located)
}

fn move_all(decision: &mut Decision, document: &Document, nodes: &[NodeId], mut slot: Slot) -> Result<(), Refusal> {
    nodes.iter().try_for_each(|node| {
        decision.apply(document.id(), Change::Move { node: *node, slot })?;
        slot.after = Some(*node);
        Ok(())
    })
}
