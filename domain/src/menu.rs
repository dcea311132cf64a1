//! Menus: a root with nested items. An item links a page or an entry by id, so it follows a change of slug.

use crate::{Document, DocumentId, Node};

pub const MAX_DEPTH: usize = 3;
pub const MAX_ITEMS: usize = 500;

/// Keys of an item's node.
pub mod key {
    pub const LABEL: &str = "label";
    /// A reference to a page or an entry.
    pub const PAGE: &str = "page";
    pub const URL: &str = "url";
}

#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    pub menu: &'a Document,
    pub node: &'a Node,
}

impl<'a> Item<'a> {
    /// The menu itself, as the parent of its top items.
    pub fn root(menu: &'a Document) -> Item<'a> {
        Item { menu, node: menu.root() }
    }

    pub fn children(self) -> impl Iterator<Item = Item<'a>> {
        self.menu.children(self.node).map(move |node| Item { node, ..self })
    }

    /// Without one, the item is called what its page is.
    pub fn label(self) -> Option<&'a str> {
        self.node.text(key::LABEL)
    }

    pub fn page(self) -> Option<DocumentId> {
        self.node.get(key::PAGE)?.as_reference()
    }

    pub fn url(self) -> Option<&'a str> {
        self.node.text(key::URL)
    }
}
