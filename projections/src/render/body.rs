//! A page's body: its elements and text, with bindings filled in and escaped for where they stand.
//!
//! Elements are walked without recursion. Only directives recurse, and to a bounded depth.

use std::borrow::Cow;

use daybook_domain::{
    Document, DocumentId, Node, NodeId, NodeKind, Value as Stored, Version,
    markup::{Element, Namespace, holds_only_text, key, safety},
    media::{Address, Media},
    template::{
        directive::Directive,
        expression::{self, Piece},
    },
};
use minijinja::value::ValueKind;
use rustc_hash::FxHashMap;

use super::{
    Sources,
    bindings::{Evaluator, Variables},
    canvas::Canvas,
    images,
    scene::Scene,
    values::Markup,
};
use crate::html;

const MAX_PAGE_BYTES: usize = 64 << 20;

pub(super) struct Body<'r, 'a> {
    pub sources: &'r Sources<'a>,
    pub scene: &'r Scene<'r, 'a>,
    pub evaluator: Evaluator,
    pub canvas: Option<Canvas>,
    pub out: String,
    /// In the order of their first use.
    pub components: Vec<&'a Document>,
    pub needs_image_sizing: bool,
    /// Of directives inside each other.
    pub depth: usize,
    pub newline_dropped_at: Option<usize>,
    /// How often each form has been written, for each entry.
    pub forms: FxHashMap<(NodeId, Option<DocumentId>), usize>,
}

/// Whose nodes are being written, and what their bindings and outlets mean.
#[derive(Clone)]
pub(super) struct Place<'p, 'a> {
    pub document: &'a Document,
    pub variables: Variables,
    pub outlet: Outlet<'p, 'a>,
    /// In the editor: the node of the edited document that placed this component.
    pub instance: Option<NodeId>,
}

#[derive(Clone, Copy)]
pub(super) enum Outlet<'p, 'a> {
    Empty,
    /// The children of a component's instance, which belong where the instance is.
    Children(&'a Node, &'p Place<'p, 'a>),
    /// This many more templates, and then the content.
    Layers(usize),
}

/// The element that output goes into, whichever document it is from.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    tag: &'a str,
    pub namespace: Namespace,
    is_in_style: bool,
    is_in_text: bool,
}

impl<'a> Parent<'a> {
    pub const BODY: Parent<'static> =
        Parent { tag: "body", namespace: Namespace::Html, is_in_style: false, is_in_text: false };

    pub fn child(self, tag: &'a str) -> Parent<'a> {
        let namespace = self.namespace.inside(self.tag).of_tag(tag);
        let is_in_text = self.is_in_text || holds_only_text(tag, namespace);
        Parent { tag, namespace, is_in_style: self.is_in_style || tag == "style", is_in_text }
    }

    pub fn takes_markup(self) -> bool {
        !self.is_in_text && !self.is_in_style
    }
}

/// An element whose children are being written.
struct Open<'a> {
    node: &'a Node,
    rest: std::slice::Iter<'a, NodeId>,
    parent: Parent<'a>,
    /// The conditions and loops just before the next child showed nothing.
    wants_else: bool,
}

impl<'a> Body<'_, 'a> {
    pub fn is_too_large(&self) -> bool {
        self.evaluator.is_exhausted() || self.out.len() > MAX_PAGE_BYTES
    }

    pub fn children(&mut self, place: &Place<'_, 'a>, top: &'a Node, parent: Parent<'a>) {
        self.evaluator.spend(1);
        let mut open = vec![Open { node: top, rest: top.children().iter(), parent, wants_else: false }];
        while let Some(current) = open.last_mut().filter(|_| !self.is_too_large()) {
            let Some(node) = current.rest.next().and_then(|id| place.document.node(*id)) else {
                if let Some(closed) = open.pop().filter(|_| !open.is_empty()) {
                    if closed.parent.tag == "form" && self.is_posting_form(closed.node) {
                        self.honeypot();
                    }
                    html::write_close_tag(closed.parent.tag, closed.parent.namespace, &mut self.out);
                    self.leave(closed.node);
                }
                continue;
            };
            self.evaluator.spend(1);
            if node.kind() != NodeKind::Element {
                self.leaf(place, node, current.parent);
            } else if Element(node).is_hidden() {
                current.wants_else = matches!(Directive::of(node), Some(Directive::If(_) | Directive::Each(_)))
                    || current.wants_else && Directive::of(node).is_some();
            } else if let Some(directive) = Directive::of(node) {
                current.wants_else = self.directive(place, node, directive, current.parent, current.wants_else);
            } else {
                current.wants_else = false;
                if self.enter(place, node) && !self.stands_in(node, current.parent) {
                    let parent = self.open_tag(place, Element(node), current.parent);
                    open.push(Open { node, rest: node.children().iter(), parent, wants_else: false });
                }
            }
        }
    }

    fn leaf(&mut self, place: &Place<'_, 'a>, node: &Node, parent: Parent<'_>) {
        match (node.kind(), node.get(key::TEXT)) {
            (NodeKind::Comment, text) => {
                html::write_comment(text.and_then(Stored::as_str).unwrap_or_default(), &mut self.out);
            }
            (_, Some(Stored::Bound(source))) => expression::pieces(source).for_each(|piece| match piece {
                Piece::Text(text) => self.text(text),
                Piece::Binding(_) if parent.is_in_style || self.is_too_large() => {}
                Piece::Binding(binding) => self.binding(place, binding, parent),
            }),
            (_, text) => self.text(text.and_then(Stored::as_str).unwrap_or_default()),
        }
    }

    pub fn text(&mut self, text: &str) {
        if self.newline_dropped_at == Some(self.out.len()) && text.starts_with('\n') {
            self.out.push('\n');
        }
        html::escape(text, &mut self.out);
    }

    fn binding(&mut self, place: &Place<'_, 'a>, binding: &str, parent: Parent<'_>) {
        let value = self.evaluator.evaluate(binding, &place.variables);
        match value.downcast_object_ref::<Markup>().filter(|_| parent.takes_markup()) {
            Some(markup) => self.markup(&markup.html()),
            None if value.is_undefined() && self.shows_source(place, binding) => {
                self.text(&format!("{{{{ {binding} }}}}"))
            }
            None => {
                let text = self.evaluator.print(&value);
                self.text(&text);
            }
        }
    }

    /// HTML that has passed the safety rule. Its images get what the page's own get.
    pub fn markup(&mut self, clean: &str) {
        self.evaluator.spend(clean.len() as u64 / 64);
        let mut copied = 0;
        for tag in html::open_tags(clean).filter(|tag| tag.source.contains(daybook_domain::media::PATH_PREFIX)) {
            self.out.push_str(&clean[copied..tag.start]);
            let start = self.out.len();
            self.out.push_str(tag.source.trim_end_matches('>'));
            let written = |name: &str| tag.attributes().find(|(known, _)| *known == name).map(|(_, value)| value);
            self.finish_tag(start, tag.name(), written, clean.contains("<picture"));
            copied = tag.end();
        }
        self.out.push_str(&clean[copied..]);
    }

    fn open_tag(&mut self, place: &Place<'_, 'a>, element: Element<'a>, parent: Parent<'a>) -> Parent<'a> {
        let (start, tag) = (self.out.len(), element.tag());
        self.out.extend(["<", tag]);
        self.mark(place, element);
        if tag == "img" {
            let filled = |(name, value)| Some((name, self.attribute(tag, name, value, &place.variables)?));
            let attributes: Vec<(&str, Cow<'_, str>)> = element.attributes().filter_map(filled).collect();
            attributes.iter().for_each(|(name, value)| html::write_attribute(name, value, &mut self.out));
            let written = |name: &str| attributes.iter().find(|(known, _)| *known == name).map(|(_, value)| &**value);
            self.finish_tag(start, tag, written, parent.tag == "picture");
        } else if tag == "form" && self.is_posting_form(element.0) {
            self.form_attributes(place, element);
            self.finish_tag(start, tag, |_| None, false);
        } else {
            for (name, value) in element.attributes() {
                if let Some(value) = self.attribute(tag, name, value, &place.variables) {
                    html::write_attribute(name, &value, &mut self.out);
                }
            }
            self.finish_tag(start, tag, |_| None, false);
        }
        let inside = parent.child(tag);
        self.newline_dropped_at = html::drops_first_newline(tag, inside.namespace).then_some(self.out.len());
        inside
    }

    /// Ends the open tag that begins at `start`, with what its media adds.
    pub fn finish_tag<'v>(
        &mut self,
        start: usize,
        tag: &str,
        written: impl Fn(&str) -> Option<&'v str>,
        is_in_picture: bool,
    ) {
        let version = self.sources.version();
        let source = (tag == "img").then(|| Address::in_url(written("src")?)).flatten();
        if let Some(media) = source.and_then(|source| self.sources.media(source.id)) {
            let added = images::additions(media, version, written, is_in_picture);
            self.needs_image_sizing |= added.is_sized;
            added.attributes.iter().for_each(|(name, value)| html::write_attribute(name, value, &mut self.out));
        }
        self.out.push('>');
        if let Cow::Owned(tag) = self.sources.with_media_at(&self.evaluator.world.url, &self.out[start..]) {
            self.out.replace_range(start.., &tag);
        }
        if version != Version::Live
            && let Cow::Owned(tag) = Media::with_draft_addresses(&self.out[start..], |id| self.sources.media(id))
        {
            self.out.replace_range(start.., &tag);
        }
    }

    /// An attribute's value. It is left out if it is one binding that is false or absent, or if it came out unsafe.
    pub fn attribute<'v>(
        &mut self,
        tag: &str,
        name: &str,
        value: &'v Stored,
        variables: &Variables,
    ) -> Option<Cow<'v, str>> {
        let Stored::Bound(source) = value else { return Some(value.as_str().unwrap_or_default().into()) };
        let filled = match expression::sole_binding(source).map(|binding| self.evaluator.evaluate(binding, variables)) {
            Some(value)
                if !value.is_true()
                    && matches!(value.kind(), ValueKind::Undefined | ValueKind::None | ValueKind::Bool) =>
            {
                return (name == "alt").then_some("".into());
            }
            Some(value) => self.evaluator.print(&value),
            None => self.evaluator.fill(source, variables),
        };
        // An author's <link> may hold a data URL. A binding's would be raw CSS.
        let fault = safety::attribute_fault(if tag == "link" { "a" } else { tag }, name, &filled);
        (fault.is_none() && !name.eq_ignore_ascii_case("style")).then_some(filled.into())
    }
}
