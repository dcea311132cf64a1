//! One follower: a subscription to the stream that goes on where it last was, in any process.

use std::{collections::VecDeque, sync::Arc};

use daybook_domain::{Capabilities, Refusal, Seq};
use daybook_projections::stream::{Frame, Subscription};
use daybook_store::Cursor;
use jiff::Timestamp;

use super::{Following, Tenure};
use crate::Catalog;

pub struct Follower {
    pub catalog: Catalog,
    pub following: Following,
    pub(crate) tenure: Arc<Tenure>,
    /// Includes the frame that was handed out last. The tenure learns of that only once it is finished.
    cursor: Cursor,
    subscription: Subscription,
    waiting: VecDeque<Frame>,
    /// The reader's capabilities and the last erasure, as they were when `waiting` was read.
    read_under: Option<(Capabilities, Seq)>,
}

impl Follower {
    pub(super) async fn start(catalog: Catalog, tenure: Arc<Tenure>, following: Following) -> Result<Self, Refusal> {
        let mut cursor = tenure.cursor(&following.name).await?;
        cursor.position = cursor.position.max(following.since).min(catalog.writer().fresh_state().await?.seq);
        let subscription = catalog.services.stream.subscribe(following.reader, cursor.position)?;
        Ok(Follower { catalog, following, tenure, cursor, subscription, waiting: VecDeque::new(), read_under: None })
    }

    /// Waits for the next frame, and counts the one before as finished. It can be cancelled without losing any.
    /// It is refused once the reader has lost its access.
    pub async fn next(&mut self) -> Result<Frame, Refusal> {
        loop {
            self.still_leads().await;
            self.forget_outdated()?;
            if self.waiting.is_empty() {
                self.cursor.position = self.subscription.position();
            }
            self.tenure.update(&self.following.name, &self.cursor);
            if let Some(frame) = self.waiting.pop_front() {
                self.cursor.position = frame.seq;
                return Ok(frame);
            }
            self.subscription.changed().await;
            self.read_under = Some(self.circumstances()?);
            self.waiting = self.subscription.read().await?.into();
        }
    }

    /// To await before work that does not come from [`Follower::next`], since another node may be doing it by now.
    pub async fn still_leads(&self) {
        self.tenure.still_holds().await;
    }

    /// Counts the last frame as finished and writes the cursor now, for work that should not be repeated if the
    /// process dies within the next second.
    pub async fn save(&mut self) -> Result<(), Refusal> {
        self.tenure.update(&self.following.name, &self.cursor);
        self.tenure.save().await
    }

    /// What was last given to [`Follower::save_note`], in any process. At first it is empty.
    pub fn note(&self) -> &str {
        &self.cursor.note
    }

    /// Like [`Follower::save`], and keeps a few bytes, such as when a schedule last fired. Erasure does not reach them.
    pub async fn save_note(&mut self, note: String) -> Result<(), Refusal> {
        self.cursor.note = note;
        self.save().await
    }

    /// Frames can wait for long, and must not show what has been erased or closed to the reader meanwhile.
    fn forget_outdated(&mut self) -> Result<(), Refusal> {
        if !self.waiting.is_empty() && self.read_under != Some(self.circumstances()?) {
            self.subscription = self.catalog.services.stream.subscribe(self.following.reader, self.cursor.position)?;
            self.waiting.clear();
        }
        Ok(())
    }

    fn circumstances(&self) -> Result<(Capabilities, Seq), Refusal> {
        let state = self.catalog.log().state();
        Ok((state.access.rights(self.following.reader, Timestamp::now())?.capabilities, state.last_erasure))
    }
}
