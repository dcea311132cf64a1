//! `subscriptions/listen`: the live stream, told as which resources changed.
//!
//! A frame holds only what its reader may see, so no one hears of a document that they could not read.

use daybook_domain::{Document, DocumentId, DocumentKind, Refusal, Version, content::Entry, stylesheet::SITE_SLUG};
use daybook_tools::{Caller, Catalog, DocumentChange};
use rmcp::{
    model::SubscriptionFilter,
    service::{SubscriptionContext, SubscriptionSendError},
};

use crate::resources::{Address, Kind};

const WATCHED: usize = 1_000;
const URI_BYTES: usize = 2_000;

/// A page came or went, or its root changed, which holds its title and slug.
fn affects_the_list(change: &DocumentChange) -> bool {
    change.version == Version::Draft && DocumentKind::MARKUP.contains(&change.kind) && change.reaches_root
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
    mut caller: Caller,
    context: &SubscriptionContext,
) -> Result<(), Refusal> {
    let mut subscriber = catalog.subscribe(&caller, caller.state.seq).await?;
    let uris = context.accepted().resource_subscriptions.iter().flatten();
    let mut watched: Vec<_> = uris.map(|uri| (uri.as_str(), document_at(&caller, uri))).collect();
    loop {
        let frames = subscriber.subscription.next().await?;
        let changes = || frames.iter().flat_map(|frame| frame.changes.iter());
        caller.state = catalog.log().state();
        let mut updated = Vec::new();
        for (uri, document) in &mut watched {
            // A slug can pass to another document, or to none.
            let named = [std::mem::replace(document, document_at(&caller, uri)), *document];
            // An entry's text includes its status; the others show only their drafts.
            let shows =
                |changed: &&DocumentChange| changed.version == Version::Draft || changed.kind == DocumentKind::Entry;
            if changes().filter(shows).any(|changed| named.contains(&Some(changed.id))) {
                updated.push(*uri);
            }
        }
        if notify(context, updated, changes().any(affects_the_list)).await.is_err() {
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
