//! Erasure: working out what each event's payload must become so that some text is nowhere in the log.
//!
//! A [`Search`] finds the properties that ever held the target; an [`Eraser`] then replaces
//! each one's whole history with [`Value::Erased`], since a splice or a half-typed value gives away as much as the
//! whole. Structure is never touched, so the rewritten log replays to the same trees.
//!
//! A document replays alone, so only those that can hold the target are replayed. No second site is built.

mod eraser;
mod needles;
mod search;

use crate::{DocumentId, NodeId, Text, UserId, Value, content, markup, page};

pub use eraser::Eraser;
pub use search::Search;

/// Shorter text occurs by accident all over a site.
pub const MIN_TEXT_CHARS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Everything that a document says or has said.
    Document(DocumentId),
    /// The properties with these keys, on any node of a document.
    Field { document: DocumentId, keys: Vec<Text> },
    /// A node and everything that has ever been written beneath it.
    Node { document: DocumentId, node: NodeId },
    /// A user's name and email address.
    User(UserId),
    /// A string, wherever it occurs, in any letter case.
    Text(String),
}

impl Target {
    fn document(&self) -> Option<DocumentId> {
        match self {
            Target::Document(document) | Target::Field { document, .. } | Target::Node { document, .. } => {
                Some(*document)
            }
            Target::User(_) | Target::Text(_) => None,
        }
    }
}

type Place = (NodeId, Text);

const ERASED_NAME: &str = "Erased user";

/// What holds a document together says nothing about anyone.
fn is_erasable(key: &str, value: &Value) -> bool {
    use {content::key::*, markup::key::*, page::key::*};
    !matches!(key, TAG | HIDDEN | LOCKED | LOCALE | COLLECTION | RECORDS | ROW_OF | AUTHOR | crate::shop::PART_KEY)
        && !matches!(value, Value::Erased)
}
