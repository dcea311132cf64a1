//! Diff and merge of ordered lists of distinct items: a node's children, and its property keys.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

/// The largest set of items that are in both lists in the same order. Every other item of `new` has to be placed.
pub(crate) fn unmoved<T: Copy + Eq + Hash>(old: &[T], new: &[T]) -> FxHashSet<T> {
    let old_positions: FxHashMap<T, usize> = old.iter().copied().zip(0..).collect();
    let shared: Vec<(T, usize)> = new.iter().filter_map(|item| Some((*item, *old_positions.get(item)?))).collect();
    // Longest increasing subsequence: `tails[n]` ends the best run of length n + 1.
    let mut tails: Vec<usize> = Vec::new();
    let mut previous: Vec<Option<usize>> = Vec::with_capacity(shared.len());
    for (index, (_, position)) in shared.iter().enumerate() {
        let length = tails.partition_point(|tail| shared[*tail].1 < *position);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    std::iter::successors(tails.last().copied(), |index| previous[*index]).map(|index| shared[index].0).collect()
}

/// Orders the items that `keep` accepts: as `ours` has them, with those that `theirs` placed behind their neighbour
/// there. Fails with an item that both sides moved, to different places.
pub(crate) fn merge_order<T: Copy + Eq + Hash>(
    [base, ours, theirs]: [&[T]; 3],
    keep: impl Fn(T) -> bool,
) -> Result<Vec<T>, T> {
    let (still_ours, still_theirs) = (unmoved(base, ours), unmoved(base, theirs));
    let in_base: FxHashSet<T> = base.iter().copied().collect();
    let before_in_ours: FxHashMap<T, Option<T>> = with_previous(ours).collect();

    // The runs that `theirs` placed, by the unmoved item that each follows.
    let mut runs: FxHashMap<Option<T>, Vec<T>> = FxHashMap::default();
    let mut placed = FxHashSet::default();
    let mut anchor = None;
    for (item, previous) in with_previous(theirs).filter(|(item, _)| keep(*item)) {
        let moved_by_ours = before_in_ours.get(&item).filter(|_| !still_ours.contains(&item));
        if still_theirs.contains(&item) {
            anchor = if still_ours.contains(&item) { Some(item) } else { anchor };
        } else if moved_by_ours.is_none() {
            runs.entry(anchor).or_default().push(item);
            placed.insert(item);
        } else if in_base.contains(&item) && moved_by_ours != Some(&previous) {
            return Err(item);
        }
    }

    let mut merged = Vec::with_capacity(ours.len() + placed.len());
    let mut waiting = runs.remove(&None).unwrap_or_default();
    for item in ours.iter().copied().filter(|item| keep(*item) && !placed.contains(item)) {
        // Where both sides placed items in one gap, ours come first, as they were there first.
        if still_ours.contains(&item) {
            merged.append(&mut waiting);
            waiting = runs.remove(&Some(item)).unwrap_or_default();
        }
        merged.push(item);
    }
    merged.append(&mut waiting);
    Ok(merged)
}

fn with_previous<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, Option<T>)> {
    items.iter().copied().zip(std::iter::once(None).chain(items.iter().copied().map(Some)))
}
