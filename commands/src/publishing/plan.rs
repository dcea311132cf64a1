//! Which documents a publication takes, and which changed ones it leaves.

use daybook_domain::{
    Actor, DocumentId, DocumentKind, Site, Status, Version, Versions, content::Collection, media, page::dependencies,
    script::Script,
};
use rustc_hash::FxHashSet;

const SCHEDULED: &str = "Scheduled. Name it to publish it at another time.";

#[derive(Default)]
pub(super) struct Plan {
    pub chosen: Vec<DocumentId>,
    is_chosen: FxHashSet<DocumentId>,
    /// Each with the reason.
    pub left: Vec<(DocumentId, &'static str)>,
}

impl Plan {
    pub fn choose(&mut self, id: DocumentId) {
        self.chosen.extend(self.is_chosen.insert(id).then_some(id));
    }

    pub fn choose_all(&mut self, site: &Site) {
        for (id, versions) in changed_site_documents(site) {
            if versions.status() == Status::Scheduled { self.left.push((id, SCHEDULED)) } else { self.choose(id) }
        }
    }

    pub fn choose_work_of(&mut self, site: &Site, actor: Actor) {
        for (id, versions) in changed_site_documents(site) {
            let draft_written = versions.written(Version::Draft).map(|stamp| stamp.seq);
            if versions.status() == Status::Scheduled {
                self.left.push((id, SCHEDULED));
            } else if versions.live().is_none() && versions.was_live() && draft_written < Some(versions.changed().seq) {
                self.left.push((id, "Taken offline and not edited since. Name it to publish it again."));
            } else if versions.contributors().contains(&actor) {
                self.choose(id);
            } else {
                self.left.push((id, "Changed by someone else."));
            }
        }
    }

    /// The publisher's own new scripts go live with the pages that load them. Other changed ones are listed.
    pub fn add_scripts(&mut self, site: &Site, publisher: Option<Actor>) {
        let is_markup = |id: &DocumentId| site.draft(*id).is_some_and(|draft| draft.kind().is_markup());
        let pages: Vec<DocumentId> = self.chosen.iter().copied().filter(is_markup).collect();
        let before = (self.chosen.len(), self.left.len());
        for (id, versions) in site.unpublished(DocumentKind::Script).filter_map(|id| Some((id, site.versions(id)?))) {
            if !versions.draft().is_some_and(|script| pages.iter().any(|page| Script(script).runs_on(*page))) {
                continue;
            }
            let is_new = versions.status() == Status::Draft && !versions.was_live();
            if is_new && publisher.is_some_and(|actor| versions.contributors() == [actor]) {
                self.choose(id);
            } else {
                self.left.push((id, "A script that these pages load. Name it to publish it."));
            }
        }
        if before != (self.chosen.len(), self.left.len()) {
            self.add_dependencies(site);
        }
    }

    /// What the chosen documents need joins them if it was never published. If it is live, other pages show it too,
    /// so its changes wait until someone chooses it.
    pub fn add_dependencies(&mut self, site: &Site) {
        let mut shared = Vec::new();
        let mut next = 0;
        while let Some(id) = self.chosen.get(next).copied() {
            next += 1;
            for needed in site.draft(id).map(|draft| dependencies(site, Version::Draft, draft)).unwrap_or_default() {
                match site.versions(needed) {
                    Some(versions) if versions.live().is_none() => self.choose(needed),
                    Some(versions) if versions.has_changes() && only_adds_fields(site, needed) => self.choose(needed),
                    Some(versions) if versions.has_changes() => {
                        shared.push((needed, "Shared and changed: pages use its live version until it is published."));
                    }
                    _ => {}
                }
            }
        }
        let mut seen = self.is_chosen.clone();
        self.left = shared.into_iter().chain(self.left.drain(..)).filter(|(id, _)| seen.insert(*id)).collect();
    }
}

/// An entry brings its collection's new fields along, since those change nothing that the public has already.
fn only_adds_fields(site: &Site, id: DocumentId) -> bool {
    let [draft, live] = [Version::Draft, Version::Live].map(|version| Collection::get(site, version, id));
    draft.zip(live).is_some_and(|(draft, live)| draft.only_extends(&live))
}

fn changed_site_documents(site: &Site) -> impl Iterator<Item = (DocumentId, &Versions)> {
    let kinds = DocumentKind::ALL.into_iter().filter(|kind| *kind != DocumentKind::Entry);
    let changed = kinds.flat_map(|kind| site.unpublished(kind)).filter_map(|id| Some((id, site.versions(id)?)));
    // An upload that never came must not hold up pages that do not use it.
    changed.filter(|(_, versions)| !versions.draft().is_some_and(media::lacks_file))
}
