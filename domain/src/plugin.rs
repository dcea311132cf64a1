//! An installed plugin: what its owner approved. Its grant is the connector with the same id, and it is enabled
//! while that is not revoked. Its code and the values of its settings are kept beside the log.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Capabilities, ConnectorId, Seq, Text};

/// An event that plugins reached in this many steps, each answering the one before, goes to no plugin.
pub const MAX_HOPS: u8 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Plugin {
    pub id: ConnectorId,
    pub manifest: Manifest,
    /// The SHA-256 of `main.js`.
    pub code: Text,
    /// The settings that have a value.
    pub configured: Vec<Text>,
    /// Whether `main.js` exports `onEvent`.
    pub follows_events: bool,
    /// It gets the events after this one.
    pub since: Seq,
    /// The event that last saved it.
    pub revision: Seq,
}

/// `plugin.json`, once it has been checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    pub name: Text,
    pub version: Text,
    pub description: Text,
    pub capabilities: Capabilities,
    /// Host names, each with an optional `*.` before it and `:port` after it.
    pub hosts: Vec<Text>,
    pub settings: Vec<Setting>,
    pub schedules: Vec<Recurrence>,
    pub tools: Vec<AddedTool>,
    /// The processor time that one handler may use.
    pub cpu_seconds: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Setting {
    pub name: Text,
    pub label: Text,
    pub description: Text,
    pub default: Option<Text>,
    pub secret: bool,
    /// The plugin waits until it has a value.
    pub required: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Recurrence {
    pub name: Text,
    pub every_seconds: u32,
    /// It is due this long after each multiple of its period since the Unix epoch.
    pub offset_seconds: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AddedTool {
    pub name: Text,
    pub description: Text,
    /// A JSON Schema, as text.
    pub input_schema: Text,
    /// A caller needs all of these.
    pub capabilities: Capabilities,
    pub writes: bool,
}

impl Plugin {
    pub fn is_configured(&self, setting: &Setting) -> bool {
        self.configured.contains(&setting.name)
    }

    /// The first setting that has to be given before the plugin can run.
    pub fn missing_setting(&self) -> Option<&Setting> {
        let is_missing = |setting: &&Setting| setting.required && setting.default.is_none();
        self.manifest.settings.iter().filter(is_missing).find(|setting| !self.is_configured(setting))
    }

    /// The name under which a setting's value is kept among the secrets, and for which a secret one is sealed.
    pub fn setting_key(&self, setting: &Setting) -> String {
        format!("{}/{}", self.id, setting.name)
    }
}

impl Recurrence {
    pub fn period(&self) -> SignedDuration {
        SignedDuration::from_secs(self.every_seconds.max(1).into())
    }

    /// The latest time at which it was due, up to `now`.
    pub fn last_due(&self, now: Timestamp) -> Timestamp {
        let late = (now.as_second() - i64::from(self.offset_seconds)).rem_euclid(self.period().as_secs());
        Timestamp::from_second(now.as_second() - late).unwrap_or(now)
    }
}
