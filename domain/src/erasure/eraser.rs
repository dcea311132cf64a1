//! The second pass: rewriting each payload, and folding the state that the rewritten log adds up to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ERASED_NAME, Place, Search, Target, is_erasable,
    needles::{self, BLANK, Needles},
    search::Found,
};
use crate::{
    Change, DocumentId, NodeId, Properties, Refusal, ReplayError, Site, State, Text, TreeOperation, Value,
    access::AccessChange,
    event::{Event, Payload},
    markup, media, page,
    proposals::ProposalChange,
    redirect::Redirect,
};

pub struct Eraser {
    target: Target,
    text: Option<Needles>,
    echoes: Needles,
    /// For each tainted property, the values of it that some version still has.
    survivors: FxHashMap<Place, Vec<Value>>,
    documents: Vec<DocumentId>,
    /// For the hash of each media file, whether some event still names it.
    files: FxHashMap<String, bool>,
    /// The documents that `original` and `rewritten` hold.
    scope: FxHashSet<DocumentId>,
    /// The log as it was, replayed to learn what each splice led to.
    original: State,
    rewritten: State,
    /// Looks at the events that came after the first pass. Its state is the whole site's.
    later: Search,
}

impl Eraser {
    /// `state` is the one at which the search ended.
    pub fn new(search: Search, state: &State) -> Result<Eraser, Refusal> {
        let survivors = search.survivors();
        let Search { target, text, scope, found: Found { documents, mut echoes, .. }, .. } = search;
        if let Target::Text(text) = &target {
            echoes.extend(needles::echoes_of(text));
        }
        let mut documents = Vec::from_iter(documents);
        documents.sort();
        Ok(Eraser {
            later: Search { scope: None, state: state.clone(), ..Search::new(target.clone(), state)? },
            target,
            text,
            echoes: Needles::new(echoes)?,
            survivors,
            documents,
            files: FxHashMap::default(),
            scope: scope.unwrap_or_default(),
            original: State::default(),
            rewritten: State::default(),
        })
    }

    /// Takes each event once more, as it is to be stored.
    pub fn fold(&mut self, rewritten: &Event) -> Result<(), ReplayError> {
        self.rewritten.apply_watching(rewritten, |id| self.scope.contains(&id), |_, _| {})
    }

    /// What the events folded so far add up to. It shares every other document with the site as it is.
    pub fn state(&self) -> State {
        let replayed = self.scope.iter().map(|id| (*id, self.rewritten.site.versions(*id).cloned()));
        State { site: self.later.state.site.fork_with(replayed), ..self.rewritten.clone() }
    }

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
        self.later.observe(event)?;
        Ok(!self.later.found.tainted.is_empty() || !self.later.found.echoes.is_empty())
    }

    /// Takes every event of the log again, and yields its new payload if it needs one.
    pub fn rewrite(&mut self, event: &Event) -> Result<Option<Payload>, ReplayError> {
        let mut spliced = Vec::new();
        let is_replayed = |id| self.scope.contains(&id);
        self.original
            .apply_watching(event, is_replayed, |operation, site| spliced.push(spliced_value(operation, site)))?;

        let mut payload = event.payload.clone();
        let proposed = payload.proposals.iter_mut().flat_map(|change| match change {
            ProposalChange::Edit { operations, .. } => operations.iter_mut(),
            _ => Default::default(),
        });
        for (operation, spliced) in payload.operations.iter_mut().chain(proposed).zip(spliced) {
            let file = file_named(&operation.change).map(str::to_owned);
            if self.scope.contains(&operation.document) {
                self.rewrite_change(&mut operation.change, spliced);
            }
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
