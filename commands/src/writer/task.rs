//! The writer's loop: lock, turn what is waiting into events, commit once, answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use daybook_domain::{
    Actor, Code, Refusal, SiteUrl, State, Text,
    activity::Shown,
    check::touched_documents,
    event::{Envelope, Event, EventType, FORMAT_VERSION, Outcome, Payload},
    excerpt,
};
use daybook_store::{Append, Appender, Receipt, StoreError};
use jiff::Timestamp;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use ulid::Ulid;

use super::{
    Answer, BaseDrafts, Call, Command, JsonObject, Message, Reply, Work, admit,
    decide::{self, Decided, Verdict},
    event_time, off_the_fast_path,
};

const TRANSACTION_CALLS: usize = 512;
const TRANSACTION_BYTES: usize = 8 << 20;
const SUMMARY_CHARS: usize = 160;

pub(super) async fn run(
    mut appender: Appender,
    url: SiteUrl,
    mut messages: mpsc::Receiver<Message>,
    failure: watch::Sender<Option<String>>,
) {
    let (log, behind) = (appender.log().clone(), Notify::new());
    let serve = async {
        loop {
            let mut closing = None;
            let outcome = tokio::select! {
                message = messages.recv() => match message {
                    Some(Message::Work(work, reply)) => {
                        transact(&mut appender, &url, (work, reply), &mut messages, &mut closing).await
                    }
                    Some(Message::CatchUp(seq, reply)) => {
                        let outcome = if log.state().seq < seq { appender.catch_up().await } else { Ok(()) };
                        answer_all(outcome, vec![(reply, Ok(Answer::Done(JsonObject::new())))])
                    }
                    Some(Message::Close(done)) => return Some(done),
                    None => return None,
                },
                () = behind.notified() => answer_all(appender.catch_up().await, Vec::new()),
            };
            if let Err(reason) = outcome {
                failure.send_replace(Some(reason));
            }
            if closing.is_some() {
                return closing;
            }
        }
    };
    let done = tokio::select! {
        done = serve => done,
        () = log.watch_others(&behind) => None,
    };
    drop(messages);
    appender.close().await;
    done.map(|done| done.send(()));
}

async fn transact(
    appender: &mut Appender,
    url: &SiteUrl,
    first: (Box<Work>, Reply),
    messages: &mut mpsc::Receiver<Message>,
    closing: &mut Option<oneshot::Sender<()>>,
) -> Result<(), String> {
    let mut answers = Vec::new();
    let mut append = match appender.begin().await {
        Ok(append) => append,
        Err(error) => return answer_all(Err(error), vec![(first.1, Ok(Answer::Done(JsonObject::new())))]),
    };
    let mut next = Some(Message::Work(first.0, first.1));
    while let Some(message) = next.take() {
        match message {
            Message::Work(work, reply) => answers.push((reply, perform(&mut append, url, *work).await)),
            // Holding the lock, this process is as caught up as can be.
            Message::CatchUp(_, reply) => _ = reply.send(Ok(Answer::Done(JsonObject::new()))),
            Message::Close(done) => *closing = Some(done),
        }
        if answers.len() < TRANSACTION_CALLS && append.bytes() < TRANSACTION_BYTES {
            next = messages.try_recv().ok();
        }
    }
    answer_all(append.commit().await, answers)
}

/// Sends the answers, or the failure in place of each. The error is the reason why the process has to stop.
fn answer_all(outcome: Result<(), StoreError>, answers: Vec<(Reply, Result<Answer, Refusal>)>) -> Result<(), String> {
    let fatal = outcome.as_ref().err().filter(|error| error.is_fatal()).map(ToString::to_string);
    let outcome = outcome.map_err(Refusal::from);
    for (reply, answer) in answers {
        _ = reply.send(outcome.clone().and(answer));
    }
    fatal.map_or(Ok(()), Err)
}

async fn perform(append: &mut Append<'_>, url: &SiteUrl, work: Work) -> Result<Answer, Refusal> {
    let now = event_time(append.state());
    match work {
        Work::Command(command, base) => {
            let receipt = match command.idempotency.as_ref().filter(|_| !command.dry_run) {
                Some(idempotency) => append.receipt(&idempotency.key).await?,
                None => None,
            };
            let heavy = command.heavy;
            let commit = || commit_command(append, url, now, command, &base, receipt);
            if heavy { off_the_fast_path(commit) } else { commit() }
        }
        Work::Ended(call, outcome) => {
            admit(append.state(), call.actor, now)?;
            log_ending(append, now, call, outcome.as_ref().map(|shown| ("", shown.clone())));
            Ok(Answer::Done(JsonObject::new()))
        }
        Work::Count { kind, about, summary, count } => {
            let mut event = new_event(append.state(), now, Call::by(Actor::System));
            (event.envelope.kind, event.envelope.outcome) = (kind, Outcome::Denied);
            event.envelope.connector = about.and_then(Actor::connector);
            (event.payload.summary, event.payload.count) = (summary, Some(count));
            append.push(event, None, Vec::new());
            Ok(Answer::Done(JsonObject::new()))
        }
    }
}

fn commit_command(
    append: &mut Append<'_>,
    url: &SiteUrl,
    now: Timestamp,
    command: Command,
    base: &BaseDrafts,
    receipt: Option<Receipt>,
) -> Result<Answer, Refusal> {
    let rights = admit(append.state(), command.call.actor, now)?;
    if let Some(receipt) = receipt {
        let repeated = repeat(&command, &receipt);
        let ending = repeated.as_ref().map(|_| ("Repeated an earlier call, which was not run again", Vec::new()));
        log_ending(append, now, command.call, ending);
        return repeated.map(Answer::Done);
    }
    // A fault in one command must not take the writer, and every other caller, down with it.
    let verdict = catch_unwind(AssertUnwindSafe(|| decide::run(append.state(), rights, now, url, &command, base)))
        .unwrap_or_else(|_| Err(Refusal::unavailable("This call hit a fault in Daybook. Nothing was saved.")));
    match verdict {
        Ok(Verdict::NeedsBase(documents)) => Ok(Answer::NeedsBase(documents)),
        Ok(Verdict::Decided(decided)) => Ok(Answer::Done(push_decided(append, now, command, *decided))),
        Err(refusal) => {
            log_ending(append, now, command.call, Err(&refusal));
            Err(refusal)
        }
    }
}

fn repeat(command: &Command, receipt: &Receipt) -> Result<JsonObject, Refusal> {
    if command.idempotency.as_ref().is_some_and(|idempotency| idempotency.request != receipt.request) {
        return Err(Refusal::conflict("This idempotencyKey was already used with other arguments.")
            .hint("Nothing was saved. Use a new key for a new call."));
    }
    serde_json::from_str(&receipt.result)
        .map_err(|_| Refusal::unavailable("The first result of this call cannot be read."))
}

fn push_decided(append: &mut Append<'_>, now: Timestamp, command: Command, decided: Decided) -> JsonObject {
    let Decided { mut result, site, operations, mut notes } = decided;
    let has_effect = !operations.is_empty() || !notes.access.is_empty();
    let summary = match notes.summaries.as_slice() {
        _ if !has_effect => "Changed nothing".to_owned(),
        [] => "Changed the site".to_owned(),
        [only] => excerpt(only, SUMMARY_CHARS).into_owned(),
        [first, rest @ ..] => format!("{}, and {} more", excerpt(first, SUMMARY_CHARS), rest.len()),
    };
    if notes.unlisted_warnings > 0 {
        notes.warnings.push(format!("…and {} more warnings.", notes.unlisted_warnings));
    }
    if !notes.warnings.is_empty() {
        result.insert("warnings".into(), notes.warnings.into());
    }
    if command.dry_run {
        result.extend([("dryRun".into(), true.into()), ("summary".into(), summary.into())]);
        log_ending(append, now, command.call, Ok(("Made a dry run", Vec::new())));
    } else if has_effect {
        let Event { mut envelope, payload } = new_event(append.state(), now, command.call);
        envelope.kind = notes.kind.filter(|_| envelope.connector.is_none()).unwrap_or(envelope.kind);
        envelope.connector = envelope.connector.or(notes.access.iter().find_map(|change| change.connector()));
        envelope.documents = touched_documents(&operations);
        envelope.key = command.idempotency.as_ref().map(|idempotency| idempotency.key.as_str().into());
        envelope.cause = notes.cause;
        let payload = Payload { summary, operations, access: notes.access, ..payload };
        append.push(Event { envelope, payload }, Some(site), notes.secrets);
    } else {
        log_ending(append, now, command.call, Ok((&summary, Vec::new())));
    }
    result.insert("seq".into(), append.state().seq.0.into());
    if let Some(idempotency) = command.idempotency.filter(|_| !command.dry_run) {
        let result = serde_json::Value::from(result.clone()).to_string();
        append.push_receipt(Receipt { key: idempotency.key, request: idempotency.request, result });
    }
    result
}

/// Logs a call that changed nothing, if it was a connector's. People's reads and mistakes are not events.
fn log_ending(append: &mut Append<'_>, now: Timestamp, call: Call, ending: Result<(&str, Vec<Shown>), &Refusal>) {
    if call.actor.connector().is_none() {
        return;
    }
    let Event { mut envelope, mut payload } = new_event(append.state(), now, call);
    match ending {
        Ok((summary, shown)) => (payload.summary, payload.shown) = (summary.to_owned(), shown),
        Err(refusal) => {
            envelope.outcome = if refusal.code == Code::Forbidden { Outcome::Denied } else { Outcome::Failed };
            (payload.error, payload.shown) = (Some(refusal.code), refusal.shown.clone());
        }
    }
    append.push(Event { envelope, payload }, None, Vec::new());
}

fn new_event(state: &State, now: Timestamp, call: Call) -> Event {
    let connector = call.actor.connector();
    let user = match call.actor {
        Actor::User(id) => Some(id),
        Actor::Connector(id) => state.access.connector(id).map(|connector| connector.owner),
        Actor::System => None,
    };
    let run = || state.activity.current_run(call.actor, now).map_or_else(|| Ulid::generate().into(), |run| run.id);
    let envelope = Envelope {
        version: FORMAT_VERSION,
        seq: state.seq.next(),
        id: Ulid::generate().into(),
        at: now,
        kind: if connector.is_some() { EventType::ConnectorCalled } else { EventType::SiteChanged },
        user,
        connector,
        run: (call.actor != Actor::System).then(run),
        tool: call.tool,
        outcome: Outcome::Ok,
        documents: Vec::new(),
        key: None,
        cause: Vec::new(),
    };
    let salt = Text::from(BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 15]>()));
    Event { envelope, payload: Payload { salt, client: call.client, arguments: call.arguments, ..Default::default() } }
}
