//! The address of what a partial read leaves out: a run of siblings, perhaps from the middle of a text.
//!
//! A run is named by its two ends, so it means the same nodes whatever is added around it.

use std::{fmt, hash::BuildHasher, ops::Range, str::FromStr};

use rustc_hash::FxBuildHasher;

use super::bindings::Braces;
use crate::{Document, Node, NodeId, NodeKind, Refusal};

/// Attributes that reads add to an element. They are never stored.
pub mod attribute {
    pub const UID: &str = "uid";
    /// Makes a `<template>` stand for the part that its `uid` names.
    pub const ELIDED: &str = "elided";
    /// Starts a note about an element, such as `uid:hidden`.
    pub const NOTE_PREFIX: &str = "uid:";
    /// Lists the attributes that a read left out, or is `*`.
    pub const LEFT_OUT: &str = "uid:elided";
}

const PLACEHOLDER: (&str, &str) = ("<template uid=\"", "\" elided></template>");
const HEADING: (&str, &str) = ("<!--part ", "-->");

/// Written `first`, `first-last` or `first-last-bytes-fingerprint`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub first: NodeId,
    pub last: NodeId,
    pub cut: Option<Cut>,
}

/// A position in the source of the texts that open a run. It holds only while that source is unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cut {
    bytes: usize,
    fingerprint: u32,
}

impl Cut {
    pub fn new(source: &str, bytes: usize) -> Cut {
        Cut { bytes, fingerprint: FxBuildHasher.hash_one(source) as u32 }
    }
}

/// A part as it lies in a document now.
#[derive(Clone, Debug)]
pub struct Run<'a> {
    pub parent: &'a Node,
    /// Among the parent's children.
    pub range: Range<usize>,
    /// How many bytes of the opening texts' source come before the part.
    pub skipped: usize,
}

impl<'a> Run<'a> {
    pub fn children_of(parent: &'a Node) -> Run<'a> {
        Run { parent, range: 0..parent.children().len(), skipped: 0 }
    }

    pub fn ids(&self) -> &'a [NodeId] {
        &self.parent.children()[self.range.clone()]
    }
}

/// The text nodes that `siblings` starts with. A parser reads them as one.
pub fn opening_texts<'a>(document: &'a Document, siblings: &[NodeId]) -> Vec<&'a Node> {
    siblings.iter().map_while(|id| document.node(*id).filter(|node| node.kind() == NodeKind::Text)).collect()
}

impl Part {
    pub fn node(id: NodeId) -> Part {
        Part { first: id, last: id, cut: None }
    }

    pub fn of(siblings: &[NodeId]) -> Option<Part> {
        Some(Part { first: *siblings.first()?, last: *siblings.last()?, cut: None })
    }

    pub fn find(self, document: &Document) -> Result<Run<'_>, Refusal> {
        let locate = || {
            let parent = document.parent(document.node(self.first)?)?;
            let start = parent.children().iter().position(|id| *id == self.first)?;
            let length = 1 + parent.children()[start..].iter().position(|id| *id == self.last)?;
            let run = Run { parent, range: start..start + length, skipped: 0 };
            let Some(cut) = self.cut else { return Some(run) };
            let source = Braces::beneath(document, parent).spell_texts(opening_texts(document, run.ids()));
            let holds = Cut::new(&source, cut.bytes) == cut && source.is_char_boundary(cut.bytes);
            holds.then_some(Run { skipped: cut.bytes, ..run })
        };
        locate().ok_or_else(|| {
            Refusal::conflict(format!("The part `{self}` was moved, changed or deleted after it was read."))
                .hint("Nothing was saved. Read the document again.")
        })
    }

    /// What stands in a read for this part.
    pub fn placeholder(self) -> String {
        format!("{}{self}{}", PLACEHOLDER.0, PLACEHOLDER.1)
    }

    /// Takes a placeholder off the end of the text of a `<textarea>`, where a parser sees no elements.
    pub fn split_placeholder(text: &str) -> Option<(&str, Part)> {
        let (before, part) = text.strip_suffix(PLACEHOLDER.1)?.rsplit_once(PLACEHOLDER.0)?;
        Some((before, part.parse().ok()?))
    }

    /// Opens a read of only this part, so that writing it back to an ancestor replaces only this part.
    pub fn heading(self) -> String {
        format!("{}{self}{}", HEADING.0, HEADING.1)
    }

    pub fn is_heading(comment: &str) -> bool {
        comment.strip_prefix(HEADING.0.trim_start_matches("<!--")).is_some_and(|part| part.parse::<Part>().is_ok())
    }

    pub fn split_heading(html: &str) -> Option<(Part, &str)> {
        let (part, rest) = html.trim_start().strip_prefix(HEADING.0)?.split_once(HEADING.1)?;
        Some((part.parse().ok()?, rest))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cut {
            Some(Cut { bytes, fingerprint }) => write!(f, "{}-{}-{bytes}-{fingerprint:x}", self.first, self.last),
            None if self.first == self.last => self.first.fmt(f),
            None => write!(f, "{}-{}", self.first, self.last),
        }
    }
}

impl FromStr for Part {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Part, Refusal> {
        let read = || {
            let (first, last, cut) = match text.splitn(5, '-').collect::<Vec<_>>()[..] {
                [only] => (only, only, None),
                [first, last] => (first, last, None),
                [first, last, bytes, print] => {
                    let cut = Cut { bytes: bytes.parse().ok()?, fingerprint: u32::from_str_radix(print, 16).ok()? };
                    (first, last, Some(cut))
                }
                _ => return None,
            };
            Some(Part { first: first.parse().ok()?, last: last.parse().ok()?, cut })
        };
        read().ok_or_else(|| {
            Refusal::not_found(format!("`{}` is not the uid of a node or an elided part.", crate::excerpt(text, 60)))
                .hint("Copy a `uid` or `next` exactly as a read gave it.")
        })
    }
}
