//! What the log keeps of a call's arguments: enough for an auditor, short, and never a secret.

use daybook_domain::{excerpt, withhold_tokens};
use serde_json::Value as Json;

use crate::{Catalog, JsonObject, Tool};

const VALUE_CHARS: usize = 80;
const TOTAL_CHARS: usize = 400;
const LISTED_ITEMS: usize = 8;
const WITHHELD: &str = "[withheld]";

/// The arguments as JSON text. Only those that the tool declares keep their values, since an unknown one may be a
/// misspelt secret.
pub(crate) fn logged_arguments(catalog: &Catalog, tool: Option<&Tool>, arguments: &Json) -> Option<String> {
    let arguments = arguments.as_object().filter(|arguments| !arguments.is_empty())?;
    Some(excerpt(&of_call(catalog, tool, arguments).to_string(), TOTAL_CHARS).into_owned())
}

fn of_call(catalog: &Catalog, tool: Option<&Tool>, arguments: &JsonObject) -> Json {
    let logged = |key: &str, value: &Json| match tool {
        Some(tool) if tool.is_batch() && key == "calls" => {
            let calls = value.as_array().into_iter().flatten().take(LISTED_ITEMS);
            calls.map(|call| of_batched_call(catalog, call)).collect()
        }
        Some(tool) if tool.logs_argument(key) => shorten(value, 3),
        _ => WITHHELD.into(),
    };
    // The envelope holds the key's digest.
    let listed = arguments.iter().filter(|(key, _)| *key != "idempotencyKey").take(4 * LISTED_ITEMS);
    listed.map(|(key, value)| (shorten_text(key), logged(key, value))).collect()
}

fn of_batched_call(catalog: &Catalog, call: &Json) -> Json {
    let tool = call["tool"].as_str().and_then(|name| catalog.tool(name)).filter(|tool| !tool.is_batch());
    let arguments = call["arguments"].as_object().map(|arguments| of_call(catalog, tool, arguments));
    serde_json::json!({ "tool": shorten(&call["tool"], 0), "arguments": arguments })
}

fn shorten(value: &Json, depth: u8) -> Json {
    match value {
        Json::String(text) => shorten_text(text).into(),
        Json::Array(_) | Json::Object(_) if depth == 0 => "…".into(),
        Json::Array(items) => items.iter().take(LISTED_ITEMS).map(|item| shorten(item, depth - 1)).collect(),
        Json::Object(object) => object
            .iter()
            .take(LISTED_ITEMS)
            .map(|(key, value)| (shorten_text(key), shorten(value, depth - 1)))
            .collect(),
        other => other.clone(),
    }
}

pub(crate) fn shorten_text(text: &str) -> String {
    withhold_tokens(excerpt(text, VALUE_CHARS).into_owned())
}
