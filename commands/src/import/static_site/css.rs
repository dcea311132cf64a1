//! A static site's CSS: its URLs are pointed at the imported files, and what it imports from the site is put in place.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};
use daybook_domain::{Refusal, limits, stylesheet::urls_in};
use rustc_hash::FxHashMap;
use url::Url;

use super::{
    Reader,
    files::{self, Target},
};
use crate::{
    import::plan::{Item, Key, Stylesheet, StylesheetLink},
    styles::closers,
};

/// A longer sheet may have more rules than a document holds, so it becomes several.
const PIECE_BYTES: usize = 768 << 10;
/// The files that one sheet may import, at any depth.
const MAX_IMPORTS: usize = 500;

/// The pieces of each sheet that is planned.
#[derive(Default)]
pub struct Sheets(FxHashMap<Key, Vec<Key>>);

/// One sheet with all that it imports.
#[derive(Default)]
struct Flattened<'a> {
    /// Imports from other hosts, which work only before any rule.
    outside: String,
    open: Vec<&'a str>,
    imports: usize,
}

impl<'a> Reader<'a> {
    /// The sheet of a `<link>`. `conditions` are media queries.
    pub(super) fn linked_sheet(
        &mut self,
        path: &'a str,
        id: Option<&str>,
        conditions: &[&str],
    ) -> Result<Vec<StylesheetLink>, Refusal> {
        let key = Key::new("site/sheet", &format!("{path}\0{}", conditions.join("\0")));
        if !self.sheets.0.contains_key(&key) {
            self.used.insert(path);
            let (css, base) = (self.files.text(path)?, files::base_of(path)?);
            let slug = [files::stem(path), if conditions.is_empty() { "" } else { "-conditional" }].concat();
            let css = self.whole_sheet(&css, &base, path, conditions)?;
            self.plan_sheet(key, path, slug, id, &css);
        }
        Ok(self.links_to(key))
    }

    /// The sheet of a `<style>`. Pages with the same one share it.
    pub(super) fn inline_sheet(
        &mut self,
        css: &str,
        (base, page): (&Url, &'a str),
        number: usize,
        conditions: &[&str],
    ) -> Result<Vec<StylesheetLink>, Refusal> {
        let css = self.whole_sheet(css, base, page, conditions)?;
        let content = Key::new("site/style", &css);
        if !self.sheets.0.contains_key(&content) {
            // It is known by its first page, so that a change to it is an update in the next run.
            let key = Key::new("site/style", &format!("{page}\0{number}"));
            self.plan_sheet(key, page, format!("{}-style-{number}", files::stem(page)), None, &css);
            self.sheets.0.insert(content, self.sheets.0.get(&key).cloned().unwrap_or_default());
        }
        Ok(self.links_to(content))
    }

    /// CSS that cannot import, as in a `style` attribute.
    pub(super) fn with_new_urls(&mut self, css: &str, base: &Url, place: &str) -> String {
        let (mut rewritten, mut copied) = (String::with_capacity(css.len()), 0);
        for (range, url) in urls_in(css) {
            if let Some(new) = self.new_url(base, &url, place) {
                rewritten.extend([&css[copied..range.start], &new]);
                copied = range.end;
            }
        }
        rewritten + &css[copied..]
    }

    fn links_to(&self, key: Key) -> Vec<StylesheetLink> {
        self.sheets.0.get(&key).into_iter().flatten().copied().map(StylesheetLink::Planned).collect()
    }

    fn plan_sheet(&mut self, key: Key, place: &str, slug: String, id: Option<&str>, css: &str) {
        let mut keys = Vec::new();
        for (index, piece) in pieces(css).into_iter().enumerate() {
            let (key, slug) = match index {
                0 => (key, slug.clone()),
                _ => (Key::new("site/piece", &format!("{key}{index}")), format!("{slug}-part-{}", index + 1)),
            };
            keys.push(key);
            let content =
                Stylesheet { slug, css: piece.to_owned(), link_id: id.filter(|_| index == 0).map(str::to_owned) };
            self.plan.stylesheets.push(Item { key, place: place.to_owned(), content });
        }
        self.sheets.0.insert(key, keys);
    }

    fn whole_sheet(&mut self, css: &str, base: &Url, path: &'a str, conditions: &[&str]) -> Result<String, Refusal> {
        let mut flattened = Flattened { open: vec![path], ..Flattened::default() };
        let rules = self.flatten(css, base, path, &mut flattened)?;
        let rules = conditions.iter().try_fold(rules, |rules, media| under(&format!("@media {media}"), rules))?;
        Ok(flattened.outside + &rules)
    }

    fn flatten(&mut self, css: &str, base: &Url, path: &str, sheet: &mut Flattened<'a>) -> Result<String, Refusal> {
        let (mut rules, mut copied) = (String::new(), 0);
        for import in imports(css) {
            rules.push_str(&css[copied..import.statement.start]);
            copied = import.statement.end;
            match self.files.find(base, &import.url) {
                Target::Elsewhere => sheet.outside.extend([css[import.statement].trim_end_matches(';'), ";\n"]),
                Target::Missing(url) => self.note_missing(path, &url),
                Target::File { path: imported, .. } if sheet.open.contains(&imported) => {}
                Target::File { path: imported, .. } => {
                    sheet.imports += 1;
                    if sheet.imports > MAX_IMPORTS || sheet.open.len() > limits::CSS_DEPTH {
                        return Err(Refusal::too_large(format!("{path}: a sheet may import {MAX_IMPORTS} files.")));
                    }
                    self.used.insert(imported);
                    self.plan.changed(imported, "This stylesheet is now part of each one that imported it.");
                    sheet.open.push(imported);
                    let inner =
                        self.flatten(&self.files.text(imported)?, &files::base_of(imported)?, imported, sheet)?;
                    sheet.open.pop();
                    let closed = [inner.as_str(), &closers(&inner)?, "\n"].concat();
                    rules.push_str(&import.wrappers.iter().rev().try_fold(closed, |inner, rule| under(rule, inner))?);
                    if rules.len() > limits::REQUEST_BYTES {
                        return Err(Refusal::too_large(format!("{path}: with its imports it is larger than 16 MiB.")));
                    }
                }
            }
        }
        Ok(rules + &self.with_new_urls(&css[copied..], base, path))
    }
}

fn under(at_rule: &str, rules: String) -> Result<String, Refusal> {
    Ok(format!("{at_rule} {{\n{rules}{}\n}}\n", closers(&rules)?))
}

struct Import {
    statement: Range<usize>,
    url: String,
    /// The at-rules that say what its layer and conditions say, outermost first.
    wrappers: Vec<String>,
}

/// The `@import`s that a browser follows, which are those before any rule.
fn imports(css: &str) -> Vec<Import> {
    let (mut parser, mut found) = (Parser::new(css), Vec::new());
    loop {
        parser.skip_whitespace();
        let start = parser.position();
        let Ok(Token::AtKeyword(name)) = parser.next().cloned() else { return found };
        let is_import = name.eq_ignore_ascii_case("import");
        let url = is_import.then(|| parser.expect_url_or_string().ok()).flatten().map(|url| url.to_string());
        let (mut wrappers, mut media) = (Vec::new(), parser.position());
        let mut end = media;
        while let Ok(token) = parser.next().cloned() {
            let is = |word: &str| matches!(&token, Token::Function(name) | Token::Ident(name) if name.eq_ignore_ascii_case(word));
            let mut inside = "";
            match token {
                Token::Semicolon => break,
                Token::CurlyBracketBlock => return found,
                Token::Function(_) | Token::ParenthesisBlock => inside = skip_block(&mut parser),
                _ => {}
            }
            end = parser.position();
            if is("layer") || is("supports") {
                wrappers.push(if is("layer") { format!("@layer {inside}") } else { format!("@supports ({inside})") });
                media = end;
            }
        }
        let media = parser.slice(media..end).trim();
        wrappers.extend((!media.is_empty()).then(|| format!("@media {media}")));
        let statement = start.byte_index()..parser.position().byte_index();
        found.extend(url.map(|url| Import { statement, url, wrappers }));
    }
}

/// Yields what is inside the block that has just opened.
fn skip_block<'i>(parser: &mut Parser<'i>) -> &'i str {
    let inside = parser.parse_nested_block(|inner| {
        let start = inner.position();
        while inner.next().is_ok() {}
        Ok::<_, ParseError<()>>(inner.slice_from(start))
    });
    inside.unwrap_or_default()
}

/// Cut between top-level rules.
fn pieces(css: &str) -> Vec<&str> {
    let (mut parser, mut pieces, mut start) = (Parser::new(css), Vec::new(), 0);
    while css.len() - start > PIECE_BYTES
        && let Ok(token) = parser.next()
    {
        if *token == Token::CurlyBracketBlock {
            skip_block(&mut parser);
            let end = parser.position().byte_index();
            if end - start > PIECE_BYTES / 2 {
                pieces.push(&css[start..end]);
                start = end;
            }
        }
    }
    pieces.push(&css[start..]);
    pieces
}
