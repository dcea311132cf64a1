//! A refusal as an HTTP response: `{error: {code, message, hint}}` with a fitting status.

use axum::{
    Json,
    http::{HeaderName, HeaderValue, Method, StatusCode, Uri, header::RETRY_AFTER},
    response::{IntoResponse, Response},
};
use daybook_domain::{Code, Refusal, excerpt};
use serde_json::json;

pub struct HttpError {
    status: StatusCode,
    refusal: Refusal,
    headers: Vec<(HeaderName, HeaderValue)>,
}

impl HttpError {
    pub fn new(status: StatusCode, refusal: Refusal) -> HttpError {
        HttpError { status, refusal, headers: Vec::new() }
    }

    pub fn with_header(mut self, name: HeaderName, value: String) -> HttpError {
        self.headers.extend(value.try_into().ok().map(|value| (name, value)));
        self
    }
}

pub fn status_of(code: Code) -> StatusCode {
    match code {
        Code::InvalidInput => StatusCode::BAD_REQUEST,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Forbidden => StatusCode::FORBIDDEN,
        Code::Conflict => StatusCode::CONFLICT,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

impl From<Refusal> for HttpError {
    fn from(refusal: Refusal) -> HttpError {
        let status = status_of(refusal.code);
        if !matches!(refusal.code, Code::RateLimited | Code::Unavailable) {
            return HttpError::new(status, refusal);
        }
        let seconds = refusal.details.get("retryAfter").and_then(|seconds| seconds.as_u64()).unwrap_or(1);
        HttpError::new(status, refusal).with_header(RETRY_AFTER, seconds.to_string())
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(json!({ "error": self.refusal }))).into_response();
        response.headers_mut().extend(self.headers);
        response
    }
}

pub async fn no_route(uri: Uri) -> HttpError {
    let message = format!("There is nothing at {}.", excerpt(uri.path(), 200));
    Refusal::not_found(message).hint("Tools are at POST /api/v1/tools/{name}, and MCP is at /mcp.").into()
}

pub fn wrong_method(method: &Method, uri: &Uri) -> HttpError {
    let message = format!("{} does not take {}.", excerpt(uri.path(), 200), excerpt(method.as_str(), 20));
    HttpError::new(
        StatusCode::METHOD_NOT_ALLOWED,
        Refusal::invalid(message).hint("The Allow header lists what it takes."),
    )
}
