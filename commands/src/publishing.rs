//! Publishing: the only way in which the public's version of a document changes.

use daybook_domain::{
    Actor, Change, Document, DocumentId, DocumentKind, Refusal, Site, SiteUrl, Version, Versions,
    check::may_read,
    excerpt, media,
    page::{Page, dependencies},
};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Decision;

/// A result lists at most this many documents of each sort, and counts them all.
const LISTED: usize = 25;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Publish {
    /// Ids or slugs. Default: the site documents that you changed.
    pub document_ids: Option<Vec<String>>,
    /// Everyone's changed documents, except entries.
    pub all: Option<bool>,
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
    fn new(document: &Document, url: &SiteUrl, note: Option<&'static str>) -> Listed {
        Listed {
            id: document.id(),
            kind: document.kind(),
            title: excerpt(document.title(), 60).into_owned(),
            url: Page(document).path().map(|path| url.join(&path)),
            note,
        }
    }
}

pub fn publish(decision: &mut Decision<'_>, input: Publish) -> Result<Published, Refusal> {
    let (site, url) = (decision.site().clone(), decision.url());
    let mut plan = Plan::default();
    match (input.document_ids.filter(|names| !names.is_empty()), input.all.unwrap_or_default()) {
        (Some(names), all) => {
            for (id, versions) in find_all(&site, &names)? {
                match versions.live().filter(|_| !has_changes(versions)) {
                    Some(live) => decision.warn(format!("“{}” has no changes: it is live as it is.", live.title())),
                    None => plan.choose(id),
                }
            }
            changed_site_documents(&site).filter(|_| all).for_each(|(id, _)| plan.choose(id));
        }
        (None, true) => changed_site_documents(&site).for_each(|(id, _)| plan.choose(id)),
        (None, false) => plan.choose_work_of(&site, decision.rights().actor),
    }
    plan.add_dependencies(&site);
    let held = decision.rights().capabilities;
    plan.left.retain(|(id, _)| site.versions(*id).and_then(Versions::any).is_some_and(|left| may_read(held, left)));

    for id in &plan.chosen {
        let change = match site.draft(*id) {
            Some(_) => Change::Copy { from: Version::Draft, to: Version::Live },
            None => Change::Drop { version: Version::Live },
        };
        decision.apply(*id, change)?;
    }
    let documents: Vec<&Document> = plan.chosen.iter().filter_map(|id| site.versions(*id)?.any()).collect();
    if documents.is_empty() && !plan.left.is_empty() {
        decision.warn("Nothing was published. Name the documents in `documentIds`, or pass `all`.");
    }
    decision.summarize(format!("Published {}", describe(&documents)));
    let offline = |document: &Document| site.draft(document.id()).is_none().then_some("Deleted, so it is now offline.");
    let left = plan.left.iter().filter_map(|(id, why)| Some(Listed::new(site.versions(*id)?.any()?, url, Some(why))));
    Ok(Published {
        published: documents
            .iter()
            .take(LISTED)
            .map(|document| Listed::new(document, url, offline(document)))
            .collect(),
        published_count: documents.len(),
        left: left.take(LISTED).collect(),
        left_count: plan.left.len(),
    })
}

/// Takes documents offline, and keeps their drafts.
pub fn unpublish(decision: &mut Decision<'_>, input: Unpublish) -> Result<Unpublished, Refusal> {
    if input.document_ids.is_empty() {
        return Err(Refusal::invalid("`documentIds` is empty."));
    }
    let (site, url) = (decision.site().clone(), decision.url());
    let mut documents = Vec::new();
    for (id, versions) in find_all(&site, &input.document_ids)? {
        if let Some(live) = versions.live() {
            decision.apply(id, Change::Drop { version: Version::Live })?;
            documents.push(live);
        } else {
            decision.warn(format!("“{}” was not published.", versions.any().map_or("", Document::title)));
        }
    }
    decision.summarize(format!("Unpublished {}", describe(&documents)));
    let unpublished = documents.iter().take(LISTED).map(|document| Listed::new(document, url, None)).collect();
    Ok(Unpublished { unpublished, unpublished_count: documents.len() })
}

#[derive(Default)]
struct Plan {
    chosen: Vec<DocumentId>,
    is_chosen: FxHashSet<DocumentId>,
    left: Vec<(DocumentId, &'static str)>,
}

impl Plan {
    fn choose(&mut self, id: DocumentId) {
        self.chosen.extend(self.is_chosen.insert(id).then_some(id));
    }

    fn choose_work_of(&mut self, site: &Site, actor: Actor) {
        for (id, versions) in changed_site_documents(site) {
            let draft_written = versions.written(Version::Draft).map(|stamp| stamp.seq);
            if versions.live().is_none() && draft_written < Some(versions.changed().seq) {
                self.left.push((id, "Taken offline and not edited since. Name it to publish it again."));
            } else if versions.contributors().contains(&actor) {
                self.choose(id);
            } else {
                self.left.push((id, "Changed by someone else."));
            }
        }
    }

    /// What the chosen documents need joins them if it was never published. If it is live, other pages show it too,
    /// so its changes wait until someone chooses it.
    fn add_dependencies(&mut self, site: &Site) {
        let mut shared = Vec::new();
        let mut next = 0;
        while let Some(id) = self.chosen.get(next).copied() {
            next += 1;
            for needed in site.draft(id).map(|draft| dependencies(site, Version::Draft, draft)).unwrap_or_default() {
                match site.versions(needed) {
                    Some(versions) if versions.live().is_none() => self.choose(needed),
                    Some(versions) if has_changes(versions) => {
                        shared.push((needed, "Shared and changed: pages use its live version until it is published."));
                    }
                    _ => {}
                }
            }
        }
        let mut seen = self.is_chosen.clone();
        self.left = shared.into_iter().chain(self.left.drain(..)).filter(|(id, _)| seen.insert(*id)).collect();
    }
}

fn has_changes(versions: &Versions) -> bool {
    !versions.contributors().is_empty()
}

fn changed_site_documents(site: &Site) -> impl Iterator<Item = (DocumentId, &Versions)> {
    let kinds = DocumentKind::ALL.into_iter().filter(|kind| *kind != DocumentKind::Entry);
    let changed = kinds.flat_map(|kind| site.unpublished(kind)).filter_map(|id| Some((id, site.versions(id)?)));
    // An upload that never came must not hold up pages that do not use it.
    changed.filter(|(_, versions)| !versions.draft().is_some_and(media::lacks_file))
}

/// Each named document once.
fn find_all<'a>(site: &'a Site, names: &[String]) -> Result<Vec<(DocumentId, &'a Versions)>, Refusal> {
    let mut found =
        names.iter().map(|name| site.find_versions(name, &DocumentKind::ALL)).collect::<Result<Vec<_>, _>>()?;
    let mut seen = FxHashSet::default();
    found.retain(|(id, _)| seen.insert(*id));
    Ok(found)
}

fn describe(documents: &[&Document]) -> String {
    let title = |document: &Document| format!("“{}”", excerpt(document.title(), 60));
    match documents {
        [] => "nothing".to_owned(),
        [only] => title(only),
        [first, second] => format!("{} and {}", title(first), title(second)),
        [first, others @ ..] => format!("{} and {} more documents", title(first), others.len()),
    }
}
