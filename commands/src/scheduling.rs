//! Publishing later. Scheduling pins drafts as they are; when they are due, one event makes them live or says why not.
//!
//! That event also takes the pins away, under the append lock, so a schedule fires once however many processes look.

use daybook_domain::{
    Change, DocumentId, Refusal, Schedule, Site, Stamp, TreeOperation, Version, access::Rights, content::parse_instant,
    page::dependencies, wording,
};
use jiff::Timestamp;
use rustc_hash::FxHashSet;

use crate::{Decision, Memo, publishing};

/// The moment that the argument `name` gives.
pub(crate) fn due_time(decision: &Decision<'_>, name: &str, text: &str) -> Result<Timestamp, Refusal> {
    let (at, now) = (parse_instant(name, text)?, decision.now());
    if at <= now {
        return Err(Refusal::invalid(format!("`{name}` is {at}, which has passed: it is now {now}."))
            .hint("Nothing was saved. Publish now instead; an entry's `publishedAt` can be set to any date."));
    }
    if decision.state().access.rights(decision.rights().actor, at).is_err() {
        return Err(Refusal::invalid(format!("This token expires before `{name}`, so it could not publish then."))
            .hint("Nothing was saved. Choose an earlier time, or ask a person to schedule it."));
    }
    Ok(at)
}

/// Pins the drafts. Of the documents that only joined because they are needed, one that is due earlier stays so.
pub(crate) fn pin(
    decision: &mut Decision<'_>,
    named: &[DocumentId],
    joined: &[DocumentId],
    at: Timestamp,
) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let mut pinned = named.to_vec();
    pinned.extend(joined.iter().filter(|id| due(&site, **id).is_none_or(|(earlier, _)| earlier > at)));
    for id in &pinned {
        if site.draft(*id).is_none() {
            return Err(Refusal::invalid(format!(
                "The draft of {id} was deleted, and a deletion cannot be scheduled."
            )));
        }
        decision.apply(*id, Change::Copy { from: Version::Draft, to: Version::Scheduled })?;
        decision.apply(*id, Change::Schedule(Schedule { at, missed: None }))?;
    }
    // What could not go live even now is refused while there is someone to tell.
    publication(decision, decision.rights(), &pinned).map(drop)
}

/// Takes a document off the schedule, with what was pinned only for its sake. It yields whether it was on it.
pub(crate) fn cancel(decision: &mut Decision<'_>, id: DocumentId) -> Result<bool, Refusal> {
    let site = decision.site().clone();
    let Some(pinned) = site.get(id, Version::Scheduled) else { return Ok(false) };
    decision.apply(id, Change::Drop { version: Version::Scheduled })?;
    let event = |id| site.versions(id)?.written(Version::Scheduled);
    for needed in needs(&site, id).into_iter().filter(|needed| event(*needed) == event(id)) {
        let now = decision.site();
        if !now.scheduled().any(|(other, _)| needs(now, other).contains(&needed)) {
            cancel(decision, needed)?;
        }
    }
    if !pinned.kind().is_shared() {
        decision.summarize(format!("Cancelled the schedule of {}", wording::documents(&[pinned])));
    }
    Ok(true)
}

/// Carries out the schedule that is due first, if one is. It runs as Daybook, with the rights that whoever made the
/// schedule has now.
pub fn fire(decision: &mut Decision<'_>) -> Result<(), Refusal> {
    let (site, now) = (decision.site().clone(), decision.now());
    let all_due = || site.scheduled().filter(|(_, at)| *at <= now).filter_map(|(id, _)| Some((id, due(&site, id)?)));
    let Some(first @ (at, event)) = all_due().map(|(_, due)| due).min_by_key(|(at, event)| (*at, event.seq)) else {
        return Ok(());
    };
    let ids: Vec<DocumentId> = all_due().filter(|(_, due)| *due == first).map(|(id, _)| id).collect();
    let mut documents: Vec<_> = ids.iter().filter_map(|id| site.get(*id, Version::Scheduled)).collect();
    documents.sort_by_key(|document| document.kind().is_shared());
    let access = &decision.state().access;
    let (what, who) = (wording::documents(&documents), access.name_of(event.actor));

    decision.caused_by([event.seq]);
    match access.rights(access.sponsor_of(event.actor), now).and_then(|rights| publication(decision, rights, &ids)) {
        Ok(operations) => {
            decision.summarize(format!("Published {what}, as scheduled by {who}"));
            decision.apply_all(operations)
        }
        Err(refusal) => {
            decision.summarize(format!("Could not publish {what} as scheduled by {who}: {}", refusal.message));
            let missed = Change::Schedule(Schedule { at, missed: Some(refusal.code) });
            ids.into_iter().try_for_each(|id| decision.apply(id, missed.clone()))
        }
    }
}

/// The checked operations that make the pinned versions live, without applying them.
fn publication(decision: &Decision<'_>, rights: Rights, ids: &[DocumentId]) -> Result<Vec<TreeOperation>, Refusal> {
    let (site, memo) = (decision.site(), Memo::default());
    let mut trial = Decision::new(decision.state(), site.clone(), rights, decision.now(), decision.url(), &memo);
    let (mut pending, mut seen) = (ids.to_vec(), FxHashSet::from_iter(ids.iter().copied()));
    let mut all = Vec::new();
    while let Some(id) = pending.pop() {
        all.push(id);
        let is_waiting = |id: &DocumentId| site.get(*id, Version::Live).is_none() && due(site, *id).is_some();
        pending.extend(needs(site, id).into_iter().filter(|needed| is_waiting(needed) && seen.insert(*needed)));
    }
    publishing::go_live(&mut trial, &all, Version::Scheduled)?;
    Ok(trial.into_parts().0.finish()?.1)
}

fn needs(site: &Site, id: DocumentId) -> Vec<DocumentId> {
    site.get(id, Version::Scheduled).map(|pinned| dependencies(site, Version::Draft, pinned)).unwrap_or_default()
}

/// When a document goes live, and the event that said so.
fn due(site: &Site, id: DocumentId) -> Option<(Timestamp, &Stamp)> {
    let versions = site.versions(id)?;
    Some((versions.schedule()?.at, versions.written(Version::Scheduled)?))
}
