//! The addresses of OAuth. Its rules are in `daybook_mcp::oauth`, and the consent screen is the admin's.

use std::sync::Arc;

use axum::{
    Json,
    body::Bytes,
    extract::{FromRequest, Request, State},
    http::{HeaderMap, HeaderName, StatusCode, Uri, header},
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use daybook_mcp::oauth::{self, Approval, Asking, MCP_PATHS, OAuth, OAuthError, Parameters, RESOURCE_METADATA_PATH};
use daybook_tools::sign_in::network_of;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    App, Routes, body,
    error::HttpError,
    headers::{host, visitor_address},
    session::{Person, Submitted},
};

pub const CONSENT_SCREEN: &str = "/admin/authorize";
const ANY_ORIGIN: [(HeaderName, &str); 2] =
    [(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, *")];

pub fn routes() -> Routes {
    let preflight = async || StatusCode::NO_CONTENT;
    let with_metadata = |routes: Routes, path: &str| {
        routes.route(&format!("{RESOURCE_METADATA_PATH}{path}"), get(resource_metadata).options(preflight))
    };
    MCP_PATHS
        .into_iter()
        .chain([""])
        .fold(Routes::new(), with_metadata)
        .route("/.well-known/oauth-authorization-server", get(server_metadata).options(preflight))
        .route("/oauth/register", post(register).options(preflight))
        .route("/oauth/token", post(token).options(preflight))
        .route("/oauth/revoke", post(revoke).options(preflight))
        // No cookie counts at the addresses above, so a client in a web page may use them.
        .route_layer(map_response(async |response: Response| (ANY_ORIGIN, response)))
        .route("/oauth/authorize", get(authorize))
        .route("/api/v1/consent", get(ask).post(approve))
        .route_layer(map_response(async |response: Response| ([(header::CACHE_CONTROL, "no-store")], response)))
}

fn oauth(app: &App) -> OAuth<'_> {
    OAuth { catalog: &app.catalog, now: Timestamp::now() }
}

fn query(uri: &Uri) -> Parameters {
    Parameters::parse(uri.query().unwrap_or_default().as_bytes())
}

/// What a client sent to an endpoint that is open to anyone.
struct Posted {
    body: Bytes,
    headers: HeaderMap,
    network: Vec<u8>,
}

impl Posted {
    fn form(&self) -> Parameters {
        Parameters::parse(&self.body).with_credentials(self.headers.get(header::AUTHORIZATION))
    }
}

impl FromRequest<Arc<App>> for Posted {
    type Rejection = OAuthError;

    async fn from_request(request: Request, _: &Arc<App>) -> Result<Posted, OAuthError> {
        let (head, body) = request.into_parts();
        let body = body::read_form(body).await?;
        Ok(Posted { body, network: network_of(visitor_address(&head)), headers: head.headers })
    }
}

async fn resource_metadata(State(app): State<Arc<App>>, uri: Uri, headers: HeaderMap) -> Json<Value> {
    let path = uri.path().trim_start_matches(RESOURCE_METADATA_PATH);
    Json(oauth::resource_metadata(app.catalog.writer().url(), host(&headers), path))
}

async fn server_metadata(State(app): State<Arc<App>>) -> Json<Value> {
    Json(oauth::server_metadata(app.catalog.writer().url()))
}

async fn register(State(app): State<Arc<App>>, posted: Posted) -> Result<impl IntoResponse, OAuthError> {
    Ok((StatusCode::CREATED, Json(oauth(&app).register(&posted.body, &posted.network).await?)))
}

async fn token(State(app): State<Arc<App>>, posted: Posted) -> Result<impl IntoResponse, OAuthError> {
    oauth(&app).token(&posted.form(), &posted.network).await.map(Json)
}

async fn revoke(State(app): State<Arc<App>>, posted: Posted) -> Result<(), OAuthError> {
    oauth(&app).revoke(&posted.form(), &posted.network).await
}

/// A browser always goes on to the consent screen, which explains a faulty request. A program is told here.
async fn authorize(State(app): State<Arc<App>>, uri: Uri, headers: HeaderMap) -> Result<Redirect, OAuthError> {
    if !headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).is_some_and(|types| types.contains("html"))
    {
        oauth(&app).check_request(&query(&uri)).await?;
    }
    let screen = app.catalog.services().admin().join(CONSENT_SCREEN);
    Ok(Redirect::to(&format!("{screen}?{}", uri.query().unwrap_or_default())))
}

async fn ask(State(app): State<Arc<App>>, person: Person, uri: Uri) -> Result<Json<Asking>, HttpError> {
    Ok(Json(oauth(&app).ask(&person.caller, &query(&uri)).await?))
}

async fn approve(
    State(app): State<Arc<App>>,
    person: Person,
    uri: Uri,
    Submitted(approval, _): Submitted<Approval>,
) -> Result<Json<Value>, HttpError> {
    Ok(Json(json!({ "returnTo": oauth(&app).approve(&person.caller, &query(&uri), approval).await? })))
}
