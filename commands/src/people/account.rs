//! A person's own name, email address and password.

use daybook_domain::{Actor, Refusal, SignInId, access::User};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{UserChanged, password, password::PasswordHash, save, with_profile};
use crate::Decision;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Profile {
    pub name: Option<String>,
    pub email: Option<String>,
}

pub fn update(decision: &mut Decision<'_>, input: Profile) -> Result<UserChanged, Refusal> {
    let user = with_profile(decision, myself(decision)?, input.name.as_deref(), input.email.as_deref())?;
    Ok(UserChanged { user_id: save(decision, user) })
}

/// `spared` is the sign-in that asks for the change.
pub fn set_password(
    decision: &mut Decision<'_>,
    hash: &PasswordHash,
    spared: Option<SignInId>,
) -> Result<UserChanged, Refusal> {
    let user_id = myself(decision)?.id;
    password::set(decision, user_id, hash, spared);
    decision.summarize("Changed their password");
    Ok(UserChanged { user_id })
}

pub(super) fn myself<'a>(decision: &Decision<'a>) -> Result<&'a User, Refusal> {
    let user = match decision.rights().actor {
        Actor::User(id) => decision.state().access.user(id),
        _ => None,
    };
    user.ok_or_else(|| Refusal::forbidden("Only a person has an account."))
}
