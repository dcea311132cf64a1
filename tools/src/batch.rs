//! `batch`: many calls as one event, all or nothing.

use std::sync::Arc;

use daybook_commands::{
    Decision, Memo,
    writer::{Call, Command, off_the_fast_path},
};
use daybook_domain::{Refusal, limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{
    Caller, Catalog, JsonObject, Reading, Tool,
    arguments::parse,
    tool::{Handler, Outcome, Prepared},
};

const WHOLE_CALL_OPTIONS: [&str; 5] = ["baseSeq", "idempotencyKey", "dryRun", "at", "maxBytes"];

#[derive(Deserialize, JsonSchema)]
struct Batch {
    calls: Vec<BatchedCall>,
}

#[derive(Deserialize, JsonSchema)]
struct BatchedCall {
    tool: String,
    arguments: Option<JsonObject>,
}

#[derive(Serialize, JsonSchema)]
struct Results {
    results: Vec<JsonObject>,
}

pub(crate) fn tool() -> Tool {
    let description = "Runs up to 1,000 calls in order as one change: all are saved or none. Use it whenever you have \
        several edits. An argument such as \"$0.rootNodeId\" or \"$2.nodeIds.0\" is that value of an earlier result.";
    Tool::new::<Batch, Results>(("batch", &[], description), Handler::Batch).core().heavy()
}

/// Rehearses the calls on a fork, which runs each slow part once and in order, and yields them as one command.
pub(crate) async fn command(
    catalog: &Catalog,
    caller: &Caller,
    call: Call,
    arguments: &JsonObject,
    memo: &Arc<Memo>,
    is_dry_run: bool,
) -> Result<Command, Refusal> {
    let Batch { calls } = parse(arguments)?;
    if calls.len() > limits::BATCH_CALLS {
        return Err(Refusal::too_large(format!(
            "A batch is limited to {} calls; this has {}.",
            limits::BATCH_CALLS,
            calls.len()
        )));
    }
    let mut prepared = Vec::new();
    let mut rehearsal = catalog.rehearsal(caller, memo);
    let mut progress = Progress::new(catalog, caller);
    for batched in &calls {
        let step = progress.open(batched);
        prepared.push(match &step {
            Ok((Tool { handler: Handler::Command { prepare: Some(prepare), .. }, .. }, arguments)) => {
                Some(prepare(Reading { is_dry_run, ..progress.reading(&rehearsal) }, arguments).await)
            }
            _ => None,
        });
        // The writer meets the same failure, and can first answer a repeated call from its receipt.
        if off_the_fast_path(|| progress.run(&mut rehearsal, step, prepared.last().and_then(Option::as_ref))).is_err() {
            break;
        }
    }
    let (catalog, caller) = (catalog.clone(), caller.clone());
    Ok(Command::new(call, move |decision| {
        let caller = Caller { rights: decision.rights(), ..caller.clone() };
        let mut progress = Progress::new(&catalog, &caller);
        for (index, batched) in calls.iter().enumerate() {
            let outcome = progress.run(decision, progress.open(batched), prepared.get(index).and_then(Option::as_ref));
            outcome.map_err(|refusal| refusal.within(format_args!("calls[{index}]")).detail("call", index))?;
        }
        Ok(JsonObject::from_iter([("results".to_owned(), progress.results.into())]))
    }))
}

struct Progress<'a> {
    catalog: &'a Catalog,
    caller: &'a Caller,
    results: Vec<Json>,
    /// The reads of one batch share one budget.
    read_budget: usize,
}

type Step = Result<(&'static Tool, JsonObject), Refusal>;

impl<'a> Progress<'a> {
    fn new(catalog: &'a Catalog, caller: &'a Caller) -> Self {
        Progress { catalog, caller, results: Vec::new(), read_budget: catalog.reading(caller, Some(usize::MAX)).budget }
    }

    fn reading(&self, decision: &Decision<'_>) -> Reading {
        Reading { site: decision.site().clone(), ..self.catalog.reading(self.caller, None) }
    }

    fn open(&self, batched: &BatchedCall) -> Step {
        let mut arguments = Json::Object(batched.arguments.clone().unwrap_or_default());
        self.substitute(&mut arguments)?;
        let (tool, arguments) = self.catalog.open_call(self.caller, &batched.tool, arguments)?;
        let is_shared =
            |name: &&str| (tool.writes() != matches!(*name, "at" | "maxBytes")) && arguments.contains_key(*name);
        match WHOLE_CALL_OPTIONS.into_iter().find(is_shared) {
            Some(name) => Err(Refusal::invalid(format!("`{name}` cannot be given to one call of a batch."))),
            None => Ok((tool, arguments)),
        }
    }

    fn run(
        &mut self,
        decision: &mut Decision<'_>,
        step: Step,
        prepared: Option<&Result<Prepared, Refusal>>,
    ) -> Result<(), Refusal> {
        let (tool, arguments) = step?;
        let result: Outcome = match &tool.handler {
            Handler::Command { decide, .. } if !tool.changes_access() => {
                decide(decision, &arguments, prepared.cloned().transpose()?.as_ref())
            }
            Handler::Query(read) => {
                let reading = self.reading(decision);
                let result = read(&reading, &arguments)?;
                decision.show(std::mem::take(&mut *reading.shown.lock()));
                let bytes = serde_json::to_vec(&result).map_or(0, |json| json.len());
                self.read_budget = self.read_budget.checked_sub(bytes).ok_or_else(|| {
                    Refusal::too_large("The reads in this batch return more than one result may hold.")
                        .hint("Nothing was saved. Make the reads as calls of their own.")
                })?;
                Ok(result)
            }
            _ => Err(Refusal::invalid(format!("`{}` cannot be part of a batch.", tool.name))),
        };
        self.results.push(result?.into());
        Ok(())
    }

    /// Replaces each string that is wholly a reference, such as `$0.nodeIds.1` or `$0.nodeIds[1]`. A price such as
    /// `$4.50` is not one.
    fn substitute(&self, value: &mut Json) -> Result<(), Refusal> {
        match value {
            Json::Array(items) => items.iter_mut().try_for_each(|item| self.substitute(item)),
            Json::Object(object) => object.values_mut().try_for_each(|item| self.substitute(item)),
            Json::String(text) => {
                let Some((index, path)) = reference(text) else { return Ok(()) };
                let pointer = format!("/{}", path.replace(['.', '['], "/").replace(']', ""));
                let found = self.results.get(index).and_then(|result| result.pointer(&pointer)).ok_or_else(|| {
                    let keys = self
                        .results
                        .get(index)
                        .and_then(Json::as_object)
                        .map(|result| Vec::from_iter(result.keys().cloned()));
                    Refusal::invalid(format!("`{text}` names no value of an earlier result.")).hint(match keys {
                        Some(keys) => format!("Result {index} has: {}.", keys.join(", ")),
                        None => "Calls count from 0, and a call can use only the results before it.".to_owned(),
                    })
                })?;
                *value = found.clone();
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn reference(text: &str) -> Option<(usize, &str)> {
    let (index, path) = text.strip_prefix('$')?.split_once('.')?;
    let is_path = path.starts_with(|c: char| c.is_ascii_alphabetic())
        && path.len() < 100
        && path.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'[' | b']' | b'_'));
    index.parse().ok().filter(|_| is_path).map(|index| (index, path))
}
