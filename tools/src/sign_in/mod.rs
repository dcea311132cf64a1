//! Signing in and out, and the caller behind a sign-in's cookie.

mod links;
mod passwords;
mod throttle;

use std::net::IpAddr;

use daybook_commands::{
    Decision,
    people::{
        random_token,
        sign_ins::{self, Proof, Record},
        totp,
    },
    writer::Call,
};
use daybook_domain::{Actor, Code, Refusal, SignInId, State, Text, UserId, event::EventType};
use daybook_store::{Digest, SecretKind};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use ulid::Ulid;

use self::throttle::Budget;
pub use self::{
    links::{Invitation, SetupForm},
    passwords::Passwords,
    throttle::network_of,
};
use crate::{Caller, Catalog, Channel, audit_trail::shorten_text};

/// A sign-in's last use is written down no more often than this.
const TOUCH_INTERVAL: SignedDuration = SignedDuration::from_mins(5);

/// The sign-in through which a person calls.
#[derive(Clone, Copy, Debug)]
pub struct SignIn {
    pub id: SignInId,
    pub user: UserId,
}

/// Someone who has not proved who they are yet.
pub struct Visitor {
    pub address: IpAddr,
    pub client: Option<Text>,
    /// What an earlier sign-in left in this browser.
    pub browser_mark: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SignInForm {
    email: String,
    password: String,
    code: Option<String>,
}

/// The values of the cookies of someone who has just got in.
pub struct Admitted {
    pub cookie: String,
    pub browser_mark: String,
}

impl Catalog {
    /// `Code::Forbidden` means a wrong password or code.
    pub async fn sign_in(&self, form: SignInForm, visitor: &Visitor) -> Result<Admitted, Refusal> {
        // The state comes first, so a password that changes from here on voids the proof.
        let state = self.writer().fresh_state().await?;
        let user = state.access.user_by_email(&form.email).filter(|user| !user.disabled).map(|user| user.id);
        let hash = self.log().secret(SecretKind::Password, &user.unwrap_or_default().to_string()).await?;
        let known = visitor.browser_mark.as_deref().zip(hash.as_deref());
        let budgets = match known.and_then(|(mark, hash)| Budget::of_known_browser(mark, hash)) {
            Some(own) => vec![own],
            None => vec![Budget::of_address(visitor.address), Budget::of_account(&form.email)],
        };
        self.attempt(user, &budgets, async {
            let is_right = self.services.passwords.verify(form.password, hash.clone()).await?;
            let (user, hash) = user.zip(hash).filter(|_| is_right).ok_or_else(|| {
                Refusal::forbidden("The email address or the password is wrong.")
                    .hint("Check both and try again. An admin can give you a reset link.")
            })?;
            let Some(proof) = self.proof(&state, user, form.code).await? else { return Ok(None) };
            let sign_in =
                move |decision: &mut Decision<'_>, id, digest: &str| sign_ins::sign_in(decision, proof, id, digest);
            self.admit(user, &hash, visitor, sign_in).await.map(Some)
        })
        .await?
        .ok_or_else(needs_code)
    }

    /// The caller behind a cookie, if its sign-in still holds.
    pub async fn signed_in(&self, cookie: &str) -> Result<Option<Caller>, Refusal> {
        let Some(id) = cookie.split_once('.').and_then(|(id, _)| id.parse().ok()) else { return Ok(None) };
        let now = Timestamp::now();
        let holds =
            |record: &Record| record.digest == Digest::of(cookie).to_string() && record.time_left(now).is_positive();
        let Some((stored, mut record)) = self.sign_in_record(id).await?.filter(|(_, record)| holds(record)) else {
            return Ok(None);
        };
        let caller = match self.caller(Actor::User(record.user), Channel::Program).await {
            Ok(caller) if caller.state.access.credentials(record.user).sign_ins.contains_key(&id) => caller,
            Err(refusal) if refusal.code != Code::Forbidden => return Err(refusal),
            _ => return Ok(None),
        };
        if now.duration_since(record.seen) >= TOUCH_INTERVAL {
            record.seen = now;
            self.log().replace_secret(SecretKind::SignIn, &id.to_string(), &stored, &record.stored()).await?;
        }
        let sign_in = Some(SignIn { id, user: record.user });
        let expires = now.checked_add(record.time_left(now)).ok();
        Ok(Some(Caller { sign_in, expires, is_confirmed: record.is_confirmed(now), ..caller }))
    }

    /// Takes the password again, which opens the sensitive tools for ten minutes.
    pub async fn confirm_password(&self, sign_in: SignIn, password: String) -> Result<(), Refusal> {
        let hash = self.log().secret(SecretKind::Password, &sign_in.user.to_string()).await?;
        self.attempt(Some(sign_in.user), &[Budget::of_sign_in(sign_in.id)], async {
            let is_right = self.services.passwords.verify(password, hash).await?;
            is_right.then_some(()).ok_or_else(|| Refusal::forbidden("The password is wrong.").hint("Try again."))
        })
        .await?;
        // Another request may be noting its use at the same time.
        while let Some((stored, record)) = self.sign_in_record(sign_in.id).await? {
            let renewed = Record { confirmed: Timestamp::now(), ..record }.stored();
            if self.log().replace_secret(SecretKind::SignIn, &sign_in.id.to_string(), &stored, &renewed).await? {
                break;
            }
        }
        Ok(())
    }

    pub async fn sign_out(&self, SignIn { id, user, .. }: SignIn, everywhere: bool) -> Result<(), Refusal> {
        self.commit(Call::by(Actor::User(user)), move |decision| {
            sign_ins::sign_out(decision, user, (!everywhere).then_some(id));
            Ok(())
        })
        .await
    }

    async fn sign_in_record(&self, id: SignInId) -> Result<Option<(String, Record)>, Refusal> {
        let stored = self.log().secret(SecretKind::SignIn, &id.to_string()).await?;
        Ok(stored.and_then(|stored| serde_json::from_str(&stored).ok().map(|record| (stored, record))))
    }

    /// Runs a check that costs one attempt if it is forbidden, and counts that for the audit.
    async fn attempt<T>(
        &self,
        user: Option<UserId>,
        budgets: &[Budget],
        check: impl Future<Output = Result<T, Refusal>>,
    ) -> Result<T, Refusal> {
        let count = |why| self.count(EventType::SignInsRefused, user.map(Actor::User), why);
        throttle::spend(self.log(), budgets).await.inspect_err(|_| count("after too many failures"))?;
        let outcome = check.await;
        match &outcome {
            Err(refusal) if refusal.details.contains_key("needsCode") => count("with a wrong code"),
            Err(refusal) if refusal.code == Code::Forbidden && user.is_some() => count("with a wrong password"),
            Err(refusal) if refusal.code == Code::Forbidden => count("for an unknown or disabled account"),
            _ => throttle::refund(self.log(), budgets).await?,
        }
        outcome
    }

    /// `None` if the user has a second factor and gave no code.
    async fn proof(&self, state: &State, user: UserId, code: Option<String>) -> Result<Option<Proof>, Refusal> {
        let credentials = state.access.credentials(user);
        let proof = Proof { user, version: credentials.version, code: None };
        if credentials.totp.is_none() {
            return Ok(Some(proof));
        }
        let Some(code) = code.filter(|code| !code.trim().is_empty()) else { return Ok(None) };
        let stored = self.log().secret(SecretKind::Totp, &user.to_string()).await?.unwrap_or_default();
        let code = totp::identify(&stored, &code, Timestamp::now()).ok_or_else(totp::refused)?;
        Ok(Some(Proof { code: Some(code), ..proof }))
    }

    /// Makes a cookie, and commits the command that opens its sign-in.
    async fn admit(
        &self,
        user: UserId,
        password_hash: &str,
        visitor: &Visitor,
        open: impl Fn(&mut Decision<'_>, SignInId, &str) -> Result<(), Refusal> + Send + Sync + 'static,
    ) -> Result<Admitted, Refusal> {
        let id = SignInId::from(Ulid::generate());
        let cookie = format!("{id}.{}", random_token());
        let digest = Digest::of(&cookie).to_string();
        let client = visitor.client.as_deref().map(|client| shorten_text(client).into());
        let call = Call { client, ..Call::by(Actor::User(user)) };
        self.commit(call, move |decision| open(decision, id, &digest)).await?;
        Ok(Admitted { cookie, browser_mark: throttle::browser_mark(password_hash) })
    }
}

fn needs_code() -> Refusal {
    Refusal::forbidden("This account also needs a code.")
        .hint("Enter the code from your authenticator, or a recovery code.")
        .detail("needsCode", true)
}
