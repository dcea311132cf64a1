//! Streamable HTTP without sessions, for protocol 2026-07-28 and the 2025 revisions.

use std::sync::Arc;

use axum::{
    body::{Body, Bytes},
    response::Response,
};
use daybook_domain::{Refusal, limits::REQUEST_BYTES};
use daybook_tools::{Caller, Catalog, JsonObject};
use http::{
    HeaderValue, Request, StatusCode,
    header::{ACCEPT, CONTENT_TYPE},
    request::Parts,
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use serde::Deserialize;
use serde_json::{Value as Json, value::RawValue};
use tokio_util::sync::CancellationToken;

use crate::{
    origin,
    plain_call::PlainCall,
    server::{Sender, Server, Transport},
};

pub struct Endpoint {
    catalog: Catalog,
    transport: StreamableHttpService<Server, NeverSessionManager>,
}

impl Endpoint {
    /// Subscriptions end on `stopping`.
    pub fn new(catalog: Catalog, stopping: CancellationToken) -> Endpoint {
        // Hosts and origins are checked by `check_origin`, before the token is, with an error that names the setting.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(REQUEST_BYTES)
            .disable_allowed_hosts();
        let server = Server { catalog: catalog.clone(), transport: Transport::Http, stopping };
        Endpoint { catalog, transport: StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config) }
    }

    /// Refuses a request that was addressed to another host, or sent by another site's page.
    pub fn check_origin(&self, request: &Parts) -> Result<(), Refusal> {
        origin::check(self.catalog.writer().url(), request)
    }

    /// Answers one JSON-RPC message.
    pub async fn answer(&self, caller: Caller, mut request: Parts, message: Bytes) -> Result<Response, Refusal> {
        let actor = caller.rights.actor;
        let sender = Sender { caller, toolsets: toolsets(request.uri.query().unwrap_or_default()) };
        if !sender.toolsets.is_empty() {
            sender.tools(&self.catalog)?;
        }
        if let Some(call) = PlainCall::recognise(&request, &message) {
            return Ok(call.answer(self.catalog.clone(), sender.caller).await);
        }
        request.extensions.insert(sender);
        // Clients send any `Accept`, and the answer is JSON unless they listen.
        request.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));

        let message = with_arguments_as_an_object(&message).unwrap_or(message);
        let response = Box::pin(self.transport.handle(Request::from_parts(request, Body::from(message)))).await;
        if response.status() == StatusCode::BAD_REQUEST {
            self.catalog.turn_away(Some(actor), "that broke the protocol");
        }
        Ok(response.map(Body::new))
    }
}

fn toolsets(query: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (_, list) in url::form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| name == "toolsets") {
        names.extend(list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned));
    }
    names
}

/// A corrected message, if its `arguments` are `null` or an object in a string. rmcp refuses both, and clients send both.
fn with_arguments_as_an_object(message: &[u8]) -> Option<Bytes> {
    #[derive(Deserialize)]
    struct Message<'a> {
        #[serde(borrow)]
        params: Params<'a>,
    }
    #[derive(Deserialize)]
    struct Params<'a> {
        #[serde(borrow)]
        arguments: &'a RawValue,
    }
    let given = serde_json::from_slice::<Message<'_>>(message).ok()?.params.arguments.get();
    let arguments = match given {
        "null" | r#""""# => JsonObject::new(),
        _ if given.starts_with('"') => serde_json::from_str(&serde_json::from_str::<String>(given).ok()?).ok()?,
        _ => return None,
    };
    let mut message: Json = serde_json::from_slice(message).ok()?;
    *message.pointer_mut("/params/arguments")? = Json::Object(arguments);
    Some(message.to_string().into())
}
