//! How a site is laid out in the state cache. Unpacking restores the sharing between versions and between stamps,
//! which a plain derive would lose and on which memory use and the cost of a diff depend.

use std::sync::Arc;

use ecow::EcoVec;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    Actor, Document, DocumentId, DocumentKind, IdRanges, Node, NodeId, NodeKind, Property, Schedule, Seq, Site, Stamp,
    Text, Value, Versions, node::Removal, proposals::Proposed,
};

/// Stamps are written once for each document and named by their seq.
#[derive(Serialize, Deserialize)]
struct PackedVersions {
    stamps: Vec<Stamp>,
    changed: Seq,
    contributors: EcoVec<Actor>,
    first_published: Option<jiff::Timestamp>,
    schedule: Option<Arc<Schedule>>,
    /// Live first, each version as its differences from the one before.
    slots: Vec<Option<(PackedDocument, Seq)>>,
}

#[derive(Serialize, Deserialize)]
struct PackedDocument {
    id: DocumentId,
    kind: DocumentKind,
    root: NodeId,
    changed: Seq,
    nodes: Vec<PackedNode>,
    removed: Vec<NodeId>,
}

#[derive(Serialize, Deserialize)]
struct PackedNode {
    id: NodeId,
    kind: NodeKind,
    parent: NodeId,
    properties: Vec<(Text, Value, Seq)>,
    children: EcoVec<NodeId>,
    placed: Seq,
    removals: Vec<(Option<Text>, Seq)>,
}

#[derive(Default)]
struct Stamps(FxHashMap<Seq, Stamp>);

impl Stamps {
    fn name(&mut self, stamp: &Stamp) -> Seq {
        self.0.entry(stamp.seq).or_insert_with(|| stamp.clone()).seq
    }

    fn get(&self, seq: Seq) -> Option<Stamp> {
        self.0.get(&seq).cloned()
    }

    fn pack_document(&mut self, document: &Document, previous: Option<&Document>) -> PackedDocument {
        let is_shared = |node: &Node| previous.and_then(|p| p.node(node.id)).is_some_and(|p| std::ptr::eq(p, node));
        let differs = previous.is_none_or(|previous| !previous.nodes.ptr_eq(&document.nodes));
        let gone = previous.into_iter().filter(|_| differs).flat_map(Document::nodes).map(Node::id);
        PackedDocument {
            id: document.id,
            kind: document.kind,
            root: document.root,
            changed: self.name(&document.changed),
            nodes: document
                .nodes()
                .take_while(|_| differs)
                .filter(|n| !is_shared(n))
                .map(|n| self.pack_node(n))
                .collect(),
            removed: gone.filter(|id| document.node(*id).is_none()).collect(),
        }
    }

    fn pack_node(&mut self, node: &Node) -> PackedNode {
        PackedNode {
            id: node.id,
            kind: node.kind,
            parent: node.parent,
            properties: node.properties.iter().map(|p| (p.key.clone(), p.value.clone(), self.name(&p.stamp))).collect(),
            children: node.children.clone(),
            placed: self.name(&node.placed),
            removals: node.removals().iter().map(|removal| (removal.key.clone(), self.name(&removal.stamp))).collect(),
        }
    }

    fn unpack_document(&self, packed: PackedDocument, previous: Option<&Arc<Document>>) -> Option<Arc<Document>> {
        let unchanged = packed.nodes.is_empty() && packed.removed.is_empty();
        if let Some(previous) = previous.filter(|previous| unchanged && previous.changed.seq == packed.changed) {
            return Some(previous.clone());
        }
        let mut nodes = previous.map(|previous| previous.nodes.clone()).unwrap_or_default();
        for id in packed.removed {
            nodes.remove(&id);
        }
        for node in packed.nodes {
            nodes.insert(node.id, Arc::new(self.unpack_node(node)?));
        }
        let (id, kind, root, changed) = (packed.id, packed.kind, packed.root, self.get(packed.changed)?);
        nodes.contains_key(&root).then(|| {
            Arc::new(Document {
                id,
                kind,
                root,
                nodes,
                changed,
                mentions: Default::default(),
                dynamic: Default::default(),
            })
        })
    }

    fn unpack_node(&self, node: PackedNode) -> Option<Node> {
        let mut properties = Vec::with_capacity(node.properties.len());
        for (key, value, seq) in node.properties {
            properties.push(Property { key, value, stamp: self.get(seq)? });
        }
        let removals = node.removals.into_iter().map(|(key, seq)| Some(Removal { key, stamp: self.get(seq)? }));
        let removals: Vec<Removal> = removals.collect::<Option<_>>()?;
        Some(Node {
            id: node.id,
            kind: node.kind,
            parent: node.parent,
            properties: properties.into(),
            children: node.children,
            placed: self.get(node.placed)?,
            removals: (!removals.is_empty()).then(|| Arc::new(removals)),
        })
    }
}

impl Serialize for Versions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut stamps = Stamps::default();
        let mut previous = None;
        let slots = self.slots.iter().rev().map(|slot| {
            let (document, written) = slot.as_ref()?;
            Some((stamps.pack_document(document, previous.replace(document.as_ref())), stamps.name(written)))
        });
        let (slots, changed) = (slots.collect(), stamps.name(&self.changed));
        let contributors = self.contributors.clone();
        PackedVersions {
            stamps: stamps.0.into_values().collect(),
            changed,
            contributors,
            first_published: self.first_published,
            schedule: self.schedule.clone(),
            slots,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Versions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let unpack = |packed: PackedVersions| {
            let stamps = Stamps(packed.stamps.into_iter().map(|stamp| (stamp.seq, stamp)).collect());
            let mut versions = Versions {
                contributors: packed.contributors,
                first_published: packed.first_published,
                schedule: packed.schedule,
                ..Versions::empty(&stamps.get(packed.changed)?)
            };
            let mut previous = None;
            for (slot, packed) in versions.slots.iter_mut().rev().zip(packed.slots) {
                let Some((document, written)) = packed else { continue };
                let document = stamps.unpack_document(document, previous.as_ref())?;
                *slot = Some((document.clone(), stamps.get(written)?));
                previous = Some(document);
            }
            Some(versions)
        };
        unpack(PackedVersions::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("a packed document is damaged"))
    }
}

impl Serialize for Site {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.owners, &self.deleted_media, &self.once_published, self.documents().collect::<Vec<_>>())
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Site {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (owners, deleted_media, once_published, documents) =
            <(IdRanges<DocumentId>, _, _, Vec<(DocumentId, Versions)>)>::deserialize(deserializer)?;
        let mut site = Site::default();
        (site.owners, site.deleted_media, site.once_published) = (owners, deleted_media, once_published);
        documents.into_iter().for_each(|(id, versions)| site.store(id, versions));
        Ok(site)
    }
}

/// A proposal's fork and draft are packed as a live version and a draft, which they resemble.
impl Serialize for Proposed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let slot = |document: &Option<Arc<Document>>| {
            document.clone().map(|document| (document.clone(), document.changed.clone()))
        };
        Versions { slots: [slot(&self.draft), None, slot(&self.fork)], ..Versions::empty(&Stamp::unsaved()) }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Proposed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let [draft, _, fork] =
            Versions::deserialize(deserializer)?.slots.map(|slot| slot.map(|(document, _)| document));
        Ok(Proposed { fork, draft })
    }
}
