//! `cms.fetch`: requests to the hosts that the owner approved, through the guarded client.

use daybook_domain::{Refusal, excerpt, plugin::Manifest};
use daybook_outbound::{Client, Error, Request};
use http::{HeaderName, HeaderValue, Method, header};
use serde::Deserialize;
use serde_json::{Value as Json, json};

const ANSWER_BYTES: u64 = 4 << 20;

#[derive(Deserialize)]
pub(crate) struct Fetch {
    url: String,
    method: String,
    headers: Vec<(String, String)>,
    body: Option<String>,
}

impl Fetch {
    pub fn only_reads(&self) -> bool {
        ["GET", "HEAD"].iter().any(|method| method.eq_ignore_ascii_case(&self.method))
    }

    pub async fn perform(self, client: &Client, manifest: &Manifest) -> Result<Json, Refusal> {
        let response = client.only_to(&manifest.hosts).send(self.into_request()?).await.map_err(failed)?;
        let (status, url) = (response.status().as_u16(), response.url().to_string());
        let headers: Vec<_> =
            response.headers().iter().map(|(name, value)| json!([name.as_str(), value.to_str().ok()])).collect();
        let body = response.bytes().await.map_err(failed)?;
        Ok(json!({ "status": status, "url": url, "headers": headers, "body": String::from_utf8_lossy(&body) }))
    }

    fn into_request(self) -> Result<Request, Refusal> {
        let method = self.method.to_ascii_uppercase();
        let methods = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
        let known = methods.iter().find(|known| known.as_str() == method);
        let method = known.ok_or_else(|| Refusal::unknown("method", &method, methods.iter().map(Method::as_str)))?;
        let mut request = Request::new(method.clone(), &self.url).map_err(failed)?;
        for (name, value) in &self.headers {
            let refused = || Refusal::invalid(format!("The header `{}` cannot be sent.", excerpt(name, 60)));
            // `Host` would choose another site on an approved host's address.
            let is_free = |name: &HeaderName| {
                ![header::HOST, header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::CONNECTION].contains(name)
            };
            let name = name.parse::<HeaderName>().ok().filter(is_free).ok_or_else(refused)?;
            let value = HeaderValue::from_str(value).map_err(|_| refused())?;
            request.headers.try_append(name, value).map_err(|_| refused())?;
        }
        let body = self.body.unwrap_or_default().into();
        Ok(Request { body, max_bytes: ANSWER_BYTES, ..request })
    }
}

fn failed(error: Error) -> Refusal {
    let message = format!("The request failed: {error}.");
    match error {
        Error::NotHttp => Refusal::invalid(message),
        Error::Private(_) => Refusal::forbidden(message),
        Error::Unapproved(_) => {
            Refusal::forbidden(message).hint("Add it to `hosts` in plugin.json, and install the plugin again.")
        }
        Error::TooLarge(_) => Refusal::too_large(message),
        Error::Redirects | Error::TimedOut | Error::BrokeOff | Error::Connection(_) => Refusal::unavailable(message),
    }
}
