//! A document's nodes. Those from the state cache stay packed until one besides the root is needed, so that a start
//! costs little more than reading the file.

use std::{
    fmt,
    ops::{Deref, DerefMut},
    sync::{Arc, LazyLock},
};

use imbl::OrdMap;

use crate::{Node, NodeId};

pub(crate) type NodeMap = OrdMap<NodeId, Arc<Node>>;

pub(crate) enum Nodes {
    Ready(NodeMap),
    Packed(Box<PackedNodes>),
}

pub(crate) struct PackedNodes {
    root: Arc<Node>,
    all: LazyLock<NodeMap, Box<dyn FnOnce() -> NodeMap + Send>>,
}

impl Nodes {
    /// What `unpack` yields has to hold this same root.
    pub fn packed(root: Arc<Node>, unpack: impl FnOnce() -> NodeMap + Send + 'static) -> Nodes {
        Nodes::Packed(Box::new(PackedNodes { root, all: LazyLock::new(Box::new(unpack)) }))
    }

    pub fn root(&self, id: NodeId) -> &Arc<Node> {
        match self {
            Nodes::Ready(all) => &all[&id],
            Nodes::Packed(packed) => &packed.root,
        }
    }
}

impl Deref for Nodes {
    type Target = NodeMap;

    fn deref(&self) -> &NodeMap {
        match self {
            Nodes::Ready(all) => all,
            Nodes::Packed(packed) => &packed.all,
        }
    }
}

impl DerefMut for Nodes {
    fn deref_mut(&mut self) -> &mut NodeMap {
        match self {
            Nodes::Ready(all) => all,
            Nodes::Packed(_) => {
                *self = self.clone();
                self
            }
        }
    }
}

/// A clone shares its nodes with the original, so they are unpacked first.
impl Clone for Nodes {
    fn clone(&self) -> Nodes {
        Nodes::Ready(NodeMap::clone(self))
    }
}

impl fmt::Debug for Nodes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NodeMap::fmt(self, f)
    }
}
