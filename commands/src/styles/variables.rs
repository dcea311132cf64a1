//! Notices custom properties that CSS uses and no stylesheet defines.

use std::collections::BTreeSet;

use daybook_domain::{
    DocumentKind, Version, excerpt,
    stylesheet::{Css, variables_needed},
};

use super::parse::Item;
use crate::Decision;

const LISTED: usize = 12;

/// Call it once the items are in their stylesheet.
pub(super) fn warn_of_undefined(decision: &mut Decision<'_>, items: &[Item]) {
    let mut undefined = BTreeSet::new();
    collect_uses(items, &mut undefined);
    let site = decision.site().clone();
    let mut nodes = site.of_kind(Version::Draft, DocumentKind::Stylesheet).flat_map(|sheet| sheet.nodes());
    while !undefined.is_empty()
        && let Some(node) = nodes.next()
    {
        match Css::of(node) {
            Some(Css::Declaration { name, .. }) if name.starts_with("--") => _ = undefined.remove(name),
            Some(css @ Css::AtRule { prelude, .. }) if css.is_at_rule("property") => _ = undefined.remove(prelude),
            _ => {}
        }
    }
    if !undefined.is_empty() {
        let names: Vec<String> = undefined.iter().take(LISTED).map(|name| format!("`{}`", excerpt(name, 60))).collect();
        let more =
            if undefined.len() > LISTED { format!(" and {} more", undefined.len() - LISTED) } else { String::new() };
        decision.warn(format!("Undefined CSS variable: no stylesheet defines {}{more}.", names.join(", ")));
    }
}

fn collect_uses<'a>(items: &'a [Item], names: &mut BTreeSet<&'a str>) {
    for item in items {
        if let Css::Declaration { value, .. } = item.css() {
            names.extend(variables_needed(value));
        }
        collect_uses(&item.children, names);
    }
}
