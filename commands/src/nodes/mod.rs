//! Commands on the nodes of pages, templates and components.

mod align;
mod arrange;
mod insert;
mod mutate;
mod properties;
mod rebase;
mod reconcile;
mod replace;
mod target;
mod text;

use daybook_domain::{Document, Located, Node, NodeId, NodeKind, Refusal, Slot, markup};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use arrange::copy_subtrees;
pub use arrange::{DeleteNode, DuplicateNode, MoveNode, delete_node, duplicate_node, move_node};
pub use insert::{InsertHtml, insert_fragment, insert_html};
pub use mutate::{MutateTree, mutate_tree};
pub use properties::{
    ChangeClass, RenameNode, UpdateNodeProps, assign_class, remove_class, rename_node, update_node_props,
};
pub(crate) use reconcile::reconcile;
pub use replace::{ReplaceNodeHtml, replace_node_html};
pub(crate) use target::with_attributes;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    pub node_id: NodeId,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    /// The new top-level nodes, in order.
    pub node_ids: Vec<NodeId>,
    /// How many more there are than the list shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlisted: Option<usize>,
}

impl Added {
    /// As many ids as keep a result within the size of a read.
    const LISTED: usize = 3_000;

    fn new(mut node_ids: Vec<NodeId>) -> Added {
        let unlisted = node_ids.len().checked_sub(Added::LISTED).filter(|more| *more > 0);
        node_ids.truncate(Added::LISTED);
        Added { node_ids, unlisted }
    }
}

/// A line for the history, such as "Moved the heading on Home".
fn summary(verb: &str, Located { document, node }: Located<'_>) -> String {
    format!("{verb} {} on {}", markup::describe(document, node), document.title())
}

/// Refuses a text or a comment where only an element will do.
fn element(located: Located<'_>) -> Result<markup::Element<'_>, Refusal> {
    markup::Element::of(located.node).ok_or_else(|| {
        let parent = located.node.parent().unwrap_or_default();
        Refusal::invalid(format!("The node `{}` is not an element.", located.node.id()))
            .hint(format!("Nothing was saved. The element that holds it is {parent}."))
    })
}

/// The position before the element child at `index`, not counting `moving`. 0 is before any text too, and the number
/// of elements, like no index, is after everything.
fn slot_at(parent: Located<'_>, index: Option<usize>, moving: Option<NodeId>) -> Result<Slot, Refusal> {
    let id = element(parent)?.0.id();
    let siblings = || parent.node.children().iter().copied().filter(|id| Some(*id) != moving);
    let end = Slot { parent: id, after: siblings().next_back() };
    let Some(index) = index else { return Ok(end) };
    let (mut elements, mut after) = (0, None);
    for sibling in siblings() {
        let is_element = is_element(parent.document, sibling);
        if index == 0 || is_element && elements == index {
            return Ok(Slot { parent: id, after });
        }
        (elements, after) = (elements + usize::from(is_element), Some(sibling));
    }
    if index == elements {
        return Ok(end);
    }
    Err(Refusal::invalid(format!("The index {index} is past the end of {id}, where indexes go from 0 to {elements}."))
        .hint("Nothing was saved. Indexes count element children; read the parent again if it may have changed."))
}

fn is_element(document: &Document, id: NodeId) -> bool {
    document.node(id).is_some_and(|node| node.kind() == NodeKind::Element)
}

/// The parent of a node that is to be moved, copied or removed.
fn parent_of<'a>(Located { document, node }: Located<'a>) -> Result<&'a Node, Refusal> {
    document.parent(node).ok_or_else(|| {
        Refusal::invalid(format!("The node `{}` is the <body> of its page, so that cannot be done to it.", node.id()))
            .hint("Name a node inside it, or use site_duplicate_page or site_delete_page.")
    })
}
