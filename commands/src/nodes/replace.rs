//! Writing HTML back over what was read.

use daybook_domain::{
    Document, Located, Node, NodeId, NodeKind, Refusal,
    markup::{
        Element,
        bindings::Braces,
        part::{Part, Run},
    },
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Changed, rebase::rebase, reconcile::reconcile, summary, target};
use crate::{
    Decision,
    html::{Content, Context, Fragment},
};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplaceNodeHtml {
    /// An element, a page's root, or an elided part.
    pub node_id: String,
    pub html: String,
    /// The children before your edit. Changes since are merged by words.
    pub base_html: Option<String>,
}

pub fn replace_node_html(decision: &mut Decision, input: ReplaceNodeHtml) -> Result<Changed, Refusal> {
    let site = decision.site().clone();
    let (named, located @ Located { document, node }) = site.find_part(&input.node_id)?;
    let is_element = named == Part::node(node.id()) && Element::of(node).is_some();
    match Part::split_heading(&input.html) {
        _ if let Some(base) = &input.base_html => {
            if !is_element {
                return Err(Refusal::invalid("With `baseHtml`, `nodeId` must be an element."));
            }
            let html = rebase(decision, located, base, &input.html)?;
            replace_run(decision, document, &Run::children_of(node), &html)?;
        }
        Some((part, html)) => replace_run(decision, document, &part_within(document, named, part)?, html)?,
        None if is_element => replace_element(decision, document, node, &input.html)?,
        None => replace_run(decision, document, &named.find(document)?, &input.html)?,
    }
    decision.summarize(summary("Edited", located));
    Ok(Changed { node_id: node.id() })
}

/// Finds the part that the HTML says it is, which must lie in what the caller named.
fn part_within(document: &Document, named: Part, part: Part) -> Result<Run<'_>, Refusal> {
    let run = part.find(document)?;
    let root = [document.root().id()];
    let tops = if named == Part::node(root[0]) { &root } else { named.find(document)?.ids() };
    let mut above = std::iter::once(run.parent).chain(document.ancestors(run.parent)).map(Node::id);
    if above.any(|id| tops.contains(&id)) || tops.contains(&part.first) && tops.contains(&part.last) {
        return Ok(run);
    }
    Err(Refusal::invalid(format!("That HTML is a read of the part `{part}`, which is not inside `{named}`."))
        .hint("Nothing was saved. Write a read back to the node that it came from."))
}

fn replace_element(decision: &mut Decision, document: &Document, node: &Node, html: &str) -> Result<(), Refusal> {
    // The element itself is read in its parent's context, and its children in its own.
    if let Some(parent) = document.parent(node).filter(|_| html.contains(&node.id().to_string())) {
        let fragment = decision.parse_html(html, Context::inside(document, parent))?;
        if let Some(index) = sole_element(&fragment, node.id()) {
            let parsed = &fragment.nodes[index];
            if let Content::Element(tag) = &parsed.content {
                let (run, braces) = (Run::children_of(node), parsed.braces.inside(&tag.name));
                let rewritten = reconcile(decision, document, &run, &fragment, Some(index), braces)?;
                decision.rewrite(&rewritten)?;
                let properties = target::properties(parsed, Some(node))?;
                decision.edit_properties(node.id(), |own| *own = properties)?;
            }
            return decision.take_side_effects(&fragment);
        }
    }
    replace_run(decision, document, &Run::children_of(node), html)
}

/// The index of the fragment's only top-level node, white space aside, if it has this uid.
fn sole_element(fragment: &Fragment, id: NodeId) -> Option<usize> {
    let content = |index: usize| &fragment.nodes[index].content;
    let is_blank = |index: &usize| matches!(content(*index), Content::Text(text) if text.trim_ascii().is_empty());
    let mut tops = fragment.children(None).filter(|index| !is_blank(index));
    let only = tops.next().filter(|_| tops.next().is_none())?;
    let uid = match content(only) {
        Content::Element(tag) => tag.uid.as_ref()?,
        Content::Elided(uid) => uid,
        _ => return None,
    };
    (uid.parse().ok() == Some(id)).then_some(only)
}

fn replace_run(decision: &mut Decision, document: &Document, run: &Run<'_>, html: &str) -> Result<(), Refusal> {
    let fragment = decision.parse_html(html, Context::inside(document, run.parent))?;
    let rewritten = reconcile(decision, document, run, &fragment, None, Braces::beneath(document, run.parent))?;
    decision.rewrite(&rewritten)?;
    decision.take_side_effects(&fragment)?;
    match &fragment.shell {
        Some(shell) if run.parent.kind() == NodeKind::Root => {
            crate::pages::apply_shell(decision, document.id(), shell)?
        }
        Some(_) => {
            decision.warn("Only the body's content and the <style> elements were used: the node is not a page's root.")
        }
        None => {}
    }
    Ok(())
}
