//! What a `<template>` element asks the renderer to do. One with none of these attributes is plain HTML.

use super::{
    expression::{is_name_character, sole_binding, unquoted},
    vocabulary::{ENTRY, ITEM, VARIABLES},
};
use crate::{Document, Node, NodeKind, Refusal, Value, excerpt, markup::Element};

pub const COMPONENT: &str = "component";
pub const LOOP_ATTRIBUTES: [&str; 8] = ["each", "as", "where", "sort", "limit", "offset", "paginate", "locale"];
/// In a template for tags: the entries that have the page's tag.
const TAGGED_ENTRIES: &str = "tag.entries";

#[derive(Clone, Copy, Debug)]
pub enum Directive<'a> {
    /// Its own children show when nothing fills it.
    Outlet,
    /// Its other attributes are props, and its children fill the component's outlet.
    Component(&'a str),
    Each(Loop<'a>),
    If(&'a str),
    /// It shows if the conditions and loops right before it showed nothing, and its own `if` holds.
    Else(Option<&'a str>),
}

impl<'a> Directive<'a> {
    pub fn of(node: &'a Node) -> Option<Directive<'a>> {
        let element = Element(node);
        if node.kind() != NodeKind::Element || element.tag() != "template" {
            return None;
        }
        let has = |name| element.attribute(name).is_some();
        let condition = element.attribute("if").map(unbraced);
        match element.attribute(COMPONENT) {
            Some(slug) => Some(Directive::Component(slug.trim())),
            None if has("each") => Some(Directive::Each(Loop(element))),
            None if has("outlet") => Some(Directive::Outlet),
            None if has("else") => Some(Directive::Else(condition)),
            None => condition.map(Directive::If),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Directive::Outlet => "outlet",
            Directive::Component(_) => COMPONENT,
            Directive::Each(_) => "each",
            Directive::If(_) => "if",
            Directive::Else(_) => "else",
        }
    }
}

/// `each` and `if` are expressions already, and are often written with braces all the same.
fn unbraced(source: &str) -> &str {
    sole_binding(source).unwrap_or(source.trim())
}

#[derive(Clone, Copy, Debug)]
pub struct Loop<'a>(pub Element<'a>);

/// What a loop goes over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source<'a> {
    /// `posts`
    Collection(&'a str),
    /// `posts.tags`: every tag that entries have in that field.
    Tags { collection: &'a str, field: &'a str },
    /// `tag.entries`
    Tagged,
    /// Any expression, such as `entry.gallery`.
    List(&'a str),
}

impl<'a> Loop<'a> {
    pub fn source(self, document: &Document) -> Source<'a> {
        let each = unbraced(self.0.attribute("each").unwrap_or_default());
        let (first, rest) = each.split_once('.').unwrap_or((each, ""));
        let is_word = |text: &str| text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        let is_alias =
            || document.ancestors(self.0.0).any(|above| Loop::of(above).and_then(Loop::alias) == Some(first));
        match rest {
            _ if each == TAGGED_ENTRIES => Source::Tagged,
            _ if !is_word(first) || !is_word(rest) || VARIABLES.contains(&first) || is_alias() => Source::List(each),
            "" => Source::Collection(first),
            field => Source::Tags { collection: first, field },
        }
    }

    pub fn of(node: &'a Node) -> Option<Loop<'a>> {
        if let Directive::Each(each) = Directive::of(node)? { Some(each) } else { None }
    }

    pub fn alias(self) -> Option<&'a str> {
        self.0.attribute("as").map(str::trim)
    }

    /// The name of the current value inside the loop.
    pub fn variable(self, source: Source<'_>) -> &'a str {
        self.alias().unwrap_or(if source.is_query() { ENTRY } else { ITEM })
    }

    pub fn paginates(self) -> bool {
        self.0.attribute("paginate").is_some()
    }

    /// `sort`, `limit`, `offset` or `locale`, any of which may be bound.
    pub fn setting(self, name: &str) -> Option<&'a Value> {
        self.0.attributes().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// The parts of `where="price >= 5 and tags contains tag.name"`.
    pub fn clauses(self) -> Result<Vec<Clause<'a>>, Refusal> {
        let Some(source) = self.0.attribute("where") else { return Ok(Vec::new()) };
        let words = |word: &'static str| {
            let stands_alone = move |at: &usize| {
                source[..*at].ends_with(char::is_whitespace)
                    && source[*at..].strip_prefix(word).is_some_and(|after| after.starts_with(char::is_whitespace))
            };
            unquoted(source).filter(|(_, depth)| *depth == 0).map(|(at, _)| at).filter(stands_alone)
        };
        if source.contains("{{") || words("or").next().is_some() {
            return Err(Clause::refuse(source));
        }
        let starts = std::iter::once(0).chain(words("and").map(|at| at + "and".len()));
        let ends = words("and").chain([source.len()]);
        starts.zip(ends).map(|(start, end)| Clause::parse(source[start..end].trim())).collect()
    }
}

impl Source<'_> {
    /// Whether the query engine finds its values, so that it can be filtered, sorted and paginated.
    pub fn is_query(self) -> bool {
        matches!(self, Source::Collection(_) | Source::Tagged)
    }
}

/// One filter of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clause<'a> {
    pub field: &'a str,
    /// As the query engine calls it, such as `gte`.
    pub operator: &'static str,
    /// An expression, which is evaluated outside the loop.
    pub operand: &'a str,
}

impl<'a> Clause<'a> {
    const OPERATORS: [(&'static str, &'static str); 9] = [
        ("==", "eq"),
        ("!=", "ne"),
        (">=", "gte"),
        ("<=", "lte"),
        (">", "gt"),
        ("<", "lt"),
        ("=", "eq"),
        ("in ", "in"),
        ("contains ", "contains"),
    ];

    fn parse(source: &'a str) -> Result<Clause<'a>, Refusal> {
        let named = source.strip_prefix("entry.").unwrap_or(source);
        let (field, rest) = named.split_at(named.find(|c| !is_name_character(c)).unwrap_or(named.len()));
        let clause = |(sign, operator): (&str, _)| {
            Some(Clause { field, operator, operand: rest.trim_start().strip_prefix(sign)?.trim() })
        };
        let clause = Clause::OPERATORS.into_iter().find_map(clause).filter(|_| !field.is_empty());
        clause.ok_or_else(|| Clause::refuse(source))
    }

    fn refuse(source: &str) -> Refusal {
        Refusal::invalid(format!("`{}` is not a filter.", excerpt(source, 80))).hint(
            "Nothing was saved. Write a field, one of == != < <= > >= in contains, and a value without braces; join \
             several with `and`: where=\"price >= 5 and tags in ['tea', 'cake'] and id != entry.id\".",
        )
    }
}
