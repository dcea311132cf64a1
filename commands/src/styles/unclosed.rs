//! What CSS leaves open at its end. A browser closes it there; stored open, it would swallow whatever is added later.

use cssparser::{ParseError, Parser, Token};
use daybook_domain::{Refusal, limits};

/// The text that closes every open comment, string, URL and bracket. Refuses nesting past the limit, so whatever
/// reads the CSS afterwards may recurse.
pub(crate) fn closers(css: &str) -> Result<String, Refusal> {
    let mut parser = Parser::new(css);
    parser.set_nested_block_limit(0);
    let mut scan = Scan { end: css.len(), closers: String::new() };
    scan.block(&mut parser, 0, 0)
        .map_err(|_| Refusal::too_large(format!("CSS can be nested at most {} deep.", limits::CSS_DEPTH)))?;
    Ok(scan.closers)
}

/// Whether the text ends in a backslash that would escape the next character.
pub(super) fn ends_in_escape(text: &str) -> bool {
    text.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1
}

struct Scan {
    end: usize,
    closers: String,
}

impl Scan {
    fn block(&mut self, parser: &mut Parser<'_>, braces: usize, brackets: usize) -> Result<(), ParseError<()>> {
        if braces.max(brackets) > limits::CSS_DEPTH {
            return Err(ParseError::custom(()));
        }
        loop {
            let start = parser.position();
            let Ok(token) = parser.next_including_whitespace_and_comments().cloned() else { return Ok(()) };
            let (closer, braces, brackets) = match token {
                Token::CurlyBracketBlock => ('}', braces + 1, brackets),
                Token::SquareBracketBlock => (']', braces, brackets + 1),
                Token::ParenthesisBlock | Token::Function(_) => (')', braces, brackets + 1),
                _ => {
                    if parser.position().byte_index() == self.end {
                        self.closers.push_str(token_closer(&token, parser.slice_from(start)));
                    }
                    continue;
                }
            };
            let stop =
                parser.parse_nested_block(|inner| self.block(inner, braces, brackets).map(|()| inner.position()))?;
            if stop.byte_index() == self.end {
                self.closers.push(closer);
            }
        }
    }
}

fn token_closer(token: &Token<'_>, source: &str) -> &'static str {
    let (opener_bytes, closer) = match token {
        Token::Comment(_) if source.len() >= 4 && source.ends_with("*/") => return "",
        Token::Comment(_) => return "*/",
        Token::QuotedString(_) if source.starts_with('"') => (1, "\""),
        Token::QuotedString(_) => (1, "'"),
        Token::UnquotedUrl(_) | Token::BadUrl(_) => (4, ")"),
        _ => return "",
    };
    let is_closed = source.strip_suffix(closer).is_some_and(|rest| rest.len() >= opener_bytes && !ends_in_escape(rest));
    if is_closed { "" } else { closer }
}
