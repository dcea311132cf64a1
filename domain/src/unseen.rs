//! No one overwrites, removes or publishes what they have not seen.

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::{
    Actor, Change, Conflict, Contested, Document, DocumentId, Node, NodeChange, NodeId, NodeKind, Refusal, Seq, Site,
    Stamp, State, Text, TreeOperation, Version,
    activity::{Activity, Shown},
    excerpt, wording,
};

/// A refusal lists at most this many nodes, and this many characters of each value.
const LISTED_NODES: usize = 12;
const SHOWN_CHARS: usize = 1_500;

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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    document_id: DocumentId,
    node_id: NodeId,
    change: String,
    who: &'a str,
    when: Timestamp,
    seq: Seq,
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<String>,
}

impl<'a> Unseen<'a> {
    fn describe(&self, site: &Site) -> String {
        let (document, node) = (self.document, self.node);
        let subject = wording::subject(site, document, node);
        let name = |key: &Text| wording::property(site, document, node, key).unwrap_or_else(|| key.to_string());
        match self.what {
            What::Property(key) if node.get(key).is_none() => {
                format!("removed `{}` from {subject}", name(key))
            }
            What::Property(key) => format!("changed the {} of {subject}", name(key)),
            What::Placed => format!("added or moved {subject}"),
            What::ChildRemoved => format!("removed something from {subject}"),
            What::DocumentDeleted => format!("deleted {subject}"),
        }
    }

    fn current(&self) -> Option<String> {
        let What::Property(key) = self.what else { return None };
        self.node.get(key).map(ToString::to_string)
    }

    fn listed(&self, state: &'a State) -> Listed<'a> {
        Listed {
            document_id: self.document.id(),
            node_id: wording::known_id(self.node),
            change: self.describe(&state.site),
            who: state.access.name_of(self.stamp.actor),
            when: self.stamp.at,
            seq: self.stamp.seq,
            current: self.current().map(|value| excerpt(&value, SHOWN_CHARS).into_owned()),
        }
    }
}

/// The `conflict` for these changes, if there are any: who, when and what is there now.
///
/// Given the writer's `base`, it also lists whatever else the writer missed on the same nodes, and so counts as a
/// read of them.
pub fn refuse(mut changes: Vec<Unseen<'_>>, base: Option<Base<'_>>, state: &State) -> Result<(), Refusal> {
    // Text first: it is what a person most likely typed, and what they would miss.
    changes.sort_by_key(|change| (change.node.kind() != NodeKind::Text, change.node.id(), change.what == What::Placed));
    let by_node: Vec<&[Unseen<'_>]> = changes.chunk_by(|a, b| a.node.id() == b.node.id()).collect();
    let listed_nodes: Vec<_> = by_node.iter().take(LISTED_NODES).map(|changes| with_missed(changes, base)).collect();
    let listed: Vec<Listed<'_>> = listed_nodes.iter().flatten().map(|change| change.listed(state)).collect();
    let (Some(first), Some(change)) = (listed.first(), changes.first()) else { return Ok(()) };

    let now = first.current.as_ref().map(|value| format!(" It is now “{}”.", excerpt(value, 200))).unwrap_or_default();
    let more =
        if by_node.len() > 1 { format!(" {} other nodes changed too.", by_node.len() - 1) } else { String::new() };
    let message = format!(
        "{} {} on “{}” at {} (event {}), which you have not seen.{now}{more}",
        first.who,
        first.change,
        change.document.title(),
        first.when,
        first.seq
    );
    Err(Refusal::conflict(message)
        .hint("Nothing was saved. Read the document again and decide on what it says now; then repeat the call.")
        .detail("who", first.who)
        .detail("when", first.when)
        .detail("current", &first.current)
        .detail("conflicts", &listed)
        .showing(listed_nodes.iter().filter(|_| base.is_some()).filter_map(|changes| shown_whole(changes)).collect()))
}

/// These changes to one node, each once, and then the others to it that `base` misses.
fn with_missed<'a>(changes: &[Unseen<'a>], base: Option<Base<'_>>) -> Vec<Unseen<'a>> {
    let missed = changes.first().zip(base).into_iter().flat_map(|(first, base)| {
        changes_of(first.document, first.node).filter(move |other| base.misses(other.document, other.node, other.stamp))
    });
    let mut seen = FxHashSet::default();
    changes.iter().cloned().chain(missed).filter(|change| seen.insert(change.what)).collect()
}

/// The node of these changes, unless a value is too long for a refusal to show.
fn shown_whole(listed: &[Unseen<'_>]) -> Option<Shown> {
    let Unseen { document, node, .. } = listed.first()?;
    let is_cut = listed.iter().any(|change| change.current().is_some_and(|value| value.chars().count() > SHOWN_CHARS));
    (!is_cut).then(|| Shown::nodes(document, vec![node.id()]))
}
