//! Arguments as real clients send them, made to fit a tool's schema or refused by name.

use daybook_domain::{Refusal, excerpt};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value as Json;

use crate::JsonObject;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct NoArguments {}

/// Coerces `arguments` by `schema`. Absent arguments are an empty object.
pub(crate) fn normalize(schema: &JsonObject, mut arguments: Json) -> Result<JsonObject, Refusal> {
    if is_blank(&arguments) {
        arguments = JsonObject::new().into();
    }
    coerce(schema, &mut arguments, "")?;
    Ok(if let Json::Object(arguments) = arguments { arguments } else { JsonObject::new() })
}

pub(crate) fn parse<T: DeserializeOwned>(arguments: &JsonObject) -> Result<T, Refusal> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        Refusal::invalid(format!("`{}` is not valid: {}.", error.path(), excerpt(&error.inner().to_string(), 200)))
    })
}

fn is_blank(value: &Json) -> bool {
    value.is_null() || *value == ""
}

fn coerce(schema: &JsonObject, value: &mut Json, path: &str) -> Result<(), Refusal> {
    let expected = schema.get("type").and_then(Json::as_str).unwrap_or_default();
    let name = if path.is_empty() { "arguments" } else { path };
    match (expected, &*value) {
        // A declared string is never reinterpreted. A list or object in its place is left for the tool to take or refuse.
        ("string", Json::Number(_) | Json::Bool(_)) => *value = value.to_string().into(),
        ("string" | "", _) => {}
        (_, Json::String(text)) => match serde_json::from_str(text) {
            Ok(parsed) if expected != "array" || matches!(parsed, Json::Array(_)) => *value = parsed,
            _ if expected == "array" && !text.trim_start().starts_with(['[', '{']) => {
                *value = vec![value.take()].into()
            }
            Err(error) if matches!(expected, "array" | "object") => {
                return Err(Refusal::invalid(format!(
                    "`{name}` must be an {expected}, and the text given is not JSON: {error}."
                )));
            }
            _ => {}
        },
        _ => {}
    }
    match (expected, value) {
        ("object", Json::Object(object)) => coerce_object(schema, object, path),
        ("array", Json::Array(items)) => {
            let Some(Json::Object(item_schema)) = schema.get("items") else { return Ok(()) };
            items
                .iter_mut()
                .enumerate()
                .try_for_each(|(index, item)| coerce(item_schema, item, &format!("{path}[{index}]")))
        }
        ("string", Json::String(text)) => match schema.get("enum").and_then(Json::as_array) {
            Some(names) if names.iter().all(|known| known != text.as_str()) => {
                Err(Refusal::unknown(&format!("`{name}` value"), text, names.iter().filter_map(Json::as_str)))
            }
            _ => Ok(()),
        },
        ("integer", value @ Json::Number(_)) => {
            if let Some(whole) = value.as_f64().filter(|number| value.is_f64() && number.fract() == 0.0) {
                *value = (whole as i64).into();
            }
            Ok(())
        }
        ("string" | "", _) | ("number", Json::Number(_)) | ("boolean", Json::Bool(_)) => Ok(()),
        (_, value) => {
            let article = if expected.starts_with(['a', 'i', 'o']) { "an" } else { "a" };
            Err(Refusal::invalid(format!(
                "`{name}` must be {article} {expected}, not {}.",
                excerpt(&value.to_string(), 40)
            )))
        }
    }
}

fn coerce_object(schema: &JsonObject, object: &mut JsonObject, path: &str) -> Result<(), Refusal> {
    let path_to = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    let Some(Json::Object(properties)) = schema.get("properties") else {
        // A map of the caller's own keys, where an empty string is a real value.
        let Some(Json::Object(value_schema)) = schema.get("additionalProperties") else { return Ok(()) };
        return object.iter_mut().try_for_each(|(key, value)| coerce(value_schema, value, &path_to(key)));
    };
    let required = schema.get("required").and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
    if let Some(unknown) = object.keys().find(|key| !properties.contains_key(*key)) {
        let refusal = Refusal::unknown("argument", unknown, properties.keys().map(String::as_str));
        return Err(if path.is_empty() { refusal } else { refusal.within(format_args!("In `{path}`")) });
    }
    object.retain(|key, value| {
        !value.is_null() && (!is_blank(value) || required.iter().any(|name| name == key.as_str()))
    });
    if let Some(missing) = required.iter().filter_map(Json::as_str).find(|name| !object.contains_key(*name)) {
        return Err(Refusal::invalid(format!("The argument `{}` is missing.", path_to(missing))));
    }
    object.iter_mut().try_for_each(|(key, value)| match properties.get(key) {
        Some(Json::Object(property)) => coerce(property, value, &path_to(key)),
        _ => Ok(()),
    })
}
