//! `site_check`: what a visitor or a search engine would find wrong. It looks at pages as they are rendered, so links
//! from templates, menus and Markdown count too.

mod assets;
mod pages;

use daybook_domain::{DocumentId, DocumentKind, Refusal, Site, SiteUrl, Version, excerpt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{budget::json_bytes, entries::Entries, routes};
use pages::Crawl;

/// One call renders about this many pages, and says how to go on.
const PAGES_AT_A_TIME: usize = 2_000;
/// What a result needs besides its problems.
const ENVELOPE_BYTES: usize = 150;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    /// Only this page or entry.
    pub document_id: Option<String>,
    /// Check what is live, not the drafts.
    pub live: Option<bool>,
    pub cursor: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub problems: Vec<Problem>,
    pub pages_checked: usize,
    /// There is more to check. Pass it as `cursor`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_id: Option<DocumentId>,
    /// The first page that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// How many more pages have it too, as when it is in a template.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_pages: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    BrokenLink,
    BrokenAnchor,
    BrokenForm,
    MissingAlt,
    MissingMedia,
    MissingTitle,
    MissingDescription,
    UndefinedVariable,
    NeedsAdminUrl,
    RenderFault,
    MissedSchedule,
}

/// One version of a site, as it would be served.
#[derive(Clone, Copy)]
pub struct Inspected<'a> {
    pub site: &'a Site,
    pub version: Version,
    pub entries: &'a Entries,
    pub url: &'a SiteUrl,
    /// Pages with scripts are sandboxed, because the admin shares their origin.
    pub is_sandboxed: bool,
}

impl Problem {
    fn new(kind: ProblemKind, message: String, document_id: Option<DocumentId>) -> Problem {
        Problem { kind, message, document_id, path: None, more_pages: None }
    }
}

/// Entries show theirs when they are read, which takes other rights.
fn missed_schedules(site: &Site) -> impl Iterator<Item = Problem> {
    DocumentKind::MARKUP.into_iter().flat_map(|kind| site.unpublished(kind)).filter_map(|id| {
        let versions = site.versions(id)?;
        let due = versions.schedule().filter(|schedule| schedule.missed.is_some())?.at;
        let title = excerpt(versions.any()?.title(), 60);
        let message =
            format!("“{title}” did not go live at {due}. history_list says why. Publish or schedule it again.");
        Some(Problem::new(ProblemKind::MissedSchedule, message, Some(id)))
    })
}

/// Step 0 is the stylesheets, scripts and schedules, and each later one an address. A cursor is a step and a problem in it.
pub fn run(inspected: Inspected<'_>, input: &Check, budget: usize) -> Result<Report, Refusal> {
    let Inspected { site, version, entries, url, .. } = inspected;
    let kinds = [DocumentKind::Page, DocumentKind::Entry];
    let only = input.document_id.as_deref().map(|name| site.find_versions(name, &kinds)).transpose()?.map(|(id, _)| id);
    let cursor = input.cursor.as_deref().unwrap_or("0.0").split_once('.');
    let (first, skipped): (usize, usize) = cursor
        .and_then(|(step, skipped)| step.parse().ok().zip(skipped.parse().ok()))
        .ok_or_else(|| Refusal::invalid("`cursor` is not the `next` of a check."))?;

    let addresses = match only {
        Some(id) => routes::of_document(site, version, entries, url, id),
        None => routes::all(site, version, entries, url),
    };
    let mut crawl = Crawl::new(inspected, &addresses);
    let (mut report, mut spent) = (Report::default(), ENVELOPE_BYTES);
    for (step, address) in std::iter::once(None).chain(addresses.iter().map(Some)).enumerate().skip(first) {
        if report.pages_checked == PAGES_AT_A_TIME {
            return Ok(Report { next: Some(format!("{step}.0")), ..report });
        }
        let problems = address.map_or_else(
            || assets::check(inspected).into_iter().chain(missed_schedules(site)).collect(),
            |address| crawl.check(address),
        );
        for (index, problem) in problems.into_iter().enumerate().skip(if step == first { skipped } else { 0 }) {
            let is_same = |known: &&mut Problem| known.path.is_some() && known.message == problem.message;
            if let Some(known) = report.problems.iter_mut().find(is_same) {
                *known.more_pages.get_or_insert(0) += 1;
                continue;
            }
            spent += json_bytes(&problem) + ",\"morePages\":2000,".len();
            if spent > budget.min(1 << 20) && !report.problems.is_empty() {
                return Ok(Report { next: Some(format!("{step}.{index}")), ..report });
            }
            report.problems.push(problem);
        }
        report.pages_checked += usize::from(address.is_some());
    }
    Ok(report)
}
