//! Rules for the drafts of stylesheets.

use super::Edited;
use crate::{NodeKind, Refusal, limits, stylesheet::Css};

pub(super) fn check(edited: &Edited<'_>) -> Result<(), Refusal> {
    edited.check_depth(limits::CSS_DEPTH, "CSS", |node| Css::of(node).is_some_and(Css::has_block))?;
    for node in edited.written().into_iter().chain(edited.placed()).filter(|node| node.kind() != NodeKind::Root) {
        let parent = edited.draft.parent(node).and_then(Css::of);
        let fits = match Css::of(node) {
            Some(Css::Declaration { .. }) => parent.is_some_and(Css::has_block),
            Some(_) => parent.is_none_or(Css::has_block),
            None => false,
        };
        if !fits {
            return Err(Refusal::invalid(format!("A stylesheet cannot hold a node of kind {:?} there.", node.kind())));
        }
    }
    Ok(())
}
