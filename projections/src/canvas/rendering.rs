//! A draft as the public site would show it, or only what differs from an earlier rendering.

use std::{cell::RefCell, sync::Arc};

use daybook_domain::{Document, DocumentId, DocumentKind, NodeId, Refusal, Seq, Site, SiteUrl, Version, page::Page};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    html::Mode,
    render::{Renderer, Sources},
    styles,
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
    pub stylesheets: Vec<Sheet>,
}

/// An element anew. A child with `uid:kept` stands for that child as it was.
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
pub fn render(site: &Site, _before: Option<&Site>, url: &SiteUrl, input: &RenderCanvas) -> Result<Canvas, Refusal> {
    let document = site.find_draft(&input.document_id, &DocumentKind::MARKUP)?;
    let stylesheets = RefCell::new(Vec::new());
    let asset_href = &|asset: &Arc<Document>| {
        if asset.kind() == DocumentKind::Stylesheet {
            stylesheets.borrow_mut().push(Sheet { id: asset.id(), css: Some(styles::for_any_address(asset)) });
        }
        format!("#stylesheet-{}", asset.id())
    };
    let sources = &mut Sources::new(site, Version::Draft);
    let html = Renderer { sources, url, mode: Mode::Identified, asset_href }.page(document).html;
    let url = url.join(&Page(document).path().unwrap_or_else(|| "/".into()));
    Ok(Canvas { html: Some(html), url, patches: Vec::new(), stylesheets: stylesheets.take() })
}
