//! Getting in by a link: the set-up link of a site without an owner, and invite and reset links.

use daybook_commands::{
    Decision,
    people::{
        links, random_token,
        sign_ins::{self, Proof},
    },
    setup::{self, Setup},
    writer::Call,
};
use daybook_domain::{Actor, Refusal, event::EventType};
use daybook_store::{Digest, SecretKind};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::{Admitted, Visitor, needs_code, throttle::Budget};
use crate::Catalog;

const SETUP_LIFETIME: SignedDuration = SignedDuration::from_hours(24);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SetupForm {
    token: String,
    email: String,
    name: Option<String>,
    password: String,
    site_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invitation {
    token: String,
    name: Option<String>,
    password: String,
    /// A link replaces the password, not the second factor.
    code: Option<String>,
}

impl Catalog {
    /// A new set-up link, which works on any node until the site has an owner.
    pub async fn setup_link(&self) -> Result<String, Refusal> {
        let (token, expiry) = (random_token(), Timestamp::now() + SETUP_LIFETIME);
        self.log().add_secret(SecretKind::Setup, &Digest::of(&token).to_string(), &expiry.to_string()).await?;
        Ok(format!("{}#{token}", self.services.admin().join("/admin/setup")))
    }

    /// Creates the owner, for whoever has the database itself.
    pub async fn initialize(&self, setup: Setup) -> Result<(), Refusal> {
        self.commit(Call::by(Actor::System), move |decision| setup::initialize(decision, &setup)).await
    }

    /// Creates the owner and the starter site, and signs them in.
    pub async fn set_up(&self, form: SetupForm, visitor: &Visitor) -> Result<Admitted, Refusal> {
        if self.writer().fresh_state().await?.access.users().next().is_some() {
            return Err(setup::already_done().hint("Sign in instead."));
        }
        let expiry = self.log().secret(SecretKind::Setup, &Digest::of(&form.token).to_string()).await?;
        if expiry.and_then(|expiry| expiry.parse::<Timestamp>().ok()).is_none_or(|expiry| expiry <= Timestamp::now()) {
            return Err(Refusal::forbidden("This set-up link has expired or is not complete.")
                .hint("Restart Daybook, and open the link that it prints."));
        }
        let password = self.services.passwords.hash(form.password).await?;
        let SetupForm { email, name, site_name, .. } = form;
        self.initialize(Setup { email, name, password: password.clone(), site_name }).await?;
        // The link is spent by now, so the owner has to get in either way.
        if let Err(refusal) = self.add_starter_site().await {
            tracing::error!(%refusal, "the starter site could not be added");
        }

        let state = self.log().state();
        let user = state.access.owner().ok_or_else(setup::already_done)?.id;
        let proof = Proof { user, version: state.access.credentials(user).version, code: None };
        self.admit(user, password.as_str(), visitor, move |decision, id, digest| {
            sign_ins::sign_in(decision, proof, id, digest)
        })
        .await
    }

    /// Sets the password of the user whom a link is for, and signs them in.
    pub async fn accept_invitation(&self, form: Invitation, visitor: &Visitor) -> Result<Admitted, Refusal> {
        let state = self.writer().fresh_state().await?;
        let claim = links::claim(&form.token).unwrap_or_default();
        let kept = self.log().secret(SecretKind::Link, &claim.0.to_string()).await?;
        let holder = match kept {
            Some(kept) if kept == Digest::of(&form.token).to_string() => {
                links::holder(&state.access, claim, Timestamp::now())
            }
            _ => Err(links::spent()),
        };
        let user = holder.inspect_err(|_| self.count(EventType::SignInsRefused, None, "with a spent link"))?.id;
        self.attempt(Some(user), &[Budget::of_link(&form.token)], async {
            let Some(proof) = self.proof(&state, user, form.code).await? else { return Ok(None) };
            let hash = self.services.passwords.hash(form.password).await?;
            let (name, new_hash) = (form.name, hash.clone());
            let accept = move |decision: &mut Decision<'_>, id, digest: &str| {
                links::accept(decision, claim, name.as_deref(), &new_hash)?;
                sign_ins::open(decision, proof, id, digest)
            };
            self.admit(user, hash.as_str(), visitor, accept).await.map(Some)
        })
        .await?
        .ok_or_else(needs_code)
    }
}
