//! Works out which stored node each written one is, so that a write-back changes only what its author changed.
//!
//! Placeholders claim their nodes first, then `uid`s; what is left is aligned by likeness.

use std::{
    borrow::Cow,
    hash::{DefaultHasher, Hash, Hasher},
};

use daybook_domain::{
    Document, NewNode, Node, NodeId, NodeKind, Refusal, Value, excerpt,
    markup::{
        Element,
        bindings::Braces,
        key,
        part::{Part, Run, opening_texts},
    },
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    align::{Likeness, Pairing, align},
    target,
};
use crate::{
    Decision,
    html::{Content, Fragment, Tag},
};

/// Finding each placeholder takes a pass over its siblings. No read holds this many.
const PLACEHOLDERS: usize = 2_000;
/// An element is recognised by its tag, its attributes and the start of the first few texts beneath it.
const TELLING_NODES: usize = 16;
const TELLING_BYTES: usize = 200;

/// The draft with the children of `top` in `fragment` (or its top-level nodes) in place of the run.
pub fn reconcile(
    decision: &mut Decision,
    document: &Document,
    run: &Run<'_>,
    fragment: &Fragment,
    top: Option<usize>,
    braces: Braces,
) -> Result<Document, Refusal> {
    let tops = run.ids().iter().filter_map(|id| document.node(*id));
    let free = tops.flat_map(|top| document.subtree(top)).map(Node::id).collect();
    let mut reconciler = Reconciler {
        decision,
        document,
        fragment,
        free,
        known: FxHashMap::default(),
        elided: FxHashMap::default(),
        nodes: Vec::new(),
    };
    reconciler.claim(top)?;
    let (parent, siblings) = (run.parent.id(), run.parent.children());
    let mut written = Vec::new();
    if run.skipped > 0 {
        let source = Braces::beneath(document, run.parent).spell_texts(opening_texts(document, run.ids()));
        written.push(Written::Text(source[..run.skipped].to_owned().into()));
    }
    reconciler.keep(parent, &siblings[..run.range.start]);
    reconciler.add_children(parent, run.ids(), reconciler.written(written, top, parent)?, braces)?;
    reconciler.keep(parent, &siblings[run.range.end..]);
    Ok(document.with_descendants(parent, &reconciler.nodes)?)
}

/// One child as the author wrote it.
enum Written<'a> {
    Kept(NodeId),
    Text(Cow<'a, str>),
    Parsed(usize),
}

/// What a placeholder stands for: the rest of a text that was cut, then whole nodes.
struct Elided<'a> {
    rest_of_text: String,
    nodes: &'a [NodeId],
}

struct Reconciler<'a, 'd, 's> {
    decision: &'d mut Decision<'s>,
    document: &'a Document,
    fragment: &'a Fragment,
    /// The replaced nodes that nothing has claimed.
    free: FxHashSet<NodeId>,
    /// By index in the fragment.
    known: FxHashMap<usize, &'a Node>,
    elided: FxHashMap<usize, Elided<'a>>,
    nodes: Vec<NewNode>,
}

impl<'a> Reconciler<'a, '_, '_> {
    fn claim(&mut self, top: Option<usize>) -> Result<(), Refusal> {
        let (document, fragment) = (self.document, self.fragment);
        let indexes = top.map_or(0..fragment.nodes.len(), |top| top + 1..fragment.nodes[top].end);
        for index in indexes.clone() {
            let Content::Elided(uid) = &fragment.nodes[index].content else { continue };
            if self.elided.len() >= PLACEHOLDERS {
                return Err(Refusal::too_large(format!("One write can hold at most {PLACEHOLDERS} placeholders.")));
            }
            let run = uid.parse::<Part>()?.find(document)?;
            let elided = self.expand(&run);
            let tops = elided.nodes.iter().filter_map(|id| document.node(*id));
            let is_inside = run.ids().first().is_some_and(|first| self.free.contains(first));
            if !is_inside || !tops.flat_map(|top| document.subtree(top)).all(|node| self.free.remove(&node.id())) {
                return Err(Refusal::invalid(format!(
                    "The placeholder `{uid}` is repeated, or is not inside the node that is being replaced."
                ))
                .hint("Nothing was saved. Write a read back to the node that it came from."));
            }
            self.elided.insert(index, elided);
        }
        for index in indexes {
            let Content::Element(Tag { uid: Some(uid), name, .. }) = &fragment.nodes[index].content else { continue };
            let stored = uid.parse().ok().and_then(|id| document.node(id));
            match stored.filter(|node| node.kind() == NodeKind::Element && self.free.remove(&node.id())) {
                Some(node) => _ = self.known.insert(index, node),
                None => self.decision.warn(format!(
                    "<{name} uid=\"{}\"> became a new node: that uid is repeated, or is not inside the replaced node.",
                    excerpt(uid, 40)
                )),
            }
        }
        Ok(())
    }

    fn expand(&self, run: &Run<'a>) -> Elided<'a> {
        if run.skipped == 0 {
            return Elided { rest_of_text: String::new(), nodes: run.ids() };
        }
        let texts = opening_texts(self.document, run.ids());
        let nodes = &run.ids()[texts.len()..];
        Elided {
            rest_of_text: Braces::beneath(self.document, run.parent).spell_texts(texts)[run.skipped..].into(),
            nodes,
        }
    }

    /// The children of a parsed node, after `written`, with placeholders opened and neighbouring texts joined.
    fn written(
        &self,
        mut written: Vec<Written<'a>>,
        of: Option<usize>,
        id: NodeId,
    ) -> Result<Vec<Written<'a>>, Refusal> {
        fn add_text<'a>(written: &mut Vec<Written<'a>>, text: Cow<'a, str>) {
            match written.last_mut() {
                _ if text.is_empty() => {}
                Some(Written::Text(earlier)) => earlier.to_mut().push_str(&text),
                _ => written.push(Written::Text(text)),
            }
        }
        for index in self.fragment.children(of) {
            match (&self.fragment.nodes[index].content, self.elided.get(&index)) {
                (Content::Text(text), _) => add_text(&mut written, self.with_elided_end(text, id)?),
                (_, Some(elided)) => {
                    add_text(&mut written, elided.rest_of_text.clone().into());
                    written.extend(elided.nodes.iter().copied().map(Written::Kept));
                }
                (_, None) => written.push(Written::Parsed(index)),
            }
        }
        Ok(written)
    }

    /// In a `<textarea>`, the placeholder for the rest of the text arrives as text.
    fn with_elided_end(&self, text: &'a str, parent: NodeId) -> Result<Cow<'a, str>, Refusal> {
        let is_own = |part: &Part| self.document.node(part.first).is_some_and(|first| first.parent() == Some(parent));
        match Part::split_placeholder(text).filter(|(_, part)| part.cut.is_some() && is_own(part)) {
            Some((start, part)) => {
                Ok((start.to_owned() + &self.expand(&part.find(self.document)?).rest_of_text).into())
            }
            None => Ok(text.into()),
        }
    }

    fn keep(&mut self, parent: NodeId, ids: &[NodeId]) {
        for top in ids.iter().filter_map(|id| self.document.node(*id)) {
            self.nodes.push(NewNode { parent, ..top.to_new() });
            self.nodes.extend(self.document.subtree(top).skip(1).map(Node::to_new));
        }
    }

    fn add_children(
        &mut self,
        parent: NodeId,
        stored: &[NodeId],
        written: Vec<Written<'a>>,
        braces: Braces,
    ) -> Result<(), Refusal> {
        let stored: Vec<&Node> = stored.iter().filter_map(|id| self.document.node(*id)).collect();
        let is_free_text = |node: &Node| node.kind() == NodeKind::Text && self.free.contains(&node.id());
        let stored: Vec<&[&Node]> = stored.chunk_by(|a, b| is_free_text(a) && is_free_text(b)).collect();
        let pairs = self.pair(&stored, &written, braces);
        for (child, pair) in written.into_iter().zip(pairs) {
            let paired = pair.map_or(&[][..], |index| stored[index]);
            match child {
                Written::Kept(id) => self.keep(parent, &[id]),
                Written::Text(source) => self.add_text(parent, &source, paired, braces),
                Written::Parsed(index) => {
                    let old = self.known.get(&index).or(paired.first()).copied();
                    let parsed = &self.fragment.nodes[index];
                    let id = old.map_or_else(|| self.decision.new_node_id(), Node::id);
                    let properties = target::properties(parsed, old)?;
                    self.nodes.push(NewNode { id, parent, kind: parsed.content.kind(), properties });
                    if let Content::Element(tag) = &parsed.content {
                        let written = self.written(Vec::new(), Some(index), id)?;
                        self.add_children(id, old.map_or(&[], Node::children), written, braces.inside(&tag.name))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn add_text(&mut self, parent: NodeId, source: &str, paired: &[&Node], braces: Braces) {
        if braces.spell_texts(paired.iter().copied()) == source {
            return self.nodes.extend(paired.iter().map(|node| node.to_new()));
        }
        let id = paired.first().map_or_else(|| self.decision.new_node_id(), |node| node.id());
        let properties = target::text_properties(braces.read(source));
        self.nodes.push(NewNode { id, parent, kind: NodeKind::Text, properties });
    }

    fn pair(&self, stored: &[&[&'a Node]], written: &[Written<'a>], braces: Braces) -> Vec<Option<usize>> {
        if stored.is_empty() {
            return vec![None; written.len()];
        }
        let was: Vec<Likeness<'_>> = stored.iter().map(|nodes| self.stored_likeness(nodes, braces)).collect();
        let now: Vec<Likeness<'_>> = written.iter().map(|child| self.written_likeness(child)).collect();
        // Where the author uses uids, an element without one is new, and must not inherit a label or be hidden.
        let is_plain = |element: Element<'_>| element.label().is_none() && !element.is_hidden() && !element.is_locked();
        align(&was, &now, |index| self.known.is_empty() || is_plain(Element(stored[index][0])))
    }

    fn stored_likeness(&self, nodes: &[&'a Node], braces: Braces) -> Likeness<'a> {
        let node = nodes[0];
        match node.kind() {
            _ if !self.free.contains(&node.id()) => Likeness::Known(node.id()),
            NodeKind::Text => text_likeness("#text", &braces.spell_texts(nodes.iter().copied())),
            NodeKind::Comment => text_likeness("#comment", node.text(key::TEXT).unwrap_or_default()),
            _ => {
                let attributes =
                    Element(node).attributes().map(|(name, value)| (name, Value::as_str(value).unwrap_or("")));
                let beneath = self.document.subtree(node).take(TELLING_NODES);
                element_likeness(Element(node).tag(), attributes, beneath.filter_map(|node| node.text(key::TEXT)))
            }
        }
    }

    fn written_likeness(&self, child: &Written<'a>) -> Likeness<'a> {
        let index = match child {
            Written::Kept(id) => return Likeness::Known(*id),
            Written::Text(source) => return text_likeness("#text", source),
            Written::Parsed(index) => *index,
        };
        let parsed = &self.fragment.nodes[index];
        match (&parsed.content, self.known.get(&index)) {
            (_, Some(node)) => Likeness::Known(node.id()),
            (Content::Element(tag), None) => {
                let attributes = tag.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()));
                let beneath = self.fragment.nodes[index..parsed.end].iter().take(TELLING_NODES);
                let texts = beneath.filter_map(|node| match &node.content {
                    Content::Text(text) | Content::Comment(text) => Some(text.as_str()),
                    _ => None,
                });
                // An element whose uid was turned down is new, as its warning says.
                element_likeness(if tag.uid.is_some() { "#new" } else { &tag.name }, attributes, texts)
            }
            (Content::Text(text) | Content::Comment(text) | Content::Elided(text), None) => {
                text_likeness("#comment", text)
            }
        }
    }
}

fn text_likeness(sort: &'static str, text: &str) -> Likeness<'static> {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let pairing = if text.trim_ascii().is_empty() { Pairing::InPlace } else { Pairing::Any };
    Likeness::Open { sort, content: hasher.finish(), pairing }
}

fn element_likeness<'a, 'b>(
    tag: &'a str,
    attributes: impl Iterator<Item = (&'b str, &'b str)>,
    texts: impl Iterator<Item = &'b str>,
) -> Likeness<'a> {
    let mut hasher = DefaultHasher::new();
    attributes.for_each(|attribute| attribute.hash(&mut hasher));
    texts.for_each(|text| hasher.write(&text.as_bytes()[..text.len().min(TELLING_BYTES)]));
    Likeness::Open { sort: tag, content: hasher.finish(), pairing: Pairing::Any }
}
