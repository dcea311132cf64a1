//! The one check. It runs on operations, whatever decided them, so no command, revert or plugin gets round a rule.
//! Replay skips it.

mod collections;
mod content;
mod content_rights;
mod media;
mod menus;
mod pages;
mod redirects;
mod references;
mod rights;
mod scripts;
mod settings;
mod shop;
mod styles;
mod templates;
mod translations;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use rights::{may_read, publishing_capability, reading_capability};

use crate::{
    Change, Document, DocumentId, DocumentKind, Node, NodeId, Refusal, Site, Stamp, TreeOperation, Version,
    access::Rights, apply_tree_operation, limits,
};

/// A fork of the site that takes only operations that pass the check. Dropping it changes nothing.
#[derive(Clone, Debug)]
pub struct Checked {
    before: Site,
    site: Site,
    rights: Rights,
    stamp: Stamp,
    operations: Vec<TreeOperation>,
    /// Operations before this index have passed the rules for whole drafts.
    settled: usize,
    weight: usize,
    /// Earlier drafts that are being brought back.
    revived: FxHashMap<DocumentId, Arc<Document>>,
}

impl Checked {
    pub fn new(site: Site, rights: Rights, stamp: Stamp) -> Checked {
        let (operations, revived) = Default::default();
        Checked { before: site.clone(), site, rights, stamp, operations, settled: 0, weight: 0, revived }
    }

    /// Lets an entry take back the values that it had in `old`, though their fields' choices or bounds have narrowed
    /// since. Had it never been edited, it would still hold them. Their types and safety are checked as ever.
    pub fn allow_values_of(&mut self, old: Arc<Document>) {
        self.revived.insert(old.id(), old);
    }

    /// The site with the operations so far applied.
    pub fn site(&self) -> &Site {
        &self.site
    }

    pub fn operations(&self) -> &[TreeOperation] {
        &self.operations
    }

    /// Checks and applies one operation. After a refusal the fork is to be dropped.
    pub fn apply(&mut self, operation: TreeOperation) -> Result<(), Refusal> {
        rights::check(&self.before, &self.site, &operation, &self.rights)?;
        self.weight += operation.change.weight();
        if self.weight > limits::COMMAND_BYTES {
            return Err(Refusal::too_large(format!("One call can add at most {} MiB.", limits::COMMAND_BYTES >> 20)));
        }
        if matches!(operation.change, Change::Copy { .. }) {
            // What gets published is the draft as it is now, not as the event leaves it.
            self.settle_drafts()?;
        }
        let order = shop::order_draft(&self.site, operation.document);
        apply_tree_operation(&mut self.site, &operation, &self.stamp)?;
        order.map_or(Ok(()), |old| shop::check_operation(&old, &self.site, &operation, &self.stamp))?;
        if self.site.draft(operation.document).is_some_and(|draft| draft.len() > 2 * limits::DOCUMENT_NODES) {
            return Err(too_many_nodes());
        }
        self.operations.push(operation);
        Ok(())
    }

    /// Runs the rules that look at the outcome, and yields it with the operations that make it.
    pub fn finish(mut self) -> Result<(Site, Vec<TreeOperation>), Refusal> {
        self.settle_drafts()?;
        shop::check_outcome(&self.before, &self.site, &self.operations, &self.rights)?;
        content::check_outcome(&self.before, &self.site, &self.operations)?;
        redirects::check_outcome(&self.before, &self.site, &self.operations, self.rights.capabilities)?;
        templates::check_outcome(&self.before, &self.site, &self.operations)?;
        references::check(&self.before, &self.site, &self.operations)?;
        Ok((self.site, self.operations))
    }

    /// A diff passes through states that break rules, such as a node that is moved in before another is removed,
    /// so these rules wait for the outcome.
    fn settle_drafts(&mut self) -> Result<(), Refusal> {
        let mut pending: Vec<&TreeOperation> =
            self.operations[self.settled..].iter().filter(|op| op.change.version() == Version::Draft).collect();
        pending.sort_by_key(|operation| operation.document);
        for operations in pending.chunk_by(|a, b| a.document == b.document) {
            let id = operations[0].document;
            if let Some(draft) = self.site.draft(id) {
                let changes = operations.iter().map(|operation| &operation.change).collect();
                let edited = Edited { before: self.before.draft(id), draft, changes };
                check_draft(&self.site, &edited, self.revived.get(&id).map(Arc::as_ref))?;
            }
        }
        self.settled = self.operations.len();
        Ok(())
    }
}

/// The documents that operations change, each once, in the order of their first change.
pub fn touched_documents(operations: &[TreeOperation]) -> Vec<DocumentId> {
    let mut seen = FxHashSet::default();
    operations.iter().map(|operation| operation.document).filter(|id| seen.insert(*id)).collect()
}

/// A draft as a command leaves it.
struct Edited<'a> {
    before: Option<&'a Document>,
    draft: &'a Document,
    changes: Vec<&'a Change>,
}

impl<'a> Edited<'a> {
    fn surviving(&self, ids: impl Iterator<Item = NodeId>) -> Vec<&'a Node> {
        let mut seen = FxHashSet::default();
        ids.filter(|id| seen.insert(*id)).filter_map(|id| self.draft.node(id)).collect()
    }

    /// The nodes that are new or whose properties changed.
    fn written(&self) -> Vec<&'a Node> {
        let ids = |change: &&Change| change.property().map_or_else(|| change.new_ids(), |(node, _)| vec![node]);
        self.surviving(self.changes.iter().flat_map(ids))
    }

    /// The tops of the subtrees that were inserted or moved.
    fn placed(&self) -> Vec<&'a Node> {
        self.surviving(self.changes.iter().flat_map(|change| match change {
            Change::Insert { slot, nodes } => nodes.iter().filter(|n| n.parent == slot.parent).map(|n| n.id).collect(),
            Change::Move { node, .. } => vec![*node],
            _ => Vec::new(),
        }))
    }

    /// Refuses a placed subtree in which nodes that `nests` accepts go deeper than `limit`.
    fn check_depth(&self, limit: usize, what: &str, nests: fn(&Node) -> bool) -> Result<(), Refusal> {
        for top in self.placed() {
            let mut depth = self.draft.ancestors(top).count() - 1;
            for step in self.draft.walk(top) {
                match step {
                    crate::Step::Enter(node) if nests(node) && depth >= limit => {
                        return Err(Refusal::too_large(format!("{what} can be nested at most {limit} deep.")));
                    }
                    crate::Step::Enter(_) => depth += 1,
                    crate::Step::Leave(_) => depth -= 1,
                }
            }
        }
        Ok(())
    }
}

fn check_draft(site: &Site, edited: &Edited<'_>, revived: Option<&Document>) -> Result<(), Refusal> {
    if edited.draft.len() > limits::DOCUMENT_NODES {
        return Err(too_many_nodes());
    }
    translations::check(site, edited.before, edited.draft)?;
    match edited.draft.kind() {
        DocumentKind::Page | DocumentKind::Template | DocumentKind::Component => pages::check(edited),
        DocumentKind::Stylesheet => styles::check(edited),
        DocumentKind::Menu => menus::check(edited),
        DocumentKind::Media => media::check(edited),
        DocumentKind::Script => scripts::check(edited),
        DocumentKind::Collection => collections::check(site, edited),
        DocumentKind::Entry => content::check_entry(site, edited, revived),
        DocumentKind::Redirect => redirects::check(edited.draft),
        DocumentKind::Settings => settings::check(site, edited.before, edited.draft),
    }
}

/// The first few of the documents that stand in a change's way, for its refusal.
fn listed<'a>(users: impl Iterator<Item = &'a Document>) -> String {
    const LISTED: usize = 10;
    users.take(LISTED).map(|user| format!("“{}” ({})", user.title(), user.id())).collect::<Vec<_>>().join(", ")
}

pub fn too_many_nodes() -> Refusal {
    Refusal::too_large(format!("A document is limited to {} nodes.", limits::DOCUMENT_NODES))
        .hint("Nothing was saved. Split the content over several documents.")
}

pub fn too_many_attributes() -> Refusal {
    Refusal::too_large(format!("An element is limited to {} attributes.", limits::ELEMENT_ATTRIBUTES))
}
