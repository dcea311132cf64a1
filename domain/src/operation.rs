//! The operations that change a site, as the log stores them.
//!
//! An operation names one document and carries every id and value that it needs, so a document replays alone.

use serde::{Deserialize, Serialize};

use crate::{DocumentId, DocumentKind, NewNode, NodeId, Properties, Schedule, Text, Value, Version};

/// In the log: `[document, change]`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct TreeOperation {
    pub document: DocumentId,
    pub change: Change,
}

impl Serialize for TreeOperation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.document, &self.change).serialize(serializer)
    }
}

/// A position: under `parent`, right after the sibling `after`, or first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub parent: NodeId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<NodeId>,
}

/// Everything but `Copy`, `Drop` and `Schedule` acts on the draft. A document is deleted by dropping each of its versions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Change {
    /// Starts a draft that has only its root.
    Create {
        kind: DocumentKind,
        root: NodeId,
        properties: Properties,
    },
    /// Adds one or more subtrees side by side.
    Insert {
        slot: Slot,
        nodes: Vec<NewNode>,
    },
    /// Removes each node with everything beneath it.
    Remove {
        nodes: Vec<NodeId>,
    },
    Move {
        node: NodeId,
        slot: Slot,
    },
    /// A key that the node lacks goes at the end, or `before` another. A key that it has stays in place.
    Set {
        node: NodeId,
        key: Text,
        value: Value,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        before: Option<Text>,
    },
    Unset {
        node: NodeId,
        key: Text,
    },
    /// Replaces `remove` bytes of a text, from byte `at`.
    Splice {
        node: NodeId,
        key: Text,
        at: usize,
        remove: usize,
        insert: Text,
    },
    Copy {
        from: Version,
        to: Version,
    },
    Drop {
        version: Version,
    },
    /// Says when the scheduled version goes live, or that it could not.
    Schedule(Schedule),
}

impl Change {
    pub fn on(self, document: DocumentId) -> TreeOperation {
        TreeOperation { document, change: self }
    }

    /// The version that the change writes to.
    pub fn version(&self) -> Version {
        match self {
            Change::Copy { to: version, .. } | Change::Drop { version } => *version,
            Change::Schedule(_) => Version::Scheduled,
            _ => Version::Draft,
        }
    }

    /// The node and key, when the change is to one property.
    pub fn property(&self) -> Option<(NodeId, &Text)> {
        match self {
            Change::Set { node, key, .. } | Change::Unset { node, key } | Change::Splice { node, key, .. } => {
                Some((*node, key))
            }
            _ => None,
        }
    }

    /// Roughly the bytes that the change takes in the log.
    pub fn weight(&self) -> usize {
        const OVERHEAD: usize = 32;
        let of_properties =
            |all: &Properties| all.0.iter().map(|(key, value)| key.len() + value.weight()).sum::<usize>();
        OVERHEAD
            + match self {
                Change::Create { properties, .. } => of_properties(properties),
                Change::Insert { nodes, .. } => {
                    nodes.iter().map(|node| OVERHEAD + of_properties(&node.properties)).sum()
                }
                Change::Set { value, .. } => value.weight(),
                Change::Splice { insert, .. } => insert.len(),
                _ => 0,
            }
    }

    /// The ids of the nodes that the change brings into its document.
    pub fn new_ids(&self) -> Vec<NodeId> {
        match self {
            Change::Create { root, .. } => vec![*root],
            Change::Insert { nodes, .. } => nodes.iter().map(|node| node.id).collect(),
            _ => Vec::new(),
        }
    }
}
