//! Who last changed each node. The stamps are part of the state, so this reads no history.

use daybook_domain::{
    DocumentKind, Located, Node, NodeId, NodeKind, Refusal, Seq, Site, Stamp,
    access::{Access, Rights},
    check::may_read,
    wording,
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Rows, Who, read_cursor};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Blame {
    pub document_id: Option<String>,
    /// In place of documentId: this element and what is beneath it.
    pub node_id: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Authorship {
    pub nodes: Vec<LastChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LastChange {
    pub node_id: NodeId,
    pub what: String,
    /// A root has a row for each of its properties, such as an entry's fields.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    pub actor: Who,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub seq: Seq,
}

pub fn list(
    site: &Site,
    access: &Access,
    rights: &Rights,
    input: &Blame,
    budget: usize,
) -> Result<Authorship, Refusal> {
    let Located { document, node: top } = match (&input.node_id, &input.document_id) {
        (Some(id), _) => site.find_node(id)?,
        (None, Some(id)) => {
            site.find_draft(id, &DocumentKind::ALL).map(|document| Located { document, node: document.root() })?
        }
        (None, None) => return Err(Refusal::invalid("Give `documentId` or `nodeId`.")),
    };
    if !may_read(rights.capabilities, document) {
        return Err(Refusal::forbidden(format!("You may not read this {}.", document.kind())));
    }
    let row = |node: &Node, property, stamp: &Stamp| LastChange {
        node_id: node.id(),
        what: wording::subject(site, document, node),
        property,
        actor: Who::of(access, stamp.actor),
        at: stamp.at,
        seq: stamp.seq,
    };
    let of_root = top.properties().iter().filter(|_| top.kind() == NodeKind::Root);
    let of_root =
        of_root.filter_map(|p| Some(row(top, Some(wording::property(site, document, top, &p.key)?), &p.stamp)));
    // Text has no id that callers know, so its changes count as its element's.
    let of_nodes = document
        .subtree(top)
        .filter(|node| !matches!(node.kind(), NodeKind::Root | NodeKind::Text | NodeKind::Comment))
        .map(|node| {
            let texts = document.children(node).filter(|child| child.kind() == NodeKind::Text);
            row(
                node,
                None,
                texts.map(Node::last_change).fold(node.last_change(), |a, b| if b.seq > a.seq { b } else { a }),
            )
        });
    let skipped = read_cursor(input.cursor.as_deref())?.unwrap_or(0);
    let mut rows = Rows::new(budget, usize::MAX);
    let is_complete = of_root.chain(of_nodes).skip(skipped).all(|row| rows.try_push(row));
    Ok(Authorship { next: (!is_complete).then(|| (skipped + rows.rows.len()).to_string()), nodes: rows.rows })
}
