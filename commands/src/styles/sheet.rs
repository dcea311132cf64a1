//! Writes parsed CSS into a stylesheet's draft.

use std::collections::VecDeque;

use daybook_domain::{
    Change, Document, DocumentId, DocumentKind, NewNode, Node, NodeId, Refusal, Slot, StructureError, Value, Version,
    excerpt, nearest, page, stylesheet::SITE_SLUG,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    matching::{item_key, node_key},
    parse::Item,
};
use crate::Decision;

pub(super) struct Sheet<'d, 'a> {
    pub decision: &'d mut Decision<'a>,
    pub id: DocumentId,
}

impl<'d, 'a> Sheet<'d, 'a> {
    /// The stylesheet with this id or slug.
    pub fn existing(decision: &'d mut Decision<'a>, name: &str) -> Result<Self, Refusal> {
        let id = daybook_domain::stylesheet::find(decision.site(), name)?.id();
        Ok(Sheet { decision, id })
    }

    /// The same, but a slug that is not in use starts a stylesheet.
    pub fn open(decision: &'d mut Decision<'a>, name: &str) -> Result<Self, Refusal> {
        let site = decision.site().clone();
        let slug = page::normalize_slug(name.strip_suffix(".css").unwrap_or(name));
        if name.parse::<DocumentId>().is_ok() || site.named(Version::Draft, DocumentKind::Stylesheet, &slug).is_some() {
            return Sheet::existing(decision, name);
        }
        if slug != SITE_SLUG {
            let others = site.of_kind(Version::Draft, DocumentKind::Stylesheet).map(Document::slug);
            let near = nearest(&slug, others).map(|near| format!(" If you meant `{near}`, apply the CSS there."));
            decision.warn(format!(
                "Started the stylesheet `{}`. A page uses it once site_update_page lists it in `stylesheets`.{}",
                excerpt(&slug, 60),
                near.unwrap_or_default()
            ));
        }
        // A deleted draft comes back as the same document, or it could never be published beside its live version.
        let live = site.named(Version::Live, DocumentKind::Stylesheet, &slug).map(Document::id);
        let id = live.filter(|id| site.draft(*id).is_none()).unwrap_or_else(|| decision.new_id());
        let (root, properties) = (decision.new_node_id(), [(page::key::SLUG, Value::text(slug))].into_iter().collect());
        decision.apply(id, Change::Create { kind: DocumentKind::Stylesheet, root, properties })?;
        Ok(Sheet { decision, id })
    }

    /// The draft as it is now. The copy is free, and does not follow later writes.
    pub fn draft(&self) -> Result<Document, Refusal> {
        Ok(self.decision.site().draft(self.id).cloned().ok_or(StructureError::NoVersion(self.id, Version::Draft))?)
    }

    pub fn apply(&mut self, change: Change) -> Result<(), Refusal> {
        self.decision.apply(self.id, change)
    }

    pub fn insert(&mut self, slot: Slot, items: &[Item]) -> Result<(), Refusal> {
        let mut nodes = Vec::new();
        self.flatten(slot.parent, items, None, &mut nodes);
        if nodes.is_empty() { Ok(()) } else { self.apply(Change::Insert { slot, nodes }) }
    }

    /// Makes `items` everything beneath `top`. What was there before keeps its id.
    pub fn replace_children(&mut self, top: NodeId, items: &[Item]) -> Result<(), Refusal> {
        let draft = self.draft()?;
        let mut nodes = Vec::new();
        self.flatten(top, items, draft.node(top).map(|node| (&draft, node)), &mut nodes);
        self.decision.rewrite(&draft.with_descendants(top, &nodes)?)
    }

    fn flatten(&mut self, parent: NodeId, items: &[Item], old: Option<(&Document, &Node)>, nodes: &mut Vec<NewNode>) {
        let mut earlier = old.map(|(draft, old)| counterparts(draft, old, items)).unwrap_or_default().into_iter();
        for item in items {
            let (kind, properties) = item.css().to_node();
            let same = old.map(|(draft, _)| draft).zip(earlier.next().flatten());
            let same = same.filter(|(_, node)| node.kind() == kind);
            let id = same.map_or_else(|| self.decision.new_node_id(), |(_, node)| node.id());
            nodes.push(NewNode { id, parent, kind, properties });
            self.flatten(id, &item.children, same, nodes);
        }
    }
}

/// The child of `old` that each item stands for: one that is just the same, or else the next with the same key. So
/// removing the first of two `p` rules leaves the second its id.
fn counterparts<'a>(draft: &'a Document, old: &'a Node, items: &[Item]) -> Vec<Option<&'a Node>> {
    let mut identical: FxHashMap<Item, VecDeque<&Node>> = FxHashMap::default();
    for (item, child) in Item::beneath(draft, old).into_iter().zip(draft.children(old)) {
        identical.entry(item).or_default().push_back(child);
    }
    let found: Vec<_> = items.iter().map(|item| identical.get_mut(item)?.pop_front()).collect();
    let taken: FxHashSet<NodeId> = found.iter().flatten().map(|node| node.id()).collect();
    let mut similar: FxHashMap<String, VecDeque<&Node>> = FxHashMap::default();
    for child in draft.children(old).filter(|child| !taken.contains(&child.id())) {
        similar.entry(node_key(draft, child)).or_default().push_back(child);
    }
    let or_similar = |(found, item): (Option<_>, _)| found.or_else(|| similar.get_mut(&item_key(item))?.pop_front());
    found.into_iter().zip(items).map(or_similar).collect()
}
