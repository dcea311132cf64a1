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

const BLOCK: usize = 64;

#[derive(Clone)]
pub(super) enum Column {
    Ranked(Ranked),
    /// For a field of lists: the slots that have each value, in order.
    Postings(BTreeMap<Key, Vec<Slot>>),
}

#[derive(Clone)]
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

    /// The slots that pass, where the column can find them faster than by trying every entry.
    pub fn select(&self, test: &Test) -> Option<Vec<Slot>> {
        let Test::Within { ranges, or_missing: false } = test else { return None };
        let [range] = &ranges[..] else { return None };
        match self {
            Column::Ranked(ranked) => Some(ranked.select(range)),
            Column::Postings(postings) => {
                let mut lists = postings.range(range.clone());
                let only = lists.next().map(|(_, slots)| slots);
                lists.next().is_none().then(|| only.cloned().unwrap_or_default())
            }
        }
    }

    /// Drops the slots that fail the test, or if it is negated those that pass.
    pub fn narrow(&self, slots: &mut Vec<Slot>, table_size: usize, test: &Test, is_negated: bool) {
        match self {
            Column::Ranked(ranked) => ranked.narrow(slots, test, is_negated),
            Column::Postings(postings) => {
                let Test::Within { ranges, or_missing } = test else { return };
                let mut passes = vec![*or_missing; table_size];
                if *or_missing {
                    postings.values().flatten().for_each(|slot| passes[*slot as usize] = false);
                }
                let lists = ranges.iter().flat_map(|range| postings.range(range.clone()));
                lists.flat_map(|(_, slots)| slots).for_each(|slot| passes[*slot as usize] = true);
                keep(slots, |slot| passes[slot] != is_negated);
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

    /// Counting a block is vectorised, and settles it when a filter is narrow or follows the order of creation.
    fn select(&self, range: &KeyRange) -> Vec<Slot> {
        let Range { start, end } = self.ranks_within(range);
        let passes = |rank: u32| rank.wrapping_sub(start) < end - start;
        let (mut slots, mut mixed) = (Vec::new(), Vec::new());
        for (first, block) in (0..).step_by(BLOCK).zip(self.ranks.chunks(BLOCK)) {
            let all = first..first + block.len() as Slot;
            match block.iter().map(|rank| u32::from(passes(*rank))).sum::<u32>() as usize {
                0 => {}
                count if count == block.len() => slots.extend(all),
                _ => mixed.extend(all),
            }
        }
        keep(&mut mixed, |slot| passes(self.ranks[slot]));
        slots.append(&mut mixed);
        slots
    }

    fn narrow(&self, slots: &mut Vec<Slot>, test: &Test, is_negated: bool) {
        let ranks = &self.ranks[..];
        let Test::Within { ranges, or_missing } = test else {
            let key = |slot: usize| self.keys.get(ranks[slot].checked_sub(1)? as usize);
            return keep(slots, |slot| test.passes(key(slot)));
        };
        let ranges: Vec<Range<u32>> =
            ranges.iter().map(|range| self.ranks_within(range)).chain(or_missing.then_some(0..1)).collect();
        if let [Range { start, end }] = ranges[..] {
            keep(slots, |slot| (ranks[slot].wrapping_sub(start) < end - start) != is_negated);
        } else {
            let mut passes = vec![is_negated; self.keys.len() + 1];
            ranges.into_iter().flatten().for_each(|rank| passes[rank as usize] = !is_negated);
            keep(slots, |slot| passes[ranks[slot] as usize]);
        }
    }
}

/// `retain` without its branch, which a filter that half the entries pass would mispredict all the time.
pub(super) fn keep(slots: &mut Vec<Slot>, passes: impl Fn(usize) -> bool) {
    let (all, mut count) = (slots.as_mut_slice(), 0);
    for at in 0..all.len() {
        let slot = all[at];
        all[count] = slot;
        count += usize::from(passes(slot as usize));
    }
    slots.truncate(count);
}
