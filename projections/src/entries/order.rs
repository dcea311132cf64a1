//! One page of matching entries in order, found without sorting the rest; and the cursor that marks where it ended.

use std::cmp::Ordering;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use daybook_domain::{NodeId, Refusal, content::Entry};
use serde::{Deserialize, Serialize};

use super::{
    Sort,
    column::Slot,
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

/// The slots of the page, and whether more follow it.
pub(super) fn page(
    table: &Table,
    mut slots: Vec<Slot>,
    sort: &[(Subject<'_>, bool)],
    after: Option<&Cursor>,
    offset: usize,
    limit: usize,
) -> (Vec<Slot>, bool) {
    let columns = sort.iter().filter_map(|(subject, descending)| Some((table.ranked(*subject)?, *descending)));
    let newest_first = sort.first().is_some_and(|(_, descending)| *descending);
    let axes = columns.clone().map(|(column, descending)| Axis::Ranks(&column.ranks, descending));
    let axes: Vec<Axis<'_>> = axes.chain([Axis::Roots(table.roots(), newest_first)]).collect();
    let places = |slot: Slot| axes.iter().map(move |axis| axis.place(slot));

    if let Some(Cursor(keys, root)) = after {
        let passed = columns.zip(keys).map(|((column, descending), key)| {
            place(key.as_ref().map_or(0, |key| column.doubled_rank(key)), descending)
        });
        let passed: Vec<u64> = passed.chain([place(root.0, newest_first)]).collect();
        slots.retain(|slot| places(*slot).cmp(passed.iter().copied()) == Ordering::Greater);
    }
    let end = offset.saturating_add(limit);
    let has_more = slots.len() > end;
    let mut page = first_few(slots, &axes, end);
    let order = |a: &Slot, b: &Slot| places(*a).cmp(places(*b));
    if offset >= page.len() {
        return (Vec::new(), false);
    }
    page.select_nth_unstable_by(offset, order);
    page.drain(..offset);
    page.sort_unstable_by(order);
    (page, has_more)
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
