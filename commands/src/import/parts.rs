//! Cuts an import into parts, each of which is one event and holds the writer only briefly.

use daybook_domain::{Document, DocumentId, DocumentKind, Refusal, Site, Version};

use super::{
    Import,
    plan::{Code, Item, Key, NoteKind, Release, URL_MARK},
    redirects, release,
    report::{Fate, Tally},
    writing::Draft,
};
use crate::{Decision, content::collections};

/// Of source text. The densest markup makes operations some forty times its size.
pub(super) const PART_BYTES: usize = 128 << 10;
/// What any step counts for, so that a part has at most 128.
const STEP_BYTES: usize = 1 << 10;

/// An index into one of the plan's lists.
#[derive(Clone, Copy, Debug)]
enum Step {
    Collection(usize),
    Write(List, usize),
    Redirect(usize),
    Release(List, usize),
    ReleaseRedirect(usize),
}

#[derive(Clone, Copy, Debug)]
enum List {
    Media,
    Stylesheets,
    Pages,
    Scripts,
    Entries,
    Menus,
}

#[derive(Clone, Debug, Default)]
pub struct Part {
    steps: Vec<Step>,
    pub(super) bytes: usize,
}

impl Part {
    pub(super) fn one_by_one(&self) -> impl Iterator<Item = Part> {
        self.steps.iter().map(|step| Part { steps: vec![*step], bytes: self.bytes })
    }
}

/// A part whose slow work is done.
pub struct Prepared(Vec<(Step, Option<Draft>)>);

impl Import {
    /// Drafts come first, so that nothing goes live until all of it is there.
    pub(super) fn parts(&self) -> Vec<Part> {
        let plan = &self.plan;
        let writes = |list, sizes: Vec<usize>| {
            sizes.into_iter().enumerate().map(move |(at, size)| (Step::Write(list, at), size))
        };
        let code_bytes = |code: &Code| if let Code::Own(code) = code { code.len() } else { 0 };
        let drafts = (0..plan.collections.len())
            .map(|at| (Step::Collection(at), 0))
            .chain(writes(List::Media, vec![0; plan.media.len()]))
            .chain(writes(List::Stylesheets, sizes(&plan.stylesheets, |sheet| sheet.css.len())))
            .chain(writes(List::Pages, sizes(&plan.pages, |page| page.html.len())))
            .chain(writes(
                List::Scripts,
                sizes(&plan.scripts, |script| code_bytes(&script.code) + 32 * script.pages.len()),
            ))
            .chain(writes(List::Entries, sizes(&plan.entries, |entry| entry.fields.values().map(source_bytes).sum())))
            .chain(writes(List::Menus, vec![0; plan.menus.len()]))
            .chain((0..plan.redirects.len()).map(|at| (Step::Redirect(at), 0)));
        let mut parts = cut(drafts);
        if self.options.publish {
            let lists = [
                (List::Media, plan.media.len()),
                (List::Stylesheets, plan.stylesheets.len()),
                (List::Scripts, plan.scripts.len()),
                (List::Pages, plan.pages.len()),
                (List::Entries, plan.entries.len()),
                (List::Menus, plan.menus.len()),
            ];
            let releases =
                lists.into_iter().flat_map(|(list, count)| (0..count).map(move |at| Step::Release(list, at)));
            parts.extend(cut(releases
                .chain((0..plan.redirects.len()).map(Step::ReleaseRedirect))
                .map(|step| (step, 0))));
        }
        parts
    }

    pub fn prepare(&self, part: &Part) -> Result<Prepared, Refusal> {
        let prepare = |step: &Step| match *step {
            Step::Write(list, at) => {
                Ok((*step, self.draft(list, at).map_err(|refusal| refusal.within(self.place(*step)))?))
            }
            _ => Ok((*step, None)),
        };
        part.steps.iter().map(prepare).collect::<Result<_, _>>().map(Prepared)
    }

    /// The command for one part. It judges each draft as it is now, so it overwrites no edit made meanwhile.
    pub fn decide(&self, decision: &mut Decision<'_>, prepared: &Prepared) -> Result<Tally, Refusal> {
        let mut tally = Tally::default();
        for (step, draft) in &prepared.0 {
            let place = self.place(*step);
            self.take(decision, *step, draft.as_ref(), &mut tally).map_err(|refusal| refusal.within(place))?;
            decision.take_warnings().iter().for_each(|warning| tally.warning(place, warning));
        }
        decision.conclude_as_merged(tally.summary());
        Ok(tally)
    }

    pub(super) fn first_place(&self, part: &Part) -> &str {
        part.steps.first().map_or("", |step| self.place(*step))
    }

    fn place(&self, step: Step) -> &str {
        match step {
            Step::Collection(at) => &self.plan.collections[at].slug,
            Step::Write(list, at) | Step::Release(list, at) => self.item(list, at).1,
            Step::Redirect(at) | Step::ReleaseRedirect(at) => &self.plan.redirects[at].from,
        }
    }

    fn item(&self, list: List, at: usize) -> (Key, &str) {
        fn head<T>(item: &Item<T>) -> (Key, &str) {
            (item.key, &item.place)
        }
        match list {
            List::Media => head(&self.plan.media[at]),
            List::Stylesheets => head(&self.plan.stylesheets[at]),
            List::Pages => head(&self.plan.pages[at]),
            List::Scripts => head(&self.plan.scripts[at]),
            List::Entries => head(&self.plan.entries[at]),
            List::Menus => head(&self.plan.menus[at]),
        }
    }

    fn draft(&self, list: List, at: usize) -> Result<Option<Draft>, Refusal> {
        let (plan, spots, (key, _)) = (&self.plan, &self.spots, self.item(list, at));
        let Some(spot) = spots.get(key) else { return Ok(None) };
        Ok(match list {
            List::Media => self.files.get(&key).map(|taken| {
                Draft::media(&plan.media[at].content, spot, taken.fingerprint.clone(), taken.stored.clone())
            }),
            List::Stylesheets => Some(Draft::stylesheet(&plan.stylesheets[at], spot, spots)?),
            List::Pages => Some(Draft::page(&plan.pages[at], spot, spots)?),
            List::Scripts => Some(Draft::script(&plan.scripts[at], spot, spots)),
            List::Entries => Some(Draft::entry(&plan.entries[at], spot, spots)),
            List::Menus => Some(Draft::menu(&plan.menus[at], spot, spots)),
        })
    }

    fn take(
        &self,
        decision: &mut Decision<'_>,
        step: Step,
        draft: Option<&Draft>,
        tally: &mut Tally,
    ) -> Result<(), Refusal> {
        let (place, actor) = (self.place(step), decision.rights().actor);
        let due = match step {
            Step::Collection(at) => return define(decision, &self.plan.collections[at], tally),
            Step::Write(..) => return draft.map_or(Ok(()), |draft| self.write(decision, draft, place, tally)),
            Step::Redirect(at) => return redirects::write(decision, &self.plan.redirects[at], &self.spots, tally),
            Step::Release(list, at) => self.due(decision.site(), list, at),
            Step::ReleaseRedirect(at) => {
                let (site, planned) = (decision.site(), &self.plan.redirects[at]);
                let target = planned.to.strip_prefix(URL_MARK).and_then(Key::parse).and_then(|key| self.spots.id(key));
                let leads_somewhere = target.is_none_or(|id| site.get(id, Version::Live).is_some());
                redirects::find(site, planned, &self.spots).filter(|_| leads_somewhere).map(|id| (id, Release::Publish))
            }
        };
        let is_edited = |draft: &Document| match step {
            Step::Release(List::Entries, at) if let Some(seen) = self.plan.entries[at].content.updates => {
                draft.changed().seq > seen.seq && draft.changed().actor != actor
            }
            _ => self.overwrite.is_edited(draft),
        };
        match due {
            Some((_, Release::Never)) | None => Ok(()),
            Some((id, when)) => release::release(decision, (id, place), when, is_edited, tally),
        }
    }

    fn write(&self, decision: &mut Decision<'_>, draft: &Draft, place: &str, tally: &mut Tally) -> Result<(), Refusal> {
        let fate = draft.fate(decision.site().draft(draft.id), self.overwrite);
        tally.count(draft.kind, fate);
        match fate {
            Fate::Unchanged => {}
            Fate::Kept => {
                let message = "It has changed in the source, but was also edited here. Import with `overwrite` to take \
                    the source's version.";
                tally.note(NoteKind::Kept, place, message);
            }
            Fate::Added | Fate::Updated => {
                draft.warnings.iter().for_each(|warning| tally.warning(place, warning));
                draft.write(decision)?;
            }
        }
        Ok(())
    }

    fn due(&self, site: &Site, list: List, at: usize) -> Option<(DocumentId, Release)> {
        let id = self.spots.id(self.item(list, at).0)?;
        let when = match list {
            List::Pages => self.plan.pages[at].content.release,
            List::Entries => self.plan.entries[at].content.release,
            // Other media goes live with what uses it, so a private post's stays private.
            List::Media if !self.plan.was_all_public && site.get(id, Version::Live).is_none() => Release::Never,
            _ => Release::Publish,
        };
        Some((id, when))
    }
}

pub(super) fn define(
    decision: &mut Decision<'_>,
    planned: &collections::SetCollection,
    tally: &mut Tally,
) -> Result<(), Refusal> {
    let before = decision.operations().len();
    let is_new = decision.site().named(Version::Draft, DocumentKind::Collection, planned.slug.trim()).is_none();
    collections::set(decision, planned.clone())?;
    let has_changed = decision.operations().len() > before;
    let fate = [(is_new, Fate::Added), (has_changed, Fate::Updated)].into_iter().find(|(holds, _)| *holds);
    tally.count(DocumentKind::Collection, fate.map_or(Fate::Unchanged, |(_, fate)| fate));
    // Its only warning is that the change is not live, which goes for all of an import.
    decision.take_warnings();
    Ok(())
}

fn sizes<T>(items: &[Item<T>], size: impl Fn(&T) -> usize) -> Vec<usize> {
    items.iter().map(|item| size(&item.content)).collect()
}

fn source_bytes(json: &serde_json::Value) -> usize {
    json.as_str().map_or_else(|| json.to_string().len(), str::len)
}

fn cut(steps: impl Iterator<Item = (Step, usize)>) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    for (step, bytes) in steps.map(|(step, bytes)| (step, bytes + STEP_BYTES)) {
        match parts.last_mut().filter(|part| part.bytes + bytes <= PART_BYTES) {
            Some(part) => {
                part.steps.push(step);
                part.bytes += bytes;
            }
            None => parts.push(Part { steps: vec![step], bytes }),
        }
    }
    parts
}
