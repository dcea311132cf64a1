//! The list of pages, templates and components, a budget's worth at a time.

use daybook_domain::{DocumentId, DocumentKind, Name, NodeId, Refusal, Site, Status, Version, page::Page};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::budget::json_bytes;

/// What a result needs besides its rows.
const FRAME_BYTES: usize = 100;
const LEAST_ROW_BYTES: usize = 100;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListDocuments {
    /// page, template, component or stylesheet. Default: the first three.
    pub kind: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DocumentList {
    pub documents: Vec<DocumentRow>,
    /// Pass it as `cursor` to read on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DocumentRow {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub title: String,
    pub slug: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    pub root_node_id: NodeId,
    pub status: Status,
    /// When it should have gone live. history_list says why it did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule_missed: Option<String>,
}

/// By kind, then slug. The cost is that of the rows shown, whatever the site's size.
pub fn list(site: &Site, input: &ListDocuments, budget: usize) -> Result<DocumentList, Refusal> {
    let (first_kind, last_kind) = match &input.kind {
        Some(kind) => listed_kind(kind).map(|kind| (kind, kind))?,
        None => (DocumentKind::Page, DocumentKind::Component),
    };
    let mut first = (Name::new(first_kind, ""), DocumentId::default());
    if let Some(cursor) = &input.cursor {
        first =
            first.max(read_cursor(cursor).ok_or_else(|| Refusal::invalid("`cursor` is not the `next` of a list."))?);
    }
    let from_first = |version| {
        let names = site.names_from(version, first.0.clone()).filter(|entry| **entry >= first);
        names.take_while(|(name, _)| name.kind <= last_kind)
    };
    let most = budget / LEAST_ROW_BYTES + 1;
    let mut entries: Vec<_> = from_first(Version::Draft).take(most).collect();
    // A document whose draft was deleted is listed while it is live.
    let last = entries.get(most - 1).copied();
    let live = from_first(Version::Live).take_while(|entry| last.is_none_or(|last| *entry < last));
    entries.extend(live.filter(|(_, id)| site.draft(*id).is_none()).take(most));
    entries.sort();

    let (mut documents, mut spent) = (Vec::new(), FRAME_BYTES);
    for (name, id) in entries {
        let Some(row) = row(site, *id) else { continue };
        spent += json_bytes(&row).max(LEAST_ROW_BYTES) + 1;
        if spent + daybook_domain::limits::SLUG_BYTES > budget && !documents.is_empty() {
            return Ok(DocumentList { documents, next: Some(format!("{}:{id}:{}", name.kind, name.path)) });
        }
        documents.push(row);
    }
    Ok(DocumentList { documents, next: None })
}

fn listed_kind(name: &str) -> Result<DocumentKind, Refusal> {
    let kinds = [DocumentKind::Page, DocumentKind::Template, DocumentKind::Component, DocumentKind::Stylesheet];
    let known = kinds.into_iter().find(|kind| kind.to_string() == name);
    known.ok_or_else(|| Refusal::unknown("kind", name, kinds.map(|kind| kind.to_string()).iter().map(String::as_str)))
}

fn read_cursor(cursor: &str) -> Option<(Name, DocumentId)> {
    let (kind, (id, path)) = cursor.split_once(':').and_then(|(kind, rest)| Some((kind, rest.split_once(':')?)))?;
    Some((Name::new(listed_kind(kind).ok()?, path), id.parse().ok()?))
}

fn row(site: &Site, id: DocumentId) -> Option<DocumentRow> {
    let versions = site.versions(id)?;
    let document = versions.any()?;
    Some(DocumentRow {
        id,
        kind: document.kind(),
        title: document.title().to_owned(),
        slug: document.slug().to_owned(),
        locale: Page(document).locale().map(str::to_owned),
        root_node_id: document.root().id(),
        status: versions.status(),
        schedule_missed: versions.schedule().filter(|due| due.missed.is_some()).map(|due| due.at.to_string()),
    })
}
