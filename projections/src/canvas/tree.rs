//! A whole draft, for a reader that then follows the stream.

use daybook_domain::{DocumentId, DocumentKind, Node, NodeId, NodeKind, Refusal, Site, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadTree {
    /// A page, template, component or stylesheet.
    pub document_id: String,
    /// As this proposal would leave it.
    pub proposal_id: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tree {
    pub id: DocumentId,
    pub kind: DocumentKind,
    pub status: Status,
    pub root_node_id: NodeId,
    pub nodes: Vec<TreeNode>,
}

/// A node as the stream's frames carry it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TreeNode {
    pub id: NodeId,
    pub kind: NodeKind,
    pub parent: Option<NodeId>,
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub properties: daybook_domain::Properties,
    pub children: Vec<NodeId>,
}

impl TreeNode {
    fn of(node: &Node) -> TreeNode {
        let (properties, children) = (node.to_new().properties, node.children().to_vec());
        TreeNode { id: node.id(), kind: node.kind(), parent: node.parent(), properties, children }
    }
}

pub fn tree(site: &Site, input: &ReadTree) -> Result<Tree, Refusal> {
    let kinds = [DocumentKind::Page, DocumentKind::Template, DocumentKind::Component, DocumentKind::Stylesheet];
    let document = site.find_draft(&input.document_id, &kinds)?;
    Ok(Tree {
        id: document.id(),
        kind: document.kind(),
        status: site.status(document.id()),
        root_node_id: document.root().id(),
        nodes: document.nodes().map(TreeNode::of).collect(),
    })
}
