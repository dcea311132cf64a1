//! What a command works on: a fork of the site that collects checked operations.
//!
//! A command may run more than once for one call (to rehearse, or against an older base), so it must not have any
//! effect but through its decision.

use std::{any::Any, hash::Hash, sync::Arc};

use daybook_domain::{
    Change, Document, DocumentId, DocumentKind, Node, NodeId, Properties, ProposalId, Refusal, Seq, Site, SiteUrl,
    Stamp, State, Text, TreeOperation, Value, Version,
    access::{AccessChange, Rights},
    activity::Shown,
    check::Checked,
    diff, diff_properties,
    event::EventType,
    page,
    proposals::ProposalChange,
};
use daybook_store::Secret;
use jiff::Timestamp;
use ulid::Ulid;

use crate::Memo;

/// A result lists at most this many warnings, and counts the rest.
const LISTED_WARNINGS: usize = 50;

pub struct Decision<'a> {
    state: &'a State,
    url: &'a SiteUrl,
    memo: &'a Memo,
    rights: Rights,
    now: Timestamp,
    base_seq: Option<Seq>,
    next_node: NodeId,
    checked: Checked,
    notes: Notes,
}

/// What a command decided besides operations.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub summaries: Vec<String>,
    pub warnings: Vec<String>,
    pub unlisted_warnings: usize,
    pub access: Vec<AccessChange>,
    pub secrets: Vec<Secret>,
    pub kind: Option<EventType>,
    pub cause: Vec<Seq>,
    /// Parents that got new children from a rewrite.
    pub rewritten: Vec<NodeId>,
    /// The operations that came from a merge with the current state, and so overwrite no one's changes.
    pub merged: Vec<std::ops::Range<usize>>,
    pub proposals: Vec<ProposalChange>,
    pub snapshots: Vec<Text>,
    /// What the reads of a batch showed.
    pub shown: Vec<Shown>,
}

impl<'a> Decision<'a> {
    /// A decision on `site`, which is the state's site or a fork of it.
    pub fn new(state: &'a State, site: Site, rights: Rights, now: Timestamp, url: &'a SiteUrl, memo: &'a Memo) -> Self {
        let stamp = Stamp::new(state.seq.next(), now, rights.actor);
        let next_node = site.next_node_id();
        Decision {
            state,
            url,
            memo,
            rights,
            now,
            base_seq: None,
            next_node,
            checked: Checked::new(site, rights, stamp),
            notes: Notes::default(),
        }
    }

    pub(crate) fn based_on(self, base_seq: Option<Seq>) -> Self {
        Decision { base_seq, ..self }
    }

    /// The caller's `baseSeq`, for a command that depends on something other than documents.
    pub(crate) fn seen_up_to(&self) -> Option<Seq> {
        self.base_seq
    }

    /// The site with this decision's operations so far. Cloning it is free, and lets a command read while it writes.
    pub fn site(&self) -> &Site {
        self.checked.site()
    }

    /// The state before this decision.
    pub fn state(&self) -> &'a State {
        self.state
    }

    pub fn rights(&self) -> Rights {
        self.rights
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    pub fn url(&self) -> &'a SiteUrl {
        self.url
    }

    pub fn operations(&self) -> &[TreeOperation] {
        self.checked.operations()
    }

    /// The slug that the draft will have. From an old `baseSeq` a command runs on the draft as it was then, and the
    /// merge keeps a newer slug unless the command wrote one.
    pub(crate) fn resulting_slug(&self, draft: &Document) -> String {
        let is_as_found = draft.root().property(page::key::SLUG).is_some_and(|slug| slug.stamp.seq <= self.state.seq);
        let is_merged = self.base_seq.is_some() && !self.rights.proposes;
        let current = self.state.site.draft(draft.id()).filter(|_| is_merged && is_as_found);
        current.unwrap_or(draft).slug().to_owned()
    }

    pub fn new_node_id(&mut self) -> NodeId {
        let id = self.next_node;
        self.next_node = id.next();
        id
    }

    /// A new ULID, as a document's, user's or connector's id.
    pub fn new_id<Id: From<Ulid>>(&self) -> Id {
        Ulid::generate().into()
    }

    /// The result of `make`, computed once for each `input` in this call. Use it for parsing.
    pub fn memoized<T: Any + Send + Sync>(
        &self,
        input: impl Hash,
        make: impl FnOnce() -> Result<T, Refusal>,
    ) -> Result<Arc<T>, Refusal> {
        self.memo.get_or_make(input, make)
    }

    /// Checks and applies one change. A refusal must end the command.
    pub fn apply(&mut self, document: DocumentId, change: Change) -> Result<(), Refusal> {
        if self.rights.proposes && matches!(change, Change::Drop { version } if version != Version::Draft) {
            self.warn("It stays online until the proposal is accepted and the deletion is published.");
            return Ok(());
        }
        self.checked.apply(change.on(document))
    }

    pub fn apply_all(&mut self, operations: impl IntoIterator<Item = TreeOperation>) -> Result<(), Refusal> {
        operations.into_iter().try_for_each(|operation| self.checked.apply(operation))
    }

    /// Applies the outcome of a merge with the current drafts.
    pub(crate) fn apply_merged(&mut self, operations: Vec<TreeOperation>) -> Result<(), Refusal> {
        let first = self.operations().len();
        // Each operation is looked up in these ranges, so a revert of thousands of documents must not make thousands.
        let start = self.notes.merged.pop_if(|last| last.end == first).map_or(first, |last| last.start);
        self.notes.merged.push(start..first + operations.len());
        self.apply_all(operations)
    }

    /// Starts a draft, and yields its id and its root's.
    pub fn create(&mut self, kind: DocumentKind, properties: Properties) -> Result<(DocumentId, NodeId), Refusal> {
        let (id, root) = (self.new_id(), self.new_node_id());
        self.apply(id, Change::Create { kind, root, properties })?;
        Ok((id, root))
    }

    /// Drops every version of a document.
    pub fn delete(&mut self, id: DocumentId) -> Result<(), Refusal> {
        crate::scheduling::cancel(self, id)?;
        let site = self.site().clone();
        let mut versions =
            [Version::Live, Version::Draft].into_iter().filter(|version| site.get(id, *version).is_some());
        versions.try_for_each(|version| self.apply(id, Change::Drop { version }))
    }

    /// Sets one property, or with `None` removes it. An equal value adds no operation, and a long text adds splices.
    pub fn set(&mut self, node: NodeId, key: &str, value: Option<Value>) -> Result<(), Refusal> {
        self.edit_properties(node, |properties| properties.put(key, value))
    }

    /// Lets `edit` change a copy of a node's properties, and applies the difference.
    pub fn edit_properties(&mut self, node: NodeId, edit: impl FnOnce(&mut Properties)) -> Result<(), Refusal> {
        let (document, current) = self.locate(node)?;
        let mut properties = current.to_new().properties;
        edit(&mut properties);
        diff_properties(current, &properties).into_iter().try_for_each(|change| self.apply(document, change))
    }

    /// Makes a draft equal `target`, which the caller stated in full, as when it writes back HTML that it read.
    pub fn rewrite(&mut self, target: &Document) -> Result<(), Refusal> {
        let operations = diff(self.site().draft(target.id()), Some(target));
        self.notes.rewritten.extend(operations.iter().filter_map(|operation| match &operation.change {
            Change::Insert { slot, .. } => Some(slot.parent),
            _ => None,
        }));
        self.apply_all(operations)
    }

    /// Lets the draft take back the values of `old`, its earlier self, even those that its fields no longer offer.
    pub(crate) fn revive(&mut self, old: &Arc<Document>) {
        self.checked.allow_values_of(old.clone());
    }

    /// Tells the caller that something was dropped or is doubtful.
    pub fn warn(&mut self, warning: impl Into<String>) {
        if self.notes.warnings.len() < LISTED_WARNINGS {
            self.notes.warnings.push(warning.into());
        } else {
            self.notes.unlisted_warnings += 1;
        }
    }

    /// The warnings so far, which the result then lacks.
    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        let unlisted = std::mem::take(&mut self.notes.unlisted_warnings);
        let more = (unlisted > 0).then(|| format!("…and {unlisted} more warnings."));
        self.notes.warnings.drain(..).chain(more).collect()
    }

    /// Ends a command that has itself made sure that it overwrites no one's work, with one summary for all that it did.
    pub(crate) fn conclude_as_merged(&mut self, summary: String) {
        self.notes.merged.clear();
        self.notes.merged.push(0..self.operations().len());
        self.notes.rewritten.clear();
        self.summarize_all(summary);
    }

    /// One line for the history, in place of those so far.
    pub fn summarize_all(&mut self, summary: impl Into<String>) {
        self.notes.summaries = vec![summary.into()];
    }

    /// Records that the result shows these draft nodes whole, which counts for the caller's later calls.
    pub fn show(&mut self, shown: Vec<Shown>) {
        self.notes.shown.extend(shown);
    }

    /// One line for the history, such as "Changed the heading on Home".
    pub fn summarize(&mut self, summary: impl Into<String>) {
        self.notes.summaries.push(summary.into());
    }

    /// Names the events that this one reverts, accepts or carries out.
    pub fn caused_by(&mut self, events: impl IntoIterator<Item = Seq>) {
        self.notes.cause.extend(events);
    }

    pub(crate) fn change_proposal(&mut self, change: ProposalChange) {
        self.notes.proposals.push(change);
    }

    /// Whether an earlier call of the same batch accepted or rejected the proposal.
    pub(crate) fn has_decided_proposal(&self, id: ProposalId) -> bool {
        self.notes.proposals.iter().any(|change| change.id() == id && !matches!(change, ProposalChange::Submit { .. }))
    }

    pub(crate) fn name_snapshot(&mut self, name: &str) {
        self.notes.snapshots.push(name.into());
    }

    pub(crate) fn change_access(&mut self, kind: EventType, change: AccessChange) {
        self.set_event_type(kind);
        self.notes.access.push(change);
    }

    pub(crate) fn set_event_type(&mut self, kind: EventType) {
        self.notes.kind = Some(kind);
    }

    /// Stores a secret in the event's transaction, outside the log.
    pub(crate) fn keep_secret(&mut self, secret: Secret) {
        self.notes.secrets.push(secret);
    }

    pub(crate) fn into_parts(self) -> (Checked, Notes) {
        (self.checked, self.notes)
    }

    fn locate(&self, id: NodeId) -> Result<(DocumentId, &Node), Refusal> {
        let draft = self.site().owner(id).and_then(|document| self.site().draft(document));
        let located = draft.and_then(|draft| Some((draft.id(), draft.node(id)?)));
        located.ok_or_else(|| daybook_domain::StructureError::NoNode(id).into())
    }
}
