//! Frames for a subscriber that is further behind than the commits in memory reach, made again from the log.

use daybook_domain::{
    Capabilities, Document, DocumentId, ReplayError, Seq, Site, State, TreeOperation, Versions, apply_tree_operation,
    event::Event,
};
use daybook_store::{Log, StoreError};
use rustc_hash::FxHashMap;

use super::frame::{Frame, FrameBuilder};

/// Past this, documents are forgotten, and replayed again if a later event needs them.
const KEPT_NODES: usize = 100_000;
/// The documents of one event tend to share earlier ones too, such as their import.
const FETCHED_TOGETHER: usize = 256;

/// The documents that later events will change, as they were at the subscriber's position.
#[derive(Default)]
pub(super) struct Replay {
    documents: FxHashMap<DocumentId, Versions>,
    nodes: usize,
    last_erasure: Seq,
}

impl Replay {
    /// Takes every event that has an effect, in order.
    pub async fn frame_of(
        &mut self,
        log: &Log,
        event: &Event,
        capabilities: Capabilities,
        now: &State,
    ) -> Result<Option<Frame>, StoreError> {
        if self.last_erasure != now.last_erasure {
            *self = Replay { last_erasure: now.last_erasure, ..Default::default() };
        }
        let (seq, stamp) = (event.envelope.seq, event.envelope.stamp());
        let mut operations: FxHashMap<DocumentId, Vec<&TreeOperation>> = FxHashMap::default();
        for operation in &event.payload.operations {
            operations.entry(operation.document).or_default().push(operation);
        }
        let mut frame = FrameBuilder::new(capabilities);
        let (ids, mut fetched) = (&event.envelope.documents, Vec::new().into_iter());
        for (at, &id) in ids.iter().enumerate() {
            if fetched.as_slice().is_empty() {
                let next = &ids[at..ids.len().min(at + FETCHED_TOGETHER)];
                fetched = self.take_or_fetch(log, next, seq.previous()).await?.into_iter();
            }
            let before = fetched.next().flatten();
            let mut site = Site::default().fork_with([(id, before.clone())]);
            for operation in operations.remove(&id).unwrap_or_default() {
                apply_tree_operation(&mut site, operation, &stamp)
                    .map_err(|error| ReplayError::Structure(seq, error))?;
            }
            match event.payload.erased.is_empty() {
                true => frame.add(before.as_ref(), site.versions(id)),
                false => frame.add_erased(site.versions(id)),
            }
            let changes_again = now.site.versions(id).is_none_or(|versions| versions.changed().seq > seq);
            if let Some(after) = site.versions(id).filter(|_| changes_again) {
                self.keep(id, after.clone());
            }
        }
        Ok(frame.finish(event, &now.access))
    }

    async fn take_or_fetch(
        &mut self,
        log: &Log,
        ids: &[DocumentId],
        seq: Seq,
    ) -> Result<Vec<Option<Versions>>, StoreError> {
        let missing: Vec<DocumentId> = ids.iter().copied().filter(|id| !self.documents.contains_key(id)).collect();
        let then = log.documents_at(missing, seq).await?;
        Ok(ids.iter().map(|id| self.take(*id).or_else(|| then.versions(*id).cloned())).collect())
    }

    fn take(&mut self, id: DocumentId) -> Option<Versions> {
        self.documents.remove(&id).inspect(|versions| self.nodes -= size(versions))
    }

    fn keep(&mut self, id: DocumentId, versions: Versions) {
        self.nodes += size(&versions);
        while self.nodes > KEPT_NODES
            && let Some(&other) = self.documents.keys().next()
        {
            self.take(other);
        }
        self.documents.insert(id, versions);
    }
}

fn size(versions: &Versions) -> usize {
    versions.any().map_or(0, Document::len)
}
