//! The one gate: whether a caller may, and the one event that a connector's call leaves.

use std::{collections::BTreeSet, sync::Arc};

use daybook_commands::{
    Decision, Memo,
    writer::{Call, Command, Erase, Idempotency, admit, event_time, off_the_fast_path},
};
use daybook_domain::{Actor, Code, Refusal, Seq, SignInId, access::ConnectorKind, activity::Shown};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    Caller, Catalog, Channel, JsonObject, Reading, Tool,
    arguments::{normalize, parse},
    audit_trail::{logged_arguments, shorten_text},
    batch,
    reading::{AGENT_BUDGETS, DEFAULT_BUDGET},
    tool::{Handler, Outcome},
    untrusted,
};

/// Arguments with more text than this are parsed outside the writer.
const REHEARSE_FROM_BYTES: usize = 16 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WriteOptions {
    base_seq: Option<Seq>,
    idempotency_key: Option<String>,
    dry_run: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReadOptions {
    at: Option<Seq>,
    max_bytes: Option<usize>,
}

impl Catalog {
    /// Runs a tool. A connector's call is in the log before this returns, whatever its outcome.
    pub async fn call(&self, caller: &Caller, name: &str, arguments: Json) -> Outcome {
        let began = std::time::Instant::now();
        let tool = self.tool(name);
        let outcome = self.admit_and_run(caller, name, tool, arguments).await;
        let label = tool.map_or("other", |tool| tool.name);
        self.services.calls.note(label, outcome.as_ref().err().map(|refusal| refusal.code), began.elapsed());
        outcome.map(|result| untrusted::marked(result, &caller.state.site, &caller.rights)).map_err(|refusal| {
            self.count_over_budget(caller.rights.actor, &refusal);
            untrusted::marked_refusal(refusal, &caller.state.site)
        })
    }

    /// Logs a connector's read that is not a tool's.
    pub(crate) async fn record_read(
        &self,
        caller: &Caller,
        name: &'static str,
        arguments: Json,
        refusal: Option<&Refusal>,
    ) -> Result<(), Refusal> {
        let actor = caller.rights.actor;
        if actor.connector().is_some() {
            let call = caller.call_of(name, arguments.to_string());
            let ending = refusal.cloned().map_or(Ok(Vec::new()), Err);
            self.writer().record(call, ending).await.inspect_err(|refusal| self.count_over_budget(actor, refusal))?;
        }
        Ok(())
    }

    pub(crate) fn count_over_budget(&self, actor: Actor, refusal: &Refusal) {
        if refusal.code == Code::RateLimited && self.log().state().access.kind_of(actor) == Some(ConnectorKind::Mcp) {
            self.turn_away(Some(actor), "over the rate budget");
        }
    }

    /// By the newest state, since a request's body can come long after its caller was known.
    pub(crate) fn admit_now(&self, actor: Actor, sign_in: Option<SignInId>) -> Result<(), Refusal> {
        let state = self.log().state();
        admit(&state, actor, event_time(&state))?;
        state.access.check_sign_in(actor, sign_in)
    }

    async fn admit_and_run(&self, caller: &Caller, name: &str, tool: Option<&Tool>, mut arguments: Json) -> Outcome {
        let actor = caller.rights.actor;
        self.admit_now(actor, caller.sign_in_id())?;
        let own_seqs = if actor.connector().is_none() { take_own_seqs(&mut arguments)? } else { BTreeSet::new() };
        let logged = match tool {
            Some(_) => logged_arguments(self, tool, &arguments),
            None => Some(serde_json::json!({ "unknownTool": shorten_text(name) }).to_string()),
        };
        // The envelope cannot be erased, so it never holds a name that the caller made up.
        let call = caller.call(tool.map(|tool| tool.name), logged);
        let ending = match self.open_call(caller, name, arguments) {
            Ok((Tool { handler: Handler::Erase(target), .. }, arguments)) => match target(&caller.state, &arguments) {
                Ok(target) => {
                    let (dry_run, blobs) = (arguments.get("dryRun") == Some(&true.into()), self.services.blobs.clone());
                    return self.writer().erase(Erase { call, target, dry_run, blobs }).await;
                }
                Err(refusal) => Err(refusal),
            },
            Ok((Tool { handler: Handler::Job(run), .. }, arguments)) => {
                return run(self.clone(), caller.clone(), call, arguments).await;
            }
            Ok((tool @ Tool { handler: Handler::Plugin(added), .. }, arguments)) => {
                self.call_added(caller, tool.name, added, arguments).await.map(|result| (result, Vec::new()))
            }
            Ok((tool, arguments)) if tool.writes() => match self.command(caller, call.clone(), tool, arguments).await {
                Ok(command) => {
                    return self.writer().execute(Command { own_seqs, ..command }).await;
                }
                Err(refusal) => Err(refusal),
            },
            Ok((tool, arguments)) => self.query(caller, tool, arguments).await,
            Err(refusal) => Err(refusal),
        };
        let (outcome, shown) = match ending {
            Ok((result, shown)) => (Ok(result), Ok(shown)),
            Err(refusal) => (Err(refusal.clone()), Err(refusal)),
        };
        let is_logged = match caller.state.access.kind_of(actor) {
            // A plugin may read at every event. Only what it was shown matters later.
            Some(ConnectorKind::Plugin) => !shown.as_ref().is_ok_and(Vec::is_empty),
            kind => kind.is_some(),
        };
        if is_logged {
            self.writer().record(call, shown).await?;
        }
        outcome
    }

    /// Finds the tool, checks that the caller may use it, and fits the arguments to its schema.
    pub(crate) fn open_call(
        &self,
        caller: &Caller,
        name: &str,
        arguments: Json,
    ) -> Result<(&'static Tool, JsonObject), Refusal> {
        let tool = self.tool(name).ok_or_else(|| {
            let usable = Catalog::tools().iter().filter(|tool| tool.permits(&caller.rights).is_ok());
            let suggestion = daybook_domain::nearest(name, usable.map(|tool| tool.name))
                .map(|near| format!(" Did you mean `{near}`?"));
            Refusal::not_found(format!("There is no tool `{}`.{}", shorten_text(name), suggestion.unwrap_or_default()))
        })?;
        tool.permits(&caller.rights)?;
        if caller.via_plugin.is_some() {
            crate::plugins::check_call(tool)?;
        }
        if tool.changes_access() && caller.rights.actor.connector().is_none() && !caller.is_confirmed {
            return Err(Refusal::forbidden("This needs a password given in the last ten minutes.")
                .hint("Confirm your password, then try again.")
                .detail("confirmPassword", true));
        }
        Ok((tool, normalize(&tool.input_schema, arguments)?))
    }

    pub(crate) fn reading(&self, caller: &Caller, max_bytes: Option<usize>) -> Reading {
        let budget = match caller.channel {
            Channel::Agent => max_bytes.unwrap_or(DEFAULT_BUDGET).clamp(*AGENT_BUDGETS.start(), *AGENT_BUDGETS.end()),
            Channel::Program => max_bytes.unwrap_or(daybook_domain::limits::COMMAND_BYTES).max(*AGENT_BUDGETS.start()),
        };
        let (services, state, rights) = (self.services.clone(), caller.state.clone(), caller.rights);
        Reading {
            is_dry_run: false,
            plugin: caller.via_plugin.map(|via| via.plugin),
            services,
            site: state.site_for(rights.actor),
            seq: state.seq,
            state,
            rights,
            channel: caller.channel,
            sign_in: caller.sign_in_id(),
            budget,
            shown: Arc::default(),
        }
    }

    async fn query(
        &self,
        caller: &Caller,
        tool: &Tool,
        mut arguments: JsonObject,
    ) -> Result<(JsonObject, Vec<Shown>), Refusal> {
        let options: ReadOptions = take_options(&mut arguments, &["at", "maxBytes"])?;
        let mut reading = self.reading(caller, options.max_bytes);
        if let Some(seq) = options.at {
            reading = crate::past::travel(reading, seq, tool, &arguments).await?;
        }
        let shown = reading.shown.clone();
        let seq = reading.seq;
        let mut result = match &tool.handler {
            Handler::Query(read) if tool.is_heavy || options.at.is_some() => {
                off_the_fast_path(|| read(&reading, &arguments))?
            }
            Handler::Query(read) => read(&reading, &arguments)?,
            Handler::AsyncQuery(read) => read(reading, &arguments).await?,
            Handler::Command { .. } | Handler::Batch | Handler::Erase(_) | Handler::Job(_) | Handler::Plugin(_) => {
                JsonObject::new()
            }
        };
        result.entry("seq").or_insert(seq.0.into());
        // Seeing the past is not seeing what is there now.
        let is_unseen = options.at.is_some() || caller.via_plugin.is_some_and(|via| via.is_for_caller);
        let shown = if is_unseen { Vec::new() } else { std::mem::take(&mut *shown.lock()) };
        Ok((result, shown))
    }

    /// Does the slow part of a write, and yields what the writer has to decide.
    async fn command(
        &self,
        caller: &Caller,
        call: Call,
        tool: &'static Tool,
        mut arguments: JsonObject,
    ) -> Result<Command, Refusal> {
        let options: WriteOptions = take_options(&mut arguments, &["baseSeq", "idempotencyKey", "dryRun"])?;
        // These results can hold a secret, such as a new token, and a receipt would store it.
        let idempotency = options.idempotency_key.filter(|_| !tool.changes_access()).map(|key| {
            let mut request = serde_json::json!([tool.name, arguments]);
            request.sort_all_objects();
            Idempotency::new(call.actor, &key, request.to_string().as_bytes())
        });
        let is_large = arguments.values().map(text_bytes).sum::<usize>() > REHEARSE_FROM_BYTES;
        let (base_seq, dry_run) = (options.base_seq, options.dry_run.unwrap_or(false));
        let memo = Arc::new(Memo::default());
        let decide = match &tool.handler {
            Handler::Command { prepare, decide } => {
                let prepared = match prepare {
                    Some(prepare) => {
                        Some(prepare(Reading { is_dry_run: dry_run, ..self.reading(caller, None) }, &arguments).await)
                    }
                    None => None,
                };
                let (decide, sign_in) = (decide.clone(), caller.sign_in_id());
                // A failed preparation goes to the writer too, which answers a repeated call from its receipt.
                Command::new(call, move |decision| {
                    decision.state().access.check_sign_in(decision.rights().actor, sign_in)?;
                    tool.permits(&decision.rights())?;
                    decide(decision, &arguments, prepared.clone().transpose()?.as_ref())
                })
            }
            _ => batch::command(self, caller, call, &arguments, &memo, dry_run).await?,
        };
        if is_large && !tool.is_batch() || tool.is_rehearsed {
            off_the_fast_path(|| _ = (decide.decide)(&mut self.rehearsal(caller, &memo)));
        }
        Ok(Command { memo, base_seq, idempotency, dry_run, heavy: is_large || tool.is_heavy, ..decide })
    }

    /// A decision that is never committed. Running a command on it fills the memo outside the writer.
    pub(crate) fn rehearsal<'a>(&'a self, caller: &'a Caller, memo: &'a Memo) -> Decision<'a> {
        let site = self.reading(caller, None).site;
        Decision::new(&caller.state, site, caller.rights, event_time(&caller.state), self.writer().url(), memo)
    }
}

fn take_options<T: serde::de::DeserializeOwned>(arguments: &mut JsonObject, names: &[&str]) -> Result<T, Refusal> {
    parse(&names.iter().filter_map(|name| arguments.shift_remove_entry(*name)).collect())
}

fn text_bytes(value: &Json) -> usize {
    match value {
        Json::String(text) => text.len(),
        Json::Array(items) => items.iter().map(text_bytes).sum(),
        Json::Object(object) => object.values().map(text_bytes).sum(),
        _ => 0,
    }
}

/// Only a person's queue of edits needs `ownSeqs`, so it is in no schema, where every agent would pay for it.
fn take_own_seqs(arguments: &mut Json) -> Result<BTreeSet<Seq>, Refusal> {
    let given = arguments.as_object_mut().and_then(|arguments| arguments.shift_remove("ownSeqs"));
    given.map_or(Ok(BTreeSet::new()), |seqs| {
        serde_json::from_value(seqs).map_err(|_| Refusal::invalid("`ownSeqs` must be a list of seqs."))
    })
}
