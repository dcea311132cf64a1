//! Making the event for a call.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use daybook_domain::{
    Actor, Code, Refusal, State, Text,
    access::ConnectorKind,
    activity::Shown,
    check::touched_documents,
    event::{Envelope, Event, EventType, FORMAT_VERSION, Outcome, Payload},
    excerpt,
    proposals::ProposalChange,
};
use daybook_store::{Append, Receipt};
use jiff::Timestamp;
use ulid::Ulid;

use super::{Call, Command, JsonObject, decide::Decided};

const SUMMARY_CHARS: usize = 160;

/// Adds a command's event, if it needs one, and yields its result.
pub(super) fn push_decided(append: &mut Append<'_>, now: Timestamp, command: Command, decided: Decided) -> JsonObject {
    let Decided { mut result, site, operations, mut notes, proposes } = decided;
    let mut effects =
        Payload { access: notes.access, proposals: notes.proposals, snapshots: notes.snapshots, ..Default::default() };
    if proposes && !operations.is_empty() {
        let pending = append.state().proposals.pending_of(command.call.actor);
        let id = pending.map_or_else(|| Ulid::generate().into(), |proposal| proposal.id);
        // First, so that a batch can edit and then submit.
        effects.proposals.insert(0, ProposalChange::Edit { id, operations });
        result.insert("proposalId".into(), id.to_string().into());
    } else {
        effects.operations = operations;
    }
    let summary = match notes.summaries.as_slice() {
        _ if !effects.has_effect() => "Changed nothing".to_owned(),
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
    let sees_reads = !command.call.via_plugin.is_some_and(|via| via.is_for_caller);
    let shown = if command.call.actor.connector().is_some() && sees_reads { notes.shown } else { Vec::new() };
    if command.dry_run {
        result.extend([("dryRun".into(), true.into()), ("summary".into(), summary.into())]);
        log_ending(append, now, command.call, Ok(("Made a dry run", shown)));
    } else if effects.has_effect() {
        let Event { mut envelope, payload } = new_event(append.state(), now, command.call);
        envelope.kind = notes.kind.filter(|_| envelope.connector.is_none()).unwrap_or(envelope.kind);
        envelope.connector = envelope.connector.or(effects.access.iter().find_map(|change| change.connector()));
        envelope.documents = touched_documents(&effects.operations);
        envelope.key = command.idempotency.as_ref().map(|idempotency| idempotency.key.as_str().into());
        envelope.cause = notes.cause;
        let payload = Payload {
            summary,
            shown,
            salt: payload.salt,
            client: payload.client,
            arguments: payload.arguments,
            ..effects
        };
        append.push(Event { envelope, payload }, Some(site), notes.secrets);
    } else {
        log_ending(append, now, command.call, Ok((&summary, shown)));
    }
    result.insert("seq".into(), append.state().seq.0.into());
    if let Some(idempotency) = command.idempotency.filter(|_| !command.dry_run) {
        let result = serde_json::Value::from(result.clone()).to_string();
        append.push_receipt(Receipt { key: idempotency.key, request: idempotency.request, result });
    }
    result
}

/// Logs a call that changed nothing, if it was a connector's. People's reads and mistakes are not events.
pub(super) fn log_ending(
    append: &mut Append<'_>,
    now: Timestamp,
    call: Call,
    ending: Result<(&str, Vec<Shown>), &Refusal>,
) {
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

pub(super) fn new_event(state: &State, now: Timestamp, call: Call) -> Event {
    let connector = call.actor.connector();
    let user = match call.actor {
        Actor::User(id) => Some(id),
        Actor::Connector(id) => state.access.connector(id).map(|connector| connector.owner),
        Actor::System | Actor::Visitor => None,
    };
    let run = || {
        let continued = || Some(state.activity.current_run(call.actor, None, now)?.id);
        call.run.or_else(continued).unwrap_or_else(|| Ulid::generate().into())
    };
    let envelope = Envelope {
        version: FORMAT_VERSION,
        seq: state.seq.next(),
        id: Ulid::generate().into(),
        at: now,
        kind: match call.actor {
            Actor::Visitor => EventType::VisitorSubmitted,
            actor => state.access.kind_of(actor).map_or(EventType::SiteChanged, ConnectorKind::called),
        },
        user,
        connector,
        run: user.is_some().then(run),
        own_run: call.run.is_some(),
        part: call.part,
        tool: call.tool,
        outcome: Outcome::Ok,
        documents: Vec::new(),
        key: None,
        cause: Vec::new(),
        hops: call.via_plugin.map_or(0, |via| via.hops),
    };
    let salt = Text::from(BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 15]>()));
    Event { envelope, payload: Payload { salt, client: call.client, arguments: call.arguments, ..Default::default() } }
}
