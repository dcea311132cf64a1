//! JSON Schemas in the plain subset that every MCP client accepts: one type for each property, and no `$ref`,
//! `oneOf`, `anyOf`, type arrays or number formats.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value as Json, json};

use crate::JsonObject;

pub(crate) fn of_input<T: JsonSchema>() -> JsonObject {
    let generator = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = root_object(generator.into_root_schema_for::<T>().to_value());
    simplify(&mut schema);
    schema.entry("properties").or_insert(json!({}));
    schema
}

/// Results are described in full JSON Schema, for OpenAPI and the editor's types. MCP clients do not get these.
pub(crate) fn of_output<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| settings.inline_subschemas = true);
    root_object(settings.into_generator().into_root_schema_for::<T>().to_value())
}

fn root_object(schema: Json) -> JsonObject {
    let Json::Object(mut schema) = schema else { return JsonObject::new() };
    schema.retain(|keyword, _| !matches!(keyword.as_str(), "$schema" | "title" | "description"));
    schema
}

fn simplify(schema: &mut JsonObject) {
    // An `Option` is its inner schema or null, and an enum with documented variants is a choice of constants.
    for keyword in ["anyOf", "oneOf"] {
        let Some(Json::Array(mut choices)) = schema.shift_remove(keyword) else { continue };
        choices.retain(|choice| choice["type"] != "null");
        if let [Json::Object(only)] = choices.as_mut_slice() {
            simplify(only);
            only.iter().for_each(|(keyword, value)| _ = schema.entry(keyword).or_insert(value.clone()));
        } else {
            let names = choices
                .iter()
                .flat_map(|choice| choice["enum"].as_array().cloned().unwrap_or_else(|| vec![choice["const"].clone()]));
            schema.extend([("type".to_owned(), json!("string")), ("enum".to_owned(), names.collect())]);
        }
    }
    if let Some(Json::Array(types)) = schema.get("type") {
        schema["type"] = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
    }
    if let Some(Json::Array(names)) = schema.get_mut("enum") {
        names.retain(|name| !name.is_null());
    }
    schema.retain(|keyword, value| match keyword.as_str() {
        "format" | "default" | "title" => false,
        "minimum" => *value != 0,
        "additionalProperties" => value.is_object(),
        _ => true,
    });
    if let Some(Json::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("properties", Json::Object(properties)) => {
                properties.values_mut().filter_map(Json::as_object_mut).for_each(simplify)
            }
            ("items" | "additionalProperties", Json::Object(inner)) => simplify(inner),
            _ => {}
        }
    }
}
