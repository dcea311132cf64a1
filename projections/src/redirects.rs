//! The list of redirects, a budget's worth at a time.

use daybook_domain::{DocumentId, DocumentKind, Name, Site, Status, Version, redirect::Redirect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::budget::fitting_rows;

/// Room for the result's other keys, of which `next` is an address.
const FRAME_BYTES: usize = 100 + daybook_domain::limits::SLUG_BYTES;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ListRedirects {
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RedirectList {
    /// Those made by hand, then the automatic ones, each in the order of `from`.
    pub redirects: Vec<RedirectRow>,
    /// Pass it as `cursor` to read on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RedirectRow {
    pub id: DocumentId,
    pub from: String,
    pub to: String,
    pub status: u16,
    /// Made by publishing a new address.
    pub automatic: bool,
    /// How its draft stands against the live site.
    pub state: Status,
}

pub fn list(site: &Site, input: &ListRedirects, budget: usize) -> RedirectList {
    let first = Name::new(DocumentKind::Redirect, input.cursor.as_deref().unwrap_or_default());
    let names = |version| site.names_from(version, first.clone()).take_while(|(name, _)| name.kind == first.kind);
    // One whose draft was deleted is listed while it is live.
    let deleted = site.unpublished(DocumentKind::Redirect).filter(|id| site.draft(*id).is_none());
    let deleted = deleted.filter_map(|id| Some((Name::of(site.get(id, Version::Live)?), id)));
    // One that follows something offline is of no effect.
    let leads_on = |id: DocumentId| site.draft(id).is_some_and(|draft| target(site, Redirect(draft)).is_some());
    let mut names: Vec<_> =
        names(Version::Draft).filter(|(_, id)| leads_on(*id)).take(budget / 50).cloned().chain(deleted).collect();
    names.retain(|(name, _)| *name >= first);
    names.sort();

    let rows = names.into_iter().filter_map(|(name, id)| Some((name.path, row(site, id)?)));
    let (redirects, next) = fitting_rows(rows, budget.saturating_sub(FRAME_BYTES));
    RedirectList { redirects, next: next.map(Into::into) }
}

fn target(site: &Site, redirect: Redirect<'_>) -> Option<String> {
    redirect.to().map(str::to_owned).or_else(|| redirect.followed_address(site, Version::Live))
}

fn row(site: &Site, id: DocumentId) -> Option<RedirectRow> {
    let versions = site.versions(id)?;
    let redirect = Redirect(versions.any()?);
    Some(RedirectRow {
        id,
        from: redirect.from().to_owned(),
        to: target(site, redirect)?,
        status: redirect.status()?,
        automatic: redirect.is_automatic(),
        state: versions.status(),
    })
}
