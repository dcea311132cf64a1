//! How a tool is declared. A query's handler cannot return operations and a command's can do nothing else, so
//! whether a tool writes follows from how it was declared.

use std::{any::Any, sync::Arc};

use daybook_commands::{Decision, writer::Call};
use daybook_domain::{Actor, Capability, Refusal, State, access::Rights, erasure::Target};
use futures_util::{FutureExt, future::BoxFuture};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value as Json, json};

use crate::{Caller, Catalog, JsonObject, Reading, arguments::parse, plugins::Added, schema};

pub(crate) type Outcome = Result<JsonObject, Refusal>;
/// What a command's slow first half hands to its second.
pub(crate) type Prepared = Arc<dyn Any + Send + Sync>;
type Slow<T> = Box<dyn Fn(Reading, &JsonObject) -> BoxFuture<'static, Result<T, Refusal>> + Send + Sync>;
type Read = Box<dyn Fn(&Reading, &JsonObject) -> Outcome + Send + Sync>;
pub(crate) type Decide = Arc<dyn Fn(&mut Decision<'_>, &JsonObject, Option<&Prepared>) -> Outcome + Send + Sync>;

pub(crate) enum Handler {
    Query(Read),
    AsyncQuery(Slow<JsonObject>),
    Command {
        prepare: Option<Slow<Prepared>>,
        decide: Decide,
    },
    Batch,
    /// A write that takes several commands, and so sends them and logs its call itself.
    Job(fn(Catalog, Caller, Call, JsonObject) -> BoxFuture<'static, Outcome>),
    /// Runs a plugin's code, whose own calls each pass the gate.
    Plugin(Added),
    /// The one write that is not made of operations.
    Erase(fn(&State, &JsonObject) -> Result<Target, Refusal>),
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// The group that `/mcp?toolsets=` knows it by.
    pub toolset: &'static str,
    /// Also in the `core` set, which is enough to build and publish a site.
    pub is_core: bool,
    /// The caller needs one of these. The check then decides, operation by operation, what a command may change.
    pub capabilities: &'static [Capability],
    /// It only adds: it overwrites and removes nothing.
    pub is_additive: bool,
    /// It reaches other hosts.
    pub is_open_world: bool,
    /// Never open to a connector, and it needs a password given in the last ten minutes if it writes.
    pub is_for_people: bool,
    /// It is for people, but changes no one's access, so it needs no password.
    is_for_editing: bool,
    /// A person needs a password given in the last ten minutes, and its result may hold a secret.
    is_sensitive: bool,
    pub input_schema: JsonObject,
    pub output_schema: fn() -> JsonObject,
    pub(crate) is_heavy: bool,
    pub(crate) is_rehearsed: bool,
    pub(crate) reads_one_document: bool,
    pub(crate) handler: Handler,
    secret_arguments: &'static [&'static str],
}

/// The parts of a declaration that every tool has: its name, the capabilities of which a caller needs one, and a
/// description that says when to use it.
pub(crate) type Header = (&'static str, &'static [Capability], &'static str);

pub(crate) trait Input: DeserializeOwned + JsonSchema + Send + 'static {}
impl<T: DeserializeOwned + JsonSchema + Send + 'static> Input for T {}

pub(crate) trait Output: Serialize + JsonSchema + 'static {}
impl<T: Serialize + JsonSchema + 'static> Output for T {}

impl Tool {
    /// A read that is a function of the site alone, so it also works at an older seq and inside a batch.
    pub(crate) fn query<I: Input, O: Output>(header: Header, read: fn(&Reading, I) -> Result<O, Refusal>) -> Tool {
        let handler = Handler::Query(Box::new(move |reading, arguments| to_object(read(reading, parse(arguments)?)?)));
        Tool::new::<I, O>(header, handler)
    }

    /// A read that waits for the database or another service.
    pub(crate) fn async_query<I: Input, O: Output, F>(header: Header, read: fn(Reading, I) -> F) -> Tool
    where
        F: Future<Output = Result<O, Refusal>> + Send + 'static,
    {
        let handler = Handler::AsyncQuery(Box::new(move |reading, arguments| {
            let input = parse(arguments);
            async move { to_object(read(reading, input?).await?) }.boxed()
        }));
        Tool::new::<I, O>(header, handler)
    }

    pub(crate) fn command<I: Input, O: Output>(
        header: Header,
        decide: fn(&mut Decision<'_>, I) -> Result<O, Refusal>,
    ) -> Tool {
        let decide: Decide = Arc::new(move |decision, arguments, _| to_object(decide(decision, parse(arguments)?)?));
        Tool::new::<I, O>(header, Handler::Command { prepare: None, decide })
    }

    /// A command that first needs I/O or long work. `prepare` runs once, outside the writer, and changes nothing.
    pub(crate) fn prepared_command<I: Input, P: Send + Sync + 'static, O: Output, F>(
        header: Header,
        prepare: fn(Reading, I) -> F,
        decide: fn(&mut Decision<'_>, &P) -> Result<O, Refusal>,
    ) -> Tool
    where
        F: Future<Output = Result<P, Refusal>> + Send + 'static,
    {
        let prepare: Slow<Prepared> = Box::new(move |reading, arguments| {
            let input = parse(arguments);
            async move { Ok(Arc::new(prepare(reading, input?).await?) as Prepared) }.boxed()
        });
        let decide: Decide = Arc::new(move |decision, _, prepared| {
            let prepared = prepared.and_then(|prepared| prepared.downcast_ref());
            to_object(decide(decision, prepared.ok_or_else(|| Refusal::unavailable("The call was not prepared."))?)?)
        });
        Tool::new::<I, O>(header, Handler::Command { prepare: Some(prepare), decide })
    }

    pub(crate) fn new<I: Input, O: Output>((name, capabilities, description): Header, handler: Handler) -> Tool {
        // The server's instructions explain these once, to keep the list short.
        let shared = match handler {
            Handler::Query(_) => json!({ "at": { "type": "integer" }, "maxBytes": { "type": "integer" } }),
            Handler::AsyncQuery(_) => json!({ "maxBytes": { "type": "integer" } }),
            Handler::Plugin(Added { writes: false, .. }) => json!({}),
            Handler::Command { .. } | Handler::Batch | Handler::Erase(_) | Handler::Job(_) | Handler::Plugin(_) => {
                json!({
                    "baseSeq": { "type": "integer" }, "idempotencyKey": { "type": "string" }, "dryRun": { "type": "boolean" }
                })
            }
        };
        let mut input_schema = schema::of_input::<I>();
        if let (Some(Json::Object(properties)), Json::Object(shared)) = (input_schema.get_mut("properties"), shared) {
            properties.extend(shared);
        }
        Tool {
            name,
            description,
            toolset: "",
            is_core: false,
            capabilities,
            is_additive: false,
            is_open_world: false,
            is_for_people: false,
            is_for_editing: false,
            is_sensitive: false,
            input_schema,
            output_schema: schema::of_output::<O>,
            is_heavy: false,
            is_rehearsed: false,
            reads_one_document: false,
            handler,
            secret_arguments: &[],
        }
    }

    pub(crate) fn in_toolset(self, toolset: &'static str) -> Tool {
        Tool { toolset, ..self }
    }

    pub(crate) fn core(self) -> Tool {
        Tool { is_core: true, ..self }
    }

    pub(crate) fn additive(self) -> Tool {
        Tool { is_additive: true, ..self }
    }

    pub(crate) fn open_world(self) -> Tool {
        Tool { is_open_world: true, ..self }
    }

    pub(crate) fn for_people(self) -> Tool {
        Tool { is_for_people: true, ..self }
    }

    pub(crate) fn for_editing(self) -> Tool {
        Tool { is_for_editing: true, ..self.for_people() }
    }

    pub(crate) fn sensitive(self) -> Tool {
        Tool { is_sensitive: true, ..self }
    }

    /// It changes who may do what. Such a call stands alone, and no receipt keeps its result.
    pub fn changes_access(&self) -> bool {
        self.is_sensitive || self.is_for_people && self.writes() && !self.is_for_editing
    }

    /// Its work can be long even when its arguments are short.
    pub(crate) fn heavy(self) -> Tool {
        Tool { is_heavy: true, ..self }
    }

    /// Its first run on a site searches every document, which then remembers the answer. So it runs outside the writer first.
    pub(crate) fn rehearsed(self) -> Tool {
        Tool { is_rehearsed: true, ..self.heavy() }
    }

    /// It reads only the document that `documentId` or `nodeId` names and those that it refers to, so a read at an
    /// older seq need not bring back the rest of the site.
    pub(crate) fn of_one_document(self) -> Tool {
        Tool { reads_one_document: true, ..self }
    }

    /// These arguments are never logged, even when the call is refused.
    pub(crate) fn secret(self, secret_arguments: &'static [&'static str]) -> Tool {
        Tool { secret_arguments, ..self }
    }

    pub fn writes(&self) -> bool {
        !matches!(
            self.handler,
            Handler::Query(_) | Handler::AsyncQuery(_) | Handler::Plugin(Added { writes: false, .. })
        )
    }

    /// Why these rights cannot call the tool, if they cannot. Such a tool is also hidden from the caller's list.
    pub fn permits(&self, rights: &Rights) -> Result<(), Refusal> {
        if let Actor::Connector(_) = rights.actor {
            if self.is_for_people {
                return Err(Refusal::forbidden(format!("`{}` is never open to a connector.", self.name))
                    .hint("A person can do this in the admin or with the command line."));
            }
            if self.writes() {
                rights.capabilities.require(Capability::AiToolsWrite, "Any write by a connector")?;
            }
        }
        if let Handler::Plugin(added) = &self.handler {
            added
                .needs
                .iter()
                .try_for_each(|needed| rights.capabilities.require(needed, format_args!("`{}`", self.name)))?;
        }
        match self.capabilities {
            [first, ..] if !self.capabilities.iter().any(|capability| rights.capabilities.has(*capability)) => {
                Err(Refusal::lacks(*first, format_args!("`{}`", self.name)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn is_batch(&self) -> bool {
        matches!(self.handler, Handler::Batch)
    }

    pub(crate) fn logs_argument(&self, name: &str) -> bool {
        self.input_schema.get("properties").is_some_and(|known| known.get(name).is_some())
            && !self.secret_arguments.contains(&name)
    }
}

pub(crate) fn to_object(output: impl Serialize) -> Outcome {
    match serde_json::to_value(output) {
        Ok(Json::Object(object)) => Ok(object),
        _ => Err(Refusal::unavailable("The tool's result is not a JSON object.")),
    }
}
