//! Sign-ins. The log says which are open; the store has each one's hashed secret and the times that change often.

use daybook_domain::{
    Refusal, SignInId, UserId,
    credentials::{CredentialChange, SecondFactor},
    event::EventType,
};
use daybook_store::SecretKind;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{change, credentials, keep, totp};
use crate::Decision;

pub const LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
const IDLE_LIMIT: SignedDuration = SignedDuration::from_hours(7 * 24);
const CONFIRMATION: SignedDuration = SignedDuration::from_mins(10);
/// One more than this ends a user's oldest.
const OPEN_AT_ONCE: usize = 50;

/// What the store keeps of a sign-in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub user: UserId,
    /// The SHA-256 of its cookie.
    pub digest: String,
    pub started: Timestamp,
    pub seen: Timestamp,
    /// When the password was last given.
    pub confirmed: Timestamp,
}

impl Record {
    /// How much longer it holds unless it is used. It has ended if this is not positive.
    pub fn time_left(&self, now: Timestamp) -> SignedDuration {
        (LIFETIME - now.duration_since(self.started)).min(IDLE_LIMIT - now.duration_since(self.seen))
    }

    pub fn is_confirmed(&self, now: Timestamp) -> bool {
        now.duration_since(self.confirmed) < CONFIRMATION
    }

    pub fn stored(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

/// What was checked outside the writer.
#[derive(Clone, Copy, Debug)]
pub struct Proof {
    pub user: UserId,
    /// The version of the credentials that it was checked against.
    pub version: u64,
    pub code: Option<SecondFactor>,
}

/// Opens a sign-in whose cookie has this digest.
pub fn open(decision: &mut Decision<'_>, proof: Proof, id: SignInId, digest: &str) -> Result<(), Refusal> {
    let (user, now) = (proof.user, decision.now());
    let credentials = credentials(decision, user);
    if credentials.version != proof.version {
        return Err(
            Refusal::conflict("This account's password or authenticator has just changed.").hint("Sign in again.")
        );
    }
    if let Some(spent) = &credentials.totp {
        let code = proof.code.filter(|code| !spent.includes(*code)).ok_or_else(totp::refused)?;
        change(decision, user, CredentialChange::Spend(code));
    }
    let surplus = (credentials.sign_ins.len() + 1).saturating_sub(OPEN_AT_ONCE);
    for (age_rank, (old, started)) in credentials.sign_ins.iter().enumerate() {
        if age_rank < surplus || now.duration_since(*started) >= LIFETIME {
            end(decision, user, *old);
        }
    }
    change(decision, user, CredentialChange::SignIn(id));
    let record = Record { user, digest: digest.to_owned(), started: now, seen: now, confirmed: now };
    keep(decision, SecretKind::SignIn, id, Some(record.stored()));
    Ok(())
}

pub fn sign_in(decision: &mut Decision<'_>, proof: Proof, id: SignInId, digest: &str) -> Result<(), Refusal> {
    open(decision, proof, id, digest)?;
    let with_recovery_code = matches!(proof.code, Some(SecondFactor::Recovery(_)));
    decision.summarize(if with_recovery_code { "Signed in with a recovery code" } else { "Signed in" });
    decision.set_event_type(EventType::SignedIn);
    Ok(())
}

/// Ends one sign-in, or with `None` all of the user's.
pub fn sign_out(decision: &mut Decision<'_>, user: UserId, only: Option<SignInId>) {
    match only {
        Some(id) => end(decision, user, id),
        None => end_all(decision, user, None),
    }
    decision.summarize(if only.is_some() { "Signed out" } else { "Signed out everywhere" });
    decision.set_event_type(EventType::SignedOut);
}

pub(super) fn end_all(decision: &mut Decision<'_>, user: UserId, spared: Option<SignInId>) {
    for id in credentials(decision, user).sign_ins.keys().filter(|id| Some(**id) != spared) {
        end(decision, user, *id);
    }
}

fn end(decision: &mut Decision<'_>, user: UserId, id: SignInId) {
    change(decision, user, CredentialChange::SignOut(id));
    keep(decision, SecretKind::SignIn, id, None);
}
