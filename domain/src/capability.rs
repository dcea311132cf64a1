//! What an actor may do.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Refusal, Text};

macro_rules! capabilities {
    ($($variant:ident = $name:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Capability {
            $($variant,)+
        }

        impl Capability {
            pub const ALL: &[Capability] = &[$(Capability::$variant,)+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Capability::$variant => $name,)+
                }
            }
        }
    };
}

capabilities! {
    SiteRead = "site.read",
    SiteStructureEdit = "site.structure.edit",
    SiteContentEdit = "site.content.edit",
    SiteStyleEdit = "site.style.edit",
    SiteCodeEdit = "site.code.edit",
    PagesEdit = "pages.edit",
    PagesPublish = "pages.publish",
    ContentRead = "content.read",
    ContentCreate = "content.create",
    ContentEditOwn = "content.edit.own",
    ContentEditAny = "content.edit.any",
    ContentPublishOwn = "content.publish.own",
    ContentPublishAny = "content.publish.any",
    ContentManage = "content.manage",
    RecordsRead = "records.read",
    RecordsManage = "records.manage",
    MediaRead = "media.read",
    MediaWrite = "media.write",
    MediaDelete = "media.delete",
    CommerceRead = "commerce.read",
    CommerceManage = "commerce.manage",
    SettingsRead = "settings.read",
    SettingsWrite = "settings.write",
    IntegrationsManage = "integrations.manage",
    AnalyticsRead = "analytics.read",
    AuditRead = "audit.read",
    AuditErase = "audit.erase",
    UsersManage = "users.manage",
    PluginsManage = "plugins.manage",
    AiChat = "ai.chat",
    AiToolsWrite = "ai.tools.write",
    AiProvidersManage = "ai.providers.manage",
}

impl Capability {
    pub fn only_reads(self) -> bool {
        self.name().ends_with(".read")
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Capability {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let known = || Capability::ALL.iter().copied();
        let found = known().find(|capability| capability.name() == name);
        found.ok_or_else(|| Refusal::unknown("capability", name, known().map(Capability::name)))
    }
}

impl Serialize for Capability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A set of capabilities, stored as a list of their names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Capabilities(u64);

impl Capabilities {
    pub const ALL: Capabilities = Capabilities::of(Capability::ALL);

    pub const fn of(mut list: &[Capability]) -> Capabilities {
        let mut bits = 0;
        while let [first, rest @ ..] = list {
            bits |= 1 << *first as u64;
            list = rest;
        }
        Capabilities(bits)
    }

    pub fn has(self, capability: Capability) -> bool {
        self.0 & (1 << capability as u64) != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn union(self, other: Capabilities) -> Capabilities {
        Capabilities(self.0 | other.0)
    }

    pub const fn intersection(self, other: Capabilities) -> Capabilities {
        Capabilities(self.0 & other.0)
    }

    pub const fn without(self, other: Capabilities) -> Capabilities {
        Capabilities(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Capability> {
        Capability::ALL.iter().copied().filter(move |capability| self.has(*capability))
    }

    /// `doing` completes "… needs the capability".
    pub fn require(self, capability: Capability, doing: impl fmt::Display) -> Result<(), Refusal> {
        if self.has(capability) { Ok(()) } else { Err(Refusal::lacks(capability, doing)) }
    }
}

impl FromIterator<Capability> for Capabilities {
    fn from_iter<I: IntoIterator<Item = Capability>>(list: I) -> Self {
        list.into_iter().fold(Capabilities::default(), |all, one| all.union(Capabilities::of(&[one])))
    }
}

impl Serialize for Capabilities {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.iter().collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Capabilities {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<Text>::deserialize(deserializer)?.iter().map(|name| name.parse().map_err(de::Error::custom)).collect()
    }
}

/// A ready-made grant for a connector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    #[default]
    ReadOnly,
    Author,
    Designer,
    Full,
}

impl Preset {
    pub const ALL: [Preset; 4] = [Preset::ReadOnly, Preset::Author, Preset::Designer, Preset::Full];

    pub fn name(self) -> &'static str {
        match self {
            Preset::ReadOnly => "read-only",
            Preset::Author => "author",
            Preset::Designer => "designer",
            Preset::Full => "full",
        }
    }

    pub fn capabilities(self) -> Capabilities {
        use Capability::*;
        let reading = Capabilities::of(&[SiteRead, ContentRead, MediaRead]);
        let writing = reading.union(Capabilities::of(&[AiToolsWrite, SiteContentEdit, MediaWrite]));
        match self {
            Preset::ReadOnly => reading,
            Preset::Author => writing.union(Capabilities::of(&[ContentCreate, ContentEditOwn])),
            Preset::Designer => writing.union(Capabilities::of(&[
                SiteStructureEdit,
                SiteStyleEdit,
                PagesEdit,
                PagesPublish,
                MediaDelete,
            ])),
            // Revoking a connector must end all of its power, and each of these could outlive it.
            Preset::Full => Capabilities::ALL.without(Capabilities::of(&[
                UsersManage,
                PluginsManage,
                IntegrationsManage,
                AuditErase,
                AiProvidersManage,
            ])),
        }
    }
}

impl FromStr for Preset {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        let found = Preset::ALL.into_iter().find(|preset| preset.name() == name);
        found.ok_or_else(|| Refusal::unknown("preset", name, Preset::ALL.map(Preset::name)))
    }
}
