//! `site_render_snapshot`: a draft as a picture, drawn by the server's Chromium or else by the user's open editor.

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use daybook_chromium::{Chromium, File, Files, Tab};
use daybook_domain::{
    Capability::{ContentRead, SiteRead},
    Code, Document, DocumentKind, Refusal, Version,
    content::Entry,
    excerpt,
    media::{Address, Format, Media, PATH_PREFIX},
};
use daybook_projections::{
    html::Mode,
    presence::{Drawing, Question},
    render::{Renderer, Sources},
    styles,
};
use futures_util::TryStreamExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Image, Reading, Tool};

const MEASURE: &str = include_str!("../../../editor/src/snapshot/measure.js");
/// Some clients refuse a result of 1 MB.
const IMAGE_CHARS: usize = 900_000;
const ASSET_BYTES: u64 = 24 << 20;
/// The page travels to the editor with the presence that every node polls.
const EDITOR_BYTES: usize = 2 << 20;
/// Room for the result's other keys.
const ENVELOPE_BYTES: usize = 300;
const NAMED_FAULTS: usize = 3;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RenderSnapshot {
    document_id: String,
    /// desktop (the default), tablet, mobile, or one from site_list_breakpoints.
    breakpoint_id: Option<String>,
    /// Show only this element.
    node_id: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    /// The viewport's, in CSS pixels like all the rest.
    width: u32,
    page_height: u32,
    /// The part of the page that the image shows.
    area: [i32; 4],
    warnings: Vec<String>,
    nodes: Vec<NodeBox>,
    /// How many more are in the area than fit the budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes_left_out: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    image: Image,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct NodeBox {
    uid: String,
    tag: String,
    r#box: [i32; 4],
}

/// What `measure.js` gives, and the picture of its `area`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Measured {
    size: [u32; 2],
    area: Option<[i32; 4]>,
    scale: f64,
    nodes: Vec<NodeBox>,
    #[serde(default)]
    node_count: usize,
    warnings: Vec<String>,
    next: Option<u32>,
    #[serde(default)]
    png: String,
}

pub(super) fn tool() -> Tool {
    let description = "Shows a draft page or entry as an image, with each element's [x, y, width, height] and warnings \
        of overflow and broken images. Check your work with it. Scripts do not run. `next` goes further down.";
    Tool::async_query(("site_render_snapshot", &[SiteRead], description), render).core()
}

async fn render(reading: Reading, input: RenderSnapshot) -> Result<Snapshot, Refusal> {
    let (drawing, faults) = drawing(&reading, &input)?;
    let measured = match &reading.services.chromium {
        Some(chromium) => in_chromium(chromium, &Preview { reading: &reading, drawing: &drawing }).await,
        None => {
            Err(Refusal::unavailable("This server has no Chromium to draw with, and your user has no editor open."))
        }
    };
    let mut measured = match measured {
        Err(refusal) if refusal.code == Code::Unavailable => in_editor(&reading, drawing).await?.ok_or_else(|| {
            refusal.hint(format!(
                "Ask your user to keep {} open in a browser, or to install Chromium on the server (`apt install \
                 chromium`, or name it with --chromium) and restart Daybook. Every other tool works without it.",
                reading.services.admin().join("/admin")
            ))
        }),
        drawn => drawn,
    }?;
    let area = measured.area.ok_or_else(|| {
        Refusal::invalid(
            "There is nothing to show: the element is hidden or empty at this width, or `cursor` is past it.",
        )
        .hint("Leave out `nodeId` and `cursor` to see the page.")
    })?;

    measured.warnings.extend(faults.iter().take(NAMED_FAULTS).map(|fault| excerpt(fault, 200).into_owned()));
    let mut room = reading.budget.saturating_sub(ENVELOPE_BYTES);
    let mut fits =
        |item: serde_json::Value| room.checked_sub(item.to_string().len() + 1).map(|rest| room = rest).is_some();
    measured.warnings.retain(|warning| fits(json!(warning)));
    let nodes: Vec<_> = measured.nodes.into_iter().take_while(|node| fits(json!(node))).collect();
    Ok(Snapshot {
        width: measured.size[0],
        page_height: measured.size[1],
        area,
        warnings: measured.warnings,
        nodes_left_out: Some(measured.node_count.saturating_sub(nodes.len())).filter(|count| *count > 0),
        nodes,
        next: measured.next.map(|skip| skip.to_string()),
        image: Image { mime_type: "image/png".into(), data: measured.png },
    })
}

/// The page to draw, and why any of its bindings showed nothing.
fn drawing(reading: &Reading, input: &RenderSnapshot) -> Result<(Drawing, Vec<String>), Refusal> {
    let (site, held) = (&reading.site, reading.rights.capabilities);
    held.require(ContentRead, "Seeing a page with the draft entries in its loops")?;
    let document = site.find_draft(&input.document_id, &DocumentKind::MARKUP).or_else(|refusal| {
        Entry::find(site, Version::Draft, &input.document_id, held).map(|(_, entry)| entry.document).or(Err(refusal))
    })?;
    let node = input.node_id.as_deref().map(|id| site.find_markup_node(id)).transpose()?;
    if node.is_some_and(|node| node.document.id() != document.id()) {
        return Err(Refusal::invalid("`nodeId` is in another document than `documentId`."));
    }
    let breakpoints = styles::breakpoints(site).breakpoints;
    let id = input.breakpoint_id.as_deref().unwrap_or("desktop");
    let width = breakpoints.iter().find(|breakpoint| breakpoint.id == id).map(|breakpoint| breakpoint.width);
    let width = width.ok_or_else(|| Refusal::unknown("breakpoint", id, breakpoints.iter().map(|b| b.id.as_str())))?;
    let skip = input.cursor.as_deref().map_or(Ok(0), str::parse);
    let skip = skip.map_err(|_| Refusal::invalid("`cursor` is not the `next` of a snapshot."))?;

    let sources = &Sources::new(site, Version::Draft, &reading.services.entries);
    // The admin can read files only from its own host, which may not be the site's.
    let on_any_host = |text: &str| text.replace(&reading.url().join(PATH_PREFIX), PATH_PREFIX);
    let stylesheets = RefCell::new(BTreeMap::new());
    let asset_href = &|sheet: &Arc<Document>| {
        let href = format!("/_assets/{}.css", sheet.id());
        let css = on_any_host(&Media::with_draft_addresses(&styles::for_any_address(sheet), |id| sources.media(id)));
        stylesheets.borrow_mut().insert(href.clone(), css);
        href
    };
    let page = Renderer { sources, url: reading.url(), mode: Mode::Identified, asset_href }.page(document);
    let drawing = Drawing {
        html: on_any_host(&page.html),
        stylesheets: stylesheets.take(),
        width,
        height: if width < 600 { 812 } else { 900 },
        node_id: node.map(|node| node.node.id()),
        skip,
        max_image_chars: IMAGE_CHARS,
    };
    Ok((drawing, page.faults))
}

async fn in_editor(reading: &Reading, drawing: Drawing) -> Result<Option<Measured>, Refusal> {
    let Some(user) = reading.rights.user else { return Ok(None) };
    if drawing.stylesheets.values().chain([&drawing.html]).map(String::len).sum::<usize>() > EDITOR_BYTES {
        return Err(Refusal::too_large(format!("An editor draws at most {} MiB of HTML and CSS.", EDITOR_BYTES >> 20))
            .hint("Ask your user to install Chromium on the server."));
    }
    reading.services.presence.ask(user, Question::Snapshot(drawing)).await
}

async fn in_chromium(chromium: &Chromium, preview: &Preview<'_>) -> Result<Measured, Refusal> {
    let (drawing, home) = (preview.drawing, preview.reading.url().join("/"));
    let options = json!({ "nodeId": drawing.node_id, "skip": drawing.skip });
    let script = format!("{}\nmeasure(document, {options})", MEASURE.replacen("export ", "", 1));
    let draw = async |tab: &mut Tab<'_, Preview<'_>>| {
        tab.load(&home, drawing.width, drawing.height).await?;
        let mut measured: Measured = serde_json::from_value(tab.evaluate(&script).await?)
            .map_err(|error| daybook_chromium::Error::Refused(error.to_string()))?;
        while let Some(area) = measured.area.filter(|_| measured.png.is_empty() || measured.png.len() > IMAGE_CHARS) {
            measured.png = tab.photograph(area, measured.scale).await?;
            measured.scale *= 0.7;
        }
        let is_named = |url: &str| measured.warnings.iter().any(|said| said.ends_with(&url.replacen(&home, "/", 1)));
        tab.refused.retain(|url| !is_named(url));
        measured.warnings.extend(not_loaded(&tab.refused, &home).take(NAMED_FAULTS));
        Ok(measured)
    };
    chromium.with_tab(preview, draw).await.map_err(|error| match error {
        daybook_chromium::Error::Busy => Refusal::new(Code::RateLimited, "Too many snapshots are being taken at once."),
        daybook_chromium::Error::TimedOut => Refusal::too_large(format!("The page could not be drawn: {error}."))
            .hint("Try again, and if it repeats, look for very large images or long loops on the page."),
        error => Refusal::unavailable(format!("The server's Chromium could not draw the page: {error}.")),
    })
}

/// Stylesheets, fonts and backgrounds too can be missing from the picture.
fn not_loaded(refused: &[String], home: &str) -> impl Iterator<Item = String> {
    refused.iter().map(move |url| match url.strip_prefix(home) {
        Some(path) => format!("There is no file at /{}", excerpt(path, 120)),
        None => format!("Not loaded, as it is on another host: {}", excerpt(url, 120)),
    })
}

/// All that the browser can reach: the page at the site's root, its stylesheets, and media.
struct Preview<'a> {
    reading: &'a Reading,
    drawing: &'a Drawing,
}

impl Files for Preview<'_> {
    async fn get(&self, url: &str) -> Option<File> {
        let path = url.strip_prefix(self.reading.url().as_str()).filter(|path| path.starts_with('/'))?;
        if path == "/" {
            return Some(File { content_type: "text/html; charset=utf-8", bytes: self.drawing.html.clone().into() });
        }
        if let Some(css) = self.drawing.stylesheets.get(path) {
            return Some(File { content_type: "text/css; charset=utf-8", bytes: css.clone().into() });
        }
        let media = Address::in_url(path)?.resolve(&self.reading.state)?;
        let (length, chunks) = self.reading.services.blobs.get(&media.file.hash, media.variant, None).await.ok()?;
        let chunks = Some(chunks).filter(|_| length <= ASSET_BYTES)?;
        let bytes = chunks.map_ok(Vec::from).try_concat().await.ok()?;
        Some(File { content_type: media.variant.map_or(media.file.format, |_| Format::WEBP).mime, bytes })
    }
}
