//! From a command to checked operations on the current state, overwriting nothing that its caller has not seen.

use daybook_domain::{
    Actor, Change, Code, DocumentId, Refusal, Seq, Site, SiteUrl, State, TreeOperation, Version,
    access::Rights,
    check::{Checked, touched_documents},
    diff,
    unseen::{self, Base},
};
use jiff::Timestamp;

use super::{BaseDrafts, Command, JsonObject};
use crate::{
    Decision,
    decision::Notes,
    history::{merge_drafts, proposals::check_proposable},
};

pub(super) struct Decided {
    pub result: JsonObject,
    pub site: Site,
    pub operations: Vec<TreeOperation>,
    pub notes: Notes,
    /// The operations are for the caller's proposal, not for the site.
    pub proposes: bool,
}

pub(super) enum Verdict {
    Decided(Box<Decided>),
    NeedsBase(Vec<DocumentId>),
}

/// The actor's rights, if it may make a call now.
pub fn admit(state: &State, actor: Actor, now: Timestamp) -> Result<Rights, Refusal> {
    let rights = state.access.rights(actor, now)?;
    if let Some(connector) = actor.connector().and_then(|id| state.access.connector(id)) {
        state.activity.check_rate(connector, now)?;
    }
    Ok(rights)
}

/// A command's outcome on one site, before the rules for the whole outcome have run.
struct Attempt {
    result: JsonObject,
    checked: Checked,
    notes: Notes,
}

struct Deciding<'a> {
    state: &'a State,
    /// What the command is to change.
    site: Site,
    rights: Rights,
    now: Timestamp,
    url: &'a SiteUrl,
    command: &'a Command,
}

pub(super) fn run(
    state: &State,
    rights: Rights,
    now: Timestamp,
    url: &SiteUrl,
    command: &Command,
    base_drafts: &BaseDrafts,
) -> Result<Verdict, Refusal> {
    let deciding = Deciding { state, site: state.site_for(rights.actor), rights, now, url, command };
    let on_current = deciding.attempt(deciding.site.clone());
    let attempt = match (command.base_seq, rights.actor) {
        (Some(base), _) if base > state.seq => {
            return Err(Refusal::invalid(format!("`baseSeq` is {base}, but the log ends at {}.", state.seq))
                .hint("Pass the `seq` of a result that you got from this site."));
        }
        // The log has no history of a proposal's drafts to merge from.
        (Some(base), _) if rights.proposes => deciding.without_overwriting(on_current?, Base::Seq(base))?,
        (Some(base), _) => {
            let stale = deciding.stale_drafts(&on_current, base);
            let unknown: Vec<_> =
                stale.iter().copied().filter(|id| base_drafts.iter().all(|(known, _)| known != id)).collect();
            if !unknown.is_empty() {
                return Ok(Verdict::NeedsBase(unknown));
            }
            let drafts = base_drafts.iter().filter(|(id, draft)| draft.is_some() && stale.contains(id));
            deciding.merged_from_base(on_current, base, drafts.cloned().collect())?
        }
        (None, actor @ Actor::Connector(_)) => {
            let run_base = state.activity.current_run(actor, command.call.run, now).map_or(state.seq, |run| run.base);
            let seen_until = command.call.via_plugin.map(|via| via.seen_until).unwrap_or_default();
            let base = Base::Reads { actor, run_base, seen_until, activity: &state.activity };
            deciding.without_overwriting(on_current?, base)?
        }
        (None, _) => on_current?,
    };
    let (site, operations) = attempt.checked.finish()?;
    if rights.proposes {
        check_proposable(&deciding.site, &site, &operations)?;
    }
    let (result, notes, proposes) = (attempt.result, attempt.notes, rights.proposes);
    Ok(Verdict::Decided(Box::new(Decided { result, site, operations, notes, proposes })))
}

impl Deciding<'_> {
    fn decision(&self, site: Site) -> Decision<'_> {
        Decision::new(self.state, site, self.rights, self.now, self.url, &self.command.memo)
            .based_on(self.command.base_seq)
    }

    fn attempt(&self, site: Site) -> Result<Attempt, Refusal> {
        let mut decision = self.decision(site);
        let result = (self.command.decide)(&mut decision)?;
        let (checked, notes) = decision.into_parts();
        Ok(Attempt { result, checked, notes })
    }

    fn without_overwriting(&self, attempt: Attempt, base: Base<'_>) -> Result<Attempt, Refusal> {
        let is_stated = |(index, _): &(usize, _)| !attempt.notes.merged.iter().any(|merged| merged.contains(index));
        let stated = attempt.checked.operations().iter().enumerate().filter(is_stated).map(|(_, operation)| operation);
        let mut changes = unseen::find(&self.site, stated, base);
        changes.extend(unseen::removed_children(&self.site, &attempt.notes.rewritten, base));
        unseen::refuse(changes, Some(base), self.state)?;
        Ok(attempt)
    }

    /// The drafts that changed after `base` and that the command edits, or in which it missed a node.
    fn stale_drafts(&self, on_current: &Result<Attempt, Refusal>, base: Seq) -> Vec<DocumentId> {
        let documents = match on_current {
            // Publishing is never merged: what goes live must be what the caller saw.
            Ok(attempt)
                if !attempt.notes.merged.is_empty() || !attempt.checked.operations().iter().all(is_draft_edit) =>
            {
                Vec::new()
            }
            Ok(attempt) => touched_documents(attempt.checked.operations()),
            Err(refusal) if refusal.code == Code::NotFound => {
                Vec::from_iter(refusal.details.get("documentId").and_then(|id| id.as_str()?.parse().ok()))
            }
            Err(_) => Vec::new(),
        };
        documents
            .into_iter()
            .filter(|id| self.site.draft(*id).is_some_and(|draft| draft.changed().seq > base))
            .collect()
    }

    /// merge(base, now, base + command), for each of the drafts as they were.
    fn merged_from_base(
        &self,
        on_current: Result<Attempt, Refusal>,
        base: Seq,
        drafts: BaseDrafts,
    ) -> Result<Attempt, Refusal> {
        let on_base = (!drafts.is_empty()).then(|| self.attempt(self.site.fork_with_drafts(drafts.iter().cloned())));
        // The command may name nodes that are newer than its base.
        let Some(Ok(mut on_base)) = on_base else { return self.without_overwriting(on_current?, Base::Seq(base)) };

        let is_fresh = |operation: &&TreeOperation| drafts.iter().all(|(id, _)| *id != operation.document);
        let mut operations: Vec<TreeOperation> =
            on_base.checked.operations().iter().filter(is_fresh).cloned().collect();
        let seen = Base::Seq(base);
        unseen::refuse(unseen::find(&self.site, &operations, seen), Some(seen), self.state)?;
        for (id, then) in &drafts {
            let (then, now) = (then.as_deref(), self.site.draft(*id));
            let merged = merge_drafts(self.state, &self.site, [then, now, on_base.checked.site().draft(*id)], base)?;
            operations.extend(diff(now, merged.as_ref()));
        }
        // Its reads were of the base, not of what is there now.
        on_base.notes.shown.clear();
        // The merged text counts as the connector's own, so nothing else would stop it from writing its old copy back.
        if self.rights.actor.connector().is_some() && merges_words(&self.site, &operations, seen) {
            let warning = "Your text was merged with someone else's edit of it. Read it before you write it again.";
            on_base.notes.warnings.push(warning.to_owned());
        }
        let mut decision = self.decision(self.site.clone());
        decision.apply_all(operations)?;
        Ok(Attempt { checked: decision.into_parts().0, ..on_base })
    }
}

fn merges_words(site: &Site, merged: &[TreeOperation], base: Base<'_>) -> bool {
    !unseen::find(site, merged.iter().filter(|operation| operation.change.property().is_some()), base).is_empty()
}

fn is_draft_edit(operation: &TreeOperation) -> bool {
    operation.change.version() == Version::Draft && !matches!(operation.change, Change::Copy { .. })
}
