//! Snapshots, which are names for seqs, and restore: diff(now, then), which revives the original ids.

use daybook_domain::{DocumentId, DocumentKind, Refusal, Seq, Version, diff, excerpt};
use daybook_store::check_seq;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Draft, Past, warn_if_still_live};
use crate::Decision;

const NAME_CHARS: usize = 100;
const LISTED_DOCUMENTS: usize = 50;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct CreateSnapshot {
    pub name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct SnapshotCreated {
    pub name: String,
}

pub fn create_snapshot(decision: &mut Decision<'_>, input: CreateSnapshot) -> Result<SnapshotCreated, Refusal> {
    let name = input.name.trim();
    // Where a point in history is asked for, these mean something else.
    let is_taken_word = matches!(name, "live" | "draft") || name.bytes().all(|byte| byte.is_ascii_digit());
    if is_taken_word || name.chars().count() > NAME_CHARS || name.contains(char::is_control) {
        return Err(Refusal::invalid(format!(
            "`name` must be one line of up to {NAME_CHARS} characters, and not a number, `live` or `draft`."
        )));
    }
    if let Some(seq) = decision.state().snapshots.get(name) {
        return Err(
            Refusal::conflict(format!("Event {seq} already has the name “{name}”.")).hint("Choose another name.")
        );
    }
    decision.name_snapshot(name);
    decision.summarize(format!("Saved the snapshot “{name}”"));
    Ok(SnapshotCreated { name: name.to_owned() })
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Restore {
    /// A snapshot's name, or `live` to discard unpublished changes.
    pub snapshot: Option<String>,
    /// Or any event: the state right after it.
    pub seq: Option<Seq>,
    /// Only this document. Given alone, it brings a deleted document back.
    pub document_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    pub document_ids: Vec<DocumentId>,
    pub document_count: usize,
}

pub struct Plan {
    drafts: Vec<(DocumentId, Draft)>,
    summary: String,
}

pub async fn prepare(past: Past<'_>, input: Restore) -> Result<Plan, Refusal> {
    let only = input.document_id.as_deref().map(|id| past.site.find_id(id)).transpose()?;
    let (seq, version, point) = match (input.snapshot.as_deref(), input.seq, only) {
        (Some(_), Some(_), _) => return Err(Refusal::invalid("Give `snapshot` or `seq`, not both.")),
        (Some("live"), None, _) => (past.state.seq, Version::Live, "what is live".to_owned()),
        (Some(name), None, _) => {
            (past.state.find_snapshot(name)?, Version::Draft, format!("“{}”", excerpt(name, NAME_CHARS)))
        }
        (None, Some(seq), _) => (seq, Version::Draft, format!("event {seq}")),
        (None, None, Some(id)) if past.site.draft(id).is_none() => {
            (past.log.last_seq_with_draft(id).await?, Version::Draft, "before it was deleted".to_owned())
        }
        (None, None, _) => {
            return Err(Refusal::invalid("Say what to go back to: `snapshot` or `seq`.")
                .hint("list_snapshots shows the choices."));
        }
    };
    check_seq(past.state, seq)?;
    // The first event sets the site up, and there is no going back to before that.
    let seq = seq.max(Seq(1));
    let ids = match (only, version) {
        (Some(id), _) => [id].into(),
        // Documents that were never published are work in progress, not changes to discard.
        (None, Version::Live) => {
            let unpublished = DocumentKind::ALL.into_iter().flat_map(|kind| past.site.unpublished(kind));
            unpublished.filter(|id| past.site.get(*id, Version::Live).is_some()).collect()
        }
        (None, _) => past.log.documents_changed(seq, past.state.seq).await?,
    };
    let (mut drafts, site) = (Vec::new(), past.log.documents_at(ids.clone(), seq).await?);
    for id in ids {
        let then = site.versions(id).and_then(|versions| versions.shared(version).cloned());
        let is_off_limits =
            [then.as_deref(), past.site.draft(id)].into_iter().flatten().any(|draft| past.is_off_limits(draft));
        match (only, &then) {
            (Some(_), _) if is_off_limits => {
                return Err(Refusal::forbidden(
                    "That document is a record, an automatic redirect, or one that you may not read.",
                ));
            }
            (Some(_), None) => return Err(Refusal::not_found(format!("The document {id} did not exist at {point}."))),
            _ if is_off_limits => {}
            _ => drafts.push((id, then)),
        }
    }
    let title = only.and(drafts.first()).and_then(|(_, then)| then.as_ref()).map(|then| format!("“{}”", then.title()));
    Ok(Plan { summary: format!("Restored {} to {point}", title.as_deref().unwrap_or("the site")), drafts })
}

pub fn decide(decision: &mut Decision<'_>, plan: &Plan) -> Result<Restored, Refusal> {
    let mut changed = Vec::new();
    for (id, then) in &plan.drafts {
        let before = decision.operations().len();
        match then {
            Some(then) => {
                decision.revive(then);
                decision.rewrite(then)?;
            }
            None => decision.apply_all(diff(decision.site().draft(*id), None))?,
        }
        if decision.operations().len() > before {
            warn_if_still_live(decision, *id);
            changed.push(*id);
        }
    }
    decision.summarize(&plan.summary);
    let document_count = changed.len();
    changed.truncate(LISTED_DOCUMENTS);
    Ok(Restored { document_ids: changed, document_count })
}
