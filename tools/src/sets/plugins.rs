//! Managing plugins. A connector can look at them and switch one off; the rest is for people.

use std::collections::BTreeMap;

use daybook_commands::{
    plugins::{self, Configuration, Files, Package},
    writer::off_the_fast_path,
};
use daybook_domain::{Capability::PluginsManage, Refusal};
use daybook_projections::plugins::{self as listing, Plugins, Requested};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Reading, Tool};

const FILES: &[&str] = &["zip", "manifest", "code"];
const SETTING_BYTES: usize = 16 << 10;

#[derive(Deserialize, JsonSchema)]
struct ListPlugins {
    /// Only this one, with its settings and log.
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Inspected {
    plugin: Requested,
    /// The installed plugin of the same name.
    replaces: Option<Requested>,
}

#[derive(Deserialize, JsonSchema)]
struct Configure {
    name: String,
    /// By the settings' names. An empty value clears one, and those left out stay.
    values: BTreeMap<String, String>,
}

pub(super) fn tools() -> Vec<Tool> {
    let list = Tool::async_query(
        ("plugin_list", &[PluginsManage], "Lists the installed plugins with their grant, status and last error."),
        list,
    );
    let disable = Tool::command(
        ("plugin_disable", &[PluginsManage], "Stops a plugin at once. Only a person can enable it again."),
        plugins::disable,
    );
    let inspect = Tool::async_query(
        ("plugin_inspect", &[PluginsManage], "Says what a plugin asks for, without running or installing it."),
        inspect,
    );
    let install = Tool::prepared_command(
        (
            "plugin_install",
            &[PluginsManage],
            "Installs or updates a plugin, and approves the capabilities and hosts that it asks for.",
        ),
        check,
        |decision, (package, follows_events)| {
            crate::plugins::check_room(decision.state(), &package.manifest)?;
            plugins::install(decision, package, *follows_events)
        },
    );
    let enable = Tool::command(
        ("plugin_enable", &[PluginsManage], "Starts a plugin again, from the first event that it has not handled."),
        plugins::enable,
    );
    let configure = Tool::prepared_command(
        ("plugin_configure", &[PluginsManage], "Changes a plugin's settings. Secret ones are never shown again."),
        seal,
        plugins::configure,
    );
    let remove = Tool::command(
        ("plugin_remove", &[PluginsManage], "Removes a plugin with its settings, storage and log. Its edits stay."),
        plugins::remove,
    );
    let for_people = [inspect.secret(FILES), install.secret(FILES), enable, configure.secret(&["values"]), remove];
    [list, disable].into_iter().chain(for_people.map(Tool::for_people)).collect()
}

async fn list(reading: Reading, input: ListPlugins) -> Result<Plugins, Refusal> {
    listing::list(reading.inquiry(), input.name.as_deref()).await
}

async fn inspect(reading: Reading, files: Files) -> Result<Inspected, Refusal> {
    let Package { manifest, .. } = off_the_fast_path(|| files.into_package())?;
    crate::plugins::check_room(&reading.state, &manifest)?;
    let installed = reading.state.access.find_plugin(&manifest.name).ok();
    Ok(Inspected { plugin: Requested::of(&manifest), replaces: installed.map(|old| Requested::of(&old.manifest)) })
}

/// Yields the package, and whether it follows events.
async fn check(reading: Reading, files: Files) -> Result<(Package, bool), Refusal> {
    let package = off_the_fast_path(|| files.into_package())?;
    let follows_events = reading.services.plugin_runner()?.check(&package.manifest, &package.code).await?;
    Ok((package, follows_events))
}

async fn seal(reading: Reading, input: Configure) -> Result<Configuration, Refusal> {
    let plugin = reading.state.access.find_plugin(&input.name)?;
    if input.values.is_empty() {
        return Err(Refusal::invalid("`values` is empty."));
    }
    let settings = &plugin.manifest.settings;
    let values = input.values.into_iter().map(|(name, value)| {
        let setting = settings.iter().find(|setting| setting.name == name.as_str());
        let known = settings.iter().map(|setting| setting.name.as_str());
        let setting = setting.ok_or_else(|| Refusal::unknown("setting", &name, known))?;
        if value.len() > SETTING_BYTES || value.contains('\0') {
            return Err(Refusal::invalid(format!("`{name}` must be text of at most {} KiB.", SETTING_BYTES >> 10)));
        }
        let stored = match value {
            cleared if cleared.is_empty() => None,
            secret if setting.secret => Some(reading.services.vault.seal(&plugin.setting_key(setting), &secret)?),
            plain => Some(plain),
        };
        Ok((setting.clone(), stored))
    });
    Ok(Configuration { plugin: plugin.clone(), values: values.collect::<Result<_, _>>()? })
}
