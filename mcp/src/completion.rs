//! Suggestions for the arguments of prompts and resource templates. They come from tools, through the gate.

use daybook_domain::{Code, Refusal};
use daybook_tools::{Caller, Catalog};
use rmcp::model::{CompleteRequestParams, CompletionInfo, Reference};
use serde_json::{Value as Json, json};

use crate::resources::{Family, Kind, items, next};

/// One keystroke costs no more calls than this.
const LIST_PAGES: usize = 5;

pub(crate) async fn complete(
    catalog: &Catalog,
    caller: &Caller,
    request: &CompleteRequestParams,
) -> Result<CompletionInfo, Refusal> {
    let typed = request.argument.value.to_lowercase();
    let slugs = |tool, key, arguments| slugs(catalog, caller, tool, key, arguments);
    let kind = match &request.r#ref {
        Reference::Resource(template) => Family::of_template(&template.uri).map(|family| family.kind),
        _ => None,
    };
    let names = match (kind, request.argument.name.as_str(), typed.split_once('/')) {
        (Some(Kind::Page), ..) | (None, "page", _) => slugs("site_list_documents", "documents", json!({})).await,
        (Some(Kind::Entry), _, Some((collection, _))) => {
            let entries =
                slugs("content_list_documents", "documents", json!({ "collection": collection, "limit": 100 }));
            entries.await.map(|slugs| slugs.iter().map(|slug| format!("{collection}/{slug}")).collect())
        }
        (Some(Kind::Entry), ..) => {
            let collections = slugs("content_list_collections", "collections", json!({})).await;
            collections.map(|slugs| slugs.into_iter().map(|slug| slug + "/").collect())
        }
        (None, "collection", _) => slugs("content_list_collections", "collections", json!({})).await,
        (Some(Kind::Guide), ..) => Ok(Catalog::guide_topics().map(|(name, _)| name.to_owned()).collect()),
        _ => Ok(Vec::new()),
    };
    // A name that is half typed, or a list that the caller may not read, has nothing to suggest.
    let is_passing = |refusal: &Refusal| matches!(refusal.code, Code::RateLimited | Code::Unavailable);
    let mut names = names.or_else(|refusal| if is_passing(&refusal) { Err(refusal) } else { Ok(Vec::new()) })?;
    names.retain(|name| name.contains(&typed));
    names.sort_by_key(|name| !name.starts_with(&typed));
    let has_more = names.len() > CompletionInfo::MAX_VALUES;
    names.truncate(CompletionInfo::MAX_VALUES);
    CompletionInfo::with_pagination(names, None, has_more).map_err(Refusal::unavailable)
}

async fn slugs(
    catalog: &Catalog,
    caller: &Caller,
    tool: &'static str,
    key: &'static str,
    mut arguments: Json,
) -> Result<Vec<String>, Refusal> {
    let mut slugs = Vec::new();
    arguments["maxBytes"] = 40_000.into();
    for _ in 0..LIST_PAGES {
        let listed = catalog.call(caller, tool, arguments.clone()).await?;
        slugs.extend(items(&listed, key).iter().filter_map(|item| item["slug"].as_str().map(str::to_owned)));
        let Some(cursor) = next(&listed) else { break };
        arguments["cursor"] = cursor.into();
    }
    Ok(slugs)
}
