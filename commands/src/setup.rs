//! A site's first event: its owner, its name and its blog.

use argon2::{Argon2, PasswordHasher};
use daybook_domain::{
    Change, DocumentKind, Refusal, UserId, Value, Version,
    access::{AccessChange, OWNER_ROLE, User},
    event::EventType,
    page::key,
    settings,
};
use daybook_store::{Secret, SecretKind};

use crate::Decision;

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=1_024;

/// A password's argon2 hash. Making one takes tens of milliseconds, so it is done before a command runs.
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
}

#[derive(Clone)]
pub struct Setup {
    pub email: String,
    pub password: PasswordHash,
    pub site_name: Option<String>,
}

/// Creates the owner. It is refused once there is one.
pub fn initialize(decision: &mut Decision<'_>, input: &Setup) -> Result<UserId, Refusal> {
    if decision.state().access.users().next().is_some() {
        return Err(Refusal::conflict("This site already has an owner.").hint("Nothing was changed."));
    }
    let email = input.email.trim().to_lowercase();
    let is_address = |(name, host): &(&str, &str)| !name.is_empty() && !host.is_empty() && !host.contains('@');
    let Some((name, _)) = email.split_once('@').filter(is_address).filter(|_| !email.contains(char::is_whitespace))
    else {
        return Err(Refusal::invalid("`email` is not an email address."));
    };
    let id: UserId = decision.new_id();
    let owner = User { id, name: name.into(), email: email.as_str().into(), role: OWNER_ROLE.into(), disabled: false };
    decision.change_access(EventType::AccessChanged, AccessChange::SaveUser(owner));
    decision.keep_secret(Secret {
        kind: SecretKind::Password,
        name: id.to_string(),
        value: Some(input.password.0.clone()),
    });

    let site_name =
        input.site_name.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or(settings::DEFAULT_NAME);
    let properties = [(key::SLUG, Value::text(settings::SLUG)), (settings::key::NAME, Value::text(site_name))];
    let (document, _) = decision.create(DocumentKind::Settings, properties.into_iter().collect())?;
    decision.apply(document, Change::Copy { from: Version::Draft, to: Version::Live })?;
    decision.summarize("Set up the site");
    crate::content::collections::create_posts(decision)?;
    Ok(id)
}
