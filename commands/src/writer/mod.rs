//! The one writer. Every event of this process goes through its queue, and waiting calls share one transaction.
//!
//! A caller gets its answer only after the commit. One that hangs up does not cancel it.

mod clock;
mod decide;
mod erase;
mod events;
mod task;

use std::{collections::BTreeSet, sync::Arc};

use daybook_domain::{
    Actor, Capabilities, ConnectorId, Document, DocumentId, Refusal, RunId, Seq, SiteUrl, State, Text, Version,
    activity::Shown,
    event::{CallPart, EventType},
    is_prose, merge,
};
use daybook_store::{Appender, Digest, Location, Log, Rewriting, StoreError};
use serde_json::{Map, Value as Json};
use tokio::sync::{mpsc, oneshot, watch};

use crate::{Decision, Memo};

pub use clock::event_time;
pub use decide::admit;
pub use erase::Erase;

/// Callers past this many wait before they are queued.
const QUEUE: usize = 4_096;

/// A tool's result.
pub type JsonObject = Map<String, Json>;
pub type Decide = dyn Fn(&mut Decision<'_>) -> Result<JsonObject, Refusal> + Send + Sync;

/// Who called what, as the log records it.
#[derive(Clone, Debug)]
pub struct Call {
    pub actor: Actor,
    pub tool: Option<Text>,
    pub client: Option<Text>,
    pub arguments: Option<String>,
    /// A run of the caller's choosing, in place of the actor's current one.
    pub run: Option<RunId>,
    pub part: Option<CallPart>,
    pub via_plugin: Option<ViaPlugin>,
}

impl Call {
    pub fn by(actor: Actor) -> Call {
        Call { actor, tool: None, client: None, arguments: None, run: None, part: None, via_plugin: None }
    }
}

#[derive(Clone, Debug)]
pub struct Idempotency {
    key: String,
    request: String,
}

impl Idempotency {
    /// `request` is whatever must be the same for a repeated key to be a repeated call.
    pub fn new(actor: Actor, key: &str, request: &[u8]) -> Idempotency {
        let mut key = Digest::of_parts(&[format!("{actor:?}").as_bytes(), key.as_bytes()]).to_string();
        key.truncate(32);
        Idempotency { request: Digest::of_parts(&[key.as_bytes(), request]).to_string(), key }
    }

    pub fn key(&self) -> &str {
        &self.key
    }
}

/// What is different about a call that a plugin's code makes, in its own name or for the caller of its tool.
#[derive(Clone, Copy, Debug)]
pub struct ViaPlugin {
    pub plugin: ConnectorId,
    /// The plugin's capabilities. The call has no others, whoever its actor is.
    pub ceiling: Capabilities,
    /// The plugin acts on the site as it was at this event, so it overwrites nothing unseen up to there.
    pub seen_until: Seq,
    /// For the envelope.
    pub hops: u8,
    /// The actor is the caller of the plugin's tool, who does not see what the plugin reads.
    pub is_for_caller: bool,
}

#[derive(Clone)]
pub struct Command {
    pub call: Call,
    pub decide: Arc<Decide>,
    pub memo: Arc<Memo>,
    pub base_seq: Option<Seq>,
    /// The caller's own events after `base_seq` that the command builds on. What others did meanwhile stays unseen.
    pub own_seqs: BTreeSet<Seq>,
    pub idempotency: Option<Idempotency>,
    pub dry_run: bool,
    /// It may take milliseconds, so other tasks are moved off its thread.
    pub heavy: bool,
}

impl Command {
    pub fn new(
        call: Call,
        decide: impl Fn(&mut Decision<'_>) -> Result<JsonObject, Refusal> + Send + Sync + 'static,
    ) -> Command {
        let decide = Arc::new(decide);
        Command {
            call,
            decide,
            memo: Arc::default(),
            base_seq: None,
            own_seqs: BTreeSet::new(),
            idempotency: None,
            dry_run: false,
            heavy: false,
        }
    }
}

/// Drafts as they were at a command's `baseSeq`.
type BaseDrafts = Vec<(DocumentId, Option<Arc<Document>>)>;

enum Work {
    Command(Command, BaseDrafts),
    /// A connector's call that ended outside the writer: a read, or a refusal.
    Ended(Call, Result<Vec<Shown>, Refusal>),
    Count {
        kind: EventType,
        about: Option<Actor>,
        summary: String,
        count: u64,
    },
}

enum Answer {
    Done(JsonObject),
    /// These drafts changed after the command's base, and the writer does not read history.
    NeedsBase(Vec<DocumentId>),
}

impl Answer {
    fn nothing() -> Answer {
        Answer::Done(JsonObject::new())
    }
}

type Reply = oneshot::Sender<Result<Answer, Refusal>>;

enum Message {
    Work(Box<Work>, Reply),
    CatchUp(Seq, Reply),
    Erase(Box<(Erase, Result<Rewriting, Refusal>)>, Reply),
    Close(oneshot::Sender<()>),
}

#[derive(Clone)]
pub struct Writer {
    log: Arc<Log>,
    url: SiteUrl,
    queue: mpsc::Sender<Message>,
    failure: watch::Receiver<Option<String>>,
    /// One erasure at a time, since each outdates what the other has found.
    erasing: Arc<tokio::sync::Mutex<()>>,
}

impl Writer {
    /// Opens the log and starts following it.
    pub async fn open(location: &Location, url: SiteUrl) -> Result<Writer, StoreError> {
        let appender = Appender::open(location).await?;
        let log = appender.log().clone();
        let (queue, messages) = mpsc::channel(QUEUE);
        let (report_failure, failure) = watch::channel(None);
        tokio::spawn(task::run(appender, url.clone(), messages, report_failure));
        Ok(Writer { log, url, queue, failure, erasing: Arc::default() })
    }

    pub fn log(&self) -> &Arc<Log> {
        &self.log
    }

    pub fn url(&self) -> &SiteUrl {
        &self.url
    }

    /// The state with everything that any process had committed when this call began.
    pub async fn fresh_state(&self) -> Result<Arc<State>, Refusal> {
        let last = self.log.last_seq().await?;
        if self.log.state().seq < last {
            self.ask(|reply| Message::CatchUp(last, reply)).await?;
        }
        Ok(self.log.state())
    }

    /// Decides, checks and commits a command. The result has `seq`, and `warnings` if there are any.
    pub async fn execute(&self, command: Command) -> Result<JsonObject, Refusal> {
        let mut base = BaseDrafts::new();
        loop {
            match self.submit(Work::Command(command.clone(), base.clone())).await? {
                Answer::Done(result) => return Ok(result),
                Answer::NeedsBase(documents) => {
                    for id in documents {
                        base.push((id, self.draft_as_seen(id, &command).await?));
                    }
                }
            }
        }
    }

    /// The draft at the command's base, with the caller's own later changes carried over to it.
    async fn draft_as_seen(&self, id: DocumentId, command: &Command) -> Result<Option<Arc<Document>>, StoreError> {
        let base = command.base_seq.unwrap_or_default();
        let then = self.log.document_at(id, base).await?;
        let mut seen = then.and_then(|then| then.shared(Version::Draft).cloned());
        let own = command.own_seqs.iter().copied().filter(|seq| *seq > base).collect();
        let state = self.log.state();
        for (seq, [before, after]) in self.log.drafts_around(id, &own).await? {
            // A command that changed nothing answers with the seq of someone else's event.
            let stamp = after.as_ref().map(|after| after.changed());
            if !stamp.is_some_and(|stamp| stamp.seq == seq && stamp.actor == command.call.actor) {
                continue;
            }
            let is_prose = |document: &_, node: &_, key: &_| is_prose(&state.site, document, node, key);
            // A change that cannot be carried over stays unseen, which at worst is a conflict.
            if let Ok(carried) = merge(before.as_deref(), seen.as_deref(), after.as_deref(), &is_prose) {
                seen = carried.map(Arc::new);
            }
        }
        Ok(seen)
    }

    /// Removes something from the whole log. Other writes, on every node, wait only while it is written.
    pub async fn erase(&self, erase: Erase) -> Result<JsonObject, Refusal> {
        let _alone = self.erasing.lock().await;
        let rewriting = Rewriting::of(&self.log, erase.target.clone()).await;
        match self.ask(|reply| Message::Erase(Box::new((erase, rewriting)), reply)).await? {
            Answer::Done(result) => Ok(result),
            Answer::NeedsBase(_) => Ok(JsonObject::new()),
        }
    }

    /// Logs a connector's read or refused call. It fails if the connector has meanwhile lost the right to call.
    pub async fn record(&self, call: Call, outcome: Result<Vec<Shown>, Refusal>) -> Result<(), Refusal> {
        self.submit(Work::Ended(call, outcome)).await.map(drop)
    }

    /// Logs how often something happened that is too cheap for a stranger to cause to be worth an event each.
    pub async fn count(
        &self,
        kind: EventType,
        about: Option<Actor>,
        summary: String,
        count: u64,
    ) -> Result<(), Refusal> {
        self.submit(Work::Count { kind, about, summary, count }).await.map(drop)
    }

    /// Resolves, with the reason, if the log turns out to be one that this process cannot follow.
    pub async fn failed(&self) -> String {
        match self.failure.clone().wait_for(Option::is_some).await.map(|reason| reason.clone()) {
            Ok(reason) => reason.unwrap_or_default(),
            Err(_) => std::future::pending().await,
        }
    }

    /// Finishes what is queued, saves the state cache and closes the database.
    pub async fn close(&self) {
        let (done, closed) = oneshot::channel();
        if self.queue.send(Message::Close(done)).await.is_ok() {
            _ = closed.await;
        }
    }

    async fn submit(&self, work: Work) -> Result<Answer, Refusal> {
        self.ask(|reply| Message::Work(Box::new(work), reply)).await
    }

    async fn ask(&self, message: impl FnOnce(Reply) -> Message) -> Result<Answer, Refusal> {
        let stopping = || Refusal::unavailable("Daybook is stopping. Nothing was saved.");
        let (reply, answer) = oneshot::channel();
        self.queue.send(message(reply)).await.map_err(|_| stopping())?;
        answer.await.map_err(|_| stopping())?
    }
}

/// Runs work that may take milliseconds without holding up the other tasks of this thread.
pub fn off_the_fast_path<T>(work: impl FnOnce() -> T) -> T {
    use tokio::runtime::{Handle, RuntimeFlavor};
    if Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread {
        tokio::task::block_in_place(work)
    } else {
        work()
    }
}
