//! Relative URLs in CSS. A browser resolves them against the sheet's address, which the author never chose.

use cssparser::{ParseError, Parser, Token};

/// Puts a slash before each relative URL. From a sheet one folder below the root, `../` already leads there.
pub(super) fn from_site_root(css: &str, is_one_folder_deep: bool) -> String {
    let mut starts = Vec::new();
    find_relative(&mut Parser::new(css), false, &mut starts);
    starts.retain(|start| !(is_one_folder_deep && css[*start..].starts_with("../")));
    let mut rooted = String::with_capacity(css.len() + starts.len());
    let mut written = 0;
    for start in starts {
        rooted.extend([&css[written..start], "/"]);
        written = start;
    }
    rooted + &css[written..]
}

fn find_relative(parser: &mut Parser<'_>, strings_are_urls: bool, starts: &mut Vec<usize>) {
    let (mut follows_import, mut in_namespace) = (false, false);
    loop {
        parser.skip_whitespace();
        let start = parser.position();
        let Ok(token) = parser.next().cloned() else { return };
        let mut note = |url: &str, opener: char| {
            let source = parser.slice_from(start);
            let inside = source.split_once(opener).map_or("", |(_, rest)| rest.trim_start());
            starts.extend(is_relative(url).then_some(start.byte_index() + source.len() - inside.len()));
        };
        match &token {
            // A namespace is a name, and is never fetched.
            _ if in_namespace => in_namespace = token != Token::Semicolon,
            Token::AtKeyword(name) => in_namespace = name.eq_ignore_ascii_case("namespace"),
            Token::UnquotedUrl(url) => note(url, '('),
            Token::QuotedString(url) if strings_are_urls || follows_import => {
                note(url, if parser.slice_from(start).starts_with('"') { '"' } else { '\'' });
            }
            Token::Function(_) | Token::CurlyBracketBlock | Token::ParenthesisBlock | Token::SquareBracketBlock => {
                let takes_urls = |name: &str| matches!(name, "url" | "src" | "image-set" | "-webkit-image-set");
                let holds_urls = matches!(&token, Token::Function(name) if takes_urls(&name.to_ascii_lowercase()));
                _ = parser.parse_nested_block(|inner| {
                    find_relative(inner, holds_urls, starts);
                    Ok::<_, ParseError<()>>(())
                });
            }
            _ => {}
        }
        follows_import = matches!(&token, Token::AtKeyword(name) if name.eq_ignore_ascii_case("import"));
    }
}

fn is_relative(url: &str) -> bool {
    let url = url.trim();
    let has_scheme = url.split(['/', '?', '#']).next().is_some_and(|first| first.contains(':'));
    !(url.is_empty() || has_scheme || url.starts_with(['/', '\\', '#']))
}
