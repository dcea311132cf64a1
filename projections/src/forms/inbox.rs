//! The forms of a site, and the submissions in their collections.

use std::collections::BTreeMap;

use daybook_domain::{
    DocumentId, Refusal, Value,
    content::{Collection, Entry, FieldType},
    excerpt,
    forms::{self, READ_FIELD},
    reviews,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::{
    budget::json_bytes,
    entries::{Entries, Filter, Operator, Query, Scope, Sort},
};

/// What a result needs besides its lists.
const ENVELOPE_BYTES: usize = 600;
const LISTED_USES: usize = 5;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct OpenInbox {
    pub collection: Option<String>,
    pub unread: Option<bool>,
    pub cursor: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Inbox {
    pub forms: Vec<FormSummary>,
    /// Whose submissions these are: by default, those of the form with the most unread.
    pub collection: Option<String>,
    /// Newest first.
    pub submissions: Vec<Submission>,
    pub total: usize,
    pub next: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FormSummary {
    pub collection: String,
    pub label: String,
    pub total: usize,
    pub unread: usize,
    /// The first live pages, templates and components that have the form.
    pub live_in: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Submission {
    pub id: DocumentId,
    pub untrusted: bool,
    pub sent_at: String,
    pub read: bool,
    pub fields: Map<String, Json>,
    /// It is too long for this result. content_get_document reads it in pieces.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

pub fn open(scope: Scope<'_>, entries: &Entries, input: OpenInbox, budget: usize) -> Result<Inbox, Refusal> {
    let forms = summaries(scope, entries)?;
    let chosen = match &input.collection {
        Some(slug) => Some(forms.iter().find(|form| form.collection == *slug).ok_or_else(|| {
            Refusal::unknown("form's collection", slug, forms.iter().map(|form| form.collection.as_str()))
        })?),
        None => forms.iter().rev().max_by_key(|form| (form.unread, form.total)),
    };
    let mut inbox = Inbox { collection: chosen.map(|form| form.collection.clone()), ..Inbox::default() };
    if let Some(collection) = chosen.and_then(|form| scope.collection(&form.collection).ok()) {
        let filters = input.unread.and_then(|unread| with_read(&collection, !unread)).into_iter().collect();
        let query = Query { filters, sort: Sort::list("-$createdAt"), limit: 50, offset: 0, cursor: input.cursor };
        let room = budget.saturating_sub(ENVELOPE_BYTES + json_bytes(&forms));
        let page =
            entries.page_within(room, scope, &collection, query, |entry| Submission::of(&collection, entry, room))?;
        (inbox.submissions, inbox.total, inbox.next) = page;
    }
    Ok(Inbox { forms, ..inbox })
}

fn with_read(collection: &Collection<'_>, is_read: bool) -> Option<Filter> {
    let field = collection.field(READ_FIELD).filter(|field| field.kind == FieldType::Boolean)?;
    Some(Filter::new(field.name, Operator::Eq, &is_read.to_string()))
}

fn summaries(scope: Scope<'_>, entries: &Entries) -> Result<Vec<FormSummary>, Refusal> {
    let mut forms: BTreeMap<&str, FormSummary> = BTreeMap::new();
    for (document, target) in forms::live(scope.site) {
        let Value::Text(slug) = target else { continue };
        let uses = &mut forms.entry(slug.trim()).or_default().live_in;
        let title = excerpt(document.title(), 60).into_owned();
        uses.extend((uses.len() < LISTED_USES && !uses.contains(&title)).then_some(title));
    }
    for collection in scope.collections().filter(|collection| collection.document.is_inbox()) {
        forms.entry(collection.slug()).or_default();
    }
    forms.remove(reviews::SLUG);
    let complete = |(slug, form): (&str, FormSummary)| {
        let mut form = FormSummary { collection: slug.to_owned(), label: slug.to_owned(), ..form };
        if let Ok(collection) = scope.collection(slug) {
            let count = |filter: Option<Filter>| {
                let query = Query { filters: Vec::from_iter(filter), limit: 0, ..Query::default() };
                entries.query(scope, &collection, &query).map(|found| found.total)
            };
            (form.total, form.unread) = (count(None)?, count(with_read(&collection, false))?);
            form.label = collection.label().to_owned();
        }
        Ok(form)
    };
    forms.into_iter().map(complete).collect()
}

impl Submission {
    pub fn of(collection: &Collection<'_>, entry: Entry<'_>, room: usize) -> Submission {
        let mut fields: Map<String, Json> =
            collection.fields.iter().filter_map(|f| Some((f.name.to_owned(), entry.values().json(f)?))).collect();
        let read = fields.get(READ_FIELD) == Some(&true.into());
        fields.retain(|name, value| name != READ_FIELD || !value.is_boolean());
        let cut = json_bytes(&fields) > room;
        // A character can take four bytes.
        let share = room / fields.len().max(1) / 4;
        for value in fields.values_mut().filter(|value| cut && json_bytes(value) > share) {
            *value = excerpt(&daybook_domain::content::elision::source(value), share).into_owned().into();
        }
        Submission { id: entry.id(), untrusted: true, sent_at: entry.created_at().to_string(), read, fields, cut }
    }
}
