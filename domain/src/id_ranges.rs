//! A map from node ids to values that stores runs, because ids are handed out in runs.

use imbl::OrdMap;
use serde::{Deserialize, Serialize};

use crate::NodeId;

/// The ids from the first to the last, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdRange(pub NodeId, pub NodeId);

impl IdRange {
    /// Groups ids into ranges. Two neighbours share a range when `joins` accepts the gap between them.
    pub fn covering(mut ids: Vec<NodeId>, joins: impl Fn(NodeId, NodeId) -> bool) -> Vec<IdRange> {
        ids.sort_unstable();
        let mut ranges: Vec<IdRange> = Vec::new();
        for id in ids {
            match ranges.last_mut() {
                Some(IdRange(_, last)) if id <= last.next() || joins(*last, id) => *last = id,
                _ => ranges.push(IdRange(id, id)),
            }
        }
        ranges
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdRanges<V: Clone>(OrdMap<NodeId, (NodeId, V)>);

impl<V: Clone> Default for IdRanges<V> {
    fn default() -> Self {
        Self(OrdMap::new())
    }
}

impl<V: Copy + PartialEq> IdRanges<V> {
    pub fn get(&self, id: NodeId) -> Option<V> {
        self.0.get_prev(&id).filter(|(_, (last, _))| id <= *last).map(|(_, (_, value))| *value)
    }

    pub fn last_id(&self) -> Option<NodeId> {
        self.0.get_max().map(|(_, (last, _))| *last)
    }

    /// The stored runs that share an id with `range`, highest first.
    pub fn overlapping(&self, range: IdRange) -> impl Iterator<Item = (IdRange, V)> {
        let runs = self.0.range(..=range.1).rev().map(|(first, (last, value))| (IdRange(*first, *last), *value));
        runs.take_while(move |(run, _)| run.1 >= range.0)
    }

    /// Gives every id in `range` the value, replacing what it had.
    pub fn set(&mut self, range: IdRange, value: V) {
        let IdRange(mut first, mut last) = range;
        let with_neighbours = IdRange(NodeId(first.0.saturating_sub(1)), last.next());
        for (run, old) in self.overlapping(with_neighbours).collect::<Vec<_>>() {
            self.0.remove(&run.0);
            if old == value {
                (first, last) = (first.min(run.0), last.max(run.1));
                continue;
            }
            if run.0 < range.0 {
                self.0.insert(run.0, (run.1.min(NodeId(range.0.0 - 1)), old));
            }
            if run.1 > range.1 {
                self.0.insert(run.0.max(range.1.next()), (run.1, old));
            }
        }
        self.0.insert(first, (last, value));
    }
}
