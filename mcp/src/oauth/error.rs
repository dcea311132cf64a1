//! A failure in OAuth's own terms.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use daybook_domain::{Code, Refusal};
use http::{
    StatusCode,
    header::{RETRY_AFTER, WWW_AUTHENTICATE},
};
use serde_json::json;

#[derive(Clone, Debug)]
pub struct OAuthError {
    /// As the RFCs name it, such as `invalid_grant`.
    pub error: &'static str,
    refusal: Refusal,
}

impl OAuthError {
    pub(super) fn new(error: &'static str, description: impl Into<String>) -> OAuthError {
        OAuthError { error, refusal: Refusal::invalid(description) }
    }

    /// In the characters that RFC 6749 allows there.
    pub(super) fn description(&self) -> String {
        self.refusal.message.replace(|c| !matches!(c, ' '..='~') || matches!(c, '"' | '\\'), "?")
    }
}

impl From<Refusal> for OAuthError {
    fn from(refusal: Refusal) -> OAuthError {
        let is_temporary = matches!(refusal.code, Code::RateLimited | Code::Unavailable);
        OAuthError { error: if is_temporary { "temporarily_unavailable" } else { "invalid_request" }, refusal }
    }
}

/// For the person at the consent screen.
impl From<OAuthError> for Refusal {
    fn from(OAuthError { error, refusal }: OAuthError) -> Refusal {
        refusal
            .hint("Nothing was granted. Remove this site from the app, and add it again.")
            .detail("oauthError", error)
    }
}

impl IntoResponse for OAuthError {
    fn into_response(self) -> Response {
        let body = Json(json!({ "error": self.error, "error_description": self.description() }));
        let wait = self.refusal.details.get("retryAfter").map_or_else(|| "1".to_owned(), ToString::to_string);
        match self.refusal.code {
            Code::RateLimited => (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, wait)], body).into_response(),
            Code::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, [(RETRY_AFTER, wait)], body).into_response(),
            Code::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, body).into_response(),
            _ if self.error == "invalid_client" => {
                (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Basic realm=\"OAuth\"")], body).into_response()
            }
            _ => (StatusCode::BAD_REQUEST, body).into_response(),
        }
    }
}
