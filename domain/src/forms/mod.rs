//! Public forms: which collections take posts, what a form asks, and whether a visitor's answers fit.
//!
//! A post can set only what the form on the live page asks for. So a [`Form`] is read from the page as it is served,
//! never from the request.

mod answers;
mod controls;
mod pattern;

pub use answers::{Answers, Mistake};
pub use controls::{Control, Form, Input};
pub use pattern::Pattern;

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
    targets(site, Version::Live)
}

fn targets(site: &Site, version: Version) -> impl Iterator<Item = (&Document, &Value)> {
    let documents = DocumentKind::MARKUP.into_iter().flat_map(move |kind| site.of_kind(version, kind));
    documents.flat_map(|document| document.dynamic_nodes().filter_map(move |node| Some((document, target_of(node)?))))
}

/// Whether a form counts on this slug, though its first post may not have made the collection yet.
pub fn claims(site: &Site, slug: &str) -> bool {
    let mut all = Version::ALL.into_iter().flat_map(|version| targets(site, version));
    all.any(|(_, target)| target.as_str().map(str::trim) == Some(slug))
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
    let Some(draft) = Collection::named(site, Version::Draft, slug) else {
        let is_taken = Version::ALL.into_iter().any(|version| Collection::named(site, version, slug).is_some());
        return if is_taken { refuse("a published collection has that slug") } else { Ok(()) };
    };
    let is_public =
        draft.is_public() || Collection::get(site, Version::Live, draft.id()).is_some_and(|l| l.is_public());
    let has_entries = || Version::ALL.into_iter().any(|version| draft.entry_ids(site, version).next().is_some());
    let points_here = |other: Collection<'_>| other.fields.iter().any(|field| field.target() == Some(draft.id()));
    match (slug == reviews::SLUG, draft.holds_records()) {
        _ if draft.document.shop_part().is_some() => refuse("it is the shop's"),
        (true, true) => Ok(()),
        (true, false) => refuse("reviews need that slug, and a collection of ordinary entries has it"),
        _ if is_public => refuse("it is public"),
        (_, false) if has_entries() => refuse("it holds ordinary entries, not records"),
        (_, false) if Collection::all(site, Version::Draft).any(points_here) => {
            refuse("a relation points into it, and it is not marked as `records`")
        }
        _ => Ok(()),
    }
}

impl Form {
    /// Why visitors would not get through, if the site's owner can know that beforehand.
    pub fn fault(&self, site: &Site) -> Option<String> {
        if let Err(refusal) = check_target(site, &self.collection) {
            return Some(refusal.message.clone());
        }
        let collection = Collection::named(site, Version::Draft, &self.collection);
        let fields = collection.iter().flat_map(|collection| &collection.fields);
        let needed = fields.filter(|field| field.is_required() && field.default().is_none()).map(|field| field.name);
        let mut needed = needed.chain(self.is_review().then_some(reviews::field::RATING));
        let unasked = needed.find(|name| self.controls.iter().all(|control| self.field_name(control) != **name));
        let refused = self.controls.iter().find(|control| control.input == Input::Refused);
        let why = unasked.map(|name| format!("has no control named `{name}`, which is required")).or_else(|| {
            Some(format!("cannot take `{}`: files and passwords are refused", crate::excerpt(&refused?.name, 60)))
        })?;
        Some(format!("The form for `{}` {why}.", self.collection))
    }
}
