//! The one diff: the operations that turn one draft into another, leaving untouched nodes alone.

use rustc_hash::FxHashSet;

use crate::{
    Change, Document, NewNode, Node, NodeChange, NodeId, Properties, Slot, Text, TreeOperation, Value, Version,
    order::unmoved, prose,
};

/// Shorter texts are logged whole: a splice would save nothing.
const SPLICE_FROM_BYTES: usize = 96;
/// What a splice costs in the log besides its text.
const SPLICE_OVERHEAD_BYTES: usize = 100;
/// Each splice copies the text once on every replay.
const MAX_SPLICES: usize = 64;

/// Applying the result to a site whose draft is `from` makes its draft equal `to`. `None` is no draft.
pub fn diff(from: Option<&Document>, to: Option<&Document>) -> Vec<TreeOperation> {
    let Some(id) = from.or(to).map(Document::id) else { return Vec::new() };
    let mut changes = Vec::new();
    match (from, to) {
        (Some(from), Some(to)) if from.root == to.root => diff_trees(from, to, &mut changes),
        _ => {
            changes.extend(from.map(|_| Change::Drop { version: Version::Draft }));
            changes.extend(to.into_iter().flat_map(create));
        }
    }
    changes.into_iter().map(|change| change.on(id)).collect()
}

fn create(document: &Document) -> impl Iterator<Item = Change> {
    let root = document.root();
    let nodes: Vec<NewNode> = document.subtree(root).skip(1).map(Node::to_new).collect();
    let insert = (!nodes.is_empty()).then_some(Change::Insert { slot: Slot { parent: root.id, after: None }, nodes });
    std::iter::once(Change::Create { kind: document.kind, root: root.id, properties: root.to_new().properties })
        .chain(insert)
}

fn diff_trees(from: &Document, to: &Document, changes: &mut Vec<Change>) {
    let mut parents: Vec<&Node> = Vec::new();
    let mut removed = Vec::new();
    for change in from.changes_to(to) {
        match change {
            NodeChange::Updated { old, new } => {
                if old.properties != new.properties {
                    changes.extend(diff_properties(old, &new.to_new().properties));
                }
                parents.extend((old.children != new.children).then_some(new));
            }
            NodeChange::Added(new) => {
                parents.extend(new.children.iter().any(|child| from.node(*child).is_some()).then_some(new));
            }
            NodeChange::Removed(old) => removed.extend(to.node(old.parent).map(|_| old.id)),
        }
    }
    // With every ancestor of a parent already in place, no move into it can make a cycle.
    parents.sort_by_cached_key(|parent| to.ancestors(parent).count());
    for parent in parents {
        place_children(from, to, parent, changes);
    }
    // Last, because survivors may have had to move out first.
    if !removed.is_empty() {
        changes.push(Change::Remove { nodes: removed });
    }
}

fn place_children(from: &Document, to: &Document, parent: &Node, changes: &mut Vec<Change>) {
    let is_new = |id: &NodeId| from.node(*id).is_none();
    let in_place: FxHashSet<NodeId> = match from.node(parent.id) {
        Some(old) => unmoved(&old.children, &parent.children),
        None => parent.children.iter().copied().filter(is_new).collect(),
    };
    let mut after = None;
    for run in parent.children.chunk_by(|a, b| is_new(a) && is_new(b)) {
        let slot = Slot { parent: parent.id, after };
        after = run.last().copied();
        if in_place.contains(&run[0]) {
            continue;
        }
        if !is_new(&run[0]) {
            changes.push(Change::Move { node: run[0], slot });
            continue;
        }
        let mut nodes = Vec::new();
        let mut pending: Vec<NodeId> = run.iter().rev().copied().collect();
        while let Some(node) = pending.pop().and_then(|id| to.node(id)) {
            nodes.push(node.to_new());
            pending.extend(node.children.iter().rev().copied().filter(is_new));
        }
        changes.push(Change::Insert { slot, nodes });
    }
}

/// The changes that give a node exactly these properties, in this order.
pub fn diff_properties(node: &Node, target: &Properties) -> Vec<Change> {
    let old_keys: Vec<&Text> = node.properties.iter().map(|property| &property.key).collect();
    let new_keys: Vec<&Text> = target.0.iter().map(|(key, _)| key).collect();
    let in_place = unmoved(&old_keys, &new_keys);
    let gone = old_keys.iter().filter(|key| !in_place.contains(*key));
    let mut changes: Vec<Change> = gone.map(|key| Change::Unset { node: node.id, key: (*key).clone() }).collect();
    for (index, (key, value)) in target.0.iter().enumerate() {
        let set = |before| Change::Set { node: node.id, key: key.clone(), value: value.clone(), before };
        match node.get(key).filter(|_| in_place.contains(&key)) {
            Some(old) if old == value => {}
            Some(old) => changes.extend(splices(node.id, key, old, value).unwrap_or_else(|| vec![set(None)])),
            None => changes.push(set(new_keys[index..].iter().find(|next| in_place.contains(*next)).copied().cloned())),
        }
    }
    changes
}

/// The change to a long text as splices, when they are smaller than the text.
fn splices(node: NodeId, key: &Text, old: &Value, new: &Value) -> Option<Vec<Change>> {
    let (old, new) = old.text_pair(new).filter(|(_, new)| new.len() >= SPLICE_FROM_BYTES)?;
    let edits = prose::edits(old, new);
    let bytes: usize = edits.iter().map(|edit| edit.new.len() + SPLICE_OVERHEAD_BYTES).sum();
    let splice = |edit: prose::Edit<'_>| Change::Splice {
        node,
        key: key.clone(),
        at: edit.old.start,
        remove: edit.old.len(),
        insert: edit.new.into(),
    };
    // Back to front, so that no splice shifts the offsets of the next.
    (edits.len() <= MAX_SPLICES && bytes < new.len() + SPLICE_OVERHEAD_BYTES)
        .then(|| edits.into_iter().rev().map(splice).collect())
}
