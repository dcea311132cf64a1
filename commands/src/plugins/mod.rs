//! Installing, switching, configuring and removing plugins. No one gives a plugin, or steers one that has, more than
//! they hold themselves.

mod manifest;
mod package;
mod schema;

use daybook_domain::{
    Capability, ConnectorId, Refusal,
    access::{AccessChange, Connector, ConnectorKind},
    event::EventType,
    plugin::{Plugin, Setting},
};
use daybook_store::{Digest, Secret, SecretKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::package::{Files, Package};
use crate::{Decision, connectors};

/// Each is a process on some node.
const MAX_PLUGINS: usize = 32;
/// Calls a minute. A plugin that gets there is made to wait.
const RATE: u32 = 12_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct NamePlugin {
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnablePlugin {
    pub name: String,
    /// Start at the end of the log, instead of catching up on the events that it missed.
    pub skip_missed: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NamedPlugin {
    /// History and the audit know it as this connector.
    pub plugin_id: ConnectorId,
}

/// A plugin of the same name is replaced, and the new one takes over its place in the log, its storage and settings.
pub fn install(decision: &mut Decision<'_>, package: &Package, follows_events: bool) -> Result<NamedPlugin, Refusal> {
    let Package { manifest, code } = package;
    let access = &decision.state().access;
    let old = access.find_plugin(&manifest.name).ok();
    if old.is_none() && access.plugins().count() >= MAX_PLUGINS {
        return Err(
            Refusal::too_large(format!("A site is limited to {MAX_PLUGINS} plugins.")).hint("Remove one first.")
        );
    }
    let seq = decision.state().seq.next();
    let mut plugin = Plugin {
        id: old.map_or_else(|| decision.new_id(), |old| old.id),
        manifest: manifest.clone(),
        code: Digest::of(code.as_str()).to_string().into(),
        configured: Vec::new(),
        follows_events,
        since: old.filter(|old| old.follows_events).map_or(seq, |old| old.since),
        revision: seq,
    };
    if let Some(old) = old {
        decision.rights().require_all(old.manifest.capabilities)?;
        carry_settings_over(decision, old, &mut plugin);
    }
    warn_if_idle(decision, &plugin);
    decision.keep_secret(Secret {
        kind: SecretKind::PluginCode,
        name: plugin.id.to_string(),
        value: Some(code.clone()),
    });
    let verb = if old.is_some() { "Updated" } else { "Installed" };
    decision.summarize(format!("{verb} the plugin “{}”, version {}", manifest.name, manifest.version));
    save_and_grant(decision, plugin)
}

fn warn_if_idle(decision: &mut Decision<'_>, Plugin { manifest, follows_events, .. }: &Plugin) {
    let reads = manifest.capabilities.iter().any(Capability::only_reads);
    if *follows_events && !reads {
        decision.warn("`onEvent` gets only what the plugin may read. Add a capability such as `site.read`.");
    } else if !follows_events && manifest.schedules.is_empty() && manifest.tools.is_empty() {
        decision.warn(
            "Nothing will run: main.js has no `export function onEvent`, and plugin.json no `schedules` or `tools`.",
        );
    }
}

/// A secret was given for the hosts that were approved then, so it never goes on to a version with more.
fn carry_settings_over(decision: &mut Decision<'_>, old: &Plugin, new: &mut Plugin) {
    let has_new_host = new.manifest.hosts.iter().any(|host| !old.manifest.hosts.contains(host));
    for setting in old.manifest.settings.iter().filter(|setting| old.is_configured(setting)) {
        let stays = new.manifest.settings.iter().any(|kept| kept.name == setting.name && kept.secret == setting.secret);
        if stays && !(setting.secret && has_new_host) {
            new.configured.push(setting.name.clone());
            continue;
        }
        keep_setting(decision, old, setting, None);
        if stays {
            decision.warn(format!("This version reaches a new host, so enter `{}` again.", setting.name));
        }
    }
}

/// Whoever enables a plugin answers for it from then on.
pub fn enable(decision: &mut Decision<'_>, input: EnablePlugin) -> Result<NamedPlugin, Refusal> {
    let plugin = decision.state().access.find_plugin(&input.name)?;
    let seq = decision.state().seq.next();
    let since = if input.skip_missed == Some(true) { seq } else { plugin.since };
    decision.summarize(format!("Enabled the plugin “{}”", plugin.manifest.name));
    save_and_grant(decision, Plugin { since, revision: seq, ..plugin.clone() })
}

pub fn disable(decision: &mut Decision<'_>, input: NamePlugin) -> Result<NamedPlugin, Refusal> {
    let plugin = decision.state().access.find_plugin(&input.name)?;
    stop(decision, plugin, None);
    Ok(NamedPlugin { plugin_id: plugin.id })
}

/// Disables a plugin, unless it is disabled already. `why` completes "because …".
pub fn stop(decision: &mut Decision<'_>, plugin: &Plugin, why: Option<&str>) {
    if decision.state().access.revoked_at(plugin.id).is_none() {
        let because = why.map(|why| format!(", because {why}")).unwrap_or_default();
        decision.summarize(format!("Disabled the plugin “{}”{because}", plugin.manifest.name));
        decision.change_access(EventType::PluginRevoked, AccessChange::RevokeConnector { id: plugin.id });
    }
}

pub fn remove(decision: &mut Decision<'_>, input: NamePlugin) -> Result<NamedPlugin, Refusal> {
    let plugin = decision.state().access.find_plugin(&input.name)?;
    plugin.manifest.settings.iter().for_each(|setting| keep_setting(decision, plugin, setting, None));
    decision.keep_secret(Secret { kind: SecretKind::PluginCode, name: plugin.id.to_string(), value: None });
    decision.summarize(format!("Removed the plugin “{}”", plugin.manifest.name));
    decision.change_access(EventType::PluginRevoked, AccessChange::RevokeConnector { id: plugin.id });
    decision.change_access(EventType::PluginRevoked, AccessChange::RemovePlugin { id: plugin.id });
    Ok(NamedPlugin { plugin_id: plugin.id })
}

/// New values for settings, as they are to be stored. `None` clears one.
pub struct Configuration {
    /// The plugin as it was when the secret values were sealed for it.
    pub plugin: Plugin,
    pub values: Vec<(Setting, Option<String>)>,
}

pub fn configure(decision: &mut Decision<'_>, input: &Configuration) -> Result<NamedPlugin, Refusal> {
    let mut plugin = decision.state().access.find_plugin(&input.plugin.manifest.name)?.clone();
    if (plugin.id, &plugin.manifest) != (input.plugin.id, &input.plugin.manifest) {
        return Err(Refusal::conflict("The plugin was replaced meanwhile."));
    }
    decision.rights().require_all(plugin.manifest.capabilities)?;
    for (setting, value) in &input.values {
        keep_setting(decision, &plugin, setting, value.clone());
        plugin.configured.retain(|name| *name != setting.name);
        plugin.configured.extend(value.is_some().then(|| setting.name.clone()));
    }
    let names: Vec<&str> = input.values.iter().map(|(setting, _)| setting.name.as_str()).collect();
    decision.summarize(format!("Changed settings of the plugin “{}”: {}", plugin.manifest.name, names.join(", ")));
    let (plugin_id, revision) = (plugin.id, decision.state().seq.next());
    decision.change_access(EventType::PluginConfigured, AccessChange::SavePlugin(Plugin { revision, ..plugin }.into()));
    Ok(NamedPlugin { plugin_id })
}

fn keep_setting(decision: &mut Decision<'_>, plugin: &Plugin, setting: &Setting, value: Option<String>) {
    decision.keep_secret(Secret { kind: SecretKind::PluginSetting, name: plugin.setting_key(setting), value });
}

fn save_and_grant(decision: &mut Decision<'_>, plugin: Plugin) -> Result<NamedPlugin, Refusal> {
    let grant = Connector {
        id: plugin.id,
        kind: ConnectorKind::Plugin,
        owner: decision.rights().user.ok_or_else(|| Refusal::forbidden("A plugin needs a person as its owner."))?,
        label: plugin.manifest.name.clone(),
        capabilities: plugin.manifest.capabilities,
        created_at: decision.now(),
        expires_at: None,
        rate: RATE,
        propose: false,
    };
    let plugin_id = plugin.id;
    connectors::delegate(decision, grant)?;
    decision.change_access(EventType::PluginGranted, AccessChange::SavePlugin(plugin.into()));
    Ok(NamedPlugin { plugin_id })
}
