//! Rules that span documents: usable and unique names, and no reference to a document that is missing.
//!
//! Each version resolves only against itself, so the live site is checked as the public would get it.

use rustc_hash::FxHashSet;

use crate::{
    Document, DocumentId, DocumentKind, Name, Refusal, Site, TreeOperation, Version,
    page::{self, dependencies},
};

pub(super) fn check(before: &Site, after: &Site, operations: &[TreeOperation]) -> Result<(), Refusal> {
    for version in [Version::Draft, Version::Live] {
        let written = operations.iter().filter(|operation| operation.change.version() == version);
        let mut seen = FxHashSet::default();
        let mut gone = FxHashSet::default();
        for id in written.map(|operation| operation.document).filter(|id| seen.insert(*id)) {
            match (before.get(id, version), after.get(id, version)) {
                (Some(old), Some(new)) if version == Version::Draft && std::ptr::eq(old.root(), new.root()) => {}
                (old, Some(new)) => {
                    if old.is_none_or(|old| Name::of(old) != Name::of(new)) {
                        check_name(after, version, new)?;
                    }
                    check_dependencies(after, version, new)?;
                    if version == Version::Live && new.kind() == DocumentKind::Media {
                        super::media::check_live(new)?;
                    }
                }
                (Some(old), None) if matches!(old.kind(), DocumentKind::Stylesheet | DocumentKind::Media) => {
                    _ = gone.insert(id)
                }
                (_, None) => {}
            }
        }
        check_unused(before, after, version, &gone)?;
    }
    Ok(())
}

fn check_name(site: &Site, version: Version, document: &Document) -> Result<(), Refusal> {
    let name = Name::of(document);
    // An old address may hold characters that no new one would.
    if document.kind() != DocumentKind::Redirect {
        page::check_slug(document.slug())?;
    }
    if document.kind() == DocumentKind::Page && page::is_reserved(&name.path) {
        return Err(Refusal::invalid(format!("The slug `{}` is reserved: Daybook serves that address itself.", name.path))
            .hint("Choose a slug whose first segment is not admin, api, mcp, oauth, media, healthz, readyz, metrics, .well-known, sitemap.xml or robots.txt, and does not start with `_`."));
    }
    let rival =
        site.all_named(version, name.clone()).find(|id| *id != document.id()).and_then(|id| site.get(id, version));
    rival.map_or(Ok(()), |rival| {
        let refusal = Refusal::conflict(format!(
            "The slug `{}` belongs to the {version} {} “{}” ({}).",
            name.path,
            rival.kind(),
            rival.title(),
            rival.id()
        ));
        Err(refusal.hint(match version {
            Version::Live => "Nothing was published. Publish both documents together, or unpublish the other first.",
            _ => "Nothing was saved. Choose another slug, or edit the document that has this one.",
        }))
    })
}

fn check_dependencies(site: &Site, version: Version, document: &Document) -> Result<(), Refusal> {
    // A draft may name media that is gone, as when an old version is restored. It just cannot go live like that.
    let needed = if version == Version::Draft { page::structural_dependencies } else { dependencies };
    let missing = needed(site, version, document).into_iter().find(|id| site.get(*id, version).is_none());
    missing.map_or(Ok(()), |id| {
        Err(Refusal::invalid(format!("“{}” uses the document {id}, which has no {version} version.", document.title())))
    })
}

fn check_unused(before: &Site, after: &Site, version: Version, gone: &FxHashSet<DocumentId>) -> Result<(), Refusal> {
    if gone.is_empty() {
        return Ok(());
    }
    let users = after.documents().filter_map(|(_, versions)| versions.get(version));
    let mut uses = users.filter_map(|user| {
        let used = dependencies(after, version, user).into_iter().find(|id| gone.contains(id))?;
        Some((before.get(used, version)?, user))
    });
    let Some((used, first)) = uses.next() else { return Ok(()) };
    let users = super::listed(std::iter::once(first).chain(uses.map(|(_, user)| user)));
    let (kind, title) = (used.kind(), used.title());
    Err(Refusal::conflict(format!("The {kind} “{title}” is used by the {version} version of {users}."))
        .hint("Nothing was changed. Remove those uses first."))
}
