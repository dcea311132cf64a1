//! One version of a site, with a record of every look-up made in it, the fruitless ones included.

use std::sync::{Arc, Weak};

use daybook_domain::{Document, DocumentId, DocumentKind, Name, Site, Version, media::Media};

pub struct Sources<'a> {
    site: &'a Site,
    inputs: Inputs,
}

/// What some output was made from.
pub struct Inputs {
    version: Version,
    /// A weak pointer keeps its address from being reused, without keeping old content alive.
    answers: Vec<(Lookup, Option<Weak<Document>>)>,
    listings: Vec<(DocumentKind, Vec<Weak<Document>>)>,
}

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
    pub fn new(site: &'a Site, version: Version) -> Sources<'a> {
        Sources { site, inputs: Inputs { version, answers: Vec::new(), listings: Vec::new() } }
    }

    pub fn get(&mut self, id: DocumentId) -> Option<&'a Arc<Document>> {
        self.look_up(Lookup::Id(id))
    }

    pub fn named(&mut self, kind: DocumentKind, path: &str) -> Option<&'a Arc<Document>> {
        self.look_up(Lookup::Name(Name::new(kind, path)))
    }

    pub fn media(&mut self, id: DocumentId) -> Option<Media<'a>> {
        self.get(id).filter(|document| document.kind() == DocumentKind::Media).map(|document| Media(document))
    }

    /// For a kind of which a site has few.
    pub fn of_kind(&mut self, kind: DocumentKind) -> Vec<&'a Arc<Document>> {
        let all: Vec<_> = listing(self.site, self.inputs.version, kind).collect();
        self.inputs.listings.push((kind, all.iter().copied().map(Arc::downgrade).collect()));
        all
    }

    pub fn version(&self) -> Version {
        self.inputs.version
    }

    pub fn into_inputs(self) -> Inputs {
        self.inputs
    }

    fn look_up(&mut self, lookup: Lookup) -> Option<&'a Arc<Document>> {
        let document = lookup.answer(self.site, self.inputs.version);
        self.inputs.answers.push((lookup, document.map(Arc::downgrade)));
        document
    }
}

impl Inputs {
    /// Whether every look-up would find the very same in `site`, so that the output would be the same too.
    pub fn hold_in(&self, site: &Site) -> bool {
        let mut answers = self.answers.iter();
        let is_same_listing = |(kind, then): &(_, Vec<Weak<Document>>)| {
            listing(site, self.version, *kind).map(Arc::as_ptr).eq(then.iter().map(Weak::as_ptr))
        };
        self.listings.iter().all(is_same_listing)
            && answers.all(|(lookup, then)| {
                lookup.answer(site, self.version).map(Arc::as_ptr) == then.as_ref().map(Weak::as_ptr)
            })
    }
}

fn listing(site: &Site, version: Version, kind: DocumentKind) -> impl Iterator<Item = &Arc<Document>> {
    site.of_kind(version, kind).filter_map(move |document| site.versions(document.id())?.shared(version))
}
