//! Clients, and those that register themselves (RFC 7591). Anyone may, so what that stores is bounded.

use daybook_domain::{Refusal, excerpt};
use daybook_store::{Digest, OAuthKind};
use daybook_tools::random_token;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{OAuth, OAuthError, Parameters, callback::secure_url, discovery::GRANT_TYPES};

const NEW_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
const APPROVED_FOR: SignedDuration = SignedDuration::from_hours(365 * 24);
const NEW_CLIENTS: u32 = 2_000;
const CALLBACKS: usize = 16;
const NAME_CHARS: usize = 60;

#[derive(Serialize, Deserialize)]
pub(super) struct Client {
    /// Its own claim, which nothing vouches for.
    pub name: String,
    pub callbacks: Vec<String>,
    secret_digest: Option<String>,
}

/// What a client says of itself, in a registration or in its document.
#[derive(Deserialize)]
pub(super) struct Metadata {
    pub client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Option<Vec<String>>,
    pub token_endpoint_auth_method: Option<String>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Metadata {
    pub fn parse(json: &[u8]) -> Result<Metadata, OAuthError> {
        serde_json::from_slice(json).map_err(|error| {
            let error = error.to_string();
            let why = format!("The client's metadata is not valid: {}.", excerpt(&error, 200));
            OAuthError::new("invalid_client_metadata", why)
        })
    }

    /// Callbacks that cannot be used are left out, as some clients list an app's own scheme beside the others.
    pub fn client(&self) -> Result<Client, OAuthError> {
        let usable = self.redirect_uris.iter().flatten().filter(|uri| secure_url(uri).is_some());
        let callbacks: Vec<String> = usable.take(CALLBACKS).cloned().collect();
        if callbacks.is_empty() {
            let why = "`redirect_uris` needs an https address, or an http one on localhost, without a fragment.";
            return Err(OAuthError::new("invalid_redirect_uri", why));
        }
        // Marks of direction could make the name rearrange the text around it.
        let is_hidden = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        let name = self.client_name.as_deref().unwrap_or_default().replace(is_hidden, " ");
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("An unnamed app");
        Ok(Client { name: excerpt(name, NAME_CHARS).into(), callbacks, secret_digest: None })
    }
}

/// Such an id is the address of the client's metadata document.
pub(super) fn is_document(client_id: &str) -> bool {
    client_id.contains("://")
}

impl OAuth<'_> {
    /// `network` is where the request came from.
    pub async fn register(&self, json: &[u8], network: &[u8]) -> Result<Json, OAuthError> {
        let metadata = Metadata::parse(json)?;
        let mut client = metadata.client()?;
        self.spend("registrations", network).await?;
        let method = metadata.token_endpoint_auth_method.as_deref();
        let method = method.filter(|method| matches!(*method, "client_secret_post" | "client_secret_basic"));
        let id = random_token();
        let mut registration = json!({
            "client_id": id,
            "client_id_issued_at": self.now.as_second(),
            "client_name": client.name,
            "redirect_uris": client.callbacks,
            "grant_types": GRANT_TYPES,
            "response_types": ["code"],
            "token_endpoint_auth_method": method.unwrap_or("none"),
        });
        if method.is_some() {
            let secret = random_token();
            client.secret_digest = Some(Digest::of(&secret).to_string());
            registration["client_secret"] = secret.into();
            registration["client_secret_expires_at"] = 0.into();
        }
        self.keep(OAuthKind::NewClient.key(&id), &client, NEW_FOR).await?;
        self.log().trim_oauth_records(OAuthKind::NewClient, NEW_CLIENTS).await.map_err(Refusal::from)?;
        Ok(registration)
    }

    pub(super) async fn client(&self, id: &str) -> Result<Client, OAuthError> {
        if is_document(id) {
            return self.documented_client(id).await;
        }
        for kind in [OAuthKind::ApprovedClient, OAuthKind::NewClient] {
            if let Some(client) = self.find(kind.key(id)).await? {
                return Ok(client);
            }
        }
        Err(OAuthError::new("invalid_client", "This client is not registered here, or no longer. Register it again."))
    }

    /// Keeps a registration from being pruned while its grant may last.
    pub(super) async fn retain(&self, id: &str, client: &Client) -> Result<(), Refusal> {
        if is_document(id) { Ok(()) } else { self.keep(OAuthKind::ApprovedClient.key(id), client, APPROVED_FOR).await }
    }

    /// The id of the client that sent a form. A document is not fetched for this: a grant remembers whose it is.
    pub(super) async fn identify<'a>(&self, form: &'a Parameters) -> Result<&'a str, OAuthError> {
        let id = form.optional("client_id")?;
        let id = id.ok_or_else(|| OAuthError::new("invalid_client", "`client_id` is missing."))?;
        let expected = if is_document(id) { None } else { self.client(id).await?.secret_digest };
        let given = form.optional("client_secret")?.map(|secret| Digest::of(secret).to_string());
        if expected.is_some() && given != expected {
            return Err(OAuthError::new("invalid_client", "The client's secret is missing or wrong."));
        }
        Ok(id)
    }
}
