//! The collection that takes a blog's posts, and the fields that it has to gain for them.

use daybook_domain::{
    DocumentKind, Refusal, Site, Version,
    check::reading_capability,
    content::{Collection, FieldType},
    excerpt,
    limits::TITLE_CHARS,
};
use jiff::Timestamp;
use serde_json::{Map, Value as Json};

use super::{Input, Plan, labels, provenance, table::Wanted};
use crate::content::collections::{FieldChange, SetCollection};

pub(super) struct Posts<'a> {
    existing: Option<Collection<'a>>,
    change: SetCollection,
}

/// What every post has.
#[derive(Default)]
pub(super) struct Post {
    pub title: String,
    pub excerpt: Option<String>,
    /// A [`super::plan::Key::id`].
    pub image: Option<String>,
    pub author: Option<String>,
    pub published_at: Option<Timestamp>,
    /// Each under the name of its field.
    pub terms: Vec<(String, Vec<String>)>,
}

impl<'a> Posts<'a> {
    /// A new collection gets this route, if no other has it.
    pub fn new(input: Input<'a>, slug: &str, route_base: Option<String>) -> Result<Posts<'a>, Refusal> {
        let existing = Collection::named(input.site, Version::Draft, slug);
        let mut change = SetCollection { slug: slug.to_owned(), ..SetCollection::default() };
        match &existing {
            Some(existing) => {
                input.held.require(reading_capability(existing.document), "Importing into this collection")?
            }
            None => {
                change.label = Some(labels::from_slug(slug));
                change.route_base = route_base.filter(|base| is_free(input.site, base));
            }
        }
        Ok(Posts { existing, change })
    }

    pub fn slug(&self) -> &str {
        &self.change.slug
    }

    pub fn route_base(&self) -> Option<&str> {
        self.existing.as_ref().map_or(self.change.route_base.as_deref(), Collection::route_base)
    }

    /// Where the pages of a field's tags are.
    pub fn route_base_of(&self, field: &str) -> Option<&str> {
        let added = || self.added(field)?.route_base.as_deref();
        self.existing.as_ref().and_then(|existing| existing.field(field)?.route_base()).or_else(added)
    }

    /// What the field of this name takes, if there is one.
    pub fn wanted(&self, name: &str) -> Option<Wanted> {
        let added = || self.added(name)?.kind.map(Wanted::plain);
        self.existing.as_ref().and_then(|existing| existing.field(name)).map(Wanted::of).or_else(added)
    }

    fn added(&self, name: &str) -> Option<&FieldChange> {
        self.change.fields.iter().find(|field| field.name == name)
    }

    /// Adds the field if it is missing, and yields its type.
    pub fn require(&mut self, name: &str, kind: FieldType, is_private: bool) -> FieldType {
        if let Some(wanted) = self.wanted(name) {
            return wanted.kind;
        }
        let folder = [("tags", "tag"), ("categories", "category")].into_iter().find(|(field, _)| *field == name);
        let route_base =
            self.route_base().zip(folder).map(|(base, (_, folder))| format!("{}/{folder}", base.trim_end_matches('/')));
        let (name, private) = (name.to_owned(), is_private.then_some(true));
        self.change.fields.push(FieldChange { name, kind: Some(kind), private, route_base, ..FieldChange::default() });
        kind
    }

    /// `body` gets the type of the field that takes it.
    pub fn fields(
        &mut self,
        post: Post,
        body: impl FnOnce(FieldType) -> String,
        place: &str,
        plan: &mut Plan,
    ) -> Map<String, Json> {
        use FieldType::*;
        self.require("title", Text, false);
        let body = body(self.require("body", Markdown, false));
        let title = excerpt(&post.title, TITLE_CHARS - 1);
        if title.len() != post.title.len() {
            plan.changed(place, format!("Its title was cut to {TITLE_CHARS} characters."));
        }
        let mut fields = Map::from_iter([("title".into(), title.into()), ("body".into(), body.into())]);
        let texts =
            [("excerpt", LongText, post.excerpt), ("featuredMedia", Media, post.image), ("author", Text, post.author)];
        let texts = texts
            .into_iter()
            .map(|(name, kind, text)| (name.to_owned(), kind, text.filter(|text| !text.is_empty()).into()));
        let terms = post
            .terms
            .into_iter()
            .map(|(name, terms)| (name, MultiSelect, Some(terms).filter(|terms| !terms.is_empty()).into()));
        for (name, kind, value) in texts.chain(terms) {
            let value: serde_json::Value = value;
            if value.is_null() {
                continue;
            }
            match self.require(&name, kind, false) {
                own if own == kind || matches!((own, kind), (Text | LongText | Markdown, Text | LongText)) => {
                    _ = fields.insert(name, value)
                }
                own => plan.dropped(
                    place,
                    format!("`{name}` was left out: here that field is of the type {own}, not {kind}."),
                ),
            }
        }
        fields.extend(post.published_at.map(|at| ("publishedAt".to_owned(), at.to_string().into())));
        fields
    }

    pub fn finish(self, plan: &mut Plan) {
        if !self.change.fields.is_empty() {
            plan.collections.push(self.change);
        }
    }
}

/// The slug for a planned page. It leaves the site's own list of a collection, such as `/blog`, where it is.
pub(super) fn beside_listing(site: &Site, slug: String, place: &str, plan: &mut Plan) -> String {
    if !is_listing(site, &slug) {
        return slug;
    }
    plan.changed(place, "The site lists entries at its address, so its slug ends in `-intro`.");
    slug + "-intro"
}

pub(super) fn is_listing(site: &Site, slug: &str) -> bool {
    let is_route =
        |collection: Collection<'_>| collection.route_base().and_then(|base| base.strip_prefix('/')) == Some(slug);
    let page = site.named(Version::Draft, DocumentKind::Page, slug);
    page.is_some_and(|page| provenance::key_of(page).is_none()) && Collection::all(site, Version::Draft).any(is_route)
}

fn is_free(site: &Site, base: &str) -> bool {
    !daybook_domain::page::is_reserved(base)
        && Collection::all(site, Version::Draft).all(|other| other.route_base() != Some(base))
}
