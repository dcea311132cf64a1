//! Titles and labels for what the source names only by a slug or a file's name.

/// `opening-hours` as "Opening hours".
pub(super) fn from_slug(slug: &str) -> String {
    capitalized(slug.replace(['-', '_'], " ").trim())
}

pub(super) fn capitalized(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
