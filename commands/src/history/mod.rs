//! Taking changes back. History is never rewound: each of these commits one new event, which can be taken back too.
//!
//! All of them touch drafts only and leave records alone. Each does its slow part first, outside the writer.

pub mod erase;
pub mod proposals;
pub mod restore;
pub mod revert;
pub mod undo;

use std::sync::Arc;

use daybook_domain::{
    Document, DocumentId, DocumentKind, Refusal, Seq, Site, State, access::Rights, check::may_read, content::is_record,
    diff, is_prose, merge, unseen,
};
use daybook_store::Log;

use crate::Decision;

/// What the slow part of a command may look at.
#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub log: &'a Log,
    pub state: &'a State,
    /// The caller's site when the call began.
    pub site: &'a Site,
    pub rights: Rights,
}

impl Past<'_> {
    /// Whether going back in time must leave this document as it is.
    fn is_off_limits(&self, document: &Document) -> bool {
        is_record(self.site, document)
            || document.is_automatic_redirect()
            || !may_read(self.rights.capabilities, document)
    }
}

/// `None` is no draft.
type Draft = Option<Arc<Document>>;

/// merge(base, ours, theirs) with this site's idea of prose, or a refusal that says who changed `ours` after `since`.
pub(crate) fn merge_drafts(
    state: &State,
    site: &Site,
    [base, ours, theirs]: [Option<&Document>; 3],
    since: Seq,
) -> Result<Option<Document>, Refusal> {
    // A stylesheet comes into being with its first rule, so the rules of others do not hang on who made it.
    let emptied = match (base, theirs) {
        (Some(base), None) if base.kind() == DocumentKind::Stylesheet && ours.is_some_and(|ours| ours != base) => {
            Some(base.with_descendants(base.root().id(), &[])?)
        }
        _ => None,
    };
    let is_prose = |document: &Document, node: &_, key: &str| is_prose(site, document, node, key);
    merge(base, ours, theirs.or(emptied.as_ref()), &is_prose).map_err(|conflicts| {
        let changes = ours.map(|ours| unseen::behind_conflicts(&conflicts, base.unwrap_or(ours), ours, since));
        unseen::refuse(changes.unwrap_or_default(), None, state).err().unwrap_or_else(|| {
            let title = base.or(ours).map_or("", Document::title);
            Refusal::conflict(format!(
                "“{title}” was {} after event {since}.",
                if ours.is_some() { "changed" } else { "deleted" }
            ))
        })
    })
}

/// Makes the change from `base` to `target` in the current draft, keeping what others did meanwhile.
fn merge_in(decision: &mut Decision<'_>, id: DocumentId, base: &Draft, target: &Draft) -> Result<(), Refusal> {
    let site = decision.site().clone();
    let since = base.as_ref().map_or(Seq(0), |base| base.changed().seq);
    let merged = merge_drafts(decision.state(), &site, [base.as_deref(), site.draft(id), target.as_deref()], since)?;
    decision.apply_merged(diff(site.draft(id), merged.as_ref()))?;
    warn_if_still_live(decision, id);
    Ok(())
}

fn warn_if_still_live(decision: &mut Decision<'_>, id: DocumentId) {
    let versions = decision.site().versions(id).filter(|versions| versions.draft().is_none());
    if let Some(title) = versions.and_then(|versions| versions.live()).map(|live| live.title().to_owned()) {
        decision.warn(format!("“{title}” has no draft now, but stays online until that is published."));
    }
}
