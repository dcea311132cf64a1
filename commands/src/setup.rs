//! A site's first event: its owner, its name and its blog.

use daybook_domain::{Change, DocumentKind, Refusal, UserId, Value, Version, access::OWNER_ROLE, page::key, settings};

pub use crate::people::password::PasswordHash;
use crate::{
    Decision,
    people::{self, password},
};

#[derive(Clone)]
pub struct Setup {
    pub email: String,
    /// The owner's name; by default the first part of the email address.
    pub name: Option<String>,
    pub password: PasswordHash,
    pub site_name: Option<String>,
}

pub fn already_done() -> Refusal {
    Refusal::conflict("This site already has an owner.").hint("Nothing was changed.")
}

/// Creates the owner. It is refused once there is one.
pub fn initialize(decision: &mut Decision<'_>, input: &Setup) -> Result<UserId, Refusal> {
    if decision.state().access.users().next().is_some() {
        return Err(already_done());
    }
    let owner = people::new_user(decision, &input.email, input.name.as_deref(), OWNER_ROLE)?;
    let id = people::save(decision, owner);
    password::set(decision, id, &input.password, None);

    let site_name =
        input.site_name.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or(settings::DEFAULT_NAME);
    let properties = [(key::SLUG, Value::text(settings::SLUG)), (settings::key::NAME, Value::text(site_name))];
    let (document, _) = decision.create(DocumentKind::Settings, properties.into_iter().collect())?;
    decision.apply(document, Change::Copy { from: Version::Draft, to: Version::Live })?;
    decision.summarize("Set up the site");
    crate::content::collections::create_posts(decision)?;
    Ok(id)
}
