//! Finding the document or node that a caller named, and saying what to do if there is none.

use crate::{
    Document, DocumentId, DocumentKind, Node, Refusal, Site, Version, Versions, excerpt, markup::part::Part,
    page::HOME_SLUG,
};

/// A node with the document that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Located<'a> {
    pub document: &'a Document,
    pub node: &'a Node,
}

impl Site {
    /// The draft node that a caller named.
    pub fn find_node(&self, id: &str) -> Result<Located<'_>, Refusal> {
        let located = id.parse().ok().and_then(|id| {
            let document = self.draft(self.owner(id)?)?;
            Some(Located { document, node: document.node(id)? })
        });
        located.ok_or_else(|| match id.parse().ok().and_then(|id| self.owner(id)) {
            Some(document) => Refusal::not_found(format!("The node `{id}` is no longer in the draft of {document}."))
                .hint("It was deleted. Read the document again.")
                .detail("documentId", document),
            None => Refusal::not_found(format!("There is no node `{}`.", excerpt(id, 40)))
                .hint("A node's id is its `uid` in site_read_document."),
        })
    }

    /// The versions of the document that a caller named by its id, or by its slug if it is one of `kinds`.
    pub fn find_versions(&self, id: &str, kinds: &[DocumentKind]) -> Result<(DocumentId, &Versions), Refusal> {
        let slug = if id == "/" { HOME_SLUG } else { id.trim_matches('/') };
        let by_slug = |version| kinds.iter().find_map(|kind| self.named(version, *kind, slug)).map(Document::id);
        let found = id.parse().ok().or_else(|| Version::ALL.into_iter().find_map(by_slug));
        let Some((id, versions)) = found.and_then(|id| Some((id, self.versions(id)?))) else {
            return Err(Refusal::not_found(format!("There is no document `{}`.", excerpt(id, 60)))
                .hint("site_list_documents lists the pages, templates and components with their ids. The home page is `index`, and an entry needs its id."));
        };
        let Some(kind) = versions.any().map(Document::kind).filter(|kind| !kinds.contains(kind)) else {
            return Ok((id, versions));
        };
        Err(Refusal::invalid(format!("This tool does not work on the {kind} {id}.")).hint(match kind {
            DocumentKind::Entry => "Use content_get_document and the other content_ tools for an entry.",
            DocumentKind::Stylesheet => "Use site_read_styles and site_apply_css for a stylesheet.",
            DocumentKind::Media => "Use list_media and media_update for a file.",
            _ => "Nothing was saved. Give the id of another kind of document.",
        }))
    }

    /// The id that a caller gave, or that of the document with that slug. A deleted document is known only by its id.
    pub fn find_id(&self, name: &str) -> Result<DocumentId, Refusal> {
        name.parse().or_else(|_| self.find_versions(name, &DocumentKind::ALL).map(|(id, _)| id))
    }

    /// The draft of the document that a caller named, as in [`Site::find_versions`].
    pub fn find_draft(&self, id: &str, kinds: &[DocumentKind]) -> Result<&Document, Refusal> {
        let (id, versions) = self.find_versions(id, kinds)?;
        versions.draft().ok_or_else(|| {
            Refusal::not_found(format!("The draft of {id} was deleted, though its published version remains."))
                .hint("Publish it to take it offline, or restore it from history.")
        })
    }

    /// The part that a caller named, with the draft and the node where it starts.
    pub fn find_part(&self, uid: &str) -> Result<(Part, Located<'_>), Refusal> {
        let located = self.find_markup_node(uid.split('-').next().unwrap_or(uid))?;
        Ok((uid.parse()?, located))
    }

    /// As [`find_node`](Self::find_node), for a node of a page, template or component.
    pub fn find_markup_node(&self, id: &str) -> Result<Located<'_>, Refusal> {
        let page = || self.draft(id.parse().ok()?).filter(|draft| draft.kind().is_markup());
        let located = self.find_node(id).map_err(|missing| match page() {
            Some(page) => missing.hint(format!("That is a document's id. Its root node is {}.", page.root().id())),
            None => missing,
        })?;
        if located.document.kind().is_markup() {
            Ok(located)
        } else {
            Err(Refusal::invalid(format!("The node `{id}` is not part of a page, template or component.")))
        }
    }
}
