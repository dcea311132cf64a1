//! Slugs: making one from a title, and which ones can stand in an address.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::{Refusal, excerpt, limits};

/// The slug of the page at `/`.
pub const HOME_SLUG: &str = "index";
/// The slug of the page that is served where there is no other.
pub const NOT_FOUND_SLUG: &str = "404";

const RESERVED_SEGMENTS: [&str; 11] = [
    "admin",
    "api",
    "mcp",
    "oauth",
    "media",
    "healthz",
    "readyz",
    "metrics",
    ".well-known",
    "sitemap.xml",
    "robots.txt",
];

/// A readable slug for a title in any script. Latin letters lose their accents; other scripts keep their marks.
pub fn slug_from_title(title: &str) -> String {
    let mut slug = String::new();
    for character in title.nfkd().flat_map(char::to_lowercase).filter(|c| !matches!(c, '\'' | '’' | '\u{fe0f}')) {
        let is_mark = is_combining_mark(character);
        if slug.len() > limits::SLUG_BYTES / 2 {
            break;
        } else if is_mark && slug.ends_with(|base: char| base.is_ascii()) {
            continue;
        } else if is_mark || character.is_alphanumeric() {
            slug.push(character);
        } else if !slug.is_empty() && !slug.ends_with('-') {
            slug.push('-');
        }
    }
    match slug.trim_end_matches('-') {
        "" => symbols_slug(title),
        words => words.nfc().collect(),
    }
}

/// For a title with no letters, such as one emoji.
fn symbols_slug(title: &str) -> String {
    let symbols: String = title.nfc().filter(|c| !c.is_ascii() && is_slug_character(*c)).take(16).collect();
    if symbols.is_empty() { "untitled".to_owned() } else { symbols }
}

/// `tea`, `tea-2`, `tea-3` and so on, to find a free one among.
pub fn numbered_slugs(stem: &str) -> impl Iterator<Item = String> {
    std::iter::once(stem.to_owned()).chain((2u64..).map(move |number| format!("{stem}-{number}")))
}

/// A slug as a caller typed it, in the form that is stored and looked up.
pub fn normalize_slug(slug: &str) -> String {
    match slug.trim().trim_matches('/') {
        "" => HOME_SLUG.to_owned(),
        slug => slug.nfc().collect(),
    }
}

fn is_slug_character(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_alphanumeric() || matches!(character, '-' | '_' | '.' | '~')
    } else {
        !character.is_control() && !character.is_whitespace()
    }
}

/// Whether a slug can stand in a URL: one or more segments, joined by slashes.
pub fn check_slug(slug: &str) -> Result<(), Refusal> {
    if slug.len() > limits::SLUG_BYTES {
        return Err(Refusal::too_large(format!("A slug is limited to {} bytes.", limits::SLUG_BYTES)));
    }
    let is_segment = |segment: &str| !matches!(segment, "" | "." | "..") && segment.chars().all(is_slug_character);
    if slug.split('/').all(is_segment) {
        return Ok(());
    }
    Err(Refusal::invalid(format!("`{}` is not a usable slug.", excerpt(slug, 80))).hint(format!(
        "Use letters, digits, `-`, `_` and `.`, with `/` between segments, such as `{}`.",
        slug_from_title(slug)
    )))
}

/// Whether a path starts with a segment that Daybook serves itself.
pub fn is_reserved(path: &str) -> bool {
    let first = path.trim_start_matches('/').split('/').next().unwrap_or_default();
    first.starts_with('_') || RESERVED_SEGMENTS.iter().any(|reserved| reserved.eq_ignore_ascii_case(first))
}
