//! The settings at the top of a Markdown file, and a generator's own, in YAML, TOML or JSON.

use daybook_domain::{Refusal, excerpt};
use serde_json::{Map, Value as Json};

/// Keys are found in any letter case, as Hugo finds them.
#[derive(Clone, Debug, Default)]
pub(super) struct Settings(pub Map<String, Json>);

impl Settings {
    /// `extension` gives the format.
    pub fn parse(path: &str, text: &str, extension: &str) -> Result<Settings, Refusal> {
        let parsed = match extension {
            _ if text.trim().is_empty() => Ok(Json::Null),
            "toml" => text.parse::<toml::Table>().map(|table| from_toml(table.into())).map_err(|error| {
                let line = error
                    .span()
                    .and_then(|span| text.get(..span.start))
                    .map_or(0, |before| before.matches('\n').count());
                format!("{} at line {}", error.message(), line + 1)
            }),
            "json" => serde_json::from_str(text).map_err(|error| error.to_string()),
            _ => {
                let options = serde_saphyr::options! {
                    strict_booleans: true,
                    leading_zero_numbers_as_strings: true,
                    with_snippet: false,
                    duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
                };
                serde_saphyr::from_str_with_options(text, options).map_err(|error| error.to_string())
            }
        };
        let why = match parsed {
            Ok(Json::Object(settings)) => return Ok(Settings(settings)),
            Ok(Json::Null) => return Ok(Settings::default()),
            Ok(_) => "they are not keys with values".to_owned(),
            Err(why) => why,
        };
        Err(Refusal::invalid(format!("The settings in `{path}` cannot be read: {}.", excerpt(why.trim(), 200)))
            .hint("Nothing was stored. Mend the file, or move it out of the folder."))
    }

    /// A file's front matter, if it has any, and its body.
    pub fn split<'t>(path: &str, text: &'t str) -> Result<(Option<Settings>, &'t str), Refusal> {
        let start = text.trim_start();
        if start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
            let mut values = serde_json::Deserializer::from_str(start).into_iter::<Json>();
            let end = values.next().and_then(Result::ok).map_or(start.len(), |_| values.byte_offset());
            return Ok((Some(Settings::parse(path, &start[..end], "json")?), &start[end..]));
        }
        let mut lines = start.split_inclusive('\n');
        let Some(first) = lines.next().filter(|line| matches!(line.trim_end(), "---" | "+++")) else {
            return Ok((None, text));
        };
        let (fence, mut end) = (first.trim_end(), first.len());
        for line in lines {
            if line.trim_end() == fence || fence == "---" && line.trim_end() == "..." {
                // With the fence's line break, an error names the file's own line.
                let settings =
                    Settings::parse(path, &start[first.len() - 1..end], if fence == "+++" { "toml" } else { "yaml" })?;
                return Ok((Some(settings), &start[end + line.len()..]));
            }
            end += line.len();
        }
        Err(Refusal::invalid(format!("The front matter of `{path}` has no closing `{fence}`."))
            .hint("Nothing was stored."))
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.0.iter().find(|(own, value)| own.eq_ignore_ascii_case(key) && !value.is_null()).map(|(_, value)| value)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn within(&self, key: &str) -> Settings {
        Settings(self.get(key).and_then(Json::as_object).cloned().unwrap_or_default())
    }

    pub fn take(&mut self, key: &str) -> Option<Json> {
        let own = self.0.keys().find(|own| own.eq_ignore_ascii_case(key))?.clone();
        self.0.shift_remove(&own).filter(|value| !value.is_null() && value != "")
    }

    /// The first of these keys that has a text, a number or a boolean.
    pub fn take_text(&mut self, keys: &[&str]) -> Option<String> {
        let key = keys.iter().find(|key| self.get(key).and_then(text_of).is_some())?;
        text_of(&self.take(key)?)
    }

    /// Moves what a table holds to the top, where nothing has its key.
    pub fn lift(&mut self, key: &str) {
        let Some(inner) = self.get(key).and_then(Json::as_object).cloned() else { return };
        self.take(key);
        for (name, value) in inner {
            let name = if self.get(&name).is_some() { format!("{key} {name}") } else { name };
            self.0.insert(name, value);
        }
    }

    /// `None` if the key is absent. Anything but a clear no is a yes.
    pub fn flag(&self, key: &str) -> Option<bool> {
        let word = text_of(self.get(key)?)?.to_lowercase();
        Some(!matches!(word.as_str(), "false" | "no" | "off" | "0" | "never"))
    }
}

pub(super) fn text_of(value: &Json) -> Option<String> {
    match value {
        Json::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Json::Number(_) | Json::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A list, or one value as a list.
pub(super) fn texts_of(value: &Json) -> Vec<String> {
    let named = |item: &Json| text_of(item.get("name").unwrap_or(item));
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(named).collect()
}

fn from_toml(value: toml::Value) -> Json {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(whole) => whole.into(),
        toml::Value::Float(float) => float.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(from_toml).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, from_toml(value))).collect(),
    }
}
