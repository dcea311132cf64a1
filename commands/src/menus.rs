//! Setting and deleting a menu.

use daybook_domain::{
    Document, DocumentId, DocumentKind, Name, NewNode, Node, NodeId, NodeKind, Properties, Refusal, Site, Value,
    Version,
    content::address,
    excerpt,
    menu::{MAX_ITEMS, key},
    page, redirect,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Decision;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct SetMenu {
    /// Such as `main`.
    pub slug: String,
    pub locale: Option<String>,
    /// All of them. `page` is the id, slug or path of a page or an entry.
    pub items: Option<Vec<Item<Item<Leaf>>>>,
    pub delete: Option<bool>,
}

/// Clients take no recursive schema, so each level is a type of its own.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Item<Child> {
    label: Option<String>,
    page: Option<String>,
    url: Option<String>,
    children: Option<Vec<Child>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Leaf {
    label: Option<String>,
    page: Option<String>,
    url: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MenuHandle {
    pub document_id: DocumentId,
}

pub fn set_menu(decision: &mut Decision, input: SetMenu) -> Result<MenuHandle, Refusal> {
    let (site, slug) = (decision.site().clone(), input.slug.trim());
    let path = Name::localized(DocumentKind::Menu, input.locale.as_deref(), slug).path;
    let items = match (input.items, input.delete.unwrap_or_default()) {
        (Some(items), false) => items,
        (None, true) => return delete(decision, &site, &path),
        _ => return Err(Refusal::invalid("Give either `items` or `delete`.")),
    };
    let document_id = match site.named(Version::Draft, DocumentKind::Menu, &path) {
        Some(menu) => menu.id(),
        None => {
            let locale = input.locale.as_deref().map(|locale| (page::key::LOCALE, Value::text(locale)));
            let properties = [(page::key::SLUG, Value::text(slug))].into_iter().chain(locale).collect();
            decision.create(DocumentKind::Menu, properties)?.0
        }
    };
    let site = decision.site().clone();
    let menu = site.find_draft(&document_id.to_string(), &[DocumentKind::Menu])?;
    let unused = menu.nodes().filter(|node| node.parent().is_some()).collect();
    let mut built = Built { decision, site: &site, unused, nodes: Vec::new() };
    for item in &items {
        let top = built.add(menu.root().id(), [&item.label, &item.page, &item.url])?;
        for item in item.children.iter().flatten() {
            let middle = built.add(top, [&item.label, &item.page, &item.url])?;
            for leaf in item.children.iter().flatten() {
                built.add(middle, [&leaf.label, &leaf.page, &leaf.url])?;
            }
        }
    }
    let target = menu.with_descendants(menu.root().id(), &built.nodes)?;
    decision.rewrite(&target)?;
    decision.summarize(format!("Changed the menu {path}"));
    Ok(MenuHandle { document_id })
}

struct Built<'d, 'a, 's> {
    decision: &'d mut Decision<'a>,
    site: &'s Site,
    /// The old items. One that is given again keeps its identity.
    unused: Vec<&'s Node>,
    nodes: Vec<NewNode>,
}

impl Built<'_, '_, '_> {
    fn add(&mut self, parent: NodeId, parts: [&Option<String>; 3]) -> Result<NodeId, Refusal> {
        let [label, page, url] = parts.map(|part| part.as_deref().map(str::trim).filter(|part| !part.is_empty()));
        if self.nodes.len() >= MAX_ITEMS {
            return Err(Refusal::too_large(format!("A menu is limited to {MAX_ITEMS} items.")));
        } else if page.is_some() && url.is_some() {
            return Err(Refusal::invalid("A menu item has a `page` or a `url`, not both."));
        }
        let page = page.map(|name| find_page(self.site, name)).transpose()?.map(Value::Reference);
        let given = [(key::LABEL, label.map(Value::text)), (key::PAGE, page), (key::URL, url.map(Value::text))];
        let properties: Properties = given.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        let same = self.unused.iter().position(|old| old.to_new().properties == properties);
        let id = same.map_or_else(|| self.decision.new_node_id(), |at| self.unused.remove(at).id());
        self.nodes.push(NewNode { id, parent, kind: NodeKind::Row, properties });
        Ok(id)
    }
}

fn find_page(site: &Site, name: &str) -> Result<DocumentId, Refusal> {
    let at_path = || redirect::occupant(site, Version::Draft, &redirect::normalize(name));
    let found = name.parse().map_or_else(|_| at_path(), |id| site.any(id));
    let has_address = |document: &&Document| address::path_of(site, Version::Draft, document).is_some();
    found.filter(has_address).map(Document::id).ok_or_else(|| {
        Refusal::not_found(format!("There is no page or entry `{}` to link to.", excerpt(name, 80)))
            .hint("Nothing was saved. Add the page first, or give the item a `url`.")
    })
}

fn delete(decision: &mut Decision, site: &Site, path: &str) -> Result<MenuHandle, Refusal> {
    let (document_id, _) = site.find_versions(path, &[DocumentKind::Menu])?;
    decision.delete(document_id)?;
    decision.summarize(format!("Deleted the menu {path}"));
    Ok(MenuHandle { document_id })
}
