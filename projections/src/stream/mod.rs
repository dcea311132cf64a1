//! The live stream: each change as a frame, filtered by what its subscriber may read now.
//!
//! A subscription is a position in the log, not a queue. Writers never wait for one, and one that falls behind costs
//! no memory: it reads on from the log when it is asked again.

mod frame;
mod recent;
mod replay;

use std::sync::Arc;

use daybook_domain::{Actor, Capabilities, Refusal, Seq, SignInId, State};
use daybook_store::{Commit, EventFilter, Log, check_seq};
use jiff::Timestamp;
use tokio::sync::watch;

pub use self::frame::{DocumentChange, Frame, VersionChange};
use self::{recent::RecentFrames, replay::Replay};

/// One read stops after the frame that takes it past this.
const READ_BYTES: usize = 1 << 20;

/// Cloning it is cheap, and clones share their frames.
#[derive(Clone)]
pub struct Stream {
    log: Arc<Log>,
    recent: Arc<RecentFrames>,
}

impl Stream {
    pub fn new(log: Arc<Log>) -> Stream {
        Stream { log, recent: Arc::default() }
    }

    /// Follows the changes after event `after`, as `reader` may see them.
    pub fn subscribe(&self, reader: Actor, after: Seq) -> Result<Subscription, Refusal> {
        check_seq(&self.log.state(), after)?;
        Ok(Subscription {
            stream: self.clone(),
            effects: self.log.watch_effects(),
            reader,
            sign_in: None,
            after,
            replay: None,
        })
    }
}

pub struct Subscription {
    stream: Stream,
    effects: watch::Receiver<Seq>,
    reader: Actor,
    sign_in: Option<SignInId>,
    after: Seq,
    replay: Option<Box<Replay>>,
}

/// Frames on their way to the subscriber, and the event up to which they are complete.
struct Batch {
    frames: Vec<Frame>,
    bytes: usize,
    until: Seq,
}

impl Batch {
    /// Returns whether there is room for more.
    fn add(&mut self, seq: Seq, frame: Option<Frame>) -> bool {
        self.bytes += frame.as_ref().map_or(0, Frame::bytes);
        self.frames.extend(frame);
        let has_room = self.bytes < READ_BYTES;
        self.until = if has_room { self.until.max(seq) } else { seq };
        has_room
    }
}

impl Subscription {
    /// Makes it end with the reader's sign-in.
    pub fn during(self, sign_in: Option<SignInId>) -> Subscription {
        Subscription { sign_in, ..self }
    }

    /// Where a later subscription has to start to miss nothing and repeat nothing.
    pub fn position(&self) -> Seq {
        self.after
    }

    /// Waits for one or more frames. Like [`Subscription::read`], it can be cancelled without losing any.
    pub async fn next(&mut self) -> Result<Vec<Frame>, Refusal> {
        loop {
            self.changed().await;
            let frames = self.read().await?;
            if !frames.is_empty() {
                return Ok(frames);
            }
        }
    }

    /// Waits until the log has a change that was not read yet, which may be one that the reader cannot see.
    pub async fn changed(&mut self) {
        // The log holds the sender, so this cannot fail.
        _ = self.effects.wait_for(|last| *last > self.after).await;
    }

    /// The next frames, or none if there are none yet. It is refused once the reader has lost its access.
    pub async fn read(&mut self) -> Result<Vec<Frame>, Refusal> {
        let log = &self.stream.log;
        let mut batch = Batch { frames: Vec::new(), bytes: 0, until: log.state().seq };
        let commits = log.commits_after(self.after);
        // Taken last, so that no frame is newer than the rights that it is filtered by.
        let now = log.state();
        let capabilities = now.access.rights(self.reader, Timestamp::now())?.capabilities;
        now.access.check_sign_in(self.reader, self.sign_in)?;
        let replay = self.replay.take();
        match commits {
            Some(commits) => self.read_recent(&commits, capabilities, &now, &mut batch).await?,
            // Boxed, because every idle subscriber would otherwise carry this future's size.
            None => self.replay = Some(Box::pin(self.read_past(replay, capabilities, &now, &mut batch)).await?),
        }
        self.after = batch.until;
        Ok(batch.frames)
    }

    async fn read_recent(
        &self,
        commits: &[Arc<Commit>],
        capabilities: Capabilities,
        now: &Arc<State>,
        batch: &mut Batch,
    ) -> Result<(), Refusal> {
        for commit in commits {
            if !batch.add(commit.event.envelope.seq, self.stream.recent.of(commit, capabilities, now).await?) {
                break;
            }
        }
        Ok(())
    }

    async fn read_past(
        &self,
        replay: Option<Box<Replay>>,
        capabilities: Capabilities,
        now: &State,
        batch: &mut Batch,
    ) -> Result<Box<Replay>, Refusal> {
        let (log, mut replay) = (&self.stream.log, replay.unwrap_or_default());
        let mut events = log.events(EventFilter {
            after: self.after,
            until: Some(now.seq),
            only_effects: true,
            ..Default::default()
        });
        while let Some(event) = events.next().await? {
            if !batch.add(event.envelope.seq, replay.frame_of(log, &event, capabilities, now).await?) {
                break;
            }
            tokio::task::coop::consume_budget().await;
        }
        Ok(replay)
    }
}
