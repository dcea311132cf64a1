//! The one reducer. It runs on commit and on replay, and enforces structure only, so old logs replay under new rules.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{
    Change, Document, DocumentId, NewNode, Node, NodeId, Property, Schedule, Site, Slot, Stamp, Text, TreeOperation,
    Value, Version, Versions, document::build_subtrees,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StructureError {
    #[error("document {0} has no {1} version")]
    NoVersion(DocumentId, Version),
    #[error("document {0} already exists")]
    DocumentExists(DocumentId),
    #[error("node {0} does not exist")]
    NoNode(NodeId),
    #[error("node {0} is not a child of {1}")]
    NotAChild(NodeId, NodeId),
    #[error("the id {0} belongs to another node")]
    IdInUse(NodeId),
    #[error("node {0} cannot go inside itself")]
    Cycle(NodeId),
    #[error("a document's root cannot be inserted, moved or removed")]
    Root,
    #[error("node {0} has no property `{1}`")]
    NoProperty(NodeId, Text),
    #[error("node {0} has the property `{1}` twice")]
    RepeatedProperty(NodeId, Text),
    #[error("the splice does not fit the text of `{1}` on node {0}")]
    Splice(NodeId, Text),
}

/// Applies one operation as part of the event that `stamp` names. On an error the site is as it was.
pub fn apply_tree_operation(site: &mut Site, operation: &TreeOperation, stamp: &Stamp) -> Result<(), StructureError> {
    let id = operation.document;
    let mut versions = site.versions(id).cloned().unwrap_or_else(|| Versions {
        first_published: site.once_published.get(&id).copied(),
        ..Versions::empty(stamp)
    });
    let existing =
        |versions: &Versions, version| versions.shared(version).cloned().ok_or(StructureError::NoVersion(id, version));
    let written = match &operation.change {
        Change::Create { kind, root, properties } => {
            if versions.draft().is_some() || versions.any().is_some_and(|other| other.kind != *kind) {
                return Err(StructureError::DocumentExists(id));
            }
            distinct_keys(*root, &properties.0)?;
            Some(Arc::new(Document::new(id, *kind, *root, properties, stamp)))
        }
        Change::Copy { from, .. } => Some(existing(&versions, *from)?),
        Change::Drop { version } => existing(&versions, *version).map(|_| None)?,
        Change::Schedule(Schedule { missed: None, .. }) => Some(existing(&versions, Version::Scheduled)?),
        Change::Schedule(_) => existing(&versions, Version::Scheduled).map(|_| None)?,
        edit => {
            let mut draft = Document::clone(existing(&versions, Version::Draft)?.as_ref());
            apply_edit(&mut draft, edit, stamp)?;
            draft.changed = stamp.clone();
            Some(Arc::new(draft))
        }
    };
    site.claim_ids(operation)?;
    versions.write(operation.change.version(), written, stamp);
    if let Change::Schedule(schedule) = operation.change {
        versions.schedule = Some(Arc::new(schedule));
    }
    if let (None, Some(at)) = (versions.any(), versions.first_published) {
        site.once_published.insert(id, at);
    }
    site.store(id, versions);
    Ok(())
}

fn apply_edit(document: &mut Document, change: &Change, stamp: &Stamp) -> Result<(), StructureError> {
    match change {
        Change::Insert { slot, nodes } => insert(document, *slot, nodes, stamp),
        Change::Remove { nodes } => remove(document, nodes, stamp),
        Change::Move { node, slot } => relocate(document, *node, *slot, stamp),
        Change::Set { node, key, value, before } => set(document.node_mut(*node)?, key, value, before.as_ref(), stamp),
        Change::Unset { node, key } => unset(document.node_mut(*node)?, key, stamp),
        Change::Splice { node, key, at, remove, insert } => {
            let node = document.node_mut(*node)?;
            let old = node.get(key).ok_or_else(|| StructureError::NoProperty(node.id, key.clone()))?;
            let kept = old.as_str().and_then(|text| Some((text.get(..*at)?, text.get(at.checked_add(*remove)?..)?)));
            let (head, tail) = kept.ok_or_else(|| StructureError::Splice(node.id, key.clone()))?;
            let value = old.with_text([head, insert, tail].concat());
            set(node, key, &value, None, stamp)
        }
        Change::Create { .. } | Change::Copy { .. } | Change::Drop { .. } | Change::Schedule(_) => Ok(()),
    }
}

fn insert(document: &mut Document, slot: Slot, nodes: &[NewNode], stamp: &Stamp) -> Result<(), StructureError> {
    nodes.iter().try_for_each(|node| distinct_keys(node.id, &node.properties.0))?;
    let (tops, built) = build_subtrees(slot.parent, nodes, stamp)?;
    attach(document, slot, &tops)?;
    for node in built {
        if let Some(taken) = document.nodes.insert(node.id, Arc::new(node)) {
            return Err(StructureError::IdInUse(taken.id));
        }
    }
    Ok(())
}

fn remove(document: &mut Document, nodes: &[NodeId], stamp: &Stamp) -> Result<(), StructureError> {
    let (mut parents, mut removed) = (FxHashSet::default(), FxHashSet::default());
    for id in nodes {
        let node = document.node(*id).ok_or(StructureError::NoNode(*id))?;
        parents.insert(node.parent().ok_or(StructureError::Root)?);
        if !removed.contains(id) {
            removed.extend(document.subtree(node).map(Node::id));
        }
    }
    for id in &removed {
        document.nodes.remove(id);
    }
    for parent in parents.difference(&removed) {
        let parent = document.node_mut(*parent)?;
        parent.children.retain(|child| !removed.contains(child));
        parent.note_removal(None, stamp);
    }
    Ok(())
}

fn relocate(document: &mut Document, id: NodeId, slot: Slot, stamp: &Stamp) -> Result<(), StructureError> {
    let old_parent = document.node(id).ok_or(StructureError::NoNode(id))?.parent().ok_or(StructureError::Root)?;
    let new_parent = document.node(slot.parent).ok_or(StructureError::NoNode(slot.parent))?;
    if slot.parent == id || document.ancestors(new_parent).any(|above| above.id == id) {
        return Err(StructureError::Cycle(id));
    }
    let siblings = &mut document.node_mut(old_parent)?.children;
    let position = siblings.iter().position(|child| *child == id).ok_or(StructureError::NotAChild(id, old_parent))?;
    siblings.remove(position);
    attach(document, slot, &[id])?;
    let node = document.node_mut(id)?;
    node.parent = slot.parent;
    node.placed = stamp.clone();
    Ok(())
}

fn attach(document: &mut Document, slot: Slot, ids: &[NodeId]) -> Result<(), StructureError> {
    let siblings = &mut document.node_mut(slot.parent)?.children;
    let position = match slot.after {
        // Most inserts append, so the search starts at the end.
        Some(after) => {
            1 + siblings
                .iter()
                .rposition(|child| *child == after)
                .ok_or(StructureError::NotAChild(after, slot.parent))?
        }
        None => 0,
    };
    siblings.extend_from_slice(ids);
    siblings.make_mut()[position..].rotate_right(ids.len());
    Ok(())
}

fn set(node: &mut Node, key: &Text, value: &Value, before: Option<&Text>, stamp: &Stamp) -> Result<(), StructureError> {
    let property = Property { key: key.clone(), value: value.clone(), stamp: stamp.clone() };
    if let Some(existing) = node.properties.iter_mut().find(|existing| existing.key == *key) {
        *existing = property;
        return Ok(());
    }
    let position = before.map_or(Ok(node.properties.len()), |before| position_of(node, before))?;
    let mut properties = std::mem::take(&mut node.properties).into_vec();
    properties.insert(position, property);
    node.properties = properties.into();
    Ok(())
}

fn unset(node: &mut Node, key: &Text, stamp: &Stamp) -> Result<(), StructureError> {
    let position = position_of(node, key)?;
    let mut properties = std::mem::take(&mut node.properties).into_vec();
    properties.remove(position);
    node.properties = properties.into();
    node.note_removal(Some(key), stamp);
    Ok(())
}

fn position_of(node: &Node, key: &Text) -> Result<usize, StructureError> {
    let position = node.properties.iter().position(|property| property.key == *key);
    position.ok_or_else(|| StructureError::NoProperty(node.id, key.clone()))
}

fn distinct_keys(node: NodeId, properties: &[(Text, Value)]) -> Result<(), StructureError> {
    let repeated = properties.iter().enumerate().find(|(i, (key, _))| properties[..*i].iter().any(|(k, _)| k == key));
    repeated.map_or(Ok(()), |(_, (key, _))| Err(StructureError::RepeatedProperty(node, key.clone())))
}
