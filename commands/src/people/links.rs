//! Invite and reset links. Each lets one user choose a password, once.

use daybook_domain::{
    Actor, Capability, LinkId, Refusal, SiteUrl, UserId,
    access::{Access, User},
    credentials::{CredentialChange, Link},
};
use daybook_store::{Digest, SecretKind};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::{WhichUser, change, credentials, keep, managed, password, password::PasswordHash, random_token};
use crate::Decision;

const INVITE_LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);
const RESET_LIFETIME: SignedDuration = SignedDuration::from_hours(24);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Issued {
    pub user_id: UserId,
    /// Shown this once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
}

pub fn reset(decision: &mut Decision<'_>, input: &WhichUser, admin: &SiteUrl) -> Result<Issued, Refusal> {
    let user = managed(decision, &input.user_id)?;
    if user.disabled {
        return Err(Refusal::conflict("This user is disabled.").hint("Nothing was saved. Enable them first."));
    }
    decision.summarize(format!("Made a link for {} to choose a password", user.name));
    issue(decision, user.id, admin)
}

pub(super) fn issue(decision: &mut Decision<'_>, user_id: UserId, admin: &SiteUrl) -> Result<Issued, Refusal> {
    let Actor::User(issuer) = decision.rights().actor else {
        return Err(not_for_agents());
    };
    let lifetime = if credentials(decision, user_id).has_password { RESET_LIFETIME } else { INVITE_LIFETIME };
    let link = Link { id: decision.new_id(), issuer, expires_at: decision.now() + lifetime };
    let token = format!("{user_id}.{}.{}", link.id, random_token());
    change(decision, user_id, CredentialChange::IssueLink(link));
    keep(decision, SecretKind::Link, user_id, Some(Digest::of(&token).to_string()));
    // Browsers do not send a fragment, so the token reaches no proxy's log.
    let address = format!("{}#{token}", admin.join("/admin/welcome"));
    Ok(Issued { user_id, link: Some(address), expires_at: Some(link.expires_at) })
}

/// Whose link a token claims to be, and which.
pub fn claim(token: &str) -> Option<(UserId, LinkId)> {
    let mut parts = token.split('.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

/// The user whom a link lets in. It holds only while its issuer could still issue it, so one that was made for a
/// client does not open the admin whom that client has become.
pub fn holder(access: &Access, (user, id): (UserId, LinkId), now: Timestamp) -> Result<&User, Refusal> {
    let user = access.user(user).filter(|user| !user.disabled).ok_or_else(spent)?;
    let link = access.credentials(user.id).link.filter(|link| link.id == id && now < link.expires_at);
    let issuer = link.and_then(|link| access.rights(Actor::User(link.issuer), now).ok());
    let may_issue = issuer.is_some_and(|issuer| {
        issuer.capabilities.has(Capability::UsersManage) && access.check_reach(&issuer, &user.role).is_ok()
    });
    if may_issue { Ok(user) } else { Err(spent()) }
}

pub fn accept(
    decision: &mut Decision<'_>,
    claim: (UserId, LinkId),
    name: Option<&str>,
    hash: &PasswordHash,
) -> Result<(), Refusal> {
    let user = holder(&decision.state().access, claim, decision.now())?;
    let had_password = credentials(decision, user.id).has_password;
    decision.summarize(if had_password { "Reset their password with a link" } else { "Accepted their invitation" });
    let named = super::with_profile(decision, user, name.filter(|name| !name.trim().is_empty()), None)?;
    super::save(decision, named);
    password::set(decision, user.id, hash, None);
    Ok(())
}

pub fn not_for_agents() -> Refusal {
    Refusal::forbidden("Only a person is given an invite or reset link.")
        .hint("Nothing was saved. Use the admin or `daybook user reset`.")
}

pub fn spent() -> Refusal {
    Refusal::forbidden("This link has been used, has expired or is not complete.")
        .hint("Ask whoever sent it for a new one.")
}
