//! A client's request for access, and a person's answer to it.
//!
//! Nothing is stored until they approve. No one is sent to a callback but by their own click, as anyone can register
//! one.

use daybook_domain::{Capability, Refusal, excerpt};
use daybook_tools::Caller;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::{
    OAuth, OAuthError, Parameters, callback,
    clients::{Client, is_document},
    discovery::check_resource,
    tokens::{Binding, Grant},
};
use crate::origin::is_loopback;

/// A SHA-256 in base64.
const CHALLENGE_CHARS: usize = 43;

/// What the consent screen shows.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Asking {
    client_name: String,
    /// The host that serves the client's document, and so vouches for its name.
    publisher: Option<String>,
    callback: String,
    /// Any program on the person's machine could be behind such a callback.
    is_local: bool,
    /// Where to go to tell the client no.
    denial: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    pub preset: Option<String>,
    pub capabilities: Option<Vec<String>>,
    pub propose: Option<bool>,
}

/// A request from a known client, with a callback of its own.
struct Request<'a> {
    client_id: &'a str,
    client: Client,
    callback: Url,
    state: Option<&'a str>,
}

impl OAuth<'_> {
    /// Finds the faults that show before anyone has signed in.
    pub async fn check_request(&self, query: &Parameters) -> Result<(), OAuthError> {
        if !is_document(query.required("client_id")?) {
            self.request(query).await?;
        }
        self.challenge(query).map(drop)
    }

    pub async fn ask(&self, person: &Caller, query: &Parameters) -> Result<Asking, Refusal> {
        let (request, _) = self.request_to(person, query).await?;
        Ok(Asking {
            publisher: Url::parse(request.client_id).ok().and_then(|url| url.host_str().map(str::to_owned)),
            callback: request.callback.to_string(),
            is_local: is_loopback(&request.callback),
            denial: self.answer(&request, &[("error", "access_denied")]),
            client_name: request.client.name,
        })
    }

    /// Creates the connector, and gives the address that takes its code to the client.
    pub async fn approve(&self, person: &Caller, query: &Parameters, approval: Approval) -> Result<String, Refusal> {
        let (request, challenge) = self.request_to(person, query).await?;
        let arguments = json!({
            "label": request.client.name,
            "callback": request.callback.as_str(),
            "preset": approval.preset,
            "capabilities": approval.capabilities,
            "propose": approval.propose,
        });
        let created = self.catalog.call(person, "connector_authorize", arguments).await?;
        let connector = created.get("connectorId").and_then(|id| id.as_str()?.parse().ok());
        let connector = connector.ok_or_else(|| Refusal::unavailable("The connector was not created."))?;
        self.retain(request.client_id, &request.client).await?;
        let binding = Binding { callback: request.callback.to_string(), challenge: challenge.to_owned() };
        let code = self.issue_code(Grant { connector, client_id: request.client_id.to_owned() }, binding).await?;
        Ok(self.answer(&request, &[("code", &code)]))
    }

    /// A sound request and its challenge. A fault that the client may hear of comes with `returnTo`.
    async fn request_to<'a>(&self, person: &Caller, query: &'a Parameters) -> Result<(Request<'a>, &'a str), Refusal> {
        person.rights.capabilities.require(Capability::AiProvidersManage, "Connecting an app")?;
        let request = self.request(query).await?;
        let challenge = self.challenge(query).map_err(|error| {
            let back = self.answer(&request, &[("error", error.error), ("error_description", &error.description())]);
            Refusal::from(error).detail("returnTo", back)
        })?;
        Ok((request, challenge))
    }

    async fn request<'a>(&self, query: &'a Parameters) -> Result<Request<'a>, OAuthError> {
        let client_id = query.required("client_id")?;
        let client = self.client(client_id).await?;
        let asked = match client.callbacks.as_slice() {
            [only] => query.optional("redirect_uri")?.unwrap_or(only),
            _ => query.required("redirect_uri")?,
        };
        let is_registered = client.callbacks.iter().any(|registered| callback::matches(registered, asked));
        let callback = callback::secure_url(asked).filter(|_| is_registered).ok_or_else(|| {
            let why = format!("The callback `{}` is not one that this client registered.", excerpt(asked, 200));
            OAuthError::new("invalid_request", why)
        })?;
        Ok(Request { client_id, client, callback, state: query.optional("state")? })
    }

    fn challenge<'a>(&self, query: &'a Parameters) -> Result<&'a str, OAuthError> {
        if query.required("response_type")? != "code" {
            return Err(OAuthError::new("unsupported_response_type", "`response_type` must be `code`."));
        }
        check_resource(self.catalog.writer().url(), query)?;
        let challenge = query.required("code_challenge")?.trim_end_matches('=');
        if query.optional("code_challenge_method")? != Some("S256") || challenge.len() != CHALLENGE_CHARS {
            return Err(OAuthError::new("invalid_request", "PKCE is required, with `code_challenge_method=S256`."));
        }
        Ok(challenge)
    }

    fn answer(&self, request: &Request<'_>, parameters: &[(&str, &str)]) -> String {
        let mut url = request.callback.clone();
        url.query_pairs_mut()
            .extend_pairs(parameters)
            .extend_pairs(request.state.map(|state| ("state", state)))
            .append_pair("iss", self.catalog.writer().url().as_str());
        url.into()
    }
}
