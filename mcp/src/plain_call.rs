//! A well-formed tool call over HTTP, answered without rmcp's transport.
//!
//! That transport starts a service, three tasks and several channels for each request, which costs about as much as an
//! edit does. Nothing is refused here: a message with anything unusual about it is left to rmcp.

use axum::{body::Body, response::Response};
use daybook_tools::{Caller, Catalog};
use http::{HeaderValue, Method, header::CONTENT_TYPE, request::Parts};
use rmcp::{
    ErrorData,
    model::{
        CallToolRequestMethod, CallToolRequestParams, JsonRpcVersion2_0, ProtocolVersion, RequestId,
        ServerJsonRpcMessage, ServerResult,
    },
    transport::common::http_header::{
        HEADER_LAST_EVENT_ID, HEADER_MCP_METHOD, HEADER_MCP_NAME, HEADER_MCP_PROTOCOL_VERSION, HEADER_SESSION_ID,
        JSON_MIME_TYPE,
    },
};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::server::{call_tool, named_in};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Message<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    #[serde(rename = "method")]
    _method: CallToolRequestMethod,
    id: RequestId,
    #[serde(borrow)]
    params: &'a RawValue,
}

pub(crate) struct PlainCall {
    id: RequestId,
    params: CallToolRequestParams,
    is_of_2026: bool,
}

impl PlainCall {
    pub fn recognise(request: &Parts, message: &[u8]) -> Option<PlainCall> {
        let Message { id, params, .. } = from_object(message)?;
        let params: CallToolRequestParams = from_object(params.get().as_bytes())?;
        let is_only = |name: &str, value: &str| request.headers.get_all(name).iter().eq([value]);
        let lacks = |name: &str| !request.headers.contains_key(name);
        let declared = params.meta.as_ref().and_then(|meta| meta.protocol_version());
        let agrees_with_headers = match params.meta.as_ref().zip(declared.as_ref()) {
            Some((meta, version)) => {
                *version == ProtocolVersion::V_2026_07_28
                    && meta.missing_required_keys(version).is_empty()
                    && is_only(HEADER_MCP_PROTOCOL_VERSION, version.as_str())
                    && is_only(HEADER_MCP_METHOD, "tools/call")
                    && is_only(HEADER_MCP_NAME, &params.name)
            }
            None => {
                lacks(HEADER_MCP_PROTOCOL_VERSION)
                    || [ProtocolVersion::V_2025_11_25, ProtocolVersion::V_2025_06_18, ProtocolVersion::V_2025_03_26]
                        .iter()
                        .any(|version| is_only(HEADER_MCP_PROTOCOL_VERSION, version.as_str()))
            }
        };
        let is_plain = request.method == Method::POST && lacks(HEADER_SESSION_ID) && lacks(HEADER_LAST_EVENT_ID);
        (is_plain && agrees_with_headers).then_some(PlainCall { id, params, is_of_2026: declared.is_some() })
    }

    pub async fn answer(self, catalog: Catalog, caller: Caller) -> Response {
        let PlainCall { id, mut params, is_of_2026 } = self;
        let caller = match params.meta.take() {
            Some(meta) => named_in(&meta, caller),
            None => caller,
        };
        // In a task of its own, so that a caller who hangs up does not stop an import halfway.
        let call = tokio::spawn(async move { call_tool(&catalog, Ok(caller), params).await });
        let message = match call.await.map(ServerResult::CallToolResult) {
            Ok(mut result) => {
                if !is_of_2026 {
                    result.strip_result_type_for_legacy_peer();
                }
                ServerJsonRpcMessage::response(result, id)
            }
            // Not a 503, which would invite the client to repeat a write that may be saved.
            Err(_) => ServerJsonRpcMessage::error(
                ErrorData::internal_error("This call hit a fault in Daybook.", None),
                Some(id),
            ),
        };
        let message = serde_json::to_vec(&message).unwrap_or_default();
        let mut response = Response::new(Body::from(message));
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(JSON_MIME_TYPE));
        response
    }
}

/// serde would also take an array for a struct.
fn from_object<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Option<T> {
    json.starts_with(b"{").then(|| serde_json::from_slice(json).ok())?
}
