//! How a site is laid out in the state cache. Unpacking restores the sharing between versions and between stamps,
//! which a plain derive would lose and on which memory use and the cost of a diff depend.

use std::sync::Arc;

use ecow::EcoVec;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::ByteBuf;

use crate::{
    Actor, Document, DocumentId, DocumentKind, IdRanges, Node, NodeId, NodeKind, Property, Schedule, Seq, Site, Stamp,
    Text, Value, Versions,
    node::Removal,
    nodes::{NodeMap, Nodes},
    proposals::Proposed,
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
    changed: Seq,
    /// Unless the version before has the same.
    root: Option<PackedNode>,
    /// [`Differences`], packed in turn, unless there are none.
    rest: Option<ByteBuf>,
}

/// The nodes besides the root that the version before lacks, and those that only it has.
type Differences = (Vec<PackedNode>, Vec<NodeId>);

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
        let own = document.nodes().take_while(|_| differs).filter(|node| node.id != document.root && !is_shared(node));
        let gone = previous.into_iter().filter(|_| differs).flat_map(Document::nodes).map(Node::id);
        let rest: Differences =
            (own.map(|node| self.pack_node(node)).collect(), gone.filter(|id| document.node(*id).is_none()).collect());
        let has_rest = !rest.0.is_empty() || !rest.1.is_empty();
        PackedDocument {
            id: document.id,
            kind: document.kind,
            changed: self.name(&document.changed),
            root: (!is_shared(document.root())).then(|| self.pack_node(document.root())),
            rest: has_rest.then(|| postcard::to_stdvec(&rest).expect("nodes serialise").into()),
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

    fn unpack_document(
        self: &Arc<Self>,
        packed: PackedDocument,
        previous: Option<Arc<Document>>,
    ) -> Option<Arc<Document>> {
        let PackedDocument { id, kind, changed, root, rest } = packed;
        if root.is_none() && rest.is_none() && previous.as_ref()?.changed.seq == changed {
            return previous;
        }
        let root = match root {
            Some(root) => Arc::new(self.unpack_node(root)?),
            None => previous.as_ref().map(|previous| previous.nodes.root(previous.root).clone())?,
        };
        let (root_id, changed) = (root.id, self.get(changed)?);
        let nodes = if rest.is_none() && previous.is_none() {
            Nodes::Ready(NodeMap::unit(root_id, root))
        } else {
            let stamps = self.clone();
            Nodes::packed(root.clone(), move || {
                stamps.unpack_nodes(root, rest, previous).expect("the cache's checksum and layout were right")
            })
        };
        let (mentions, dynamic) = Default::default();
        Some(Arc::new(Document { id, kind, root: root_id, nodes, changed, mentions, dynamic }))
    }

    fn unpack_nodes(&self, root: Arc<Node>, rest: Option<ByteBuf>, previous: Option<Arc<Document>>) -> Option<NodeMap> {
        let (own, gone): Differences = rest.map_or(Ok(Default::default()), |rest| postcard::from_bytes(&rest)).ok()?;
        let mut nodes = previous.map(|previous| NodeMap::clone(&previous.nodes)).unwrap_or_default();
        for id in gone {
            nodes.remove(&id);
        }
        nodes.insert(root.id, root);
        for node in own {
            nodes.insert(node.id, Arc::new(self.unpack_node(node)?));
        }
        Some(nodes)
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
            let stamps = Arc::new(Stamps(packed.stamps.into_iter().map(|stamp| (stamp.seq, stamp)).collect()));
            let mut versions = Versions {
                contributors: packed.contributors,
                first_published: packed.first_published,
                schedule: packed.schedule,
                ..Versions::empty(&stamps.get(packed.changed)?)
            };
            let mut previous = None;
            for (slot, packed) in versions.slots.iter_mut().rev().zip(packed.slots) {
                let Some((document, written)) = packed else { continue };
                let document = stamps.unpack_document(document, previous)?;
                *slot = Some((document.clone(), stamps.get(written)?));
                previous = Some(document);
            }
            Some(versions)
        };
        unpack(PackedVersions::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("a packed document is damaged"))
    }
}

impl Site {
    /// Does now what each document from the state cache would otherwise do at its first use.
    pub fn unpack(&self) {
        for (_, versions) in self.documents() {
            versions.slots.iter().flatten().for_each(|(document, _)| _ = document.len());
        }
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
