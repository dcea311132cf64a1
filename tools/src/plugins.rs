//! The tools that plugins add. They are found, listed and gated like any other; only their handler is elsewhere.

use std::sync::{Arc, LazyLock};

use daybook_domain::{
    Actor, Capabilities, ConnectorId, Refusal, State, Text,
    plugin::{AddedTool, Manifest, Plugin},
};
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use crate::{
    Caller, Catalog, Channel, JsonObject, Services, Tool,
    reading::AGENT_BUDGETS,
    tool::{Handler, Outcome},
};

/// Tools, and their bytes: the longest list that every client takes.
const WHOLE_LIST: (usize, usize) = (100, 64_000);
/// What all plugins may add, so that `?toolsets=core,plugins` always lists every one.
const ALL_ADDED: (usize, usize) = (32, 32_000);
/// A listed tool's keys and annotations.
const LISTING_BYTES: usize = 130;

/// What runs a plugin's code. The catalog knows only that something does.
pub trait PluginRunner: Send + Sync {
    /// Loads the code with no access to anything, refuses it unless it has a handler for all that its manifest
    /// declares, and says whether it has one for events.
    fn check<'a>(&'a self, manifest: &'a Manifest, code: &'a str) -> BoxFuture<'a, Result<bool, Refusal>>;

    fn run_tool(&self, call: ToolCall) -> BoxFuture<'_, Outcome>;
}

/// A call of a plugin's tool that has passed the gate.
pub struct ToolCall {
    pub catalog: Catalog,
    pub caller: Caller,
    pub plugin: Arc<Plugin>,
    pub tool: &'static str,
    pub writes: bool,
    pub arguments: JsonObject,
}

pub(crate) struct Added {
    plugin: ConnectorId,
    /// A caller needs all of these.
    pub needs: Capabilities,
    pub writes: bool,
}

impl Services {
    pub(crate) fn plugin_runner(&self) -> Result<&dyn PluginRunner, Refusal> {
        self.plugin_runner.as_deref().ok_or_else(|| Refusal::unavailable("This process does not run plugins."))
    }
}

impl Catalog {
    pub(crate) async fn call_added(
        &self,
        caller: &Caller,
        tool: &'static str,
        added: &Added,
        arguments: JsonObject,
    ) -> Outcome {
        let plugin = self.log().state().access.plugin(added.plugin).cloned();
        let plugin = plugin.ok_or_else(|| Refusal::not_found(format!("The plugin behind `{tool}` was removed.")))?;
        let call =
            ToolCall { catalog: self.clone(), caller: caller.clone(), plugin, tool, writes: added.writes, arguments };
        let mut result = self.services.plugin_runner()?.run_tool(call).await?;
        let most = *AGENT_BUDGETS.end();
        if caller.channel == Channel::Agent && serde_json::to_vec(&result).is_ok_and(|json| json.len() > most) {
            return Err(Refusal::too_large(format!("`{tool}` ran, but its result is over {most} bytes."))
                .hint("What it changed stays. Ask it for less."));
        }
        result.insert("seq".into(), self.log().state().seq.0.into());
        Ok(result)
    }
}

/// Refuses what no plugin's code may call, whatever its capabilities and whoever it acts for.
pub(crate) fn check_call(tool: &Tool) -> Result<(), Refusal> {
    // These make calls of their own, which would not keep to the plugin's hosts and limits.
    let makes_calls = matches!(tool.handler, Handler::Job(_) | Handler::Plugin(_));
    if tool.is_for_people || tool.changes_access() || makes_calls {
        return Err(Refusal::forbidden(format!("`{}` is never open to a plugin.", tool.name)));
    }
    Ok(())
}

/// The tools of the plugins that can run now. A tool of Daybook's own keeps its name.
pub(crate) fn offered(state: &State) -> impl Iterator<Item = &'static Tool> {
    let can_run = |plugin: &&Plugin| {
        plugin.missing_setting().is_none() && state.access.rights(Actor::Connector(plugin.id), state.at).is_ok()
    };
    state.access.plugins().filter(can_run).flat_map(|plugin| {
        let tools = plugin.manifest.tools.iter().filter(|added| !is_built_in(&added.name));
        tools.map(|added| interned(plugin, added))
    })
}

pub(crate) fn find(state: &State, name: &str) -> Option<&'static Tool> {
    offered(state).find(|tool| tool.name == name)
}

/// Adds tools for as long as the list stays one that clients take. The rest can still be called.
pub(crate) fn add_what_fits(listed: &mut Vec<&'static Tool>, added: impl Iterator<Item = &'static Tool>) {
    let mut bytes = None;
    for tool in added {
        let bytes = bytes.get_or_insert_with(|| listed.iter().copied().map(listed_bytes).sum::<usize>());
        *bytes += listed_bytes(tool);
        if listed.len() >= WHOLE_LIST.0 || *bytes > WHOLE_LIST.1 {
            return;
        }
        listed.push(tool);
    }
}

/// Refuses a plugin whose tools take a name that is in use, or more room than is left.
pub(crate) fn check_room(state: &State, new: &Manifest) -> Result<(), Refusal> {
    let others = || state.access.plugins().map(|plugin| &plugin.manifest).filter(|other| other.name != new.name);
    for AddedTool { name, .. } in &new.tools {
        let rival = others().find(|other| other.tools.iter().any(|tool| tool.name == *name));
        if rival.is_some() || is_built_in(name) {
            let holder = rival.map_or("Daybook".to_owned(), |rival| format!("The plugin “{}”", rival.name));
            return Err(Refusal::conflict(format!("{holder} already has a tool `{name}`."))
                .hint("Nothing was installed. Give the tool another name."));
        }
    }
    let all: Vec<_> = others().chain([new]).flat_map(|manifest| &manifest.tools).collect();
    let bytes: usize = all.iter().map(|tool| tool.description.len() + tool.input_schema.len()).sum();
    if all.len() > ALL_ADDED.0 || bytes > ALL_ADDED.1 {
        let (tools, bytes) = ALL_ADDED;
        return Err(Refusal::too_large(format!("All plugins together may add {tools} tools, of {bytes} bytes."))
            .hint("Nothing was installed. Remove a plugin, or shorten this one's tools."));
    }
    Ok(())
}

fn is_built_in(name: &str) -> bool {
    Catalog::tools().iter().any(|tool| tool.name == name)
}

fn listed_bytes(tool: &Tool) -> usize {
    let json = serde_json::to_vec(&(tool.name, tool.description, &tool.input_schema));
    json.map_or(0, |json| json.len()) + LISTING_BYTES
}

/// Declarations live as long as the process, like Daybook's own. Only an install can make a new one.
fn interned(plugin: &Plugin, added: &AddedTool) -> &'static Tool {
    type Declaration = (ConnectorId, AddedTool, bool);
    static KNOWN: LazyLock<Mutex<FxHashMap<Declaration, &'static Tool>>> = LazyLock::new(Mutex::default);
    let is_open_world = !plugin.manifest.hosts.is_empty();
    KNOWN.lock().entry((plugin.id, added.clone(), is_open_world)).or_insert_with(|| {
        let tool = declare(plugin.id, &plugin.manifest.name, added);
        Box::leak(Box::new(if is_open_world { tool.open_world() } else { tool }))
    })
}

fn declare(plugin: ConnectorId, plugin_name: &Text, added: &AddedTool) -> Tool {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Shared {}

    let description = format!("{} (From the plugin “{plugin_name}”.)", added.description);
    let handler = Handler::Plugin(Added { plugin, needs: added.capabilities, writes: added.writes });
    let mut tool = Tool::new::<Shared, JsonObject>((added.name.to_string().leak(), &[], description.leak()), handler);
    let mut schema: JsonObject = serde_json::from_str(&added.input_schema).unwrap_or_default();
    if let (Some(Json::Object(own)), Some(Json::Object(shared))) =
        (schema.get_mut("properties"), tool.input_schema.shift_remove("properties"))
    {
        own.extend(shared);
    }
    tool.input_schema = schema;
    tool.in_toolset("plugins")
}
