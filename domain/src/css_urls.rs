//! Finds the URLs that CSS makes a browser fetch.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};

use crate::limits;

/// Each URL, with where it is written: inside its quotes or brackets.
pub fn urls_in(css: &str) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    find(&mut Parser::new(css), false, 0, &mut found);
    found
}

fn find(parser: &mut Parser<'_>, strings_are_urls: bool, depth: usize, found: &mut Vec<(Range<usize>, String)>) {
    let (mut follows_import, mut in_namespace) = (false, false);
    loop {
        parser.skip_whitespace();
        let start = parser.position();
        let Ok(token) = parser.next().cloned() else { return };
        let source = parser.slice_from(start);
        let mut note = |url: &str, opener: char, closer: char| {
            let rest = source.split_once(opener).map_or("", |(_, rest)| rest.trim_start());
            let first = start.byte_index() + source.len() - rest.len();
            found.push((first..first + rest.strip_suffix(closer).unwrap_or(rest).len(), url.to_owned()));
        };
        match &token {
            // A namespace is a name, and is never fetched.
            _ if in_namespace => in_namespace = token != Token::Semicolon,
            Token::AtKeyword(name) => in_namespace = name.eq_ignore_ascii_case("namespace"),
            Token::UnquotedUrl(url) => note(url, '(', ')'),
            Token::QuotedString(url) if strings_are_urls || follows_import => {
                let quote = if source.starts_with('"') { '"' } else { '\'' };
                note(url, quote, quote);
            }
            Token::Function(_) | Token::CurlyBracketBlock | Token::ParenthesisBlock | Token::SquareBracketBlock
                if depth < 2 * limits::CSS_DEPTH =>
            {
                let takes_urls = |name: &str| matches!(name, "url" | "src" | "image-set" | "-webkit-image-set");
                let holds_urls = matches!(&token, Token::Function(name) if takes_urls(&name.to_ascii_lowercase()));
                _ = parser.parse_nested_block(|inner| {
                    find(inner, holds_urls, depth + 1, found);
                    Ok::<_, ParseError<()>>(())
                });
            }
            _ => {}
        }
        follows_import = matches!(&token, Token::AtKeyword(name) if name.eq_ignore_ascii_case("import"));
    }
}
