//! Takes rules, or some of their declarations, out of a stylesheet.

use daybook_domain::{Change, Document, Node, NodeId, Refusal, excerpt, nearest, stylesheet::Css};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    matching::{Matches, head_key},
    parse::Item,
    sheet::Sheet,
};

/// Every rule with one of these selectors, under any at-rules. `@keyframes spin` and the like name at-rules.
pub(super) fn by_selectors<'a>(sheet: &'a Document, selectors: &[String]) -> Result<Vec<&'a Node>, Refusal> {
    let mut stored: FxHashMap<String, Vec<&Node>> = FxHashMap::default();
    for (node, css) in outer_rules(sheet) {
        stored.entry(head_key(css)).or_default().push(node);
    }
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    for selector in selectors {
        let keys = match selector.trim().strip_prefix('@') {
            Some(rule) => {
                let name_end = rule.find([' ', '(', '"', '\'']).unwrap_or(rule.len());
                let (name, prelude) = rule.trim_end_matches(';').split_at_checked(name_end).unwrap_or((rule, ""));
                Vec::from([true, false].map(|has_block| head_key(Css::AtRule { name, prelude, has_block })))
            }
            None => vec![head_key(Css::Rule { selector })],
        };
        if !keys.iter().any(|key| stored.contains_key(key)) {
            return Err(no_such_rule(sheet, selector));
        }
        found.extend(
            keys.into_iter().filter(|key| seen.insert(key.clone())).filter_map(|key| stored.get(&key)).flatten(),
        );
    }
    Ok(found)
}

/// The rules that the CSS names, each only under the at-rules that it is written in.
pub(super) fn by_example<'a>(sheet: &'a Document, items: &[Item]) -> Result<Vec<&'a Node>, Refusal> {
    let mut found = Vec::new();
    collect(sheet, items, &mut Matches::find(sheet, sheet.root(), items), &mut found)?;
    found.sort_unstable_by_key(|node| node.id());
    Ok(found)
}

fn collect<'a>(
    sheet: &'a Document,
    items: &[Item],
    matches: &mut Matches<'a>,
    found: &mut Vec<&'a Node>,
) -> Result<(), Refusal> {
    for item in items.iter().filter(|item| !matches!(item.css(), Css::Comment { .. })) {
        let candidates = matches.of(item);
        if candidates.stored.is_empty() {
            return Err(no_such_rule(sheet, &item.css().to_string()));
        } else if item.css().is_group() && !item.children.is_empty() {
            collect(sheet, &item.children, &mut candidates.inside, found)?;
        } else {
            found.extend(candidates.claim_all());
        }
    }
    Ok(())
}

fn outer_rules(sheet: &Document) -> Vec<(&Node, Css<'_>)> {
    let (mut rules, mut pending) = (Vec::new(), vec![sheet.root()]);
    while let Some(parent) = pending.pop() {
        for (node, css) in sheet.children(parent).filter_map(|node| Some((node, Css::of(node)?))) {
            pending.extend(css.is_group().then_some(node));
            rules.extend(matches!(css, Css::Rule { .. } | Css::AtRule { .. }).then_some((node, css)));
        }
    }
    rules
}

fn no_such_rule(sheet: &Document, selector: &str) -> Refusal {
    let known: Vec<String> = outer_rules(sheet).iter().map(|(_, css)| excerpt(&css.to_string(), 200).into()).collect();
    let near = nearest(selector, known.iter().map(String::as_str)).map(|near| format!(" The nearest is `{near}`."));
    let (slug, selector) = (sheet.slug(), excerpt(selector, 80));
    Refusal::not_found(format!("The stylesheet `{slug}` has no rule `{selector}` there.{}", near.unwrap_or_default()))
        .hint("Nothing was saved. Give a rule's whole selector, as site_read_styles shows it.")
}

/// Removes the rules, and each group that this empties. An empty `@layer` stays, because it fixes the layers' order.
pub(super) fn rules(sheet: &mut Sheet<'_, '_>, draft: &Document, rules: &[&Node]) -> Result<(), Refusal> {
    let mut gone: FxHashSet<NodeId> = FxHashSet::default();
    let mut lost_children: FxHashMap<NodeId, usize> = FxHashMap::default();
    let mut pending = rules.to_vec();
    while let Some(node) = pending.pop() {
        let Some(parent) = draft.parent(node).filter(|_| gone.insert(node.id())) else { continue };
        let lost = lost_children.entry(parent.id()).or_default();
        *lost += 1;
        if *lost == parent.children().len() && Css::of(parent).is_some_and(|css| !css.is_at_rule("layer")) {
            pending.push(parent);
        }
    }
    let is_top = |node: &&Node| !draft.ancestors(node).any(|above| gone.contains(&above.id()));
    let mut nodes: Vec<NodeId> = gone.iter().filter_map(|id| draft.node(*id)).filter(is_top).map(Node::id).collect();
    nodes.sort_unstable();
    sheet.apply(Change::Remove { nodes })
}

pub(super) fn properties(
    sheet: &mut Sheet<'_, '_>,
    draft: &Document,
    rules: &[&Node],
    properties: &[String],
) -> Result<(), Refusal> {
    let key = |name: &str| head_key(Css::Declaration { name: name.trim(), value: "" });
    let mut found: FxHashMap<String, bool> = properties.iter().map(|name| (key(name), false)).collect();
    let (mut nodes, mut present) = (Vec::new(), Vec::new());
    for node in rules.iter().flat_map(|rule| draft.children(rule)) {
        let Some(Css::Declaration { name, .. }) = Css::of(node) else { continue };
        present.push(name);
        if let Some(is_found) = found.get_mut(&key(name)) {
            *is_found = true;
            nodes.push(node.id());
        }
    }
    if let Some(missing) = properties.iter().find(|name| found.get(&key(name)) == Some(&false)) {
        return Err(Refusal::not_found(format!("None of those rules sets `{}`.", excerpt(missing, 60)))
            .hint(format!("Nothing was saved. They set: {}.", excerpt(&present.join(", "), 400))));
    }
    sheet.apply(Change::Remove { nodes })
}
