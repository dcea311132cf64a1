//! Publishing and scheduling what was imported, and nothing that anyone has touched since.

use daybook_domain::{
    Document, DocumentId, DocumentKind, Refusal, Status, Version,
    content::{Collection, Entry},
};
use jiff::Timestamp;

use super::{
    plan::{NoteKind, Release},
    report::Tally,
};
use crate::{Decision, publishing, scheduling};

pub(super) fn release(
    decision: &mut Decision<'_>,
    (id, place): (DocumentId, &str),
    when: Release,
    is_edited: impl Fn(&Document) -> bool,
    tally: &mut Tally,
) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let Some((versions, draft)) = site.versions(id).and_then(|versions| Some((versions, versions.draft()?))) else {
        return Ok(());
    };
    let is_pinned = versions.get(Version::Scheduled).is_some_and(|pinned| pinned == draft);
    if versions.status() == Status::Published || is_pinned {
        return Ok(());
    }
    let gap = Entry::get(&site, Version::Draft, id).and_then(|entry| {
        let collection = Collection::get(&site, Version::Draft, draft.collection()?)?;
        entry.values().check_complete(&collection.fields).err()
    });
    let is_taken_offline =
        versions.live().is_none() && versions.was_live() && draft.changed().seq < versions.changed().seq;
    let obstacle = match gap {
        Some(gap) => Some(format!("Not published: {}", gap.message)),
        None if draft.kind() != DocumentKind::Redirect && is_edited(draft) => {
            Some("Not published: it has been edited since it was imported.".to_owned())
        }
        None => is_taken_offline.then(|| "Not published: it was taken offline since it was imported.".to_owned()),
    };
    if let Some(why) = obstacle {
        tally.note(NoteKind::Kept, place, why);
        return Ok(());
    }
    let ids = publishing::with_dependencies(&site, id);
    match when {
        Release::At(at) if at > decision.now() => schedule(decision, &ids, at).map(|()| tally.scheduled += 1),
        _ => publishing::go_live(decision, &ids, Version::Draft).map(|()| tally.published += ids.len()),
    }
}

fn schedule(decision: &mut Decision<'_>, ids: &[DocumentId], at: Timestamp) -> Result<(), Refusal> {
    let at = scheduling::due_time(decision, "its date", &at.to_string())?;
    let (named, joined) = ids.split_at(1);
    scheduling::pin(decision, named, joined, at)
}
