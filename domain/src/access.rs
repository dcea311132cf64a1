//! Users, roles and connectors. They are folded from the same log as the site, and are audited, never undone.

use std::sync::{Arc, LazyLock};

use imbl::OrdMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Capabilities, Capability, ConnectorId, Preset, ProviderId, Refusal, SignInId, Text, UserId,
    credentials::{CredentialChange, Credentials},
    event::EventType,
    integrations::{IntegrationChange, Integrations},
    plugin::Plugin,
    provider::Provider,
};

/// Starts every connector's token.
pub const TOKEN_PREFIX: &str = "imcp_";
pub const OWNER_ROLE: &str = "owner";
pub const BUILT_IN_ROLES: [&str; 6] = [OWNER_ROLE, "admin", "designer", "editor", "client", "auditor"];

/// What takes effect at once, and so cannot wait in a proposal.
const BEYOND_A_PROPOSAL: Capabilities = {
    use Capability::*;
    Capabilities::of(&[
        PagesPublish,
        ContentPublishOwn,
        ContentPublishAny,
        RecordsManage,
        CommerceManage,
        IntegrationsManage,
        AuditErase,
        UsersManage,
        PluginsManage,
    ])
};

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ConnectorKind {
    /// A token or an OAuth client. Only these are called connectors in the admin and on the command line.
    #[default]
    Mcp,
    Plugin,
    /// One conversation in the agent panel.
    Conversation,
}

impl ConnectorKind {
    /// The type of the events that its calls leave.
    pub fn called(self) -> EventType {
        match self {
            ConnectorKind::Mcp => EventType::ConnectorCalled,
            ConnectorKind::Plugin => EventType::PluginCalled,
            ConnectorKind::Conversation => EventType::ConversationCalled,
        }
    }

    /// The type of the event that gives it its grant.
    pub fn granted(self) -> EventType {
        match self {
            ConnectorKind::Mcp => EventType::ConnectorCreated,
            ConnectorKind::Plugin => EventType::PluginGranted,
            ConnectorKind::Conversation => EventType::ConversationGranted,
        }
    }

    pub fn revoked(self) -> EventType {
        match self {
            ConnectorKind::Mcp => EventType::ConnectorRevoked,
            ConnectorKind::Plugin => EventType::PluginRevoked,
            ConnectorKind::Conversation => EventType::ConversationRevoked,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            ConnectorKind::Mcp => "connector",
            ConnectorKind::Plugin => "plugin",
            ConnectorKind::Conversation => "conversation",
        }
    }
}

/// A program that acts for a person, with part of their rights, and whose work is its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Connector {
    pub id: ConnectorId,
    #[serde(default)]
    pub kind: ConnectorKind,
    pub owner: UserId,
    pub label: Text,
    pub capabilities: Capabilities,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    /// Calls a minute; 0 is unlimited.
    pub rate: u32,
    /// Its edits wait in a proposal instead of changing the draft.
    pub propose: bool,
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

/// What an actor may do at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rights {
    pub actor: Actor,
    /// The person who answers for the actor: the user, or a connector's owner.
    pub user: Option<UserId>,
    pub capabilities: Capabilities,
    /// Its edits go into a proposal.
    pub proposes: bool,
}

impl Rights {
    /// Daybook itself, setting up a site.
    pub const SYSTEM: Rights =
        Rights { actor: Actor::System, user: None, capabilities: Capabilities::ALL, proposes: false };

    /// A feature acting for a visitor. The check keeps it to records.
    pub const VISITOR: Rights = Rights {
        actor: Actor::Visitor,
        capabilities: Capabilities::of(&[Capability::RecordsManage, Capability::CommerceManage]),
        ..Rights::SYSTEM
    };

    /// No one grants what they do not hold.
    pub fn require_all(&self, granted: Capabilities) -> Result<(), Refusal> {
        granted
            .iter()
            .try_for_each(|capability| self.capabilities.require(capability, "Granting a capability to others"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Access {
    users: OrdMap<UserId, Arc<User>>,
    credentials: OrdMap<UserId, Arc<Credentials>>,
    custom_roles: OrdMap<Text, Capabilities>,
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

    /// Refuses a role that is beyond these rights to give, and whose holders are beyond them to change.
    pub fn check_reach(&self, rights: &Rights, role: &str) -> Result<(), Refusal> {
        let capabilities = self.role(role).ok_or_else(|| Refusal::unknown("role", role, self.role_names()))?;
        let is_owner = matches!(rights.actor, Actor::User(id) if self.user(id).is_some_and(User::is_active_owner));
        if role == OWNER_ROLE && !is_owner {
            return Err(Refusal::forbidden("Only an owner can make or change an owner."));
        }
        capabilities.iter().try_for_each(|capability| {
            rights.capabilities.require(capability, format_args!("Managing users with the role `{role}`"))
        })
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
        self.connectors_of_kind(ConnectorKind::Mcp)
    }

    pub fn connectors_of_kind(&self, kind: ConnectorKind) -> impl Iterator<Item = &Connector> {
        self.connectors.values().map(Arc::as_ref).filter(move |connector| connector.kind == kind)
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

    pub fn role_names(&self) -> impl Iterator<Item = &str> {
        BUILT_IN_ROLES.into_iter().chain(self.custom_roles.keys().map(Text::as_str))
    }

    pub fn role(&self, name: &str) -> Option<Capabilities> {
        use Capability::*;
        let reading = Preset::ReadOnly.capabilities();
        let client = Preset::Author.capabilities().union(Capabilities::of(&[
            ContentEditAny,
            ContentPublishOwn,
            ContentPublishAny,
            AiChat,
        ]));
        Some(match name {
            OWNER_ROLE => Capabilities::ALL,
            "admin" => Capabilities::ALL.without(Capabilities::of(&[AuditErase])),
            "designer" => Preset::Designer.capabilities().union(Capabilities::of(&[SettingsRead, AiChat])),
            "editor" => client.union(Capabilities::of(&[
                SiteStructureEdit,
                PagesEdit,
                PagesPublish,
                MediaDelete,
                SettingsRead,
                AnalyticsRead,
            ])),
            "client" => client,
            "auditor" => reading.union(Capabilities::of(&[AuditRead, SettingsRead])),
            custom => *self.custom_roles.get(custom)?,
        })
    }

    /// What the actor may do now, or why it may do nothing. A connector has its grant, less what its owner has lost.
    pub fn rights(&self, actor: Actor, now: Timestamp) -> Result<Rights, Refusal> {
        match actor {
            Actor::System => Ok(Rights::SYSTEM),
            Actor::Visitor => Ok(Rights::VISITOR),
            Actor::User(id) => {
                let user = self.user(id).filter(|user| !user.disabled);
                let user = user.ok_or_else(|| Refusal::forbidden("This account is disabled."))?;
                Ok(Rights {
                    actor,
                    user: Some(id),
                    capabilities: self.role(&user.role).unwrap_or_default(),
                    proposes: false,
                })
            }
            Actor::Connector(id) => {
                let ended = |why: &str| match self.kind_of(actor).unwrap_or_default() {
                    ConnectorKind::Mcp => {
                        Refusal::forbidden(format!("This token {why}.")).hint("Ask the site's owner for a new token.")
                    }
                    kind => Refusal::forbidden(format!("This {}'s grant {why}.", kind.noun())),
                };
                let connector = self.connector(id).ok_or_else(|| ended("is not known"))?;
                if self.revoked.contains_key(&id) {
                    return Err(ended("was revoked"));
                }
                if connector.expires_at.is_some_and(|expiry| expiry <= now) {
                    return Err(ended("has expired"));
                }
                let owner = self
                    .rights(Actor::User(connector.owner), now)
                    .map_err(|_| ended("belongs to a disabled account"))?;
                let withheld = if connector.propose { BEYOND_A_PROPOSAL } else { Capabilities::default() };
                let capabilities = owner.capabilities.intersection(connector.capabilities).without(withheld);
                Ok(Rights { actor, user: owner.user, capabilities, proposes: connector.propose })
            }
        }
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
