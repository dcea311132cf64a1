//! The whole result of a query that keeps coming back.
//!
//! One page costs a pass over its collection. Someone who reads every page, as an export or a crawler does, would
//! otherwise take time that grows with the square of the collection.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{
    Query,
    column::Slot,
    subject::{ColumnId, Condition, Subject, Test},
};

/// Sorting all the matches costs about as much as finding this many pages.
const SORT_AT_ASKING: u32 = 32;
const REMEMBERED: usize = 16;
/// A query with longer operands is not remembered, since they can be as large as a request.
const OPERAND_BYTES: usize = 4 << 10;

/// A query without its paging.
#[derive(PartialEq)]
struct Question {
    conditions: Vec<(ColumnId, Test, bool)>,
    sort: Vec<(ColumnId, bool)>,
}

struct Asked {
    question: Question,
    times: u32,
    sorted: Option<Arc<[Slot]>>,
}

/// The latest last. A copy starts empty, since its table is about to change.
#[derive(Default)]
pub(super) struct Repeats(Mutex<Vec<Asked>>);

impl Clone for Repeats {
    fn clone(&self) -> Repeats {
        Repeats::default()
    }
}

impl Repeats {
    /// Every match in order, once the query has been asked often enough to be worth `sort_all`.
    pub fn sorted(
        &self,
        query: &Query,
        conditions: &[Condition<'_>],
        sort: &[(Subject<'_>, bool)],
        sort_all: impl FnOnce() -> Vec<Slot>,
    ) -> Option<Arc<[Slot]>> {
        if query.filters.iter().flat_map(|filter| &filter.operands).map(String::len).sum::<usize>() > OPERAND_BYTES {
            return None;
        }
        let condition = |it: &Condition<'_>| Some((it.subject.column()?, it.test.clone(), it.is_negated));
        let question = Question {
            conditions: conditions.iter().map(condition).collect::<Option<_>>()?,
            sort: sort.iter().map(|(key, descending)| Some((key.column()?, *descending))).collect::<Option<_>>()?,
        };
        let mut recent = self.0.lock();
        let mut asked = match recent.iter().rposition(|asked| asked.question == question) {
            Some(at) => recent.remove(at),
            None => Asked { question, times: 0, sorted: None },
        };
        asked.times = asked.times.saturating_add(1);
        if asked.times == SORT_AT_ASKING {
            asked.sorted = Some(parking_lot::MutexGuard::unlocked(&mut recent, sort_all).into());
        }
        if recent.len() >= REMEMBERED {
            recent.remove(0);
        }
        let sorted = asked.sorted.clone();
        recent.push(asked);
        sorted
    }
}
