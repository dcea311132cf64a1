//! The points worth going back to: named snapshots, publications, and the start of each run.

use daybook_domain::{Refusal, RunId, Seq, Version, access::Access, event::Event};
use daybook_store::EventFilter;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Inquiry, Who};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SnapshotKind {
    Named,
    Publish,
    RunStart,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ListSnapshots {
    pub kind: Option<SnapshotKind>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Snapshots {
    pub snapshots: Vec<Snapshot>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// What to pass to restore_snapshot.
    pub seq: Seq,
    pub kind: SnapshotKind,
    pub name: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub actor: Who,
    pub run_id: Option<RunId>,
}

pub async fn list(inquiry: Inquiry<'_>, input: &ListSnapshots) -> Result<Snapshots, Refusal> {
    let filter = EventFilter { only_landmarks: true, ..Default::default() };
    let wanted =
        |event: &Event| row(&inquiry.state.access, event).filter(|row| input.kind.is_none_or(|kind| kind == row.kind));
    let (snapshots, next) = inquiry.page(filter, (input.cursor.as_deref(), input.limit), wanted).await?;
    Ok(Snapshots { snapshots, next })
}

fn row(access: &Access, Event { envelope, payload }: &Event) -> Option<Snapshot> {
    let actor = Who::of(access, envelope.actor());
    let (seq, kind, name) = match payload.snapshots.first() {
        Some(name) => (envelope.seq, SnapshotKind::Named, name.to_string()),
        None if payload.operations.is_empty() => return None,
        None if payload.operations.iter().any(|operation| operation.change.version() == Version::Live) => {
            (envelope.seq, SnapshotKind::Publish, payload.summary.clone())
        }
        None => (envelope.seq.previous(), SnapshotKind::RunStart, format!("Before {} started work", actor.name)),
    };
    Some(Snapshot { seq, kind, name, at: envelope.at, actor, run_id: envelope.run })
}
