//! Menus. WordPress keeps each item as a post that names its menu and its parent.

use std::collections::BTreeMap;

use daybook_domain::{
    markup::safety,
    menu::{MAX_DEPTH, MAX_ITEMS},
};
use serde_json::{Value as Json, json};

use super::{
    addresses::Addresses,
    export::{Export, Item, Term},
    is_ever_public,
};
use crate::import::{
    Plan, body,
    plan::{self, Key},
};

pub(super) fn plan(
    export: &Export,
    addresses: &Addresses<'_>,
    term_url: &dyn Fn(&Term) -> Option<String>,
    plan: &mut Plan,
) {
    let mut menus = BTreeMap::<&str, Vec<&Item>>::new();
    for item in export.items.iter().filter(|item| item.kind == "nav_menu_item") {
        match item.terms.iter().find(|term| term.taxonomy == "nav_menu").filter(|_| item.status == "publish") {
            Some(menu) => menus.entry(&menu.slug).or_default().push(item),
            None => plan.dropped(format!("Menu item {}", item.id), "It was in no menu."),
        }
    }
    for (name, mut items) in menus {
        let place = format!("The menu {name}");
        items.sort_by_key(|item| item.order);
        if items.len() > MAX_ITEMS {
            plan.dropped(&place, format!("A menu keeps only its first {MAX_ITEMS} items."));
            items.truncate(MAX_ITEMS);
        }
        let tops: Vec<&Item> =
            items.iter().copied().filter(|item| items.iter().all(|other| other.id != parent(item))).collect();
        let mut builder = Builder { export, addresses, term_url, unused: items, place: &place, plan };
        let items = tops.into_iter().flat_map(|top| builder.build(top, 1)).collect();
        let words: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(60).collect();
        let slug = if words.starts_with(|c: char| c.is_ascii_alphabetic()) { words } else { format!("menu_{words}") };
        plan.menus.push(plan::Item {
            key: Key::new("wordpress/menu", name),
            place,
            content: plan::Menu { slug, items },
        });
    }
}

fn parent(item: &Item) -> u64 {
    item.meta("_menu_item_menu_item_parent").and_then(|id| id.parse().ok()).unwrap_or_default()
}

struct Builder<'a> {
    export: &'a Export,
    addresses: &'a Addresses<'a>,
    term_url: &'a dyn Fn(&Term) -> Option<String>,
    unused: Vec<&'a Item>,
    place: &'a str,
    plan: &'a mut Plan,
}

impl Builder<'_> {
    /// The item, and after it those beneath it that cannot be its children.
    fn build(&mut self, item: &Item, depth: usize) -> Vec<Json> {
        let beneath: Vec<&Item> =
            self.unused.extract_if(.., |other| parent(other) == item.id && item.id != 0).collect();
        let Some(mut own) = self.link(item) else {
            self.plan.dropped(self.place, "A menu item leads to something that is not public, or not in the export.");
            return beneath.into_iter().flat_map(|child| self.build(child, depth)).collect();
        };
        let children: Vec<Json> = beneath.into_iter().flat_map(|child| self.build(child, depth + 1)).collect();
        if children.is_empty() {
            return vec![own];
        } else if depth >= MAX_DEPTH {
            self.plan.changed(self.place, format!("Menu items below level {MAX_DEPTH} were moved up to it."));
            return std::iter::once(own).chain(children).collect();
        }
        own["children"] = children.into();
        vec![own]
    }

    fn link(&mut self, item: &Item) -> Option<Json> {
        let label = Some(body::plain_text(&item.title)).filter(|label| !label.is_empty());
        let target = || item.meta("_menu_item_object_id")?.parse().ok();
        match item.meta("_menu_item_type")? {
            "post_type" => {
                let is_linkable = |page: &&Item| is_ever_public(page) && matches!(&*page.kind, "post" | "page");
                let page = self.addresses.item(target()?).filter(is_linkable)?;
                let (key, url) = (self.addresses.key(page), self.addresses.new_address(page.id)?);
                Some(match url == key.url() {
                    true => json!({ "label": label, "page": key.id() }),
                    false => json!({ "label": label.unwrap_or_else(|| body::plain_text(&page.title)), "url": url }),
                })
            }
            "taxonomy" => {
                let term = self.export.terms.get(&target()?)?;
                Some(
                    json!({ "label": label.unwrap_or_else(|| body::plain_text(&term.name)), "url": (self.term_url)(term)? }),
                )
            }
            _ => {
                let url = item.meta("_menu_item_url").filter(|url| safety::attribute_fault("a", "href", url).is_none());
                let url =
                    url.map(|url| self.addresses.follow(url, self.place, self.plan).unwrap_or_else(|| url.to_owned()));
                Some(json!({ "label": label.or_else(|| url.clone())?, "url": url }))
            }
        }
    }
}
