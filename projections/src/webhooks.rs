//! What webhooks say: which messages a frame gives, and the body of each.
//!
//! A body is made from the log whenever it is sent, so it never holds what has been erased or closed to its reader.

use daybook_domain::{
    Actor, Capabilities, Change, Document, DocumentId, DocumentKind, Refusal, Seq, SiteUrl, State, Version, Versions,
    check::may_read,
    content::{Entry, address},
    event::Event,
    integrations::Webhook,
    media::Media,
    shop::{Part, Shop},
    topics::{self, SITE_PUBLISHED},
};
use daybook_store::Log;
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use crate::{
    entries::{Audience, Scope, Shape},
    history::Who,
    shop::listing::ListedOrder,
    stream::{DocumentChange, Frame, VersionChange},
};

const LISTED_DOCUMENTS: usize = 100;
/// An entry that is larger goes without its fields.
const ENTRY_BYTES: usize = 256 << 10;

pub struct Message {
    /// Its place among all the messages of its event, wanted or not.
    pub part: u32,
    pub topic: String,
    pub document: Option<DocumentId>,
}

/// The messages of a frame that a webhook asks for. `site.published` comes last.
pub async fn messages(log: &Log, webhook: &Webhook, frame: &Frame) -> Result<Vec<Message>, Refusal> {
    let is_chosen = |change: &DocumentChange| {
        change.collection.is_none_or(|id| webhook.collections.is_empty() || webhook.collections.contains(&id))
    };
    let mut all = Vec::new();
    for (change, part) in frame.changes.iter().zip(0..).filter(|(change, _)| is_chosen(change)) {
        let topic = topic_of(log, frame, change).await?;
        all.extend(topic.map(|topic| Message { part, topic, document: Some(change.id) }));
    }
    if frame.changes.iter().any(|change| change.version == Version::Live && is_chosen(change)) {
        all.push(Message { part: frame.changes.len() as u32, topic: SITE_PUBLISHED.into(), document: None });
    }
    all.retain(|message| webhook.events.iter().any(|pattern| topics::matches(pattern, &message.topic)));
    Ok(all)
}

async fn topic_of(log: &Log, frame: &Frame, change: &DocumentChange) -> Result<Option<String>, Refusal> {
    let verb = match (change.version, change.change) {
        (Version::Draft, VersionChange::Created) => "created",
        (Version::Draft, VersionChange::Dropped) => "deleted",
        (Version::Draft, _) => "updated",
        (Version::Live, VersionChange::Dropped) => "unpublished",
        (Version::Live, _) => "published",
        (Version::Scheduled, _) => return Ok(None),
    };
    let topic = match change.kind {
        DocumentKind::Entry if change.is_record => return record_topic(log, frame, change, verb).await,
        kind => format!("{kind}.{verb}"),
    };
    Ok(topics::ALL.contains(&topic.as_str()).then_some(topic))
}

async fn record_topic(
    log: &Log,
    frame: &Frame,
    change: &DocumentChange,
    verb: &str,
) -> Result<Option<String>, Refusal> {
    if change.version != Version::Draft {
        return Ok(None);
    }
    let Some(versions) = last_with(log, change.id, Version::Draft, frame.seq).await? else { return Ok(None) };
    match versions.draft().and_then(Document::shop_part) {
        Some(Part::Orders) => return order_topic(log, frame.seq, change.id).await,
        // Stock and discounts change with every order.
        Some(_) => return Ok(None),
        None => {}
    }
    let is_submission = frame.actor == Actor::Visitor && change.change == VersionChange::Created;
    Ok(Some(if is_submission { "form.submitted".into() } else { format!("record.{verb}") }))
}

async fn order_topic(log: &Log, seq: Seq, id: DocumentId) -> Result<Option<String>, Refusal> {
    let (before, after) = (log.document_at(id, seq.previous()).await?, log.document_at(id, seq).await?);
    let state = log.state();
    let status =
        |then: &Option<Versions>| Some(Shop::of(&state.site)?.read_order(then.as_ref()?.draft()?).ok()?.status);
    Ok(status(&after)
        .map(|now| if status(&before) == Some(now) { "order.updated".into() } else { format!("order.{now}") }))
}

/// A document right after an event, or right before it if the event dropped that version.
async fn last_with(log: &Log, id: DocumentId, version: Version, seq: Seq) -> Result<Option<Versions>, Refusal> {
    let after = log.document_at(id, seq).await?.filter(|versions| versions.get(version).is_some());
    Ok(if after.is_some() { after } else { log.document_at(id, seq.previous()).await? })
}

/// Makes bodies for someone with these capabilities.
pub struct Bodies<'a> {
    pub log: &'a Log,
    pub state: &'a State,
    pub url: &'a SiteUrl,
    pub capabilities: Capabilities,
}

impl Bodies<'_> {
    /// `{type, timestamp, data}`, or `None` if the reader may not see its document.
    pub async fn of(&self, seq: Seq, topic: &str, document: Option<DocumentId>) -> Result<Option<Json>, Refusal> {
        let event = self.log.find_stored_event(seq).await?.decode()?;
        let details = match document {
            Some(id) => {
                let version = if topic.ends_with("published") { Version::Live } else { Version::Draft };
                let versions = last_with(self.log, id, version, seq).await?;
                versions.and_then(|versions| self.whole(&versions, version))
            }
            None => Some(self.publication(&event).await?),
        };
        let Some(Json::Object(details)) = details else { return Ok(None) };
        let mut data = json!({ "seq": seq, "actor": Who::of(&self.state.access, event.envelope.actor()) });
        details.into_iter().for_each(|(key, value)| data[key] = value);
        Ok(Some(json!({ "type": topic, "timestamp": event.envelope.at, "data": data })))
    }

    async fn publication(&self, event: &Event) -> Result<Json, Refusal> {
        let (seq, mut seen, mut documents) = (event.envelope.seq, FxHashSet::default(), Vec::new());
        for operation in &event.payload.operations {
            if operation.change.version() != Version::Live || !seen.insert(operation.document) {
                continue;
            }
            let versions = last_with(self.log, operation.document, Version::Live, seq).await?;
            let Some(mut brief) = versions.as_ref().and_then(|then| self.brief(then.live()?, Version::Live)) else {
                continue;
            };
            if documents.len() == LISTED_DOCUMENTS {
                return Ok(json!({ "documents": documents, "more": true }));
            }
            brief["live"] = (!matches!(operation.change, Change::Drop { .. })).into();
            documents.push(brief);
        }
        Ok(json!({ "documents": documents, "more": false }))
    }

    fn brief(&self, document: &Document, version: Version) -> Option<Json> {
        let url = match document.kind() {
            DocumentKind::Media => Some(Media(document).url(self.url)),
            _ => address::path_of(&self.state.site, version, document).map(|path| self.url.join(&path)),
        };
        let title = if document.kind() == DocumentKind::Media { Media(document).filename() } else { document.title() };
        let (id, kind, slug) = (document.id(), document.kind(), document.slug());
        let mut brief = json!({ "id": id, "kind": kind, "title": title, "slug": slug, "url": url });
        if kind == DocumentKind::Entry && document.holds_records() {
            brief["untrusted"] = true.into();
        }
        may_read(self.capabilities, document).then_some(brief)
    }

    fn whole(&self, versions: &Versions, version: Version) -> Option<Json> {
        let document = versions.get(version)?;
        let mut whole = self.brief(document, version)?;
        if document.shop_part() == Some(Part::Orders) {
            // Not its fields, one of which opens the buyer's page.
            let order = Shop::of(&self.state.site)?.read_order(document).and_then(ListedOrder::of).ok()?;
            return Some(json!({ "id": document.id(), "order": order }));
        }
        let scope = Scope { site: &self.state.site, version, audience: Audience::Holder(self.capabilities) };
        if let Some(collection) = document.collection().and_then(|id| scope.collection_by_id(id)) {
            let shape = Shape::new(scope, self.url, &collection, &[], &[]).ok()?;
            let mut entry = json!(shape.of(Entry { document, versions }));
            whole["collection"] = collection.slug().into();
            whole["publishedAt"] = entry["publishedAt"].take();
            let fields = entry["fields"].take();
            whole["fields"] = if fields.to_string().len() <= ENTRY_BYTES { fields } else { Json::Null };
        }
        Some(whole)
    }
}
