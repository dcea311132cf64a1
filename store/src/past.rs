//! Documents as they were. The cost is that of one document's history, never the whole log's.

use std::collections::BTreeSet;

use daybook_domain::{
    Document, DocumentId, DocumentKind, Refusal, ReplayError, Seq, Site, State, Version, Versions,
    apply_tree_operation, event::Event,
};

use crate::{EventFilter, Log, StoreError};

impl Log {
    /// The versions of a document right after event `seq`, or `None` if it did not exist then.
    pub async fn document_at(&self, id: DocumentId, seq: Seq) -> Result<Option<Versions>, StoreError> {
        if let Some(site) = self.recent_site_at(seq) {
            return Ok(site.versions(id).cloned());
        }
        let state = self.state();
        if let Some(unchanged) = state.site.versions(id).filter(|now| seq <= state.seq && now.changed().seq <= seq) {
            return Ok(Some(unchanged.clone()));
        }
        let mut site = Site::default();
        self.replay_document(&mut site, id, seq).await?;
        Ok(site.versions(id).cloned())
    }

    /// The site right after event `seq`, made from `state` by replaying only the documents that changed since. With
    /// `focus`, other pages and entries are left as they are now, so the cost is that of one document's history.
    pub async fn site_at(&self, state: &State, seq: Seq, focus: Option<DocumentId>) -> Result<Site, Refusal> {
        check_seq(state, seq)?;
        if let Some(site) = self.recent_site_at(seq) {
            return Ok(site);
        }
        let changed = match focus {
            Some(id) => {
                let shared = DocumentKind::ALL.into_iter().filter(|kind| kind.is_shared());
                shared.flat_map(|kind| state.site.of_kind(Version::Draft, kind)).map(Document::id).chain([id]).collect()
            }
            None => self.documents_changed(seq, state.seq).await?,
        };
        let mut documents = Vec::new();
        for id in changed {
            documents.push((id, self.document_at(id, seq).await?));
        }
        Ok(state.site.fork_with(documents))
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

    /// Applies a document's events up to `seq` to a site that does not hold it yet.
    pub async fn replay_document(&self, site: &mut Site, id: DocumentId, seq: Seq) -> Result<(), StoreError> {
        let mut events = self.events(EventFilter { document: Some(id), until: Some(seq), ..Default::default() });
        while let Some(event) = events.next().await? {
            apply_to_document(site, &event, id)?;
        }
        Ok(())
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

/// Applies those of an event's operations that are for one document.
pub(crate) fn apply_to_document(site: &mut Site, event: &Event, id: DocumentId) -> Result<(), ReplayError> {
    let stamp = event.envelope.stamp();
    let mut operations = event.payload.operations.iter().filter(|operation| operation.document == id);
    operations
        .try_for_each(|operation| apply_tree_operation(site, operation, &stamp))
        .map_err(|error| ReplayError::Structure(stamp.seq, error))
}

/// Refuses a seq that the log has not reached.
pub fn check_seq(state: &State, seq: Seq) -> Result<(), Refusal> {
    if seq <= state.seq {
        return Ok(());
    }
    Err(Refusal::not_found(format!("There is no event {seq}: the log ends at {}.", state.seq))
        .hint("history_list shows the events."))
}
