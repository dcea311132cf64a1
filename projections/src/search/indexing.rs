//! Keeps the index of one version in step with the log. A search first adds what changed since the last update, so
//! commits and start-up pay nothing.

use std::collections::BTreeSet;

use daybook_domain::{
    Document, DocumentId, DocumentKind, Seq, Site, State, Version, Versions, content::Collection, page::Page,
};
use daybook_store::{Indexed, Log, Matching, SearchFolder, SearchIndex, StoreError};

use super::{PAGES, text, words};

/// This many documents are turned into words at a time, which bounds the memory of a rebuild.
const BATCH: usize = 32;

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
        let wanted = if self.version == Version::Live { state.last_publication } else { state.last_effect };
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
                    changed.extend(collection.entry_ids(&state.site, version));
                }
            }
            changed.extend(pages_of_changed_components(&state.site, version, &changed, seq));
            update(index, &state.site, version, Vec::from_iter(changed)).await?;
        }
        None => {
            index.clear().await?;
            fill(index, &state.site, version).await?;
        }
    }
    index.commit(position(wanted).await?).await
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
