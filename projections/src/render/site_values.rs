//! The `site` of bindings, with its menus.

use std::sync::Arc;

use daybook_domain::{Document, DocumentKind, menu::Item, page::Page};
use minijinja::Value;

use super::{
    Sources,
    values::{World, lazy, link, optional, record},
};
use crate::routes;

pub(super) fn site(world: &Arc<World>) -> Value {
    let world = world.clone();
    lazy(move |name| {
        let sources = world.sources();
        let settings = sources.settings();
        match name {
            "name" => Some(settings.name().into()),
            "description" => settings.description().map(Value::from),
            "url" => Some(world.url.as_str().into()),
            "language" => settings.language().map(Value::from),
            "home" => Some(link(&home(&world)).into()),
            "favicon" => world.media(settings.favicon()?),
            "socialImage" => world.media(settings.social_image()?),
            "menus" => Some(menus(world.clone())),
            _ => None,
        }
    })
}

/// That of the page's language, if it has one.
fn home(world: &World) -> String {
    let sources = world.sources();
    let page = sources.localized(DocumentKind::Page, world.locale.as_deref(), daybook_domain::page::HOME_SLUG);
    page.and_then(|page| Page(page).path()).unwrap_or_else(|| "/".to_owned())
}

fn menus(world: Arc<World>) -> Value {
    lazy(move |slug| {
        let sources = world.sources();
        let menu = sources.localized(DocumentKind::Menu, world.locale.as_deref(), slug)?;
        Some(items(&world, &sources, Item::root(menu)).0.into())
    })
}

/// The items beneath one, and whether the visitor is at or under any of them.
fn items(world: &World, sources: &Sources<'_>, parent: Item<'_>) -> (Vec<Value>, bool) {
    let (mut shown, mut is_any_active) = (Vec::new(), false);
    for item in parent.children() {
        let Some((label, url)) = destination(world, sources, item) else { continue };
        let (children, has_active_child) = items(world, sources, item);
        let here = world.path.as_deref().map(link);
        let rest = url.as_deref().zip(here.as_deref()).and_then(|(url, here)| here.strip_prefix(url));
        let is_current = rest == Some("");
        let is_above = rest.is_some_and(|rest| rest.starts_with('/')) && url != Some(link(&home(world)));
        let is_active = is_current || is_above || has_active_child;
        is_any_active |= is_active;
        let parts = [
            ("label", label.as_str().into()),
            ("url", optional(url)),
            ("current", is_current.into()),
            ("active", is_active.into()),
            ("children", children.into()),
        ];
        shown.push(record(label, parts));
    }
    (shown, is_any_active)
}

/// An item's label and URL. One whose page is not in this version of the site is left out.
fn destination(world: &World, sources: &Sources<'_>, item: Item<'_>) -> Option<(String, Option<String>)> {
    let Some(id) = item.page() else { return Some((item.label()?.to_owned(), item.url().map(str::to_owned))) };
    let linked: &Document = sources.get(id)?;
    // A language without a menu of its own gets the shared one, leading to its translations under their own titles.
    let is_borrowed = world.locale.is_some() && Page(item.menu).locale().is_none();
    let translations = if is_borrowed { routes::translations(sources, linked) } else { Vec::new() };
    let translation = translations.into_iter().find(|other| Page(other).locale() == world.locale.as_deref());
    let label = translation.map(Document::title).or(item.label()).unwrap_or(linked.title());
    Some((label.to_owned(), Some(link(&routes::path_of(sources, translation.unwrap_or(linked))?))))
}
