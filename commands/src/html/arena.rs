//! The tree that html5ever builds: one flat list, so no depth of nesting can overflow a stack.

use std::{
    borrow::Cow,
    cell::{Cell, Ref, RefCell},
};

use html5ever::{
    Attribute, QualName, local_name, ns,
    tendril::StrTendril,
    tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink},
};

pub const DOCUMENT: usize = 0;

pub enum Data {
    Element(Vec<Attribute>),
    Text(StrTendril),
    Comment(StrTendril),
}

pub struct Entry {
    /// Empty unless this is an element.
    pub name: QualName,
    pub data: Data,
    pub children: Vec<usize>,
    parent: Option<usize>,
    depth: usize,
    holds_html: bool,
}

pub struct Arena {
    entries: RefCell<Vec<Entry>>,
    deepest: Cell<usize>,
    elements: Cell<usize>,
    most_attributes: Cell<usize>,
    pub quirks_mode: Cell<QuirksMode>,
}

impl Arena {
    pub fn new() -> Arena {
        let arena = Arena {
            entries: RefCell::default(),
            deepest: Cell::new(0),
            elements: Cell::new(0),
            most_attributes: Cell::new(0),
            quirks_mode: Cell::new(QuirksMode::NoQuirks),
        };
        arena.add_unnamed(Data::Element(Vec::new()));
        arena
    }

    pub fn node_count(&self) -> usize {
        self.entries.borrow().len()
    }

    pub fn element_count(&self) -> usize {
        self.elements.get()
    }

    /// The depth of the deepest node so far, where `<html>` is 1.
    pub fn deepest(&self) -> usize {
        self.deepest.get()
    }

    pub fn most_attributes(&self) -> usize {
        self.most_attributes.get()
    }

    pub fn take(&self) -> Vec<Entry> {
        self.entries.take()
    }

    fn add(&self, name: QualName, data: Data, holds_html: bool) -> usize {
        let mut entries = self.entries.borrow_mut();
        entries.push(Entry { name, data, children: Vec::new(), parent: None, depth: 0, holds_html });
        entries.len() - 1
    }

    fn add_unnamed(&self, data: Data) -> usize {
        self.add(QualName::new(None, ns!(), local_name!("")), data, false)
    }

    fn insert(&self, parent: usize, position: usize, child: NodeOrText<usize>) {
        let child = match child {
            NodeOrText::AppendNode(node) => node,
            NodeOrText::AppendText(text) => {
                let mut entries = self.entries.borrow_mut();
                let previous = position.checked_sub(1).map(|before| entries[parent].children[before]);
                if let Some(Data::Text(earlier)) = previous.map(|previous| &mut entries[previous].data) {
                    return earlier.push_tendril(&text);
                }
                drop(entries);
                self.add_unnamed(Data::Text(text))
            }
        };
        let mut entries = self.entries.borrow_mut();
        let depth = entries[parent].depth + 1;
        entries[parent].children.insert(position, child);
        (entries[child].parent, entries[child].depth) = (Some(parent), depth);
        self.deepest.set(self.deepest.get().max(depth));
    }

    /// A node's parent and its position there. The parser works at the end, so the search starts there.
    fn place_of(&self, node: usize) -> Option<(usize, usize)> {
        let entries = self.entries.borrow();
        let parent = entries[node].parent?;
        Some((parent, entries[parent].children.iter().rposition(|child| *child == node)?))
    }
}

impl TreeSink for Arena {
    type Handle = usize;
    type Output = Self;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Self {
        self
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> usize {
        DOCUMENT
    }

    fn elem_name<'a>(&'a self, target: &'a usize) -> Ref<'a, QualName> {
        Ref::map(self.entries.borrow(), |entries| &entries[*target].name)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> usize {
        self.elements.set(self.elements.get() + 1);
        self.most_attributes.set(self.most_attributes.get().max(attributes.len()));
        self.add(name, Data::Element(attributes), flags.mathml_annotation_xml_integration_point)
    }

    fn create_comment(&self, text: StrTendril) -> usize {
        self.add_unnamed(Data::Comment(text))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> usize {
        self.create_comment(data)
    }

    fn append(&self, parent: &usize, child: NodeOrText<usize>) {
        let end = self.entries.borrow()[*parent].children.len();
        self.insert(*parent, end, child);
    }

    fn append_based_on_parent_node(&self, element: &usize, previous: &usize, child: NodeOrText<usize>) {
        if self.place_of(*element).is_some() {
            self.append_before_sibling(element, child);
        } else {
            self.append(previous, child);
        }
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    /// A template's content is stored as its children.
    fn get_template_contents(&self, template: &usize) -> usize {
        *template
    }

    fn same_node(&self, a: &usize, b: &usize) -> bool {
        a == b
    }

    fn set_quirks_mode(&self, mode: QuirksMode) {
        self.quirks_mode.set(mode);
    }

    fn append_before_sibling(&self, sibling: &usize, child: NodeOrText<usize>) {
        if let NodeOrText::AppendNode(node) = &child {
            self.remove_from_parent(node);
        }
        if let Some((parent, position)) = self.place_of(*sibling) {
            self.insert(parent, position, child);
        }
    }

    fn add_attrs_if_missing(&self, target: &usize, mut more: Vec<Attribute>) {
        if let Data::Element(attributes) = &mut self.entries.borrow_mut()[*target].data {
            more.retain(|new| attributes.iter().all(|known| known.name != new.name));
            attributes.append(&mut more);
            self.most_attributes.set(self.most_attributes.get().max(attributes.len()));
        }
    }

    fn remove_from_parent(&self, target: &usize) {
        if let Some((parent, position)) = self.place_of(*target) {
            let mut entries = self.entries.borrow_mut();
            entries[parent].children.remove(position);
            entries[*target].parent = None;
        }
    }

    fn reparent_children(&self, node: &usize, new_parent: &usize) {
        let mut entries = self.entries.borrow_mut();
        let mut children = std::mem::take(&mut entries[*node].children);
        children.iter().for_each(|child| entries[*child].parent = Some(*new_parent));
        entries[*new_parent].children.append(&mut children);
    }

    fn is_mathml_annotation_xml_integration_point(&self, node: &usize) -> bool {
        self.entries.borrow()[*node].holds_html
    }

    /// So `<template shadowrootmode>` stays in the tree, as written.
    fn allow_declarative_shadow_roots(&self, _: &usize) -> bool {
        false
    }
}
