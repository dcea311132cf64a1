//! Runs a plugin's tool for a caller, in a process of its own that ends with the call.
//!
//! Its calls are the caller's: they have only the capabilities that both hold, are logged and reverted as the
//! caller's, and go into the caller's proposal. So a tool lends no one the plugin's rights, nor the plugin theirs.

use std::{sync::Arc, time::Duration};

use daybook_domain::{Code, Refusal, Seq, plugin::Manifest};
use daybook_tools::{JsonObject, PluginRunner, ToolCall};
use futures_util::{FutureExt, future::BoxFuture};
use serde_json::Value as Json;
use tokio::{sync::Semaphore, time::timeout};

use crate::{
    host::{self, Host, Terms},
    journal::Journal,
    process::{Failure, Process},
    protocol::{Job, Level, Load},
};

const AT_ONCE: usize = 8;
const WAIT_FOR_TURN: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(60);

struct Runner {
    turns: Semaphore,
}

/// For the catalog of a process that is the `daybook` binary.
pub fn runner() -> Arc<dyn PluginRunner> {
    Arc::new(Runner { turns: Semaphore::new(AT_ONCE) })
}

impl PluginRunner for Runner {
    fn check<'a>(&'a self, manifest: &'a Manifest, code: &'a str) -> BoxFuture<'a, Result<bool, Refusal>> {
        check(manifest, code).boxed()
    }

    fn run_tool(&self, call: ToolCall) -> BoxFuture<'_, Result<JsonObject, Refusal>> {
        async move {
            let _turn = timeout(WAIT_FOR_TURN, self.turns.acquire())
                .await
                .map_err(|_| Refusal::unavailable("Too many of the plugins' tools are running."))?;
            let mut journal = Journal::new(call.catalog.log());
            let outcome = run(&call, &mut journal).await.map_err(|failure| refusal(&call, &mut journal, failure));
            journal.save(call.catalog.log(), call.plugin.id).await;
            outcome
        }
        .boxed()
    }
}

async fn check(manifest: &Manifest, code: &str) -> Result<bool, Refusal> {
    let refuse = |why: String| Refusal::invalid(why).hint("Nothing was installed. Correct main.js.");
    let load = Load { code: code.to_owned(), cpu_seconds: manifest.cpu_seconds, settings: Default::default() };
    let mut journal = Journal::default();
    let (_, exports) = Process::start(&load, &mut journal).await.map_err(|failure| match failure {
        Failure::Interrupted(refusal) => refusal,
        failure => {
            let words = journal.clean(&failure.to_string()).split_whitespace().collect::<Vec<_>>().join(" ");
            refuse(format!("main.js cannot be loaded: {words}"))
        }
    })?;
    if !manifest.schedules.is_empty() && !exports.on_schedule {
        return Err(refuse("plugin.json has `schedules`, but main.js does not export `onSchedule`.".to_owned()));
    }
    match manifest.tools.iter().find(|tool| exports.tools.iter().all(|name| tool.name != name.as_str())) {
        Some(missing) => Err(refuse(format!("main.js does not export the function `tools.{}`.", missing.name))),
        None => Ok(exports.on_event),
    }
}

async fn run(call: &ToolCall, journal: &mut Journal) -> Result<JsonObject, Failure> {
    let mut arguments = call.arguments.clone();
    let [base_seq, key, is_dry_run] =
        ["baseSeq", "idempotencyKey", "dryRun"].map(|name| arguments.shift_remove(name).unwrap_or_default());
    let terms = Terms {
        caller: Some(&call.caller),
        key: key.as_str().map(|key| format!("{}/{key}", call.tool)),
        seen_until: call.caller.state.seq,
        hops: 0,
        is_read_only: !call.writes,
        is_dry_run: is_dry_run == true,
        base_seq: base_seq.as_u64().map(Seq),
    };
    let load = host::load(&call.catalog, &call.plugin, journal).await?;
    let (mut process, _) = Process::start(&load, journal).await?;
    let job = Job::Tool { name: call.tool, arguments: &arguments.into() };
    let mut result =
        match process.run(job, &mut Host::new(&call.catalog, &call.plugin, terms), journal, PATIENCE).await? {
            Json::Object(result) => result,
            Json::Null => JsonObject::new(),
            other => JsonObject::from_iter([("result".to_owned(), other)]),
        };
    if is_dry_run == true {
        result.insert("dryRun".into(), is_dry_run);
    }
    Ok(result)
}

/// An error with one of Daybook's codes is the plugin's answer. Any other is its fault, and goes into its log too.
fn refusal(call: &ToolCall, journal: &mut Journal, failure: Failure) -> Refusal {
    let stays = if call.writes { " What it had changed by then stays." } else { "" };
    let what = match &failure {
        Failure::Interrupted(refusal) => return refusal.clone(),
        Failure::Threw(thrown) => match serde_json::from_value::<Code>(thrown.code.clone().into()) {
            Ok(code) => {
                let hint = thrown.hint.as_deref().unwrap_or("Correct the call and send it again.");
                let hint = journal.clean(hint.trim_start_matches("Nothing was saved. "));
                return Refusal::new(code, journal.clean(&thrown.message)).hint(hint + stays);
            }
            Err(_) => journal.clean(&thrown.message),
        },
        Failure::Broke(_) => failure.to_string(),
    };
    journal.write(Level::Error, &format!("The tool {} failed: {failure}", call.tool));
    Refusal::unavailable(format!("The plugin “{}” failed: {what}", call.plugin.manifest.name))
        .hint(format!("Its log has more.{stays}"))
}
