//! Public forms: which collections take posts, what a form asks, and whether a visitor's answers fit.
//!
//! A post can set only what the form on the live page asks for. So a [`Form`] is read from the page as it is served,
//! never from the request.

mod answers;
mod controls;

pub use answers::{Answers, Mistake};
pub use controls::{Control, Form, Input};

use crate::{
    Document, DocumentKind, Node, NodeKind, Refusal, Site, Value, Version, content::Collection, markup::Element, page,
    reviews,
};

/// On a `<form>`: the slug of the collection that it posts into.
pub const COLLECTION_ATTRIBUTE: &str = "data-collection";
/// On a collection that forms post into.
pub const INBOX_KEY: &str = "inbox";
/// The field that says whether someone has seen a submission.
pub const READ_FIELD: &str = "read";

/// What a `<form>` says that it posts into.
pub fn target_of(node: &Node) -> Option<&Value> {
    let is_form = node.kind() == NodeKind::Element && Element(node).tag() == "form";
    is_form.then(|| Element(node).attributes().find(|(name, _)| *name == COLLECTION_ATTRIBUTE))?.map(|(_, slug)| slug)
}

/// The target of each form in a live page, template or component.
pub fn live(site: &Site) -> impl Iterator<Item = (&Document, &Value)> {
    let documents = DocumentKind::MARKUP.into_iter().flat_map(|kind| site.of_kind(Version::Live, kind));
    documents.flat_map(|document| document.dynamic_nodes().filter_map(move |node| Some((document, target_of(node)?))))
}

impl Document {
    /// Whether this is a collection that forms have posted into.
    pub fn is_inbox(&self) -> bool {
        self.kind() == DocumentKind::Collection && self.root().get(INBOX_KEY).is_some()
    }
}

/// Refuses a collection that visitors must not add to. One that does not exist is made for the first post.
pub fn check_target(site: &Site, slug: &str) -> Result<(), Refusal> {
    let refuse = |why: &str| {
        Err(Refusal::invalid(format!("A form cannot post into `{}`: {why}.", crate::excerpt(slug, 60)))
            .hint("Nothing was saved. Name a new collection in `data-collection`: its first post creates it."))
    };
    if slug.contains('/') || page::check_slug(slug).is_err() {
        return refuse("a collection's slug is one word, such as `messages`");
    }
    let Some(draft) = Collection::named(site, Version::Draft, slug) else { return Ok(()) };
    let is_public =
        draft.is_public() || Collection::get(site, Version::Live, draft.id()).is_some_and(|l| l.is_public());
    let has_entries = || Version::ALL.into_iter().any(|version| draft.entry_ids(site, version).next().is_some());
    match (slug == reviews::SLUG, draft.holds_records()) {
        _ if draft.document.shop_part().is_some() => refuse("it is the shop's"),
        (true, true) => Ok(()),
        (true, false) => refuse("reviews need that slug, and a collection of ordinary entries has it"),
        _ if is_public => refuse("it is public"),
        (_, false) if has_entries() => refuse("it holds ordinary entries, not records"),
        _ => Ok(()),
    }
}
