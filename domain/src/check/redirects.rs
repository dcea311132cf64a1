//! Rules for redirects: usable addresses, safe targets, no loops, and automatic ones only for what really moved.

use super::touched_documents;
use crate::{
    Capabilities, Capability, Change, Document, DocumentKind, Refusal, Site, TreeOperation, Value, Version, excerpt,
    limits,
    page::{self, is_reserved},
    redirect::{self, Redirect, STATUSES, WILDCARD},
};

const TARGET_BYTES: usize = 2_000;

pub(super) fn check(draft: &Document) -> Result<(), Refusal> {
    let (redirect, from) = (Redirect(draft), Redirect(draft).from());
    if from.len() > limits::SLUG_BYTES && !redirect.is_automatic() {
        return Err(Refusal::too_large(format!("`from` is limited to {} bytes.", limits::SLUG_BYTES)));
    }
    let numbered = redirect::numbered_address(from).and_then(|_| from.split_once('?'));
    if numbered.is_some() && redirect.to().is_some_and(|to| to.starts_with('/') && to.contains('?')) {
        return Err(Refusal::invalid("`to` cannot have a query if `from` has one, since that could make a loop."));
    }
    let fixed = numbered.map_or(from.strip_suffix(WILDCARD).unwrap_or(from), |(path, _)| path);
    if from != redirect::normalize(from) || fixed.contains(|c: char| c.is_control() || matches!(c, '?' | '#' | '*')) {
        return Err(Refusal::invalid(format!("`from` must be a path, not “{}”.", excerpt(from, 80)))
            .hint("Write it like /old-page, or /old/* for everything beneath. The only query can be one number, as in /?p=123."));
    }
    if is_reserved(numbered.map_or(from, |(path, _)| path)) {
        return Err(Refusal::invalid(format!("`{from}` is reserved: Daybook serves that address itself.")));
    }
    if redirect.status().is_none() {
        return Err(Refusal::invalid(format!("`status` must be one of {STATUSES:?}.")));
    }
    match redirect.to() {
        _ if draft.len() > 1 => Err(Refusal::invalid("A redirect holds no nodes.")),
        None if redirect.is_automatic() => Ok(()),
        Some(to) if !redirect.is_automatic() && is_target(to) => {
            match to.ends_with(WILDCARD) && !from.ends_with(WILDCARD) {
                true => Err(Refusal::invalid("`to` can end in /* only if `from` does.")),
                false => Ok(()),
            }
        }
        to => Err(Refusal::invalid(format!(
            "`to` must be a path such as /new-page or an http(s) URL, not “{}”.",
            excerpt(to.unwrap_or_default(), 80)
        ))),
    }
}

/// Only what a `Location` header can hold, and a browser reads as the same address.
fn is_target(to: &str) -> bool {
    let outside = to.strip_prefix("https://").or(to.strip_prefix("http://"));
    let is_address = outside.map_or(redirect::local_path(to).is_some(), |rest| {
        rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '[')
    });
    is_address && to.len() <= TARGET_BYTES && to.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

/// Operations on automatic redirects are judged by their outcome, in [`check_outcome`].
pub(super) fn is_on_automatic(document: Option<&Document>, change: &Change) -> bool {
    match change {
        Change::Create { kind: DocumentKind::Redirect, properties, .. } => {
            properties.get(page::key::SLUG).and_then(Value::as_str).is_some_and(Redirect::is_automatic_slug)
        }
        Change::Copy { from: Version::Draft, to: Version::Live } | Change::Drop { .. } => {
            document.is_some_and(Document::is_automatic_redirect)
        }
        _ => false,
    }
}

pub(super) fn check_outcome(
    before: &Site,
    after: &Site,
    operations: &[TreeOperation],
    held: Capabilities,
) -> Result<(), Refusal> {
    for id in touched_documents(operations) {
        for version in [Version::Draft, Version::Live] {
            let [old, new] = [before, after].map(|site| site.get(id, version).and_then(Redirect::of));
            match (old, new) {
                (Some(old), Some(new)) if old.0 == new.0 => {}
                (_, Some(new)) if new.is_automatic() => check_moved(before, after, new)?,
                (_, Some(new)) => check_ends(after, version, new)?,
                (Some(old), None) if old.is_automatic() && !is_superseded(after, old) => {
                    held.require(Capability::PagesEdit, "Removing a redirect")?;
                    held.require(Capability::PagesPublish, "Removing a live redirect")?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn check_moved(before: &Site, after: &Site, redirect: Redirect<'_>) -> Result<(), Refusal> {
    let [was, is] =
        [before, after].map(|site| redirect.followed_address(site, Version::Live).as_deref() == Some(redirect.from()));
    if was && !is {
        Ok(())
    } else {
        Err(Refusal::invalid("Only publishing a new address makes an automatic redirect."))
    }
}

/// Something else is at its address now.
fn is_superseded(site: &Site, old: Redirect<'_>) -> bool {
    let is_there = |other: &Document| {
        redirect::addresses_of(site, Version::Live, other).iter().any(|(_, address)| address == old.from())
    };
    redirect::occupant(site, Version::Live, old.from()).is_some()
        || Redirect::named(site, Version::Live, old.from(), true).is_some()
        || site.of_kind(Version::Live, DocumentKind::Collection).any(is_there)
}

fn check_ends(site: &Site, version: Version, redirect: Redirect<'_>) -> Result<(), Refusal> {
    let (from, to) = (redirect.from(), redirect.to().unwrap_or_default());
    if redirect::local_path(to).as_deref() != Some(from) && redirect::follow(site, version, from).is_ok() {
        return Ok(());
    }
    Err(Refusal::invalid(format!("A redirect from {from} to {} would make a loop.", excerpt(to, 200)))
        .hint("Nothing was saved. redirect_list shows the redirects that lead back."))
}
