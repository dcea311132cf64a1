//! Search over the titles and bodies of pages and entries.
//!
//! The index only says which documents match. What a result shows is read from the caller's own view of the site.

mod indexing;
mod text;
mod words;

use std::{ops::Range, path::Path, sync::Arc, time::Duration};

use daybook_domain::{
    Capability, DocumentId, DocumentKind, Refusal, Seq, SiteUrl, Status, Version,
    content::{Collection, address},
    excerpt,
    page::Page,
};
use daybook_store::{Log, Matching, SearchFolder, SearchIndex, StoreError};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::Mutex;

use crate::{
    entries::{Audience, Scope},
    html,
};
use indexing::Keeper;
use words::Terms;

/// What narrows a search to pages, as a collection's slug does to its entries.
pub const PAGES: &str = "pages";
const DEFAULT_LIMIT: u32 = 20;
const MAX_LIMIT: u32 = 100;
const QUERY_CHARS: usize = 1_000;
const TITLE_CHARS: usize = 200;
/// With fewer documents, the first search builds the index in a moment, and until then it takes no memory.
const WORTH_KEEPING_UP: usize = 200;
/// The background waits for a pause in the editing, but not for ever.
const QUIET: Duration = Duration::from_secs(1);
const LONGEST_LAG: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default)]
pub struct Question {
    pub query: String,
    pub collection: Option<String>,
    /// Empty for the site's own language.
    pub locale: Option<String>,
    pub limit: Option<u32>,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Hits {
    /// Best first.
    pub items: Vec<Hit>,
    pub total: usize,
    /// Pass it as `cursor` to read on.
    pub next: Option<String>,
    #[serde(skip)]
    offset: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    pub id: DocumentId,
    /// Visitors wrote its text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
    pub kind: DocumentKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collection: Option<String>,
    pub title: String,
    pub slug: String,
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// Plain text around the first match.
    pub snippet: String,
    /// The same as HTML: escaped, with each match in `<mark>`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet_html: Option<String>,
}

impl Hits {
    /// Keeps only the first `count`, and says how to read the rest.
    pub fn truncate(&mut self, count: usize) {
        if count < self.items.len() {
            self.items.truncate(count);
            self.next = Some((self.offset + count).to_string());
        }
    }
}

/// This node's indexes: one of what is live, and one of the drafts.
pub struct Search {
    log: Arc<Log>,
    folder: SearchFolder,
    live: Mutex<Keeper>,
    drafts: Mutex<Keeper>,
}

impl Search {
    pub fn open(log: Arc<Log>, data_dir: &Path) -> Arc<Search> {
        let (folder, mut effects) = (SearchFolder::new(data_dir), log.watch_effects());
        let mut last_erasure = log.state().last_erasure;
        folder.remove_older(last_erasure);
        let [live, drafts] = [Version::Live, Version::Draft].map(|version| Mutex::new(Keeper::new(version)));
        let search = Arc::new(Search { log, folder, live, drafts });
        let watched = Arc::downgrade(&search);
        tokio::spawn(async move {
            while effects.changed().await.is_ok()
                && let Some(search) = watched.upgrade()
            {
                let latest = search.log.state().last_erasure;
                if std::mem::replace(&mut last_erasure, latest) != latest {
                    search.forget_before(latest).await;
                }
            }
        });
        search
    }

    /// Keeps both indexes nearly up to date, so that no search has much to add. It runs until it is dropped.
    pub async fn keep_up(self: Arc<Self>) {
        let mut effects = self.log.watch_effects();
        loop {
            let pause = async { while let Ok(Ok(())) = tokio::time::timeout(QUIET, effects.changed()).await {} };
            _ = tokio::time::timeout(LONGEST_LAG, pause).await;
            if self.log.state().site.documents().nth(WORTH_KEEPING_UP).is_some()
                && let Err(error) = self.catch_up().await
            {
                tracing::warn!(%error, "the search index could not be brought up to date");
            }
            if effects.changed().await.is_err() {
                return;
            }
        }
    }

    /// Brings both indexes up to date.
    pub async fn catch_up(&self) -> Result<(), StoreError> {
        for keeper in [&self.live, &self.drafts] {
            keeper.lock().await.find(&self.log, &self.folder, None).await?;
        }
        Ok(())
    }

    async fn forget_before(&self, last_erasure: Seq) {
        for keeper in [&self.live, &self.drafts] {
            keeper.lock().await.close_if_older(last_erasure).await;
        }
        self.folder.remove_older(last_erasure);
    }

    /// `is_current` says that the scope's site is the log's own, not one of the past or a proposal's.
    pub async fn find(
        self: &Arc<Self>,
        scope: Scope<'_>,
        is_current: bool,
        url: &SiteUrl,
        question: &Question,
    ) -> Result<Hits, Refusal> {
        let limit = question.limit.unwrap_or(DEFAULT_LIMIT);
        if limit > MAX_LIMIT || question.query.chars().count() > QUERY_CHARS {
            let message = format!("A search is limited to {QUERY_CHARS} characters and {MAX_LIMIT} results at a time.");
            return Err(Refusal::too_large(message).hint("Ask for less at a time."));
        }
        let offset = question.cursor.as_deref().map_or(Ok(0), str::parse::<u32>);
        let offset = offset.map_err(|_| Refusal::invalid("`cursor` is not the `next` of a search."))?;
        let (scopes, terms) = (scopes(scope, question.collection.as_deref())?, Terms::new(&question.query));
        if terms.phrases.is_empty() {
            return Ok(Hits { items: Vec::new(), total: 0, next: None, offset: 0 });
        }

        let (search, version, locale) = (self.clone(), scope.version, question.locale.clone());
        let (phrases, is_unfinished) = (terms.phrases.clone(), terms.is_unfinished);
        let (other_site, with_private) =
            ((!is_current).then(|| scope.site.clone()), scope.audience != Audience::Public);
        // In a task of its own, so that a caller who hangs up does not throw away a half-built index.
        let finding = tokio::spawn(async move {
            let (phrases, scopes, locale) = (&phrases, &scopes, locale.as_deref());
            let matching = Matching { phrases, is_unfinished, with_private, scopes, locale, offset, limit };
            let mut keeper = if version == Version::Live { &search.live } else { &search.drafts }.lock().await;
            let Some(site) = other_site else { return keeper.find(&search.log, &search.folder, Some(&matching)).await };
            if let Some(hits) = keeper.find_in(&search.log, &search.folder, &site, &matching).await? {
                return Ok(hits);
            }
            drop(keeper);
            let mut index = SearchIndex::in_memory().await?;
            indexing::fill(&mut index, &site, version).await?;
            index.find(&matching).await
        });
        let (ids, total) = finding.await.map_err(|_| Refusal::unavailable("The search was interrupted."))??;
        let (offset, end) = (offset as usize, offset as usize + ids.len());
        let items = ids.into_iter().filter_map(|id| hit(scope, url, &terms, id)).collect();
        Ok(Hits { items, total, next: (offset < end && end < total).then(|| end.to_string()), offset })
    }
}

/// The parts of the index that the audience may see, narrowed to one if it is named.
fn scopes(scope: Scope<'_>, only: Option<&str>) -> Result<Vec<String>, Refusal> {
    let sees_pages = !matches!(scope.audience, Audience::Holder(held) if !held.has(Capability::SiteRead));
    let pages = sees_pages.then(|| PAGES.to_owned());
    // A preview of drafts must not match records that no one has published.
    let is_indexed_as_shown = |collection: &Collection<'_>| {
        !(scope.audience == Audience::Public && scope.version != Version::Live && collection.holds_records())
    };
    let collections = match only.map(|name| (name, scope.collection(name))) {
        None => scope.collections().collect(),
        Some((PAGES, Err(_))) => return Ok(Vec::from_iter(pages)),
        Some((_, named)) => vec![named?],
    };
    let ids = collections.into_iter().filter(is_indexed_as_shown).map(|collection| collection.id().to_string());
    Ok(ids.chain(pages.filter(|_| only.is_none())).collect())
}

fn hit(scope: Scope<'_>, url: &SiteUrl, terms: &Terms, id: DocumentId) -> Option<Hit> {
    let Scope { site, version, audience } = scope;
    let document = site.get(id, version)?;
    let collection = match document.collection() {
        Some(id) => Some(scope.collection_by_id(id)?),
        None => None,
    };
    let texts = match &collection {
        Some(collection) => text::of_entry(collection, document),
        None => text::of_page(site, version, document, audience == Audience::Public || version == Version::Live),
    };
    let (mut snippet, mut matches) = terms.snippet(&texts.body);
    if matches.is_empty() && audience != Audience::Public && !texts.private.is_empty() {
        (snippet, matches) = terms.snippet(format!("{} {}", texts.body, texts.private).trim_start());
    }
    Some(Hit {
        id,
        untrusted: document.holds_records(),
        kind: document.kind(),
        collection: collection.map(|collection| collection.slug().to_owned()),
        title: excerpt(if texts.title.is_empty() { document.slug() } else { &texts.title }, TITLE_CHARS).into_owned(),
        slug: document.slug().to_owned(),
        url: address::path_of(site, version, document).map(|path| url.join(&path)),
        locale: Page(document).locale().map(str::to_owned),
        status: site.versions(id).filter(|_| audience != Audience::Public).map(|versions| versions.status()),
        snippet_html: Some(marked(&snippet, &matches)),
        snippet,
    })
}

fn marked(text: &str, matches: &[Range<usize>]) -> String {
    let (mut out, mut written) = (String::new(), 0);
    for found in matches {
        html::escape(&text[written..found.start], &mut out);
        out.push_str("<mark>");
        html::escape(&text[found.clone()], &mut out);
        out.push_str("</mark>");
        written = found.end;
    }
    html::escape(&text[written..], &mut out);
    out
}
