//! Passwords, kept as argon2id hashes. A hash takes tens of milliseconds, so it is made before a command runs.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use daybook_domain::{Refusal, SignInId, UserId, credentials::CredentialChange};
use daybook_store::SecretKind;

use super::{change, keep, sign_ins};
use crate::Decision;

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=1_024;

#[derive(Clone)]
pub struct PasswordHash(String);

impl PasswordHash {
    pub fn new(password: &str) -> Result<PasswordHash, Refusal> {
        if !PASSWORD_CHARS.contains(&password.chars().count()) {
            let (least, most) = PASSWORD_CHARS.into_inner();
            return Err(Refusal::invalid(format!("A password needs {least} to {most} characters.")));
        }
        let hash = Argon2::default().hash_password(password.as_bytes());
        hash.map(|hash| PasswordHash(hash.to_string())).map_err(|error| Refusal::unavailable(error.to_string()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Takes as long without a hash as with one, so that the time does not tell who has an account.
pub fn verify(password: &str, hash: Option<&str>) -> bool {
    let Some(hash) = hash else {
        std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).is_ok());
        return false;
    };
    Argon2::default().verify_password(password.as_bytes(), hash).is_ok()
}

/// Sets a user's password, which uses up their link and ends every sign-in of theirs but `spared`.
pub(crate) fn set(decision: &mut Decision<'_>, user: UserId, hash: &PasswordHash, spared: Option<SignInId>) {
    change(decision, user, CredentialChange::SetPassword);
    keep(decision, SecretKind::Password, user, Some(hash.0.clone()));
    keep(decision, SecretKind::Link, user, None);
    sign_ins::end_all(decision, user, spared);
}
