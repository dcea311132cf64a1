//! `subscriptions/listen`: the live stream, told as which resources changed.
//!
//! A frame holds only what its reader may see, so no one hears of a document that they could not read.

use std::{collections::HashMap, sync::Arc};

use daybook_domain::{Actor, Code, Document, DocumentId, DocumentKind, Refusal, content::Entry, stylesheet::SITE_SLUG};
use daybook_tools::{Caller, Catalog};
use rmcp::{
    model::SubscriptionFilter,
    service::{SubscriptionContext, SubscriptionSendError},
};
use serde::Deserialize;
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use crate::resources::{Address, Kind};

const WATCHED: usize = 1_000;
const URI_BYTES: usize = 2_000;
const OPEN_AT_ONCE: usize = 32;

/// Each connector's places for subscriptions on this node. Every change makes work for each one that is open.
#[derive(Default)]
pub(crate) struct Places(Mutex<HashMap<Actor, Arc<Semaphore>>>);

impl Places {
    async fn take(&self, actor: Actor) -> Result<OwnedSemaphorePermit, Refusal> {
        let own = self.0.lock().await.entry(actor).or_insert_with(|| Semaphore::new(OPEN_AT_ONCE).into()).clone();
        own.try_acquire_owned().map_err(|_| {
            Refusal::new(Code::RateLimited, format!("A connector may have {OPEN_AT_ONCE} subscriptions open at once."))
                .hint("Close one. A single subscription can watch many resources.")
        })
    }
}

#[derive(Deserialize)]
struct Frame {
    documents: Vec<Changed>,
}

#[derive(Deserialize)]
struct Changed {
    id: DocumentId,
    kind: DocumentKind,
    version: String,
    change: String,
    nodes: Vec<ChangedNode>,
}

#[derive(Deserialize)]
struct ChangedNode {
    parent: Option<String>,
}

impl Changed {
    /// A page came or went, or its root changed, which holds its title and slug.
    fn affects_the_list(&self) -> bool {
        let is_reshaped = self.change != "edited" || self.nodes.iter().any(|node| node.parent.is_none());
        self.version == "draft" && DocumentKind::MARKUP.contains(&self.kind) && is_reshaped
    }
}

/// The part of a request that will be honoured, which the client is told.
pub(crate) fn accept(requested: &SubscriptionFilter) -> SubscriptionFilter {
    let is_watchable = |uri: &&String| uri.len() <= URI_BYTES && Address::parse(uri).is_some();
    let mut accepted = SubscriptionFilter::new();
    accepted.resources_list_changed = requested.resources_list_changed;
    accepted.resource_subscriptions = (requested.resource_subscriptions.as_ref())
        .map(|uris| uris.iter().filter(is_watchable).take(WATCHED).cloned().collect());
    accepted
}

/// Notifies until the client goes, or the caller loses its access.
pub(crate) async fn listen(
    catalog: &Catalog,
    places: &Places,
    mut caller: Caller,
    context: &SubscriptionContext,
) -> Result<(), Refusal> {
    let actor = caller.rights.actor;
    let _place =
        places.take(actor).await.inspect_err(|_| catalog.turn_away(Some(actor), "for too many subscriptions"))?;
    let mut stream = catalog.subscribe(&caller, caller.state.seq).await?;
    let uris = context.accepted().resource_subscriptions.iter().flatten();
    let mut watched: Vec<_> = uris.map(|uri| (uri.as_str(), document_at(&caller, uri))).collect();
    loop {
        let frames = stream.next().await?;
        let frames = frames.iter().filter_map(|frame| serde_json::from_slice::<Frame>(frame.json()).ok());
        let changes: Vec<Changed> = frames.flat_map(|frame| frame.documents).collect();
        caller.state = catalog.log().state();
        let mut updated = Vec::new();
        for (uri, document) in &mut watched {
            // A slug can pass to another document, or to none.
            let named = [std::mem::replace(document, document_at(&caller, uri)), *document];
            // An entry's text includes its status; the others show only their drafts.
            let shows = |changed: &&Changed| changed.version == "draft" || changed.kind == DocumentKind::Entry;
            if changes.iter().filter(shows).any(|changed| named.contains(&Some(changed.id))) {
                updated.push(*uri);
            }
        }
        if notify(context, updated, changes.iter().any(Changed::affects_the_list)).await.is_err() {
            return Ok(());
        }
    }
}

async fn notify(context: &SubscriptionContext, uris: Vec<&str>, list: bool) -> Result<(), SubscriptionSendError> {
    for uri in uris {
        context.sink().notify_resource_updated(uri).await?;
    }
    if list && context.accepted().resources_list_changed == Some(true) {
        context.sink().notify_resource_list_changed().await?;
    }
    Ok(())
}

fn document_at(caller: &Caller, uri: &str) -> Option<DocumentId> {
    let (site, Address { family, name, .. }) = (&caller.state.site, Address::parse(uri)?);
    let name = name.as_deref().unwrap_or(SITE_SLUG);
    let draft = |kinds| name.parse().ok().or_else(|| site.find_draft(name, kinds).ok().map(Document::id));
    match family.kind {
        Kind::Page => draft(&DocumentKind::MARKUP),
        Kind::Styles => draft(&[DocumentKind::Stylesheet]),
        Kind::Entry => Entry::find_id(site, name, caller.rights.capabilities).ok(),
        Kind::Guide => None,
    }
}
