//! Erasure, the one call that rewrites the log. It has a transaction to itself.

use daybook_domain::{
    Capability, Refusal, State,
    access::{AccessChange, Rights},
    credentials::CredentialChange,
    erasure::Target,
    event::EventType,
    wording::counted,
};
use daybook_store::{Appender, Blobs, Rewriting};
use serde_json::json;

use super::{
    Call, JsonObject, admit, event_time,
    events::{log_ending, new_event},
};
use crate::people::removed_secrets;

pub struct Erase {
    pub call: Call,
    pub target: Target,
    pub dry_run: bool,
    /// Where the files of erased media are.
    pub blobs: Blobs,
}

pub(super) async fn run(
    appender: &mut Appender,
    Erase { call, target, dry_run, blobs }: Erase,
    rewriting: Result<Rewriting, Refusal>,
) -> Result<JsonObject, Refusal> {
    let mut append = appender.begin().await?;
    let rights = admit(append.state(), call.actor, event_time(append.state()))?;
    let planned = match permit(append.state(), &rights, &target).and(rewriting) {
        Ok(rewriting) => append.plan_erasure(rewriting).await,
        Err(refusal) => Err(refusal),
    };
    let now = event_time(append.state());
    let erasure = match planned {
        Ok(erasure) => erasure,
        Err(refusal) => {
            log_ending(&mut append, now, call, Err(&refusal));
            append.commit().await?;
            return Err(refusal);
        }
    };
    let erased = erasure.new_digests();
    let mut result = JsonObject::from_iter([
        ("events".into(), json!(erased.len())),
        ("turns".into(), json!(erasure.turns())),
        ("documentIds".into(), json!(erasure.documents)),
    ]);
    if dry_run || erased.is_empty() && erasure.turns() == 0 {
        log_ending(
            &mut append,
            now,
            call,
            Ok((if dry_run { "Made a dry run" } else { "Changed nothing" }, Vec::new())),
        );
    } else {
        // First, because once the log is rewritten nothing says which files these were.
        for hash in &erasure.files {
            blobs.erase(hash).await?;
        }
        let (what, user) = match target {
            Target::Document(_) => ("a document's history", None),
            Target::Field { .. } => ("a field's history", None),
            Target::Node { .. } => ("an element's history", None),
            Target::Text(_) => ("a text", None),
            Target::User(id) => ("a user's details", Some(id)),
        };
        let mut event = new_event(append.state(), now, call);
        if event.envelope.connector.is_none() {
            event.envelope.kind = EventType::LogErased;
        }
        event.envelope.documents.clone_from(&erasure.documents);
        // Nothing in this payload may need erasing later: it vouches for the others.
        (event.payload.client, event.payload.arguments) = (None, None);
        event.payload.summary = format!("Erased {what} from {}", counted(erased.len(), "event"));
        event.payload.erased = erased;
        let secrets = user.map(|user| removed_secrets(user, append.state().access.credentials(user)));
        event
            .payload
            .access
            .extend(user.map(|user| AccessChange::Credentials { user, change: CredentialChange::Erase }));
        append.push_erasure(erasure, event, secrets.unwrap_or_default());
    }
    result.insert("seq".into(), append.state().seq.0.into());
    append.commit().await?;
    if dry_run {
        result.insert("dryRun".into(), true.into());
    } else if !appender.compact().await.unwrap_or(false) {
        // Compacting even when nothing was found lets a second call finish the job.
        return Err(Refusal::unavailable(
            "The log was erased, but the database's files could not be compacted and may still hold the text.",
        )
        .hint("Make the same call again once there is free disk space and no long read is under way."));
    }
    Ok(result)
}

/// Erasing a user also shuts them out.
fn permit(State { access, .. }: &State, rights: &Rights, target: &Target) -> Result<(), Refusal> {
    rights.capabilities.require(Capability::AuditErase, "Erasing")?;
    let Target::User(id) = target else { return Ok(()) };
    access
        .user(*id)
        .map_or(Ok(()), |user| access.check_reach(rights, &user.role).and(access.check_not_last_owner(user)))
}
