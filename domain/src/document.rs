//! A document: one tree of nodes.
//!
//! Every node but the root has one parent and is reachable from the root. Versions of a document share every node
//! that they have in common.

use std::{fmt, sync::Arc};

use ecow::EcoVec;
use imbl::{OrdMap, ordmap::DiffItem};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    DocumentId, NewNode, Node, NodeId, NodeKind, Properties, Stamp, StructureError, derived::Derived,
    media::mentions::Mention, nodes::Nodes,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DocumentKind {
    Page,
    Template,
    Component,
    Stylesheet,
    Collection,
    Entry,
    Media,
    Script,
    Redirect,
    Settings,
    Menu,
}

impl DocumentKind {
    pub const MARKUP: [DocumentKind; 3] = [DocumentKind::Page, DocumentKind::Template, DocumentKind::Component];
    pub const ALL: [DocumentKind; 11] = {
        use DocumentKind::*;
        [Page, Template, Component, Stylesheet, Collection, Entry, Media, Script, Redirect, Settings, Menu]
    };

    /// Whether other documents depend on this kind to render. A site has few of these.
    pub fn is_shared(self) -> bool {
        use DocumentKind::*;
        matches!(self, Template | Component | Stylesheet | Collection | Script | Settings | Menu)
    }

    pub fn is_markup(self) -> bool {
        Self::MARKUP.contains(&self)
    }
}

impl fmt::Display for DocumentKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) id: DocumentId,
    pub(crate) kind: DocumentKind,
    pub(crate) root: NodeId,
    pub(crate) nodes: Nodes,
    pub(crate) changed: Stamp,
    pub(crate) mentions: Derived<Mention>,
    pub(crate) dynamic: Derived<NodeId>,
}

/// Equal content. The cost is that of the parts that the two do not share.
impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.kind, self.root, self.len()) == (other.id, other.kind, other.root, other.len())
            && self.changes_to(other).next().is_none()
    }
}

impl Eq for Document {}

/// How one node differs between two versions of a document.
#[derive(Clone, Copy, Debug)]
pub enum NodeChange<'a> {
    Added(&'a Node),
    Removed(&'a Node),
    Updated { old: &'a Node, new: &'a Node },
}

/// A step of a depth-first walk.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    Enter(&'a Node),
    Leave(&'a Node),
}

impl Document {
    pub(crate) fn new(
        id: DocumentId,
        kind: DocumentKind,
        root: NodeId,
        properties: &Properties,
        stamp: &Stamp,
    ) -> Self {
        let node = NewNode { id: root, parent: root, kind: NodeKind::Root, properties: properties.clone() };
        Document {
            id,
            kind,
            root,
            nodes: Nodes::Ready(OrdMap::unit(root, Arc::new(Node::new(&node, stamp)))),
            changed: stamp.clone(),
            mentions: Derived::default(),
            dynamic: Derived::default(),
        }
    }

    pub fn id(&self) -> DocumentId {
        self.id
    }

    pub fn kind(&self) -> DocumentKind {
        self.kind
    }

    /// The last event that changed this content.
    pub fn changed(&self) -> &Stamp {
        &self.changed
    }

    /// The number of nodes, the root included.
    #[expect(clippy::len_without_is_empty, reason = "a document always has its root")]
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn root(&self) -> &Node {
        self.nodes.root(self.root)
    }

    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(&id).map(Arc::as_ref)
    }

    /// Every node, in id order.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(Arc::as_ref)
    }

    /// The lowest id in the document that is above `id`.
    pub fn id_after(&self, id: NodeId) -> Option<NodeId> {
        self.nodes.get_next(&id.next()).map(|(next, _)| *next)
    }

    pub fn parent(&self, node: &Node) -> Option<&Node> {
        self.node(node.parent()?)
    }

    pub fn children<'a>(&'a self, node: &'a Node) -> impl DoubleEndedIterator<Item = &'a Node> + Clone {
        node.children.iter().filter_map(|id| self.node(*id))
    }

    /// The node's parent, then its parent, up to the root.
    pub fn ancestors<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Node> {
        std::iter::successors(self.parent(node), |above| self.parent(above))
    }

    /// The node and everything beneath it, in document order.
    pub fn subtree<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Node> {
        self.walk(node).filter_map(|step| if let Step::Enter(node) = step { Some(node) } else { None })
    }

    /// Enters and leaves each node of a subtree in document order, without recursion.
    pub fn walk<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = Step<'a>> {
        let mut open: Vec<(&Node, std::slice::Iter<'_, NodeId>)> = Vec::new();
        let mut first = Some(node);
        std::iter::from_fn(move || {
            let next = first.take().or_else(|| self.node(*open.last_mut()?.1.next()?));
            match next {
                Some(node) => {
                    open.push((node, node.children.iter()));
                    Some(Step::Enter(node))
                }
                None => open.pop().map(|(node, _)| Step::Leave(node)),
            }
        })
    }

    /// The nodes that differ in `newer`, in id order. Shared parts are skipped, not compared.
    pub fn changes_to<'a>(&'a self, newer: &'a Document) -> impl Iterator<Item = NodeChange<'a>> {
        self.nodes.diff(&newer.nodes).map(|item| match item {
            DiffItem::Add(_, node) => NodeChange::Added(node),
            DiffItem::Remove(_, node) => NodeChange::Removed(node),
            DiffItem::Update { old, new } => NodeChange::Updated { old: old.1, new: new.1 },
        })
    }

    /// A target for [`diff`](crate::diff): this document with `nodes` as everything beneath `top`.
    ///
    /// An id from the old subtree keeps that node's identity. An id from elsewhere in the document is an error.
    pub fn with_descendants(&self, top: NodeId, nodes: &[NewNode]) -> Result<Document, StructureError> {
        let top_node = self.node(top).ok_or(StructureError::NoNode(top))?;
        let mut unused: FxHashSet<NodeId> = self.subtree(top_node).skip(1).map(Node::id).collect();
        let (top_children, built) = build_subtrees(top, nodes, &Stamp::unsaved())?;
        let mut target = self.clone();
        for node in built {
            match self.node(node.id) {
                Some(old) if !unused.remove(&node.id) || old.kind != node.kind => {
                    return Err(StructureError::IdInUse(node.id));
                }
                Some(old) if *old == node => {}
                _ => drop(target.nodes.insert(node.id, Arc::new(node))),
            }
        }
        for id in unused {
            target.nodes.remove(&id);
        }
        target.node_mut(top)?.children = top_children;
        Ok(target)
    }

    pub(crate) fn node_mut(&mut self, id: NodeId) -> Result<&mut Node, StructureError> {
        self.nodes.get_mut(&id).map(Arc::make_mut).ok_or(StructureError::NoNode(id))
    }
}

/// Links a flat list into the children of `parent` and the nodes beneath them.
pub(crate) fn build_subtrees(
    parent: NodeId,
    nodes: &[NewNode],
    stamp: &Stamp,
) -> Result<(EcoVec<NodeId>, Vec<Node>), StructureError> {
    let mut tops = EcoVec::new();
    let mut built: Vec<Node> = Vec::with_capacity(nodes.len());
    let mut positions = FxHashMap::with_capacity_and_hasher(nodes.len(), Default::default());
    for new in nodes {
        if new.kind == NodeKind::Root {
            return Err(StructureError::Root);
        }
        match positions.get(&new.parent).and_then(|position: &usize| built.get_mut(*position)) {
            Some(above) => above.children.push(new.id),
            None if new.parent == parent => tops.push(new.id),
            None => return Err(StructureError::NoNode(new.parent)),
        }
        if new.id == parent || positions.insert(new.id, built.len()).is_some() {
            return Err(StructureError::IdInUse(new.id));
        }
        built.push(Node::new(new, stamp));
    }
    Ok((tops, built))
}
