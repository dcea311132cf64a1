//! Roles, and what each actor may do.

use jiff::Timestamp;

use super::{Access, ConnectorKind, User};
use crate::{Actor, Capabilities, Capability, Preset, Refusal, Text, UserId};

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

impl Access {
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
}
