//! Rules for bindings, loops, components and templates.
//!
//! An edit is checked where it wrote, and a publication as a whole against the live site that would result. When
//! something that others name is renamed, changed or taken away, those others are checked again.

mod bindings;
mod composition;
mod shape;

use rustc_hash::FxHashSet;

use super::Edited;
use crate::{
    Document, DocumentKind, Name, Node, Refusal, Site, TreeOperation, Version,
    content::Collection,
    page::Page,
    template::{
        Target, Wrapper,
        directive::{Directive, Loop},
        uses,
    },
};
use shape::Schema;

/// It sees the outcome, so one batch can add a page and then the component that the page uses.
pub(super) fn check_outcome(before: &Site, after: &Site, operations: &[TreeOperation]) -> Result<(), Refusal> {
    for version in [Version::Draft, Version::Live] {
        let mut written: Vec<&TreeOperation> = operations.iter().filter(|op| op.change.version() == version).collect();
        written.sort_by_key(|operation| operation.document);
        let mut withdrawn = None;
        for operations in written.chunk_by(|a, b| a.document == b.document) {
            let id = operations[0].document;
            let (old, new) = (before.get(id, version), after.get(id, version));
            if let Some(document) = new.filter(|new| new.kind().is_markup()) {
                let schema = Schema { site: after, version, document, is_strict: version == Version::Draft };
                let changes = operations.iter().map(|operation| &operation.change).collect();
                match version {
                    Version::Draft => check_edit(schema, &Edited { before: old, draft: document, changes })?,
                    _ => check_whole(schema).map_err(|refusal| unpublishable(schema, refusal))?,
                }
            }
            withdrawn = withdrawn.or(old.filter(|old| withdraws(old, new)));
            if let (Some(old), None, Version::Live) = (old, new, version) {
                check_unused_template(before, after, old)?;
            }
        }
        withdrawn.map_or(Ok(()), |changed| check_users(before, after, version, changed))?;
    }
    Ok(())
}

fn check_edit(schema: Schema<'_>, edited: &Edited<'_>) -> Result<(), Refusal> {
    let draft = schema.document;
    let written = edited.written();
    if written.iter().any(|node| node.parent().is_none()) {
        schema.check_root()?;
        let purpose = |document| (Target::of(document), Page(document).locale());
        if edited.before.is_some_and(|before| purpose(before) != purpose(draft)) {
            check_whole(Schema { is_strict: false, ..schema })?;
        }
    }
    let dynamic = |node: &&Node| uses::is_dynamic(draft, node);
    let own: Vec<&Node> = written.into_iter().filter(dynamic).collect();
    own.iter().try_for_each(|node| schema.check_node(node))?;
    // What is beneath a moved node or a changed loop has other variables now. Ending a loop is a change to it too.
    let was_there = |node: &&Node| edited.before.is_some_and(|before| before.node(node.id()).is_some());
    let is_or_was_loop = |node: &&Node| Loop::of(node).or_else(|| Loop::of(edited.before?.node(node.id())?)).is_some();
    let tops = edited.placed().into_iter().chain(edited.written().into_iter().filter(is_or_was_loop)).filter(was_there);
    let mut seen = FxHashSet::default();
    let mut beneath = tops.flat_map(|top| draft.subtree(top)).filter(dynamic).filter(|node| seen.insert(node.id()));
    beneath.try_for_each(|node| Schema { is_strict: false, ..schema }.check_node(node))?;
    let is_instance = |node: &&Node| matches!(Directive::of(node), Some(Directive::Component(_)));
    if own.iter().any(is_instance) { schema.check_expansion() } else { Ok(()) }
}

fn check_whole(schema: Schema<'_>) -> Result<(), Refusal> {
    schema.check_root()?;
    schema.document.dynamic_nodes().try_for_each(|node| schema.check_node(node))?;
    if uses::components(schema.document).next().is_some() { schema.check_expansion() } else { Ok(()) }
}

fn unpublishable(schema: Schema<'_>, refusal: Refusal) -> Refusal {
    let refusal = refusal.within(format_args!("“{}” cannot be published", schema.document.title()));
    let has_sound_draft = check_whole(Schema { version: Version::Draft, ..schema }).is_ok();
    match has_sound_draft && !refusal.hint.starts_with("Nothing was published") {
        true => refusal.hint("Nothing was published. It needs changes that are not live yet: publish them with it."),
        false => refusal,
    }
}

/// Whether others could depend on something that `old` had and `new` has not.
fn withdraws(old: &Document, new: Option<&Document>) -> bool {
    match (old.kind(), new) {
        (DocumentKind::Collection, Some(new)) => !Collection::of(new).only_extends(&Collection::of(old)),
        (DocumentKind::Component | DocumentKind::Menu, Some(new)) => Name::of(old) != Name::of(new),
        (DocumentKind::Template, Some(new)) => Target::of(old) != Target::of(new),
        (DocumentKind::Collection | DocumentKind::Component | DocumentKind::Menu | DocumentKind::Template, None) => {
            true
        }
        _ => false,
    }
}

fn check_users(before: &Site, after: &Site, version: Version, changed: &Document) -> Result<(), Refusal> {
    let fault = |site, document| check_whole(Schema { site, version, document, is_strict: false }).err();
    let was_sound = |user: &Document| before.get(user.id(), version).is_none_or(|old| fault(before, old).is_none());
    let users = DocumentKind::MARKUP.into_iter().flat_map(|kind| after.of_kind(version, kind));
    let mut broken = users.filter_map(|user| Some((user, fault(after, user)?))).filter(|(user, _)| was_sound(user));
    let Some((first, why)) = broken.next() else { return Ok(()) };
    let users = std::iter::once(first).chain(broken.map(|(user, _)| user));
    Err(in_use(changed, version, users)
        .detail("fault", &why.message)
        .hint(format!("Nothing was changed. Change those uses first, or in the same batch. {}", why.message)))
}

/// Taking the layout offline would change every page at once, so it takes a published change to the template itself.
fn check_unused_template(before: &Site, after: &Site, gone: &Document) -> Result<(), Refusal> {
    let locale = Page(gone).locale();
    let is_replaced = Target::Everywhere.template(after, Version::Live, locale).is_some();
    if Target::of(gone) != Some(Target::Everywhere) || is_replaced || before.draft(gone.id()).is_none() {
        return Ok(());
    }
    let pages =
        [DocumentKind::Page, DocumentKind::Template].into_iter().flat_map(|kind| after.of_kind(Version::Live, kind));
    let is_inside = |page: &&Document| {
        Wrapper::of(page).template(before, Version::Live, Page(page).locale()).is_some_and(|own| own.id() == gone.id())
    };
    let mut users = pages.filter(is_inside).peekable();
    match users.peek() {
        Some(_) => Err(in_use(gone, Version::Live, users)
            .hint("Nothing was changed. Unset its `target` and publish that first, or replace it in one batch.")),
        None => Ok(()),
    }
}

fn in_use<'a>(used: &Document, version: Version, users: impl Iterator<Item = &'a Document>) -> Refusal {
    let (kind, slug) = (used.kind(), used.slug());
    Refusal::conflict(format!("The {kind} `{slug}` is used by the {version} version of {}.", super::listed(users)))
}
