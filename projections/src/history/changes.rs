//! The one diff, put into words: what differs between two points, document by document.

use std::{collections::BTreeSet, sync::Arc};

use daybook_domain::{
    Change, Document, DocumentId, DocumentKind, Node, NodeId, NodeKind, Refusal, Seq, Site, Version, check::may_read,
    diff, excerpt, markup, stylesheet::Css, wording,
};
use daybook_store::check_seq;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Inquiry, Rows, read_cursor};
use crate::budget::json_bytes;

/// Of a long value, the stretch that differs is shown with this much on either side, up to this length.
const CONTEXT_CHARS: usize = 40;
const VALUE_CHARS: usize = 300;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Compare {
    /// A seq, a snapshot's name, `live` (the default) or `draft`.
    pub from: Option<String>,
    /// The same; `draft` by default.
    pub to: Option<String>,
    pub document_id: Option<String>,
    /// In place of from and to: what this proposal changes.
    pub proposal_id: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Differences {
    pub documents: Vec<DocumentChanges>,
    /// Pass it as `cursor` for more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DocumentChanges {
    pub id: DocumentId,
    /// Visitors wrote its text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untrusted: bool,
    pub kind: DocumentKind,
    pub title: String,
    pub change: Verb,
    pub changes: Vec<NodeDifference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Verb {
    Added,
    Removed,
    Moved,
    Changed,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeDifference {
    /// For text, the element that holds it.
    pub node_id: NodeId,
    pub change: Verb,
    /// As a person would call it: "the heading".
    pub what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

/// One version of the site at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Point(pub Seq, pub Version);

pub(super) enum Sides<'a> {
    Points(Point, Point),
    Proposal(&'a daybook_domain::proposals::Proposal),
    /// The drafts now, and in this site that was never saved.
    Rehearsal(&'a Site),
}

impl Sides<'_> {
    /// One document on both sides.
    pub(super) async fn of(
        &self,
        inquiry: Inquiry<'_>,
        site: &Site,
        id: DocumentId,
    ) -> Result<[Option<Arc<Document>>; 2], Refusal> {
        Ok(self.of_each(inquiry, site, &[id]).await?.pop().unwrap_or_default())
    }

    async fn of_each(
        &self,
        inquiry: Inquiry<'_>,
        site: &Site,
        ids: &[DocumentId],
    ) -> Result<Vec<[Option<Arc<Document>>; 2]>, Refusal> {
        let sides = match self {
            Sides::Points(from, to) => [at(inquiry, site, ids, *from).await?, at(inquiry, site, ids, *to).await?],
            Sides::Proposal(proposal) => {
                let both = |id| proposal.documents.get(id).map(|both| [both.fork.clone(), both.draft.clone()]);
                return Ok(ids.iter().map(|id| both(id).unwrap_or_default()).collect());
            }
            Sides::Rehearsal(after) => [site, *after].map(|site| (site.clone(), Version::Draft)),
        };
        let both =
            |id: &DocumentId| sides.each_ref().map(|(site, version)| site.versions(*id)?.shared(*version).cloned());
        Ok(ids.iter().map(both).collect())
    }
}

/// `site` is the caller's own view of the current drafts.
pub async fn compare(inquiry: Inquiry<'_>, site: &Site, input: &Compare) -> Result<Differences, Refusal> {
    let (sides, ids) = choose(inquiry, site, input).await?;
    list(inquiry, site, &sides, ids, input.cursor.as_deref()).await
}

/// The two sides that the caller means, and the documents that may differ between them.
pub(super) async fn choose<'a>(
    inquiry: Inquiry<'a>,
    site: &Site,
    input: &Compare,
) -> Result<(Sides<'a>, BTreeSet<DocumentId>), Refusal> {
    let state = inquiry.state;
    let point = |name: &Option<String>, default| match name.as_deref().map(str::trim) {
        None => Ok(Point(state.seq, default)),
        Some("live") => Ok(Point(state.seq, Version::Live)),
        Some("draft") => Ok(Point(state.seq, Version::Draft)),
        Some(name) => {
            state.find_snapshot(name).and_then(|seq| check_seq(state, seq).map(|()| Point(seq, Version::Draft)))
        }
    };
    let sides = match &input.proposal_id {
        Some(_) if input.from.is_some() || input.to.is_some() => {
            return Err(Refusal::invalid("Give `proposalId`, or `from` and `to`, not both."));
        }
        Some(id) => match state.proposals.find(id)? {
            pending if pending.status.is_pending() => Sides::Proposal(pending),
            // What was accepted is an event like any other. What was rejected changed nothing.
            decided => {
                let seq = decided.decided.as_ref().map_or(state.seq, |stamp| stamp.seq);
                Sides::Points(Point(seq.previous(), Version::Draft), Point(seq, Version::Draft))
            }
        },
        None => Sides::Points(point(&input.from, Version::Live)?, point(&input.to, Version::Draft)?),
    };
    let ids: BTreeSet<DocumentId> = match (&input.document_id, &sides) {
        (Some(id), _) => {
            let id = site.find_id(id)?;
            if site.versions(id).is_none() && !matches!(sides, Sides::Proposal(_)) {
                inquiry.log.check_document(id).await?;
            }
            [id].into()
        }
        (None, Sides::Proposal(proposal)) => proposal.documents.keys().copied().collect(),
        (None, Sides::Points(from, to)) => {
            let mut ids = inquiry.log.documents_changed(from.0.min(to.0), from.0.max(to.0)).await?;
            if from.1 != to.1 {
                ids.extend(DocumentKind::ALL.into_iter().flat_map(|kind| site.unpublished(kind)));
            }
            ids
        }
        (None, Sides::Rehearsal(after)) => site.changes_to(after).collect(),
    };
    Ok((sides, ids))
}

/// What one event did to drafts, or if it only published, to the live site.
pub(super) async fn of_event(
    inquiry: Inquiry<'_>,
    event: &daybook_domain::event::Event,
) -> Result<Differences, Refusal> {
    list(inquiry, &inquiry.state.site, &around(event), event.envelope.documents.iter().copied().collect(), None).await
}

pub(super) fn around(event: &daybook_domain::event::Event) -> Sides<'static> {
    let (seq, operations) = (event.envelope.seq, &event.payload.operations);
    let edits = operations.iter().any(|operation| operation.change.version() == Version::Draft);
    let version = if edits { Version::Draft } else { Version::Live };
    Sides::Points(Point(seq.previous(), version), Point(seq, version))
}

pub(super) async fn list(
    inquiry: Inquiry<'_>,
    site: &Site,
    sides: &Sides<'_>,
    ids: BTreeSet<DocumentId>,
    cursor: Option<&str>,
) -> Result<Differences, Refusal> {
    let (first_id, first_change) = cursor
        .map_or((None, None), |cursor| cursor.split_once(':').map_or((Some(""), None), |(id, n)| (Some(id), Some(n))));
    let (first_id, mut skipped): (DocumentId, usize) =
        (read_cursor(first_id)?.unwrap_or_default(), read_cursor(first_change)?.unwrap_or(0));
    let mut documents = Vec::new();
    let mut room = inquiry.budget;
    let (ids, mut fetched) = (Vec::from_iter(ids.range(first_id..).copied()), Vec::new().into_iter());
    for (done, &id) in ids.iter().enumerate() {
        if fetched.as_slice().is_empty() {
            // More each time, since most lists end soon and documents tend to share their largest events.
            let next = &ids[done..ids.len().min(done + done.clamp(16, 512))];
            fetched = sides.of_each(inquiry, site, next).await?.into_iter();
        }
        let [from, to] = fetched.next().unwrap_or_default();
        let skipped = std::mem::take(&mut skipped);
        let is_readable =
            [&from, &to].into_iter().flatten().all(|document| may_read(inquiry.rights.capabilities, document));
        let Some(named) = to.as_deref().or(from.as_deref()).filter(|_| is_readable && from != to) else { continue };
        let change = if from.is_none() {
            Verb::Added
        } else if to.is_none() {
            Verb::Removed
        } else {
            Verb::Changed
        };
        let title = excerpt(named.title(), 100).into_owned();
        let untrusted = named.kind() == DocumentKind::Entry && named.holds_records();
        let heading = DocumentChanges { id, untrusted, kind: named.kind(), title, change, changes: Vec::new() };
        // A document is started only where its first change, at its longest, is sure to fit.
        if !documents.is_empty() && room < json_bytes(&heading) + 8 * VALUE_CHARS {
            return Ok(Differences { documents, next: Some(format!("{id}:0")) });
        }
        let mut rows = Rows::new(room.saturating_sub(json_bytes(&heading)), usize::MAX);
        let is_complete = describe(site, from.as_deref(), to.as_deref(), differing_stretch)
            .skip(skipped)
            .all(|row| rows.try_push(row));
        let next = (!is_complete).then(|| format!("{id}:{}", skipped + rows.rows.len()));
        room =
            room.saturating_sub(json_bytes(documents.push_mut(DocumentChanges { changes: rows.rows, ..heading })) + 1);
        if next.is_some() {
            return Ok(Differences { documents, next });
        }
    }
    Ok(Differences { documents, next: None })
}

async fn at(
    inquiry: Inquiry<'_>,
    site: &Site,
    ids: &[DocumentId],
    Point(seq, version): Point,
) -> Result<(Site, Version), Refusal> {
    let is_now = seq == inquiry.state.seq;
    Ok((if is_now { site.clone() } else { inquiry.log.documents_at(ids.to_vec(), seq).await? }, version))
}

/// `cut` shortens a property's two values.
pub(super) fn describe<'a>(
    site: &'a Site,
    from: Option<&'a Document>,
    to: Option<&'a Document>,
    cut: fn([Option<String>; 2]) -> [Option<String>; 2],
) -> impl Iterator<Item = NodeDifference> {
    let mut seen = FxHashSet::default();
    let mut subjects: Vec<(Verb, NodeId, Option<daybook_domain::Text>)> = Vec::new();
    for operation in diff(from, to) {
        match operation.change {
            Change::Create { root, properties, .. } => {
                subjects.extend(properties.0.into_iter().map(|(key, _)| (Verb::Changed, root, Some(key))))
            }
            Change::Insert { slot, nodes } => {
                subjects.extend(
                    nodes.iter().filter(|node| node.parent == slot.parent).map(|node| (Verb::Added, node.id, None)),
                );
            }
            Change::Remove { nodes } => subjects.extend(nodes.into_iter().map(|node| (Verb::Removed, node, None))),
            Change::Move { node, .. } => subjects.push((Verb::Moved, node, None)),
            change => subjects.extend(change.property().map(|(node, key)| (Verb::Changed, node, Some(key.clone())))),
        }
    }
    subjects.into_iter().filter(move |(_, node, key)| seen.insert((*node, key.clone()))).filter_map(
        move |(change, id, key)| {
            let [old, new] = [from, to].map(|document| Some((document?, document?.node(id)?)));
            let (document, node) = new.or(old)?;
            let [before, after] = match &key {
                Some(key) => cut([old, new].map(|side| side?.1.get(key).map(ToString::to_string))),
                None if change == Verb::Removed => [Some(content(document, node)), None],
                None => [None, Some(content(document, node))],
            };
            // Neither the space between tags nor the order of attributes is worth a line.
            let is_noise = before == after && key.is_some()
                || node.kind() == NodeKind::Text
                    && [&before, &after].into_iter().flatten().all(|text| text.trim().is_empty());
            let property = key.map_or(Some(None), |key| wording::property(site, document, node, &key).map(Some))?;
            let what = wording::subject(site, document, node);
            (!is_noise).then(|| NodeDifference {
                node_id: wording::known_id(node),
                change,
                what,
                property,
                before,
                after,
            })
        },
    )
}

/// What a subtree says, in short.
fn content(document: &Document, top: &Node) -> String {
    let mut said = String::new();
    for node in document.subtree(top).take(VALUE_CHARS) {
        let words = match (Css::of(node).filter(|_| document.kind() == DocumentKind::Stylesheet), node.kind()) {
            (Some(css), _) => Some(css.to_string()),
            (_, NodeKind::Element) => markup::Element(node).attribute("src").map(str::to_owned),
            (_, NodeKind::Comment) => None,
            _ => Some(
                node.properties()
                    .iter()
                    .map(|property| excerpt(&property.value.to_string(), VALUE_CHARS).into_owned())
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
        };
        for word in words.iter().flat_map(|words| words.split_whitespace()) {
            said.extend([if said.is_empty() { "" } else { " " }, word]);
        }
    }
    excerpt(&said, VALUE_CHARS).into_owned()
}

/// Both values from a little before their first difference to a little after their last.
fn differing_stretch(values: [Option<String>; 2]) -> [Option<String>; 2] {
    let (same_start, same_end) = match &values {
        [Some(a), Some(b)] if a.len().max(b.len()) > VALUE_CHARS => {
            let start = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
            let end = a.chars().rev().zip(b.chars().rev()).take_while(|(a, b)| a == b).count();
            let shorter = a.chars().count().min(b.chars().count());
            (start.saturating_sub(CONTEXT_CHARS), end.min(shorter - start).saturating_sub(CONTEXT_CHARS))
        }
        _ => (0, 0),
    };
    values.map(|value| {
        let value = value?;
        let kept = (value.chars().count() - same_start - same_end).min(VALUE_CHARS);
        let stretch: String = value.chars().skip(same_start).take(kept).collect();
        let dots = |is_cut| if is_cut { "…" } else { "" };
        Some(format!("{}{stretch}{}", dots(same_start > 0), dots(same_start + kept < value.chars().count())))
    })
}
