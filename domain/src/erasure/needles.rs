//! Finding erased text in values, and its echoes in summaries and logged arguments.

use aho_corasick::{AhoCorasick, MatchKind};

use super::MIN_TEXT_CHARS;
use crate::{Refusal, Value, page};

pub(super) const BLANK: &str = "[erased]";
/// Longer than any cut that a summary or a logged argument makes.
const LONGEST_ECHO_CHARS: usize = 200;
/// A value is recognised in a note by this much of its start, if it has at least half of it.
const VALUE_ECHO_CHARS: usize = 16;

pub(super) struct Needles {
    all: AhoCorasick,
    /// The text as a slug made from it would spell it.
    slug: Option<String>,
}

impl Needles {
    pub fn new(needles: impl IntoIterator<Item = String>) -> Result<Needles, Refusal> {
        let needles = needles.into_iter().filter(|needle| !needle.is_empty());
        let all =
            AhoCorasick::builder().ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest).build(needles);
        Ok(Needles { all: all.map_err(|_| Refusal::too_large("That is too much to erase at once."))?, slug: None })
    }

    pub fn for_text(text: &str) -> Result<Needles, Refusal> {
        let slug = Some(page::slug_from_title(text)).filter(|slug| slug.chars().count() >= MIN_TEXT_CHARS);
        // Links and redirects spell a name as its address does. A single word is spelled the same there.
        let in_address = slug.iter().filter(|slug| slug.contains('-')).map(|slug| format!("/{slug}"));
        let all =
            Needles::new([text.to_owned(), text.to_lowercase(), text.to_uppercase()].into_iter().chain(in_address))?;
        Ok(Needles { slug, ..all })
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.all.is_match(text)
    }

    pub fn occurs_in_property(&self, key: &str, value: &Value) -> bool {
        let in_slug = |slug: &String| key == page::key::SLUG && value.as_str().is_some_and(|text| text.contains(slug));
        let in_value = match value {
            Value::List(items) => items.iter().any(|item| self.occurs_in_property("", item)),
            Value::Integer(_) | Value::Decimal(_) => self.occur_in(&value.to_string()),
            _ => value.as_str().is_some_and(|text| self.occur_in(text)),
        };
        in_value || self.slug.as_ref().is_some_and(in_slug) || key.contains('@') && self.occur_in(key)
    }

    pub fn replace(&self, text: &str, with: &str) -> String {
        let mut replaced = String::with_capacity(text.len());
        self.all.replace_all_with(text, &mut replaced, |_, _, replaced| {
            replaced.push_str(with);
            true
        });
        replaced
    }

    pub fn blank_value(&self, value: &Value) -> Value {
        match value {
            _ if !self.occurs_in_property("", value) => value.clone(),
            Value::List(items) => Value::list(items.iter().map(|item| self.blank_value(item))),
            _ => value.as_str().map_or(Value::Erased, |text| value.with_text(self.replace(text, BLANK))),
        }
    }
}

/// The text as a note may have it: whole, as a slug, escaped as JSON, or cut off by an ellipsis.
pub(super) fn echoes_of(text: &str) -> impl Iterator<Item = String> {
    let spellings =
        [text.to_owned(), text.to_lowercase(), text.to_uppercase(), json_escaped(text), page::slug_from_title(text)];
    spellings.into_iter().filter(|spelling| spelling.chars().count() >= MIN_TEXT_CHARS).flat_map(|spelling| {
        let ends = spelling.char_indices().map(|(end, _)| end).take(LONGEST_ECHO_CHARS).skip(MIN_TEXT_CHARS);
        let mut echoes: Vec<String> = ends.map(|end| format!("{}…", &spelling[..end])).collect();
        echoes.push(spelling);
        echoes
    })
}

pub(super) fn echo_of_value(value: &Value) -> Vec<String> {
    let start: String = value.as_str().unwrap_or_default().trim().chars().take(VALUE_ECHO_CHARS).collect();
    let own = (start.chars().count() >= VALUE_ECHO_CHARS / 2).then(|| [json_escaped(&start), start]);
    own.into_iter().flatten().chain(value.as_list().iter().flat_map(echo_of_value)).collect()
}

fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
