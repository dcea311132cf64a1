//! Documents as they were. The cost is that of one document's history, never the whole log's.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use daybook_domain::{
    Change, Document, DocumentId, DocumentKind, Refusal, ReplayError, Seq, Site, State, Value, Version, Versions,
    apply_tree_operation, event::Event, proposals::Proposal,
};

use crate::{EventFilter, Log, StoreError};

/// A draft right before and right after an event.
type Around = [Option<Arc<Document>>; 2];

impl Log {
    /// The versions of a document right after event `seq`, or `None` if it did not exist then.
    pub async fn document_at(&self, id: DocumentId, seq: Seq) -> Result<Option<Versions>, StoreError> {
        Ok(self.documents_at([id], seq).await?.versions(id).cloned())
    }

    /// The same for several, as a site that need hold no others. An event that many of them share is read once.
    pub async fn documents_at(&self, ids: impl IntoIterator<Item = DocumentId>, seq: Seq) -> Result<Site, StoreError> {
        if let Some(site) = self.recent_site_at(seq) {
            return Ok(site);
        }
        let state = self.state();
        let unchanged = |id| state.site.versions(id).filter(|now| seq <= state.seq && now.changed().seq <= seq);
        let (kept, replayed): (BTreeSet<_>, BTreeSet<_>) = ids.into_iter().partition(|id| unchanged(*id).is_some());
        let mut site = Site::default().fork_with(kept.into_iter().map(|id| (id, unchanged(id).cloned())));
        let mut events = self.events_of(&replayed, seq).await?;
        while let Some(event) = events.next().await? {
            apply_to(&mut site, &event, |id| replayed.contains(&id))?;
        }
        Ok(site)
    }

    /// The site right after event `seq`, made from `state` by replaying only the documents that changed since. With
    /// `focus`, only that document, those that it refers to and the shared ones are as they were, which costs far less.
    pub async fn site_at(&self, state: &State, seq: Seq, focus: Option<DocumentId>) -> Result<Site, Refusal> {
        check_seq(state, seq)?;
        let key = (seq, state.last_erasure);
        if let Some(site) = self.recent_site_at(seq).or_else(|| self.past_sites.get(key)) {
            return Ok(site);
        }
        let mut documents = Vec::new();
        let changed = match focus {
            Some(id) => {
                let then = self.document_at(id, seq).await?;
                let versions = then.iter().flat_map(|then| Version::ALL.into_iter().filter_map(|v| then.get(v)));
                let shared = DocumentKind::ALL.into_iter().filter(|kind| kind.is_shared());
                let shared = shared.flat_map(|kind| state.site.of_kind(Version::Draft, kind)).map(Document::id);
                let translations = state.site.translations(Version::Draft, id);
                let needed = versions.flat_map(referenced_documents).chain(shared).chain(translations).collect();
                documents.push((id, then));
                needed
            }
            None => self.documents_changed(seq, state.seq).await?,
        };
        let then = self.documents_at(changed.clone(), seq).await?;
        documents.extend(changed.into_iter().map(|id| (id, then.versions(id).cloned())));
        let site = state.site.fork_with(documents);
        if focus.is_none() {
            self.past_sites.keep(key, site.clone());
        }
        Ok(site)
    }

    /// A document's draft right before and right after each of these events, in one pass over its history.
    pub async fn drafts_around(&self, id: DocumentId, seqs: &BTreeSet<Seq>) -> Result<Vec<(Seq, Around)>, StoreError> {
        let around = self.drafts_around_each(&seqs.iter().map(|seq| (*seq, vec![id])).collect()).await?;
        Ok(around.into_iter().map(|((_, seq), drafts)| (seq, drafts)).collect())
    }

    /// The same for the documents that are named for each event, in one pass over all their histories.
    pub async fn drafts_around_each(
        &self,
        wanted: &BTreeMap<Seq, Vec<DocumentId>>,
    ) -> Result<Vec<((DocumentId, Seq), Around)>, StoreError> {
        let wanted_at = |seq| wanted.get(&seq).into_iter().flatten().copied();
        let draft_in = |site: &Site, id| site.versions(id)?.shared(Version::Draft).cloned();
        let mut around = Vec::new();
        let Some((first, last)) = wanted.keys().next().zip(wanted.keys().next_back()) else { return Ok(around) };
        if let Some(commits) = self.commits_after(first.previous()) {
            for commit in commits {
                let (seq, sites) = (commit.event.envelope.seq, [&commit.before, &commit.after]);
                around.extend(wanted_at(seq).map(|id| ((id, seq), sites.map(|site| draft_in(site, id)))));
            }
            return Ok(around);
        }
        let (ids, mut site) = (wanted.values().flatten().copied().collect(), Site::default());
        let mut events = self.events_of(&ids, *last).await?;
        while let Some(event) = events.next().await? {
            let seq = event.envelope.seq;
            let before: Vec<_> = wanted_at(seq).map(|id| (id, draft_in(&site, id))).collect();
            apply_to(&mut site, &event, |id| ids.contains(&id))?;
            around.extend(before.into_iter().map(|(id, before)| ((id, seq), [before, draft_in(&site, id)])));
        }
        Ok(around)
    }

    /// The same for edits of a pending proposal: each document that they changed, as the proposer had it.
    pub async fn proposed_drafts_around(
        &self,
        site: &Site,
        proposal: &Proposal,
        seqs: &BTreeSet<Seq>,
    ) -> Result<Vec<((DocumentId, Seq), Around)>, StoreError> {
        let mut site = site.fork_with_drafts(proposal.documents.iter().map(|(id, known)| (*id, known.fork.clone())));
        let mut events = self.events(EventFilter {
            actor: Some(proposal.proposer()),
            after: proposal.opened.seq.previous(),
            until: Some(seqs.last().copied().unwrap_or_default().min(proposal.last_edit.seq)),
            only_effects: true,
            ..Default::default()
        });
        let mut around = Vec::new();
        while let Some(event) = events.next().await? {
            let (before, stamp) = (site.clone(), event.envelope.stamp());
            for operation in event.payload.all_operations() {
                apply_tree_operation(&mut site, operation, &stamp)
                    .map_err(|error| ReplayError::Structure(stamp.seq, error))?;
            }
            if seqs.contains(&stamp.seq) {
                let drafts = |id| [&before, &site].map(|site| site.versions(id)?.shared(Version::Draft).cloned());
                around.extend(before.changes_to(&site).map(|id| ((id, stamp.seq), drafts(id))));
            }
        }
        Ok(around)
    }

    /// The last seq at which a deleted document still had its draft.
    pub async fn last_seq_with_draft(&self, id: DocumentId) -> Result<Seq, Refusal> {
        let deletion = Change::Drop { version: Version::Draft }.on(id);
        let mut events = self.events(EventFilter { document: Some(id), newest_first: true, ..Default::default() });
        while let Some(event) = events.next().await? {
            if event.payload.operations.contains(&deletion) {
                return Ok(event.envelope.seq.previous());
            }
        }
        Err(Refusal::not_found(format!("There has never been a document {id}.")))
    }

    /// The documents that the events after `after`, up to `until`, changed.
    pub async fn documents_changed(&self, after: Seq, until: Seq) -> Result<BTreeSet<DocumentId>, StoreError> {
        let mut events =
            self.events(EventFilter { after, until: Some(until), only_effects: true, ..Default::default() });
        let mut documents = BTreeSet::new();
        while let Some(stored) = events.next_stored().await? {
            documents.extend(stored.decode_envelope()?.documents);
        }
        Ok(documents)
    }

    /// The whole site right after event `seq`, if that is recent enough to be in memory.
    pub fn recent_site_at(&self, seq: Seq) -> Option<Site> {
        let recent = self.recent.lock();
        let state = self.state();
        let next = recent.commits.partition_point(|commit| commit.event.envelope.seq <= seq);
        (recent.complete_after..=state.seq)
            .contains(&seq)
            .then(|| recent.commits.get(next).map_or(&state.site, |commit| &commit.before).clone())
    }
}

fn referenced_documents(document: &Document) -> Vec<DocumentId> {
    let values = document.nodes().flat_map(|node| node.properties()).map(|property| &property.value);
    values.flat_map(|value| std::iter::once(value).chain(value.as_list())).filter_map(Value::as_reference).collect()
}

/// Applies those of an event's operations that are for the wanted documents.
fn apply_to(site: &mut Site, event: &Event, is_wanted: impl Fn(DocumentId) -> bool) -> Result<(), ReplayError> {
    let stamp = event.envelope.stamp();
    let mut operations = event.payload.operations.iter().filter(|operation| is_wanted(operation.document));
    operations
        .try_for_each(|operation| apply_tree_operation(site, operation, &stamp))
        .map_err(|error| ReplayError::Structure(stamp.seq, error))
}

/// Refuses a seq that the log has not reached.
pub fn check_seq(state: &State, seq: Seq) -> Result<(), Refusal> {
    if seq <= state.seq { Ok(()) } else { Err(no_such_event(state, seq)) }
}

pub(crate) fn no_such_event(state: &State, seq: Seq) -> Refusal {
    Refusal::not_found(format!("There is no event {seq}: the log runs from 1 to {}.", state.seq))
        .hint("history_list shows the events.")
}
