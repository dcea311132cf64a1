//! The parameters of a query string or a form. One that is empty was not given, and only `resource` may repeat.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::HeaderValue;
use url::form_urlencoded;

use super::OAuthError;

pub struct Parameters(Vec<(String, String)>);

impl Parameters {
    pub fn parse(encoded: &[u8]) -> Parameters {
        Parameters(form_urlencoded::parse(encoded).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    /// Adds the client's id and secret from an `Authorization: Basic` header, in place of any in the form.
    pub fn with_credentials(mut self, authorization: Option<&HeaderValue>) -> Parameters {
        let header = authorization.and_then(|value| value.to_str().ok()?.split_once(' '));
        let encoded = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"));
        let decoded = encoded.and_then(|(_, pair)| String::from_utf8(BASE64_STANDARD.decode(pair.trim()).ok()?).ok());
        if let Some((id, secret)) = decoded.as_deref().and_then(|pair| pair.rsplit_once(':')) {
            self.0.retain(|(name, _)| name != "client_id" && name != "client_secret");
            self.0.extend(Parameters::parse(format!("client_id={id}&client_secret={secret}").as_bytes()).0);
        }
        self
    }

    pub(super) fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn optional(&self, name: &'static str) -> Result<Option<&str>, OAuthError> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(OAuthError::new("invalid_request", format!("`{name}` was given more than once."))),
        }
    }

    pub(super) fn required(&self, name: &'static str) -> Result<&str, OAuthError> {
        self.optional(name)?.ok_or_else(|| OAuthError::new("invalid_request", format!("`{name}` is missing.")))
    }
}
