//! A site: every document in each of its versions, with the indexes that keep an edit's cost flat.
//!
//! A site is immutable and structurally shared. Cloning one is a fork, and costs a few pointer copies.

use std::sync::Arc;

use imbl::{OrdMap, OrdSet, ordmap::DiffItem};
use jiff::Timestamp;

use crate::{
    Document, DocumentId, DocumentKind, IdRange, IdRanges, NodeId, Stamp, Status, StructureError, Text, TreeOperation,
    Value, Version, Versions, page::key,
};

/// What a document is found by. No two documents of one version may share a name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub kind: DocumentKind,
    /// An entry's collection.
    pub scope: Option<DocumentId>,
    /// The slug, behind the locale of a translation.
    pub path: Text,
}

impl Name {
    pub fn new(kind: DocumentKind, path: &str) -> Name {
        Name { kind, scope: None, path: path.into() }
    }

    pub fn localized(kind: DocumentKind, locale: Option<&str>, slug: &str) -> Name {
        let path = locale.map_or_else(|| slug.into(), |locale| ecow::eco_format!("{locale}/{slug}"));
        Name { kind, scope: None, path }
    }

    pub fn of_entry(collection: DocumentId, locale: Option<&str>, slug: &str) -> Name {
        Name { scope: Some(collection), ..Name::localized(DocumentKind::Entry, locale, slug) }
    }

    pub fn of(document: &Document) -> Name {
        let root = document.root();
        let scope = root.get(key::COLLECTION).and_then(Value::as_reference);
        Name {
            scope,
            ..Name::localized(document.kind, root.text(key::LOCALE), root.text(key::SLUG).unwrap_or_default())
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Site {
    pub(crate) documents: OrdMap<DocumentId, Arc<Versions>>,
    /// The document of every node id ever used, removed nodes included.
    pub(crate) owners: IdRanges<DocumentId>,
    /// The first publication of each document that has been deleted since, for when it is brought back.
    pub(crate) once_published: OrdMap<DocumentId, Timestamp>,
    /// So that an address which names one is still known to be this site's.
    pub(crate) deleted_media: OrdSet<DocumentId>,
    names: [OrdSet<(Name, DocumentId)>; 3],
    /// Each source with its translations.
    translations: [OrdSet<(DocumentId, DocumentId)>; 3],
    unpublished: OrdSet<(DocumentKind, DocumentId)>,
    unpublished_counts: [usize; DocumentKind::ALL.len()],
}

impl Site {
    pub fn versions(&self, id: DocumentId) -> Option<&Versions> {
        self.documents.get(&id).map(Arc::as_ref)
    }

    pub fn get(&self, id: DocumentId, version: Version) -> Option<&Document> {
        self.versions(id)?.get(version)
    }

    /// The newest version that exists, for naming the document.
    pub fn any(&self, id: DocumentId) -> Option<&Document> {
        self.versions(id)?.any()
    }

    pub fn draft(&self, id: DocumentId) -> Option<&Document> {
        self.get(id, Version::Draft)
    }

    /// That of a draft, for a document that the site does not have.
    pub fn status(&self, id: DocumentId) -> Status {
        self.versions(id).map_or(Status::Draft, Versions::status)
    }

    /// Every document, in id order.
    pub fn documents(&self) -> impl Iterator<Item = (DocumentId, &Versions)> {
        self.documents.iter().map(|(id, versions)| (*id, versions.as_ref()))
    }

    /// The names of one version from `first` on, in order, with their documents.
    pub fn names_from(&self, version: Version, first: Name) -> impl Iterator<Item = &(Name, DocumentId)> {
        self.names[version as usize].range((first, DocumentId::default())..)
    }

    /// The names of one version before `end`, last first.
    pub fn names_before(&self, version: Version, end: Name) -> impl Iterator<Item = &(Name, DocumentId)> {
        self.names[version as usize].range(..(end, DocumentId::default())).rev()
    }

    /// The documents that have this name. The check allows at most one.
    pub fn all_named(&self, version: Version, name: Name) -> impl Iterator<Item = DocumentId> {
        self.names_from(version, name.clone()).take_while(move |(other, _)| *other == name).map(|(_, id)| *id)
    }

    pub fn named(&self, version: Version, kind: DocumentKind, path: &str) -> Option<&Document> {
        self.get(self.all_named(version, Name::new(kind, path)).next()?, version)
    }

    /// The documents of one kind, in the order of their names.
    pub fn of_kind(&self, version: Version, kind: DocumentKind) -> impl Iterator<Item = &Document> {
        let names = self.names_from(version, Name::new(kind, "")).take_while(move |(name, _)| name.kind == kind);
        names.filter_map(move |(_, id)| self.get(*id, version))
    }

    /// The documents that name `source` as what they translate.
    pub fn translations(&self, version: Version, source: DocumentId) -> impl Iterator<Item = DocumentId> {
        let from_source = self.translations[version as usize].range((source, DocumentId::default())..);
        from_source.take_while(move |(other, _)| *other == source).map(|(_, id)| *id)
    }

    /// The documents of one kind whose draft differs from what is live. Records are not waiting to be published.
    pub fn unpublished(&self, kind: DocumentKind) -> impl Iterator<Item = DocumentId> {
        let from_kind = self.unpublished.range((kind, DocumentId::default())..);
        from_kind.take_while(move |(other, _)| *other == kind).map(|(_, id)| *id)
    }

    pub fn unpublished_count(&self, kind: DocumentKind) -> usize {
        self.unpublished_counts[kind as usize]
    }

    /// Whether the two are clones of one site, which takes no comparison to tell.
    pub fn is_clone_of(&self, other: &Site) -> bool {
        self.documents.ptr_eq(&other.documents)
    }

    /// The documents that differ in `newer`. The cost is that of the differences.
    pub fn changes_to<'a>(&'a self, newer: &'a Site) -> impl Iterator<Item = DocumentId> {
        self.documents.diff(&newer.documents).map(|item| match item {
            DiffItem::Add(id, _) | DiffItem::Remove(id, _) | DiffItem::Update { new: (id, _), .. } => *id,
        })
    }

    /// The document that a node is, or once was, part of.
    pub fn owner(&self, node: NodeId) -> Option<DocumentId> {
        self.owners.get(node)
    }

    /// The lowest id that no node has ever had.
    pub fn next_node_id(&self) -> NodeId {
        self.owners.last_id().unwrap_or_default().next()
    }

    /// A fork in which some drafts are other ones, such as older ones or a proposal's. It is for reading and for
    /// deciding against; what it yields reaches the site only as operations.
    pub fn fork_with_drafts(&self, drafts: impl IntoIterator<Item = (DocumentId, Option<Arc<Document>>)>) -> Site {
        let mut fork = self.clone();
        for (id, draft) in drafts {
            let stamp = draft.as_ref().map_or_else(Stamp::unsaved, |draft| draft.changed.clone());
            let mut versions = fork.versions(id).cloned().unwrap_or_else(|| Versions::empty(&stamp));
            versions.write(Version::Draft, draft, &stamp);
            fork.store(id, versions);
        }
        fork
    }

    /// A fork in which some documents are as they once were. Like [`Site::fork_with_drafts`], it is only for reading.
    pub fn fork_with(&self, documents: impl IntoIterator<Item = (DocumentId, Option<Versions>)>) -> Site {
        let mut fork = self.clone();
        for (id, versions) in documents {
            fork.store(id, versions.unwrap_or_else(|| Versions::empty(&Stamp::unsaved())));
        }
        fork
    }

    /// Records that the operation's new ids belong to its document, for good.
    pub(crate) fn claim_ids(&mut self, operation: &TreeOperation) -> Result<(), StructureError> {
        let ranges = IdRange::covering(operation.change.new_ids(), |_, _| false);
        for range in &ranges {
            if let Some((taken, _)) = self.owners.overlapping(*range).find(|(_, owner)| *owner != operation.document) {
                return Err(StructureError::IdInUse(taken.0.max(range.0)));
            }
        }
        ranges.into_iter().for_each(|range| self.owners.set(range, operation.document));
        Ok(())
    }

    /// Replaces a document's versions and keeps the indexes in step.
    pub(crate) fn store(&mut self, id: DocumentId, versions: Versions) {
        let new = Arc::new(versions);
        let old = if new.any().is_some() { self.documents.insert(id, new.clone()) } else { self.documents.remove(&id) };
        match (old.as_deref().and_then(Versions::any).map(Document::kind), new.any().map(Document::kind)) {
            (Some(DocumentKind::Media), None) => _ = self.deleted_media.insert(id),
            (None, Some(DocumentKind::Media)) => _ = self.deleted_media.remove(&id),
            _ => {}
        }
        for version in Version::ALL {
            let (before, after) = (old.as_ref().and_then(|old| old.get(version)), new.get(version));
            if before.zip(after).is_some_and(|(before, after)| std::ptr::eq(before.root(), after.root())) {
                continue;
            }
            let [old_source, new_source] = [before, after].map(|document| document?.translation_of());
            if old_source != new_source {
                let translations = &mut self.translations[version as usize];
                old_source.map(|source| translations.remove(&(source, id)));
                new_source.map(|source| translations.insert((source, id)));
            }
            let (before, after) = (before.map(Name::of), after.map(Name::of));
            if before != after {
                let names = &mut self.names[version as usize];
                before.map(|name| names.remove(&(name, id)));
                after.map(|name| names.insert((name, id)));
            }
        }
        let pending = |versions: &Versions| {
            versions.any().filter(|any| versions.has_changes() && !any.holds_records()).map(Document::kind)
        };
        match (old.as_deref().and_then(pending), pending(&new)) {
            (None, Some(kind)) => {
                self.unpublished.insert((kind, id));
                self.unpublished_counts[kind as usize] += 1;
            }
            (Some(kind), None) => {
                self.unpublished.remove(&(kind, id));
                self.unpublished_counts[kind as usize] -= 1;
            }
            _ => {}
        }
    }
}
