//! Two sides for a person's eyes: the documents that differ, and one of them in full, drawn by the one renderer.

use std::{collections::BTreeSet, sync::Arc};

use daybook_domain::{
    Capability, Document, DocumentId, DocumentKind, Refusal, Seq, Site, SiteUrl, Version, check::may_read,
    page::HOME_SLUG,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Inquiry,
    changes::{self, Compare, DocumentChanges, NodeDifference, Point, Sides, Verb},
};
use crate::{
    canvas::{self, Canvas},
    entries::Entries,
    styles,
};

/// How much of the result the list of documents may take.
const LIST_BYTES: usize = 200_000;
const SHOWN_CHANGES: usize = 2_000;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Look {
    /// In place of from and to: what this event did.
    pub event: Option<Seq>,
    /// The document to give in full. By default the first page that differs, or else the first document.
    pub show: Option<String>,
    /// The page to draw when there is no such document, or it is a stylesheet. By default the home page.
    pub page_id: Option<String>,
    #[serde(flatten)]
    pub compare: Compare,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Comparison {
    pub documents: Vec<Differing>,
    /// Pass it as `cursor` for more documents.
    pub next: Option<String>,
    pub shown: Option<Shown>,
    /// Before and after. A side is null where the page did not exist.
    pub pages: Option<Pages>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Differing {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub title: String,
    pub change: Verb,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub title: String,
    /// With their values whole.
    pub changes: Vec<NodeDifference>,
    pub more_changes: usize,
    pub css_before: Option<String>,
    pub css_after: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Pages {
    pub id: DocumentId,
    pub title: String,
    pub before: Option<Canvas>,
    pub after: Option<Canvas>,
}

/// `rehearsed` is the site as a command would leave it, to be compared with `site`.
pub async fn compare(
    inquiry: Inquiry<'_>,
    site: &Site,
    rehearsed: Option<&Site>,
    entries: &Entries,
    url: &SiteUrl,
    input: &Look,
) -> Result<Comparison, Refusal> {
    let (sides, ids): (_, BTreeSet<DocumentId>) = match (rehearsed, input.event) {
        (Some(after), _) => (Sides::Rehearsal(after), site.changes_to(after).collect()),
        (None, Some(seq)) => {
            let event = inquiry.log.find_stored_event(seq).await?.decode()?;
            (changes::around(&event), event.envelope.documents.iter().copied().collect())
        }
        (None, None) => changes::choose(inquiry, site, &input.compare).await?,
    };
    let listing = Inquiry { budget: inquiry.budget.min(LIST_BYTES), ..inquiry };
    let listed = changes::list(listing, site, &sides, ids, input.compare.cursor.as_deref()).await?;
    let heading = |DocumentChanges { id, kind, title, change, .. }| Differing { id, kind, title, change };
    let documents: Vec<Differing> = listed.documents.into_iter().map(heading).collect();
    let first =
        documents.iter().min_by_key(|document| (document.kind != DocumentKind::Page, !document.kind.is_markup()));
    let show = input.show.as_deref().map(|id| site.find_id(id)).transpose()?.or(first.map(|document| document.id));
    let shown = match show {
        Some(id) => in_full(inquiry, site, sides.of(inquiry, site, id).await?),
        None => None,
    };
    let page = match &shown {
        _ if !inquiry.rights.capabilities.has(Capability::SiteRead) => None,
        Some(shown) if shown.kind.is_markup() => Some(shown.id),
        Some(shown) if shown.kind != DocumentKind::Stylesheet => None,
        _ => match &input.page_id {
            Some(id) => Some(site.find_id(id)?),
            None => site.named(Version::Draft, DocumentKind::Page, HOME_SLUG).map(Document::id),
        },
    };
    let pages = match page {
        Some(id) => draw(inquiry, site, &sides, entries, url, id).await?,
        None => None,
    };
    Ok(Comparison { documents, next: listed.next, shown, pages })
}

fn in_full(inquiry: Inquiry<'_>, site: &Site, both: [Option<Arc<Document>>; 2]) -> Option<Shown> {
    let [from, to] = both.each_ref().map(Option::as_deref);
    let is_readable = from.into_iter().chain(to).all(|document| may_read(inquiry.rights.capabilities, document));
    let named = to.or(from).filter(|_| is_readable)?;
    let [css_before, css_after] =
        [from, to].map(|side| side.filter(|side| side.kind() == DocumentKind::Stylesheet).map(styles::source));
    let mut described = changes::describe(site, from, to, |whole| whole);
    let changes = described.by_ref().take(SHOWN_CHANGES).collect();
    let (id, kind, title) = (named.id(), named.kind(), named.title().to_owned());
    Some(Shown { id, kind, title, changes, more_changes: described.count(), css_before, css_after })
}

async fn draw(
    inquiry: Inquiry<'_>,
    site: &Site,
    sides: &Sides<'_>,
    entries: &Entries,
    url: &SiteUrl,
    id: DocumentId,
) -> Result<Option<Pages>, Refusal> {
    let (log, state) = (inquiry.log, inquiry.state);
    let both = match sides {
        Sides::Points(Point(from, old), Point(to, new)) => {
            [(log.site_at(state, *from, Some(id)).await?, *old), (log.site_at(state, *to, Some(id)).await?, *new)]
        }
        Sides::Proposal(proposal) => {
            let forks = proposal.documents.iter().map(|(id, proposed)| (*id, proposed.fork.clone()));
            [site.fork_with_drafts(forks), proposal.overlay(site)].map(|site| (site, Version::Draft))
        }
        Sides::Rehearsal(after) => [site, *after].map(|site| (site.clone(), Version::Draft)),
    };
    let mut title = None;
    let [before, after] = both.each_ref().map(|(site, version)| {
        let page = site.get(id, *version).filter(|document| document.kind().is_markup())?;
        title = Some(page.title().to_owned());
        // Either side differs from the present in few entries, so the present's columns serve it.
        Some(canvas::render_whole(site, *version, page, entries, url))
    });
    Ok(title.map(|title| Pages { id, title, before, after }))
}
