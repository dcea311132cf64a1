//! How text becomes words, for the index, for a query and for a snippet alike.
//!
//! Case and accents are folded away. In scripts that put no spaces between words, each character is a word and a query
//! is a phrase of them, so it can be as short as one character.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// A query's words past this many are ignored.
const QUERY_WORDS: usize = 32;
const SNIPPET_BYTES: usize = 200;
/// How much a snippet shows before its first match.
const LEAD_BYTES: usize = 60;

fn stands_alone(character: char) -> bool {
    matches!(character,
        '\u{0e00}'..='\u{0eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' // Thai, Lao, Burmese, Khmer
        | '\u{3005}'..='\u{3007}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// The marks that people leave out when they type: Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowels.
fn is_accent(character: char) -> bool {
    is_combining_mark(character) && matches!(character, '\u{0300}'..='\u{06ff}' | '\u{fe00}'..='\u{fe0f}')
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || !character.is_ascii() && is_combining_mark(character)
}

/// Where each word is.
fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|(_, c)| c.is_alphanumeric())?;
        let goes_on = |c: char| match stands_alone(first) {
            true => is_combining_mark(c) || matches!(c, '\u{ff9e}' | '\u{ff9f}'),
            false => is_letter(c) && !stands_alone(c),
        };
        while characters.next_if(|(_, c)| goes_on(*c)).is_some() {}
        Some(start..characters.peek().map_or(text.len(), |(end, _)| *end))
    })
}

fn fold(word: &str, out: &mut String) {
    if word.is_ascii() {
        return out.extend(word.chars().map(|c| c.to_ascii_lowercase()));
    }
    for character in word.nfkd().flat_map(char::to_lowercase).filter(|c| is_letter(*c) && !is_accent(*c)) {
        match character {
            'ß' => out.push_str("ss"),
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' | 'ð' => out.push('d'),
            'ı' => out.push('i'),
            'ς' => out.push('σ'),
            other => out.push(other),
        }
    }
}

/// The folded words of a text, with a space between them.
pub(super) fn folded(text: &str) -> String {
    let composed: Option<String> = (!unicode_normalization::is_nfc(text)).then(|| text.nfc().collect());
    let (text, mut out) = (composed.as_deref().unwrap_or(text), String::with_capacity(text.len()));
    for span in spans(text) {
        fold(&text[span], &mut out);
        out.push(' ');
    }
    out.pop();
    out
}

/// What someone typed. Nothing in it is an operator, but for double quotes around a phrase.
#[derive(Debug)]
pub(super) struct Terms {
    pub phrases: Vec<String>,
    /// The last word also matches longer ones, as it may still be being typed.
    pub is_unfinished: bool,
}

impl Terms {
    pub fn new(query: &str) -> Terms {
        let parts = query.split('"').enumerate().flat_map(|(index, part)| {
            part.split(move |c: char| index % 2 == 0 && (c.is_whitespace() || matches!(c, ',' | '、' | '，' | '。')))
        });
        let (mut phrases, mut left) = (Vec::new(), QUERY_WORDS);
        for part in parts.map(folded) {
            let words: Vec<&str> = part.split_whitespace().take(left).collect();
            left -= words.len();
            phrases.extend(Some(words.join(" ")).filter(|phrase| !phrase.is_empty() && !phrases.contains(phrase)));
        }
        let last_word = spans(query).last().map(|span| &query[span.start..]);
        let is_open = |word: &str| word.chars().count() > 1 && word.chars().all(|c| is_letter(c) && !stands_alone(c));
        Terms { phrases, is_unfinished: last_word.is_some_and(is_open) }
    }

    /// The part of `text` around the first match, or else its start, and where in that part the matches are.
    pub fn snippet(&self, text: &str) -> (String, Vec<Range<usize>>) {
        let first = self.matches(text).next().map_or(0, |span| span.start);
        let mut start = text.floor_char_boundary(first.saturating_sub(LEAD_BYTES));
        if start > 0 {
            start += text[start..first].find(' ').map_or(0, |space| space + 1);
        }
        let mut end = text.floor_char_boundary(start + SNIPPET_BYTES);
        if end < text.len() {
            end = text[first..end].rfind(' ').filter(|at| *at > LEAD_BYTES).map_or(end, |space| first + space);
        }
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let snippet = [ellipsis(start > 0), &text[start..end], ellipsis(end < text.len())].concat();
        let matches = self.matches(&snippet).collect();
        (snippet, matches)
    }

    /// In order, and never overlapping.
    fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let mut passed = 0;
        spans(text).filter_map(move |span| {
            let (rest, word) = (&text[span.start..], folded(&text[span.clone()]));
            let length = |(index, phrase): (usize, &String)| {
                let is_open = self.is_unfinished && index + 1 == self.phrases.len();
                let mut wanted = phrase.split(' ').peekable();
                word.starts_with(wanted.peek()?).then_some(())?;
                let (mut found, mut end) = (spans(rest), 0);
                while let Some(next) = wanted.next() {
                    let at = found.next()?;
                    let word = folded(&rest[at.clone()]);
                    (word == next || is_open && wanted.peek().is_none() && word.starts_with(next)).then_some(())?;
                    end = at.end;
                }
                Some(end)
            };
            let length = self.phrases.iter().enumerate().filter_map(length).max().filter(|_| span.start >= passed)?;
            passed = span.start + length;
            Some(span.start..passed)
        })
    }
}
