//! Merges CSS into a stylesheet. Rules that are there change where they stand, so the cascade keeps its order.

use daybook_domain::{
    Document, Node, NodeId, Refusal, Slot, Value,
    stylesheet::{Css, key},
};

use super::{
    matching::{Matches, item_key, node_key},
    paged::Reach,
    parse::Item,
    preamble,
    sheet::Sheet,
    shorthands,
};

/// What happens to a rule that the input names.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matched {
    /// The declarations that the input names change, and the others stay.
    Patch,
    /// It holds exactly what the input gives.
    Replace,
}

pub(super) fn merge(sheet: &mut Sheet<'_, '_>, items: &[Item], matched: Matched) -> Result<(), Refusal> {
    let rules = preamble::merge(sheet, items)?;
    merge_rules(sheet, rules, matched, &Reach::Sheet)
}

/// The same, for CSS whose opening statements are already in place.
pub(super) fn merge_rules(
    sheet: &mut Sheet<'_, '_>,
    rules: &[Item],
    matched: Matched,
    reach: &Reach,
) -> Result<(), Refusal> {
    let before = sheet.draft()?;
    let mut merge = Merge { sheet, before: &before, matched, reach };
    let mut matches = Matches::find_within(reach, &before, before.root(), rules);
    let rest = merge.update(rules, &mut matches)?;
    merge.append(before.root(), &rest)
}

/// Merges declarations into one stored rule.
pub(super) fn patch_rule(sheet: &mut Sheet<'_, '_>, rule: NodeId, items: &[Item]) -> Result<(), Refusal> {
    let before = sheet.draft()?;
    let Some(rule) = before.node(rule) else { return Ok(()) };
    Merge { sheet, before: &before, matched: Matched::Patch, reach: &Reach::Sheet }.patch(rule, items)
}

struct Merge<'m, 'd, 'a> {
    sheet: &'m mut Sheet<'d, 'a>,
    before: &'m Document,
    matched: Matched,
    reach: &'m Reach,
}

impl<'m> Merge<'m, '_, '_> {
    /// Changes what is there, and yields the rest inside copies of its groups.
    fn update(&mut self, items: &[Item], matches: &mut Matches<'m>) -> Result<Vec<Item>, Refusal> {
        let mut rest = Vec::new();
        for item in items {
            let (css, candidates) = (item.css(), matches.of(item));
            if candidates.stored.is_empty() {
                rest.push(item.clone());
            } else if css.is_group() {
                let inside = self.update(&item.children, &mut candidates.inside)?;
                rest.extend((!inside.is_empty()).then(|| Item::new(css, inside)));
            } else if let Some(node) = candidates.take(css) {
                self.update_node(node, item)?;
            } else {
                rest.push(item.clone());
            }
        }
        Ok(rest)
    }

    fn update_node(&mut self, node: &'m Node, item: &Item) -> Result<(), Refusal> {
        match item.css() {
            Css::Declaration { value, .. } if node.text(key::VALUE) != Some(value) => {
                self.sheet.decision.set(node.id(), key::VALUE, Some(Value::text(value)))
            }
            css if !css.has_block() || Item::beneath(self.before, node) == item.children => Ok(()),
            // The rest of this rule is on another page.
            _ if !self.reach.has_all_of(self.before, node) => self.patch(node, &item.children),
            // As in a browser, an animation that is defined again keeps none of its earlier frames.
            css @ Css::AtRule { prelude, .. } if css.is_keyframes() => {
                if node.children().len() > item.children.len() {
                    self.sheet.decision.warn(format!("`@keyframes {prelude}` now has only the frames that you gave."));
                }
                self.sheet.replace_children(node.id(), &item.children)
            }
            _ if self.matched == Matched::Replace => self.sheet.replace_children(node.id(), &item.children),
            _ => self.patch(node, &item.children),
        }
    }

    fn patch(&mut self, rule: &'m Node, items: &[Item]) -> Result<(), Refusal> {
        let mut matches = Matches::find_within(self.reach, self.before, rule, items);
        let (leading, nested) = items.split_at(items.iter().take_while(|item| !item.css().has_block()).count());
        let (leading, nested) = (self.update(leading, &mut matches)?, self.update(nested, &mut matches)?);
        self.append(rule, &nested)?;
        // After a nested rule, a new declaration would override it.
        let declarations = self.before.children(rule).take_while(|node| !Css::of(node).is_some_and(Css::has_block));
        self.sheet.insert(Slot { parent: rule.id(), after: declarations.last().map(Node::id) }, &leading)?;
        shorthands::keep_effective(self.sheet, rule.id(), items)
    }

    /// Adds items at the end. A group that is already last takes its additions, instead of being repeated.
    fn append(&mut self, parent: &'m Node, items: &[Item]) -> Result<(), Refusal> {
        let last = self.before.children(parent).next_back();
        let items = match last.zip(items.split_first()) {
            Some((last, (first, others)))
                if first.css().is_group() && node_key(self.before, last) == item_key(first) =>
            {
                self.append(last, &first.children)?;
                others
            }
            _ => items,
        };
        self.sheet.insert(Slot { parent: parent.id(), after: last.map(Node::id) }, items)
    }
}
