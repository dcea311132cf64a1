//! Inserting HTML.

use daybook_domain::{
    Change, DocumentId, Located, NewNode, NodeId, NodeKind, Refusal, Slot,
    markup::{self, part::Part},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Added, slot_at, target};
use crate::{
    Decision,
    html::{Content, Context, Fragment, Head},
};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InsertHtml {
    /// An element's uid, or a page's rootNodeId.
    pub parent_id: String,
    /// Among element children, from 0. Default: last.
    pub index: Option<usize>,
    pub html: String,
}

pub fn insert_html(decision: &mut Decision, input: InsertHtml) -> Result<Added, Refusal> {
    let site = decision.site().clone();
    let parent @ Located { document, node } = site.find_markup_node(&input.parent_id)?;
    let slot = slot_at(parent, input.index, None)?;
    let html = Part::split_heading(&input.html).map_or(&*input.html, |(_, rest)| rest);
    let fragment = decision.parse_html(html, Context::inside(document, node))?;
    if fragment.shell.as_ref().is_some_and(|shell| {
        shell.head != Head::default() || !shell.html.attributes.is_empty() || !shell.body.attributes.is_empty()
    }) {
        decision.warn(
            "Only the body's content and the <style> elements were used. To take the head and the attributes of \
             <html> and <body> too, use site_replace_node_html on the page's root.",
        );
    }
    let tops = insert_fragment(decision, document.id(), slot, &fragment)?;
    let draft = decision.site().draft(document.id()).unwrap_or(document);
    let what = match tops[..] {
        [only] => {
            draft.node(only).filter(|top| top.kind() == NodeKind::Element).map(|top| markup::describe(draft, top))
        }
        _ => None,
    };
    decision.summarize(format!("Added {} to {}", what.as_deref().unwrap_or("content"), document.title()));
    Ok(Added::new(tops))
}

/// Inserts a fragment as new nodes. Yields its top-level elements, or its texts if it has no elements.
pub fn insert_fragment(
    decision: &mut Decision,
    document: DocumentId,
    slot: Slot,
    fragment: &Fragment,
) -> Result<Vec<NodeId>, Refusal> {
    let mut nodes = Vec::with_capacity(fragment.nodes.len());
    let mut open: Vec<(NodeId, usize)> = Vec::new();
    for (index, parsed) in fragment.nodes.iter().enumerate() {
        while open.pop_if(|(_, end)| *end <= index).is_some() {}
        let (id, parent) = (decision.new_node_id(), open.last().map_or(slot.parent, |(id, _)| *id));
        nodes.push(NewNode { id, parent, kind: parsed.content.kind(), properties: target::properties(parsed, None)? });
        open.push((id, parsed.end));
    }
    if fragment.nodes.iter().any(|parsed| matches!(&parsed.content, Content::Element(tag) if tag.uid.is_some())) {
        decision.warn("Ignored the `uid` attributes: inserted elements are new nodes. site_move_node moves one.");
    }
    let tops = || nodes.iter().filter(|node| node.parent == slot.parent);
    let has_elements = tops().any(|node| node.kind == NodeKind::Element);
    let tops = tops().filter(|node| node.kind == NodeKind::Element || !has_elements).map(|node| node.id).collect();
    if !nodes.is_empty() {
        decision.apply(document, Change::Insert { slot, nodes })?;
    }
    decision.take_side_effects(fragment)?;
    Ok(tops)
}
