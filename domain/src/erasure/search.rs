//! The first pass: finding the properties that ever held the target.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ERASED_NAME, MIN_TEXT_CHARS, Place, Target, is_erasable,
    needles::{self, Needles},
};
use crate::{
    Change, Document, DocumentId, NodeId, Properties, Refusal, ReplayError, State, Text, Value, Version,
    access::AccessChange,
    event::Event,
    page,
    redirect::{self, Redirect},
};

pub struct Search {
    pub(super) target: Target,
    /// The text itself, for `Target::Text`.
    pub(super) text: Option<Needles>,
    /// The documents that are replayed, or `None` for all.
    pub(super) scope: Option<FxHashSet<DocumentId>>,
    pub(super) state: State,
    pub(super) found: Found,
}

#[derive(Default)]
pub(super) struct Found {
    pub tainted: FxHashSet<Place>,
    pub documents: FxHashSet<DocumentId>,
    /// Pieces of what is erased, by which summaries and logged arguments that repeat it are found.
    pub echoes: FxHashSet<String>,
    /// The documents outside the scope that may hold the target.
    suspects: FxHashSet<DocumentId>,
}

impl Search {
    /// For the events up to `state`.
    pub fn new(target: Target, state: &State) -> Result<Search, Refusal> {
        let text = match &target {
            Target::Text(text) if text.trim().chars().count() < MIN_TEXT_CHARS => {
                return Err(Refusal::invalid(format!("`text` needs at least {MIN_TEXT_CHARS} characters.")));
            }
            Target::Text(text) => Some(Needles::for_text(text)?),
            _ => None,
        };
        // Proposals are folded again with their notes erased, so they need all of their documents.
        let proposed = state.proposals.pending().flat_map(|proposal| proposal.documents.keys().copied());
        let scope = Some(proposed.chain(target.document()).collect());
        Ok(Search { target, text, scope, state: State::default(), found: Found::default() })
    }

    /// Takes every event of the log, in order.
    pub fn observe(&mut self, event: &Event) -> Result<(), ReplayError> {
        let Search { target, text, scope, state, found } = self;
        for change in &event.payload.access {
            if let AccessChange::SaveUser(user) = change
                && *target == Target::User(user.id)
                && user.name != ERASED_NAME
            {
                found.echoes.extend([user.name.to_string(), user.email.to_string()]);
            }
        }
        let is_replayed = |id| scope.as_ref().is_none_or(|scope| scope.contains(&id));
        state.apply_watching(event, is_replayed, |operation, site| {
            if !is_replayed(operation.document) {
                if !found.suspects.contains(&operation.document) && may_write(target, text.as_ref(), &operation.change)
                {
                    found.suspects.insert(operation.document);
                }
            } else if let Some(draft) = site.draft(operation.document) {
                found.look_at(target, text.as_ref(), draft, &operation.change);
            }
        })
    }

    /// After the last event, this says whether the log has to be observed again, with more documents replayed.
    pub fn widen(&mut self) -> bool {
        let is_needed = !self.found.suspects.is_empty();
        if is_needed {
            self.scope.get_or_insert_default().extend(std::mem::take(&mut self.found).suspects);
            self.state = State::default();
        }
        is_needed
    }

    /// For each tainted property, the values of it that some version still has. Erasing a string must not cost the
    /// article around it, so those are only blanked.
    pub(super) fn survivors(&self) -> FxHashMap<Place, Vec<Value>> {
        let State { site, proposals, .. } = &self.state;
        let in_use = |(node, key): &Place| {
            let id = site.owner(*node).filter(|_| self.text.is_some())?;
            let proposed = proposals.pending().filter_map(|proposal| proposal.documents.get(&id));
            let proposed = proposed.flat_map(|proposed| [&proposed.fork, &proposed.draft]).filter_map(Option::as_deref);
            let versions = Version::ALL.into_iter().filter_map(|version| site.get(id, version));
            Some(versions.chain(proposed).filter_map(|document| document.node(*node)?.get(key).cloned()).collect())
        };
        self.found.tainted.iter().map(|place| (place.clone(), in_use(place).unwrap_or_default())).collect()
    }
}

impl Found {
    /// `draft` is as the change left it.
    fn look_at(&mut self, target: &Target, text: Option<&Needles>, draft: &Document, change: &Change) {
        let spliced = change.property().filter(|_| matches!(change, Change::Splice { .. }));
        let spliced = spliced.and_then(|(node, key)| Some((node, key, draft.node(node)?.get(key)?)));
        for (node, key, value) in stated(change).into_iter().chain(spliced) {
            let is_target = match target {
                _ if is_old_address(target, draft, key) => true,
                Target::Text(_) => text.is_some_and(|text| text.occurs_in_property(key, value)),
                Target::Document(document) => *document == draft.id(),
                Target::Field { document, keys } => *document == draft.id() && keys.contains(key),
                Target::Node { document, node: top } => {
                    let is_beneath = |node| draft.ancestors(node).any(|above| above.id() == *top);
                    *document == draft.id() && (node == *top || draft.node(node).is_some_and(is_beneath))
                }
                Target::User(_) => false,
            };
            if is_target && is_erasable(key, value) {
                self.tainted.insert((node, key.clone()));
                self.documents.insert(draft.id());
                if text.is_none() {
                    let parent = draft.node(node).and_then(|node| node.parent());
                    self.echoes.insert(draft.id().to_string());
                    self.echoes.extend(std::iter::once(node).chain(parent).map(|node| format!("\"{node}\"")));
                    self.echoes.extend(needles::echo_of_value(value));
                }
            }
        }
    }
}

/// Whether a document that is not replayed may hold the target after this change.
fn may_write(target: &Target, text: Option<&Needles>, change: &Change) -> bool {
    match (text, change) {
        // What a splice leads to is known only by replaying it.
        (Some(_), Change::Splice { .. }) => true,
        (Some(text), _) => stated(change).into_iter().any(|(_, key, value)| text.occurs_in_property(key, value)),
        (None, _) => stated(change).into_iter().any(|(_, key, value)| {
            key == redirect::key::TO && value.as_reference().is_some_and(|moved| target.document() == Some(moved))
        }),
    }
}

/// The properties whose whole value a change carries.
fn stated(change: &Change) -> Vec<(NodeId, &Text, &Value)> {
    fn all(node: NodeId, properties: &Properties) -> impl Iterator<Item = (NodeId, &Text, &Value)> {
        properties.0.iter().map(move |(key, value)| (node, key, value))
    }
    match change {
        Change::Create { root, properties, .. } => all(*root, properties).collect(),
        Change::Insert { nodes, .. } => nodes.iter().flat_map(|node| all(node.id, &node.properties)).collect(),
        Change::Set { node, key, value, .. } => vec![(*node, key, value)],
        _ => Vec::new(),
    }
}

/// Whether this property is where an automatic redirect keeps a slug that is being erased.
fn is_old_address(target: &Target, draft: &Document, key: &str) -> bool {
    let erased = match target {
        Target::Document(document) => document,
        Target::Field { document, keys } if keys.iter().any(|key| key == page::key::SLUG) => document,
        _ => return false,
    };
    matches!(key, page::key::SLUG | page::key::TITLE) && Redirect::of(draft).and_then(Redirect::moved) == Some(*erased)
}
