//! Reads a stylesheet's draft a page at a time. Each page is whole CSS, inside the at-rules that it stands in.

use std::{collections::BTreeSet, ops::ControlFlow};

use cssparser::{ParseError, Parser, Token};
use daybook_domain::{
    Document, DocumentKind, Node, NodeId, Refusal, Site, Version,
    activity::Shown,
    excerpt,
    stylesheet::{self, Css, ReadNote, SITE_SLUG},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::print;
use crate::budget::text_cost;

/// What a result takes besides its CSS or names.
const OVERHEAD_BYTES: usize = 300;
const LISTED_STYLESHEETS: usize = 20;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadStyles {
    pub format: Option<Format>,
    /// Only rules that mention this class.
    pub class_name: Option<String>,
    /// The `:root` variables. Default: true, unless className is given.
    pub include_tokens: Option<bool>,
    /// Id or slug; default `site`.
    pub stylesheet: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    Full,
    Summary,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Styles {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub css: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<String>,
    /// Pass it as `cursor` to read on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_stylesheets: Vec<String>,
}

/// At most `budget` bytes of JSON, with the nodes that they show whole.
pub fn read(site: &Site, input: &ReadStyles, budget: usize) -> Result<(Styles, Option<Shown>), Refusal> {
    let sheet = match &input.stylesheet {
        Some(name) if name != SITE_SLUG => Some(stylesheet::find(site, name)?),
        _ => site.named(Version::Draft, DocumentKind::Stylesheet, SITE_SLUG),
    };
    let others = site.of_kind(Version::Draft, DocumentKind::Stylesheet);
    let others = others.filter(|other| Some(other.id()) != sheet.map(Document::id)).take(LISTED_STYLESHEETS);
    let other_stylesheets: Vec<String> = others.map(|other| excerpt(other.slug(), 40).into_owned()).collect();
    let room =
        budget.saturating_sub(OVERHEAD_BYTES + other_stylesheets.iter().map(|slug| slug.len() + 3).sum::<usize>());
    let class = input.class_name.as_deref().map(|name| name.trim().trim_start_matches('.'));
    let filter = Filter { class, includes_tokens: input.include_tokens.unwrap_or(class.is_none()) };
    let cursor = input.cursor.as_deref();

    let (styles, shown) = match (sheet, input.format) {
        (None, Some(Format::Summary)) => (Styles { classes: Some(Vec::new()), ..Styles::default() }, None),
        (None, _) => (Styles { css: Some(String::new()), ..Styles::default() }, None),
        (Some(sheet), Some(Format::Summary)) => (summary(sheet, filter, cursor, room)?, None),
        (Some(sheet), _) => {
            let mut page = PageOfCss::starting_at(sheet, cursor, filter, room)?;
            let next = page.add_children(sheet.root(), true).break_value();
            page.close_to(0);
            if let Some((first, last)) = page.ends.filter(|_| cursor.is_some() || next.is_some() || page.has_gap) {
                page.css += &format!("{}\n", ReadNote::Page { first, last });
            }
            let is_whole = next.is_none() && page.shown.len() + 1 >= sheet.len();
            let shown = if is_whole { Shown::whole(sheet) } else { Shown::nodes(sheet, page.shown) };
            (Styles { css: Some(page.css), next: next.map(|id| id.to_string()), ..Styles::default() }, Some(shown))
        }
    };
    Ok((Styles { other_stylesheets, ..styles }, shown))
}

fn stale_cursor() -> Refusal {
    Refusal::invalid("`cursor` is not a place in this stylesheet, which may have changed.")
        .hint("Pass the `next` of the last read, or read again without `cursor`.")
}

#[derive(Clone, Copy)]
struct Filter<'a> {
    class: Option<&'a str>,
    includes_tokens: bool,
}

impl Filter<'_> {
    /// A rule is shown whole or not at all.
    fn accepts(self, sheet: &Document, rule: &Node) -> bool {
        let mut tokens = sheet.children(rule).map(|child| token_name(sheet, child).is_some());
        match self.class {
            None => self.includes_tokens || rule.children().is_empty() || !tokens.all(|is_token| is_token),
            Some(wanted) => {
                self.includes_tokens && tokens.any(|is_token| is_token)
                    || sheet.subtree(rule).any(|node| classes_of(node).iter().any(|class| class == wanted))
            }
        }
    }
}

fn token_name<'a>(sheet: &'a Document, node: &'a Node) -> Option<&'a str> {
    match (Css::of(node)?, Css::of(sheet.parent(node)?)?) {
        (Css::Declaration { name, .. }, Css::Rule { selector }) if name.starts_with("--") => {
            selector.split(',').any(|part| part.trim() == ":root").then_some(name)
        }
        _ => None,
    }
}

/// The classes in a rule's selector, unescaped.
fn classes_of(node: &Node) -> Vec<String> {
    fn collect(parser: &mut Parser<'_>, classes: &mut Vec<String>) {
        let mut follows_dot = false;
        while let Ok(token) = parser.next_including_whitespace().cloned() {
            match &token {
                Token::Ident(name) if follows_dot => classes.push(name.to_string()),
                Token::Function(_) => {
                    _ = parser.parse_nested_block(|inner| {
                        collect(inner, classes);
                        Ok::<_, ParseError<()>>(())
                    });
                }
                _ => {}
            }
            follows_dot = token == Token::Delim('.');
        }
    }
    let mut classes = Vec::new();
    if let Some(Css::Rule { selector }) = Css::of(node) {
        collect(&mut Parser::new(selector), &mut classes);
    }
    classes
}

/// Class names, then token names, each in alphabetical order. The cursor counts the names already given.
fn summary(sheet: &Document, filter: Filter<'_>, cursor: Option<&str>, mut room: usize) -> Result<Styles, Refusal> {
    let classes = sheet.nodes().flat_map(classes_of).filter(|class| filter.class.is_none_or(|wanted| wanted == class));
    let tokens = sheet.nodes().filter(|_| filter.includes_tokens).filter_map(|node| token_name(sheet, node));
    let names: BTreeSet<(bool, String)> =
        classes.map(|class| (false, class)).chain(tokens.map(|token| (true, token.to_owned()))).collect();
    let first = cursor.map_or(Ok(0), str::parse).map_err(|_| stale_cursor())?;
    let (mut classes, mut tokens, mut next) = (Vec::new(), Vec::new(), None);
    for (index, (is_token, name)) in names.into_iter().enumerate().skip(first) {
        let name = excerpt(&name, 200).into_owned();
        match room.checked_sub(text_cost(&name) + 3) {
            None if index > first => {
                next = Some(index.to_string());
                break;
            }
            left => room = left.unwrap_or_default(),
        }
        if is_token { tokens.push(name) } else { classes.push(name) }
    }
    Ok(Styles { classes: Some(classes), tokens, next, ..Styles::default() })
}

struct PageOfCss<'a> {
    sheet: &'a Document,
    filter: Filter<'a>,
    /// The way down to the cursor, innermost first. It is empty once the cursor is reached.
    way: Vec<NodeId>,
    room: usize,
    css: String,
    /// The blocks that are open at the end of `css`.
    open: Vec<NodeId>,
    shown: Vec<NodeId>,
    /// The first and the last node that were added whole.
    ends: Option<(NodeId, NodeId)>,
    /// Something was too large for any page.
    has_gap: bool,
}

impl<'a> PageOfCss<'a> {
    fn starting_at(
        sheet: &'a Document,
        cursor: Option<&str>,
        filter: Filter<'a>,
        room: usize,
    ) -> Result<Self, Refusal> {
        let start =
            cursor.map(|id| id.parse().ok().and_then(|id| sheet.node(id)).ok_or_else(stale_cursor)).transpose()?;
        let way = std::iter::successors(start, |node| sheet.parent(node)).filter(|node| node.parent().is_some());
        let way = way.map(Node::id).collect();
        let (css, open, shown) = Default::default();
        Ok(PageOfCss { sheet, filter, way, room, css, open, shown, ends: None, has_gap: false })
    }

    /// Breaks with the first node that does not fit.
    fn add_children(&mut self, parent: &'a Node, is_outer: bool) -> ControlFlow<NodeId> {
        let first = self.way.pop();
        let sheet = self.sheet;
        for node in sheet.children(parent).skip_while(|node| first.is_some_and(|first| node.id() != first)) {
            let is_group = is_outer && Css::of(node).is_some_and(Css::is_group) && !node.children().is_empty();
            if is_group || !self.way.is_empty() {
                self.add_children(node, is_group)?;
            } else if !is_outer || self.filter.accepts(sheet, node) {
                self.add(node)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn add(&mut self, node: &'a Node) -> ControlFlow<NodeId> {
        let mut blocks: Vec<&Node> = self.sheet.ancestors(node).filter(|above| above.parent().is_some()).collect();
        blocks.reverse();
        let kept = self.open.iter().zip(&blocks).take_while(|(open, block)| **open == block.id()).count();
        let (mut text, mut closings) = (String::new(), String::new());
        for (depth, block) in blocks.iter().enumerate().skip(kept) {
            print::write_opening(block, depth, &mut text);
            print::write_closing(depth, &mut closings);
        }
        print::write_subtree(self.sheet, node, blocks.len(), &mut text);
        match self.room.checked_sub(text_cost(&text) + text_cost(&closings)) {
            Some(room) => {
                self.room = room;
                self.close_to(kept);
                self.css.push_str(&text);
                self.ends = Some((self.ends.map_or(node.id(), |(first, _)| first), node.id()));
                self.open.extend(blocks[kept..].iter().map(|block| block.id()));
                self.shown.extend(self.open[kept..].iter().copied().chain(self.sheet.subtree(node).map(Node::id)));
            }
            None if !self.css.is_empty() => return ControlFlow::Break(node.id()),
            None if !node.children().is_empty() => return self.add_children(node, false),
            None => {
                let start =
                    Css::of(node).map(|css| excerpt(&css.to_string(), 60).replace("*/", "")).unwrap_or_default();
                self.css = format!("{}\n", ReadNote::LeftOut { bytes: text.len(), start: &start });
                self.has_gap = true;
                self.room = self.room.saturating_sub(text_cost(&self.css));
            }
        }
        ControlFlow::Continue(())
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            self.open.pop();
            print::write_closing(self.open.len(), &mut self.css);
        }
    }
}
