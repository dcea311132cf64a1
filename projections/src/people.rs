//! Users and roles, for those who manage them, and names alone for those who read content.

use daybook_domain::{
    Capabilities, Refusal, Text, UserId,
    access::{Access, BUILT_IN_ROLES, Rights, User},
};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::budget::{fitting_rows, json_bytes};

/// Room for the keys around a list, and its cursor.
const FRAME_BYTES: usize = 100;

#[derive(Deserialize, JsonSchema)]
pub struct Paging {
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct People {
    pub users: Vec<Person>,
    /// On the first page only.
    pub roles: Vec<Role>,
    pub next: Option<UserId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Person {
    pub id: UserId,
    pub name: String,
    pub email: String,
    pub role: String,
    pub status: Status,
    pub totp: bool,
    #[schemars(with = "Option<String>")]
    pub last_sign_in_at: Option<Timestamp>,
    /// Whether the caller may change this user.
    pub manageable: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Invited,
    Active,
    Disabled,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Role {
    pub name: String,
    #[schemars(with = "Vec<String>")]
    pub capabilities: Capabilities,
    pub built_in: bool,
    /// Whether the caller may give it.
    pub grantable: bool,
}

pub fn list(access: &Access, rights: &Rights, paging: Paging, budget: usize) -> Result<People, Refusal> {
    let is_within_reach = |role: &str| access.check_reach(rights, role).is_ok();
    let role = |name: &str| Role {
        name: name.to_owned(),
        capabilities: access.role(name).unwrap_or_default(),
        built_in: BUILT_IN_ROLES.contains(&name),
        grantable: is_within_reach(name),
    };
    let roles: Vec<Role> = access.role_names().filter(|_| paging.cursor.is_none()).map(role).collect();
    let (users, next) = page(access, paging, budget.saturating_sub(json_bytes(&roles)), |user| {
        let credentials = access.credentials(user.id);
        let status = match (user.disabled, credentials.has_password) {
            (true, _) => Status::Disabled,
            (false, true) => Status::Active,
            (false, false) => Status::Invited,
        };
        Person {
            id: user.id,
            name: user.name.to_string(),
            email: user.email.to_string(),
            role: user.role.to_string(),
            status,
            totp: credentials.totp.is_some(),
            last_sign_in_at: credentials.last_sign_in,
            manageable: is_within_reach(&user.role),
        }
    })?;
    Ok(People { users, roles, next })
}

#[derive(Serialize, JsonSchema)]
pub struct Authors {
    pub authors: Vec<Author>,
    pub next: Option<UserId>,
}

#[derive(Serialize, JsonSchema)]
pub struct Author {
    pub id: UserId,
    #[schemars(with = "String")]
    pub name: Text,
}

pub fn authors(access: &Access, paging: Paging, budget: usize) -> Result<Authors, Refusal> {
    let (authors, next) = page(access, paging, budget, |user| Author { id: user.id, name: user.name.clone() })?;
    Ok(Authors { authors, next })
}

fn page<T: Serialize>(
    access: &Access,
    paging: Paging,
    budget: usize,
    row: impl Fn(&User) -> T,
) -> Result<(Vec<T>, Option<UserId>), Refusal> {
    let first: UserId = paging.cursor.map_or(Ok(UserId::default()), |cursor| cursor.parse()).map_err(|_| {
        Refusal::invalid("`cursor` is not one that this list gave.").hint("Pass the `next` of the last result.")
    })?;
    let rows = access.users().skip_while(|user| user.id < first).map(|user| (user.id, row(user)));
    Ok(fitting_rows(rows, budget.saturating_sub(FRAME_BYTES)))
}
