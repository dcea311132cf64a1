//! Telling a writer what they have not seen: who changed it, when, and what is there now.

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Base, Unseen, What, changes_of};
use crate::{DocumentId, NodeId, NodeKind, Refusal, Seq, Site, State, Text, activity::Shown, excerpt, wording};

/// A refusal lists at most this many nodes, and this many characters of each value.
const LISTED_NODES: usize = 12;
const SHOWN_CHARS: usize = 1_500;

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
    let more = match by_node.len() {
        ..=1 => String::new(),
        all => format!(" {} changed too.", wording::counted(all - 1, "other node")),
    };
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
