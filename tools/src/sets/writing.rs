//! What the admin's content screens read besides the entries themselves.

use daybook_domain::{
    Capability::{self, ContentRead, MediaRead, RecordsRead},
    DocumentId, DocumentKind, Refusal, Status,
    content::Entry,
    excerpt,
};
use daybook_projections::{entries::MAX_LIMIT, history::deleted, media::MediaRow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{content::drafts, media::library};
use crate::{Reading, Tool};

const READ: &[Capability] = &[ContentRead, RecordsRead];

#[derive(Deserialize, JsonSchema)]
struct LookUp {
    ids: Vec<String>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Known {
    entries: Vec<EntryName>,
    media: Vec<MediaRow>,
}

#[derive(Serialize, JsonSchema)]
struct EntryName {
    id: DocumentId,
    title: String,
    status: Status,
    collection: String,
}

#[derive(Deserialize, JsonSchema)]
struct ListTags {
    collection: String,
    field: String,
}

#[derive(Serialize, JsonSchema)]
struct Tags {
    tags: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ListDeleted {
    collection: String,
}

pub(super) fn tools() -> Vec<Tool> {
    let deleted = Tool::async_query(
        ("content_list_deleted", READ, "Lists the entries that were last deleted from a collection."),
        |reading: Reading, input: ListDeleted| async move {
            let collection = drafts(&reading).collection(&input.collection)?.id();
            deleted::list(reading.inquiry(), collection).await
        },
    );
    let tools = [
        Tool::query(
            (
                "content_look_up",
                &[ContentRead, RecordsRead, MediaRead],
                "Names the entries and media behind ids, where they can be read.",
            ),
            look_up,
        ),
        Tool::query(
            ("content_list_tags", READ, "Lists the values that a field's tags have, most used first."),
            list_tags,
        ),
        deleted,
    ];
    tools.into_iter().map(Tool::for_people).collect()
}

fn look_up(reading: &Reading, input: LookUp) -> Result<Known, Refusal> {
    if input.ids.len() > MAX_LIMIT {
        return Err(Refusal::too_large(format!("`ids` is limited to {MAX_LIMIT} ids.")));
    }
    let (scope, mut known) = (drafts(reading), Known::default());
    for id in input.ids.iter().filter_map(|id| id.parse().ok()) {
        let Some(document) = scope.site.draft(id) else { continue };
        if document.kind() == DocumentKind::Media && reading.rights.capabilities.has(MediaRead) {
            known.media.extend(scope.site.versions(id).and_then(|versions| library(reading).row(versions)));
        } else if let Some(collection) = document.collection().and_then(|id| scope.collection_by_id(id)) {
            known.entries.extend(Entry::get(scope.site, scope.version, id).map(|entry| EntryName {
                id,
                title: excerpt(entry.title(&collection), 80).into_owned(),
                status: entry.status(),
                collection: collection.slug().to_owned(),
            }));
        }
    }
    Ok(known)
}

fn list_tags(reading: &Reading, input: ListTags) -> Result<Tags, Refusal> {
    let scope = drafts(reading);
    let mut tags = reading.services.entries.tags(scope, &scope.collection(&input.collection)?, &input.field)?;
    tags.sort_by_key(|tag| std::cmp::Reverse(tag.count));
    Ok(Tags { tags: tags.into_iter().take(MAX_LIMIT).map(|tag| tag.name).collect() })
}
