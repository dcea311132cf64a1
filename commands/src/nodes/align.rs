//! Pairs written children with stored ones where no `uid` says which is which, in linear time.

use std::collections::VecDeque;

use daybook_domain::NodeId;
use rustc_hash::FxHashMap;

/// How many stored children an edited one may lie beyond its neighbour.
const LOOKAHEAD: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Likeness<'a> {
    /// Its identity is settled already.
    Known(NodeId),
    /// `sort` is a tag, `#text` or `#comment`; only nodes of one sort are paired. `content` is a hash.
    Open { sort: &'a str, content: u64, pairing: Pairing },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pairing {
    /// With its equal anywhere, or else with a node of its sort in its place.
    Any,
    /// White space, whose equals are everywhere.
    InPlace,
}

/// For each written child, the index of the stored child that it continues. A stored child for which `may_differ` is
/// false is paired only with its equal.
pub fn align(
    stored: &[Likeness<'_>],
    written: &[Likeness<'_>],
    may_differ: impl Fn(usize) -> bool,
) -> Vec<Option<usize>> {
    let prefix = stored.iter().zip(written).take_while(|(a, b)| a == b).count();
    let suffix = stored[prefix..].iter().rev().zip(written[prefix..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (stored_end, written_end) = (stored.len() - suffix, written.len() - suffix);

    let mut equals: FxHashMap<Likeness<'_>, VecDeque<usize>> = FxHashMap::default();
    for (index, likeness) in stored.iter().enumerate().take(stored_end).skip(prefix) {
        if !matches!(likeness, Likeness::Open { pairing: Pairing::InPlace, .. }) {
            equals.entry(*likeness).or_default().push_back(index);
        }
    }
    let middle = written[prefix..written_end].iter().map(|likeness| equals.get_mut(likeness)?.pop_front());
    let mut pairs: Vec<_> = (0..prefix).map(Some).chain(middle).chain((stored_end..stored.len()).map(Some)).collect();

    let mut taken = vec![false; stored.len()];
    pairs.iter().flatten().for_each(|index| taken[*index] = true);
    let mut next = 0;
    for (pair, likeness) in pairs.iter_mut().zip(written) {
        if let (None, Likeness::Open { sort, .. }) = (*pair, likeness) {
            let mut free = (next..stored.len()).take(LOOKAHEAD).take_while(|index| !taken[*index]);
            *pair = free.find(|index| {
                matches!(stored[*index], Likeness::Open { sort: other, .. } if other == *sort) && may_differ(*index)
            });
        }
        if let Some(index) = *pair {
            (taken[index], next) = (true, index + 1);
        }
    }
    pairs
}
