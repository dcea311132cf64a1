//! What a page carries when it is drawn for editing, so that the editor can map it back to nodes.
//!
//! | Mark | On |
//! |---|---|
//! | `uid="NODE"` | Each element of the edited document, and `<body>` for its root |
//! | `uid:repeat` | Such an element in the second or a later round of a loop |
//! | `uid:bound="text href"` | Such an element with bindings: `text` for its own texts, and names of attributes |
//! | `uid:from="DOCUMENT"` | Each element of a template or component around or inside the edited document |
//! | `uid:instance="NODE"` | Those of a component, naming the edited document's `<template component>` |
//! | `uid:outlet="NODE"` | The box that stands for an outlet which nothing fills |
//! | `uid:kept` | An empty element that stands for one which the editor has already |
//! | `<!--uid:NODE-->…<!--/uid:NODE-->` | What the edited document's root and each of its directives came to |
//!
//! Elements with no mark come from a Markdown or HTML field. Nothing is wrapped, so CSS matches as it will live.

use std::{fmt::Write, ops::Range};

use daybook_domain::{
    Document, DocumentId, DocumentKind, Node, NodeId, Value,
    markup::{Element, key},
    template::{expression, vocabulary},
};
use rustc_hash::FxHashSet;

use super::body::{Body, Parent, Place};
use crate::html;

const EMPTY_OUTLET_STYLE: &str = "min-height:6rem;outline:1px dashed #8888;outline-offset:-1px";

pub(super) struct Canvas {
    pub edited: DocumentId,
    /// How many of the loops around the current node are past their first round.
    pub repeats: usize,
    /// The elements that the editor has already.
    pub kept: FxHashSet<NodeId>,
    pub focus: Option<Focus>,
}

/// The one node that is wanted. The edited document's other elements are not written.
pub(super) struct Focus {
    node: NodeId,
    ancestors: FxHashSet<NodeId>,
    opened_at: Option<usize>,
    /// Where each of its renderings is in the output.
    pub found: Vec<Range<usize>>,
}

impl Canvas {
    pub fn new(edited: &Document, focus: Option<&Node>) -> Canvas {
        let focus = focus.map(|node| {
            let ancestors = edited.ancestors(node).map(Node::id).collect();
            Focus { node: node.id(), ancestors, opened_at: None, found: Vec::new() }
        });
        Canvas { edited: edited.id(), repeats: 0, kept: FxHashSet::default(), focus }
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn is_edited(&self, place: &Place<'_, '_>) -> bool {
        self.canvas.as_ref().is_some_and(|canvas| canvas.edited == place.document.id())
    }

    /// Yields whether the element is wanted.
    pub(super) fn enter(&mut self, place: &Place<'_, '_>, node: &Node) -> bool {
        let is_edited = self.is_edited(place);
        let Some(focus) = self.canvas.as_mut().and_then(|canvas| canvas.focus.as_mut()) else { return true };
        if focus.node == node.id() {
            focus.opened_at = Some(self.out.len());
        }
        !is_edited || focus.opened_at.is_some() || focus.ancestors.contains(&node.id())
    }

    /// Yields whether the element is kept, and so was written as a stand-in.
    pub(super) fn stands_in(&mut self, node: &Node, parent: Parent<'_>) -> bool {
        let is_kept = self.canvas.as_ref().is_some_and(|canvas| canvas.kept.contains(&node.id()));
        if is_kept {
            let tag = Element(node).tag();
            _ = write!(self.out, "<{tag} uid=\"{}\" uid:kept>", node.id());
            html::write_close_tag(tag, parent.child(tag).namespace, &mut self.out);
        }
        is_kept
    }

    pub(super) fn leave(&mut self, node: &Node) {
        if let Some(focus) = self.canvas.as_mut().and_then(|canvas| canvas.focus.as_mut())
            && let Some(start) = focus.opened_at.take_if(|_| focus.node == node.id())
        {
            focus.found.push(start..self.out.len());
        }
    }

    pub(super) fn mark(&mut self, place: &Place<'_, '_>, element: Element<'_>) {
        let Some(canvas) = &self.canvas else { return };
        if canvas.edited != place.document.id() {
            _ = write!(self.out, " uid:from=\"{}\"", place.document.id());
            _ = place.instance.map(|instance| write!(self.out, " uid:instance=\"{instance}\""));
            return;
        }
        _ = write!(self.out, " uid=\"{}\"{}", element.0.id(), if canvas.repeats > 0 { " uid:repeat=\"\"" } else { "" });
        let is_bound = |value: &Value| matches!(value, Value::Bound(_));
        let has_bound_text = place.document.children(element.0).any(|child| child.get(key::TEXT).is_some_and(is_bound));
        let attributes = element.attributes().filter(|(_, value)| is_bound(value)).map(|(name, _)| name);
        let bound: Vec<&str> = has_bound_text.then_some("text").into_iter().chain(attributes).collect();
        if !bound.is_empty() {
            html::write_attribute("uid:bound", &bound.join(" "), &mut self.out);
        }
    }

    /// Marks where the output of a node that has no element of its own starts and ends.
    pub(super) fn fenced<T>(
        &mut self,
        place: &Place<'_, '_>,
        node: &Node,
        parent: Parent<'_>,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if !self.is_edited(place) {
            return write(self);
        }
        self.enter(place, node);
        let fence = |body: &mut Self, slash| {
            _ = parent.takes_markup().then(|| write!(body.out, "<!--{slash}uid:{}-->", node.id()));
        };
        fence(self, "");
        let outcome = write(self);
        fence(self, "/");
        self.leave(node);
        outcome
    }

    pub(super) fn repeating(&mut self, round: usize, write: impl FnOnce(&mut Self)) {
        let repeats = usize::from(round > 0);
        self.canvas.iter_mut().for_each(|canvas| canvas.repeats += repeats);
        write(self);
        self.canvas.iter_mut().for_each(|canvas| canvas.repeats -= repeats);
    }

    pub(super) fn mark_empty_outlet(&mut self, place: &Place<'_, '_>, outlet: &Node, parent: Parent<'_>) {
        if self.is_edited(place) && parent.takes_markup() {
            _ = write!(self.out, "<div uid:outlet=\"{}\" style=\"{EMPTY_OUTLET_STYLE}\"></div>", outlet.id());
        }
    }

    /// A template or component that has no sample for a binding shows the binding, or there would be nothing to click.
    pub(super) fn shows_source(&self, place: &Place<'_, '_>, binding: &str) -> bool {
        let variable = binding.split('.').next().filter(|_| expression::is_path(binding));
        self.is_edited(place)
            && place.document.kind() != DocumentKind::Page
            && variable.is_some_and(|name| name == vocabulary::PROPS || place.variables.get(name).is_none())
    }
}
