//! Which stored nodes the items of an input stand for: those with the same selector under the same at-rules.

use std::{
    fmt::Write,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use daybook_domain::{Document, Node, stylesheet::Css};
use rustc_hash::FxHashMap;

use super::{paged::Reach, parse::Item};

/// The descriptors that tell one `@font-face` from another.
const FACE_DESCRIPTORS: [&str; 5] = ["font-family", "font-weight", "font-style", "font-stretch", "unicode-range"];

/// The items that an input names in one block, with the stored nodes that have the same key.
#[derive(Default)]
pub(super) struct Matches<'a>(FxHashMap<String, Candidates<'a>>);

#[derive(Default)]
pub(super) struct Candidates<'a> {
    stated: usize,
    taken: usize,
    pub stored: Vec<&'a Node>,
    /// For a group, such as `@media print`: the contents of all its blocks together.
    pub inside: Matches<'a>,
}

impl<'a> Matches<'a> {
    /// Looks only into the groups that the input names.
    pub fn find(sheet: &'a Document, parent: &'a Node, items: &[Item]) -> Matches<'a> {
        Matches::find_within(&Reach::Sheet, sheet, parent, items)
    }

    pub fn find_within(reach: &Reach, sheet: &'a Document, parent: &'a Node, items: &[Item]) -> Matches<'a> {
        let mut matches = Matches::default();
        matches.count(items);
        matches.collect(reach, sheet, parent, &mut String::new());
        matches
    }

    pub fn of(&mut self, item: &Item) -> &mut Candidates<'a> {
        self.0.entry(item_key(item)).or_default()
    }

    fn count(&mut self, items: &[Item]) {
        for item in items {
            let candidates = self.of(item);
            candidates.stated += 1;
            if item.css().is_group() {
                candidates.inside.count(&item.children);
            }
        }
    }

    fn collect(&mut self, reach: &Reach, sheet: &'a Document, parent: &'a Node, key: &mut String) {
        for node in sheet.children(parent).filter(|node| reach.has(node)) {
            let Some(css) = Css::of(node) else { continue };
            key.clear();
            write_key(key, css, || Item::beneath(sheet, node));
            if let Some(candidates) = self.0.get_mut(key.as_str()) {
                candidates.stored.push(node);
                if css.is_group() {
                    candidates.inside.collect(reach, sheet, node, key);
                }
            }
        }
    }
}

impl<'a> Candidates<'a> {
    /// The node for the input's next item with this key: in order where the input repeats it, otherwise the last.
    /// Declarations always pair with the last ones, because the earlier ones are their fallbacks.
    pub fn take(&mut self, css: Css<'_>) -> Option<&'a Node> {
        let from_end = self.stated == 1 || matches!(css, Css::Declaration { .. });
        let skipped = if from_end { self.stored.len().saturating_sub(self.stated) } else { 0 };
        self.taken += 1;
        self.stored.get(skipped + self.taken - 1).copied()
    }

    /// Every node that no earlier item has taken.
    pub fn claim_all(&mut self) -> &[&'a Node] {
        let first = std::mem::replace(&mut self.taken, self.stored.len());
        self.stored.get(first..).unwrap_or_default()
    }
}

pub(super) fn item_key(item: &Item) -> String {
    let mut key = String::new();
    write_key(&mut key, item.css(), || item.children.clone());
    key
}

pub(super) fn node_key(sheet: &Document, node: &Node) -> String {
    let mut key = String::new();
    if let Some(css) = Css::of(node) {
        write_key(&mut key, css, || Item::beneath(sheet, node));
    }
    key
}

/// The key of a rule or at-rule by its head alone.
pub(super) fn head_key(css: Css<'_>) -> String {
    let mut key = String::new();
    write_head(&mut key, css);
    key
}

/// Blocks without a name are told apart by what they hold.
fn write_key(key: &mut String, css: Css<'_>, children: impl FnOnce() -> Vec<Item>) {
    write_head(key, css);
    if css.is_at_rule("font-face") {
        let children = children();
        for descriptor in FACE_DESCRIPTORS {
            let value = children.iter().rev().find_map(|child| match child.css() {
                Css::Declaration { name, value } if name.eq_ignore_ascii_case(descriptor) => Some(value),
                _ => None,
            });
            key.push(';');
            let value = value.unwrap_or_default().to_lowercase().replace(['"', '\''], "");
            write_normalized(key, if matches!(value.as_str(), "normal" | "400") { "" } else { &value }, b",");
        }
    } else if css.is_at_rule("layer") && css.has_block() && !css.is_group() {
        _ = write!(key, "{}", BuildHasherDefault::<DefaultHasher>::default().hash_one(children()));
    }
}

fn write_head(key: &mut String, css: Css<'_>) {
    match css {
        Css::Rule { selector } => write_normalized(key, selector, b",>+~"),
        Css::Comment { text } => key.extend(["/*", text]),
        Css::Declaration { name, .. } => {
            key.extend([";", name]);
            if !name.starts_with("--") {
                key.make_ascii_lowercase();
            }
        }
        Css::AtRule { name, prelude, has_block } => {
            key.extend([if has_block { "@" } else { ";@" }, name, " "]);
            key.make_ascii_lowercase();
            // A sheet has one encoding, so any two `@charset`s match.
            if !css.is_at_rule("charset") {
                write_normalized(key, prelude, if css.is_at_rule("scope") { b",>+~" } else { b",:<>=" });
            }
            if css.is_at_rule("media") {
                key.make_ascii_lowercase();
            }
        }
    }
}

/// Evens out what cannot change the meaning: the sort of quote, runs of spaces, and spaces beside `tight` characters.
fn write_normalized(key: &mut String, text: &str, tight: &[u8]) {
    let is_tight = |c: char| u8::try_from(c).is_ok_and(|byte| tight.contains(&byte));
    let (mut quote, mut is_escaped, mut has_space, mut takes_space) = (None, false, false, false);
    for character in text.chars() {
        if is_escaped || quote.is_some_and(|quote| quote != character) {
            key.push(character);
            is_escaped = !is_escaped && character == '\\';
        } else if character.is_ascii_whitespace() {
            has_space = true;
        } else {
            if has_space && takes_space && !is_tight(character) && !matches!(character, ')' | ']') {
                key.push(' ');
            }
            let is_quote = matches!(character, '"' | '\'');
            key.push(if is_quote { '"' } else { character });
            quote = (is_quote && quote.is_none()).then_some(character);
            (is_escaped, has_space) = (character == '\\', false);
            takes_space = !is_tight(character) && !matches!(character, '(' | '[');
        }
    }
}
