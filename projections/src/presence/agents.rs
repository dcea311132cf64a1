//! Where agents are, read from their latest commits. So an agent's edit costs nothing extra.

use daybook_domain::{Actor, Document, DocumentId, NodeChange, NodeId, NodeKind};
use daybook_store::{Commit, Log};
use jiff::{SignedDuration, Timestamp};

use super::SELECTED_NODES;

const STAYS: SignedDuration = SignedDuration::from_secs(30);
/// How many of a commit's changed nodes are looked at.
const EXAMINED_CHANGES: usize = 200;

#[derive(Debug, PartialEq)]
pub(super) struct Agent {
    pub actor: Actor,
    pub document: DocumentId,
    pub nodes: Vec<NodeId>,
}

pub(super) fn at_work(log: &Log, now: Timestamp) -> Vec<Agent> {
    let commits = log.recent_commits();
    let mut agents: Vec<Agent> = Vec::new();
    for commit in commits.iter().rev().take_while(|commit| now.duration_since(commit.event.envelope.at) < STAYS) {
        let actor = commit.event.envelope.actor();
        if actor.connector().is_some() && agents.iter().all(|agent| agent.actor != actor) {
            agents.extend(place_of(commit, actor));
        }
    }
    agents
}

fn place_of(commit: &Commit, actor: Actor) -> Option<Agent> {
    let mut drafts = commit.event.envelope.documents.iter().filter_map(|id| commit.after.draft(*id));
    let new = drafts.find(|draft| draft.kind().is_markup())?;
    let nodes = commit.before.draft(new.id()).map(|old| touched_elements(old, new)).unwrap_or_default();
    Some(Agent { actor, document: new.id(), nodes })
}

/// The elements that were added, moved or changed, or whose text was.
fn touched_elements(old: &Document, new: &Document) -> Vec<NodeId> {
    let mut touched = Vec::new();
    for change in old.changes_to(new).take(EXAMINED_CHANGES) {
        let node = match change {
            NodeChange::Added(node) if node.parent().is_some_and(|parent| old.node(parent).is_some()) => node,
            NodeChange::Updated { old, new }
                if old.properties() != new.properties() || old.placed() != new.placed() =>
            {
                new
            }
            _ => continue,
        };
        let element = if node.kind() == NodeKind::Element { Some(node) } else { new.parent(node) };
        let id = element.filter(|element| element.kind() == NodeKind::Element).map(|element| element.id());
        touched.extend(id.filter(|id| !touched.contains(id)));
    }
    touched.truncate(SELECTED_NODES);
    touched
}
