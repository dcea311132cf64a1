//! The OpenAPI 3.1 description of the HTTP API: every tool from its declaration, and the headless reads.

use daybook_domain::{Code, SiteUrl};
use daybook_projections::search::Hits;
use schemars::generate::SchemaSettings;
use serde_json::{Value as Json, json};

use super::page_tree::PageTree;
use crate::{Catalog, JsonObject, Tool};

const SCHEMAS: &str = "/components/schemas";

pub fn document(url: &SiteUrl) -> Json {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|own| own.definitions_path = SCHEMAS.into());
    let mut generator = settings.into_generator();
    let [page, hits, code] =
        [generator.subschema_for::<PageTree>(), generator.subschema_for::<Hits>(), generator.subschema_for::<Code>()];
    let mut schemas = generator.take_definitions(true);
    schemas.extend([("Entry".to_owned(), entry_schema()), ("Error".to_owned(), error_schema(code.to_value()))]);

    let mut paths = reads(page.to_value(), hits.to_value());
    for tool in Catalog::tools() {
        paths.insert(format!("/api/v1/tools/{}", tool.name), json!({ "post": call(tool, &mut schemas) }));
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Daybook",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Reads of the live site need no token. Tools, drafts and the past do.",
        },
        "servers": [{ "url": url.as_str() }],
        "security": [{ "bearer": [] }, { "apiKey": [] }],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": { "Refused": response("Why it was refused, and what to do next.", named("Error")) },
            "securitySchemes": {
                "bearer": { "type": "http", "scheme": "bearer" },
                "apiKey": { "type": "apiKey", "in": "header", "name": "X-API-Key" },
            },
        },
    })
}

fn named(schema: &str) -> Json {
    json!({ "$ref": format!("#{SCHEMAS}/{schema}") })
}

fn response(description: &str, schema: Json) -> Json {
    json!({ "description": description, "content": { "application/json": { "schema": schema } } })
}

fn call(tool: &Tool, schemas: &mut JsonObject) -> Json {
    let mut output = (tool.output_schema)();
    if let Json::Object(properties) = output.entry("properties").or_insert(json!({})) {
        properties.entry("seq").or_insert(json!({ "type": "integer", "description": "The log position reflected." }));
        if tool.writes() {
            properties.entry("warnings").or_insert(json!({ "type": "array", "items": { "type": "string" } }));
        }
    }
    let input = hoisted(tool.input_schema.clone(), schemas);
    json!({
        "operationId": tool.name,
        "tags": [tool.toolset],
        "description": tool.description,
        "requestBody": { "content": { "application/json": { "schema": input } } },
        "responses": {
            "200": response("The result.", hoisted(output, schemas)),
            "default": { "$ref": "#/components/responses/Refused" },
        },
    })
}

/// A recursive type refers to definitions beside it, and in one document those belong with the components.
fn hoisted(schema: JsonObject, schemas: &mut JsonObject) -> Json {
    let text = Json::Object(schema).to_string().replace("\"#/$defs/", &format!("\"#{SCHEMAS}/"));
    let mut schema: JsonObject = serde_json::from_str(&text).unwrap_or_default();
    if let Some(Json::Object(definitions)) = schema.shift_remove("$defs") {
        schemas.extend(definitions);
    }
    schema.into()
}

fn reads(page: Json, hits: Json) -> JsonObject {
    let query = |name: &str, kind: &str, description: &str| json!({ "name": name, "in": "query", "description": description, "schema": { "type": kind } });
    let required = |name: &str, place: &str, description: &str| json!({ "name": name, "in": place, "required": true, "description": description, "schema": { "type": "string" } });
    let read = |id: &str, description: &str, own: &[&Json], schema: Json| {
        let versions = [
            query("draft", "boolean", "Read drafts. Needs a token."),
            query("at", "integer", "Read the site as it was after this event. Needs a token."),
            query("preview", "string", "The key of a preview link, to read drafts without a token."),
        ];
        json!({ "get": {
            "operationId": id,
            "tags": ["headless"],
            "description": description,
            "security": [{}, { "bearer": [] }, { "apiKey": [] }],
            "parameters": own.iter().copied().chain(&versions).collect::<Vec<_>>(),
            "responses": {
                "200": response("The answer, with an ETag.", schema),
                "304": { "description": "It still matches If-None-Match." },
                "default": { "$ref": "#/components/responses/Refused" },
            },
        }})
    };
    let collection = required("collection", "path", "The collection's slug.");
    let fields = query("fields", "string", "The fields to show, separated by commas.");
    let expand = query("expand", "string", "Relations and media to show in full, such as `author,author.portrait`.");
    let locale = query("locale", "string", "Only this language.");
    let cursor = query("cursor", "string", "The `next` of the previous answer.");
    let limit = query("limit", "integer", "20 by default.");
    let sort = query("sort", "string", "Such as `-publishedAt,title`. Newest first by default.");
    let offset = query("offset", "integer", "Entries to skip, for numbered pages.");
    let filters = json!({
        "name": "where", "in": "query", "style": "deepObject", "explode": true,
        "description": "`where[field]=value`, or `where[field][gt|gte|lt|lte|ne|in|contains]=value`.",
        "schema": { "type": "object", "additionalProperties": true },
    });
    let list = json!({
        "type": "object",
        "required": ["items", "total", "next"],
        "properties": {
            "items": { "type": "array", "items": named("Entry") },
            "total": { "type": "integer" },
            "next": { "type": ["string", "null"] },
        },
    });
    let slug = required("slug", "path", "The entry's slug or id.");
    let path = required("path", "path", "The page's address. The home page is `index`.");
    let words = required("q", "query", "Words, or a phrase in double quotes.");
    let within = query("collection", "string", "Only this collection, or `pages`.");
    let listing = [&collection, &filters, &sort, &limit, &offset, &cursor, &fields, &expand, &locale];
    let events = json!({ "get": {
        "operationId": "followEvents",
        "tags": ["stream"],
        "description": "Each later change, as a server-sent event whose id is its seq.",
        "parameters": [query("after", "integer", "The seq to start after. Now by default.")],
        "responses": {
            "200": { "description": "The stream.", "content": { "text/event-stream": { "schema": { "type": "string" } } } },
            "default": { "$ref": "#/components/responses/Refused" },
        },
    }});
    let paths = [
        ("content/{collection}", read("listEntries", "Lists entries.", &listing, list)),
        (
            "content/{collection}/{slug}",
            read("getEntry", "Reads an entry.", &[&collection, &slug, &fields, &expand, &locale], named("Entry")),
        ),
        ("pages/{path}", read("getPage", "Reads a rendered page as a tree.", &[&path], page)),
        ("search", read("search", "Searches pages and entries.", &[&words, &within, &locale, &limit, &cursor], hits)),
        ("events", events),
    ];
    paths.into_iter().map(|(path, item)| (format!("/api/v1/{path}"), item)).collect()
}

fn entry_schema() -> Json {
    let (text, moment) = (json!({ "type": "string" }), json!({ "type": ["string", "null"], "format": "date-time" }));
    json!({
        "type": "object",
        "required": ["id", "slug", "url", "publishedAt", "updatedAt", "fields"],
        "properties": {
            "id": text, "slug": text, "url": { "type": ["string", "null"] }, "publishedAt": moment, "updatedAt": moment,
            "locale": text, "translationOf": text, "seoTitle": text, "seoDescription": text, "canonical": text,
            "robots": text, "ratingAverage": { "type": ["number", "null"] }, "ratingCount": { "type": "integer" },
            "untrusted": { "type": "boolean", "description": "A visitor may have written its text." },
            "fields": { "type": "object", "description": "The collection's fields, by name.", "additionalProperties": true },
        },
    })
}

fn error_schema(code: Json) -> Json {
    let properties = json!({ "code": code, "message": { "type": "string" }, "hint": { "type": "string" } });
    let error = json!({ "type": "object", "required": ["code", "message", "hint"], "properties": properties });
    json!({ "type": "object", "required": ["error"], "properties": { "error": error } })
}
