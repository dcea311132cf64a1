//! Client ID Metadata Documents: a client whose id is the address at which it describes itself.
//!
//! One is fetched only for someone who may approve it, so a stranger cannot make the server send requests.

use daybook_domain::excerpt;
use daybook_outbound::Request;
use daybook_store::OAuthKind;
use http::{
    HeaderMap, HeaderValue, Method, StatusCode,
    header::{ACCEPT, CACHE_CONTROL},
};
use jiff::SignedDuration;

use super::{
    OAuth, OAuthError,
    callback::secure_url,
    clients::{Client, Metadata},
};

const DOCUMENT_BYTES: u64 = 16 << 10;
const DEFAULT_FRESHNESS: i64 = 60 * 60;
const LONGEST_FRESHNESS: i64 = 24 * 60 * 60;

impl OAuth<'_> {
    pub(super) async fn documented_client(&self, id: &str) -> Result<Client, OAuthError> {
        let key = OAuthKind::ClientDocument.key(id);
        if let Some(client) = self.find(key).await? {
            return Ok(client);
        }
        let (client, fresh_for) = self.fetch(id).await.map_err(|why| {
            OAuthError::new(
                "invalid_client",
                format!("The client's document at {} is unusable: {why}", excerpt(id, 200)),
            )
        })?;
        self.keep(key, &client, fresh_for).await?;
        Ok(client)
    }

    async fn fetch(&self, id: &str) -> Result<(Client, SignedDuration), String> {
        // Parsing removes `..`, with which one tenant of a host could pose as another.
        secure_url(id)
            .filter(|url| url.path() != "/" && url.as_str() == id)
            .ok_or("its address must be a plain https URL with a path.")?;
        let failed = |error: daybook_outbound::Error| format!("{error}.");
        let mut request = Request::new(Method::GET, id).map_err(failed)?;
        request.headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        let request = Request { follows_redirects: false, max_bytes: DOCUMENT_BYTES, ..request };
        let response = self.catalog.services().outbound.send(request).await.map_err(failed)?;
        if response.status() != StatusCode::OK {
            return Err(format!("it answered {}.", response.status()));
        }
        let fresh_for = freshness(response.headers());
        let metadata =
            Metadata::parse(&response.bytes().await.map_err(failed)?).map_err(|error| error.description())?;
        if metadata.client_id.as_deref() != Some(id) {
            return Err("its `client_id` is not its own address.".into());
        }
        let listed = metadata.token_endpoint_auth_methods_supported.iter().flatten();
        let methods: Vec<&String> = listed.chain(&metadata.token_endpoint_auth_method).collect();
        if !methods.is_empty() && methods.iter().all(|method| *method != "none") {
            return Err("it does not list `none` as a way to authenticate at the token endpoint.".into());
        }
        Ok((metadata.client().map_err(|error| error.description())?, fresh_for))
    }
}

fn freshness(headers: &HeaderMap) -> SignedDuration {
    let control = headers.get(CACHE_CONTROL).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let limits = control.split(',').filter_map(|directive| match directive.trim() {
        "no-store" | "no-cache" => Some(0),
        directive => directive.strip_prefix("max-age=")?.parse().ok(),
    });
    SignedDuration::from_secs(limits.min().unwrap_or(DEFAULT_FRESHNESS).clamp(0, LONGEST_FRESHNESS))
}
