//! Custom roles. Changing one changes all who hold it, so the caller must hold both what it had and what it gets.

use daybook_domain::{
    Capabilities, Refusal,
    access::{AccessChange, BUILT_IN_ROLES},
    event::EventType,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Decision;

const NAME_CHARS: usize = 40;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct DefineRole {
    /// Lower-case letters, digits and dashes.
    pub name: String,
    /// All that it is to have.
    pub capabilities: Option<Vec<String>>,
    /// Removes a role that no one holds.
    pub remove: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct RoleDefined {
    pub name: String,
}

pub fn define(decision: &mut Decision<'_>, input: DefineRole) -> Result<RoleDefined, Refusal> {
    let (access, rights, name) = (&decision.state().access, decision.rights(), input.name.trim());
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if name.is_empty() || name.len() > NAME_CHARS || !name.chars().all(is_allowed) {
        return Err(Refusal::invalid(format!(
            "`name` must be 1 to {NAME_CHARS} lower-case letters, digits or dashes."
        )));
    }
    if BUILT_IN_ROLES.contains(&name) {
        return Err(Refusal::invalid(format!("`{name}` is a built-in role, which cannot be changed."))
            .hint("Nothing was saved. Define a role with another name."));
    }
    let before = access.role(name);
    rights.require_all(before.unwrap_or_default())?;
    match (input.capabilities, input.remove.unwrap_or(false)) {
        (Some(names), false) => {
            let capabilities = names.iter().map(|name| name.trim().parse()).collect::<Result<Capabilities, _>>()?;
            rights.require_all(capabilities)?;
            if before != Some(capabilities) {
                decision.summarize(format!("{} the role {name}", if before.is_some() { "Changed" } else { "Added" }));
                let change = AccessChange::SaveRole { name: name.into(), capabilities };
                decision.change_access(EventType::AccessChanged, change);
            }
        }
        (None, true) => {
            access.check_reach(&rights, name)?;
            if let Some(holder) = access.users().find(|user| user.role == name) {
                return Err(Refusal::conflict(format!("{} has the role `{name}`.", holder.name))
                    .hint("Nothing was saved. Give everyone who has it another role first."));
            }
            decision.summarize(format!("Removed the role {name}"));
            decision.change_access(EventType::AccessChanged, AccessChange::RemoveRole { name: name.into() });
        }
        _ => return Err(Refusal::invalid("Give either `capabilities` or `remove`.")),
    }
    Ok(RoleDefined { name: name.to_owned() })
}
