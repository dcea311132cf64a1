//! A page's settings: its title and address, what goes into its head, and its stylesheets.

use daybook_domain::{
    DocumentId, DocumentKind, NodeId, Refusal, Text, Value,
    content::key::TRANSLATION_OF,
    markup::bindings::Braces,
    media,
    page::{self, key},
    stylesheet, template,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{PageHandle, Templating, checked_title};
use crate::{
    Decision,
    html::{Context, Head, Shell, is_stylesheet_url},
    nodes,
};

const LANG: &str = "lang";
const PROPS: &str = "props";
/// Each is its own key, but for `lang` and `props`.
const OPTIONAL: [&str; 15] = [
    key::DOCTYPE,
    key::STRUCTURED_DATA,
    key::SEO_TITLE,
    key::DESCRIPTION,
    key::CANONICAL,
    key::ROBOTS,
    key::HEAD,
    key::STYLESHEETS,
    key::LOCALE,
    LANG,
    key::SOCIAL_IMAGE,
    template::key::TARGET,
    template::key::TEMPLATE,
    PROPS,
    TRANSLATION_OF,
];

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdatePage {
    pub page_id: String,
    pub title: Option<String>,
    pub slug: Option<String>,
    /// The <title>, if not the title.
    pub seo_title: Option<String>,
    pub description: Option<String>,
    pub canonical: Option<String>,
    pub robots: Option<String>,
    /// All other <meta> and <link> tags.
    pub head: Option<String>,
    /// Slugs or URLs in cascade order. Default: `site`.
    pub stylesheets: Option<Vec<String>>,
    pub lang: Option<String>,
    /// Media for shared links.
    pub social_image: Option<String>,
    #[serde(flatten)]
    pub templating: Templating,
    /// Settings to clear.
    #[serde(default)]
    pub unset: Vec<String>,
}

pub fn update_page(decision: &mut Decision, input: UpdatePage) -> Result<PageHandle, Refusal> {
    let site = decision.site().clone();
    let document = site.find_draft(&input.page_id, &DocumentKind::MARKUP)?;
    let (id, root) = (document.id(), document.root().id());
    let slug = input.slug.as_deref().map(page::normalize_slug);
    let texts = [
        (key::TITLE, input.title.as_deref().map(checked_title).transpose()?),
        (key::SLUG, slug.as_deref()),
        (key::SEO_TITLE, input.seo_title.as_deref()),
        (key::DESCRIPTION, input.description.as_deref()),
        (key::CANONICAL, input.canonical.as_deref()),
        (key::ROBOTS, input.robots.as_deref()),
        (LANG, input.lang.as_deref()),
    ];
    let mut given: Vec<(&str, Value)> =
        texts.into_iter().filter_map(|(name, text)| Some((name, Value::text(text?)))).collect();
    if let Some(names) = &input.stylesheets {
        let links: Result<Vec<Value>, Refusal> = names.iter().map(|name| stylesheet_link(decision, name)).collect();
        given.push((key::STYLESHEETS, Value::list(links?)));
    }
    if let Some(name) = &input.social_image {
        given.push((key::SOCIAL_IMAGE, Value::Reference(media::find(&site, name)?.0)));
    }
    let templating = input.templating.properties(&site, document.kind())?;
    given.extend(templating.iter().map(|(key, value)| (key.as_str(), value.clone())));
    let replaces_props = input.templating.props.is_some() || input.unset.iter().any(|name| name == PROPS);
    if replaces_props {
        decision.edit_properties(root, |own| {
            own.0.retain(|(key, _)| {
                !key.starts_with(template::key::PROP_PREFIX) || given.iter().any(|(set, _)| key == set)
            });
        })?;
    }
    if given.is_empty() && !replaces_props && input.unset.is_empty() && input.head.is_none() {
        return Err(Refusal::invalid("Give at least one setting: there is nothing to change."));
    }
    for name in &input.unset {
        if !OPTIONAL.contains(&name.as_str()) {
            return Err(Refusal::unknown("setting to unset", name, OPTIONAL));
        } else if given.iter().any(|(set, _)| set == name) || name == key::HEAD && input.head.is_some() {
            return Err(Refusal::invalid(format!("`{name}` is both given and in `unset`.")));
        }
        decision.set(root, &key_of(name), None)?;
    }
    if let Some(html) = &input.head {
        set_head(decision, id, html)?;
    }
    given.into_iter().try_for_each(|(name, value)| decision.set(root, &key_of(name), Some(value)))?;
    let updated = decision.site().draft(id).unwrap_or(document);
    let slug = decision.resulting_slug(updated);
    decision.summarize(format!("Changed the settings of {}", updated.title()));
    Ok(PageHandle { page_id: id, root_node_id: root, slug })
}

fn key_of(setting: &str) -> String {
    if setting == LANG { [key::HTML_ATTRIBUTE_PREFIX, LANG].concat() } else { setting.to_owned() }
}

fn stylesheet_link(decision: &mut Decision, name: &str) -> Result<Value, Refusal> {
    match name {
        url if is_stylesheet_url(url) => Ok(Value::text(url)),
        stylesheet::SITE_SLUG => crate::styles::site_stylesheet(decision).map(Value::Reference),
        _ => stylesheet::find(decision.site(), name).map(|sheet| Value::Reference(sheet.id())),
    }
}

fn set_head(decision: &mut Decision, page: DocumentId, html: &str) -> Result<(), Refusal> {
    let fragment = decision.parse_html(&format!("<head>{html}"), Context::BODY)?;
    if !fragment.nodes.is_empty() {
        return Err(Refusal::invalid("`head` takes only <meta>, <link>, <title> and <style> tags."));
    }
    decision.take_side_effects(&fragment)?;
    let Some(Shell { head, .. }) = &fragment.shell else { return Ok(()) };
    apply_head(decision, page, head)
}

/// Gives a page what a whole HTML document says about it. What the document does not mention stays, but for the
/// attributes of `<body>`.
pub(crate) fn apply_shell(decision: &mut Decision, page: DocumentId, shell: &Shell) -> Result<(), Refusal> {
    let Some(root) = decision.site().draft(page).map(|draft| draft.root()) else { return Ok(()) };
    let (root, mut properties) = (root.id(), nodes::with_attributes(root, &shell.body, Braces::Bind));
    for (name, value) in &shell.html.attributes {
        properties.set(&[key::HTML_ATTRIBUTE_PREFIX, name].concat(), Value::Text(value.clone()));
    }
    decision.edit_properties(root, |own| *own = properties)?;
    apply_head(decision, page, &shell.head)
}

fn apply_head(decision: &mut Decision, page: DocumentId, head: &Head) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let Some(draft) = site.draft(page) else { return Ok(()) };
    let root = draft.root().id();
    if let Some(title) = head.title.as_ref().filter(|title| !title.is_empty()) {
        decision.set(root, key::SEO_TITLE, (title != draft.title()).then(|| Value::Text(title.clone())))?;
    }
    let texts = [(key::DESCRIPTION, &head.description), (key::CANONICAL, &head.canonical), (key::ROBOTS, &head.robots)];
    for (key, text) in texts.into_iter().filter(|(_, text)| text.is_some()) {
        decision.set(root, key, text.clone().map(Value::Text))?;
    }
    if !head.others.is_empty() {
        decision.set(root, key::HEAD, Some(Value::list(head.others.iter().cloned())))?;
    }
    link_outside_sheets(decision, root, draft.root().get(key::STYLESHEETS), &head.stylesheets)
}

/// Outside stylesheets come first, so that the site's own CSS can override them.
fn link_outside_sheets(
    decision: &mut Decision,
    root: NodeId,
    linked: Option<&Value>,
    urls: &[Text],
) -> Result<(), Refusal> {
    if urls.is_empty() {
        return Ok(());
    }
    let own = match linked {
        Some(links) => links.as_list().iter().filter_map(Value::as_reference).collect(),
        None => vec![crate::styles::site_stylesheet(decision)?],
    };
    let links = urls.iter().cloned().map(Value::Text).chain(own.into_iter().map(Value::Reference));
    decision.set(root, key::STYLESHEETS, Some(Value::list(links)))
}
