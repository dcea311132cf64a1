//! The list of plugins: what each was granted, whether it runs, and what it last said.

use daybook_domain::{
    Actor, Capabilities, ConnectorId, Refusal, State,
    plugin::{Manifest, Plugin},
};
use daybook_store::{Log, PluginLine, SecretKind};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::history::Inquiry;

#[derive(Serialize, JsonSchema)]
pub struct Plugins {
    pub plugins: Vec<ListedPlugin>,
}

/// What a plugin asks its owner to approve.
#[derive(Serialize, JsonSchema)]
pub struct Requested {
    pub name: String,
    pub version: String,
    pub description: String,
    #[schemars(with = "Vec<String>")]
    pub capabilities: Capabilities,
    pub hosts: Vec<String>,
    pub schedules: Vec<ListedSchedule>,
    pub tools: Vec<ListedTool>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedSchedule {
    pub name: String,
    /// Such as `1h 30m`.
    pub every: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedTool {
    pub name: String,
    pub description: String,
    pub writes: bool,
    /// A caller needs all of these.
    #[schemars(with = "Vec<String>")]
    pub capabilities: Capabilities,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum PluginStatus {
    Enabled,
    /// A required setting has no value.
    NeedsSettings,
    /// Its owner's account is disabled.
    Suspended,
    Disabled,
    /// Daybook disabled it, because it kept hanging or crashing.
    Stopped,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedPlugin {
    pub id: ConnectorId,
    #[serde(flatten)]
    pub granted: Requested,
    pub status: PluginStatus,
    pub owner: String,
    pub follows_events: bool,
    #[schemars(with = "Option<String>")]
    pub last_used_at: Option<Timestamp>,
    /// Since it was last installed or enabled.
    pub last_error: Option<Line>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<Vec<ListedSetting>>,
    /// Newest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<Vec<Line>>,
}

#[derive(Serialize, JsonSchema)]
pub struct ListedSetting {
    pub name: String,
    pub label: String,
    pub description: String,
    pub default: Option<String>,
    pub secret: bool,
    pub required: bool,
    pub configured: bool,
    /// Never that of a secret.
    pub value: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Line {
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// info, warn, error, or fatal for the line with which it was stopped.
    pub level: String,
    pub message: String,
}

impl From<PluginLine> for Line {
    fn from(PluginLine { at, level, message }: PluginLine) -> Line {
        Line { at, level, message }
    }
}

impl Requested {
    pub fn of(manifest: &Manifest) -> Requested {
        let schedules = manifest.schedules.iter().map(|schedule| ListedSchedule {
            name: schedule.name.to_string(),
            every: format!("{:#}", schedule.period()),
        });
        let tools = manifest.tools.iter().map(|tool| ListedTool {
            name: tool.name.to_string(),
            description: tool.description.to_string(),
            writes: tool.writes,
            capabilities: tool.capabilities,
        });
        Requested {
            name: manifest.name.to_string(),
            version: manifest.version.to_string(),
            description: manifest.description.to_string(),
            capabilities: manifest.capabilities,
            hosts: manifest.hosts.iter().map(ToString::to_string).collect(),
            schedules: schedules.collect(),
            tools: tools.collect(),
        }
    }
}

/// Every plugin, or the named one in full.
pub async fn list(inquiry: Inquiry<'_>, name: Option<&str>) -> Result<Plugins, Refusal> {
    let Inquiry { log, state, rights, budget } = inquiry;
    let chosen = match name {
        Some(name) => vec![state.access.find_plugin(name)?],
        None => state.access.plugins().collect(),
    };
    let mut plugins = Vec::new();
    for plugin in chosen {
        let (actor, grant) = (Actor::Connector(plugin.id), state.access.connector(plugin.id));
        let lines = log.plugin_lines(plugin.id).await?;
        let is_news = |line: &&PluginLine| grant.is_some_and(|grant| line.at >= grant.created_at);
        let last_error = lines.iter().filter(is_news).find(|line| matches!(line.level.as_str(), "error" | "fatal"));
        // Its lines can quote anything that it may read.
        let sees_all = rights.require_all(plugin.manifest.capabilities).is_ok();
        let is_in_full = sees_all && name.is_some();
        plugins.push(ListedPlugin {
            id: plugin.id,
            granted: Requested::of(&plugin.manifest),
            status: status(state, plugin, last_error),
            owner: grant.map_or("", |grant| state.access.name_of(Actor::User(grant.owner))).to_owned(),
            follows_events: plugin.follows_events,
            last_used_at: state.activity.last_active(actor),
            last_error: last_error.filter(|_| sees_all).cloned().map(Line::from),
            settings: if is_in_full { Some(settings(log, plugin).await?) } else { None },
            log: is_in_full.then(|| newest(lines, budget / 2)),
        });
    }
    Ok(Plugins { plugins })
}

fn status(state: &State, plugin: &Plugin, last_error: Option<&PluginLine>) -> PluginStatus {
    match state.access.revoked_at(plugin.id) {
        Some(_) if last_error.is_some_and(|line| line.level == "fatal") => PluginStatus::Stopped,
        Some(_) => PluginStatus::Disabled,
        None if state.access.rights(Actor::Connector(plugin.id), state.at).is_err() => PluginStatus::Suspended,
        None if plugin.missing_setting().is_some() => PluginStatus::NeedsSettings,
        None => PluginStatus::Enabled,
    }
}

fn newest(lines: Vec<PluginLine>, mut room: usize) -> Vec<Line> {
    const KEYS_BYTES: usize = 70;
    let fitting = lines.into_iter().map_while(|line| {
        room = room.checked_sub(line.message.len() + KEYS_BYTES)?;
        Some(line.into())
    });
    fitting.collect()
}

async fn settings(log: &Log, plugin: &Plugin) -> Result<Vec<ListedSetting>, Refusal> {
    let mut listed = Vec::new();
    for setting in &plugin.manifest.settings {
        let key = plugin.setting_key(setting);
        listed.push(ListedSetting {
            name: setting.name.to_string(),
            label: setting.label.to_string(),
            description: setting.description.to_string(),
            default: setting.default.as_ref().map(ToString::to_string),
            secret: setting.secret,
            required: setting.required,
            configured: plugin.is_configured(setting),
            value: if setting.secret { None } else { log.secret(SecretKind::PluginSetting, &key).await? },
        });
    }
    Ok(listed)
}
