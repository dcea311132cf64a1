//! What an import did, or would do.

use std::collections::BTreeMap;

use daybook_domain::{DocumentKind, RunId, excerpt, wording::counted};
use schemars::JsonSchema;
use serde::Serialize;

use super::plan::{Note, NoteKind};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// What the source was taken for.
    pub format: &'static str,
    pub dry_run: bool,
    /// For history_revert. Absent if nothing was stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<RunId>,
    pub counts: Vec<Count>,
    pub published: usize,
    pub scheduled: usize,
    pub notes: Vec<Remark>,
    /// Notes that did not fit in the result.
    pub unlisted_notes: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Count {
    pub kind: DocumentKind,
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// Changed both in the source and on the site, and left as the site has them.
    pub kept: usize,
}

/// The notes that say the same.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Remark {
    pub kind: NoteKind,
    pub message: String,
    /// Of the places, which may not all be listed.
    pub count: usize,
    pub places: Vec<String>,
}

impl Report {
    /// Cuts the notes to about this many bytes of JSON: first their places, then their number.
    pub fn shorten(&mut self, bytes: usize) {
        let size = |remark: &Remark| serde_json::to_vec(remark).map_or(0, |json| json.len() + 1);
        for places in [100, 3] {
            if self.notes.iter().map(size).sum::<usize>() > bytes {
                self.notes.iter_mut().for_each(|remark| remark.places.truncate(places));
            }
        }
        let (all, mut used) = (self.notes.len(), 0);
        self.notes.retain(|remark| {
            used += size(remark);
            used <= bytes
        });
        self.unlisted_notes += all - self.notes.len();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Added,
    Updated,
    Unchanged,
    Kept,
}

/// A report in the making.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    fates: BTreeMap<DocumentKind, [usize; 4]>,
    pub(super) published: usize,
    pub(super) scheduled: usize,
    places: BTreeMap<(NoteKind, String), Vec<String>>,
}

impl Tally {
    pub(super) fn count(&mut self, kind: DocumentKind, fate: Fate) {
        self.fates.entry(kind).or_default()[fate as usize] += 1;
    }

    pub(super) fn note(&mut self, kind: NoteKind, place: &str, message: impl Into<String>) {
        let (places, place) = (self.places.entry((kind, message.into())).or_default(), excerpt(place, 200));
        if places.last().is_none_or(|last| *last != place) {
            places.push(place.into_owned());
        }
    }

    /// A command's warning, which says by its first word whether something was taken out.
    pub(super) fn warning(&mut self, place: &str, warning: &str) {
        let is_removal = ["Removed", "Ignored", "Dropped"].iter().any(|word| warning.starts_with(word));
        self.note(if is_removal { NoteKind::Dropped } else { NoteKind::Changed }, place, warning);
    }

    pub(super) fn extend(&mut self, notes: Vec<Note>) {
        notes.into_iter().for_each(|note| self.note(note.kind, &note.place, note.message));
    }

    pub fn add(&mut self, other: Tally) {
        for (kind, fates) in other.fates {
            self.fates.entry(kind).or_default().iter_mut().zip(fates).for_each(|(sum, more)| *sum += more);
        }
        self.published += other.published;
        self.scheduled += other.scheduled;
        other.places.into_iter().for_each(|(said, places)| self.places.entry(said).or_default().extend(places));
    }

    /// A line for the history, such as "Imported 3 pages and 1 stylesheet".
    pub(super) fn summary(&self) -> String {
        let written = self.fates.iter().map(|(kind, [added, updated, ..])| (kind, added + updated));
        let parts = written.filter(|(_, count)| *count > 0).map(|(kind, count)| match kind {
            DocumentKind::Media => counted(count, "file"),
            _ => counted(count, &kind.to_string()),
        });
        match parts.collect::<Vec<_>>().as_slice() {
            [] => format!("Published {} and scheduled {} imported documents", self.published, self.scheduled),
            [only] => format!("Imported {only}"),
            [first @ .., last] => format!("Imported {} and {last}", first.join(", ")),
        }
    }

    pub fn into_report(self, format: &'static str, dry_run: bool, run_id: Option<RunId>) -> Report {
        let count = |(kind, [added, updated, unchanged, kept]): (_, [usize; 4])| Count {
            kind,
            added,
            updated,
            unchanged,
            kept,
        };
        let remark = |((kind, message), places): (_, Vec<_>)| Remark { kind, message, count: places.len(), places };
        let mut notes: Vec<Remark> = self.places.into_iter().map(remark).collect();
        notes.sort_by_key(|remark| (remark.kind, std::cmp::Reverse(remark.count)));
        let (counts, published, scheduled) =
            (self.fates.into_iter().map(count).collect(), self.published, self.scheduled);
        Report { format, dry_run, run_id, counts, published, scheduled, notes, unlisted_notes: 0 }
    }
}
