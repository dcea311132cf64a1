//! Publishing: the only way in which the public's version of a document changes.

mod plan;

use daybook_domain::{
    Capability, Change, Document, DocumentId, DocumentKind, Refusal, Site, SiteUrl, Version, Versions, check::may_read,
    content::address, excerpt, wording,
};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::plan::Plan;
use crate::{Decision, scheduling};

/// A result lists at most this many documents of each sort, and counts them all.
const LISTED: usize = 25;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Publish {
    /// Ids or slugs. Default: the site documents that you changed.
    pub document_ids: Option<Vec<String>>,
    /// Everyone's changed documents. Of entries, only deletions.
    pub all: Option<bool>,
    /// Publish the drafts as they are now at this later time, such as 2031-03-09T09:00:00+01:00.
    pub at: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Unpublish {
    /// Ids or slugs.
    pub document_ids: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Published {
    /// The first 25.
    pub published: Vec<Listed>,
    pub published_count: usize,
    /// Changed documents that are still not live: the first 25.
    pub left: Vec<Listed>,
    pub left_count: usize,
    /// With `at`: nothing in `published` is live before this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheduled_at: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Unpublished {
    /// The first 25.
    pub unpublished: Vec<Listed>,
    pub unpublished_count: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Why it was left, or that it went offline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

impl Listed {
    fn new(site: &Site, document: &Document, url: &SiteUrl, note: Option<&'static str>) -> Listed {
        Listed {
            id: document.id(),
            kind: document.kind(),
            title: excerpt(document.title(), 60).into_owned(),
            url: address::path_of(site, Version::Live, document)
                .or_else(|| address::path_of(site, Version::Draft, document))
                .map(|path| url.join(&path)),
            note,
        }
    }
}

pub fn publish(decision: &mut Decision<'_>, input: Publish) -> Result<Published, Refusal> {
    let due = input.at.map(|at| scheduling::due_time(decision, "at", &at)).transpose()?;
    let deleted = if input.all == Some(true) && due.is_none() { end_deleted(decision)? } else { Vec::new() };
    let (site, url) = (decision.site().clone(), decision.url());
    let mut plan = Plan::default();
    match (input.document_ids.filter(|names| !names.is_empty()), input.all.unwrap_or_default()) {
        (Some(names), all) => {
            for (id, versions) in find_all(&site, &names)? {
                match versions.live().filter(|_| !versions.has_changes()) {
                    Some(live) => decision.warn(format!("“{}” has no changes: it is live as it is.", live.title())),
                    None => plan.choose(id),
                }
            }
            if all {
                plan.choose_all(&site);
            }
        }
        (None, true) => plan.choose_all(&site),
        (None, false) => plan.choose_work_of(&site, decision.rights().actor),
    }
    deleted.into_iter().for_each(|id| plan.choose(id));
    let named = plan.chosen.len();
    plan.add_dependencies(&site);
    // A cancelled schedule takes only dependencies with it, so a script would go live without its page.
    plan.add_scripts(&site, due.is_none().then_some(decision.rights().actor));
    let held = decision.rights().capabilities;
    plan.left.retain(|(id, _)| site.any(*id).is_some_and(|left| may_read(held, left)));

    match due {
        Some(at) => scheduling::pin(decision, &plan.chosen[..named], &plan.chosen[named..], at)?,
        None => go_live(decision, &plan.chosen, Version::Draft)?,
    }
    let documents: Vec<&Document> = plan.chosen.iter().filter_map(|id| site.any(*id)).collect();
    if documents.is_empty() && !plan.left.is_empty() {
        decision.warn("Nothing was published. Name the documents in `documentIds`, or pass `all`.");
    }
    let what = wording::documents(&documents);
    decision.summarize(due.map_or_else(|| format!("Published {what}"), |at| format!("Scheduled {what} for {at}")));
    let offline = |document: &Document| site.draft(document.id()).is_none().then_some("Deleted, so it is now offline.");
    let left =
        plan.left.iter().filter_map(|(id, why)| Some(Listed::new(decision.site(), site.any(*id)?, url, Some(why))));
    Ok(Published {
        published: documents
            .iter()
            .take(LISTED)
            .map(|document| Listed::new(decision.site(), document, url, offline(document)))
            .collect(),
        published_count: documents.len(),
        left: left.take(LISTED).collect(),
        left_count: plan.left.len(),
        scheduled_at: due.map(|at| at.to_string()),
    })
}

/// A revert or a restore drops drafts, and no list of entries shows what is left of them. This takes such documents off
/// the schedule, and yields the entries that are still live.
fn end_deleted(decision: &mut Decision<'_>) -> Result<Vec<DocumentId>, Refusal> {
    let (site, may_end_entries) =
        (decision.site().clone(), decision.rights().capabilities.has(Capability::ContentPublishAny));
    let is_deleted = |id: &DocumentId| {
        let left = site.versions(*id).filter(|versions| versions.draft().is_none()).and_then(Versions::any);
        left.is_some_and(|left| may_end_entries || left.kind() != DocumentKind::Entry)
    };
    for id in site.scheduled().map(|(id, _)| id).filter(is_deleted) {
        scheduling::cancel(decision, id)?;
    }
    let is_live = |id: &DocumentId| site.get(*id, Version::Live).is_some();
    Ok(site.unpublished(DocumentKind::Entry).filter(is_deleted).filter(is_live).collect())
}

/// A document, and after it what has to go live with it.
pub(crate) fn with_dependencies(site: &Site, id: DocumentId) -> Vec<DocumentId> {
    let mut plan = Plan::default();
    plan.choose(id);
    plan.add_dependencies(site);
    plan.chosen
}

/// Makes the draft or scheduled versions of documents live, and redirects the addresses that they leave.
pub(crate) fn go_live(decision: &mut Decision<'_>, ids: &[DocumentId], from: Version) -> Result<(), Refusal> {
    let before = decision.site().clone();
    ids.iter().try_for_each(|id| replace_live(decision, *id, from))?;
    crate::redirects::follow_moves(decision, &before, ids)
}

/// This ends the document's schedule, which would otherwise bring an older version back later.
fn replace_live(decision: &mut Decision<'_>, id: DocumentId, from: Version) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let change = match site.get(id, from) {
        Some(_) => Change::Copy { from, to: Version::Live },
        None => Change::Drop { version: Version::Live },
    };
    decision.apply(id, change)?;
    let Some(pinned) = site.get(id, Version::Scheduled) else { return Ok(()) };
    if from == Version::Draft {
        decision.warn(format!("“{}” was scheduled. It is live now, and no longer scheduled.", pinned.title()));
    }
    decision.apply(id, Change::Drop { version: Version::Scheduled })
}

/// Takes documents offline and off the schedule, and keeps their drafts.
pub fn unpublish(decision: &mut Decision<'_>, input: Unpublish) -> Result<Unpublished, Refusal> {
    if input.document_ids.is_empty() {
        return Err(Refusal::invalid("`documentIds` is empty."));
    }
    let (site, url) = (decision.site().clone(), decision.url());
    let mut documents = Vec::new();
    for (id, versions) in find_all(&site, &input.document_ids)? {
        let was_scheduled = scheduling::cancel(decision, id)?;
        if let Some(live) = versions.live() {
            decision.apply(id, Change::Drop { version: Version::Live })?;
            crate::redirects::remember_address(decision, &site, live)?;
            documents.push(live);
        } else if !was_scheduled {
            decision.warn(format!("Skipped {}: it was not published.", wording::documents(versions.any().as_slice())));
        }
    }
    if !documents.is_empty() {
        decision.summarize(format!("Unpublished {}", wording::documents(&documents)));
    }
    let unpublished =
        documents.iter().take(LISTED).map(|document| Listed::new(decision.site(), document, url, None)).collect();
    Ok(Unpublished { unpublished, unpublished_count: documents.len() })
}

/// Each named document once.
fn find_all<'a>(site: &'a Site, names: &[String]) -> Result<Vec<(DocumentId, &'a Versions)>, Refusal> {
    let mut found =
        names.iter().map(|name| site.find_versions(name, &DocumentKind::ALL)).collect::<Result<Vec<_>, _>>()?;
    let mut seen = FxHashSet::default();
    found.retain(|(id, _)| seen.insert(*id));
    Ok(found)
}
