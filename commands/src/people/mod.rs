//! People: inviting and changing users, custom roles, and how each user gets in.
//!
//! No command here yields more power than its caller has, and none leaves the site without an owner who can sign in.

pub mod account;
pub mod links;
pub mod password;
pub mod roles;
pub mod sign_ins;
pub mod totp;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use daybook_domain::{
    Refusal, SiteUrl, Text, UserId,
    access::{AccessChange, User},
    content::FieldType,
    credentials::{CredentialChange, Credentials},
    event::EventType,
};
use daybook_store::{Secret, SecretKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Decision, one_line::one_line};

const NAME_CHARS: usize = 100;
const EMAIL_BYTES: usize = 254;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Invite {
    pub email: String,
    /// A role that user_list shows.
    pub role: String,
    pub name: Option<String>,
}

/// Adds a user who has no password yet. Without the `admin` address to build it on, there is no link yet.
pub fn invite(decision: &mut Decision<'_>, input: &Invite, admin: Option<&SiteUrl>) -> Result<links::Issued, Refusal> {
    decision.state().access.check_reach(&decision.rights(), &input.role)?;
    let user = new_user(decision, &input.email, input.name.as_deref(), &input.role)?;
    decision.summarize(format!("Invited {} as {}", user.name, user.role));
    let user_id = save(decision, user);
    if let Some(admin) = admin {
        return links::issue(decision, user_id, admin);
    }
    decision.warn("Only a person is given the invite link: in the admin, or with `daybook user reset`.");
    Ok(links::Issued { user_id, link: None, expires_at: None })
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateUser {
    /// An id or an email address.
    pub user_id: String,
    pub name: Option<String>,
    pub email: Option<String>,
    pub role: Option<String>,
    /// A disabled user cannot sign in, and their connectors stop.
    pub disabled: Option<bool>,
    /// Ends all of their sign-ins.
    pub sign_out: Option<bool>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WhichUser {
    /// An id or an email address.
    pub user_id: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserChanged {
    pub user_id: UserId,
}

pub fn update(decision: &mut Decision<'_>, input: UpdateUser) -> Result<UserChanged, Refusal> {
    let access = &decision.state().access;
    let before = managed(decision, &input.user_id)?;
    let mut user = with_profile(decision, before, input.name.as_deref(), input.email.as_deref())?;
    if let Some(role) = input.role.filter(|role| before.role != **role) {
        access.check_reach(&decision.rights(), &role)?;
        decision.summarize(format!("Changed the role of {} from {} to {role}", user.name, before.role));
        user.role = role.into();
    }
    if let Some(disabled) = input.disabled.filter(|disabled| *disabled != before.disabled) {
        decision.summarize(format!("{} {}", if disabled { "Disabled" } else { "Enabled" }, user.name));
        user.disabled = disabled;
    }
    if !user.is_active_owner() {
        access.check_not_last_owner(before)?;
    }
    if input.sign_out == Some(true) {
        decision.summarize(format!("Signed {} out everywhere", user.name));
    }
    if user.disabled || input.sign_out == Some(true) {
        sign_ins::end_all(decision, user.id, None);
    }
    if user.disabled && credentials(decision, user.id).link.is_some() {
        change(decision, user.id, CredentialChange::WithdrawLink);
        keep(decision, SecretKind::Link, user.id, None);
    }
    Ok(UserChanged { user_id: save(decision, user) })
}

/// The user that a caller named, who must not be more powerful than the caller.
fn managed<'a>(decision: &Decision<'a>, name: &str) -> Result<&'a User, Refusal> {
    let access = &decision.state().access;
    let user = access.find_user(name)?;
    access.check_reach(&decision.rights(), &user.role)?;
    Ok(user)
}

pub(crate) fn new_user(decision: &Decision<'_>, email: &str, name: Option<&str>, role: &str) -> Result<User, Refusal> {
    let id = decision.new_id();
    let email = free_email(decision, id, email)?;
    let from_email = || email.chars().take_while(|c| *c != '@').take(NAME_CHARS).collect();
    let name = name.filter(|name| !name.trim().is_empty()).map_or_else(|| Ok(from_email()), checked_name)?;
    Ok(User { id, email, name, role: role.into(), disabled: false })
}

fn with_profile(
    decision: &mut Decision<'_>,
    before: &User,
    name: Option<&str>,
    email: Option<&str>,
) -> Result<User, Refusal> {
    let name = name.map_or_else(|| Ok(before.name.clone()), checked_name)?;
    let email = email.map_or_else(|| Ok(before.email.clone()), |email| free_email(decision, before.id, email))?;
    if name != before.name {
        decision.summarize(format!("Renamed {} to {name}", before.name));
    }
    if email != before.email {
        decision.summarize(format!("Changed the email address of {name}"));
    }
    Ok(User { name, email, ..before.clone() })
}

fn checked_name(name: &str) -> Result<Text, Refusal> {
    one_line("name", name, 1..=NAME_CHARS).map(Text::from)
}

fn free_email(decision: &Decision<'_>, user: UserId, email: &str) -> Result<Text, Refusal> {
    let email = email.trim().to_lowercase();
    if email.len() > EMAIL_BYTES || !FieldType::Email.takes(&email) {
        return Err(Refusal::invalid("`email` is not an email address."));
    }
    if decision.state().access.user_by_email(&email).is_some_and(|other| other.id != user) {
        return Err(Refusal::conflict("Another user already has this email address.")
            .hint("Nothing was saved. To let that user in again, give them a reset link."));
    }
    Ok(email.into())
}

pub(crate) fn save(decision: &mut Decision<'_>, user: User) -> UserId {
    let id = user.id;
    if decision.state().access.user(id) != Some(&user) {
        decision.change_access(EventType::AccessChanged, AccessChange::SaveUser(user));
    }
    id
}

fn credentials<'a>(decision: &Decision<'a>, user: UserId) -> &'a Credentials {
    decision.state().access.credentials(user)
}

fn change(decision: &mut Decision<'_>, user: UserId, change: CredentialChange) {
    decision.change_access(EventType::AccessChanged, AccessChange::Credentials { user, change });
}

fn keep(decision: &mut Decision<'_>, kind: SecretKind, name: impl ToString, value: Option<String>) {
    decision.keep_secret(Secret { kind, name: name.to_string(), value });
}

/// 256 random bits, safe in a URL and in a cookie.
pub fn random_token() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}

/// The removal of every secret that is kept for a user.
pub(crate) fn removed_secrets(user: UserId, credentials: &Credentials) -> Vec<Secret> {
    let own = [SecretKind::Password, SecretKind::Totp, SecretKind::Link].map(|kind| (kind, user.to_string()));
    let sign_ins = credentials.sign_ins.keys().map(|id| (SecretKind::SignIn, id.to_string()));
    own.into_iter().chain(sign_ins).map(|(kind, name)| Secret { kind, name, value: None }).collect()
}
