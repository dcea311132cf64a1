//! The schemas of plugins' tools. One that a client cannot read would hide every other tool from it too, so only the
//! plain subset that the catalog itself uses is taken.

use daybook_domain::{Refusal, excerpt};
use serde_json::{Value as Json, json};

/// Leaves room for the arguments that every tool has, within the 4,000 bytes that clients take.
const SCHEMA_BYTES: usize = 3_800;
const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];
const KEYWORDS: [&str; 6] = ["type", "description", "enum", "items", "properties", "required"];
const SHARED_ARGUMENTS: [&str; 4] = ["baseSeq", "idempotencyKey", "dryRun", "ownSeqs"];

pub(super) fn check(schema: &mut Json) -> Result<(), Refusal> {
    let Some(root) = schema.as_object_mut().filter(|root| root.get("type").is_some_and(|name| name == "object")) else {
        return Err(Refusal::invalid("`inputSchema` must have the type `object`."));
    };
    let arguments = root.entry("properties").or_insert(json!({}));
    if let Some(taken) = SHARED_ARGUMENTS.into_iter().find(|name| arguments.get(name).is_some()) {
        return Err(Refusal::invalid(format!("The argument `{taken}` is one that Daybook adds itself.")));
    }
    if schema.to_string().len() > SCHEMA_BYTES {
        return Err(Refusal::too_large(format!("`inputSchema` is limited to {SCHEMA_BYTES} bytes.")));
    }
    check_part(schema, "inputSchema")
}

fn check_part(schema: &Json, path: &str) -> Result<(), Refusal> {
    let require = |holds: bool, rule: &str| {
        if holds { Ok(()) } else { Err(Refusal::invalid(format!("`{}` {rule}.", excerpt(path, 200)))) }
    };
    let mut keywords = schema.as_object().into_iter().flat_map(|schema| schema.keys());
    if let Some(other) = keywords.find(|keyword| !KEYWORDS.contains(&keyword.as_str())) {
        return require(false, &format!("has `{}`, and can have only {}", excerpt(other, 40), KEYWORDS.join(", ")));
    }
    let kind = schema["type"].as_str().unwrap_or_default();
    require(TYPES.contains(&kind), &format!("needs one `type`, out of {}", TYPES.join(", ")))?;
    require(schema.get("description").is_none_or(Json::is_string), "needs a string as its `description`")?;
    let are_names =
        |list: &Json| list.as_array().is_some_and(|list| !list.is_empty() && list.iter().all(Json::is_string));
    require(
        schema.get("enum").is_none_or(|names| kind == "string" && are_names(names)),
        "can list only strings in `enum`",
    )?;
    require((kind == "array") == schema.get("items").is_some(), "needs `items` if it is an array, and only then")?;
    let properties = schema.get("properties");
    require(properties.is_none_or(|map| kind == "object" && map.is_object()), "cannot have these `properties`")?;
    let is_property = |name: &Json| name.as_str().is_some_and(|name| schema["properties"].get(name).is_some());
    let are_properties = |names: &Json| names.as_array().is_some_and(|names| names.iter().all(is_property));
    require(schema.get("required").is_none_or(are_properties), "can require only its own properties")?;
    for (name, property) in properties.and_then(Json::as_object).into_iter().flatten() {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        require(is_plain && (1..=64).contains(&name.len()), "can name properties only with letters, digits and `_`")?;
        check_part(property, &format!("{path}.{name}"))?;
    }
    schema.get("items").map_or(Ok(()), |items| check_part(items, &format!("{path}[]")))
}
