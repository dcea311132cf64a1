//! One page of matching entries in order, found without sorting the rest; and the cursor that marks where it ended.

use std::cmp::Ordering;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use daybook_domain::{NodeId, Refusal, content::Entry};
use serde::{Deserialize, Serialize};

use super::{
    Sort,
    column::{Ranked, Slot},
    subject::{Key, Subject},
    table::Table,
};

/// The sort keys of the last entry of a page. That entry need not exist any longer.
#[derive(Serialize, Deserialize)]
pub(super) struct Cursor(Vec<Option<Key>>, NodeId);

impl Cursor {
    pub fn at(entry: Entry<'_>, sort: &[(Subject<'_>, bool)]) -> Cursor {
        Cursor(sort.iter().map(|(subject, _)| subject.key(entry)).collect(), entry.document.root().id())
    }

    pub fn encode(&self, sort: &[Sort]) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(postcard::to_stdvec(&(spell(sort), self)).unwrap_or_default())
    }

    pub fn decode(text: &str, sort: &[Sort]) -> Result<Cursor, Refusal> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).unwrap_or_default();
        match postcard::from_bytes::<(String, Cursor)>(&bytes) {
            Ok((spelled, cursor)) if spelled == spell(sort) && cursor.0.len() == sort.len() => Ok(cursor),
            _ => Err(Refusal::invalid("`cursor` is not the `next` of a list with this `sort`.")
                .hint("Pass `next` back as it is, with the same sort, or leave `cursor` out to start again.")),
        }
    }
}

fn spell(sort: &[Sort]) -> String {
    sort.iter().flat_map(|key| [if key.descending { "-" } else { "+" }, &key.field]).collect()
}

/// One sort key as a number for each slot: lower comes first.
#[derive(Clone, Copy)]
enum Axis<'a> {
    Ranks(&'a [u32], bool),
    Roots(&'a [NodeId], bool),
}

impl Axis<'_> {
    fn place(self, slot: Slot) -> u64 {
        match self {
            Axis::Ranks(ranks, descending) => place(2 * u64::from(ranks[slot as usize]), descending),
            Axis::Roots(roots, descending) => place(roots[slot as usize].0, descending),
        }
    }
}

/// Zero, which is no value, comes last in either direction.
fn place(rank: u64, descending: bool) -> u64 {
    if descending { !rank } else { rank.wrapping_sub(1) }
}

/// Which of the matches are wanted.
pub(super) struct Window<'a> {
    pub after: Option<&'a Cursor>,
    pub offset: usize,
    pub limit: usize,
}

/// A sort, over the columns of one table.
pub(super) struct Order<'a> {
    columns: Vec<(&'a Ranked, bool)>,
    newest_first: bool,
    /// One for each column, and then the one that breaks ties.
    axes: Vec<Axis<'a>>,
}

impl<'a> Order<'a> {
    pub fn new(table: &'a Table, sort: &[(Subject<'_>, bool)]) -> Order<'a> {
        let column = |(subject, descending): &(Subject<'_>, bool)| Some((table.ranked(*subject)?, *descending));
        let columns: Vec<(&Ranked, bool)> = sort.iter().filter_map(column).collect();
        let newest_first = sort.first().is_some_and(|(_, descending)| *descending);
        let axes = columns.iter().map(|(column, descending)| Axis::Ranks(&column.ranks, *descending));
        Order { axes: axes.chain([Axis::Roots(table.roots(), newest_first)]).collect(), columns, newest_first }
    }

    fn places(&self, slot: Slot) -> impl Iterator<Item = u64> {
        self.axes.iter().map(move |axis| axis.place(slot))
    }

    fn compare(&self, a: Slot, b: Slot) -> Ordering {
        self.places(a).cmp(self.places(b))
    }

    /// Whether a slot was on the cursor's page or an earlier one.
    fn passed_by(&self, Cursor(keys, root): &Cursor) -> impl Fn(&Slot) -> bool {
        let passed = self.columns.iter().zip(keys).map(|((column, descending), key)| {
            place(key.as_ref().map_or(0, |key| column.doubled_rank(key)), *descending)
        });
        let passed: Vec<u64> = passed.chain([place(root.0, self.newest_first)]).collect();
        move |slot| self.places(*slot).le(passed.iter().copied())
    }

    pub fn all(&self, slots: Vec<Slot>) -> Vec<Slot> {
        let mut placed = Vec::from_iter(slots.into_iter().map(|slot| (self.axes[0].place(slot), slot)));
        placed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| self.compare(a.1, b.1)));
        placed.into_iter().map(|(_, slot)| slot).collect()
    }

    /// The slots of the page, and whether more follow it.
    pub fn page(&self, mut slots: Vec<Slot>, Window { after, offset, limit }: Window<'_>) -> (Vec<Slot>, bool) {
        if let Some(is_passed) = after.map(|cursor| self.passed_by(cursor)) {
            slots.retain(|slot| !is_passed(slot));
        }
        let end = offset.saturating_add(limit);
        let has_more = slots.len() > end;
        let mut page = first_few(slots, &self.axes, end);
        if offset >= page.len() {
            return (Vec::new(), false);
        }
        page.select_nth_unstable_by(offset, |a, b| self.compare(*a, *b));
        page.drain(..offset);
        (self.all(page), has_more)
    }

    /// The same, from what [`Order::all`] gave.
    pub fn page_of_sorted(&self, sorted: &[Slot], Window { after, offset, limit }: Window<'_>) -> (Vec<Slot>, bool) {
        let passed = after.map_or(0, |cursor| sorted.partition_point(self.passed_by(cursor)));
        let rest = sorted.get(passed.saturating_add(offset)..).unwrap_or_default();
        (rest.iter().take(limit).copied().collect(), rest.len() > limit)
    }
}

/// The `count` slots that come first, in any order. Each axis settles all but those that tie at its cut.
fn first_few(mut open: Vec<Slot>, axes: &[Axis<'_>], count: usize) -> Vec<Slot> {
    let mut chosen = Vec::new();
    for axis in axes {
        let wanted = count - chosen.len();
        if wanted == 0 || open.len() <= wanted {
            break;
        }
        // A cut found in a sample is never before the true one, and drops most slots at the cost of one pass.
        let stride = (open.len() / wanted).isqrt();
        if stride > 2 {
            let bound = nth_place(open.iter().step_by(stride), *axis, wanted - 1);
            open.retain(|slot| axis.place(*slot) <= bound);
        }
        let cut = nth_place(open.iter(), *axis, wanted - 1);
        chosen.extend(open.iter().filter(|slot| axis.place(**slot) < cut));
        open.retain(|slot| axis.place(*slot) == cut);
    }
    chosen.extend(open.into_iter().take(count - chosen.len()));
    chosen
}

fn nth_place<'a>(slots: impl Iterator<Item = &'a Slot>, axis: Axis<'_>, index: usize) -> u64 {
    let mut places: Vec<u64> = slots.map(|slot| axis.place(*slot)).collect();
    *places.select_nth_unstable(index).1
}
