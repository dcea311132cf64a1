//! Users, roles and connectors. They are folded from the same log as the site, and are audited, never undone.

mod connector;
mod rights;

use std::sync::{Arc, LazyLock};

use imbl::OrdMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    connector::{Connector, ConnectorKind},
    rights::{BUILT_IN_ROLES, OWNER_ROLE, Rights},
};
use crate::{
    Actor, Capabilities, ConnectorId, ProviderId, Refusal, SignInId, Text, UserId,
    credentials::{CredentialChange, Credentials},
    integrations::{IntegrationChange, Integrations},
    plugin::Plugin,
    provider::Provider,
};

/// Starts every connector's token.
pub const TOKEN_PREFIX: &str = "imcp_";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct User {
    pub id: UserId,
    pub email: Text,
    pub name: Text,
    pub role: Text,
    pub disabled: bool,
}

impl User {
    pub fn is_active_owner(&self) -> bool {
        self.role == OWNER_ROLE && !self.disabled
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum AccessChange {
    SaveUser(User),
    SaveRole {
        name: Text,
        capabilities: Capabilities,
    },
    RemoveRole {
        name: Text,
    },
    /// A plugin or a conversation may be given a new grant under its old id, also after it was revoked.
    CreateConnector(Connector),
    RevokeConnector {
        id: ConnectorId,
    },
    Credentials {
        user: UserId,
        change: CredentialChange,
    },
    SavePlugin(Arc<Plugin>),
    RemovePlugin {
        id: ConnectorId,
    },
    Integrations(IntegrationChange),
    SaveProvider(Provider),
    RemoveProvider {
        id: ProviderId,
    },
}

impl AccessChange {
    /// The connector that the change is about.
    pub fn connector(&self) -> Option<ConnectorId> {
        match self {
            AccessChange::CreateConnector(Connector { id, .. }) | AccessChange::RevokeConnector { id } => Some(*id),
            AccessChange::SavePlugin(plugin) => Some(plugin.id),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Access {
    users: OrdMap<UserId, Arc<User>>,
    credentials: OrdMap<UserId, Arc<Credentials>>,
    custom_roles: OrdMap<Text, Capabilities>,
    /// Revoked ones and deleted conversations stay: history names them, and a conversation's schedules outlast it.
    connectors: OrdMap<ConnectorId, Arc<Connector>>,
    revoked: OrdMap<ConnectorId, Timestamp>,
    plugins: OrdMap<ConnectorId, Arc<Plugin>>,
    pub integrations: Integrations,
    providers: OrdMap<ProviderId, Arc<Provider>>,
}

impl Access {
    pub(crate) fn apply(&mut self, change: &AccessChange, seq: crate::Seq, at: Timestamp) {
        match change {
            AccessChange::SaveUser(user) => drop(self.users.insert(user.id, Arc::new(user.clone()))),
            AccessChange::SaveRole { name, capabilities } => _ = self.custom_roles.insert(name.clone(), *capabilities),
            AccessChange::RemoveRole { name } => _ = self.custom_roles.remove(name),
            AccessChange::CreateConnector(new) => {
                self.revoked.remove(&new.id);
                self.connectors.insert(new.id, Arc::new(new.clone()));
            }
            AccessChange::RevokeConnector { id } => _ = self.revoked.insert(*id, at),
            AccessChange::Integrations(change) => self.integrations.apply(change, seq),
            AccessChange::SaveProvider(new) => drop(self.providers.insert(new.id, Arc::new(new.clone()))),
            AccessChange::RemoveProvider { id } => drop(self.providers.remove(id)),
            AccessChange::SavePlugin(plugin) => drop(self.plugins.insert(plugin.id, plugin.clone())),
            AccessChange::RemovePlugin { id } => drop(self.plugins.remove(id)),
            AccessChange::Credentials { user, change } => {
                Arc::make_mut(self.credentials.entry(*user).or_default()).apply(*change, at);
                if let Some(erased) = self.users.get_mut(user).filter(|_| *change == CredentialChange::Erase) {
                    Arc::make_mut(erased).disabled = true;
                }
            }
        }
    }

    pub fn user(&self, id: UserId) -> Option<&User> {
        self.users.get(&id).map(Arc::as_ref)
    }

    pub fn users(&self) -> impl Iterator<Item = &User> {
        self.users.values().map(Arc::as_ref)
    }

    /// The first owner who is not disabled. The command line acts as this user.
    pub fn owner(&self) -> Option<&User> {
        self.users().find(|user| user.is_active_owner())
    }

    pub fn user_by_email(&self, email: &str) -> Option<&User> {
        let email = email.trim().to_lowercase();
        self.users().find(|user| user.email == *email)
    }

    pub fn credentials(&self, user: UserId) -> &Credentials {
        static NONE: LazyLock<Credentials> = LazyLock::new(Credentials::default);
        self.credentials.get(&user).map_or(&NONE, Arc::as_ref)
    }

    /// Refuses a person whose sign-in has been ended since they came with it.
    pub fn check_sign_in(&self, actor: Actor, sign_in: Option<SignInId>) -> Result<(), Refusal> {
        match (actor, sign_in) {
            (Actor::User(user), Some(id)) if !self.credentials(user).sign_ins.contains_key(&id) => {
                Err(Refusal::forbidden("This sign-in has ended.").hint("Sign in again."))
            }
            _ => Ok(()),
        }
    }

    /// Refuses to do without this user if no other owner can sign in. One who is only invited cannot.
    pub fn check_not_last_owner(&self, user: &User) -> Result<(), Refusal> {
        let can_take_over =
            |other: &User| other.id != user.id && other.is_active_owner() && self.credentials(other.id).has_password;
        if user.is_active_owner() && !self.users().any(can_take_over) {
            return Err(Refusal::conflict("The last owner cannot be disabled, erased or given another role.")
                .hint("Nothing was saved. First make someone an owner who has accepted their invitation."));
        }
        Ok(())
    }

    pub fn connector(&self, id: ConnectorId) -> Option<&Connector> {
        self.connectors.get(&id).map(Arc::as_ref)
    }

    /// The connector that a caller named.
    pub fn find_connector(&self, id: &str) -> Result<&Connector, Refusal> {
        id.parse().ok().and_then(|id| self.connector(id)).ok_or_else(|| {
            Refusal::not_found(format!("There is no connector `{}`.", crate::excerpt(id, 40)))
                .hint("history_list and `daybook token list` show connectors' ids.")
        })
    }

    /// The user that a caller named, by id or by email address.
    pub fn find_user(&self, name: &str) -> Result<&User, Refusal> {
        let found = name.parse().ok().and_then(|id| self.user(id)).or_else(|| self.user_by_email(name));
        found.ok_or_else(|| Refusal::not_found(format!("There is no user `{}`.", crate::excerpt(name, 80))))
    }

    /// The MCP connectors.
    pub fn connectors(&self) -> impl Iterator<Item = &Connector> {
        self.connectors.values().map(Arc::as_ref).filter(|connector| connector.kind == ConnectorKind::Mcp)
    }

    /// `None` for an actor that is no connector.
    pub fn kind_of(&self, actor: Actor) -> Option<ConnectorKind> {
        Some(self.connector(actor.connector()?)?.kind)
    }

    /// In the order of their installation, enabled or not.
    pub fn plugins(&self) -> impl Iterator<Item = &Plugin> {
        self.plugins.values().map(Arc::as_ref)
    }

    pub fn plugin(&self, id: ConnectorId) -> Option<&Arc<Plugin>> {
        self.plugins.get(&id)
    }

    /// The plugin that a caller named, by name or by id.
    pub fn find_plugin(&self, name: &str) -> Result<&Plugin, Refusal> {
        let named = self.plugins().find(|plugin| plugin.manifest.name == name);
        named.or_else(|| self.plugin(name.parse().ok()?).map(Arc::as_ref)).ok_or_else(|| {
            Refusal::not_found(format!("There is no plugin `{}`.", crate::excerpt(name, 60)))
                .hint("`daybook plugin list` shows those that are installed.")
        })
    }

    /// Whose rights carry out later what `actor` arranged. A conversation's plans are its user's, and outlast it.
    pub fn sponsor_of(&self, actor: Actor) -> Actor {
        let connector = actor.connector().and_then(|id| self.connector(id));
        connector.filter(|it| it.kind == ConnectorKind::Conversation).map_or(actor, |it| Actor::User(it.owner))
    }

    pub fn revoked_at(&self, id: ConnectorId) -> Option<Timestamp> {
        self.revoked.get(&id).copied()
    }

    /// Oldest first.
    pub fn providers(&self) -> impl Iterator<Item = &Provider> {
        self.providers.values().map(Arc::as_ref)
    }

    pub fn find_provider(&self, id: &str) -> Result<&Provider, Refusal> {
        let found = id.parse().ok().and_then(|id: ProviderId| self.providers.get(&id));
        found.map(Arc::as_ref).ok_or_else(|| Refusal::not_found("That model is not, or no longer, set up."))
    }

    /// The name under which an actor's work is shown.
    pub fn name_of(&self, actor: Actor) -> &str {
        let name = match actor {
            Actor::System => Some("Daybook"),
            Actor::Visitor => Some("A visitor"),
            Actor::User(id) => self.user(id).map(|user| user.name.as_str()),
            Actor::Connector(id) => self.connector(id).map(|connector| connector.label.as_str()),
        };
        name.unwrap_or("Someone")
    }
}
