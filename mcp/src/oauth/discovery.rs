//! What a client reads to find its way in (RFC 9728 and RFC 8414), and which resource it may ask for (RFC 8707).

use daybook_domain::{SiteUrl, excerpt};
use serde_json::{Value as Json, json};
use url::Url;

use super::{OAuthError, Parameters};
use crate::origin::is_loopback;

/// Clients do not follow a redirect with their token, so each spelling answers by itself.
pub const MCP_PATHS: [&str; 4] = ["/mcp", "/mcp/", "/_instatic/mcp", "/_instatic/mcp/"];
pub const RESOURCE_METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

const AUTH_METHODS: [&str; 3] = ["none", "client_secret_post", "client_secret_basic"];
pub(super) const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];

pub fn server_metadata(site: &SiteUrl) -> Json {
    json!({
        "issuer": site.as_str(),
        "authorization_endpoint": site.join("/oauth/authorize"),
        "token_endpoint": site.join("/oauth/token"),
        "registration_endpoint": site.join("/oauth/register"),
        "revocation_endpoint": site.join("/oauth/revoke"),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    })
}

/// A client refuses metadata for another address than the one that it used, so this repeats its `host` and `path`.
pub fn resource_metadata(site: &SiteUrl, host: &str, path: &str) -> Json {
    json!({
        "resource": as_reached(site, host).join(mcp_path(path)),
        "resource_name": "Daybook",
        "authorization_servers": [site.as_str()],
        "bearer_methods_supported": ["header"],
    })
}

/// For the challenge to a request for `path` on `host`.
pub fn resource_metadata_url(site: &SiteUrl, host: &str, path: &str) -> String {
    as_reached(site, host).join(&format!("{RESOURCE_METADATA_PATH}{}", mcp_path(path)))
}

/// Every token is for this site's MCP, however its address is spelled.
pub(super) fn check_resource(site: &SiteUrl, parameters: &Parameters) -> Result<(), OAuthError> {
    let is_own = |url: Url| is_site(site, &url) && (url.path() == "/" || MCP_PATHS.contains(&url.path()));
    match parameters.all("resource").find(|resource| !Url::parse(resource).is_ok_and(is_own)) {
        None => Ok(()),
        Some(foreign) => Err(OAuthError::new(
            "invalid_target",
            format!("The resource `{}` is not this site's, which is {}.", excerpt(foreign, 200), site.join("/mcp")),
        )),
    }
}

fn mcp_path(path: &str) -> &str {
    if MCP_PATHS.contains(&path) { path.trim_end_matches('/') } else { "/mcp" }
}

fn as_reached(site: &SiteUrl, host: &str) -> SiteUrl {
    let reached = Url::parse(&format!("http://{host}")).ok().filter(|url| is_site(site, url));
    reached.map_or_else(|| site.clone(), |url| SiteUrl::new(&url.origin().ascii_serialization()))
}

/// People type `localhost` for a site at 127.0.0.1, and the other way round.
fn is_site(site: &SiteUrl, url: &Url) -> bool {
    Url::parse(site.as_str()).is_ok_and(|site| {
        let is_same_host = site.host() == url.host() || is_loopback(&site) && is_loopback(url);
        is_same_host && site.scheme() == url.scheme() && site.port() == url.port()
    })
}
