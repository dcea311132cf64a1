//! The statements that work only at the top of a stylesheet: `@charset`, `@layer a, b;`, `@import` and `@namespace`.

use daybook_domain::{Document, Node, Refusal, Slot, excerpt, stylesheet::Css};
use rustc_hash::FxHashSet;

use super::{
    matching::{item_key, node_key},
    parse::Item,
    sheet::Sheet,
};

/// In the order that a browser requires.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Statement {
    Charset,
    Layer,
    Import,
    Namespace,
}

impl Statement {
    fn of(css: Css<'_>) -> Option<Statement> {
        use Statement::*;
        let names = [("charset", Charset), ("layer", Layer), ("import", Import), ("namespace", Namespace)];
        names.into_iter().find(|(name, _)| css.is_at_rule(name) && !css.has_block()).map(|(_, statement)| statement)
    }
}

/// Puts the input's opening statements where they take effect, and yields the items after them.
pub(super) fn merge<'i>(sheet: &mut Sheet<'_, '_>, items: &'i [Item]) -> Result<&'i [Item], Refusal> {
    let (opening, rules) = items.split_at(length(items.iter().map(Item::css)));
    for item in rules {
        if let (Css::AtRule { name, prelude, .. }, Some(Statement::Import | Statement::Namespace)) =
            (item.css(), Statement::of(item.css()))
        {
            let prelude = excerpt(prelude, 60);
            sheet.decision.warn(format!("Browsers ignore `@{name} {prelude}` after a rule. Put it first in the CSS."));
        }
    }
    if opening.is_empty() {
        return Ok(rules);
    }
    let draft = sheet.draft()?;
    let stored: Vec<(&Node, Css<'_>)> =
        draft.children(draft.root()).filter_map(|node| Some((node, Css::of(node)?))).collect();
    let head = &stored[..length(stored.iter().map(|(_, css)| *css))];
    // Later in the sheet an import is dead, so it does not count as being there.
    let is_there = |(index, (_, css)): &(usize, &(&Node, Css<'_>))| *index < head.len() || !css.is_at_rule("import");
    let known: FxHashSet<String> =
        stored.iter().enumerate().filter(is_there).map(|(_, (node, _))| node_key(&draft, node)).collect();
    let end_of = |last: Statement| {
        let is_within = |css: Css<'_>| Statement::of(css).is_some_and(|statement| statement <= last);
        // A `@layer` after an `@import` ends the part where imports work.
        let is_past = |css: Css<'_>| Statement::of(css).is_some_and(|statement| statement > last);
        let imports_end = head.iter().rposition(|(_, css)| last == Statement::Import && css.is_at_rule("import"));
        let part = &head[..head.iter().take_while(|(_, css)| !is_past(*css)).count()];
        imports_end.or_else(|| part.iter().rposition(|(_, css)| is_within(*css))).map_or(0, |index| index + 1)
    };
    let ends = [Statement::Charset, Statement::Layer, Statement::Import, Statement::Namespace].map(end_of);
    let layers: FxHashSet<&str> = stored.iter().flat_map(|(_, css)| layer_names(*css)).collect();
    let has_import = opening.iter().any(|item| Statement::of(item.css()) > Some(Statement::Layer));

    let mut placed: Vec<(usize, Item)> = Vec::new();
    for item in opening.iter().filter(|item| !known.contains(&item_key(item))) {
        let position = match Statement::of(item.css()) {
            Some(Statement::Charset) => 0,
            Some(Statement::Layer) => {
                let named: FxHashSet<&str> = layer_names(item.css()).collect();
                match named.intersection(&layers).count() {
                    // It orders every layer that the sheet has, so it must be the first to name them.
                    all if all == layers.len() => ends[Statement::Charset as usize],
                    // New layers go above the ones that are there.
                    0 if !has_import => stored.len(),
                    _ => ends[Statement::Layer as usize],
                }
            }
            Some(statement) => ends[statement as usize],
            None => ends[Statement::Charset as usize],
        };
        placed.push((position.max(placed.last().map_or(0, |(previous, _)| *previous)), item.clone()));
    }
    insert(sheet, &draft, &placed)?;
    Ok(rules)
}

fn insert(sheet: &mut Sheet<'_, '_>, draft: &Document, placed: &[(usize, Item)]) -> Result<(), Refusal> {
    placed.chunk_by(|a, b| a.0 == b.0).try_for_each(|run| {
        let after = run[0].0.checked_sub(1).and_then(|index| draft.root().children().get(index)).copied();
        let items: Vec<Item> = run.iter().map(|(_, item)| item.clone()).collect();
        sheet.insert(Slot { parent: draft.root().id(), after }, &items)
    })
}

/// How many items the opening statements span, with the comments among them.
fn length<'a>(items: impl Iterator<Item = Css<'a>>) -> usize {
    let opening = items.take_while(|css| matches!(css, Css::Comment { .. }) || Statement::of(*css).is_some());
    opening.enumerate().filter(|(_, css)| Statement::of(*css).is_some()).last().map_or(0, |(index, _)| index + 1)
}

fn layer_names(css: Css<'_>) -> impl Iterator<Item = &str> {
    let list = match css {
        Css::AtRule { prelude, .. } if css.is_at_rule("layer") => prelude,
        _ => "",
    };
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}
