//! One field of every entry of a collection, by slot.
//!
//! A value is held as its rank among the column's distinct values, so filtering and sorting compare small integers in
//! one dense array whatever the field's type.

use std::{
    collections::BTreeMap,
    ops::{Bound, Range},
};

use daybook_domain::content::Entry;

use super::subject::{Key, KeyRange, Subject, Test};

pub(super) type Slot = u32;

pub(super) enum Column {
    Ranked(Ranked),
    /// For a field of lists: the slots that have each value, in order.
    Postings(BTreeMap<Key, Vec<Slot>>),
}

pub(super) struct Ranked {
    /// Distinct and in order. Some may no longer be in use.
    keys: Vec<Key>,
    /// For each slot, one more than the index of its key, or 0 for none.
    pub ranks: Vec<u32>,
}

impl Column {
    pub fn build<'a>(subject: Subject<'_>, entries: impl Iterator<Item = Option<Entry<'a>>>) -> Column {
        if subject.is_many() {
            let mut column = Column::Postings(BTreeMap::new());
            (0..).zip(entries).for_each(|(slot, entry)| column.replace(subject, slot, None, entry));
            return column;
        }
        let mut ranked = Ranked { keys: Vec::new(), ranks: Vec::new() };
        let mut pairs = Vec::new();
        for (slot, entry) in entries.enumerate() {
            ranked.ranks.push(0);
            pairs.extend(entry.and_then(|entry| subject.key(entry)).map(|key| (key, slot)));
        }
        pairs.sort_unstable();
        for (key, slot) in pairs {
            if ranked.keys.last() != Some(&key) {
                ranked.keys.push(key);
            }
            ranked.ranks[slot] = ranked.keys.len() as u32;
        }
        Column::Ranked(ranked)
    }

    pub fn replace(&mut self, subject: Subject<'_>, slot: Slot, old: Option<Entry<'_>>, new: Option<Entry<'_>>) {
        let postings = match self {
            Column::Ranked(ranked) => return ranked.set(slot as usize, new.and_then(|entry| subject.key(entry))),
            Column::Postings(postings) => postings,
        };
        let [old, new] = [old, new].map(|entry| entry.map(|entry| subject.keys(entry)).unwrap_or_default());
        if old == new {
            return;
        }
        for key in old {
            if let Some(slots) = postings.get_mut(&key)
                && let Ok(at) = slots.binary_search(&slot)
            {
                slots.remove(at);
                if slots.is_empty() {
                    postings.remove(&key);
                }
            }
        }
        for key in new {
            let slots = postings.entry(key).or_default();
            if let Err(at) = slots.binary_search(&slot) {
                slots.insert(at, slot);
            }
        }
    }

    /// Whether edits have left it with so many unused keys that it is better built again.
    pub fn is_worn(&self) -> bool {
        matches!(self, Column::Ranked(ranked) if ranked.keys.len() > 2 * ranked.ranks.len() + 64)
    }

    /// Clears the slots of `mask` that fail the test, or if it is negated those that pass.
    pub fn narrow(&self, mask: &mut [bool], test: &Test, is_negated: bool) {
        match self {
            Column::Ranked(ranked) => ranked.narrow(mask, test, is_negated),
            Column::Postings(postings) => {
                let Test::Within { ranges, or_missing } = test else { return };
                let mut passes = vec![*or_missing; mask.len()];
                if *or_missing {
                    postings.values().flatten().for_each(|slot| passes[*slot as usize] = false);
                }
                let lists = ranges.iter().flat_map(|range| postings.range(range.clone()));
                lists.flat_map(|(_, slots)| slots).for_each(|slot| passes[*slot as usize] = true);
                mask.iter_mut().zip(passes).for_each(|(kept, passes)| *kept &= passes != is_negated);
            }
        }
    }

    /// Each value in use, with the first slot that has it and the number that do.
    pub fn groups(&self) -> Vec<(Key, Slot, usize)> {
        match self {
            Column::Postings(postings) => {
                postings.iter().filter_map(|(key, slots)| Some((key.clone(), *slots.first()?, slots.len()))).collect()
            }
            Column::Ranked(Ranked { keys, ranks }) => {
                let mut groups: Vec<_> = keys.iter().map(|key| (key.clone(), Slot::MAX, 0)).collect();
                for (slot, rank) in (0..).zip(ranks).filter(|(_, rank)| **rank > 0) {
                    let (_, first, count) = &mut groups[*rank as usize - 1];
                    (*first, *count) = (slot.min(*first), *count + 1);
                }
                groups.retain(|(_, _, count)| *count > 0);
                groups
            }
        }
    }
}

impl Ranked {
    /// A value that is new to the column moves the ranks above it up by one, which costs less than one query.
    fn set(&mut self, slot: usize, key: Option<Key>) {
        let rank = key.map_or(0, |key| {
            let index = self.keys.binary_search(&key).unwrap_or_else(|index| {
                if index < self.keys.len() {
                    self.ranks.iter_mut().for_each(|rank| *rank += u32::from(*rank > index as u32));
                }
                self.keys.insert(index, key);
                index
            });
            index as u32 + 1
        });
        self.ranks.resize(self.ranks.len().max(slot + 1), 0);
        self.ranks[slot] = rank;
    }

    /// Twice the key's rank; for a key that is not in the column, the odd number between its neighbours'.
    pub fn doubled_rank(&self, key: &Key) -> u64 {
        self.keys.binary_search(key).map_or_else(|index| 2 * index as u64 + 1, |index| 2 * (index as u64 + 1))
    }

    fn ranks_within(&self, (from, to): &KeyRange) -> Range<u32> {
        let rank_after = |bound: &Key, takes_equal| {
            self.keys.partition_point(|key| key < bound || takes_equal && key == bound) as u32 + 1
        };
        let start = match from {
            Bound::Included(key) => rank_after(key, false),
            Bound::Excluded(key) => rank_after(key, true),
            Bound::Unbounded => 1,
        };
        let end = match to {
            Bound::Included(key) => rank_after(key, true),
            Bound::Excluded(key) => rank_after(key, false),
            Bound::Unbounded => self.keys.len() as u32 + 1,
        };
        start..end.max(start)
    }

    fn narrow(&self, mask: &mut [bool], test: &Test, is_negated: bool) {
        let slots = mask.iter_mut().zip(&self.ranks);
        let Test::Within { ranges, or_missing } = test else {
            // Only the slots that are still in the running are worth a search of their text.
            for (kept, rank) in slots.filter(|(kept, _)| **kept) {
                *kept = test.passes(rank.checked_sub(1).and_then(|index| self.keys.get(index as usize)));
            }
            return;
        };
        let ranges: Vec<Range<u32>> =
            ranges.iter().map(|range| self.ranks_within(range)).chain(or_missing.then_some(0..1)).collect();
        if let [Range { start, end }] = ranges[..] {
            slots.for_each(|(kept, rank)| *kept &= (rank.wrapping_sub(start) < end - start) != is_negated);
        } else {
            let mut passes = vec![is_negated; self.keys.len() + 1];
            ranges.into_iter().flatten().for_each(|rank| passes[rank as usize] = !is_negated);
            slots.for_each(|(kept, rank)| *kept &= passes[*rank as usize]);
        }
    }
}
