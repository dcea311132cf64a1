//! The documents that one page is made of, each inside the outlet of the next.

use daybook_domain::{
    Document, DocumentKind,
    page::Page,
    template::{MAX_LAYERS, Target, Wrapper, directive::Loop},
};

use super::Sources;
use crate::routes::{Route, Subject, template_for};

#[derive(Clone, Debug)]
pub struct Layers<'a> {
    /// The page, or the template of an entry or a tag. Without one, Daybook's plain markup takes its place.
    pub content: Option<&'a Document>,
    /// From the inside out.
    pub around: Vec<&'a Document>,
}

impl<'a> Layers<'a> {
    pub fn of(sources: &Sources<'a>, route: &Route<'a>) -> Layers<'a> {
        let template = |target| template_for(sources, target, route.locale.as_deref());
        let content = match &route.subject {
            Subject::Document(document) => {
                document.collection().map_or(Some(*document), |id| template(Target::Entries(id)))
            }
            Subject::Tag(tagged) => template(Target::Tags(tagged.collection)),
            Subject::Missing | Subject::Supplied(_) => None,
        };
        let (wrapper, locale) = (content.map_or(Wrapper::Layout, Wrapper::of), route.locale.clone());
        let around = sources.chosen(move |site, version| {
            wrapper.layers(site, version, locale.as_deref()).take(MAX_LAYERS).map(Document::id).collect()
        });
        Layers { content, around: around.into_iter().map(|template| &**template).collect() }
    }

    /// From the inside out.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &'a Document> + Clone {
        self.content.into_iter().chain(self.around.iter().copied())
    }

    pub(super) fn templates(&self) -> impl Iterator<Item = &'a Document> + Clone {
        self.all().filter(|document| document.kind() == DocumentKind::Template)
    }

    /// The one loop that decides how many pages there are.
    pub(super) fn paginated(&self) -> Option<(&'a Document, Loop<'a>)> {
        self.all().find_map(|document| {
            let is_shown = |each: &Loop<'a>| {
                let mut line = std::iter::once(each.0.0).chain(document.ancestors(each.0.0));
                line.all(|node| !daybook_domain::markup::Element(node).is_hidden())
            };
            let mut paginated = document.dynamic_nodes().filter_map(Loop::of).filter(|each| each.paginates());
            Some((document, paginated.find(is_shown)?))
        })
    }

    pub fn may_paginate(&self, route: &Route<'_>) -> bool {
        self.paginated().is_some() || self.content.is_none() && matches!(route.subject, Subject::Tag(_))
    }

    /// Whose `robots` counts: the document's own, or else that of the nearest template.
    pub(super) fn ruling_robots(&self, document: Option<&'a Document>) -> Option<Page<'a>> {
        document.into_iter().chain(self.all()).map(Page).find(|page| page.robots().is_some())
    }

    pub fn forbids_indexing(&self, document: Option<&'a Document>) -> bool {
        self.ruling_robots(document).is_some_and(Page::forbids_indexing)
    }
}
