//! Menus. WordPress keeps each item as a post that names its menu and its parent.

use std::collections::BTreeMap;

use daybook_domain::{
    DocumentKind, Version,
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
    Input, Plan, body,
    plan::{self, Key},
    provenance::{self, Scope},
};

/// The menu that the starter site's layout shows.
const MAIN: &str = "main";
const MAIN_WORDS: [&str; 5] = ["main", "primary", "header", "top", "navigation"];

pub(super) fn plan(
    input: Input<'_>,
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
    let says_main = |name: &&str| name.split(['-', '_']).any(|word| MAIN_WORDS.contains(&word));
    let likeliest = menus.keys().copied().find(says_main).or(menus.keys().next().copied().filter(|_| menus.len() == 1));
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
        let key = addresses.key_of_menu(name);
        let is_main = likeliest == Some(name) && may_become_main(input, key);
        plan.changed(
            &place,
            match is_main {
                true => "It is now the menu `main`, which the layout shows.",
                false => {
                    "An export does not say where a menu was shown. Add it to a template, or copy its items to `main`."
                }
            },
        );
        let slug = if is_main { MAIN.to_owned() } else { slug };
        plan.menus.push(plan::Item { key, place, content: plan::Menu { slug, items } });
    }
}

/// Only while that menu is the starter site's, or is this one from an earlier run.
fn may_become_main(input: Input<'_>, key: Key) -> bool {
    input.site.named(Version::Draft, DocumentKind::Menu, MAIN).is_some_and(|main| {
        input.overwrite.starter == Some(main.changed().seq)
            || provenance::key_of(main) == Some(Scope::of(input.options).apply(key))
    })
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
