//! The one place where a request becomes a [`Caller`].

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{
        HeaderMap, StatusCode,
        header::{AUTHORIZATION, WWW_AUTHENTICATE},
        request::Parts,
    },
};
use daybook_domain::{Code, Refusal, access::TOKEN_PREFIX};
use daybook_mcp::oauth::resource_metadata_url;
use daybook_tools::{Caller, Channel};

use super::{
    App,
    cookies::{self, CSRF_HEADER, Cookie},
    error::HttpError,
    headers::{client_name, host},
};

const API_KEY: &str = "x-api-key";
const KEY_PARAMETERS: [&str; 6] = ["key", "token", "api_key", "api-key", "apikey", "access_token"];

/// The caller of a REST route.
pub struct Authenticated(pub Caller);

impl FromRequestParts<Arc<App>> for Authenticated {
    type Rejection = HttpError;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self, HttpError> {
        authenticate(app, request, Channel::Program).await.map(Authenticated)
    }
}

pub async fn authenticate(app: &App, request: &Parts, channel: Channel) -> Result<Caller, HttpError> {
    const HOW: &str = "Send it in a header, as `Authorization: Bearer <token>` or `X-API-Key: <token>`.";
    if request.uri.query().is_some_and(holds_a_key) {
        app.catalog.turn_away(None, "with a key in the URL");
        let why = "A key in the query string is refused, because URLs end up in logs, histories and Referer headers.";
        return Err(unauthorized(app, request, Refusal::forbidden(why).hint(HOW), ", error=\"invalid_request\""));
    }
    let Some(token) = token(&request.headers) else {
        // MCP is for tokens alone.
        if channel == Channel::Program && Cookie::SignIn.read(app, &request.headers).is_some() {
            return by_cookie(app, request).await?.ok_or_else(|| unauthorized(app, request, not_signed_in(), ""));
        }
        app.catalog.turn_away(None, "without a valid token");
        let refusal = Refusal::forbidden("This needs a token, from OAuth or from `daybook token create`.").hint(HOW);
        return Err(unauthorized(app, request, refusal, ""));
    };
    match app.catalog.authenticate(token, channel).await {
        Ok(caller) => Ok(Caller { client: client_name(&request.headers), ..caller }),
        Err(refusal) if refusal.code == Code::Forbidden => {
            Err(unauthorized(app, request, refusal, ", error=\"invalid_token\""))
        }
        Err(refusal) => Err(refusal.into()),
    }
}

/// The person whose sign-in the request's cookie names, if that still holds. Unless the request only reads, it must
/// also show that it comes from the admin's own script.
pub async fn by_cookie(app: &App, request: &Parts) -> Result<Option<Caller>, Refusal> {
    let Some(cookie) = Cookie::SignIn.read(app, &request.headers) else { return Ok(None) };
    let Some(caller) = app.catalog.signed_in(cookie).await? else { return Ok(None) };
    if !request.method.is_safe() {
        cookies::check_origin(app, &request.headers)?;
        cookies::check_csrf_token(cookie, request.headers.get(CSRF_HEADER).map(|token| token.as_bytes()))?;
    }
    Ok(Some(caller))
}

pub fn not_signed_in() -> Refusal {
    Refusal::forbidden("You are not signed in.").hint("Sign in at /admin.")
}

pub fn token(headers: &HeaderMap) -> Option<&str> {
    let bearer = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token);
    bearer.or_else(|| headers.get(API_KEY)?.to_str().ok()).map(str::trim)
}

pub fn holds_a_key(query: &str) -> bool {
    url::form_urlencoded::parse(query.as_bytes()).any(|(name, value)| {
        value.starts_with(TOKEN_PREFIX) || KEY_PARAMETERS.iter().any(|key| name.eq_ignore_ascii_case(key))
    })
}

fn unauthorized(app: &App, request: &Parts, refusal: Refusal, error_parameter: &str) -> HttpError {
    let metadata = resource_metadata_url(app.catalog.writer().url(), host(&request.headers), request.uri.path());
    HttpError::new(StatusCode::UNAUTHORIZED, refusal)
        .with_header(WWW_AUTHENTICATE, format!("Bearer resource_metadata=\"{metadata}\"{error_parameter}"))
}
