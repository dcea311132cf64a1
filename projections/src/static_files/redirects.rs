//! Redirects without a server: a page at each old address that sends the browser on, and a `_redirects` file for the
//! hosts that read one. Where such a page would not work, the old address gets a copy of what it leads to.

use std::{collections::BTreeSet, fmt::Write};

use daybook_domain::{
    DocumentKind, Site, SiteUrl, Version, media,
    redirect::{self, Redirect, WILDCARD},
};

use super::file_of;
use crate::{html, routes::Address};

pub(super) enum StandIn {
    Text(String),
    /// The same bytes as this decoded path has.
    CopyOf(String),
}

/// Gives `take` the path and the content of each file.
pub(super) fn each(
    site: &Site,
    version: Version,
    url: &SiteUrl,
    addresses: &[Address],
    mut take: impl FnMut(&str, StandIn),
) {
    let (mut old_paths, mut wildcards) = (BTreeSet::new(), Vec::new());
    for redirect in site.of_kind(version, DocumentKind::Redirect).map(Redirect) {
        match (redirect.from().strip_suffix(WILDCARD), redirect.followed_address(site, version)) {
            // No file can be named after a query.
            (None, _) if redirect.from().contains('?') => {}
            (None, _) => _ = old_paths.insert(redirect.from().to_owned()),
            (Some(old), Some(new)) => old_paths.extend(addresses.iter().filter_map(|at| moved_from(at, old, &new))),
            (Some(old), None) => wildcards.extend(redirect.to().zip(redirect.status()).map(|rule| (old, rule))),
        }
    }
    let mut files: BTreeSet<String> = addresses.iter().map(|at| file_of(&at.path)).chain(["404.html".into()]).collect();
    let mut rules = String::new();
    for path in old_paths {
        let Ok(Some(destination)) = redirect::follow(site, version, &path) else { continue };
        // No <img> follows a page. And many hosts answer /tea with tea.html, which would lead to itself for ever.
        let needs_copy = |to: &String| media::Address::in_url(to).is_some() || path.strip_suffix(".html") == Some(to);
        if let Some(to) = redirect::local_path(&destination.to).filter(needs_copy) {
            take(path.trim_start_matches('/'), StandIn::CopyOf(to));
        } else if files.insert(file_of(&path)) {
            take(&file_of(&path), StandIn::Text(page_leading_to(&destination.to, &destination.url(url))));
            _ = writeln!(rules, "{} {} {}", SiteUrl::encode(&path), destination.to, destination.status);
        }
    }
    // The first rule that matches counts.
    wildcards.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));
    for (old, (to, status)) in wildcards {
        let to = to.strip_suffix(WILDCARD).map_or_else(|| to.to_owned(), |base| format!("{base}/:splat"));
        _ = writeln!(rules, "{}{WILDCARD} {to} {status}", SiteUrl::encode(old));
    }
    if !rules.is_empty() {
        take("_redirects", StandIn::Text(rules));
    }
}

/// The path that an address had while the route `new` was `old`.
fn moved_from(address: &Address, old: &str, new: &str) -> Option<String> {
    let locale = address.locale.as_ref().map(|locale| format!("/{locale}")).unwrap_or_default();
    let slug = address.path.strip_prefix(&locale)?.strip_prefix(new.trim_end_matches('*'))?;
    Some(format!("{locale}{old}/{slug}"))
}

/// Only search engines get the whole URL, so visitors stay on whichever host has the files.
fn page_leading_to(to: &str, url: &str) -> String {
    let mut page = String::from("<!doctype html>\n<meta charset=\"utf-8\"><title>Moved</title>");
    html::write_open_tag("link", [("rel", "canonical"), ("href", url)], &mut page);
    html::write_open_tag("meta", [("http-equiv", "refresh"), ("content", &format!("0; url={to}"))], &mut page);
    html::write_open_tag("a", [("href", to)], &mut page);
    page + "This page has moved.</a>\n"
}
