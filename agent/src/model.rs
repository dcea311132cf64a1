//! Talking to a provider, through the guarded client and with no key but the stored one.

use std::time::Duration;

use daybook_domain::{
    Refusal,
    provider::{Provider, ProviderKind},
};
use daybook_outbound::{Relay, Request};
use daybook_tools::{Catalog, conversations::Key};
use futures_util::StreamExt;
use genai::{
    Client, ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{CacheControl, ChatOptions, ChatRequest, ChatStream, ChatStreamEvent, StreamEnd},
    resolver::{AuthData, Endpoint, ProviderConfig},
};
use reqwest::{Method, header::AUTHORIZATION};

use crate::failure::Failure;

const LISTING_TIME: Duration = Duration::from_secs(20);
const REPLY_TIME: Duration = Duration::from_secs(900);
/// For a list of models, or for a reply's text: several times the longest that a provider sends.
const ANSWER_BYTES: u64 = 4 << 20;
/// A stream wraps each token in a few hundred bytes of JSON.
const STREAM_BYTES_PER_TOKEN: u64 = 1 << 10;

pub(crate) struct Server {
    client: Client,
    relay: Relay,
    kind: ProviderKind,
    key: Option<String>,
}

impl Server {
    /// Without `reply_tokens` it is good for listing models only.
    pub async fn open(
        catalog: &Catalog,
        (kind, base_url): (ProviderKind, &str),
        key: Key<'_>,
        reply_tokens: Option<u32>,
    ) -> Result<Server, Refusal> {
        let key = catalog.provider_key(key, base_url).await?;
        let mut pattern = Request {
            max_bytes: ANSWER_BYTES + u64::from(reply_tokens.unwrap_or(0)) * STREAM_BYTES_PER_TOKEN,
            timeout: reply_tokens.map_or(LISTING_TIME, |_| REPLY_TIME),
            ..Request::new(Method::GET, base_url).map_err(Failure::from)?
        };
        // Ollama has no keys of its own, so the library sends none. A proxy in front of it may want one.
        if let (ProviderKind::Ollama, Some(key)) = (kind, &key) {
            pattern.headers.extend(format!("Bearer {key}").parse().ok().map(|value| (AUTHORIZATION, value)));
        }
        let relay = catalog.services().outbound.relay(pattern).await.map_err(Failure::from)?;
        let client = Client::builder().with_reqwest(relay.client.clone()).build();
        Ok(Server { client: client.map_err(|error| Failure::of(error, None))?, relay, kind, key })
    }

    pub async fn models(&self) -> Result<Vec<String>, Failure> {
        let config = ProviderConfig { endpoint: Some(self.endpoint()), auth: Some(self.auth()) };
        self.client.all_model_names(self.adapter(), config).await.map_err(|error| self.failure(error))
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
        Endpoint::from_owned(self.relay.base_url.as_str())
    }

    /// Always a key: given none, the library would take one from the environment.
    fn auth(&self) -> AuthData {
        AuthData::from_single(self.key.as_deref().unwrap_or("none"))
    }

    fn failure(&self, error: genai::Error) -> Failure {
        self.relay.failure().map_or_else(|| Failure::of(error, self.key.as_deref()), Failure::from)
    }

    fn early_end(&self) -> Failure {
        self.relay.failure().map_or_else(Failure::broken, Failure::from)
    }
}

pub(crate) struct Model {
    pub provider: Provider,
    server: Server,
}

impl Model {
    pub async fn open(catalog: &Catalog, provider: &Provider) -> Result<Model, Refusal> {
        let key = if provider.has_key { Key::Stored(provider) } else { Key::None };
        let server =
            Server::open(catalog, (provider.kind, &provider.base_url), key, Some(provider.max_reply_tokens)).await?;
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
        // Each step repeats the one before, and costs the full price again unless the provider is asked to cache it.
        match server.kind {
            _ if request.tools.is_none() => {}
            ProviderKind::Anthropic => {
                let last = request.messages.pop();
                request.messages.extend(last.map(|last| last.with_options(CacheControl::Ephemeral)));
            }
            // Without a key, the library turns caching off for the newer models.
            ProviderKind::OpenAi => options = options.with_prompt_cache_key(self.provider.id.to_string()),
            _ => {}
        }
        let model = ModelIden::new(server.adapter(), self.provider.model.as_str());
        let target = ServiceTarget { endpoint: server.endpoint(), auth: server.auth(), model };
        let response = server.client.exec_chat_stream(target, request, Some(&options)).await;
        let stream = response.map_err(|error| server.failure(error))?.stream;
        Ok(Reply { server, stream, text_bytes: 0 })
    }
}

pub(crate) struct Reply<'a> {
    server: &'a Server,
    stream: ChatStream,
    text_bytes: u64,
}

pub(crate) enum Piece {
    Text(String),
    /// Tool calls come only here, so a stream that breaks has none.
    End(Box<StreamEnd>),
}

impl Reply<'_> {
    /// Nothing is lost if this is cancelled.
    pub async fn next(&mut self) -> Result<Piece, Failure> {
        while self.text_bytes <= ANSWER_BYTES {
            let event = self.stream.next().await.ok_or_else(|| self.server.early_end())?;
            match event.map_err(|error| self.server.failure(error))? {
                ChatStreamEvent::Chunk(chunk) => {
                    self.text_bytes += chunk.content.len() as u64;
                    return Ok(Piece::Text(chunk.content));
                }
                // The library ends Ollama's stream in good order even where the connection just closed.
                ChatStreamEvent::End(StreamEnd { captured_usage: None, .. })
                    if self.server.kind == ProviderKind::Ollama =>
                {
                    return Err(self.server.early_end());
                }
                ChatStreamEvent::End(end) => return Ok(Piece::End(Box::new(end))),
                _ => {}
            }
        }
        Err(daybook_outbound::Error::TooLarge(ANSWER_BYTES).into())
    }
}
