//! A draft as the public site would show it, or only what differs from an earlier rendering.

use std::{cell::RefCell, sync::Arc};

use daybook_domain::{Document, DocumentId, DocumentKind, Node, NodeId, Refusal, Seq, Site, SiteUrl, Version};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changes;
use crate::{
    entries::Entries,
    html::Mode,
    render::{Rendered, Renderer, Sources},
    routes, styles,
};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RenderCanvas {
    pub document_id: String,
    /// The seq of the rendering that the caller has. The result may then hold only what differs.
    pub since: Option<Seq>,
    /// As this proposal would leave it.
    pub proposal_id: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Canvas {
    /// The whole page, unless `patches` say all. A `<link>` to `#stylesheet-ID` stands for one of `stylesheets`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub html: Option<String>,
    /// Where the page would be served.
    pub url: String,
    pub patches: Vec<Patch>,
    /// With `html`, those that it links to. Without, those that changed.
    pub stylesheets: Vec<Sheet>,
    /// With `html`: why bindings or loops showed nothing.
    pub faults: Vec<String>,
}

/// An element anew, or for the root all between its marks. A child with `uid:kept` stands for that child as it was.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Patch {
    pub id: NodeId,
    pub html: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Sheet {
    pub id: DocumentId,
    /// Absent if it is as it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub css: Option<String>,
}

/// `before` is the site at `since`, if that is still in memory.
pub fn render(
    site: &Site,
    before: Option<&Site>,
    entries: &Entries,
    url: &SiteUrl,
    input: &RenderCanvas,
) -> Result<Canvas, Refusal> {
    let document = site.find_draft(&input.document_id, &DocumentKind::MARKUP)?;
    Ok(draw(site, Version::Draft, document, before, entries, url))
}

/// Any version of a document, in a site of any time.
pub fn render_whole(site: &Site, version: Version, document: &Document, entries: &Entries, url: &SiteUrl) -> Canvas {
    draw(site, version, document, None, entries, url)
}

fn draw(
    site: &Site,
    version: Version,
    document: &Document,
    before: Option<&Site>,
    entries: &Entries,
    url: &SiteUrl,
) -> Canvas {
    let linked = RefCell::new(Vec::new());
    let asset_href = &|sheet: &Arc<Document>| {
        let is_known =
            before.and_then(|before| before.draft(sheet.id())).is_some_and(|was| std::ptr::eq(was, &**sheet));
        linked.borrow_mut().push(Sheet { id: sheet.id(), css: (!is_known).then(|| styles::for_any_address(sheet)) });
        format!("#stylesheet-{}", sheet.id())
    };
    let sources = &Sources::new(site, version, entries);
    let renderer = Renderer { sources, url, mode: Mode::Identified, asset_href };
    let url = url.join(&routes::path_of(sources, document).unwrap_or_else(|| "/".into()));

    if let Some(changes) = before.and_then(|before| changes::between(before, site, document.id()))
        && let Some(patches) =
            changes.elements.into_iter().map(|(node, kept)| patch(&renderer, document, node, kept)).collect()
    {
        let printed = |sheet: &Document| Sheet { id: sheet.id(), css: Some(styles::for_any_address(sheet)) };
        let stylesheets = changes.stylesheets.into_iter().map(printed).collect();
        return Canvas { html: None, url, patches, stylesheets, faults: Vec::new() };
    }
    let Rendered { html, faults, .. } = renderer.page(document);
    Canvas { html: Some(html), url, patches: Vec::new(), stylesheets: linked.take(), faults }
}

/// `None` where a template shows the page twice or not at all.
fn patch<'a>(
    renderer: &Renderer<'_, 'a>,
    document: &'a Document,
    node: &Node,
    kept: FxHashSet<NodeId>,
) -> Option<Patch> {
    let [html] = renderer.subtree(document, node, kept).try_into().ok()?;
    Some(Patch { id: node.id(), html })
}
