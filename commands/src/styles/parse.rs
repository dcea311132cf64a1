//! Reads CSS as a browser splits it, keeping each selector, prelude and value in the author's spelling.
//!
//! Every stored piece is complete in itself: printed next to any other, it reads back the same.

use cssparser::{ParseError, Parser, SourcePosition, Token};
use daybook_domain::{Document, Node, Refusal, Text, check::too_many_nodes, excerpt, limits, stylesheet::Css};

use super::unclosed;

/// A rule, at-rule, declaration or comment that is not in a stylesheet yet.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Item {
    head: Head,
    pub children: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Head {
    AtRule { name: Text, prelude: Text, has_block: bool },
    Rule { selector: Text },
    Declaration { name: Text, value: Text },
    Comment { text: Text },
}

impl Item {
    pub fn new(css: Css<'_>, children: Vec<Item>) -> Item {
        let head = match css {
            Css::AtRule { name, prelude, has_block } => {
                Head::AtRule { name: name.into(), prelude: prelude.into(), has_block }
            }
            Css::Rule { selector } => Head::Rule { selector: selector.into() },
            Css::Declaration { name, value } => Head::Declaration { name: name.into(), value: value.into() },
            Css::Comment { text } => Head::Comment { text: text.into() },
        };
        Item { head, children }
    }

    /// Copies of everything beneath a stored node.
    pub fn beneath(sheet: &Document, node: &Node) -> Vec<Item> {
        sheet.children(node).filter_map(|child| Some(Item::new(Css::of(child)?, Item::beneath(sheet, child)))).collect()
    }

    pub fn css(&self) -> Css<'_> {
        match &self.head {
            Head::AtRule { name, prelude, has_block } => Css::AtRule { name, prelude, has_block: *has_block },
            Head::Rule { selector } => Css::Rule { selector },
            Head::Declaration { name, value } => Css::Declaration { name, value },
            Head::Comment { text } => Css::Comment { text },
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Parsed {
    pub items: Vec<Item>,
    pub warnings: Vec<String>,
    nodes: usize,
}

pub(super) fn parse(css: &str) -> Result<Parsed, Refusal> {
    let css = css.strip_prefix('\u{feff}').unwrap_or(css);
    let css = css.strip_suffix('\\').filter(|_| unclosed::ends_in_escape(css)).unwrap_or(css);
    let closers = unclosed::closers(css)?;
    let mut parsed = Parsed::default();
    if !closers.is_empty() {
        parsed.warnings.push(format!("The CSS ended early, so `{closers}` was added to close it."));
    }
    let closed = [css, &closers].concat();
    let mut parser = Parser::new(&closed);
    parser.set_nested_block_limit(0);
    parsed.items = parsed.block(&mut parser, true).map_err(|_| too_many_nodes())?;
    Ok(parsed)
}

/// The tokens up to a semicolon, a block or the end.
struct Run<'i> {
    text: &'i str,
    opens_block: bool,
    fault: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    Block,
    Semicolon,
    Either,
}

impl Parsed {
    /// Fails only when there are more nodes than a document can hold.
    fn block(&mut self, parser: &mut Parser<'_>, is_top: bool) -> Result<Vec<Item>, ParseError<()>> {
        let mut items = Vec::new();
        loop {
            let start = parser.state();
            let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else { return Ok(items) };
            let item = match token {
                Token::WhiteSpace(_) => continue,
                Token::CDO | Token::CDC if is_top => continue,
                Token::Semicolon if !is_top => continue,
                Token::Comment(text) => Some(Item::new(Css::Comment { text }, Vec::new())),
                Token::AtKeyword(_) => self.at_rule(parser, start.position())?,
                _ => {
                    parser.reset(&start);
                    self.rule_or_declaration(parser, is_top)?
                }
            };
            items.extend(item);
            self.nodes += 1;
            if self.nodes > limits::DOCUMENT_NODES {
                return Err(ParseError::custom(()));
            }
        }
    }

    fn at_rule(&mut self, parser: &mut Parser<'_>, start: SourcePosition) -> Result<Option<Item>, ParseError<()>> {
        let name = parser.slice_from(start).trim_start_matches('@');
        let prelude = run(parser, Until::Either);
        let css = Css::AtRule { name, prelude: prelude.text, has_block: prelude.opens_block };
        self.finish(parser, start, css, prelude.opens_block, prelude.fault)
    }

    fn rule_or_declaration(&mut self, parser: &mut Parser<'_>, is_top: bool) -> Result<Option<Item>, ParseError<()>> {
        let state = parser.state();
        let start = state.position();
        if !is_top && let Some(name) = property_name(parser) {
            let is_custom = name.starts_with("--");
            let value = run(parser, if is_custom { Until::Semicolon } else { Until::Either });
            // With a block after it, `a:hover` was a selector.
            if !value.opens_block {
                let fault = value.fault.or((value.text.is_empty() && !is_custom).then_some("it has no value"));
                return self.finish(parser, start, Css::Declaration { name, value: value.text }, false, fault);
            }
        }
        parser.reset(&state);
        let selector = run(parser, if is_top { Until::Block } else { Until::Either });
        let fault = match selector {
            Run { opens_block: false, .. } if is_top => Some("it is not a rule"),
            Run { opens_block: false, .. } => Some("it is neither a declaration nor a rule"),
            Run { text: "", .. } => Some("it has no selector"),
            _ => selector.fault,
        };
        self.finish(parser, start, Css::Rule { selector: selector.text }, selector.opens_block, fault)
    }

    /// Reads the block that follows, if one does, and keeps or drops the whole.
    fn finish(
        &mut self,
        parser: &mut Parser<'_>,
        start: SourcePosition,
        css: Css<'_>,
        has_block: bool,
        fault: Option<&str>,
    ) -> Result<Option<Item>, ParseError<()>> {
        if let Some(why) = fault {
            let source = excerpt(parser.slice_from(start).trim_end_matches(['{', ';']).trim(), 60);
            let line = parser.current_source_location().line + 1;
            self.warnings.push(format!("Dropped `{source}` (CSS line {line}), as a browser would: {why}."));
            if has_block {
                // The parser skips to the block's end, whatever is in it.
                _ = parser.parse_nested_block(|_| Ok::<_, ParseError<()>>(()));
            }
            return Ok(None);
        }
        let children =
            if has_block { parser.parse_nested_block(|inner| self.block(inner, false))? } else { Vec::new() };
        Ok(Some(Item::new(css, children)))
    }
}

/// Consumes `name:`.
fn property_name<'i>(parser: &mut Parser<'i>) -> Option<&'i str> {
    let start = parser.position();
    parser.expect_ident().ok()?;
    let name = parser.slice_from(start);
    parser.expect_colon().ok().map(|()| name)
}

fn run<'i>(parser: &mut Parser<'i>, until: Until) -> Run<'i> {
    // Trimming goes by tokens, because a space can be part of an escape.
    let mut span: Option<(SourcePosition, SourcePosition)> = None;
    let mut fault = None;
    let opens_block = loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace_and_comments() else { break false };
        let found = match token {
            Token::WhiteSpace(_) => continue,
            Token::Semicolon if until != Until::Block => break false,
            Token::CurlyBracketBlock if until != Until::Semicolon => break true,
            Token::Semicolon => Some("a stray `;` is part of its selector"),
            Token::BadString(_) => Some("a string is not closed on its line"),
            Token::BadUrl(_) => Some("an unquoted url() holds a space, quote or bracket"),
            Token::Delim('\\') => Some("it holds a stray backslash"),
            Token::CloseCurlyBracket | Token::CloseParenthesis | Token::CloseSquareBracket => {
                Some("it closes a bracket that was never opened")
            }
            Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock | Token::CurlyBracketBlock => {
                let inside = parser.parse_nested_block(|inner| Ok::<_, ParseError<()>>(inner.expect_no_error_token()?));
                inside.err().map(|_| "a bracket, string or url() in it is not closed")
            }
            _ => None,
        };
        fault = fault.or(found);
        span = Some((span.map_or(start, |(first, _)| first), parser.position()));
    };
    Run { text: span.map_or("", |(first, last)| parser.slice(first..last)), opens_block, fault }
}
