//! A page as a JSON tree. It is read back from the one renderer's HTML, so it holds just what a visitor would get.

use daybook_commands::html::{Content, Context, Fragment};
use daybook_domain::{DocumentId, Refusal};
use schemars::JsonSchema;
use serde::Serialize;

use crate::JsonObject;

#[derive(Serialize, JsonSchema)]
pub(super) struct PageTree {
    /// The page or entry at this address, if it is one.
    pub id: Option<DocumentId>,
    pub url: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub canonical: Option<String>,
    pub robots: Option<String>,
    pub lang: Option<String>,
    /// In cascade order.
    pub stylesheets: Vec<String>,
    /// The `<body>`, with its layout, components, loops and bindings resolved.
    pub tree: TreeNode,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum TreeNode {
    Element { tag: String, attributes: JsonObject, children: Vec<TreeNode> },
    Text { text: String },
}

impl PageTree {
    pub fn read(html: &str, id: Option<DocumentId>, url: String, origin: &str) -> Result<PageTree, Refusal> {
        let page = Fragment::parse(html, Context::IMPORTED)?;
        let shell = page.shell.as_ref().ok_or_else(|| Refusal::not_found("There is no page at that address."))?;
        let (head, owned) = (&shell.head, |text: &Option<daybook_domain::Text>| text.as_deref().map(str::to_owned));
        let absolute =
            |href: &str| [if href.starts_with('/') && !href.starts_with("//") { origin } else { "" }, href].concat();
        Ok(PageTree {
            id,
            url,
            title: owned(&head.title),
            description: owned(&head.description),
            canonical: owned(&head.canonical),
            robots: owned(&head.robots),
            lang: shell.html.attribute("lang").map(str::to_owned),
            stylesheets: head.stylesheets.iter().map(|href| absolute(href)).collect(),
            tree: element(&page, "body", &shell.body.attributes, None),
        })
    }
}

/// The parser has limited the depth.
fn element(page: &Fragment, tag: &str, attributes: &[(impl ToString, impl ToString)], at: Option<usize>) -> TreeNode {
    let child = |index: usize| match &page.nodes.get(index)?.content {
        Content::Element(tag) => Some(element(page, &tag.name, &tag.attributes, Some(index))),
        Content::Text(text) => Some(TreeNode::Text { text: text.to_string() }),
        Content::Comment(_) | Content::Elided(_) => None,
    };
    TreeNode::Element {
        tag: tag.to_owned(),
        attributes: attributes.iter().map(|(name, value)| (name.to_string(), value.to_string().into())).collect(),
        children: page.children(at).filter_map(child).collect(),
    }
}
