//! The writer's loop: turn what is waiting into events, commit once, answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use daybook_domain::{
    Actor, Refusal, SiteUrl,
    event::{CallPart, EventType, Outcome},
};
use daybook_store::{Append, Appender, Receipt, StoreError};
use jiff::Timestamp;
use tokio::sync::{Notify, mpsc, watch};

use super::{
    Answer, BaseDrafts, Call, Command, JsonObject, Message, Reply, Work, admit,
    decide::{self, Verdict},
    erase, event_time,
    events::{log_ending, new_event, push_decided},
    off_the_fast_path,
};

const TRANSACTION_CALLS: usize = 512;
const TRANSACTION_BYTES: usize = 8 << 20;

type Waiting = (Box<Work>, Reply);

pub(super) async fn run(
    mut appender: Appender,
    url: SiteUrl,
    mut messages: mpsc::Receiver<Message>,
    failure: watch::Sender<Option<String>>,
) {
    let (log, behind) = (appender.log().clone(), Notify::new());
    let serve = async {
        // A message that needs the writer to itself waits here for the open transaction to end.
        let mut held_back = None;
        // After a crowd, more are likely on their way, and waiting for the lock lets them share a sync.
        let mut last_calls = 1;
        loop {
            let next = async { if held_back.is_some() { held_back.take() } else { messages.recv().await } };
            let outcome = tokio::select! {
                message = next => match message? {
                    Message::Work(work, reply) => async {
                        let mut waiting = Some((work, reply));
                        if let Some(lone) = waiting.take_if(|_| last_calls == 1 && messages.is_empty()) {
                            waiting = transact_alone(&mut appender, &url, lone).await?;
                        }
                        if let Some(first) = waiting {
                            last_calls = transact(&mut appender, &url, first, &mut messages, &mut held_back).await?;
                        }
                        Ok(())
                    }.await,
                    Message::CatchUp(seq, reply) => {
                        let outcome = if log.state().seq < seq { appender.catch_up().await } else { Ok(()) };
                        answer_all(outcome, vec![(reply, Ok(Answer::nothing()))])
                    }
                    Message::Erase(erase, reply) => {
                        _ = reply.send(erase::run(&mut appender, erase.0, erase.1).await.map(Answer::Done));
                        Ok(())
                    }
                    Message::Close(done) => return Some(done),
                },
                () = behind.notified() => answer_all(appender.catch_up().await, Vec::new()),
            };
            if let Err(reason) = outcome {
                failure.send_replace(Some(reason));
            }
        }
    };
    let done = tokio::select! {
        done = serve => done,
        () = log.keep_in_touch(&behind) => None,
    };
    drop(messages);
    appender.close().await;
    done.map(|done| done.send(()));
}

/// Saves a lone caller the round trips of taking the lock first. It yields the call back if it needs that after all.
async fn transact_alone(
    appender: &mut Appender,
    url: &SiteUrl,
    (work, reply): Waiting,
) -> Result<Option<Waiting>, String> {
    let Some(mut append) = appender.begin_optimistically() else { return Ok(Some((work, reply))) };
    let answer = perform(&mut append, url, &work).await;
    match append.commit().await {
        Err(StoreError::NeedsLock) => Ok(Some((work, reply))),
        outcome => answer_all(outcome, vec![(reply, answer)]).map(|()| None),
    }
}

/// Commits `first` with whatever has come by the time that the lock is taken, and yields how many calls that was.
async fn transact(
    appender: &mut Appender,
    url: &SiteUrl,
    first: Waiting,
    messages: &mut mpsc::Receiver<Message>,
    held_back: &mut Option<Message>,
) -> Result<usize, String> {
    let mut answers = Vec::new();
    let mut append = match appender.begin().await {
        Ok(append) => append,
        Err(error) => return answer_all(Err(error), vec![(first.1, Ok(Answer::nothing()))]).map(|()| 1),
    };
    let mut next = Some(Message::Work(first.0, first.1));
    while let Some(message) = next.take() {
        match message {
            Message::Work(work, reply) => answers.push((reply, perform(&mut append, url, &work).await)),
            // Holding the lock, this process is as caught up as can be.
            Message::CatchUp(_, reply) => _ = reply.send(Ok(Answer::nothing())),
            exclusive @ (Message::Erase(..) | Message::Close(_)) => *held_back = Some(exclusive),
        }
        if held_back.is_none() && answers.len() < TRANSACTION_CALLS && append.bytes() < TRANSACTION_BYTES {
            next = messages.try_recv().ok();
        }
    }
    let calls = answers.len();
    answer_all(append.commit().await, answers).map(|()| calls)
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

async fn perform(append: &mut Append<'_>, url: &SiteUrl, work: &Work) -> Result<Answer, Refusal> {
    let now = event_time(append.state());
    match work {
        Work::Command(command, base) => {
            let receipt = match command.idempotency.as_ref().filter(|_| !command.dry_run) {
                Some(idempotency) => append.receipt(&idempotency.key).await?,
                None => None,
            };
            let commit = || commit_command(append, url, now, command.clone(), base, receipt);
            if command.heavy { off_the_fast_path(commit) } else { commit() }
        }
        Work::Ended(call, outcome) => {
            admit(append.state(), call.actor, now)?;
            log_ending(append, now, call.clone(), outcome.as_ref().map(|shown| ("", shown.clone())));
            Ok(Answer::nothing())
        }
        &Work::Count { kind, about, ref summary, count } => {
            let mut event = new_event(append.state(), now, Call::by(Actor::System));
            (event.envelope.kind, event.envelope.outcome) = (kind, Outcome::Denied);
            event.envelope.connector = about.and_then(Actor::connector);
            if let Some(Actor::User(user)) = about.filter(|_| kind == EventType::SignInsRefused) {
                event.envelope.user = Some(user);
            }
            (event.payload.summary, event.payload.count) = (summary.clone(), Some(count));
            append.push(event, None, Vec::new());
            Ok(Answer::nothing())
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
    let mut rights = match command.call.part.is_some_and(CallPart::is_sequel) {
        true => append.state().access.rights(command.call.actor, now)?,
        false => admit(append.state(), command.call.actor, now)?,
    };
    if let Some(via) = command.call.via_plugin {
        rights.capabilities = rights.capabilities.intersection(via.ceiling);
    }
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
