//! The entries of one collection in one version, each in a slot, with the columns that queries have asked for.

use daybook_domain::{
    Document, DocumentId, NodeId, Site, Version,
    content::{Collection, Entry},
};
use rustc_hash::FxHashMap;

use super::{
    Ratings,
    column::{Column, Ranked, Slot, keep},
    repeats::Repeats,
    subject::{ColumnId, Condition, Key, Subject, Test},
};

/// After more changes than this at once, as from an import, building a column again is cheaper than patching it.
const PATCHED_CHANGES: usize = 512;

#[derive(Clone)]
pub(super) struct Table {
    version: Version,
    /// The site that everything here reflects.
    site: Site,
    /// The collection through which the columns were read.
    schema: Option<Document>,
    slots: FxHashMap<DocumentId, Slot>,
    ids: Vec<DocumentId>,
    /// Root ids rise with each new document, so they break ties in the order of creation.
    roots: Vec<NodeId>,
    in_use: Vec<bool>,
    free: Vec<Slot>,
    columns: FxHashMap<ColumnId, Column>,
    /// What its columns of ratings were made from.
    ratings: Ratings,
    pub repeats: Repeats,
}

impl Table {
    pub fn new(version: Version) -> Table {
        let (site, slots, ids, roots, in_use, free, columns, ratings, repeats) = Default::default();
        Table { version, site, schema: None, slots, ids, roots, in_use, free, columns, ratings, repeats }
    }

    pub fn is_ready<'s>(
        &self,
        site: &Site,
        collection: &Collection<'_>,
        mut subjects: impl Iterator<Item = Subject<'s>>,
    ) -> bool {
        self.site.is_clone_of(site)
            && self.schema.as_ref().is_some_and(|schema| schema.changed() == collection.document.changed())
            && subjects.all(|subject| {
                self.newer_ratings(subject).is_none()
                    && subject.column().is_none_or(|id| self.columns.contains_key(&id))
            })
    }

    fn newer_ratings<'s>(&self, subject: Subject<'s>) -> Option<&'s Ratings> {
        match subject {
            Subject::Rating(_, ratings) if !ratings.is_same_as(&self.ratings) => Some(ratings),
            _ => None,
        }
    }

    /// Brings the table in step with `site`, which may be newer or older, and builds the columns that it lacks.
    pub fn prepare<'s>(
        &mut self,
        site: &Site,
        collection: &Collection<'_>,
        subjects: impl Iterator<Item = Subject<'s>>,
    ) {
        self.repeats = Repeats::default();
        let (before, version) = (std::mem::replace(&mut self.site, site.clone()), self.version);
        let is_member = |entry: &Entry<'_>| entry.document.collection() == Some(collection.id());
        let changed: Vec<DocumentId> = match self.schema.replace(collection.document.clone()) {
            None => collection.entry_ids(site, version).collect(),
            Some(schema) => {
                if schema != *collection.document {
                    self.columns.clear();
                }
                before.changes_to(site).collect()
            }
        };
        let change = |id| (id, [&before, site].map(|site| Entry::get(site, version, id).filter(is_member)));
        let changes: Vec<_> =
            changed.into_iter().map(change).filter(|(_, [old, new])| old.or(*new).is_some()).collect();
        if changes.len() > PATCHED_CHANGES {
            self.columns.clear();
        }
        for (id, [old, new]) in changes {
            let slot = self.place(id, new);
            for (column_id, column) in &mut self.columns {
                if let Some(subject) = Subject::of_column(collection, &self.ratings, *column_id) {
                    column.replace(subject, slot, old, new);
                }
            }
        }
        self.columns.retain(|_, column| !column.is_worn());
        for (id, subject) in subjects.filter_map(|subject| Some((subject.column()?, subject))) {
            if let Some(ratings) = self.newer_ratings(subject) {
                self.columns.retain(|id, _| !matches!(id, ColumnId::Rating(_)));
                self.ratings = ratings.clone();
            }
            if !self.columns.contains_key(&id) {
                let column = Column::build(subject, (0..self.ids.len()).map(|slot| self.entry(slot)));
                self.columns.insert(id, column);
            }
        }
    }

    /// Gives the entry its slot, or with `None` takes it away.
    fn place(&mut self, id: DocumentId, entry: Option<Entry<'_>>) -> Slot {
        let slot = *self.slots.entry(id).or_insert_with(|| self.free.pop().unwrap_or(self.ids.len() as Slot));
        let (at, length) = (slot as usize, self.ids.len().max(slot as usize + 1));
        self.ids.resize(length, id);
        self.roots.resize(length, NodeId::default());
        self.in_use.resize(length, false);
        (self.ids[at], self.in_use[at]) = (id, entry.is_some());
        match entry {
            Some(entry) => self.roots[at] = entry.document.root().id(),
            None => self.free.extend(self.slots.remove(&id)),
        }
        slot
    }

    fn entry(&self, slot: usize) -> Option<Entry<'_>> {
        self.in_use[slot].then(|| Entry::get(&self.site, self.version, self.ids[slot]))?
    }

    fn column(&self, subject: Subject<'_>) -> Option<&Column> {
        self.columns.get(&subject.column()?)
    }

    pub fn id(&self, slot: Slot) -> DocumentId {
        self.ids[slot as usize]
    }

    pub fn roots(&self) -> &[NodeId] {
        &self.roots
    }

    pub fn ranked(&self, subject: Subject<'_>) -> Option<&Ranked> {
        if let Column::Ranked(ranked) = self.column(subject)? { Some(ranked) } else { None }
    }

    pub fn groups(&self, subject: Subject<'_>) -> Vec<(Key, DocumentId, usize)> {
        let groups = self.column(subject).map(Column::groups).unwrap_or_default();
        groups.into_iter().map(|(key, slot, count)| (key, self.id(slot), count)).collect()
    }

    /// The slots that meet every condition, in any order.
    pub fn matching(&self, conditions: &[Condition<'_>]) -> Vec<Slot> {
        // The cheap tests go first, so that the others have less to look at.
        let mut conditions: Vec<&Condition<'_>> = conditions.iter().collect();
        conditions.sort_by_key(|Condition { subject, test, is_negated }| {
            (subject.column().is_none(), matches!(test, Test::Contains(_)), *is_negated, !subject.is_many())
        });
        let first = conditions.first().filter(|first| !first.is_negated);
        let selected = first.and_then(|first| self.column(first.subject)?.select(&first.test));
        let rest = &conditions[usize::from(selected.is_some())..];
        let mut slots = selected.unwrap_or_else(|| self.slots_in_use());
        for condition in rest {
            match self.column(condition.subject) {
                Some(column) => column.narrow(&mut slots, self.ids.len(), &condition.test, condition.is_negated),
                None => keep(&mut slots, |slot| self.entry(slot).is_some_and(|entry| condition.holds(entry))),
            }
        }
        slots
    }

    fn slots_in_use(&self) -> Vec<Slot> {
        let mut slots: Vec<Slot> = (0..self.ids.len() as Slot).collect();
        if !self.free.is_empty() {
            keep(&mut slots, |slot| self.in_use[slot]);
        }
        slots
    }
}
