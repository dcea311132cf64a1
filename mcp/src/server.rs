//! What MCP's methods mean here, whatever the transport.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use daybook_domain::{Code, Refusal, withhold_tokens};
use daybook_tools::{Caller, Catalog, Channel, INSTRUCTIONS, Image, Tool};
use http::request::Parts;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams,
        CompleteResult, ContentBlock, GetPromptRequestParams, GetPromptResponse, Implementation,
        InitializeRequestParams, InitializeResult, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
        ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
        RequestMetaObject, ServerCapabilities, ServerConfig, SubscriptionFilter, ToolAnnotations,
    },
    service::{RequestContext, SubscriptionContext},
};
use serde_json::{Value as Json, json};
use tokio_util::sync::CancellationToken;

use crate::{completion, listening, prompts, resources};

/// The list changes only with the caller's rights, the plugins or a new version of Daybook.
const LIST_TTL_MS: u64 = 300_000;

static DESCRIBED: LazyLock<HashMap<&str, model::Tool>> =
    LazyLock::new(|| Catalog::tools().iter().map(|tool| (tool.name, describe(tool))).collect());

/// Who sent a message.
#[derive(Clone)]
pub(crate) struct Sender {
    pub caller: Caller,
    /// The toolsets that the list is narrowed to; none means all.
    pub toolsets: Vec<String>,
}

impl Sender {
    pub fn tools(&self, catalog: &Catalog) -> Result<Vec<&'static Tool>, Refusal> {
        catalog.tools_for(&self.caller.rights, &self.toolsets.iter().map(String::as_str).collect::<Vec<_>>())
    }
}

/// How a message's sender is known.
#[derive(Clone)]
pub(crate) enum Transport {
    /// The endpoint has attached it to the request.
    Http,
    Stdio {
        token: Arc<str>,
        toolsets: Vec<String>,
    },
}

#[derive(Clone)]
pub(crate) struct Server {
    pub catalog: Catalog,
    pub transport: Transport,
    pub stopping: CancellationToken,
}

type Context = RequestContext<RoleServer>;

impl Server {
    async fn sender(&self, context: &mut Context) -> Result<Sender, Refusal> {
        let sender = match &self.transport {
            Transport::Http => (context.extensions.get_mut::<Parts>().and_then(|head| head.extensions.remove()))
                .ok_or_else(|| Refusal::unavailable("The request has no caller."))?,
            Transport::Stdio { token, toolsets } => {
                let caller = self.catalog.authenticate(token, Channel::Agent).await?;
                let client = context.peer.peer_info().map(|peer| peer.client_info.name.as_str().into());
                Sender { caller: Caller { client, ..caller }, toolsets: toolsets.clone() }
            }
        };
        Ok(Sender { caller: named_in(&context.meta, sender.caller), ..sender })
    }

    async fn caller(&self, mut context: Context) -> Result<Caller, ErrorData> {
        Ok(self.sender(&mut context).await.map_err(to_error)?.caller)
    }
}

/// Every list is private, because it shows what its caller may do.
macro_rules! list_of {
    ($result:ident, $items:expr, $ttl_ms:expr) => {
        $result { ttl_ms: Some($ttl_ms), cache_scope: Some(CacheScope::Private), ..$result::with_all_items($items) }
    };
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_prompts().enable_completions();
        let capabilities = capabilities.enable_resources().enable_resources_subscribe().enable_resources_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("daybook", env!("CARGO_PKG_VERSION")).with_title("Daybook"))
            .with_instructions(INSTRUCTIONS.trim_end())
    }

    /// The revisions that start with this hear of changes only in a session, which Daybook does not keep.
    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> Result<InitializeResult, ErrorData> {
        let mut result = self.negotiate_initialize(&request)?;
        result.capabilities.resources = Some(Default::default());
        context.peer.set_peer_info(request);
        Ok(result)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        mut context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.sender(&mut context).await.and_then(|sender| sender.tools(&self.catalog)).map_err(to_error)?;
        let tools =
            tools.iter().map(|tool| DESCRIBED.get(tool.name).cloned().unwrap_or_else(|| describe(tool))).collect();
        Ok(list_of!(ListToolsResult, tools, LIST_TTL_MS))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = self.sender(&mut context).await.map(|sender| sender.caller);
        Ok(call_tool(&self.catalog, caller, request).await.into())
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let (caller, cursor) = (self.caller(context).await?, page.and_then(|page| page.cursor));
        let (resources, next_cursor) = resources::list(&self.catalog, &caller, cursor).await.map_err(to_error)?;
        Ok(ListResourcesResult { next_cursor, ..list_of!(ListResourcesResult, resources, 0) })
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(list_of!(ListResourceTemplatesResult, resources::templates(), LIST_TTL_MS))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        match resources::read(&self.catalog, &self.caller(context).await?, &request.uri).await {
            // Never from a cache: only a read that is logged counts as having seen the draft.
            Ok(contents) => {
                Ok(ReadResourceResult::new(contents).with_ttl_ms(0).with_cache_scope(CacheScope::Private).into())
            }
            Err(refusal) if matches!(refusal.code, Code::NotFound | Code::InvalidInput) => {
                let data = json!({ "uri": withhold_tokens(request.uri), "error": refusal });
                Err(ErrorData::resource_not_found(refusal.message.clone(), Some(data)))
            }
            Err(refusal) => Err(to_error(refusal)),
        }
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(listening::accept(requested))
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let caller = self.caller(context.request_context().clone()).await?;
        let expired = caller.expired();
        tokio::select! {
            ended = listening::listen(&self.catalog, caller, &context) => ended.map_err(to_error),
            () = expired => Err(to_error(Refusal::forbidden("This token has expired.").hint("Refresh it, and listen again."))),
            () = context.cancelled() => Ok(()),
            () = self.stopping.cancelled() => Ok(()),
        }
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = prompts::list(&self.catalog, &self.caller(context).await?);
        Ok(list_of!(ListPromptsResult, prompts, LIST_TTL_MS))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let (caller, arguments) = (self.caller(context).await?, request.arguments.unwrap_or_default());
        prompts::get(&self.catalog, &caller, &request.name, &arguments).map(Into::into).map_err(to_error)
    }

    async fn complete(&self, request: CompleteRequestParams, context: Context) -> Result<CompleteResult, ErrorData> {
        let caller = self.caller(context).await?;
        completion::complete(&self.catalog, &caller, &request).await.map(CompleteResult::new).map_err(to_error)
    }
}

fn to_error(refusal: Refusal) -> ErrorData {
    let (message, data) = (refusal.message.clone(), Some(json!({ "error": refusal })));
    match refusal.code {
        Code::RateLimited | Code::Unavailable => ErrorData::internal_error(message, data),
        _ => ErrorData::invalid_params(message, data),
    }
}

/// The caller, with the name that its client gives in this message.
pub(crate) fn named_in(meta: &RequestMetaObject, caller: Caller) -> Caller {
    Caller { client: meta.client_info().map(|client| client.name.into()).or(caller.client), ..caller }
}

/// A refusal is a result rather than a protocol error, so that the model reads it and can correct itself.
pub(crate) async fn call_tool(
    catalog: &Catalog,
    caller: Result<Caller, Refusal>,
    request: CallToolRequestParams,
) -> CallToolResult {
    let arguments = request.arguments.map_or(Json::Null, Json::Object);
    match async { catalog.call(&caller?, &request.name, arguments).await }.await {
        // Some clients show a model only the structured content where there is any, and it would miss the image.
        Ok(mut result) => match Image::take_from(&mut result) {
            Some(Image { mime_type, data }) => CallToolResult::success(vec![
                ContentBlock::text(Json::Object(result).to_string()),
                ContentBlock::image(data, mime_type),
            ]),
            None => CallToolResult::structured(Json::Object(result)),
        },
        Err(refusal) => CallToolResult::structured_error(json!({ "error": refusal })),
    }
}

/// Output schemas are left out: they would double the list, and no client needs them.
fn describe(tool: &Tool) -> model::Tool {
    let annotations = ToolAnnotations::new().read_only(!tool.writes()).open_world(tool.is_open_world);
    let annotations = if tool.writes() { annotations.destructive(!tool.is_additive) } else { annotations };
    model::Tool::new(tool.name, tool.description, Arc::new(tool.input_schema.clone())).with_annotations(annotations)
}
