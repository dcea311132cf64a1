//! Redirects: made by hand as drafts, and made by publishing when an address changes.

use daybook_domain::{
    Change, Document, DocumentId, DocumentKind, Name, Refusal, Site, SiteUrl, Status, Text, TreeOperation, Value,
    Version,
    content::address,
    excerpt, page,
    redirect::{self, Redirect, key},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Decision;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SetRedirect {
    /// A path. /old/* takes everything beneath it.
    pub from: String,
    /// A path or URL. /new/* keeps the rest of the path.
    pub to: Option<String>,
    /// 301 (default), 302, 307 or 308.
    pub status: Option<u16>,
    /// Remove it instead, live at once.
    pub remove: Option<bool>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RedirectSaved {
    pub document_id: DocumentId,
    pub from: String,
    /// How its draft stands against the live site.
    pub state: Status,
}

pub fn set(decision: &mut Decision<'_>, input: SetRedirect) -> Result<RedirectSaved, Refusal> {
    let from = source_path(decision.url(), &input.from);
    let id = match (input.remove.unwrap_or_default(), input.to) {
        (true, None) => remove(decision, &from)?,
        (false, Some(to)) => save(decision, &from, &to, input.status)?,
        _ => return Err(Refusal::invalid("Give either `to` or `remove`.")),
    };
    let state = decision.site().versions(id).map_or(Status::Deleted, |versions| versions.status());
    Ok(RedirectSaved { document_id: id, from, state })
}

/// People paste addresses from a browser, so this site's own origin and percent-encoding are taken off.
fn source_path(url: &SiteUrl, given: &str) -> String {
    match without_origin(url, given.trim()) {
        address if let Some(numbered) = redirect::numbered_address(address) => numbered,
        // The check explains what is wrong with these.
        unusable if unusable.contains(['?', '#']) || unusable.contains("://") => unusable.to_owned(),
        path => redirect::local_path(path).unwrap_or_else(|| redirect::normalize(path)),
    }
}

fn without_origin<'a>(url: &SiteUrl, address: &'a str) -> &'a str {
    match address.strip_prefix(url.as_str()) {
        Some("") => "/",
        Some(path) if path.starts_with('/') => path,
        _ => address,
    }
}

fn save(decision: &mut Decision<'_>, from: &str, to: &str, status: Option<u16>) -> Result<DocumentId, Refusal> {
    let encode = |c: char| match c {
        c if c.is_ascii() && c != ' ' => c.to_string(),
        c => SiteUrl::encode(c.encode_utf8(&mut [0; 4])).to_string(),
    };
    let target: String = without_origin(decision.url(), to.trim()).chars().map(encode).collect();
    let existing = Redirect::named(decision.site(), Version::Draft, from, false);
    let (id, root) = match existing.map(|redirect| (redirect.0.id(), redirect.0.root().id())) {
        Some(existing) => existing,
        None => {
            decision.create(DocumentKind::Redirect, [(page::key::SLUG, Value::text(from))].into_iter().collect())?
        }
    };
    decision.set(root, key::TO, Some(Value::text(target)))?;
    if let Some(status) = status {
        decision.set(root, key::STATUS, Some(Value::Integer(status.into())))?;
    }
    if let Some(title) = redirect::occupant(decision.site(), Version::Live, from).map(|live| live.title().to_owned()) {
        decision
            .warn(format!("“{title}” is live at {from}, so the redirect waits until that is moved or unpublished."));
    }
    decision.summarize(format!("Redirected {} to {}", excerpt(from, 60), excerpt(to, 60)));
    Ok(id)
}

fn remove(decision: &mut Decision<'_>, from: &str) -> Result<DocumentId, Refusal> {
    let named = |is_automatic| {
        let mut versions = [Version::Draft, Version::Live].into_iter();
        versions.find_map(|version| Redirect::named(decision.site(), version, from, is_automatic))
    };
    let id = named(false).or_else(|| named(true)).map(|redirect| redirect.0.id()).ok_or_else(|| {
        Refusal::not_found(format!("There is no redirect from {}.", excerpt(from, 80)))
            .hint("redirect_list shows them.")
    })?;
    decision.delete(id)?;
    decision.summarize(format!("Removed the redirect from {}", excerpt(from, 60)));
    Ok(id)
}

/// Keeps the old addresses of `published` working. `before` is the site before they went live.
pub(crate) fn follow_moves(
    decision: &mut Decision<'_>,
    before: &Site,
    published: &[DocumentId],
) -> Result<(), Refusal> {
    let after = decision.site().clone();
    for id in published {
        let Some(live) = after.get(*id, Version::Live) else { continue };
        let addresses = redirect::addresses_of(&after, Version::Live, live);
        addresses.iter().try_for_each(|(_, address)| drop_automatic(decision, address))?;
        // An entry that only moves with its collection is covered by the collection's redirect.
        let old =
            before.get(*id, Version::Live).filter(|old| old.collection().is_none() || Name::of(old) != Name::of(live));
        // Last to first, so that entries keep an address that they shared with tags.
        for (field, left) in old.into_iter().flat_map(|old| redirect::addresses_of(before, Version::Live, old)).rev() {
            let has_moved = addresses.iter().any(|(known, _)| *known == field)
                && addresses.iter().all(|(_, address)| *address != left);
            if has_moved && redirect::occupant(&after, Version::Live, &left).is_none() {
                add_automatic(decision, &left, *id, field)?;
            }
        }
    }
    Ok(())
}

/// A page or an entry that goes offline may come back at another address. Until it does, its redirect leads nowhere.
pub(crate) fn remember_address(decision: &mut Decision<'_>, before: &Site, live: &Document) -> Result<(), Refusal> {
    match address::path_of(before, Version::Live, live).filter(|_| !live.holds_records()) {
        Some(left) => add_automatic(decision, &left, live.id(), None),
        None => Ok(()),
    }
}

fn add_automatic(
    decision: &mut Decision<'_>,
    from: &str,
    moved: DocumentId,
    field: Option<Text>,
) -> Result<(), Refusal> {
    drop_automatic(decision, from)?;
    let slug = Value::Text(Redirect::slug(from, true));
    let title = Value::text(format!("Redirect from {from}"));
    let properties = [(page::key::SLUG, slug), (page::key::TITLE, title), (key::TO, Value::Reference(moved))];
    let properties = properties.into_iter().chain(field.map(|field| (key::FIELD, Value::Text(field)))).collect();
    let changes = [
        Change::Create { kind: DocumentKind::Redirect, root: decision.new_node_id(), properties },
        Change::Copy { from: Version::Draft, to: Version::Live },
    ];
    apply_unasked(decision, decision.new_id(), changes)
}

fn drop_automatic(decision: &mut Decision<'_>, from: &str) -> Result<(), Refusal> {
    let Some(stale) = Redirect::named(decision.site(), Version::Live, from, true) else { return Ok(()) };
    let id = stale.0.id();
    let versions =
        [Version::Live, Version::Draft].into_iter().filter(|version| decision.site().get(id, *version).is_some());
    let drops: Vec<Change> = versions.map(|version| Change::Drop { version }).collect();
    apply_unasked(decision, id, drops)
}

/// These changes follow from the current state, so the publisher need not have seen what they replace.
fn apply_unasked(
    decision: &mut Decision<'_>,
    id: DocumentId,
    changes: impl IntoIterator<Item = Change>,
) -> Result<(), Refusal> {
    let operations: Vec<TreeOperation> = changes.into_iter().map(|change| change.on(id)).collect();
    decision.apply_merged(operations)
}
