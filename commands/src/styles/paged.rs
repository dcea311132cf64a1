//! Writing back the pages of a long read. A page changes only the part of the sheet that it showed.

use daybook_domain::{Document, Node, NodeId, Refusal, stylesheet::ReadNote};
use rustc_hash::FxHashSet;

use super::{
    merge::{Matched, merge_rules},
    parse::Item,
    preamble,
    sheet::Sheet,
};

/// The stored nodes that an input may stand for.
pub(super) enum Reach {
    Sheet,
    Page(FxHashSet<NodeId>),
}

impl Reach {
    /// The nodes from `first` to the end of `last`, and the blocks that they stand in.
    fn between(sheet: &Document, first: NodeId, last: NodeId) -> Option<Reach> {
        let end = sheet.subtree(sheet.node(last)?).last()?.id();
        let mut nodes: FxHashSet<NodeId> = sheet.ancestors(sheet.node(first)?).map(Node::id).collect();
        let mut from_first = sheet.subtree(sheet.root()).map(Node::id).skip_while(|id| *id != first);
        let reaches_end = from_first.any(|id| {
            nodes.insert(id);
            id == end
        });
        reaches_end.then_some(Reach::Page(nodes))
    }

    pub fn has(&self, node: &Node) -> bool {
        match self {
            Reach::Sheet => true,
            Reach::Page(nodes) => nodes.contains(&node.id()),
        }
    }

    pub fn has_all_of(&self, sheet: &Document, top: &Node) -> bool {
        matches!(self, Reach::Sheet) || sheet.subtree(top).all(|node| self.has(node))
    }
}

pub(super) fn is_note(item: &Item) -> bool {
    ReadNote::of(item.css()).is_some()
}

/// Merges CSS that holds any number of pages, each ended by its note.
pub(super) fn merge_pages(sheet: &mut Sheet<'_, '_>, items: &[Item], matched: Matched) -> Result<(), Refusal> {
    let ends = |item: &Item| match ReadNote::of(item.css()) {
        Some(ReadNote::Page { first, last }) => Some((first, last)),
        _ => None,
    };
    for page in items.split_inclusive(|item| ends(item).is_some()) {
        let reach = match page.last().and_then(ends) {
            Some((first, last)) => Reach::between(&sheet.draft()?, first, last).ok_or_else(|| {
                Refusal::conflict("This page of CSS is from another stylesheet, or from before this one changed.")
                    .hint("Nothing was saved. Read the page again, or leave out its closing comment to merge it.")
            })?,
            None => Reach::Sheet,
        };
        let page: Vec<Item> = page.iter().filter(|item| !is_note(item)).cloned().collect();
        let rules = preamble::merge(sheet, &page)?;
        merge_rules(sheet, rules, matched, &reach)?;
    }
    Ok(())
}
