//! Rules for the drafts of menus.

use super::Edited;
use crate::{
    NodeKind, Refusal, excerpt, limits,
    markup::safety,
    menu::{Item, MAX_DEPTH, MAX_ITEMS},
    template::expression,
};

pub(super) fn check(edited: &Edited<'_>) -> Result<(), Refusal> {
    let menu = edited.draft;
    if menu.len() > MAX_ITEMS + 1 {
        return Err(Refusal::too_large(format!("A menu is limited to {MAX_ITEMS} items.")));
    }
    if !expression::is_path(menu.slug()) || menu.slug().contains('.') {
        return Err(Refusal::invalid("A menu's slug is letters, digits and `_`, so that templates can use it."));
    }
    edited.check_depth(MAX_DEPTH, "Menu items", |_| true)?;
    for item in edited.written().into_iter().filter(|node| node.parent().is_some()).map(|node| Item { menu, node }) {
        let url = item.url().unwrap_or_default();
        if item.node.kind() != NodeKind::Row || item.label().is_none() && item.page().is_none() {
            return Err(Refusal::invalid("A menu item needs a `label` or a `page`."));
        } else if item.label().is_some_and(|label| label.chars().count() > limits::TITLE_CHARS) {
            return Err(Refusal::too_large(format!("A label is limited to {} characters.", limits::TITLE_CHARS)));
        } else if let Some(why) = safety::attribute_fault("a", "href", url) {
            return Err(Refusal::invalid(format!("A menu cannot link to `{}`: {why}.", excerpt(url, 60))));
        }
    }
    Ok(())
}
