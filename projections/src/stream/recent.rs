//! The frames of the latest commits. Each is made once for each set of capabilities, however many subscribers want it.

use std::{collections::VecDeque, sync::Arc};

use daybook_domain::{Capabilities, Document, Refusal, Seq, State};
use daybook_store::Commit;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::frame::{Frame, FrameBuilder};

const KEPT_FRAMES: usize = 256;
const KEPT_BYTES: usize = 4 << 20;
/// A frame about documents with more nodes than this may take milliseconds, so it is made on another thread.
const QUICK_NODES: usize = 5_000;

type Slot = Arc<OnceCell<Option<Frame>>>;

#[derive(Default)]
pub(super) struct RecentFrames(Mutex<VecDeque<((Seq, Capabilities), Slot)>>);

impl RecentFrames {
    pub async fn of(
        &self,
        commit: &Arc<Commit>,
        capabilities: Capabilities,
        now: &Arc<State>,
    ) -> Result<Option<Frame>, Refusal> {
        let make = async || {
            let (is_quick, commit, now) = (nodes_touched(commit) <= QUICK_NODES, commit.clone(), now.clone());
            let make = move || frame_of(&commit, capabilities, &now);
            if is_quick { Ok(make()) } else { tokio::task::spawn_blocking(make).await }
        };
        let slot = self.slot((commit.event.envelope.seq, capabilities), now.last_erasure);
        slot.get_or_try_init(make).await.cloned().map_err(|_| Refusal::unavailable("The stream was interrupted."))
    }

    fn slot(&self, key: (Seq, Capabilities), last_erasure: Seq) -> Slot {
        let mut slots = self.0.lock();
        if let Some((_, slot)) = slots.iter().find(|(known, _)| *known == key) {
            return slot.clone();
        }
        slots.retain(|((seq, _), _)| *seq > last_erasure);
        let mut bytes = 0;
        let fits = |(_, slot): &&(_, Slot)| {
            bytes += slot.get().and_then(Option::as_ref).map_or(0, Frame::bytes);
            bytes <= KEPT_BYTES
        };
        // The newest stays whatever its size, because other subscribers are about to ask for it.
        let kept = slots.iter().take(KEPT_FRAMES).take_while(fits).count().max(1);
        slots.truncate(kept);
        let slot = Slot::default();
        slots.push_front((key, slot.clone()));
        slot
    }
}

fn frame_of(Commit { event, before, after, .. }: &Commit, capabilities: Capabilities, now: &State) -> Option<Frame> {
    let mut frame = FrameBuilder::new(capabilities);
    event.envelope.documents.iter().for_each(|id| frame.add(before.versions(*id), after.versions(*id)));
    frame.finish(event, &now.access)
}

fn nodes_touched(Commit { event, before, after, .. }: &Commit) -> usize {
    event
        .envelope
        .documents
        .iter()
        .flat_map(|id| [before.draft(*id), after.draft(*id)])
        .flatten()
        .map(Document::len)
        .sum()
}
