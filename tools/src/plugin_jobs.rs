//! Whose rights a plugin's code has while it runs, and stopping one that keeps breaking.

use std::sync::Arc;

use daybook_commands::{
    plugins,
    writer::{Call, ViaPlugin, event_time},
};
use daybook_domain::{Actor, Refusal, Seq, State, access::Rights, plugin::Plugin};

use crate::{Caller, Catalog, Channel};

/// One run of a plugin's handler: for an event, a schedule or a call of its tool.
pub struct PluginJob<'a> {
    pub plugin: &'a Plugin,
    /// The caller of the plugin's tool. Without one, the plugin acts in its own name.
    pub caller: Option<&'a Caller>,
    pub seen_until: Seq,
    pub hops: u8,
}

impl PluginJob<'_> {
    /// Refused once the plugin has been changed, disabled or removed.
    pub fn own_rights(&self, state: &State) -> Result<Rights, Refusal> {
        if state.access.plugin(self.plugin.id).is_none_or(|now| now.revision != self.plugin.revision) {
            return Err(Refusal::unavailable("The plugin was changed while it ran."));
        }
        state.access.rights(Actor::Connector(self.plugin.id), event_time(state))
    }

    /// For a call that the job makes. It has only the capabilities that the plugin and its caller both hold.
    pub fn as_caller(&self, state: Arc<State>) -> Result<Caller, Refusal> {
        let (&PluginJob { plugin, caller, seen_until, hops }, own) = (self, self.own_rights(&state)?);
        let mut rights =
            caller.map_or(Ok(own), |caller| state.access.rights(caller.rights.actor, event_time(&state)))?;
        rights.capabilities = rights.capabilities.intersection(own.capabilities);
        let via = ViaPlugin {
            plugin: plugin.id,
            ceiling: own.capabilities,
            seen_until,
            hops,
            is_for_caller: caller.is_some(),
        };
        Ok(Caller {
            rights,
            state,
            channel: Channel::Program,
            client: caller.map(|_| format!("plugin {}", plugin.manifest.name).into()),
            is_confirmed: false,
            sign_in: caller.and_then(|caller| caller.sign_in),
            expires: caller.and_then(|caller| caller.expires),
            run: caller.and_then(|caller| caller.run),
            via_plugin: Some(via),
        })
    }
}

impl Catalog {
    /// Disables this version of a plugin, unless another has taken its place.
    pub async fn stop_plugin(&self, plugin: Arc<Plugin>, why: String) -> Result<(), Refusal> {
        self.commit(Call::by(Actor::System), move |decision| {
            if decision.state().access.plugin(plugin.id) == Some(&plugin) {
                plugins::stop(decision, &plugin, Some(&why));
            }
            Ok(())
        })
        .await
    }
}
