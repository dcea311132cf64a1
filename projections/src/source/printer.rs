//! Writes source until the budget is spent, then closes what is open with a placeholder at each level.
//!
//! The budget counts bytes of JSON. The first thing asked for is always begun, so reading on always advances.

use std::fmt::Write;

use daybook_domain::{
    Document, Node, NodeId, NodeKind,
    markup::{
        Element, Namespace,
        bindings::Braces,
        holds_only_text, key,
        part::{Cut, Part, Run, attribute, opening_texts},
    },
};
use rustc_hash::FxHashSet;

use super::outline;
use crate::{
    budget::{byte_cost, fitting_length, text_cost},
    html,
};

/// The longest placeholder, as JSON.
const PLACEHOLDER_BYTES: usize = 80;
const LEAST_BUDGET: usize = 1_000;
/// How long the list of attributes that were left out may be.
const LEFT_OUT_BYTES: usize = 200;

pub struct Printer<'a> {
    document: &'a Document,
    budget: usize,
    /// In an outline, the elements to show.
    outline: Option<FxHashSet<NodeId>>,
    html: String,
    /// The cost of `html`, and of closing everything that is open.
    spent: usize,
    shown: Vec<NodeId>,
    /// The first part that the budget left out.
    stopped_at: Option<Part>,
}

/// What holds for the children of one element.
#[derive(Clone, Copy)]
struct Place {
    expected: Namespace,
    braces: Braces,
    is_outline: bool,
    drops_newline: bool,
}

impl<'a> Printer<'a> {
    pub fn new(document: &'a Document, budget: usize, outline: bool) -> Printer<'a> {
        Printer {
            document,
            budget: budget.max(LEAST_BUDGET),
            outline: outline.then(|| outline::elements(document)),
            html: String::new(),
            spent: PLACEHOLDER_BYTES,
            shown: Vec::new(),
            stopped_at: None,
        }
    }

    pub fn finish(self) -> (String, Option<Part>, Vec<NodeId>) {
        (self.html, self.stopped_at, self.shown)
    }

    /// Whether a comment is too long to be shown in place.
    pub fn is_too_long(&self, comment: &str) -> bool {
        fitting(comment, self.budget / 2, byte_cost) < comment.len()
    }

    /// A whole page. The `<body>` itself is written only when it has attributes.
    pub fn print_body(&mut self) {
        let root = self.document.root();
        let has_attributes = Element(root).attributes().next().is_some();
        if has_attributes {
            self.open_tag(Element(root), Braces::Bind);
            self.spent += "</body>".len();
        } else {
            self.shown.push(root.id());
        }
        self.print_run(&Run::children_of(root), None);
        self.html.push_str(if has_attributes { "</body>" } else { "" });
    }

    pub fn print_run(&mut self, run: &Run<'_>, heading: Option<Part>) {
        self.write(|html| html.extend(heading.map(Part::heading)));
        let parent = Element(run.parent);
        let in_heading = || {
            self.document.ancestors(run.parent).chain([run.parent]).any(|node| outline::is_heading(Element(node).tag()))
        };
        let place = Place {
            expected: parent.namespace(self.document).inside(parent.tag()),
            braces: Braces::beneath(self.document, run.parent),
            is_outline: self.outline.is_some() && !in_heading(),
            drops_newline: false,
        };
        self.siblings(run.ids(), run.skipped, place, true);
    }

    fn write(&mut self, write: impl FnOnce(&mut String)) {
        let start = self.html.len();
        write(&mut self.html);
        self.spent += text_cost(&self.html[start..]);
    }

    /// Writes as many of `ids` as fit, and one placeholder for the rest.
    fn siblings(&mut self, mut ids: &[NodeId], mut skipped: usize, mut place: Place, mut must_begin: bool) {
        while let (Some(rest), Some(node)) = (Part::of(ids), ids.first().and_then(|id| self.document.node(*id))) {
            if self.stopped_at.is_some() {
                return self.html.push_str(&rest.placeholder());
            }
            let before = (self.html.len(), self.spent, self.shown.len());
            // What starts in the second half and does not fit is left whole for the next read.
            let may_split = must_begin || self.spent <= self.budget / 2;
            let count = match self.left_out_of_outline(ids, place) {
                0 if node.kind() == NodeKind::Text => match self.texts(ids, skipped, place, may_split) {
                    Ok(count) => count,
                    Err(cut) => return self.stop(Part { cut, ..rest }),
                },
                0 => self.node(node, place, must_begin),
                count => {
                    self.write(|html| html.extend(Part::of(&ids[..count]).map(Part::placeholder)));
                    count
                }
            };
            let is_split = self.stopped_at.is_some();
            let is_raw = || Element::of(node).is_some_and(|element| holds_only_text(element.tag(), place.expected));
            if !must_begin && (self.spent > self.budget || is_split && (!may_split || is_raw())) {
                self.html.truncate(before.0);
                self.shown.truncate(before.2);
                self.spent = before.1;
                return self.stop(rest);
            }
            (ids, skipped, must_begin, place.drops_newline) = (&ids[count..], 0, false, false);
        }
    }

    fn stop(&mut self, rest: Part) {
        self.html.push_str(&rest.placeholder());
        self.stopped_at = Some(rest);
    }

    /// How many of the first siblings an outline leaves out. White space alone is shorter than a placeholder.
    fn left_out_of_outline(&self, ids: &[NodeId], place: Place) -> usize {
        let Some(outline) = self.outline.as_ref().filter(|_| place.is_outline) else { return 0 };
        let plain = &ids[..ids.iter().take_while(|id| !outline.contains(id)).count()];
        let is_blank = |node: &Node| {
            node.kind() == NodeKind::Text && node.text(key::TEXT).is_none_or(|text| text.trim().is_empty())
        };
        if plain.iter().all(|id| self.document.node(*id).is_none_or(is_blank)) { 0 } else { plain.len() }
    }

    /// Writes the texts that `ids` starts with and counts them, or says where it stopped.
    fn texts(&mut self, ids: &[NodeId], skipped: usize, place: Place, may_split: bool) -> Result<usize, Option<Cut>> {
        let texts = opening_texts(self.document, ids);
        let source = place.braces.spell_texts(texts.iter().copied());
        let rest = &source[skipped..];
        let mut length = fitting(rest, self.budget.saturating_sub(self.spent + 2), escaped_cost);
        let is_whole = length == rest.len();
        if !is_whole {
            if !may_split {
                return Err(None);
            }
            length = rest[..length].rfind(' ').filter(|space| *space > length / 2).map_or(length, |space| space + 1);
        }
        self.write(|html| {
            html.push_str(if place.drops_newline && rest.starts_with('\n') { "\n" } else { "" });
            html::escape(&rest[..length], html);
        });
        if !is_whole {
            return Err(Some(Cut::new(&source, skipped + length)));
        }
        if skipped == 0 {
            self.shown.extend(texts.iter().map(|text| text.id()));
        }
        Ok(texts.len())
    }

    /// Writes one element or comment.
    fn node(&mut self, node: &'a Node, place: Place, must_begin: bool) -> usize {
        match (Element::of(node), node.text(key::TEXT).unwrap_or_default()) {
            (Some(element), _) => self.element(element, place, must_begin),
            (None, comment) if self.is_too_long(comment) => {
                self.write(|html| html.push_str(&Part::node(node.id()).placeholder()))
            }
            (None, comment) => {
                self.write(|html| html::write_comment(comment, html));
                self.shown.push(node.id());
            }
        }
        1
    }

    fn element(&mut self, element: Element<'a>, place: Place, must_begin: bool) {
        let (tag, children) = (element.tag(), element.0.children());
        let namespace = place.expected.of_tag(tag);
        self.open_tag(element, place.braces);
        let reserved = tag.len() + "</>".len() + if children.is_empty() { 0 } else { PLACEHOLDER_BYTES };
        self.spent += reserved;
        let is_raw = holds_only_text(tag, namespace);
        let inside = Place {
            expected: namespace.inside(tag),
            braces: place.braces.inside(tag),
            is_outline: place.is_outline && !is_raw && !outline::is_heading(tag),
            drops_newline: html::drops_first_newline(tag, namespace),
        };
        if must_begin || self.spent <= self.budget {
            self.siblings(children, 0, inside, must_begin && is_raw);
        }
        if self.stopped_at.is_none() && self.spent <= self.budget {
            self.spent -= reserved;
            self.write(|html| html::write_close_tag(tag, namespace, html));
        } else {
            html::write_close_tag(tag, namespace, &mut self.html);
        }
    }

    /// Attributes take at most half the budget. Those that do not fit are named in a note instead.
    fn open_tag(&mut self, element: Element<'_>, braces: Braces) {
        let mut room = self.budget / 2 - LEFT_OUT_BYTES;
        let mut left_out = Vec::new();
        self.write(|html| {
            _ = write!(html, "<{} {}=\"{}\"", element.tag(), attribute::UID, element.0.id());
            for (name, value) in element.attributes() {
                let (source, start) = (braces.in_attribute(name).spell(value), html.len());
                let remaining = (source.len() <= room).then(|| {
                    html::write_attribute(name, &source, html);
                    room.checked_sub(text_cost(&html[start..]))
                });
                match remaining.flatten() {
                    Some(remaining) => room = remaining,
                    None => {
                        html.truncate(start);
                        left_out.push(name);
                    }
                }
            }
            write_notes(element, &left_out, html);
            html.push('>');
        });
        if left_out.is_empty() {
            self.shown.push(element.0.id());
        }
    }
}

fn write_notes(element: Element<'_>, left_out: &[&str], html: &mut String) {
    if let Some(label) = element.label() {
        html::write_attribute(&[attribute::NOTE_PREFIX, key::LABEL].concat(), label, html);
    }
    for flag in [key::LOCKED, key::HIDDEN].into_iter().filter(|flag| element.0.flag(flag)) {
        html.extend([" ", attribute::NOTE_PREFIX, flag]);
    }
    if !left_out.is_empty() {
        let names = left_out.join(" ");
        html::write_attribute(attribute::LEFT_OUT, if names.len() > LEFT_OUT_BYTES { "*" } else { &names }, html);
    }
}

/// What one byte of text takes in a JSON string, once it is escaped as HTML.
fn escaped_cost(byte: u8) -> usize {
    match byte {
        b'<' | b'>' => "&lt;".len(),
        b'&' | b'\r' => "&amp;".len(),
        _ => byte_cost(byte),
    }
}

/// Never less than a character, so that reading gets on.
pub fn fitting(text: &str, room: usize, cost_of: fn(u8) -> usize) -> usize {
    fitting_length(text, room, cost_of).max(text.ceil_char_boundary(1))
}
