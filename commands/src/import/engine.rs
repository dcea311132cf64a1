//! An import from its source to the parts that are left to commit, all of them checked on a fork of the site.

use daybook_domain::{
    Capabilities, Capability, Refusal, Seq, Site, SiteUrl, State, TreeOperation, access::Rights, limits,
};
use jiff::Timestamp;
use rustc_hash::FxHashMap;

use super::{
    Input, Options, Plan, Source,
    files::Taken,
    importer_for,
    links::Spots,
    parts::{self, PART_BYTES, Part},
    plan::Key,
    provenance::{Overwrite, Scope},
    report::Tally,
    survey::{Surveyed, survey},
};
use crate::{Decision, Memo, history::proposals::check_proposable};

pub struct Import {
    pub format: &'static str,
    /// The newest event that imported any of the same items.
    pub last_imported: Option<Seq>,
    pub(super) source: Source,
    pub(super) options: Options,
    pub(super) capabilities: Capabilities,
    pub(super) overwrite: Overwrite,
    pub(super) plan: Plan,
    pub(super) spots: Spots,
    pub(super) files: FxHashMap<Key, Taken>,
    /// What was noted before any part.
    pub(super) tally: Tally,
}

/// Who imports, and into what.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub state: &'a State,
    pub rights: Rights,
    pub now: Timestamp,
    pub url: &'a SiteUrl,
}

impl<'a> Destination<'a> {
    pub fn site(&self) -> Site {
        self.state.site_for(self.rights.actor)
    }

    fn decision(&self, site: Site, memo: &'a Memo) -> Decision<'a> {
        Decision::new(self.state, site, self.rights, self.now, self.url, memo)
    }
}

pub struct Rehearsed {
    /// All that needs no event.
    pub settled: Tally,
    /// The parts that change something, each with what it is expected to do.
    pub parts: Vec<(Part, Tally)>,
}

impl Import {
    pub fn read(
        source: Source,
        options: Options,
        overwrite: Overwrite,
        into: Destination<'_>,
    ) -> Result<Import, Refusal> {
        let (importer, site, capabilities) = (importer_for(&source)?, into.site(), into.rights.capabilities);
        let mut plan = (importer.plan)(Input {
            source: &source,
            options: &options,
            site: &site,
            held: capabilities,
            overwrite,
            now: into.now,
        })?;
        if !capabilities.has(Capability::SiteCodeEdit) {
            for script in std::mem::take(&mut plan.scripts) {
                plan.dropped(
                    script.place,
                    "This script was left out: adding one needs the capability `site.code.edit`.",
                );
            }
        }
        let (mut tally, memo) = (Tally::default(), Memo::default());
        tally.extend(std::mem::take(&mut plan.notes));
        // An entry's address depends on its collection.
        let mut fork = into.decision(site, &memo);
        plan.collections.iter().try_for_each(|planned| parts::define(&mut fork, planned, &mut Tally::default()))?;
        let Surveyed { mut spots, last_imported } =
            survey(fork.site(), &mut plan, overwrite, Scope::of(&options), &mut tally)?;
        plan.left_out.iter().for_each(|(key, url)| spots.give_up(*key, url));
        let (format, files) = (importer.name, FxHashMap::default());
        Ok(Import { format, last_imported, source, options, capabilities, overwrite, plan, spots, files, tally })
    }

    /// Takes every part through the check, as the writer will. `advance` gets how many are done, and of how many.
    pub fn rehearse(&self, into: Destination<'_>, advance: &dyn Fn(usize, usize)) -> Result<Rehearsed, Refusal> {
        let (mut site, parts) = (into.site(), self.parts());
        let mut rehearsed = Rehearsed { settled: self.tally.clone(), parts: Vec::new() };
        for (index, part) in parts.iter().enumerate() {
            advance(index, parts.len());
            let (after, operations, tally) =
                self.attempt(into, &site, part).map_err(|refusal| self.locate(into, &site, part).unwrap_or(refusal))?;
            site = after;
            if operations.is_empty() {
                rehearsed.settled.add(tally)
            } else {
                rehearsed.parts.push((part.clone(), tally))
            }
        }
        Ok(rehearsed)
    }

    fn attempt(
        &self,
        into: Destination<'_>,
        site: &Site,
        part: &Part,
    ) -> Result<(Site, Vec<TreeOperation>, Tally), Refusal> {
        let memo = Memo::default();
        let mut decision = into.decision(site.clone(), &memo);
        let tally = self.decide(&mut decision, &self.prepare(part)?)?;
        let (after, operations) = decision.into_parts().0.finish()?;
        if into.rights.proposes {
            check_proposable(site, &after, &operations)?;
        }
        if part.bytes > PART_BYTES
            && serde_json::to_vec(&operations).is_ok_and(|json| json.len() > limits::REQUEST_BYTES)
        {
            return Err(Refusal::too_large(format!(
                "It makes an event of more than {} MiB.",
                limits::REQUEST_BYTES >> 20
            )));
        }
        Ok((after, operations, tally))
    }

    /// The check looks at a whole part, so only taking its items one by one tells which one it refuses.
    fn locate(&self, into: Destination<'_>, site: &Site, part: &Part) -> Option<Refusal> {
        let mut site = site.clone();
        for single in part.one_by_one() {
            match self.attempt(into, &site, &single) {
                Ok((after, ..)) => site = after,
                Err(refusal) if refusal.message.starts_with(self.first_place(&single)) => return Some(refusal),
                Err(refusal) => return Some(refusal.within(self.first_place(&single))),
            }
        }
        None
    }
}
