//! Talking to a provider, through the guarded client and with no key but the stored one.

use std::time::Duration;

use daybook_commands::providers::Key;
use daybook_domain::{
    Refusal,
    provider::{Provider, ProviderKind, key_purpose},
};
use daybook_store::SecretKind;
use daybook_tools::Catalog;
use futures_util::StreamExt;
use genai::{
    Client, ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{CacheControl, ChatOptions, ChatRequest, ChatStream, ChatStreamEvent, StreamEnd},
    resolver::{AuthData, Endpoint, ProviderConfig},
};
use tokio::time::{Instant, timeout, timeout_at};

use crate::failure::Failure;

const LISTING_TIME: Duration = Duration::from_secs(20);
const REPLY_TIME: Duration = Duration::from_secs(900);
/// Several times the longest reply that a provider allows.
const REPLY_BYTES: usize = 4 << 20;

pub(crate) struct Server {
    client: Client,
    kind: ProviderKind,
    base_url: String,
    key: Option<String>,
}

impl Server {
    pub async fn open(
        catalog: &Catalog,
        kind: ProviderKind,
        base_url: String,
        key: Key<'_>,
    ) -> Result<Server, Refusal> {
        let services = catalog.services();
        let key = match key {
            Key::Given(key) => Some(key.to_owned()),
            Key::Stored(provider) => {
                let sealed = catalog.log().secret(SecretKind::ProviderKey, &provider.id.to_string()).await?;
                Some(services.vault.open(&key_purpose(&base_url), &sealed.unwrap_or_default())?)
            }
            Key::None => None,
        };
        let http = services.outbound.lend(&base_url).map_err(Failure::from)?;
        let client = Client::builder().with_reqwest(http).build().map_err(|error| Failure::of(error, None))?;
        Ok(Server { client, kind, base_url, key })
    }

    pub async fn models(&self) -> Result<Vec<String>, Failure> {
        let config = ProviderConfig { endpoint: Some(self.endpoint()), auth: Some(self.auth()) };
        let listed = timeout(LISTING_TIME, self.client.all_model_names(self.adapter(), config)).await;
        listed.map_err(|_| daybook_outbound::Error::TimedOut)?.map_err(|error| self.failure(error))
    }

    fn adapter(&self) -> AdapterKind {
        match self.kind {
            ProviderKind::Anthropic => AdapterKind::Anthropic,
            ProviderKind::OpenAi | ProviderKind::Compatible => AdapterKind::OpenAI,
            ProviderKind::OpenRouter => AdapterKind::OpenRouter,
            ProviderKind::Ollama => AdapterKind::Ollama,
        }
    }

    fn endpoint(&self) -> Endpoint {
        Endpoint::from_owned(self.base_url.as_str())
    }

    /// Always a key: given none, the library would take one from the environment.
    fn auth(&self) -> AuthData {
        AuthData::from_single(self.key.as_deref().unwrap_or("none"))
    }

    fn failure(&self, error: genai::Error) -> Failure {
        Failure::of(error, self.key.as_deref())
    }
}

pub(crate) struct Model {
    pub provider: Provider,
    server: Server,
}

impl Model {
    pub async fn open(catalog: &Catalog, provider: &Provider) -> Result<Model, Refusal> {
        let key = if provider.has_key { Key::Stored(provider) } else { Key::None };
        let server = Server::open(catalog, provider.kind, provider.base_url.clone(), key).await?;
        Ok(Model { provider: provider.clone(), server })
    }

    pub async fn ask(&self, mut request: ChatRequest) -> Result<Reply<'_>, Failure> {
        let server = &self.server;
        let mut options = ChatOptions::default()
            .with_max_tokens(self.provider.max_reply_tokens)
            .with_capture_usage(true)
            .with_capture_content(true)
            .with_capture_reasoning_content(true)
            .with_capture_tool_calls(true);
        match (server.kind, &server.key) {
            // Each step repeats the one before, and Anthropic caches only when asked.
            (ProviderKind::Anthropic, _) if request.tools.is_some() => {
                let last = request.messages.pop();
                request.messages.extend(last.map(|last| last.with_options(CacheControl::Ephemeral)));
            }
            // Ollama has no keys of its own, but a proxy in front of it may.
            (ProviderKind::Ollama, Some(key)) => {
                options = options.with_extra_headers(("Authorization".to_owned(), format!("Bearer {key}")));
            }
            _ => {}
        }
        let model = ModelIden::new(server.adapter(), self.provider.model.as_str());
        let target = ServiceTarget { endpoint: server.endpoint(), auth: server.auth(), model };
        let response = server.client.exec_chat_stream(target, request, Some(&options)).await;
        let stream = response.map_err(|error| server.failure(error))?.stream;
        Ok(Reply { server, stream, deadline: Instant::now() + REPLY_TIME, bytes: 0, call_bytes: 0 })
    }
}

pub(crate) struct Reply<'a> {
    server: &'a Server,
    stream: ChatStream,
    deadline: Instant,
    bytes: usize,
    /// The size so far of the tool call that is arriving.
    call_bytes: usize,
}

pub(crate) enum Piece {
    Text(String),
    /// Tool calls come only here, so a stream that breaks has none.
    End(Box<StreamEnd>),
}

impl Reply<'_> {
    /// Nothing is lost if this is cancelled.
    pub async fn next(&mut self) -> Result<Piece, Failure> {
        while self.bytes <= REPLY_BYTES {
            let event = timeout_at(self.deadline, self.stream.next()).await;
            let event = event.map_err(|_| daybook_outbound::Error::TimedOut)?.ok_or_else(Failure::broken)?;
            match event.map_err(|error| self.server.failure(error))? {
                ChatStreamEvent::Chunk(chunk) => {
                    self.bytes += chunk.content.len();
                    return Ok(Piece::Text(chunk.content));
                }
                ChatStreamEvent::ReasoningChunk(chunk) | ChatStreamEvent::ThoughtSignatureChunk(chunk) => {
                    self.bytes += chunk.content.len();
                }
                ChatStreamEvent::ToolCallChunk(chunk) => {
                    let so_far = chunk.tool_call.fn_arguments.as_str().map_or_else(|| chunk.tool_call.size(), str::len);
                    self.bytes += so_far.checked_sub(self.call_bytes).unwrap_or(so_far);
                    self.call_bytes = so_far;
                }
                // The library ends Ollama's stream in good order even where the connection just closed.
                ChatStreamEvent::End(StreamEnd { captured_usage: None, .. })
                    if self.server.kind == ProviderKind::Ollama =>
                {
                    return Err(Failure::broken());
                }
                ChatStreamEvent::End(end) => return Ok(Piece::End(Box::new(end))),
                ChatStreamEvent::Start | ChatStreamEvent::Heartbeat => {}
            }
        }
        Err(daybook_outbound::Error::TooLarge(REPLY_BYTES as u64).into())
    }
}
