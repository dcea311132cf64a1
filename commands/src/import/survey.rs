//! Gives every item its id and its slug before anything is written, so that items can link to each other in any order.

use daybook_domain::{
    DocumentId, DocumentKind, Name, Refusal, Seq, Site, SiteUrl, Version,
    content::{Collection, address},
    limits,
    page::{self, HOME_SLUG, Page, StylesheetLink},
};
use rustc_hash::{FxHashMap, FxHashSet};
use ulid::Ulid;

use super::{
    links::{Spot, Spots},
    plan::{Entry, Item, Key, NoteKind, Plan},
    provenance::{self, Overwrite, Scope},
    report::Tally,
};

pub(super) struct Surveyed {
    pub spots: Spots,
    /// The newest event that imported one of these items.
    pub last_imported: Option<Seq>,
}

/// `site` already has the plan's collections.
pub(super) fn survey(
    site: &Site,
    plan: &mut Plan,
    overwrite: Overwrite,
    scope: Scope,
    tally: &mut Tally,
) -> Result<Surveyed, Refusal> {
    let mut keys = FxHashSet::default();
    drop_repeats(&mut plan.media, &mut keys, tally);
    drop_repeats(&mut plan.pages, &mut keys, tally);
    drop_repeats(&mut plan.entries, &mut keys, tally);
    drop_repeats(&mut plan.menus, &mut keys, tally);
    let all_known = provenance::imported(site, scope);
    keys.extend(plan.stylesheets.iter().map(|item| item.key).chain(plan.scripts.iter().map(|item| item.key)));
    let (known, strangers): (FxHashMap<_, _>, FxHashMap<_, _>) =
        all_known.into_iter().partition(|(key, _)| keys.contains(key));
    let last_imported = known.values().map(|(_, seq)| *seq).max();
    let ids = known.values().map(|(id, _)| *id).collect();
    let (spots, names, paths, numbers) = Default::default();
    let mut surveyor = Surveyor { site, overwrite, tally, known, ids, spots, names, paths, numbers };
    surveyor.spots.scope = scope;

    for item in &plan.media {
        let id = surveyor.known.get(&item.key).map_or_else(|| Ulid::generate().into(), |(id, _)| *id);
        surveyor.spots.set(item.key, Spot { id, slug: None, url: None });
    }
    plan.stylesheets.iter().for_each(|item| surveyor.place(item, DocumentKind::Stylesheet, &item.content.slug));
    plan.scripts.iter().for_each(|item| surveyor.place(item, DocumentKind::Script, &item.content.slug));
    plan.menus.iter().for_each(|item| surveyor.place(item, DocumentKind::Menu, &item.content.slug));
    plan.pages.iter().for_each(|item| surveyor.place(item, DocumentKind::Page, &item.content.slug));
    for same in plan.entries.chunk_by(|a, b| a.content.collection == b.content.collection) {
        let collection = Collection::find(site, Version::Draft, &same[0].content.collection)?;
        same.iter().for_each(|item| surveyor.place_entry(item, &collection));
    }
    for page in strangers.values().filter_map(|(id, _)| site.draft(*id)).filter(|draft| draft.kind().is_markup()) {
        let is_planned = |link| matches!(link, StylesheetLink::Document(id) if surveyor.ids.contains(&id));
        if !surveyor.ids.contains(&page.id()) && Page(page).own_stylesheets().into_iter().flatten().any(is_planned) {
            let message = "This page of an earlier import is not in the source, but uses a stylesheet that is. \
                It stays, and follows any change to that stylesheet.";
            surveyor.tally.note(NoteKind::Kept, page.slug(), message);
        }
    }
    Ok(Surveyed { spots: surveyor.spots, last_imported })
}

fn drop_repeats<T>(items: &mut Vec<Item<T>>, keys: &mut FxHashSet<Key>, tally: &mut Tally) {
    items.retain(|item| {
        let is_first = keys.insert(item.key);
        if !is_first {
            tally.note(NoteKind::Dropped, &item.place, "The source has this item twice. The first was taken.");
        }
        is_first
    });
}

struct Surveyor<'a> {
    site: &'a Site,
    overwrite: Overwrite,
    tally: &'a mut Tally,
    known: FxHashMap<Key, (DocumentId, Seq)>,
    /// The documents that an item has claimed.
    ids: FxHashSet<DocumentId>,
    spots: Spots,
    names: std::collections::BTreeSet<Name>,
    paths: FxHashSet<String>,
    /// The last number that each taken slug was given, so that a thousand "Untitled" take a thousand steps.
    numbers: FxHashMap<String, u64>,
}

/// The name and the address that a slug would give a document.
type Claim = (Name, Option<String>);

impl Surveyor<'_> {
    fn place<T>(&mut self, item: &Item<T>, kind: DocumentKind, wanted: &str) {
        let path = |slug: &str| format!("/{}", if slug == HOME_SLUG { "" } else { slug });
        let claim = |slug: &str| (Name::new(kind, slug), (kind == DocumentKind::Page).then(|| path(slug)));
        self.settle(item, Some(wanted), &claim);
    }

    fn place_entry(&mut self, item: &Item<Entry>, collection: &Collection<'_>) {
        if let Some(seen) = item.content.updates {
            self.ids.insert(seen.id);
            return self.spots.set(item.key, Spot { id: seen.id, slug: None, url: None });
        }
        let text = |name: &str| item.content.fields.get(name)?.as_str().map(str::trim).filter(|text| !text.is_empty());
        let from_title = || text(page::key::TITLE).filter(|_| !collection.holds_records()).map(page::slug_from_title);
        let given = item.content.slug.as_deref().or(text(page::key::SLUG)).filter(|slug| !slug.trim().is_empty());
        let wanted = given.map(|slug| slug.trim_matches('/').replace('/', "-")).or_else(from_title);
        let locale = text(page::key::LOCALE);
        let claim = |slug: &str| {
            (collection.entry_name(locale, slug), collection.route_base().map(|base| address::join(locale, base, slug)))
        };
        self.settle(item, wanted.as_deref(), &claim);
    }

    fn settle<T>(&mut self, item: &Item<T>, wanted: Option<&str>, claim: &dyn Fn(&str) -> Claim) {
        let site = self.site;
        let known = self.known.get(&item.key).and_then(|(id, _)| site.versions(*id)?.any());
        let usable = wanted.map(usable_slug);
        let replaced = || self.replaceable(&claim(usable.as_deref()?).0);
        let (id, slug) = match (known, known.is_none().then(replaced).flatten()) {
            (Some(known), _) => (known.id(), Some(known.slug().to_owned())),
            (None, Some(id)) => {
                let message =
                    "It takes the place of the draft that had its slug. Reverting the import brings that back.";
                self.tally.note(NoteKind::Changed, &item.place, message);
                (id, usable)
            }
            (None, None) => {
                let slug = usable.map(|usable| self.free_slug(usable, claim));
                if let Some(slug) = slug.as_ref().filter(|slug| wanted.map(page::normalize_slug).as_ref() != Some(slug))
                    && !matches!(claim(slug).0.kind, DocumentKind::Script | DocumentKind::Stylesheet)
                {
                    let message = "Its slug was taken, reserved or not usable, so it got another. Links follow it.";
                    self.tally.note(NoteKind::Changed, &format!("{} → {slug}", item.place), message);
                }
                (Ulid::generate().into(), slug)
            }
        };
        let (name, path) = slug.as_deref().map(claim).unzip();
        let path = path.flatten();
        let url = path.as_deref().map(|path| SiteUrl::encode(path).to_string());
        self.ids.insert(id);
        self.names.extend(name);
        self.paths.extend(path);
        self.spots.set(item.key, Spot { id, slug, url });
    }

    /// The draft of this name, if it may give way.
    fn replaceable(&self, name: &Name) -> Option<DocumentId> {
        let draft = self.site.draft(self.site.all_named(Version::Draft, name.clone()).next()?)?;
        let is_starter = self.overwrite.starter == Some(draft.changed().seq);
        // Other pages rely on these, and no visitor sees their slugs.
        let is_asset = matches!(draft.kind(), DocumentKind::Script | DocumentKind::Stylesheet);
        let is_asked = self.overwrite.edits_until.is_some() && self.overwrite.allows(draft);
        Some(draft.id()).filter(|id| !self.ids.contains(id) && !is_asset && (is_starter || is_asked))
    }

    fn free_slug(&mut self, usable: String, claim: &dyn Fn(&str) -> Claim) -> String {
        let is_reserved = |slug: &str| claim(slug).1.is_some_and(|path| page::is_reserved(&path));
        let stem = match usable.trim_start_matches('_') {
            _ if !is_reserved(&usable) => usable.clone(),
            bare if page::check_slug(bare).is_ok() && !is_reserved(bare) => bare.to_owned(),
            _ => format!("site-{usable}"),
        };
        // Templates name a menu, where `-` would subtract.
        let (mut slug, joint) = (stem.clone(), if claim(&stem).0.kind == DocumentKind::Menu { '_' } else { '-' });
        while self.is_taken(claim(&slug)) {
            let number = self.numbers.entry(stem.clone()).or_insert(1);
            *number += 1;
            slug = format!("{stem}{joint}{number}");
        }
        slug
    }

    fn is_taken(&self, (name, path): Claim) -> bool {
        let is_there = |version| {
            let at_path = path.iter().flat_map(|path| address::documents_at(self.site, version, path));
            self.site.all_named(version, name.clone()).chain(at_path).next().is_some()
        };
        self.names.contains(&name)
            || path.as_ref().is_some_and(|path| self.paths.contains(path))
            || Version::ALL.into_iter().any(is_there)
    }
}

/// Leaves room for a number.
fn usable_slug(wanted: &str) -> String {
    let segment = |segment: &str| match page::check_slug(segment) {
        Ok(()) => segment.to_owned(),
        Err(_) => page::slug_from_title(segment),
    };
    let slug = page::normalize_slug(wanted).split('/').map(segment).collect::<Vec<_>>().join("/");
    if slug.len() + 16 > limits::SLUG_BYTES { page::slug_from_title(&slug) } else { slug }
}
