//! Answers one job's requests: its calls, fetches and storage, and what makes a repeated job repeat no write.

use std::{collections::HashMap, time::Duration};

use daybook_domain::{Code, Refusal, Seq, plugin::Plugin};
use daybook_store::{Digest, SecretKind};
use daybook_tools::{Caller, Catalog, JsonObject, PluginJob};
use serde_json::Value as Json;

use crate::{
    journal::Journal,
    process::Failure,
    protocol::{Load, Request},
    storage,
};

const OVER_BUDGET_PAUSE: Duration = Duration::from_secs(1);

/// The terms on which one job runs.
#[derive(Clone, Default)]
pub(crate) struct Terms<'a> {
    /// The caller of the plugin's tool. Without one, the plugin acts in its own name.
    pub caller: Option<&'a Caller>,
    /// The same each time that this job is tried, and for no other job.
    pub key: Option<String>,
    pub seen_until: Seq,
    pub hops: u8,
    pub is_read_only: bool,
    pub is_dry_run: bool,
    pub base_seq: Option<Seq>,
}

pub(crate) struct Host<'a> {
    catalog: &'a Catalog,
    plugin: &'a Plugin,
    terms: Terms<'a>,
    /// How often each write has been made in this try.
    writes: HashMap<String, u32>,
    /// It did something that a second try would do again.
    pub has_outside_effects: bool,
}

impl<'a> Host<'a> {
    pub fn new(catalog: &'a Catalog, plugin: &'a Plugin, terms: Terms<'a>) -> Host<'a> {
        Host { catalog, plugin, terms, writes: HashMap::new(), has_outside_effects: false }
    }

    /// The inner result is for the plugin. The outer one ends the job.
    pub async fn answer(&mut self, request: Request) -> Result<Result<Json, Refusal>, Failure> {
        // A write's rights are checked again under the append lock, which saves it a look at the end of the log.
        let is_write = matches!(&request, Request::Call { tool, .. } if self.writes_with(tool));
        let state = if is_write { self.catalog.log().state() } else { self.catalog.writer().fresh_state().await? };
        let Terms { caller, seen_until, hops, .. } = self.terms;
        let job = PluginJob { plugin: self.plugin, caller, seen_until, hops };
        job.own_rights(&state)?;
        Ok(match request {
            Request::Call { tool, arguments } => {
                let caller = job.as_caller(state)?;
                self.call(&caller, &tool, arguments).await.map(Json::Object)
            }
            Request::Fetch(fetch) if self.terms.is_dry_run && !fetch.only_reads() => {
                Err(Refusal::forbidden("A dry run can fetch only with GET and HEAD."))
            }
            Request::Fetch(fetch) => {
                self.has_outside_effects |= !fetch.only_reads();
                fetch.perform(&self.catalog.services().outbound, &self.plugin.manifest).await
            }
            Request::Storage(storage::Access::Set(..)) if self.terms.is_dry_run => Ok(Json::Null),
            Request::Storage(access) => {
                self.has_outside_effects |= matches!(access, storage::Access::Set(..));
                access.perform(self.catalog.log(), self.plugin.id).await
            }
        })
    }

    fn writes_with(&self, tool: &str) -> bool {
        self.catalog.tool(tool).is_some_and(|tool| tool.writes())
    }

    async fn call(&mut self, caller: &Caller, tool: &str, arguments: Json) -> Result<JsonObject, Refusal> {
        let Json::Object(mut arguments) = arguments else {
            return Err(Refusal::invalid("A tool's arguments must be an object."));
        };
        if self.writes_with(tool) {
            self.put_on_terms(tool, &mut arguments)?;
        }
        loop {
            match self.catalog.call(caller, tool, arguments.clone().into()).await {
                // A plugin's own budget slows it down. A caller's is for the caller to hear of.
                Err(refusal) if refusal.code == Code::RateLimited && self.terms.caller.is_none() => {
                    tokio::time::sleep(OVER_BUDGET_PAUSE).await;
                }
                outcome => return outcome,
            }
        }
    }

    fn put_on_terms(&mut self, tool: &str, arguments: &mut JsonObject) -> Result<(), Refusal> {
        if self.terms.is_read_only {
            return Err(Refusal::forbidden(format!(
                "`{tool}` writes, and this plugin's tool says that it only reads."
            ))
            .hint("Nothing was saved. Give the tool `\"writes\": true` in plugin.json."));
        }
        if self.terms.is_dry_run {
            arguments.insert("dryRun".into(), true.into());
        }
        let base_seq = arguments.shift_remove("baseSeq").filter(|given| !given.is_null());
        // Keyed by what it is and not by its turn, since a second try may skip what it finds done.
        if let Some(job) = &self.terms.key
            && arguments.get("idempotencyKey").is_none_or(|given| given.is_null() || given == "")
        {
            let write = Digest::of_parts(&[tool.as_bytes(), &serde_json::to_vec(arguments).unwrap_or_default()]);
            let repeats = self.writes.entry(write.to_string()).or_default();
            *repeats += 1;
            arguments.insert("idempotencyKey".into(), format!("{job}/{write}/{repeats}").into());
        }
        if let Some(base_seq) = base_seq.or(self.terms.base_seq.map(|seq| seq.0.into())) {
            arguments.insert("baseSeq".into(), base_seq);
        }
        Ok(())
    }
}

/// What a process of this plugin starts with. The journal learns which values it must never show.
pub(crate) async fn load(catalog: &Catalog, plugin: &Plugin, journal: &mut Journal) -> Result<Load, Refusal> {
    let log = catalog.log();
    let code = log.secret(SecretKind::PluginCode, &plugin.id.to_string()).await?;
    let code = code.filter(|code| plugin.code == Digest::of(code).to_string().as_str()).ok_or_else(|| {
        Refusal::unavailable("The plugin's stored code is not the code that was approved.").hint("Install it again.")
    })?;
    let mut load = Load { code, cpu_seconds: plugin.manifest.cpu_seconds, settings: Default::default() };
    for setting in &plugin.manifest.settings {
        let key = plugin.setting_key(setting);
        let mut value = log.secret(SecretKind::PluginSetting, &key).await?;
        if let Some(sealed) = value.as_mut().filter(|_| setting.secret) {
            *sealed = catalog.services().vault.open(&key, sealed)?;
            journal.withhold(sealed.clone());
        }
        let value = value.or_else(|| setting.default.as_ref().map(ToString::to_string));
        load.settings.extend(value.map(|value| (setting.name.to_string(), value)));
    }
    Ok(load)
}
