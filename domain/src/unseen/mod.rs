//! No one overwrites, removes or publishes what they have not seen.

mod refusal;

pub use refusal::refuse;

use crate::{
    Actor, Change, Conflict, Contested, Document, Node, NodeChange, NodeId, Seq, Site, Stamp, Text, TreeOperation,
    Version, activity::Activity,
};

/// What a writer is taken to have seen.
#[derive(Clone, Copy, Debug)]
pub enum Base<'a> {
    /// Everything up to this event and nothing after it, whoever made the later change.
    Seq(Seq),
    /// Each node as the actor last read it, or else as it was when the actor's run began; and all its own changes.
    /// Nothing up to `seen_until` is news to it.
    Reads { actor: Actor, run_base: Seq, seen_until: Seq, activity: &'a Activity },
}

impl Base<'_> {
    fn misses(&self, document: &Document, node: &Node, stamp: &Stamp) -> bool {
        match *self {
            Base::Seq(seq) => stamp.seq > seq,
            Base::Reads { actor, seen_until, .. } if stamp.actor == actor || stamp.seq <= seen_until => false,
            Base::Reads { actor, run_base, activity, .. } => {
                let seen = |node: &Node| activity.sightings(actor, document.id())?.get(node.id());
                // A node that appeared inside something that the actor has read is news, however long ago that was.
                let appeared = || document.ancestors(node).find_map(seen).filter(|read| node.placed().seq > *read);
                stamp.seq > seen(node).unwrap_or_else(|| appeared().map_or(run_base, |read| read.min(run_base)))
            }
        }
    }
}

/// One change to one node.
#[derive(Clone, Debug)]
pub struct Unseen<'a> {
    pub document: &'a Document,
    pub node: &'a Node,
    pub what: What<'a>,
    pub stamp: &'a Stamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum What<'a> {
    /// The property was set or removed.
    Property(&'a Text),
    /// The node was inserted or moved.
    Placed,
    ChildRemoved,
    DocumentDeleted,
}

/// The latest change to each part of a node.
pub fn changes_of<'a>(document: &'a Document, node: &'a Node) -> impl Iterator<Item = Unseen<'a>> {
    let set = node.properties().iter().map(|property| (What::Property(&property.key), &property.stamp));
    let removed =
        node.removals().iter().filter(|removal| removal.key.as_ref().is_none_or(|key| node.get(key).is_none()));
    let removed =
        removed.map(|removal| (removal.key.as_ref().map_or(What::ChildRemoved, What::Property), &removal.stamp));
    set.chain(removed).chain([(What::Placed, node.placed())]).map(move |(what, stamp)| Unseen {
        document,
        node,
        what,
        stamp,
    })
}

/// The changes after `base` that the operations would overwrite, remove or publish. Inserts never conflict.
pub fn find<'a, 'b>(
    site: &'a Site,
    operations: impl IntoIterator<Item = &'b TreeOperation>,
    base: Base<'_>,
) -> Vec<Unseen<'a>> {
    let mut found = Vec::new();
    for operation in operations {
        let Some(versions) = site.versions(operation.document) else { continue };
        let Some(draft) = versions.draft() else {
            let deletion = versions.live().filter(|live| base.misses(live, live.root(), versions.changed()));
            let what = What::DocumentDeleted;
            found.extend(deletion.map(|document| Unseen {
                document,
                node: document.root(),
                what,
                stamp: versions.changed(),
            }));
            continue;
        };
        let mut look = |nodes: &mut dyn Iterator<Item = &'a Node>, matters: &dyn Fn(&Unseen<'a>) -> bool| {
            let changes = nodes.flat_map(|node| changes_of(draft, node));
            found.extend(changes.filter(|change| matters(change) && base.misses(draft, change.node, change.stamp)));
        };
        match &operation.change {
            Change::Remove { nodes } => {
                look(&mut nodes.iter().filter_map(|id| draft.node(*id)).flat_map(|top| draft.subtree(top)), &|_| true);
            }
            Change::Move { node, .. } => {
                look(&mut draft.node(*node).into_iter(), &|change| change.what == What::Placed)
            }
            Change::Drop { version: Version::Draft } | Change::Copy { to: Version::Draft, .. } => {
                look(&mut draft.nodes(), &|_| true);
            }
            Change::Copy { from: Version::Draft, .. } => match versions.live() {
                Some(live) => {
                    let mut differing = live.changes_to(draft).filter_map(|change| match change {
                        NodeChange::Added(node) | NodeChange::Updated { new: node, .. } => Some(node),
                        NodeChange::Removed(_) => None,
                    });
                    look(&mut differing, &|change| change.stamp.seq > live.changed().seq);
                }
                None => look(&mut draft.nodes(), &|_| true),
            },
            change => {
                if let Some((node, key)) = change.property() {
                    look(&mut draft.node(node).into_iter(), &|change| change.what == What::Property(key));
                }
            }
        }
    }
    found
}

/// The removals of children after `base` from nodes whose children a writer states in full. The writer's copy of a
/// removed child would otherwise come back as an insert.
pub fn removed_children<'a>(site: &'a Site, parents: &[NodeId], base: Base<'_>) -> Vec<Unseen<'a>> {
    let located = parents.iter().filter_map(|id| {
        let draft = site.draft(site.owner(*id)?)?;
        Some(changes_of(draft, draft.node(*id)?))
    });
    located.flatten().filter(|c| c.what == What::ChildRemoved && base.misses(c.document, c.node, c.stamp)).collect()
}

/// The changes to `now` after `since` that are behind the conflicts of a merge from `base`.
pub fn behind_conflicts<'a>(conflicts: &[Conflict], base: &Document, now: &'a Document, since: Seq) -> Vec<Unseen<'a>> {
    let explain = |conflict: &Conflict| {
        let survivor = now
            .node(conflict.node)
            .or_else(|| base.ancestors(base.node(conflict.node)?).find_map(|above| now.node(above.id())));
        let node = survivor.unwrap_or_else(|| now.root());
        let matters = |change: &Unseen<'a>| match &conflict.contested {
            _ if node.id() != conflict.node => change.what == What::ChildRemoved,
            Contested::Property(key) => change.what == What::Property(key),
            Contested::Position | Contested::Existence => true,
        };
        let family = std::iter::once(node).chain(now.children(node));
        let recent = |node| changes_of(now, node).filter(|change| change.stamp.seq > since);
        let own: Vec<Unseen<'a>> = recent(node).filter(matters).collect();
        if own.is_empty() { family.chain(now.ancestors(node)).flat_map(recent).take(1).collect() } else { own }
    };
    conflicts.iter().flat_map(explain).collect()
}
