//! Erasure: working out what each event's payload must become so that some text is nowhere in the log.
//!
//! The log is read twice. A [`Search`] finds the properties that ever held the target; an [`Eraser`] then replaces
//! each one's whole history with [`Value::Erased`], since a splice or a half-typed value gives away as much as the
//! whole. Structure is never touched, so the rewritten log replays to the same trees.

mod needles;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Change, Document, DocumentId, NodeId, Properties, Refusal, ReplayError, Site, State, Text, TreeOperation, UserId,
    Value, Version,
    access::AccessChange,
    content,
    event::{Event, Payload},
    markup, media, page,
    proposals::ProposalChange,
    redirect::Redirect,
};
use needles::{BLANK, Needles};

/// Shorter text occurs by accident all over a site.
pub const MIN_TEXT_CHARS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Everything that a document says or has said.
    Document(DocumentId),
    /// The properties with these keys, on any node of a document.
    Field { document: DocumentId, keys: Vec<Text> },
    /// A node and everything that has ever been written beneath it.
    Node { document: DocumentId, node: NodeId },
    /// A user's name and email address.
    User(UserId),
    /// A string, wherever it occurs, in any letter case.
    Text(String),
}

type Place = (NodeId, Text);

/// The first pass.
pub struct Search {
    target: Target,
    /// The text itself, for `Target::Text`.
    text: Option<Needles>,
    state: State,
    tainted: FxHashSet<Place>,
    documents: FxHashSet<DocumentId>,
    /// Pieces of what is erased, by which summaries and logged arguments that repeat it are found.
    echoes: FxHashSet<String>,
}

impl Search {
    pub fn new(target: Target) -> Result<Search, Refusal> {
        let (text, echoes) = match &target {
            Target::Text(text) if text.trim().chars().count() < MIN_TEXT_CHARS => {
                return Err(Refusal::invalid(format!("`text` needs at least {MIN_TEXT_CHARS} characters.")));
            }
            Target::Text(text) => (Some(Needles::for_text(text)?), needles::echoes_of(text).collect()),
            _ => Default::default(),
        };
        Ok(Search {
            target,
            text,
            state: State::default(),
            tainted: Default::default(),
            documents: Default::default(),
            echoes,
        })
    }

    /// Takes every event of the log, in order.
    pub fn observe(&mut self, event: &Event) -> Result<(), ReplayError> {
        let Search { target, text, state, tainted, documents, echoes } = self;
        for change in &event.payload.access {
            if let AccessChange::SaveUser(user) = change
                && *target == Target::User(user.id)
                && user.name != ERASED_NAME
            {
                echoes.extend([user.name.to_string(), user.email.to_string()]);
            }
        }
        state.apply_watching(event, |operation, site| {
            let Some(draft) = site.draft(operation.document) else { return };
            for (node, key, value) in written(operation, draft) {
                let is_target = match &*target {
                    _ if is_old_address(target, draft, key) => true,
                    Target::Text(_) => text.as_ref().is_some_and(|text| text.occurs_in_property(key, value)),
                    Target::Document(document) => *document == draft.id(),
                    Target::Field { document, keys } => *document == draft.id() && keys.contains(key),
                    Target::Node { document, node: top } => {
                        let is_beneath = |node| draft.ancestors(node).any(|above| above.id() == *top);
                        *document == draft.id() && (node == *top || draft.node(node).is_some_and(is_beneath))
                    }
                    Target::User(_) => false,
                };
                if is_target && is_erasable(key, value) {
                    tainted.insert((node, key.clone()));
                    documents.insert(draft.id());
                    if text.is_none() {
                        echoes.extend([draft.id().to_string(), format!("\"{node}\"")]);
                        echoes.extend(
                            draft.node(node).and_then(|node| node.parent()).map(|parent| format!("\"{parent}\"")),
                        );
                        echoes.extend(needles::echo_of_value(value));
                    }
                }
            }
        })
    }

    pub fn into_eraser(self) -> Result<Eraser, Refusal> {
        let mut survivors: FxHashMap<Place, Vec<Value>> =
            self.tainted.into_iter().map(|place| (place, Vec::new())).collect();
        // Erasing a string must not cost the article around it, so values that are still in use are only blanked.
        for ((node, key), values) in survivors.iter_mut().filter(|_| self.text.is_some()) {
            let Some(id) = self.state.site.owner(*node) else { continue };
            let proposed = self.state.proposals.pending().filter_map(|proposal| proposal.documents.get(&id));
            let proposed = proposed.flat_map(|proposed| [&proposed.fork, &proposed.draft]).filter_map(Option::as_deref);
            let versions = Version::ALL.into_iter().filter_map(|version| self.state.site.get(id, version));
            values.extend(versions.chain(proposed).filter_map(|document| document.node(*node)?.get(key).cloned()));
        }
        let mut documents: Vec<DocumentId> = self.documents.into_iter().collect();
        documents.sort();
        let echoes = Needles::new(self.echoes)?;
        Ok(Eraser {
            later: Search::new(self.target.clone())?,
            target: self.target,
            text: self.text,
            echoes,
            survivors,
            documents,
            files: FxHashMap::default(),
            original: State::default(),
        })
    }
}

const ERASED_NAME: &str = "Erased user";

/// The second pass.
pub struct Eraser {
    target: Target,
    text: Option<Needles>,
    echoes: Needles,
    /// For each tainted property, the values of it that some version still has.
    survivors: FxHashMap<Place, Vec<Value>>,
    documents: Vec<DocumentId>,
    /// For the hash of each media file, whether some event still names it.
    files: FxHashMap<String, bool>,
    /// The log as it was, replayed to learn what each splice led to.
    original: State,
    /// Looks at the events that came after the first pass.
    later: Search,
}

impl Eraser {
    /// The documents whose history changes.
    pub fn documents(&self) -> &[DocumentId] {
        &self.documents
    }

    /// The hashes of the media files that the rewritten log no longer names.
    pub fn forgotten_files(&self) -> Vec<String> {
        self.files.iter().filter(|(_, is_named)| !**is_named).map(|(hash, _)| hash.clone()).collect()
    }

    /// Whether text that is kept outside the log, such as a stored result, repeats what is erased.
    pub fn is_echoed_in(&self, text: &str) -> bool {
        self.echoes.occur_in(text)
    }

    /// Whether the next event, which the first pass never saw, would have changed what that pass found. If not,
    /// it can be given to [`Eraser::rewrite`] like the others.
    pub fn is_outdated_by(&mut self, event: &Event) -> Result<bool, ReplayError> {
        let Payload { operations, proposals, erased, .. } = &event.payload;
        let is_erased = |operation: &TreeOperation| self.documents.binary_search(&operation.document).is_ok();
        if !erased.is_empty() || !proposals.is_empty() || operations.iter().any(is_erased) {
            return Ok(true);
        }
        self.later.echoes.clear();
        self.later.tainted.clear();
        self.later.state = self.original.clone();
        self.later.observe(event)?;
        Ok(!self.later.tainted.is_empty() || !self.later.echoes.is_empty())
    }

    /// Takes every event of the log again, and yields its new payload if it needs one.
    pub fn rewrite(&mut self, event: &Event) -> Result<Option<Payload>, ReplayError> {
        let mut spliced = Vec::new();
        self.original.apply_watching(event, |operation, site| spliced.push(spliced_value(operation, site)))?;

        let mut payload = event.payload.clone();
        let proposed = payload.proposals.iter_mut().flat_map(|change| match change {
            ProposalChange::Edit { operations, .. } => operations.iter_mut(),
            _ => Default::default(),
        });
        for (operation, spliced) in payload.operations.iter_mut().chain(proposed).zip(spliced) {
            let file = file_named(&operation.change).map(str::to_owned);
            self.rewrite_change(&mut operation.change, spliced);
            if let Some(hash) = file {
                *self.files.entry(hash).or_default() |= file_named(&operation.change).is_some();
            }
        }
        payload.access.iter_mut().for_each(|change| self.rewrite_access(change));
        let had_values = payload != event.payload;
        self.rewrite_notes(&mut payload, had_values);
        Ok((payload != event.payload).then(|| Payload { salt: Text::new(), ..payload }))
    }

    fn rewrite_change(&self, change: &mut Change, spliced: Option<Value>) {
        let rewrite_all = |node, properties: &mut Properties| {
            for (key, value) in &mut properties.0 {
                self.rewrite_value(node, key, value);
                self.rewrite_key(key);
            }
        };
        match change {
            Change::Create { root, properties, .. } => rewrite_all(*root, properties),
            Change::Insert { nodes, .. } => {
                nodes.iter_mut().for_each(|node| rewrite_all(node.id, &mut node.properties))
            }
            Change::Set { node, key, value, before } => {
                self.rewrite_value(*node, key, value);
                std::iter::once(key).chain(before).for_each(|key| self.rewrite_key(key));
            }
            Change::Splice { node, key, .. } if self.survivors.contains_key(&(*node, key.clone())) => {
                *change = Change::Set {
                    node: *node,
                    key: key.clone(),
                    value: spliced.unwrap_or(Value::Erased),
                    before: None,
                };
                self.rewrite_change(change, None);
            }
            Change::Unset { key, .. } => self.rewrite_key(key),
            _ => {}
        }
    }

    fn rewrite_value(&self, node: NodeId, key: &Text, value: &mut Value) {
        let Some(survivors) = self.survivors.get(&(node, key.clone())).filter(|_| is_erasable(key, value)) else {
            return;
        };
        *value = match self.text.as_ref().filter(|_| survivors.contains(value)) {
            Some(text) if !text.occurs_in_property(key, value) => return,
            // A document cannot do without an address.
            _ if key == page::key::SLUG && value.as_str().is_some_and(Redirect::is_automatic_slug) => {
                Value::text(Redirect::slug(&format!("/erased-{node}"), true))
            }
            _ if key == page::key::SLUG => Value::text(format!("erased-{node}")),
            Some(text) => text.blank_value(value),
            None => Value::Erased,
        };
    }

    /// An attribute's name is the author's text too.
    fn rewrite_key(&self, key: &mut Text) {
        if let Some(text) = self.text.as_ref().filter(|_| key.contains(markup::key::ATTRIBUTE_PREFIX)) {
            *key = text.replace(key, "erased").into();
        }
    }

    fn rewrite_access(&self, change: &mut AccessChange) {
        let blank = |name: &mut Text| {
            *name = self.text.as_ref().map_or_else(|| name.clone(), |text| text.replace(name, BLANK).into())
        };
        match change {
            AccessChange::SaveUser(user) if self.target == Target::User(user.id) => {
                (user.name, user.email) =
                    (ERASED_NAME.into(), format!("{}@erased.invalid", user.id).to_lowercase().into());
            }
            AccessChange::SaveUser(user) => [&mut user.name, &mut user.email].into_iter().for_each(blank),
            AccessChange::CreateConnector(connector) => blank(&mut connector.label),
            AccessChange::Integrations(crate::integrations::IntegrationChange::SaveWebhook(webhook)) => {
                [&mut webhook.label, &mut webhook.host].into_iter().for_each(blank)
            }
            // A key may have been pasted into the wrong field.
            AccessChange::SaveProvider(provider) => {
                for field in [&mut provider.model, &mut provider.base_url] {
                    *field = self.text.as_ref().map_or_else(|| field.clone(), |text| text.replace(field, BLANK));
                }
            }
            _ => {}
        }
    }

    /// Notes are cut short, so those of an event that wrote an erased value go whether or not they are seen to repeat it.
    fn rewrite_notes(&self, payload: &mut Payload, had_values: bool) {
        let erase = |note: &mut String, always: bool| {
            if always && !note.is_empty() || self.echoes.occur_in(note) {
                *note = BLANK.to_owned();
            }
        };
        if payload.erased.is_empty() {
            erase(&mut payload.summary, had_values || self.text.is_none() && self.touches(payload.operations.iter()));
        }
        payload.arguments.iter_mut().for_each(|arguments| erase(arguments, had_values));
        for change in &mut payload.proposals {
            if let ProposalChange::Submit { note, .. } | ProposalChange::Reject { note, .. } = change {
                erase(note, false);
            }
        }
        for name in payload.snapshots.iter_mut().chain(&mut payload.client) {
            *name = self.text.as_ref().unwrap_or(&self.echoes).replace(name, BLANK).into();
        }
    }

    /// Summaries name a document by its title, which may be among what is erased.
    fn touches<'a>(&self, mut operations: impl Iterator<Item = &'a TreeOperation>) -> bool {
        matches!(self.target, Target::Document(id) if operations.any(|operation| operation.document == id))
    }
}

/// The properties that an operation gave a value, as the draft has them right after it.
fn written<'a>(operation: &'a TreeOperation, draft: &'a Document) -> Vec<(NodeId, &'a Text, &'a Value)> {
    let all = |node, properties: &'a Properties| properties.0.iter().map(move |(key, value)| (node, key, value));
    match &operation.change {
        Change::Create { root, properties, .. } => all(*root, properties).collect(),
        Change::Insert { nodes, .. } => nodes.iter().flat_map(|node| all(node.id, &node.properties)).collect(),
        change => {
            Vec::from_iter(change.property().and_then(|(node, key)| Some((node, key, draft.node(node)?.get(key)?))))
        }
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

/// Only media has a property with this key.
fn file_named(change: &Change) -> Option<&str> {
    match change {
        Change::Create { properties, .. } => properties.get(media::key::HASH)?.as_str(),
        Change::Set { key, value, .. } if key == media::key::HASH => value.as_str(),
        _ => None,
    }
}

fn spliced_value(operation: &TreeOperation, site: &Site) -> Option<Value> {
    let Change::Splice { node, key, .. } = &operation.change else { return None };
    site.draft(operation.document)?.node(*node)?.get(key).cloned()
}

/// What holds a document together says nothing about anyone.
fn is_erasable(key: &str, value: &Value) -> bool {
    use {content::key::*, markup::key::*, page::key::*};
    !matches!(key, TAG | HIDDEN | LOCKED | LOCALE | COLLECTION | RECORDS | ROW_OF | AUTHOR | crate::shop::PART_KEY)
        && !matches!(value, Value::Erased)
}
