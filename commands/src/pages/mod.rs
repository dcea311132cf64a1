//! The life of a page, template or component: adding, copying and deleting it.

mod settings;
mod templating;

use daybook_domain::{
    Change, DocumentId, DocumentKind, Name, NodeId, Properties, Refusal, Site, Slot, Value, Version,
    page::{self, key},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use settings::apply_shell;
pub use settings::{UpdatePage, update_page};
pub use templating::Templating;
pub(crate) use templating::make_component;

use crate::{Decision, html::Context, nodes};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageHandle {
    pub page_id: DocumentId,
    pub root_node_id: NodeId,
    pub slug: String,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PageKind {
    Page,
    Template,
    Component,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct AddPage {
    pub title: String,
    /// `index` is the home page. Default: from the title.
    pub slug: Option<String>,
    /// The body's content, or a whole document.
    pub html: Option<String>,
    pub kind: Option<PageKind>,
    #[serde(flatten)]
    pub templating: Templating,
}

pub fn add_page(decision: &mut Decision, input: AddPage) -> Result<PageHandle, Refusal> {
    let kind = match input.kind {
        None if input.templating.target.is_some() => DocumentKind::Template,
        Some(PageKind::Page) | None => DocumentKind::Page,
        Some(PageKind::Template) => DocumentKind::Template,
        Some(PageKind::Component) => DocumentKind::Component,
    };
    let title = checked_title(&input.title)?;
    let slug = choose_slug(decision.site(), kind, input.templating.locale.as_deref(), title, input.slug.as_deref());
    let fragment = input.html.as_deref().map(|html| decision.parse_html(html, Context::BODY)).transpose()?;
    let mut properties = Properties::from_iter([(key::TITLE, Value::text(title)), (key::SLUG, Value::text(&*slug))]);
    input
        .templating
        .properties(decision.site(), kind)?
        .into_iter()
        .for_each(|(key, value)| properties.set(&key, value));
    let (page_id, root_node_id) = decision.create(kind, properties)?;
    if let Some(fragment) = fragment {
        nodes::insert_fragment(decision, page_id, Slot { parent: root_node_id, after: None }, &fragment)?;
        fragment.shell.iter().try_for_each(|shell| apply_shell(decision, page_id, shell))?;
    }
    decision.summarize(format!("Added the {kind} {title}"));
    Ok(PageHandle { page_id, root_node_id, slug })
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DuplicatePage {
    pub page_id: String,
    pub title: Option<String>,
    pub slug: Option<String>,
}

pub fn duplicate_page(decision: &mut Decision, input: DuplicatePage) -> Result<PageHandle, Refusal> {
    let site = decision.site().clone();
    let original = site.find_draft(&input.page_id, &DocumentKind::MARKUP)?;
    let title = input.title.unwrap_or_else(|| format!("{} copy", daybook_domain::excerpt(original.title(), 200)));
    let (title, locale) = (checked_title(&title)?, page::Page(original).locale());
    let slug = choose_slug(&site, original.kind(), locale, title, input.slug.as_deref());
    let mut properties = original.root().to_new().properties;
    properties.set(key::TITLE, Value::text(title));
    properties.set(key::SLUG, Value::text(&*slug));
    // These would tell search engines that the copy is the original.
    properties.remove(key::CANONICAL);
    properties.remove(key::SEO_TITLE);
    // Only one document can hold each of these places.
    properties.remove(key::IMPORTED);
    properties.remove(daybook_domain::template::key::TARGET);
    properties.remove(daybook_domain::content::key::TRANSLATION_OF);
    let (page_id, root_node_id) = decision.create(original.kind(), properties)?;
    let nodes = nodes::copy_subtrees(decision, original, original.root().children(), root_node_id);
    if !nodes.is_empty() {
        decision.apply(page_id, Change::Insert { slot: Slot { parent: root_node_id, after: None }, nodes })?;
    }
    decision.summarize(format!("Duplicated {} as {title}", original.title()));
    Ok(PageHandle { page_id, root_node_id, slug })
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeletePage {
    pub page_id: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeletedPage {
    pub page_id: DocumentId,
    /// It was public, and is now offline.
    pub was_live: bool,
}

pub fn delete_page(decision: &mut Decision, input: DeletePage) -> Result<DeletedPage, Refusal> {
    let site = decision.site().clone();
    let (page_id, versions) = site.find_versions(&input.page_id, &DocumentKind::MARKUP)?;
    decision.delete(page_id)?;
    if let Some(document) = versions.any() {
        decision.summarize(format!("Deleted the {} {}", document.kind(), document.title()));
    }
    Ok(DeletedPage { page_id, was_live: versions.live().is_some() })
}

fn checked_title(title: &str) -> Result<&str, Refusal> {
    Some(title.trim()).filter(|title| !title.is_empty()).ok_or_else(|| Refusal::invalid("`title` cannot be empty."))
}

/// The slug that the caller gave, for the check to judge, or else a free one made from the title.
fn choose_slug(site: &Site, kind: DocumentKind, locale: Option<&str>, title: &str, given: Option<&str>) -> String {
    if let Some(slug) = given {
        return page::normalize_slug(slug);
    }
    let is_free = |slug: &String| {
        let is_unused = |version| site.all_named(version, Name::localized(kind, locale, slug)).next().is_none();
        Version::ALL.into_iter().all(is_unused) && !(kind == DocumentKind::Page && page::is_reserved(slug))
    };
    page::numbered_slugs(&page::slug_from_title(title)).find(is_free).unwrap_or_default()
}
