//! Undo and redo, for each actor. Both are reverts; the stack is read from the actor's own events.

use std::collections::BTreeSet;

use daybook_domain::{Refusal, Seq};
use daybook_store::EventFilter;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Past,
    revert::{Plan, drafts_changed, plan},
};

pub const UNDO_TOOL: &str = "history_undo";
pub const REDO_TOOL: &str = "history_redo";

/// How far back among the caller's own changes to look.
const DEPTH: usize = 2_000;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    /// Only your changes to this document.
    pub document_id: Option<String>,
    /// Only your changes to any of these, such as a page and its stylesheets.
    #[serde(default)]
    pub document_ids: Vec<String>,
    /// Only your changes after this seq.
    pub after: Option<Seq>,
    /// Only your changes before this seq, to get past one that conflicts.
    pub before: Option<Seq>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

pub async fn prepare(past: Past<'_>, direction: Direction, input: Step) -> Result<Plan, Refusal> {
    let document = input.document_id.as_deref().map(|id| past.site.find_id(id)).transpose()?;
    let among = input.document_ids.iter().map(|id| past.site.find_id(id)).collect::<Result<BTreeSet<_>, _>>()?;
    // The log's index of documents leaves out what is only proposed.
    let indexed = document.filter(|_| !past.rights.proposes);
    let filter = EventFilter {
        actor: Some(past.rights.actor),
        until: Some(past.state.seq),
        document: indexed,
        ..Default::default()
    };
    let mut cursor = past.log.events(EventFilter {
        after: input.after.unwrap_or_default(),
        only_effects: true,
        newest_first: true,
        ..filter
    });
    let mut taken_back = BTreeSet::new();
    for _ in 0..DEPTH {
        let Some(event) = cursor.next().await? else { break };
        let (seq, tool) = (event.envelope.seq, event.envelope.tool.as_deref());
        let is_step = matches!(tool, Some(UNDO_TOOL | REDO_TOOL));
        if is_step {
            taken_back.extend(event.envelope.cause.iter().copied());
        }
        let changed = drafts_changed(past, &event);
        if changed.is_empty()
            || document.is_some_and(|id| !changed.contains(&id))
            || !among.is_empty() && among.is_disjoint(&changed)
            || taken_back.contains(&seq)
            || input.before.is_some_and(|before| seq >= before)
        {
            continue;
        }
        match (direction, tool) {
            (Direction::Undo, Some(UNDO_TOOL)) | (Direction::Redo, Some(REDO_TOOL)) => continue,
            // A new change ends what can be redone.
            (Direction::Redo, _) if !is_step => break,
            _ => {}
        }
        let mut plan = plan(past, std::slice::from_ref(&event)).await?;
        if let Some(conflict) = plan.first_conflict {
            let hint = format!("Nothing was changed. Pass `before: {seq}` to go on to your change before this one.");
            return Err(conflict.hint(hint).detail("blockedSeq", seq));
        }
        if !plan.reverted.is_empty() {
            let summary = &event.payload.summary;
            let original = summary.strip_prefix("Undid: ").or(summary.strip_prefix("Redid: ")).unwrap_or(summary);
            plan.summary = format!("{}: {original}", if direction == Direction::Undo { "Undid" } else { "Redid" });
            return Ok(plan);
        }
    }
    let verb = if direction == Direction::Undo { "undo" } else { "redo" };
    Err(Refusal::not_found(format!("You have nothing to {verb}."))
        .hint("history_revert can take back anyone's change."))
}
