//! Codes and refresh tokens, and trading them for access tokens.
//!
//! Each is good once. A second use means that two parties hold it, so it ends the grant.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use daybook_domain::{Actor, ConnectorId, Refusal, access::TOKEN_PREFIX};
use daybook_store::{Digest, OAuthKey, OAuthKind, OAuthRecord};
use daybook_tools::random_token;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{OAuth, OAuthError, Parameters, discovery::check_resource, stored};

const CODE_LIFETIME: SignedDuration = SignedDuration::from_mins(5);
const ACCESS_LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const REFRESH_LIFETIME: SignedDuration = SignedDuration::from_hours(90 * 24);
/// A client's processes share one refresh token, and some use it minutes after a sibling did.
const REFRESH_GRACE: SignedDuration = SignedDuration::from_mins(10);
/// How long a spent code or token is still recognised.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const VERIFIER_CHARS: std::ops::RangeInclusive<usize> = 43..=128;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Grant {
    pub connector: ConnectorId,
    pub client_id: String,
}

/// What ties a code to the request that it answers.
#[derive(Serialize, Deserialize)]
pub(super) struct Binding {
    pub callback: String,
    pub challenge: String,
}

/// What is kept of a code, which has a binding, or of a refresh token.
#[derive(Serialize, Deserialize)]
struct Voucher {
    grant: Grant,
    binding: Option<Binding>,
    spent_at: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct Tokens {
    pub access_token: String,
    token_type: &'static str,
    expires_in: i64,
    pub refresh_token: String,
}

impl OAuth<'_> {
    /// The token endpoint. Only failures count against `network`, so a stranger there cannot lock a client out.
    pub async fn token(&self, form: &Parameters, network: &[u8]) -> Result<Tokens, OAuthError> {
        self.counting_failure(self.trade(form).await, network).await
    }

    /// The revocation endpoint (RFC 7009). Either token ends the whole grant, and an unknown one is no error.
    pub async fn revoke(&self, form: &Parameters, network: &[u8]) -> Result<(), OAuthError> {
        self.counting_failure(self.give_up(form).await, network).await
    }

    pub(super) async fn issue_code(&self, grant: Grant, binding: Binding) -> Result<String, Refusal> {
        let (code, voucher) = (random_token(), Voucher { grant, binding: Some(binding), spent_at: None });
        self.keep(OAuthKind::Code.key(&code), &voucher, CODE_LIFETIME).await?;
        Ok(code)
    }

    async fn counting_failure<T>(&self, outcome: Result<T, OAuthError>, network: &[u8]) -> Result<T, OAuthError> {
        if outcome.is_err() {
            self.catalog.turn_away(None, "for an OAuth token");
            self.spend("failed token requests", network).await?;
        }
        outcome
    }

    async fn trade(&self, form: &Parameters) -> Result<Tokens, OAuthError> {
        let (key, what) = match form.required("grant_type")? {
            "authorization_code" => (OAuthKind::Code.key(form.required("code")?), "code"),
            "refresh_token" => (OAuthKind::RefreshToken.key(form.required("refresh_token")?), "refresh token"),
            _ => {
                let why = "`grant_type` must be `authorization_code` or `refresh_token`.";
                return Err(OAuthError::new("unsupported_grant_type", why));
            }
        };
        let client_id = self.identify(form).await?;
        check_resource(self.catalog.writer().url(), form)?;
        let voucher = self.find::<Voucher>(key).await?.filter(|voucher| voucher.grant.client_id == client_id);
        let voucher =
            voucher.ok_or_else(|| invalid_grant(format!("This {what} is unknown, expired or another client's.")))?;
        // Before anything is spent or revoked: having seen a code must not be enough to do harm with it.
        if let Some(binding) = &voucher.binding {
            binding.check(form)?;
        }
        let (grant, is_code) = (voucher.grant.clone(), voucher.binding.is_some());
        let state = self.catalog.writer().fresh_state().await?;
        let rights = state.access.rights(Actor::Connector(grant.connector), self.now);
        rights.map_err(|ended| invalid_grant(&ended.message))?;
        let is_reuse = |spent_at| is_code || self.now.duration_since(spent_at) > REFRESH_GRACE;
        // Or a thief could keep the budget spent, and so keep the owner's reuse from ending the grant.
        if !voucher.spent_at.is_some_and(is_reuse) {
            self.spend("tokens for one grant", grant.connector.as_bytes()).await?;
        }
        match self.use_up(key, voucher).await? {
            Some(spent_at) if is_reuse(spent_at) => {
                self.end(grant.connector, format!("its {what} was used twice")).await?;
                Err(invalid_grant(format!("This {what} was used before, so its grant is revoked. Connect again.")))
            }
            _ => Ok(self.issue_tokens(grant).await?),
        }
    }

    /// Marks a voucher as spent. If it was already, even by a request that raced this one, it says since when.
    async fn use_up(&self, key: OAuthKey, voucher: Voucher) -> Result<Option<Timestamp>, Refusal> {
        if voucher.spent_at.is_some() {
            return Ok(voucher.spent_at);
        }
        let unspent = stored(&voucher);
        let value = stored(&Voucher { spent_at: Some(self.now), ..voucher });
        let spent = OAuthRecord { value, expires: self.after(REMEMBERED_FOR) };
        Ok((!self.log().replace_oauth_record(key, &unspent, &spent).await?).then_some(self.now))
    }

    async fn issue_tokens(&self, grant: Grant) -> Result<Tokens, Refusal> {
        let [access_token, refresh_token] = [(); 2].map(|()| format!("{TOKEN_PREFIX}{}", random_token()));
        let access = OAuthRecord { value: grant.connector.to_string(), expires: self.after(ACCESS_LIFETIME) };
        self.log().put_oauth_record(OAuthKind::AccessToken.key(&access_token), &access, self.now).await?;
        let voucher = Voucher { grant, binding: None, spent_at: None };
        self.keep(OAuthKind::RefreshToken.key(&refresh_token), &voucher, REFRESH_LIFETIME).await?;
        Ok(Tokens { access_token, token_type: "Bearer", expires_in: ACCESS_LIFETIME.as_secs(), refresh_token })
    }

    async fn give_up(&self, form: &Parameters) -> Result<(), OAuthError> {
        let (token, client_id) = (form.required("token")?, self.identify(form).await?);
        let connector = match self.find::<Voucher>(OAuthKind::RefreshToken.key(token)).await? {
            Some(Voucher { grant, .. }) if grant.client_id == client_id => Some(grant.connector),
            Some(_) => return Err(invalid_grant("This token is another client's.")),
            // Whoever holds an access token can do all that its grant allows, so they may end it too.
            None => {
                let access = self.log().oauth_record(OAuthKind::AccessToken.key(token), self.now).await;
                access.map_err(Refusal::from)?.and_then(|access| access.value.parse().ok())
            }
        };
        if let Some(connector) = connector {
            self.end(connector, "its client gave it up".into()).await?;
        }
        Ok(())
    }

    async fn end(&self, connector: ConnectorId, why: String) -> Result<(), Refusal> {
        self.catalog.end_connector(Actor::System, connector, why).await
    }
}

impl Binding {
    fn check(&self, form: &Parameters) -> Result<(), OAuthError> {
        let verifier = form.required("code_verifier")?;
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Digest::of(verifier).0);
        if !VERIFIER_CHARS.contains(&verifier.len()) || challenge != self.challenge {
            return Err(invalid_grant("`code_verifier` does not match the code's challenge."));
        }
        let is_same = |given| Url::parse(given).is_ok_and(|given| given.as_str() == self.callback);
        if !form.optional("redirect_uri")?.is_none_or(is_same) {
            return Err(invalid_grant("`redirect_uri` is not the callback that the code was sent to."));
        }
        Ok(())
    }
}

fn invalid_grant(why: impl Into<String>) -> OAuthError {
    OAuthError::new("invalid_grant", why)
}
