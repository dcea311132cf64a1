//! The drafts of menus, in the form that `site_set_menu` takes back.

use daybook_domain::{Document, DocumentId, DocumentKind, Refusal, Site, Version, menu::Item, page::Page};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::budget::fitting_rows;

/// Room for the keys around the list, and its cursor.
const FRAME_BYTES: usize = 100;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListMenus {
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MenuList {
    pub menus: Vec<Menu>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Menu {
    pub id: DocumentId,
    pub slug: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    /// Each with `label`, `page`, `url` and `children`, as far as it has them.
    pub items: Vec<Map<String, Json>>,
}

/// A menu is never cut, because it is written back whole.
pub fn list(site: &Site, input: &ListMenus, budget: usize) -> Result<MenuList, Refusal> {
    let is_passed = |menu: &&Document| input.cursor.as_ref().is_some_and(|first| *first != menu.id().to_string());
    let rows = site.of_kind(Version::Draft, DocumentKind::Menu).skip_while(is_passed).map(|document| {
        let (id, slug, locale) =
            (document.id(), document.slug().to_owned(), Page(document).locale().map(str::to_owned));
        (id, Menu { id, slug, locale, items: items(site, Item::root(document)) })
    });
    let (menus, next) = fitting_rows(rows, budget.saturating_sub(FRAME_BYTES));
    if menus.is_empty() && input.cursor.is_some() {
        return Err(Refusal::invalid("`cursor` names no menu. It may have been deleted since the last read.")
            .hint("Read again without `cursor`."));
    }
    Ok(MenuList { menus, next: next.map(|id| id.to_string()) })
}

/// An item whose page was deleted shows nowhere, so it is left out here too.
fn items(site: &Site, parent: Item<'_>) -> Vec<Map<String, Json>> {
    let item = |item: Item<'_>| {
        let children = Some(items(site, item)).filter(|children| !children.is_empty());
        let parts = [
            ("label", item.label().map(Json::from)),
            ("page", item.page().map(|id| id.to_string().into())),
            ("url", item.url().map(Json::from)),
            ("children", children.map(Json::from)),
        ];
        parts.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    };
    parent.children().filter(|item| item.page().is_none_or(|id| site.versions(id).is_some())).map(item).collect()
}
