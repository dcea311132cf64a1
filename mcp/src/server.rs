//! What MCP's methods mean here, whatever the transport.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use daybook_domain::{Refusal, withhold_tokens};
use daybook_tools::{Caller, Catalog, JsonObject, Tool};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
        ToolAnnotations,
    },
    service::RequestContext,
};
use serde_json::{Value as Json, json};

const INSTRUCTIONS: &str = include_str!("instructions.txt");
/// The list changes only with the caller's rights or a new version of Daybook.
const LIST_TTL_MS: u64 = 300_000;

static DESCRIBED: LazyLock<HashMap<&str, model::Tool>> =
    LazyLock::new(|| Catalog::tools().iter().map(|tool| (tool.name, describe(tool))).collect());

/// Who sent a message. The transport attaches it.
#[derive(Clone)]
pub(crate) struct Sender {
    pub caller: Caller,
    /// The toolsets that the list is narrowed to; none means all.
    pub toolsets: Vec<String>,
}

impl Sender {
    pub fn tools(&self) -> Result<Vec<&'static Tool>, Refusal> {
        Catalog::tools_for(&self.caller.rights, &self.toolsets.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn take_from(context: &mut RequestContext<RoleServer>) -> Result<Sender, ErrorData> {
        let sender = context.extensions.get_mut::<http::request::Parts>().and_then(|head| head.extensions.remove());
        sender.ok_or_else(|| ErrorData::internal_error("The request has no caller.", None))
    }
}

#[derive(Clone)]
pub(crate) struct Server(pub Catalog);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        // Some clients list resources and prompts whatever is declared, and report a refusal as a fault. Both are empty.
        let capabilities = ServerCapabilities::builder().enable_tools().enable_resources().enable_prompts();
        ServerConfig::new(capabilities.enable_completions().build())
            .with_server_info(Implementation::new("daybook", env!("CARGO_PKG_VERSION")).with_title("Daybook"))
            .with_instructions(INSTRUCTIONS.trim_end())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        mut context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = Sender::take_from(&mut context)?.tools();
        let tools = tools.map_err(|refusal| ErrorData::invalid_params(refusal.message.clone(), None))?;
        let tools = tools.iter().filter_map(|tool| DESCRIBED.get(tool.name).cloned()).collect();
        // Private, because each caller's list shows what that caller may do.
        Ok(ListToolsResult {
            ttl_ms: Some(LIST_TTL_MS),
            cache_scope: Some(CacheScope::Private),
            ..ListToolsResult::with_all_items(tools)
        })
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let data = json!({ "uri": withhold_tokens(request.uri) });
        Err(ErrorData::resource_not_found("Daybook has no resources; read the site with its tools.", Some(data)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut caller = Sender::take_from(&mut context)?.caller;
        caller.client = context.meta.client_info().map(|client| client.name.into()).or(caller.client);
        let outcome = self.0.call(&caller, &request.name, request.arguments.map_or(Json::Null, Json::Object)).await;
        Ok(to_result(outcome).into())
    }
}

/// A refusal is a result rather than a protocol error, so that the model reads it and can correct itself.
fn to_result(outcome: Result<JsonObject, Refusal>) -> CallToolResult {
    match outcome {
        Ok(result) => CallToolResult::structured(Json::Object(result)),
        Err(refusal) => CallToolResult::structured_error(json!({ "error": refusal })),
    }
}

/// Output schemas are left out: they would double the list, and no client needs them.
fn describe(tool: &Tool) -> model::Tool {
    let annotations = ToolAnnotations::new().read_only(!tool.writes()).open_world(tool.is_open_world);
    let annotations = if tool.writes() { annotations.destructive(!tool.is_additive) } else { annotations };
    model::Tool::new(tool.name, tool.description, Arc::new(tool.input_schema.clone())).with_annotations(annotations)
}
