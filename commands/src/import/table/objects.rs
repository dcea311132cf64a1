//! JSON as a table: a list of objects, an object around such a list, or one object a line.

use daybook_domain::{Refusal, content::Decimal};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::Table;
use crate::import::Plan;

const LIST_NAMES: [&str; 7] = ["items", "data", "entries", "documents", "records", "results", "rows"];

/// `name` is the collection's, under which the list may be too.
pub(super) fn read(text: &str, name: &str, plan: &mut Plan) -> Result<Table, Refusal> {
    let text = with_exact_numbers(text);
    let values = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<Json>, _>>();
    let values = values
        .map_err(|error| Refusal::invalid(format!("The file is not JSON: {error}.")).hint("Nothing was stored."))?;
    let items = match <[Json; 1]>::try_from(values) {
        Ok([Json::Array(items)]) => items,
        Ok([Json::Object(object)]) => unwrapped(object, name, plan),
        Ok(other) => other.into(),
        Err(lines) => lines,
    };
    let (mut table, mut columns) = (Table { is_typed: true, ..Table::default() }, FxHashMap::default());
    for (index, item) in items.into_iter().enumerate() {
        let place = format!("Item {}", index + 1);
        let Json::Object(mut object) = item else {
            return Err(Refusal::invalid(format!("{place} is not an object."))
                .hint("Nothing was stored. Give a list of objects, each of which becomes an entry."));
        };
        // As the headless API gives an entry.
        if object.contains_key("id") && object.get("fields").is_some_and(Json::is_object) {
            let fields =
                object.shift_remove("fields").and_then(|fields| serde_json::from_value::<Map<_, _>>(fields).ok());
            object.shift_remove("url");
            object.extend(fields.unwrap_or_default());
        }
        let mut cells = Vec::new();
        for (key, value) in object {
            if !columns.contains_key(&key) {
                columns.insert(key.clone(), table.add_column(key.trim())?);
            }
            cells.extend(columns.get(&key).map(|column| (*column, value)));
        }
        table.add_row(place, cells)?;
    }
    Ok(table)
}

/// The list that an object wraps, or else the object as the only item.
fn unwrapped(mut object: Map<String, Json>, name: &str, plan: &mut Plan) -> Vec<Json> {
    let is_list = |value: &Json| value.as_array().is_some_and(|items| items.iter().all(Json::is_object));
    let lists: Vec<&String> = object.iter().filter(|(_, value)| is_list(value)).map(|(key, _)| key).collect();
    let named = lists.iter().find(|key| **key == name || LIST_NAMES.contains(&key.as_str()));
    let is_entry = ["title", "name", "slug", "id"].iter().any(|key| object.contains_key(*key));
    let key = named.or(lists.first().filter(|_| lists.len() == 1 && !is_entry)).map(|key| (*key).clone());
    let Some(Json::Array(items)) = key.and_then(|key| object.shift_remove(&key)) else { return vec![object.into()] };
    object.keys().for_each(|key| plan.dropped(format!("`{key}`"), "It is outside the list of entries."));
    items
}

/// With quotes around each number that a float would change, such as a long id.
fn with_exact_numbers(text: &str) -> String {
    let (mut exact, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(|c: char| c == '"' || c == '-' || c.is_ascii_digit()) {
        let (before, token) = rest.split_at(start);
        let mut is_escaped = false;
        let length = match token.strip_prefix('"') {
            Some(string) => {
                let closes = |byte: u8| {
                    let closes = byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    closes
                };
                string.bytes().position(closes).map(|at| at + 2)
            }
            None => token.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)),
        };
        let (token, after) = token.split_at(length.unwrap_or(token.len()));
        let is_changed =
            |float: f64| Decimal::parse(token).is_none_or(|number| Some(number) != Decimal::parse(&float.to_string()));
        let quote = if token.parse::<i64>().is_err() && token.parse().is_ok_and(is_changed) { "\"" } else { "" };
        exact.extend([before, quote, token, quote]);
        rest = after;
    }
    exact + rest
}
