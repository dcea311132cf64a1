//! The tool reference, `docs/tool-reference.md`, written from the declarations.

use std::fmt::Write;

use serde_json::Value as Json;

use crate::{Catalog, Tool};

const OPENING: &str = "# Tool reference\n\n\
    Written from the catalog by `scripts/generate-types`. [Calling tools](tools.md) explains results, errors, and the\n\
    arguments that all reads and all writes share. `?` marks an optional argument. `GET /api/v1/openapi.json` has the\n\
    whole schemas.\n";
const SHARED_ARGUMENTS: [&str; 4] = ["maxBytes", "baseSeq", "idempotencyKey", "dryRun"];

pub fn markdown() -> String {
    let mut text = OPENING.to_owned();
    for set in Catalog::tools().chunk_by(|a, b| a.toolset == b.toolset) {
        _ = writeln!(text, "\n## Toolset `{}`", set[0].toolset);
        set.iter().for_each(|tool| describe(tool, &mut text));
    }
    text
}

fn describe(tool: &Tool, text: &mut String) {
    let needed: Vec<String> = tool.capabilities.iter().map(|capability| format!("`{capability}`")).collect();
    let facts = [
        Some(if tool.writes() { "Writes." } else { "Reads." }.to_owned()),
        (!needed.is_empty()).then(|| format!("Needs {}.", needed.join(" or "))),
        tool.is_core.then(|| "In `core`.".to_owned()),
        tool.is_for_people.then(|| "Not open to connectors.".to_owned()),
    ];
    let facts: Vec<String> = facts.into_iter().flatten().collect();
    _ = writeln!(text, "\n### `{}`\n\n{}\n\n{}", tool.name, escaped(tool.description), facts.join(" "));

    let required = tool.input_schema.get("required").and_then(Json::as_array);
    let arguments = tool.input_schema.get("properties").and_then(Json::as_object).into_iter().flatten();
    let is_shared = |name: &str| SHARED_ARGUMENTS.contains(&name) || name == "at" && !tool.writes();
    for (index, (name, schema)) in arguments.filter(|(name, _)| !is_shared(name)).enumerate() {
        let is_required = required.is_some_and(|names| names.iter().any(|known| known == name));
        let about = schema["description"].as_str().map(|about| format!(": {}", escaped(about))).unwrap_or_default();
        let (gap, mark) = (if index == 0 { "\n" } else { "" }, if is_required { "" } else { "?" });
        _ = writeln!(text, "{gap}- `{name}{mark}` ({}){about}", kind(schema));
    }
}

fn kind(schema: &Json) -> String {
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(choices), _) => choices.iter().filter_map(Json::as_str).collect::<Vec<_>>().join(", "),
        (_, Some("array")) => format!("list of {}", kind(&schema["items"])),
        (_, name) => name.unwrap_or("any").to_owned(),
    }
}

/// Descriptions name tags and wildcards, which Markdown would take for markup outside a code span.
fn escaped(text: &str) -> String {
    let escape = |(index, part): (usize, &str)| match index % 2 {
        0 => part.replace('<', "\\<").replace('*', "\\*"),
        _ => part.to_owned(),
    };
    text.split('`').enumerate().map(escape).collect::<Vec<_>>().join("`")
}
