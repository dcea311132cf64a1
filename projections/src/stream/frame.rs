//! One event as one reader may see it.

use std::sync::Arc;

use bytes::Bytes;
use daybook_domain::{
    Actor, Capabilities, Capability, Document, DocumentId, DocumentKind, Node, NodeChange, NodeId, NodeKind, Property,
    ProposalId, Seq, Status, Version, Versions,
    access::{Access, AccessChange},
    check::may_read,
    event::{Event, EventType},
    page::key,
    proposals::ProposalChange,
};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::history::Who;

/// A summary can name anything that its event touched, so only a reader of all of it gets the real one.
const PARTIAL_SUMMARY: &str = "Changed the site";
const SERIALISES: &str = "a frame has only string keys";

/// Already serialised, so cloning one for each subscriber copies a pointer.
#[derive(Clone, Debug)]
pub struct Frame {
    pub seq: Seq,
    pub actor: Actor,
    /// As in its event's envelope.
    pub hops: u8,
    /// What `documents` says, without the nodes.
    pub changes: Arc<[DocumentChange]>,
    message: Bytes,
    json_start: usize,
}

/// What happened to one version of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DocumentChange {
    pub id: DocumentId,
    pub kind: DocumentKind,
    /// An entry's collection.
    pub collection: Option<DocumentId>,
    pub is_record: bool,
    pub version: Version,
    pub change: VersionChange,
    /// False for an edit of other nodes only, which leaves the title and the slug as they were.
    pub reaches_root: bool,
}

impl Frame {
    /// `{seq, type, at, actor, summary, documents}`, on one line.
    pub fn json(&self) -> &[u8] {
        self.message[self.json_start..].trim_ascii_end()
    }

    /// The frame as a server-sent event whose id is its seq.
    pub fn into_server_sent_event(self) -> Bytes {
        self.message
    }

    pub(super) fn bytes(&self) -> usize {
        self.message.len()
    }
}

/// Takes an event's documents one at a time, so they need not all be in memory at once.
pub(super) struct FrameBuilder {
    capabilities: Capabilities,
    documents: Vec<Box<RawValue>>,
    changes: Vec<DocumentChange>,
    withheld_any: bool,
}

impl FrameBuilder {
    pub fn new(capabilities: Capabilities) -> FrameBuilder {
        FrameBuilder { capabilities, documents: Vec::new(), changes: Vec::new(), withheld_any: false }
    }

    /// Adds an entry for each version that differs between a document's two states.
    pub fn add(&mut self, before: Option<&Versions>, after: Option<&Versions>) {
        self.add_versions(before, after, &Version::ALL, VersionChange::Created);
    }

    /// An erasure changes what a draft always was, so subscribers get it again whole. Nothing was created or published.
    pub fn add_erased(&mut self, after: Option<&Versions>) {
        self.add_versions(None, after, &[Version::Draft], VersionChange::Erased);
    }

    fn add_versions(
        &mut self,
        before: Option<&Versions>,
        after: Option<&Versions>,
        versions: &[Version],
        new_draft: VersionChange,
    ) {
        let mut named = [after, before].into_iter().filter_map(|versions| versions?.any()).peekable();
        let Some(&document) = named.peek() else { return };
        if !named.all(|document| may_read(self.capabilities, document)) {
            self.withheld_any = true;
            return;
        }
        let root = document.root();
        for &version in versions {
            let [old, new] = [before, after].map(|versions| versions?.get(version));
            let change = match (old, new) {
                _ if old.map(std::ptr::from_ref) == new.map(std::ptr::from_ref) => continue,
                (_, None) => VersionChange::Dropped,
                _ if version != Version::Draft => VersionChange::Copied,
                (None, _) => new_draft,
                _ => VersionChange::Edited,
            };
            let (id, kind, status) = (document.id(), document.kind(), after.map(Versions::status));
            let (collection, is_record) = (document.collection(), document.holds_records());
            let (nodes, removed) = if version == Version::Draft { changed_nodes(old, new) } else { Default::default() };
            let reaches_root = change != VersionChange::Edited || nodes.iter().any(|node| node.parent.is_none());
            self.changes.push(DocumentChange { id, kind, collection, is_record, version, change, reaches_root });
            let entry = DocumentEntry {
                id,
                kind,
                untrusted: is_record && kind == DocumentKind::Entry,
                title: root.text(key::TITLE).or_else(|| root.text(key::SLUG)).unwrap_or_default(),
                status,
                version,
                change,
                nodes,
                removed,
            };
            self.documents.push(to_raw_value(&entry).expect(SERIALISES));
        }
    }

    /// `None` when the reader may see nothing of the event.
    pub fn finish(self, Event { envelope, payload }: &Event, access: &Access) -> Option<Frame> {
        let manages = match payload.access.first() {
            Some(AccessChange::Integrations(_)) => Capability::IntegrationsManage,
            _ if envelope.kind.is_about_connectors() => Capability::AiProvidersManage,
            _ => Capability::UsersManage,
        };
        // Comings and goings are for the audit.
        let changes_access =
            !payload.access.is_empty() && !matches!(envelope.kind, EventType::SignedIn | EventType::SignedOut);
        let sees_access = self.capabilities.has(manages) || self.capabilities.has(Capability::AuditRead);
        // These change no document, but whoever reviews or restores has a list to refresh.
        let sees_history =
            self.capabilities.has(Capability::SiteRead) && self.capabilities.has(Capability::ContentRead);
        let proposal_id = payload.proposals.first().map(ProposalChange::id).filter(|_| sees_history);
        let is_bookkeeping = sees_history && (proposal_id.is_some() || !payload.snapshots.is_empty());
        if self.documents.is_empty() && !(changes_access && sees_access) && !is_bookkeeping {
            return None;
        }
        let sees_all = !self.withheld_any && (sees_access || !changes_access);
        let (seq, actor) = (envelope.seq, envelope.actor());
        let body = FrameBody {
            seq,
            kind: envelope.kind,
            at: envelope.at,
            actor: Who::of(access, actor),
            summary: if sees_all { &payload.summary } else { PARTIAL_SUMMARY },
            proposal_id,
            documents: &self.documents,
        };
        let mut message = format!("id: {seq}\ndata: ").into_bytes();
        let json_start = message.len();
        serde_json::to_writer(&mut message, &body).expect(SERIALISES);
        message.extend_from_slice(b"\n\n");
        Some(Frame {
            seq,
            actor,
            hops: envelope.hops,
            changes: self.changes.into(),
            message: message.into_boxed_slice().into(),
            json_start,
        })
    }
}

fn changed_nodes<'a>(old: Option<&'a Document>, new: Option<&'a Document>) -> (Vec<NodeEntry<'a>>, Vec<NodeId>) {
    let (mut nodes, mut removed) = (Vec::new(), Vec::new());
    match old.zip(new) {
        Some((old, new)) => old.changes_to(new).for_each(|change| match change {
            NodeChange::Added(node) | NodeChange::Updated { new: node, .. } => nodes.push(NodeEntry::new(node)),
            NodeChange::Removed(node) => removed.push(node.id()),
        }),
        None => {
            nodes.extend(new.into_iter().flat_map(Document::nodes).map(NodeEntry::new));
            removed.extend(old.into_iter().flat_map(Document::nodes).map(Node::id));
        }
    }
    (nodes, removed)
}

#[derive(Serialize)]
struct FrameBody<'a> {
    seq: Seq,
    #[serde(rename = "type")]
    kind: EventType,
    at: jiff::Timestamp,
    actor: Who,
    summary: &'a str,
    #[serde(rename = "proposalId", skip_serializing_if = "Option::is_none")]
    proposal_id: Option<ProposalId>,
    documents: &'a [Box<RawValue>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum VersionChange {
    Created,
    Edited,
    Erased,
    /// Published or scheduled. The nodes are not sent again.
    Copied,
    Dropped,
}

#[derive(Serialize)]
struct DocumentEntry<'a> {
    id: DocumentId,
    kind: DocumentKind,
    /// A record, whose text a stranger may have written.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    untrusted: bool,
    title: &'a str,
    /// `None` once no version is left.
    status: Option<Status>,
    version: Version,
    change: VersionChange,
    nodes: Vec<NodeEntry<'a>>,
    removed: Vec<NodeId>,
}

#[derive(Serialize)]
struct NodeEntry<'a> {
    id: NodeId,
    kind: NodeKind,
    parent: Option<NodeId>,
    #[serde(serialize_with = "as_object")]
    properties: &'a [Property],
    children: &'a [NodeId],
}

impl<'a> NodeEntry<'a> {
    fn new(node: &'a Node) -> NodeEntry<'a> {
        let (properties, children) = (node.properties(), node.children());
        NodeEntry { id: node.id(), kind: node.kind(), parent: node.parent(), properties, children }
    }
}

fn as_object<S: Serializer>(properties: &[Property], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(properties.iter().map(|property| (&property.key, &property.value)))
}
