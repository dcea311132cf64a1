//! Revert: for each chosen event, newest first, merge(its after, now, its before).

use std::collections::{BTreeMap, BTreeSet};

use daybook_domain::{
    Actor, Change, DocumentId, Moment, Refusal, Seq, Site, TreeOperation, Version, apply_tree_operation,
    event::Event,
    excerpt,
    proposals::{ProposalChange, ProposalStatus},
};
use daybook_store::EventFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Draft, Past, merge_drafts, merge_in};
use crate::{Decision, writer::off_the_fast_path};

/// Every chosen event's drafts are held in memory at once.
const MAX_EVENTS: usize = 50_000;
/// A result lists this many events of each sort, and counts them all.
const LISTED_REVERTED: usize = 500;
const LISTED_LEFT: usize = 20;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revert {
    /// Single events, from history_list.
    pub seqs: Option<Vec<Seq>>,
    /// Everything that one run did.
    pub run_id: Option<String>,
    /// Everything that one connector did.
    pub connector_id: Option<String>,
    /// With runId or connectorId: only from this time on (RFC 3339, or an age such as 2h), or after this seq.
    pub since: Option<String>,
    /// Leave the events that later work conflicts with and revert the rest, instead of refusing.
    pub skip_conflicts: Option<bool>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reverted {
    /// Newest first.
    pub reverted: Vec<Seq>,
    pub reverted_count: usize,
    pub left: Vec<Left>,
    pub left_count: usize,
    pub document_ids: Vec<DocumentId>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Left {
    pub seq: Seq,
    pub why: String,
    pub conflict: bool,
}

/// A revert that has been worked out on the site as it was when the call began.
#[derive(Debug, Default)]
pub struct Plan {
    /// Each draft as it was, and as it is to become.
    drafts: BTreeMap<DocumentId, (Draft, Draft)>,
    pub(super) reverted: Vec<Seq>,
    left: Vec<Left>,
    pub(super) first_conflict: Option<Refusal>,
    pub(super) summary: String,
}

pub async fn prepare(past: Past<'_>, input: Revert) -> Result<Plan, Refusal> {
    let (events, whose) = choose(past, &input).await?;
    let mut plan = plan(past, &events).await?;
    if let Some(first) = plan.first_conflict.take().filter(|_| input.skip_conflicts != Some(true)) {
        let conflicting: Vec<&Left> = plan.left.iter().filter(|left| left.conflict).collect();
        return Err(first
            .within(format_args!(
                "{} of {} events cannot be reverted, the newest because",
                conflicting.len(),
                events.len()
            ))
            .hint("Nothing was changed. Pass skipConflicts to revert the rest and leave those as they are.")
            .detail("left", &conflicting[..conflicting.len().min(LISTED_LEFT)]));
    }
    plan.summary = match (plan.reverted.as_slice(), whose) {
        ([seq], _) => {
            let only = events.iter().find(|event| event.envelope.seq == *seq);
            format!("Reverted: {}", only.map_or("", |event| &event.payload.summary))
        }
        (all, Some(actor)) => format!("Reverted {} changes by {}", all.len(), past.state.access.name_of(actor)),
        (all, None) => format!("Reverted {} changes", all.len()),
    };
    Ok(plan)
}

pub fn decide(decision: &mut Decision<'_>, plan: &Plan) -> Result<Reverted, Refusal> {
    for (id, (base, target)) in &plan.drafts {
        if let Some(target) = target {
            decision.revive(target);
        }
        merge_in(decision, *id, base, target)?;
    }
    decision.caused_by(plan.reverted.iter().copied());
    decision.summarize(&plan.summary);
    Ok(Reverted {
        reverted: plan.reverted.iter().copied().take(LISTED_REVERTED).collect(),
        reverted_count: plan.reverted.len(),
        left: plan.left.iter().take(LISTED_LEFT).cloned().collect(),
        left_count: plan.left.len(),
        document_ids: plan.drafts.keys().copied().take(LISTED_LEFT).collect(),
    })
}

/// The events that the caller means, newest first, and whose they are if they are one actor's.
async fn choose(past: Past<'_>, input: &Revert) -> Result<(Vec<Event>, Option<Actor>), Refusal> {
    let by_work = input.run_id.is_some() || input.connector_id.is_some();
    let mut events = Vec::new();
    let mut seqs = match input.seqs.as_deref() {
        Some([_, ..]) if by_work || input.since.is_some() => {
            return Err(Refusal::invalid("Give `seqs`, or `runId` or `connectorId` with `since`, not both."));
        }
        Some(seqs @ [_, ..]) => seqs.iter().copied().collect(),
        _ if by_work => BTreeSet::new(),
        _ => return Err(Refusal::invalid("Say what to revert: `seqs`, `runId` or `connectorId`.")),
    };
    let mut whose = None;
    if by_work {
        let mut filter =
            EventFilter { until: Some(past.state.seq), only_effects: true, newest_first: true, ..Default::default() };
        filter.run = past.log.find_run(input.run_id.as_deref()).await?;
        filter.actor = input
            .connector_id
            .as_deref()
            .map(|id| past.state.access.find_connector(id))
            .transpose()?
            .map(|c| Actor::Connector(c.id));
        filter.start_at(
            input.since.as_deref().map(|since| Moment::parse("since", since, jiff::Timestamp::now())).transpose()?,
        );
        let mut cursor = past.log.events(filter);
        while events.len() <= MAX_EVENTS
            && let Some(event) = cursor.next().await?
        {
            whose = Some(event.envelope.actor());
            // What a proposer did reached the drafts when someone accepted it.
            let proposals = event.payload.proposals.iter().filter(|change| !change.operations().is_empty());
            let accepted = proposals
                .filter_map(|change| past.state.proposals.get(change.id()))
                .filter(|p| p.status == ProposalStatus::Accepted);
            seqs.extend(accepted.filter_map(|proposal| Some(proposal.decided.as_ref()?.seq)));
            if operations_of(past, &event).next().is_some() {
                events.push(event);
            }
        }
    }
    if events.len() + seqs.len() > MAX_EVENTS {
        return Err(Refusal::too_large(format!("One revert is limited to {MAX_EVENTS} events."))
            .hint("Use `since`, or restore_snapshot."));
    }
    for seq in seqs {
        events.push(past.log.find_stored_event(seq).await?.decode()?);
    }
    events.sort_by_key(|event| std::cmp::Reverse(event.envelope.seq));
    events.dedup_by_key(|event| event.envelope.seq);
    Ok((events, whose))
}

/// What an event did to the caller's site, which for a proposer includes its pending proposal.
fn operations_of<'a>(past: Past<'_>, event: &'a Event) -> impl Iterator<Item = &'a TreeOperation> + use<'a> {
    let pending = past.state.proposals.pending_of(past.rights.actor).map(|proposal| proposal.id);
    let proposed = event.payload.proposals.iter().filter(move |change| Some(change.id()) == pending);
    event.payload.operations.iter().chain(proposed.flat_map(ProposalChange::operations))
}

/// The caller's drafts that an event changed.
pub(super) fn drafts_changed(past: Past<'_>, event: &Event) -> BTreeSet<DocumentId> {
    let edits = operations_of(past, event).filter(|operation| operation.change.version() == Version::Draft);
    edits.map(|operation| operation.document).collect()
}

/// `events` are newest first.
pub(super) async fn plan(past: Past<'_>, events: &[Event]) -> Result<Plan, Refusal> {
    let (proposed, saved): (Vec<&Event>, Vec<&Event>) = events.iter().partition(|event| event.payload.is_proposed());
    let mut around = off_the_fast_path(|| events.iter().flat_map(created_drafts).collect::<BTreeMap<_, _>>());
    let wanted = saved.into_iter().map(|event| {
        let (seq, changed) = (event.envelope.seq, drafts_changed(past, event).into_iter());
        (seq, changed.filter(|id| !around.contains_key(&(*id, seq))).collect::<Vec<_>>())
    });
    let wanted = wanted.filter(|(_, ids)| !ids.is_empty()).collect();
    around.extend(past.log.drafts_around_each(&wanted).await?);
    if let Some(proposal) = past.state.proposals.pending_of(past.rights.actor).filter(|_| !proposed.is_empty()) {
        let seqs = proposed.iter().map(|event| event.envelope.seq).collect();
        around.extend(past.log.proposed_drafts_around(&past.state.site, proposal, &seqs).await?);
    }
    Ok(off_the_fast_path(|| {
        let mut plan = Plan::default();
        for event in events {
            let seq = event.envelope.seq;
            let changed = drafts_changed(past, event).into_iter().filter_map(|id| Some((id, around.get(&(id, seq))?)));
            match plan.take_back(past, seq, changed.collect()) {
                Ok(()) => plan.reverted.push(seq),
                Err(Obstacle::Conflict(refusal)) => {
                    plan.left.push(Left { seq, why: excerpt(&refusal.message, 300).into_owned(), conflict: true });
                    plan.first_conflict.get_or_insert(refusal);
                }
                Err(Obstacle::Nothing) if operations_of(past, event).next().is_none() => {
                    plan.leave(seq, "It changed no document.")
                }
                Err(Obstacle::Nothing) if drafts_changed(past, event).is_empty() => {
                    plan.leave(seq, "It only published or unpublished, and a revert never changes what is live.");
                }
                Err(Obstacle::Nothing) => plan.leave(seq, "It has already been taken back."),
                Err(Obstacle::Kept) => {
                    plan.leave(seq, "It changed records, automatic redirects, or documents that you may not read.")
                }
            }
        }
        plan.left.sort_by_key(|left| !left.conflict);
        plan.drafts.retain(|_, (base, target)| base != target);
        plan
    }))
}

/// The drafts that an event started need no history, which for an import of thousands would take a read each.
fn created_drafts(event: &Event) -> Vec<((DocumentId, Seq), [Draft; 2])> {
    let (mut site, stamp, mut is_new) = (Site::default(), event.envelope.stamp(), BTreeMap::new());
    for operation in event.payload.operations.iter().filter(|operation| operation.change.version() == Version::Draft) {
        let holds = is_new.entry(operation.document).or_insert(matches!(operation.change, Change::Create { .. }));
        *holds = *holds && apply_tree_operation(&mut site, operation, &stamp).is_ok();
    }
    let after = |id| site.versions(id)?.shared(Version::Draft).cloned();
    is_new.into_iter().filter(|(_, is_new)| *is_new).map(|(id, _)| ((id, stamp.seq), [None, after(id)])).collect()
}

enum Obstacle {
    Conflict(Refusal),
    Nothing,
    Kept,
}

impl Plan {
    fn leave(&mut self, seq: Seq, why: &str) {
        self.left.push(Left { seq, why: why.to_owned(), conflict: false });
    }

    fn current(&self, site: &Site, id: DocumentId) -> Draft {
        self.drafts
            .get(&id)
            .map_or_else(|| site.versions(id)?.shared(Version::Draft).cloned(), |(_, target)| target.clone())
    }

    /// Takes back all of one event or none of it, as a command is all or nothing.
    fn take_back(&mut self, past: Past<'_>, seq: Seq, changed: Vec<(DocumentId, &[Draft; 2])>) -> Result<(), Obstacle> {
        let mut targets = Vec::new();
        let mut has_kept = false;
        for (id, [before, after]) in changed {
            let now = self.current(past.site, id);
            if [&now, before, after].into_iter().flatten().any(|document| past.is_off_limits(document)) {
                has_kept = true;
                continue;
            }
            let merged =
                merge_drafts(past.state, past.site, [after.as_deref(), now.as_deref(), before.as_deref()], seq);
            let merged = merged.map_err(Obstacle::Conflict)?.map(std::sync::Arc::new);
            if merged != now {
                targets.push((id, now, merged));
            }
        }
        if targets.is_empty() {
            return Err(if has_kept { Obstacle::Kept } else { Obstacle::Nothing });
        }
        for (id, now, merged) in targets {
            self.drafts.entry(id).or_insert((now, None)).1 = merged;
        }
        Ok(())
    }
}
