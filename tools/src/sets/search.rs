//! Searching drafts.

use daybook_domain::{
    Capability::{ContentRead, RecordsRead, SiteRead},
    Refusal, Version,
};
use daybook_projections::{
    budget::json_bytes,
    entries::{Audience, Scope},
    search::{Hit, Question},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Reading, Tool};

/// What a result needs besides its hits.
const ENVELOPE_BYTES: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct SearchDocuments {
    query: String,
    /// Only this collection, or `pages`.
    collection: Option<String>,
    limit: Option<u32>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Matches {
    /// Best first.
    documents: Vec<Hit>,
    total: usize,
    next: Option<String>,
}

pub(super) fn tool() -> Tool {
    let description = "Finds entries and pages by words in their drafts, best first, with snippets.";
    Tool::async_query(("content_search_documents", &[ContentRead, RecordsRead, SiteRead], description), search)
}

async fn search(reading: Reading, input: SearchDocuments) -> Result<Matches, Refusal> {
    let SearchDocuments { query, collection, limit, cursor } = input;
    let question = Question { query, collection, locale: None, limit, cursor };
    let audience = Audience::Holder(reading.rights.capabilities);
    let scope = Scope { site: &reading.site, version: Version::Draft, audience };
    let is_current = reading.site.is_clone_of(&reading.state.site);
    let mut hits = reading.services.search.find(scope, is_current, reading.url(), &question).await?;

    hits.items.iter_mut().for_each(|hit| hit.snippet_html = None);
    let mut bytes = ENVELOPE_BYTES;
    let fitting = hits.items.iter().take_while(|hit| {
        bytes += json_bytes(hit) + 1;
        bytes <= reading.budget
    });
    hits.truncate(fitting.count().max(1));
    Ok(Matches { documents: hits.items, total: hits.total, next: hits.next })
}
