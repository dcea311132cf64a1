//! Forms on the live site, and what they have been sent.
//!
//! The renderer only gives a form its `action`. All else starts from the page as it is cached: what the form asks is
//! read from it, and the page with errors or with thanks is that page rewritten.

pub mod inbox;
mod reading;
mod replies;

use std::fmt;

use daybook_domain::{DocumentId, NodeId};

pub use reading::FormOnPage;

/// Starts the query of a form's `action`. Its key follows.
pub const POST_QUERY: &str = "_form=";
/// Starts the query of the page that thanks the sender.
pub const SENT_QUERY: &str = "_sent=";
/// The name of a field that people never see, and that robots fill in.
pub const HONEYPOT: &str = "_leave_empty";

/// Tells the forms of one page apart. One in a loop has its entry, so it is found again when the list has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FormKey {
    pub node: NodeId,
    pub entry: Option<DocumentId>,
    /// How many of the same came before it.
    pub repeat: usize,
}

impl FormKey {
    pub fn action(self, path: &str) -> String {
        format!("{path}?{POST_QUERY}{self}#{}", anchor(&self.to_string()))
    }

    fn entry_in(key: &str) -> Option<DocumentId> {
        key.split(['-', '.']).nth(1)?.parse().ok()
    }
}

impl fmt::Display for FormKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.node)?;
        self.entry.map_or(Ok(()), |entry| write!(f, "-{entry}"))?;
        if self.repeat > 0 { write!(f, ".{}", self.repeat) } else { Ok(()) }
    }
}

/// The id of the message that a reply puts into the form, so that the browser scrolls to it.
fn anchor(key: &str) -> String {
    format!("form-{key}")
}
