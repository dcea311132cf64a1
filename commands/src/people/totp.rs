//! The second factor: an authenticator's codes (RFC 6238), and recovery codes for when it is lost.

use daybook_domain::{
    Refusal, SignInId, UserId,
    credentials::{CredentialChange, SecondFactor},
};
use daybook_store::{Digest, SecretKind};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use totp_rs::{Builder, Secret};

use super::{UserChanged, WhichUser, account::myself, change, credentials, keep, managed, sign_ins};
use crate::Decision;

const RECOVERY_CODES: usize = 10;

/// What the store keeps.
#[derive(Serialize, Deserialize)]
struct Record {
    secret: String,
    /// The SHA-256 of each recovery code.
    recovery: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Enrolment {
    /// Base32, for typing into an authenticator.
    pub secret: String,
    /// The otpauth URI, for a QR code.
    pub uri: String,
}

/// A new secret, which counts for nothing until [`enable`] is given one of its codes.
pub fn begin(site: &str, email: &str) -> Result<Enrolment, Refusal> {
    // A colon separates the two in the URI.
    let [issuer, account] = [site, email].map(|label| label.replace(':', " "));
    let builder = Builder::new().with_secret(Secret::new_stack(rand::random()));
    let enrolment = builder
        .with_issuer(Some(issuer))
        .with_account_name(account)
        .build()
        .and_then(|totp| Ok(Enrolment { secret: totp.secret().to_base32(), uri: totp.to_url()? }));
    enrolment.map_err(|error| Refusal::unavailable(format!("The authenticator's secret could not be made: {error}.")))
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Enable {
    /// From account_totp_begin.
    pub secret: String,
    /// The code that the authenticator shows now.
    pub code: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Enabled {
    /// Each works once in place of a code. Shown this once.
    pub recovery_codes: Vec<String>,
}

pub fn enable(decision: &mut Decision<'_>, input: &Enable, spared: Option<SignInId>) -> Result<Enabled, Refusal> {
    let user = myself(decision)?.id;
    let step = step_of(&input.secret, &plain(&input.code), decision.now()).ok_or_else(|| {
        Refusal::invalid("`code` is not the current code for this `secret`.")
            .hint("Nothing was saved. Check the device's clock, and type the code that it shows now.")
    })?;
    let recovery_codes: Vec<String> = std::iter::repeat_with(recovery_code).take(RECOVERY_CODES).collect();
    let recovery = recovery_codes.iter().map(|code| Digest::of(plain(code)).to_string()).collect();
    let record = serde_json::json!(Record { secret: input.secret.clone(), recovery });
    change(decision, user, CredentialChange::EnableTotp);
    change(decision, user, CredentialChange::Spend(SecondFactor::Step(step)));
    keep(decision, SecretKind::Totp, user, Some(record.to_string()));
    sign_ins::end_all(decision, user, spared);
    decision.summarize("Turned on two-step sign-in");
    Ok(Enabled { recovery_codes })
}

pub fn disable_own(decision: &mut Decision<'_>) -> Result<UserChanged, Refusal> {
    let user = myself(decision)?.id;
    decision.summarize("Turned off two-step sign-in");
    Ok(remove(decision, user))
}

pub fn clear(decision: &mut Decision<'_>, input: WhichUser) -> Result<UserChanged, Refusal> {
    let user = managed(decision, &input.user_id)?;
    decision.summarize(format!("Turned off two-step sign-in for {}", user.name));
    Ok(remove(decision, user.id))
}

fn remove(decision: &mut Decision<'_>, user_id: UserId) -> UserChanged {
    if credentials(decision, user_id).totp.is_some() {
        change(decision, user_id, CredentialChange::ClearTotp);
        keep(decision, SecretKind::Totp, user_id, None);
    }
    UserChanged { user_id }
}

/// Which code this is, if it is one of the stored record's. Whether it was used before is for the writer to say.
pub fn identify(stored: &str, code: &str, now: Timestamp) -> Option<SecondFactor> {
    let (record, code): (Record, _) = (serde_json::from_str(stored).ok()?, plain(code));
    step_of(&record.secret, &code, now).map(SecondFactor::Step).or_else(|| {
        let digest = Digest::of(&code).to_string();
        Some(SecondFactor::Recovery(record.recovery.iter().position(|kept| *kept == digest)?.try_into().ok()?))
    })
}

pub fn refused() -> Refusal {
    Refusal::forbidden("This code is wrong, or has been used already.")
        .hint("Wait for the authenticator's next code, or use a recovery code.")
        .detail("needsCode", true)
}

/// The step before and the step after count too, for clocks that differ.
fn step_of(secret: &str, code: &str, now: Timestamp) -> Option<u64> {
    let totp = Builder::new().with_secret(Secret::try_from_base32(secret).ok()?).with_skew(1).build().ok()?;
    totp.check(code, now.as_second().try_into().ok()?)
}

/// 80 bits, too many to guess from the stored digest.
fn recovery_code() -> String {
    [(); 5].map(|()| hex::encode(rand::random::<[u8; 2]>())).join("-")
}

/// A code without the spaces and dashes that make it readable.
fn plain(code: &str) -> String {
    code.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
