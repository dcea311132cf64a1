//! Puts real ids and addresses where a plan names an item by its key.

use daybook_domain::DocumentId;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::{
    plan::{ID_MARK, KEY_CHARS, Key, URL_MARK},
    provenance::Scope,
};

/// Where an item goes.
#[derive(Debug)]
pub(super) struct Spot {
    pub id: DocumentId,
    /// `None` leaves it to the command.
    pub slug: Option<String>,
    /// Percent-encoded.
    pub url: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct Spots {
    pub scope: Scope,
    spots: FxHashMap<Key, Spot>,
    /// The addresses that links keep when their item is not imported.
    fallbacks: FxHashMap<Key, String>,
}

impl Spots {
    pub fn get(&self, key: Key) -> Option<&Spot> {
        self.spots.get(&key)
    }

    pub fn id(&self, key: Key) -> Option<DocumentId> {
        self.get(key).map(|spot| spot.id)
    }

    pub fn set(&mut self, key: Key, spot: Spot) {
        self.spots.insert(key, spot);
    }

    pub fn give_up(&mut self, key: Key, fallback_url: &str) {
        self.spots.remove(&key);
        self.fallbacks.insert(key, embeddable(fallback_url));
    }

    pub fn resolve(&self, text: &str) -> String {
        let url = |key| self.get(key).and_then(|spot| spot.url.clone()).or_else(|| self.fallbacks.get(&key).cloned());
        let with_urls = replace_marks(text, URL_MARK, url);
        replace_marks(&with_urls, ID_MARK, |key| self.id(key).map(|id| id.to_string()))
    }

    /// `None` for the id of an item that is not imported.
    pub fn resolve_json(&self, json: &Json) -> Option<Json> {
        Some(match json {
            Json::String(text) => match text.strip_prefix(ID_MARK).filter(|key| key.len() == KEY_CHARS) {
                Some(key) => self.id(Key::parse(key)?)?.to_string().into(),
                None => self.resolve(text).into(),
            },
            Json::Array(items) => items.iter().filter_map(|item| self.resolve_json(item)).collect(),
            Json::Object(object) => {
                object.iter().filter_map(|(name, value)| Some((name.clone(), self.resolve_json(value)?))).collect()
            }
            other => other.clone(),
        })
    }
}

fn replace_marks(text: &str, mark: &str, value_of: impl Fn(Key) -> Option<String>) -> String {
    let mut parts = text.split(mark);
    let mut replaced = String::with_capacity(text.len());
    replaced.extend(parts.next());
    for part in parts {
        match Key::parse(part).zip(part.get(KEY_CHARS..)) {
            Some((key, rest)) => replaced.extend([&value_of(key).unwrap_or_default(), rest]),
            None => replaced.extend([mark, part]),
        }
    }
    replaced
}

/// A URL that ends no attribute, CSS string or Markdown link that it stands in.
pub(super) fn embeddable(url: &str) -> String {
    const ENDS: &percent_encoding::AsciiSet =
        &percent_encoding::CONTROLS.add(b' ').add(b'"').add(b'\'').add(b'<').add(b'>').add(b'(').add(b')').add(b'\\');
    percent_encoding::utf8_percent_encode(url, ENDS).to_string()
}
