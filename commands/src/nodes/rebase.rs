//! Typing: an edit of an element's content, made again on what the element holds now.
//!
//! The content is merged as one run of prose in which each tag is a word, so one person can make a word bold while
//! another types further on. The edit states its own base, so several can wait in line without knowing any seq.

use daybook_domain::{
    Document, Located, Node, NodeId, NodeKind, Refusal, Step,
    markup::{Element, bindings::Braces, is_void, key, part::Part},
    merge_words,
    unseen::{self, changes_of},
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Decision,
    html::{Content, Context, Fragment},
};

/// Private-use characters stand for tags. The merge takes each as a word of its own.
const FIRST_SYMBOL: u32 = 0xF_0000;

/// `html`, with the changes that were made to the element since it held `base`.
pub(super) fn rebase(decision: &mut Decision, located: Located<'_>, base: &str, html: &str) -> Result<String, Refusal> {
    let Located { document, node } = located;
    let context = Context::inside(document, node);
    let (base, edited) = (decision.parse_html(base, context)?, decision.parse_html(html, context)?);
    let mut symbols = Symbols::default();
    let (base, edited) = (symbols.of_fragment(&base)?, symbols.of_fragment(&edited)?);
    let current = symbols.of_children(document, node)?;
    if current == base {
        return Ok(html.to_owned());
    }
    if let Some(merged) = merge_words(&base, &current, &edited) {
        return Ok(symbols.spell(&merged));
    }
    let latest =
        document.subtree(node).flat_map(|node| changes_of(document, node)).max_by_key(|change| change.stamp.seq);
    let refusal = unseen::refuse(Vec::from_iter(latest), None, decision.state()).err();
    Err(refusal
        .unwrap_or_else(|| Refusal::conflict("The same words were changed since `baseHtml`."))
        .detail("current", daybook_domain::markup::text_content(document, node))
        .detail("currentHtml", symbols.spell(&current)))
}

#[derive(Default)]
struct Symbols {
    sources: Vec<String>,
    by_source: FxHashMap<String, char>,
    /// The elements that the writer left as placeholders.
    elided: FxHashSet<NodeId>,
    /// Those that it gave a uid, which keep their identity through the merge. The rest are matched by likeness.
    named: FxHashSet<NodeId>,
}

impl Symbols {
    fn add(&mut self, source: String, out: &mut String) -> Result<(), Refusal> {
        let next = char::from_u32(FIRST_SYMBOL + self.sources.len() as u32);
        let next =
            next.ok_or_else(|| Refusal::too_large("This element has too many different tags for `baseHtml`."))?;
        let symbol = *self.by_source.entry(source.clone()).or_insert(next);
        if symbol == next {
            self.sources.push(source);
        }
        out.push(symbol);
        Ok(())
    }

    fn text(&mut self, text: &str, out: &mut String) -> Result<(), Refusal> {
        for character in text.chars() {
            match character {
                '<' | '&' | '\r' | '\u{F0000}'.. => self.add(format!("&#{};", u32::from(character)), out)?,
                _ => out.push(character),
            }
        }
        Ok(())
    }

    fn open<S: AsRef<str>>(
        &mut self,
        (tag, id): (&str, Option<NodeId>),
        attributes: impl Iterator<Item = (impl AsRef<str>, S)>,
        out: &mut String,
    ) -> Result<(), Refusal> {
        let quoted = |value: S| value.as_ref().replace('&', "&amp;").replace('"', "&quot;");
        let attributes: String =
            attributes.map(|(name, value)| format!(" {}=\"{}\"", name.as_ref(), quoted(value))).collect();
        let uid = id.map(|id| format!(" uid=\"{id}\"")).unwrap_or_default();
        self.add(format!("<{tag}{uid}{attributes}>"), out)
    }

    fn close(&mut self, tag: &str, out: &mut String) -> Result<(), Refusal> {
        if is_void(tag) { Ok(()) } else { self.add(format!("</{tag}>"), out) }
    }

    fn placeholder(&mut self, id: NodeId, out: &mut String) -> Result<(), Refusal> {
        self.add(Part::node(id).placeholder(), out)
    }

    fn of_fragment(&mut self, fragment: &Fragment) -> Result<String, Refusal> {
        let (mut out, mut open) = (String::new(), Vec::new());
        for (index, parsed) in fragment.nodes.iter().enumerate() {
            match &parsed.content {
                Content::Text(text) => self.text(text, &mut out)?,
                Content::Comment(text) => self.add(format!("<!--{text}-->"), &mut out)?,
                Content::Elided(uid) => {
                    let id = uid
                        .parse()
                        .map_err(|_| Refusal::invalid("With `baseHtml`, a placeholder must name one node."))?;
                    self.elided.insert(id);
                    self.placeholder(id, &mut out)?;
                }
                Content::Element(tag) => {
                    let id = tag.uid.as_ref().and_then(|uid| uid.parse().ok());
                    self.named.extend(id);
                    self.open((&tag.name, id), tag.attributes.iter().map(|(name, value)| (name, value)), &mut out)?;
                    open.push((&tag.name, parsed.end));
                }
            }
            while let Some((tag, _)) = open.pop_if(|(_, end)| *end <= index + 1) {
                self.close(tag, &mut out)?;
            }
        }
        Ok(out)
    }

    fn of_children(&mut self, document: &Document, top: &Node) -> Result<String, Refusal> {
        let (mut out, mut skipped) = (String::new(), None);
        let mut braces = vec![Braces::beneath(document, top)];
        for step in document.children(top).flat_map(|child| document.walk(child)) {
            let here = braces.last().copied().unwrap_or(Braces::Bind);
            match step {
                Step::Leave(node) if skipped == Some(node.id()) => skipped = None,
                _ if skipped.is_some() => {}
                Step::Enter(node) if node.kind() == NodeKind::Text => self.text(&here.spell_texts([node]), &mut out)?,
                Step::Enter(node) if node.kind() == NodeKind::Comment => {
                    self.add(format!("<!--{}-->", node.text(key::TEXT).unwrap_or_default()), &mut out)?;
                }
                Step::Enter(node) if self.elided.contains(&node.id()) || has_mark(Element(node)) => {
                    self.placeholder(node.id(), &mut out)?;
                    skipped = Some(node.id());
                }
                Step::Enter(node) => {
                    let element = Element(node);
                    let spelled =
                        element.attributes().map(|(name, value)| (name, here.in_attribute(name).spell(value)));
                    self.open((element.tag(), self.named.get(&node.id()).copied()), spelled, &mut out)?;
                    braces.push(here.inside(element.tag()));
                }
                Step::Leave(node) if node.kind() == NodeKind::Element => {
                    self.close(Element(node).tag(), &mut out)?;
                    braces.pop();
                }
                Step::Leave(_) => {}
            }
        }
        Ok(out)
    }

    fn spell(&self, merged: &str) -> String {
        let mut html = String::with_capacity(merged.len());
        for character in merged.chars() {
            match u32::from(character).checked_sub(FIRST_SYMBOL).and_then(|index| self.sources.get(index as usize)) {
                Some(source) => html.push_str(source),
                None => html.push(character),
            }
        }
        html
    }
}

/// Source has no way to say these, so such an element is kept by its id.
fn has_mark(element: Element<'_>) -> bool {
    element.is_hidden() || element.is_locked()
}
