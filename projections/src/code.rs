//! Scripts and stylesheets as numbered lines, and the list of them.

use std::fmt::Write;

use daybook_domain::{
    Document, DocumentId, DocumentKind, Refusal, Seq, Site, Status, Version,
    activity::Shown,
    script::{Script, asset_name, find_asset},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    budget::{fitting_rows, json_bytes},
    styles,
};

const LISTED_PAGES: usize = 20;
/// Room for the result's keys, `seq` and the cursor.
const FRAME_BYTES: usize = 150;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadAsset {
    /// Such as `menu.js` or `site.css`. Leave it out to list them.
    pub name: Option<String>,
    pub from_line: Option<usize>,
    pub to_line: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Assets {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assets: Option<Vec<AssetRow>>,
    #[serde(flatten)]
    pub one: Option<AssetText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AssetRow {
    pub id: DocumentId,
    pub name: String,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub src: Option<String>,
    /// Slugs of the first 20 pages that load a script, if not all do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct AssetText {
    #[serde(flatten)]
    pub asset: AssetRow,
    pub revision: Seq,
    pub lines: usize,
    /// Each line behind its number and a tab. A line that is cut goes on under the same number.
    pub text: String,
}

pub fn text_of(asset: &Document) -> String {
    if asset.kind() == DocumentKind::Script { Script(asset).code().to_owned() } else { styles::source(asset) }
}

/// The result, and the draft if all of it was shown.
pub fn read(site: &Site, input: &ReadAsset, budget: usize) -> Result<(Assets, Option<Shown>), Refusal> {
    let Some(name) = &input.name else { return Ok((list(site, input.cursor.as_deref(), budget)?, None)) };
    let asset = find_asset(site, name)?;
    let whole = text_of(asset);
    let lines = whole.split_inclusive('\n').count();
    let (first, last) = (input.from_line.unwrap_or(1), input.to_line.unwrap_or(usize::MAX));
    if first == 0 || first > lines.max(1).min(last) {
        return Err(Refusal::invalid(format!("`fromLine` must be from 1 to `toLine`; the text has {lines} lines.")));
    }
    let after_line = |line| whole.split_inclusive('\n').take(line).map(str::len).sum::<usize>();
    let start = input.cursor.as_ref().map_or(Some(after_line(first - 1)), |cursor| cursor.parse().ok());
    let end = after_line(last);
    let (start, wanted) = start.and_then(|start| Some((start, whole.get(start..end)?))).ok_or_else(bad_cursor)?;

    let mut one = AssetText { asset: row(site, asset), revision: asset.changed().seq, lines, text: String::new() };
    let room = budget.saturating_sub(FRAME_BYTES + json_bytes(&one));
    let reached = start + number_lines(wanted, 1 + whole[..start].matches('\n').count(), room, &mut one.text);
    let shown = (start == 0 && reached == whole.len()).then(|| Shown::whole(asset));
    Ok((Assets { assets: None, one: Some(one), next: (reached < end).then(|| reached.to_string()) }, shown))
}

/// Appends what fits in `room` bytes of JSON, and yields how much of `text` that was.
fn number_lines(text: &str, first_number: usize, mut room: usize, out: &mut String) -> usize {
    const NUMBER_BYTES: usize = 10;
    let mut taken = 0;
    for (number, line) in (first_number..).zip(text.split_inclusive('\n')) {
        let cost = |part: &str| json_bytes(&part) + NUMBER_BYTES;
        let mut part = &line[..line.floor_char_boundary(room.max(4))];
        // Only a line that fills a read by itself, as minified code does, is cut.
        if taken > 0 && (part.len() < line.len() || cost(part) > room) {
            break;
        }
        while cost(part) > room && part.len() > 8 {
            part = &part[..part.floor_char_boundary(part.len() * 9 / 10)];
        }
        _ = write!(out, "{number}\t{part}");
        (taken, room) = (taken + part.len(), room.saturating_sub(cost(part)));
        if part.len() < line.len() {
            break;
        }
    }
    taken
}

fn list(site: &Site, cursor: Option<&str>, budget: usize) -> Result<Assets, Refusal> {
    let first: Option<DocumentId> = cursor.map(str::parse).transpose().map_err(|_| bad_cursor())?;
    let of_kind = |kind| {
        let deleted = site.of_kind(Version::Live, kind).filter(|live| site.draft(live.id()).is_none());
        site.of_kind(Version::Draft, kind).chain(deleted)
    };
    let mut all: Vec<&Document> = of_kind(DocumentKind::Script).chain(of_kind(DocumentKind::Stylesheet)).collect();
    all.sort_by_key(|asset| asset.id());
    let rows = all.into_iter().filter(|asset| Some(asset.id()) >= first).map(|asset| (asset.id(), row(site, asset)));
    let (assets, next) = fitting_rows(rows, budget.saturating_sub(FRAME_BYTES));
    Ok(Assets { assets: Some(assets), one: None, next: next.map(|id| id.to_string()) })
}

fn row(site: &Site, asset: &Document) -> AssetRow {
    let script = Script(asset);
    let pages = || script.pages().map(|pages| pages.filter_map(|page| site.versions(page)?.any()));
    AssetRow {
        id: asset.id(),
        name: asset_name(asset),
        status: site.status(asset.id()),
        src: script.src().map(|src| daybook_domain::excerpt(src, 500).into_owned()),
        pages: pages().map(|pages| pages.take(LISTED_PAGES).map(|page| page.slug().to_owned()).collect()),
        page_count: pages().map(Iterator::count),
        module: script.is_module().then_some(true),
    }
}

fn bad_cursor() -> Refusal {
    Refusal::invalid("`cursor` is not the `next` of this read.")
}
