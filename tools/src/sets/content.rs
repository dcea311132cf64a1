//! Collections and their entries.

use daybook_commands::content::{collections, entries, status};
use daybook_domain::{
    Capability::{self, *},
    Refusal, Version,
    activity::Shown,
    check::reading_capability,
    content::{Collection, Entry, Field, FieldType},
};
use daybook_projections::{
    budget::json_bytes,
    entries::{
        Audience, Filter, Operator, Query, Scope, Sort,
        editing::{CollectionSummary, EditableEntry},
    },
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{JsonObject, Reading, Tool};

const READ: &[Capability] = &[ContentRead, RecordsRead];
const CREATE: &[Capability] = &[ContentCreate, RecordsManage];
const EDIT: &[Capability] = &[ContentEditOwn, ContentEditAny, RecordsManage];
const PUBLISH: &[Capability] = &[ContentPublishOwn, ContentPublishAny, RecordsManage];
/// What a list needs besides its items.
const ENVELOPE_BYTES: usize = 600;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::query(("content_list_collections", READ, "Lists the collections with their fields."), list_collections).core(),
        Tool::command(
            (
                "content_set_collection",
                &[ContentManage],
                "Creates a collection, or adds or changes only the fields named; entries are never rewritten. New \
                 fields go live with the next published entry, other changes with `publish`.",
            ),
            collections::set,
        ),
        Tool::command(("content_delete_collection", &[ContentManage], "Deletes a collection."), collections::delete).heavy(),
        super::search::tool(),
        Tool::query(("content_list_documents", READ, "Lists a collection's entries, filtered and sorted."), list_entries).heavy().core(),
        Tool::query(
            (
                "content_get_document",
                READ,
                "Reads an entry. A long value comes in pieces; its [[elided …]] marks keep their text when written back.",
            ),
            get_entry,
        )
        .of_one_document()
        .core(),
        Tool::command(
            ("content_create_document", CREATE, "Creates an entry, such as a post: a draft unless `status` says otherwise."),
            entries::create,
        )
        .core()
        .additive(),
        Tool::command(("content_set_document_field", EDIT, "Sets one field of an entry's draft."), entries::set_field),
        Tool::command(
            (
                "content_set_document_fields",
                EDIT,
                "Sets the named fields (or `slug`) of an entry's draft. A repeater row with its `id` keeps what is not named.",
            ),
            entries::set_fields,
        )
        .core(),
        Tool::command(
            ("content_replace_text", EDIT, "Replaces a passage in a text field. Use it to edit a long body."),
            entries::replace_text,
        )
        .core(),
        Tool::command(("content_duplicate_document", CREATE, "Copies an entry to a new draft."), entries::duplicate).additive(),
        Tool::command(
            ("content_set_document_status", PUBLISH, "Publishes, schedules or unpublishes an entry as its draft is now."),
            status::set,
        )
        .core(),
        Tool::command(
            ("content_delete_document", EDIT, "Deletes an entry, also from the live site. restore_snapshot brings it back."),
            entries::delete,
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct ListCollections {
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Collections {
    collections: Vec<CollectionSummary>,
    next: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ListEntries {
    collection: String,
    /// {field: value} or {field: {ne|gt|gte|lt|lte|in|contains: value}}
    #[serde(rename = "where")]
    conditions: Option<JsonObject>,
    /// Such as `-publishedAt,title`. Default: newest first.
    sort: Option<String>,
    /// `published` includes `changed`.
    status: Option<WithStatus>,
    locale: Option<String>,
    /// Default: the short ones.
    fields: Option<Vec<String>>,
    limit: Option<usize>,
    offset: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum WithStatus {
    Draft,
    Unpublished,
    Scheduled,
    Published,
    Changed,
}

#[derive(Serialize, JsonSchema)]
struct Listing {
    documents: Vec<EditableEntry>,
    total: usize,
    next: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GetEntry {
    document_id: String,
    /// Default: draft.
    version: Option<Version>,
    cursor: Option<String>,
}

pub(super) fn drafts(reading: &Reading) -> Scope<'_> {
    Scope { site: &reading.site, version: Version::Draft, audience: Audience::Holder(reading.rights.capabilities) }
}

fn list_collections(reading: &Reading, input: ListCollections) -> Result<Collections, Refusal> {
    let (scope, first) = (drafts(reading), input.cursor.unwrap_or_default());
    let (mut collections, mut bytes) = (Vec::new(), ENVELOPE_BYTES);
    for collection in scope.collections().filter(|collection| collection.slug() >= first.as_str()) {
        let summary = CollectionSummary::new(scope, &collection);
        bytes += json_bytes(&summary) + 1;
        if bytes > reading.budget && !collections.is_empty() {
            return Ok(Collections { collections, next: Some(summary.slug) });
        }
        reading.show(Shown::whole(collection.document));
        collections.push(summary);
    }
    Ok(Collections { collections, next: None })
}

impl ListEntries {
    pub(super) fn collection<'a>(&self, reading: &'a Reading) -> Result<Collection<'a>, Refusal> {
        let scope = drafts(reading);
        if let Some(collection) = Collection::named(scope.site, scope.version, &self.collection) {
            reading.rights.capabilities.require(reading_capability(collection.document), "Listing this collection")?;
        }
        scope.collection(&self.collection)
    }

    pub(super) fn query(self, default_sort: &str) -> Result<Query, Refusal> {
        let mut query = Query {
            filters: Filter::from_json(&self.conditions.unwrap_or_default())?,
            sort: Sort::list(self.sort.as_deref().unwrap_or(default_sort)),
            limit: self.limit.unwrap_or(Query::default().limit),
            offset: self.offset.unwrap_or_default(),
            cursor: self.cursor,
        };
        query.filters.extend(self.locale.map(|locale| Filter::locale(Some(&locale))));
        query.filters.extend(self.status.map(|status| {
            let statuses = match status {
                WithStatus::Draft | WithStatus::Unpublished => "draft",
                WithStatus::Scheduled => "scheduled",
                WithStatus::Published => "published,changed",
                WithStatus::Changed => "changed",
            };
            Filter::new("$status", Operator::In, statuses)
        }));
        Ok(query)
    }
}

fn list_entries(reading: &Reading, input: ListEntries) -> Result<Listing, Refusal> {
    let scope = drafts(reading);
    let collection = input.collection(reading)?;
    let named = |name: &String| {
        collection.field(name).ok_or_else(|| Refusal::unknown("field", name, collection.fields.iter().map(|f| f.name)))
    };
    let fields: Vec<&Field<'_>> = match &input.fields {
        Some(names) => names.iter().map(named).collect::<Result<_, _>>()?,
        None => collection.fields.iter().filter(|f| !f.kind.is_long() && f.kind != FieldType::Repeater).collect(),
    };
    let query = input.query("-createdAt")?;

    let line = |entry| EditableEntry::listed(&collection, entry, reading.url(), &fields);
    let room = reading.budget.saturating_sub(ENVELOPE_BYTES);
    let (documents, total, next) = reading.entries().page_within(room, scope, &collection, query, line)?;
    Ok(Listing { documents, total, next })
}

fn get_entry(reading: &Reading, input: GetEntry) -> Result<EditableEntry, Refusal> {
    let (version, held) = (input.version.unwrap_or(Version::Draft), reading.rights.capabilities);
    let (collection, entry) = Entry::find(&reading.site, version, &input.document_id, held)?;
    held.require(reading_capability(entry.document), "Reading this entry")?;
    let mut read = EditableEntry::read(&collection, entry, reading.url(), input.cursor.as_deref(), reading.budget)?;
    // The admin saves a title letter by letter, and has the slug made anew each time.
    if reading.rights.actor.connector().is_none() && entry.slug_follows_title() {
        read.details.insert("slugFollowsTitle".to_owned(), true.into());
    }
    // The last piece completes a reading, since every piece is of the same version.
    if version == Version::Draft && read.next.is_none() {
        reading.show(Shown::whole(entry.document));
    }
    Ok(read)
}
