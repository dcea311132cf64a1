//! One version of a site as the public may see it, with a record of every look-up, the fruitless ones included.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    sync::{Arc, Weak},
};

use daybook_domain::{
    Document, DocumentId, DocumentKind, Name, Refusal, Site, SiteUrl, Version,
    content::{Collection, Entry},
    media::Media,
    settings::{self, Settings},
};
use parking_lot::Mutex;

use crate::entries::{Entries, Query, Scope};

pub struct Sources<'a> {
    site: &'a Site,
    shared: Arc<Shared>,
}

struct Shared {
    version: Version,
    entries: Entries,
    inputs: Mutex<Inputs>,
}

/// The same sources for a holder that cannot borrow, as the values in a binding cannot.
pub(super) struct Detached(Site, Arc<Shared>);

/// Whether something that was worked out from one site comes out the same in another.
type Recheck = Box<dyn Fn(&Site) -> bool + Send + Sync>;

/// What some output was made from.
pub struct Inputs {
    version: Version,
    /// A weak pointer keeps its address from being reused, without keeping old content alive.
    answers: BTreeMap<Lookup, Option<Weak<Document>>>,
    derived: Vec<Recheck>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Lookup {
    Id(DocumentId),
    Name(Name),
}

impl Lookup {
    fn answer<'a>(&self, site: &'a Site, version: Version) -> Option<&'a Arc<Document>> {
        let id = match self {
            Lookup::Id(id) => *id,
            Lookup::Name(name) => site.all_named(version, name.clone()).next()?,
        };
        site.versions(id)?.shared(version)
    }
}

impl<'a> Sources<'a> {
    pub fn new(site: &'a Site, version: Version, entries: &Entries) -> Sources<'a> {
        let shared = Shared { version, entries: entries.clone(), inputs: Inputs::none(version).into() };
        Sources { site, shared: Arc::new(shared) }
    }

    pub fn version(&self) -> Version {
        self.shared.version
    }

    pub fn get(&self, id: DocumentId) -> Option<&'a Arc<Document>> {
        self.look_up(Lookup::Id(id))
    }

    pub fn named(&self, kind: DocumentKind, path: &str) -> Option<&'a Arc<Document>> {
        self.look_up(Lookup::Name(Name::new(kind, path)))
    }

    /// The locale's own document of that slug, or else the one without a locale.
    pub fn localized(&self, kind: DocumentKind, locale: Option<&str>, slug: &str) -> Option<&'a Arc<Document>> {
        locale.and_then(|locale| self.named(kind, &format!("{locale}/{slug}"))).or_else(|| self.named(kind, slug))
    }

    pub fn media(&self, id: DocumentId) -> Option<Media<'a>> {
        self.get(id).filter(|document| document.kind() == DocumentKind::Media).map(|document| Media(document))
    }

    /// See [`Media::with_origin`].
    pub fn with_media_at<'t>(&self, url: &SiteUrl, text: &'t str) -> Cow<'t, str> {
        Media::with_origin(text, url, |id| self.media(id).is_some())
    }

    pub fn settings(&self) -> Settings<'a> {
        Settings::new(self.named(DocumentKind::Settings, settings::SLUG).map(Arc::as_ref))
    }

    /// For a kind of which a site has few.
    pub fn of_kind(&self, kind: DocumentKind) -> Vec<&'a Arc<Document>> {
        self.chosen(move |site, version| site.of_kind(version, kind).map(Document::id).collect())
    }

    /// The documents that `choose` picks.
    pub fn chosen(
        &self,
        choose: impl Fn(&Site, Version) -> Vec<DocumentId> + Send + Sync + 'static,
    ) -> Vec<&'a Arc<Document>> {
        self.derived(choose).into_iter().filter_map(|id| self.get(id)).collect()
    }

    /// A public collection.
    pub fn collection(&self, id: DocumentId) -> Option<Collection<'a>> {
        self.get(id).and_then(|_| self.scope().collection_by_id(id))
    }

    pub fn entry(&self, collection: &Collection<'_>, id: DocumentId) -> Option<Entry<'a>> {
        self.get(id);
        self.scope().entry(collection, id)
    }

    /// The entries that a query finds, and with `counts` how many match in all. A publication that leaves these as
    /// they are leaves the output valid, whatever else it does to the collection.
    pub fn query(
        &self,
        collection: DocumentId,
        query: Query,
        counts: bool,
    ) -> Result<(Vec<DocumentId>, usize), Refusal> {
        self.queried(move |scope, entries| {
            let Some(collection) = scope.collection_by_id(collection) else { return Ok(Default::default()) };
            let found = entries.query_up_to(usize::MAX, scope, &collection, &query)?;
            Ok((found.entries.iter().map(|entry| entry.id()).collect(), if counts { found.total } else { 0 }))
        })
    }

    /// Like [`Sources::derived`], with the query engine at hand.
    pub fn queried<T: Clone + PartialEq + Send + Sync + 'static>(
        &self,
        work_out: impl Fn(Scope<'_>, &Entries) -> T + Send + Sync + 'static,
    ) -> T {
        let entries = self.shared.entries.clone();
        self.derived(move |site, version| work_out(Scope::public(site, version), &entries))
    }

    /// Anything else that follows from the site. It is worked out again after each publication, so keep it quick.
    pub fn derived<T: Clone + PartialEq + Send + Sync + 'static>(
        &self,
        work_out: impl Fn(&Site, Version) -> T + Send + Sync + 'static,
    ) -> T {
        let version = self.version();
        let answer = work_out(self.site, version);
        let then = answer.clone();
        self.shared.inputs.lock().derived.push(Box::new(move |site| work_out(site, version) == then));
        answer
    }

    pub fn into_inputs(self) -> Inputs {
        std::mem::replace(&mut self.shared.inputs.lock(), Inputs::none(self.version()))
    }

    pub(super) fn detach(&self) -> Detached {
        Detached(self.site.clone(), self.shared.clone())
    }

    fn scope(&self) -> Scope<'a> {
        Scope::public(self.site, self.version())
    }

    fn look_up(&self, lookup: Lookup) -> Option<&'a Arc<Document>> {
        let document = lookup.answer(self.site, self.version());
        self.shared.inputs.lock().answers.entry(lookup).or_insert_with(|| document.map(Arc::downgrade));
        document
    }
}

impl Detached {
    pub fn sources(&self) -> Sources<'_> {
        Sources { site: &self.0, shared: self.1.clone() }
    }
}

impl Inputs {
    fn none(version: Version) -> Inputs {
        Inputs { version, answers: BTreeMap::new(), derived: Vec::new() }
    }

    /// Whether every look-up would find the very same in `site`, so that the output would be the same too.
    pub fn hold_in(&self, site: &Site) -> bool {
        let is_same = |(lookup, then): (&Lookup, &Option<Weak<Document>>)| {
            lookup.answer(site, self.version).map(Arc::as_ptr) == then.as_ref().map(Weak::as_ptr)
        };
        self.answers.iter().all(is_same) && self.derived.iter().all(|holds| holds(site))
    }

    /// Roughly the memory that they take.
    pub fn weight(&self) -> usize {
        self.answers.len() * 96 + self.derived.len() * 256
    }
}
