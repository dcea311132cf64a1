//! Keeps the old site's addresses working, wherever the site has nothing else to say about them.

use daybook_domain::{
    DocumentId, DocumentKind, Refusal, Site, SiteUrl, Version, limits, page,
    redirect::{self, Redirect},
};

use super::{
    links::Spots,
    plan::{self, NoteKind},
    report::{Fate, Tally},
};
use crate::{
    Decision,
    redirects::{self, SetRedirect},
};

/// The redirect's path as it is stored, if it can have one.
fn stored_path(planned: &plan::Redirect) -> Result<String, &'static str> {
    let is_usable = |path: &String| {
        path.len() <= limits::SLUG_BYTES && !path.contains(|c: char| c.is_control() || matches!(c, '?' | '#' | '*'))
    };
    let numbered = redirect::numbered_address(&planned.from).filter(|from| from.len() <= limits::SLUG_BYTES);
    match redirect::local_path(&planned.from).filter(is_usable) {
        _ if planned.from.contains('?') && numbered.is_none() => {
            Err("No redirect was made: the only query that can have one is a number, as in /?p=123.")
        }
        None => Err("No redirect was made: this is not a path that can have one."),
        Some(path) if page::is_reserved(&path) => Err("No redirect was made: Daybook serves this address itself."),
        Some(path) => Ok(numbered.unwrap_or(path)),
    }
}

/// The site's draft redirect, if it says what the plan says.
pub(super) fn find(site: &Site, planned: &plan::Redirect, spots: &Spots) -> Option<DocumentId> {
    let found = Redirect::named(site, Version::Draft, &stored_path(planned).ok()?, false)?;
    (found.to() == Some(&target(planned, spots))).then(|| found.0.id())
}

fn target(planned: &plan::Redirect, spots: &Spots) -> String {
    super::links::embeddable(&spots.resolve(&planned.to))
}

pub(super) fn write(
    decision: &mut Decision<'_>,
    planned: &plan::Redirect,
    spots: &Spots,
    tally: &mut Tally,
) -> Result<(), Refusal> {
    let (site, to) = (decision.site(), target(planned, spots));
    let from = match stored_path(planned) {
        Ok(from) if to.is_empty() || redirect::local_path(&to).as_ref() == Some(&from) => return Ok(()),
        Ok(from) => from,
        Err(why) => {
            tally.note(NoteKind::Dropped, &planned.from, why);
            return Ok(());
        }
    };
    if find(site, planned, spots).is_some() {
        tally.count(DocumentKind::Redirect, Fate::Unchanged);
    } else if Redirect::named(site, Version::Draft, &from, false).is_some() {
        tally.count(DocumentKind::Redirect, Fate::Kept);
        tally.note(NoteKind::Kept, &planned.from, "The site already redirects this address somewhere else.");
    } else if redirect::occupant(site, Version::Draft, &from).is_some() {
        tally.note(NoteKind::Dropped, &planned.from, "No redirect was made: a page or an entry has this address.");
    } else if Redirect::named(site, Version::Live, &from, false).is_some() {
        return revive(decision, &from, &to, tally);
    } else {
        let from = if from.contains('?') { planned.from.clone() } else { SiteUrl::encode(&from).to_string() };
        redirects::set(decision, SetRedirect { from, to: Some(to), status: None, remove: None })?;
        tally.count(DocumentKind::Redirect, Fate::Added);
    }
    Ok(())
}

/// A deleted draft comes back as the same document, or it could never be published beside its live version.
fn revive(decision: &mut Decision<'_>, from: &str, to: &str, tally: &mut Tally) -> Result<(), Refusal> {
    let Some(live) = Redirect::named(decision.site(), Version::Live, from, false) else { return Ok(()) };
    let (id, mut properties) = (live.0.id(), live.0.root().to_new().properties);
    properties.set(redirect::key::TO, daybook_domain::Value::text(to));
    let root = decision.new_node_id();
    tally.count(DocumentKind::Redirect, Fate::Added);
    decision.apply(id, daybook_domain::Change::Create { kind: DocumentKind::Redirect, root, properties })
}
