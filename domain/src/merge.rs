//! The one merge: three-way, per node and property. Only prose merges by words.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{
    Document, DocumentId, Node, NodeChange, NodeId, NodeKind, Property, Site, Text, Value, markup, order::merge_order,
    prose::merge_words,
};

/// Something that both sides changed, in ways that cannot both stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub document: DocumentId,
    pub node: NodeId,
    pub contested: Contested,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contested {
    Property(Text),
    /// Competing moves, or moves that together make a cycle.
    Position,
    /// One side removed the node, or its document, and the other changed it.
    Existence,
}

/// `ours`, with the changes from `base` to `theirs` made in it too. `None` is a document that does not exist.
///
/// `is_prose` says which properties may merge by words. The cost is that of the changes, not of the document.
pub fn merge(
    base: Option<&Document>,
    ours: Option<&Document>,
    theirs: Option<&Document>,
    is_prose: &dyn Fn(&Document, &Node, &str) -> bool,
) -> Result<Option<Document>, Vec<Conflict>> {
    match (base, ours, theirs) {
        _ if base == theirs || ours == theirs => Ok(ours.cloned()),
        _ if base == ours => Ok(theirs.cloned()),
        (Some(base), Some(ours), Some(theirs)) if base.root == ours.root && base.root == theirs.root => {
            Merger { base, ours, theirs, is_prose, merged: ours.clone(), conflicts: Vec::new() }.run().map(Some)
        }
        (Some(base), Some(ours), None) => Err(base
            .changes_to(ours)
            .map(|(NodeChange::Added(node) | NodeChange::Removed(node) | NodeChange::Updated { new: node, .. })| {
                Conflict { document: ours.id, node: node.id, contested: Contested::Existence }
            })
            .collect()),
        _ => Err(Vec::from_iter(ours.or(base).map(|document| Conflict {
            document: document.id,
            node: document.root,
            contested: Contested::Existence,
        }))),
    }
}

/// Whether a property holds prose, which is the only thing that merges by words.
pub fn is_prose(site: &Site, document: &Document, node: &Node, key: &str) -> bool {
    document.kind.is_markup() && node.kind == NodeKind::Text && key == markup::key::TEXT
        || crate::content::is_prose(site, document, node, key)
}

struct Merger<'a> {
    base: &'a Document,
    ours: &'a Document,
    theirs: &'a Document,
    is_prose: &'a dyn Fn(&Document, &Node, &str) -> bool,
    merged: Document,
    conflicts: Vec<Conflict>,
}

impl<'a> Merger<'a> {
    fn run(mut self) -> Result<Document, Vec<Conflict>> {
        let changes: Vec<NodeChange<'a>> = self.base.changes_to(self.theirs).collect();
        // Parents are settled for every node first, because they decide which children each node has.
        changes.iter().for_each(|change| self.merge_node(*change));
        if self.conflicts.is_empty() {
            changes.iter().for_each(|change| self.merge_children(*change));
        }
        if self.conflicts.is_empty() {
            self.find_cycles(&changes);
        }
        if self.conflicts.is_empty() { Ok(self.merged) } else { Err(self.conflicts) }
    }

    fn conflict(&mut self, node: NodeId, contested: Contested) {
        self.conflicts.push(Conflict { document: self.ours.id, node, contested });
    }

    fn merge_node(&mut self, change: NodeChange<'a>) {
        match change {
            NodeChange::Added(theirs) => match self.ours.node(theirs.id) {
                Some(ours) if ours != theirs => self.conflict(theirs.id, Contested::Existence),
                Some(_) => {}
                None => drop(self.merged.nodes.insert(theirs.id, Arc::new(theirs.clone()))),
            },
            NodeChange::Removed(base) => match self.ours.node(base.id) {
                Some(ours) if ours != base => self.conflict(base.id, Contested::Existence),
                _ => drop(self.merged.nodes.remove(&base.id)),
            },
            NodeChange::Updated { old: base, new: theirs } => match self.ours.node(base.id) {
                Some(ours) => {
                    let properties = self.merge_properties([base, ours, theirs]).into();
                    let parent = pick(&base.parent, &ours.parent, &theirs.parent).copied().unwrap_or_else(|| {
                        self.conflict(base.id, Contested::Position);
                        ours.parent
                    });
                    self.merged.nodes.insert(base.id, Arc::new(Node { properties, parent, ..ours.clone() }));
                }
                None if self.only_lost_children(base, theirs) => {}
                None => self.conflict(base.id, Contested::Existence),
            },
        }
    }

    /// Removing something from a subtree that the other side removed whole loses nobody's work.
    fn only_lost_children(&self, base: &Node, theirs: &Node) -> bool {
        let survivors = base.children.iter().filter(|child| self.theirs.node(**child).is_some());
        base.parent == theirs.parent && base.properties == theirs.properties && survivors.eq(theirs.children.iter())
    }

    fn merge_properties(&mut self, sides: [&'a Node; 3]) -> Vec<Property> {
        let [base, ours, theirs] = sides;
        let keys = sides.map(|node| node.properties.iter().map(|property| &property.key).collect::<Vec<_>>());
        let mut merged: Vec<Property> = Vec::new();
        for key in keys[1].iter().chain(keys[2].iter().filter(|key| ours.get(key).is_none())) {
            let versions = sides.map(|node| node.property(key));
            match pick(&versions[0], &versions[1], &versions[2]) {
                Some(chosen) => merged.extend(chosen.cloned()),
                None => match self.merge_prose(ours, key, [base.get(key), ours.get(key), theirs.get(key)]) {
                    Some(value) => merged.extend(versions[1].map(|property| Property { value, ..property.clone() })),
                    None => self.conflict(ours.id, Contested::Property((*key).clone())),
                },
            }
        }
        // The order of attributes changes no meaning, so a dispute over it leaves ours.
        let kept = |key: &Text| merged.iter().any(|property| property.key == *key);
        if let Ok(order) = merge_order([&keys[0], &keys[1], &keys[2]], kept) {
            merged.sort_by_key(|property| order.iter().position(|key| **key == property.key).unwrap_or(usize::MAX));
        }
        merged
    }

    fn merge_prose(&self, node: &Node, key: &str, [base, ours, theirs]: [Option<&Value>; 3]) -> Option<Value> {
        let base = base.filter(|_| (self.is_prose)(self.ours, node, key))?;
        let ((base_text, ours), (_, theirs)) = (base.text_pair(ours?)?, base.text_pair(theirs?)?);
        merge_words(base_text, ours, theirs).map(|text| base.with_text(text))
    }

    fn merge_children(&mut self, change: NodeChange<'a>) {
        let (base, theirs) = match change {
            NodeChange::Updated { old, new } if old.children != new.children => (old.children(), new),
            NodeChange::Added(new) => (&[][..], new),
            _ => return,
        };
        let id = theirs.id;
        let ours = self.ours.node(id).map_or(&[][..], Node::children);
        let belongs = |child: NodeId| self.merged.node(child).is_some_and(|child| child.parent == id);
        match (merge_order([base, ours, theirs.children()], belongs), self.merged.node_mut(id)) {
            (Ok(children), Ok(node)) => node.children = children.into(),
            (Err(moved), _) => self.conflict(moved, Contested::Position),
            (Ok(_), Err(_)) => {}
        }
    }

    fn find_cycles(&mut self, changes: &[NodeChange<'a>]) {
        for change in changes {
            let NodeChange::Updated { old, new } = change else { continue };
            let Some(node) = self.merged.node(new.id).filter(|_| old.parent != new.parent) else { continue };
            let mut visited = FxHashSet::default();
            let top = self.merged.ancestors(node).take_while(|above| visited.insert(above.id)).last();
            if top.is_none_or(|top| top.id != self.merged.root) {
                self.conflict(new.id, Contested::Position);
            }
        }
    }
}

/// The side that changed, or `None` when both did, differently.
fn pick<'a, T: PartialEq>(base: &T, ours: &'a T, theirs: &'a T) -> Option<&'a T> {
    if theirs == base || theirs == ours { Some(ours) } else { (ours == base).then_some(theirs) }
}
