//! Keeps the index of one version in step with the log. A search first adds what changed since the last update, so
//! commits and start-up pay nothing.

use std::collections::BTreeSet;

use daybook_domain::{
    Document, DocumentId, DocumentKind, Seq, Site, State, Version, Versions,
    content::{Collection, Field},
    page::Page,
};
use daybook_store::{Indexed, Log, Matching, SearchFolder, SearchIndex, StoreError};

use super::{PAGES, text, words};

/// This many documents are turned into words at a time, which bounds the memory of a rebuild.
const BATCH: usize = 32;

/// Changing an index by more keeps other searches waiting noticeably.
const MANY_DOCUMENTS: usize = 1_000;

type Hits = (Vec<DocumentId>, usize);

pub(super) struct Keeper {
    version: Version,
    open: Option<Open>,
}

struct Open {
    index: SearchIndex,
    last_erasure: Seq,
    /// The file is known to reflect at least this event.
    seq: Option<Seq>,
}

impl Keeper {
    pub fn new(version: Version) -> Keeper {
        Keeper { version, open: None }
    }

    /// Brings the index up to date. Without `matching` that is all, and there are no hits.
    pub async fn find(
        &mut self,
        log: &Log,
        folder: &SearchFolder,
        matching: Option<&Matching<'_>>,
    ) -> Result<Hits, StoreError> {
        match self.attempt(log, folder, matching).await {
            Err(error) => {
                tracing::warn!(%error, "the search index is damaged, so it is built again");
                folder.remove(&self.version.to_string());
                self.attempt(log, folder, matching).await
            }
            found => found,
        }
    }

    /// Searches a proposal's site or one of the past, by changing the index for the moment. `None` means that the
    /// site differs too much for that.
    pub async fn find_in(
        &mut self,
        log: &Log,
        folder: &SearchFolder,
        site: &Site,
        matching: &Matching<'_>,
    ) -> Result<Option<Hits>, StoreError> {
        self.find(log, folder, None).await?;
        let (version, Some(open)) = (self.version, &self.open) else { return Ok(None) };
        // What others committed since the index was brought up to date counts as a difference too.
        let (state, seq) = (log.state(), open.seq.unwrap_or_default());
        let mut changed = log.documents_changed(seq, last_change(&state, version)).await?;
        changed.extend(state.site.changes_to(site).take(MANY_DOCUMENTS + 1));
        for collection in Collection::all(site, version) {
            if changed.contains(&collection.id()) {
                let indexed = log.document_at(collection.id(), seq).await?;
                changed.extend(entries_read_anew(site, version, &collection, indexed.as_ref()));
            }
        }
        changed.extend(pages_of_changed_components(site, version, &changed, Seq(0)));
        let Some(mut open) = self.open.take_if(|_| changed.len() <= MANY_DOCUMENTS) else { return Ok(None) };
        open.index.begin().await?;
        update(&mut open.index, site, version, Vec::from_iter(changed)).await?;
        let hits = open.index.find(matching).await?;
        open.index.roll_back().await?;
        self.open = Some(open);
        Ok(Some(hits))
    }

    pub async fn close_if_older(&mut self, last_erasure: Seq) {
        if let Some(open) = self.open.take_if(|open| open.last_erasure < last_erasure) {
            open.index.close().await;
        }
    }

    async fn attempt(
        &mut self,
        log: &Log,
        folder: &SearchFolder,
        matching: Option<&Matching<'_>>,
    ) -> Result<Hits, StoreError> {
        let state = log.state();
        self.close_if_older(state.last_erasure).await;
        // It is put back only after success, so a failure rolls back whatever was under way.
        let mut open = match self.open.take() {
            Some(open) => open,
            None => {
                let index = folder.open(&self.version.to_string(), state.last_erasure).await?;
                Open { index, last_erasure: state.last_erasure, seq: None }
            }
        };
        let wanted = last_change(&state, self.version);
        if open.seq != Some(wanted) {
            catch_up(&mut open.index, log, &state, self.version, wanted).await?;
            open.seq = Some(wanted);
        }
        let hits = match matching {
            Some(matching) => open.index.find(matching).await?,
            None => Hits::default(),
        };
        self.open = Some(open);
        Ok(hits)
    }
}

fn last_change(state: &State, version: Version) -> Seq {
    if version == Version::Live { state.last_publication } else { state.last_effect }
}

async fn catch_up(
    index: &mut SearchIndex,
    log: &Log,
    state: &State,
    version: Version,
    wanted: Seq,
) -> Result<(), StoreError> {
    let position = async |seq| {
        let hash = log.stored_event(seq).await?.map(|event| event.hash.to_string());
        Ok::<_, StoreError>((seq, hash.unwrap_or_default()))
    };
    let reflected = match index.begin().await? {
        Some(stored) if position(stored.0).await? == stored => Some(stored.0),
        _ => None,
    };
    match reflected {
        // Another process is ahead of this one.
        Some(seq) if seq >= wanted => return index.commit(position(seq).await?).await,
        Some(seq) => {
            let mut changed: BTreeSet<DocumentId> = log.documents_changed(seq, wanted).await?;
            for collection in Collection::all(&state.site, version) {
                let written = state.site.versions(collection.id()).and_then(|versions| versions.written(version));
                if written.is_some_and(|stamp| stamp.seq > seq) {
                    let indexed = log.document_at(collection.id(), seq).await?;
                    changed.extend(entries_read_anew(&state.site, version, &collection, indexed.as_ref()));
                }
            }
            changed.extend(pages_of_changed_components(&state.site, version, &changed, seq));
            // Each removal leaves a mark that slows the later ones, so past some share starting afresh is quicker.
            if state.site.documents().nth(changed.len() * 4).is_none() && changed.len() > MANY_DOCUMENTS {
                index.clear().await?;
                fill(index, &state.site, version).await?;
            } else {
                update(index, &state.site, version, Vec::from_iter(changed)).await?;
            }
        }
        None => {
            index.clear().await?;
            fill(index, &state.site, version).await?;
        }
    }
    index.commit(position(wanted).await?).await
}

/// The entries whose text may differ because their collection is no longer as it was when they were indexed. A field
/// that came or went concerns only those that have a value for it.
fn entries_read_anew(
    site: &Site,
    version: Version,
    now: &Collection<'_>,
    indexed: Option<&Versions>,
) -> Vec<DocumentId> {
    fn keys<'a>(fields: &'a [Field<'_>]) -> Vec<&'a str> {
        fields.iter().flat_map(|field| keys(&field.fields).into_iter().chain([field.key.as_str()])).collect()
    }
    let ids = now.entry_ids(site, version);
    let then = indexed.and_then(|versions| versions.get(version)).map(Collection::of);
    let Some(then) = then.filter(|then| now.only_extends(then) || then.only_extends(now)) else { return ids.collect() };
    let [new, old] = [now, &then].map(|collection| BTreeSet::from_iter(keys(&collection.fields)));
    let differing: Vec<&str> = new.symmetric_difference(&old).copied().collect();
    let has_value = |entry: &Document| entry.nodes().any(|node| differing.iter().any(|key| node.get(key).is_some()));
    ids.take_while(|_| !differing.is_empty()).filter(|id| site.get(*id, version).is_some_and(has_value)).collect()
}

/// The pages that may show a component which has changed since `seq`.
fn pages_of_changed_components(
    site: &Site,
    version: Version,
    changed: &BTreeSet<DocumentId>,
    seq: Seq,
) -> Vec<DocumentId> {
    let (mut is_any_written, mut is_any_gone) = (false, false);
    for versions in changed.iter().map(|id| site.versions(*id)) {
        if versions.and_then(Versions::any).is_none_or(|document| document.kind() == DocumentKind::Component) {
            let written = versions.and_then(|versions| versions.written(version));
            is_any_written |= written.is_some_and(|stamp| stamp.seq > seq);
            is_any_gone |= written.is_none();
        }
    }
    if !is_any_written && !is_any_gone {
        return Vec::new();
    }
    // A component that is in use can go only if it is one language's, and another takes its place.
    let pages =
        site.of_kind(version, DocumentKind::Page).filter(|page| is_any_written || Page(page).locale().is_some());
    pages.filter(|page| page.dynamic_nodes().next().is_some()).map(Document::id).collect()
}

pub(super) async fn fill(index: &mut SearchIndex, site: &Site, version: Version) -> Result<(), StoreError> {
    update(index, site, version, site.documents().map(|(id, _)| id).collect()).await
}

async fn update(
    index: &mut SearchIndex,
    site: &Site,
    version: Version,
    ids: Vec<DocumentId>,
) -> Result<(), StoreError> {
    for ids in ids.chunks(BATCH) {
        let (site, batch) = (site.clone(), ids.to_vec());
        let read = move || batch.iter().filter_map(|id| indexed(&site, version, site.get(*id, version)?)).collect();
        let new: Vec<Indexed> = tokio::task::spawn_blocking(read).await.map_err(std::io::Error::other)?;
        index.replace(ids, &new).await?;
    }
    Ok(())
}

/// The live index holds nothing that is not public, so not even a ranking depends on it.
fn indexed(site: &Site, version: Version, document: &Document) -> Option<Indexed> {
    let is_live = version == Version::Live;
    let (scope, texts) = match document.collection() {
        _ if is_live && !text::is_findable(document) => return None,
        Some(id) => {
            let collection =
                Collection::get(site, version, id).filter(|collection| !is_live || collection.is_public())?;
            (id.to_string(), text::of_entry(&collection, document))
        }
        None if document.kind() == DocumentKind::Page => {
            (PAGES.to_owned(), text::of_page(site, version, document, is_live))
        }
        None => return None,
    };
    Some(Indexed {
        row: document.root().id().0,
        id: document.id(),
        scope,
        locale: Page(document).locale().unwrap_or_default().to_owned(),
        title: words::folded(&texts.title),
        body: words::folded(&texts.body),
        private: if is_live { String::new() } else { words::folded(&texts.private) },
    })
}
