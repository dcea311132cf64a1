//! The agent panel: a model that calls the catalog's tools for a user, on the server.
//!
//! Each conversation is an actor and each turn a run, so the gate, history and revert treat it like any connector.
//! This crate holds no rule about a site, and nothing in its memory that another node would need.

mod alt_text;
mod failure;
mod messages;
mod model;
mod turn;

use daybook_domain::{
    Actor, Capability, ConnectorId, Refusal, RunId, UserId,
    conversation::{Part, PlacedPart},
    provider::Provider,
};
use daybook_store::TurnKey;
use daybook_tools::{Caller, Catalog, conversations::Connection};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use ulid::Ulid;

pub use alt_text::{AltText, SuggestAltText};
use messages::Showing;
use model::{Model, Server};
use turn::Turn;

const PROMPT_BYTES: usize = 64 << 10;
const CONVERSATION_PARTS: u32 = 2_000;
const TURNS_AT_ONCE: usize = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StartTurn {
    /// Without it, a new conversation.
    conversation_id: Option<String>,
    text: String,
    provider_id: Option<String>,
    #[serde(default)]
    propose: bool,
    #[serde(default)]
    showing: Showing,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnStarted {
    conversation_id: ConnectorId,
    run_id: RunId,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NamedConversation {
    conversation_id: String,
}

#[derive(Serialize)]
pub struct Models {
    models: Vec<String>,
}

pub struct Agent {
    catalog: Catalog,
    /// Cancelled when this node is to stop.
    stopping: CancellationToken,
    /// Each running turn holds a receiver.
    running: watch::Sender<()>,
}

impl Agent {
    pub fn new(catalog: Catalog, stopping: CancellationToken) -> Agent {
        Agent { catalog, stopping, running: watch::Sender::new(()) }
    }

    /// Waits until this node's turns have ended, which they do soon after it is told to stop.
    pub async fn finish(&self) {
        self.running.closed().await;
    }

    /// The person behind a caller, if they hold this capability.
    pub fn admit(caller: &Caller, capability: Capability) -> Result<UserId, Refusal> {
        let Actor::User(user) = caller.rights.actor else {
            return Err(Refusal::forbidden("The agent panel is never open to a connector."));
        };
        caller.rights.capabilities.require(capability, "This part of the agent panel")?;
        Ok(user)
    }

    /// Answers once the prompt is stored. The turn goes on without its caller.
    pub async fn start_turn(&self, caller: &Caller, input: StartTurn) -> Result<TurnStarted, Refusal> {
        let (user, log, text) = (Agent::admit(caller, Capability::AiChat)?, self.catalog.log(), input.text.trim());
        if text.is_empty() {
            return Err(Refusal::invalid("Write a message first."));
        }
        if text.len() > PROMPT_BYTES {
            return Err(Refusal::too_large(format!("A message may be {} KiB at most.", PROMPT_BYTES >> 10)));
        }
        let context = input.showing.describe(&caller.state.site)?;
        let model = Model::open(&self.catalog, choose(caller, input.provider_id.as_deref(), |_| true)?).await?;
        let conversation = match &input.conversation_id {
            Some(id) => self.catalog.own_conversation(user, id).await?,
            None => Ulid::generate().into(),
        };
        let key = TurnKey { conversation, run: Ulid::generate().into() };
        if !log.begin_turn(key, user).await? {
            return Err(Refusal::conflict("The agent is still at work in this conversation. Wait for it, or stop it."));
        }
        let prompt = Part::Prompt { text: text.to_owned(), context, model: model.provider.model.clone() };
        let parts = match self.prepare((caller, user), key, prompt, input.propose).await {
            Ok(parts) => parts,
            Err(refusal) => {
                match input.conversation_id {
                    Some(_) => log.end_turn(key).await?,
                    None => log.delete_conversation(conversation).await?,
                }
                return Err(refusal);
            }
        };
        let turn = Turn::new(self.catalog.clone(), model, key, &parts);
        let (stopping, running) = (self.stopping.clone(), self.running.subscribe());
        tokio::spawn(async move {
            turn.run(stopping).await;
            drop(running);
        });
        Ok(TurnStarted { conversation_id: conversation, run_id: key.run })
    }

    /// Gives the conversation its rights and its new prompt, and yields all of it.
    async fn prepare(
        &self,
        (caller, user): (&Caller, UserId),
        key: TurnKey,
        prompt: Part,
        propose: bool,
    ) -> Result<Vec<PlacedPart>, Refusal> {
        let log = self.catalog.log();
        // Counted with this one begun, so that turns which start together see each other.
        if log.conversations(user, None).await?.iter().filter(|other| other.is_running).count() > TURNS_AT_ONCE {
            let message = format!("You have {TURNS_AT_ONCE} turns running. Wait for one to end, or stop it.");
            return Err(Refusal::new(daybook_domain::Code::RateLimited, message));
        }
        let mut parts = log.conversation_parts(key.conversation, 0).await?;
        if let Some(end) = parts.last().and_then(|last| last.missing_end(&caller.state, key.conversation)) {
            log.put_part(key, parts.push_mut(end)).await?;
        }
        let position = parts.last().map_or(0, |last| last.position + 1);
        if position >= CONVERSATION_PARTS {
            return Err(Refusal::too_large("This conversation is as long as one may be. Start a new one."));
        }
        self.catalog.grant_conversation(user, key.conversation, propose).await?;
        log.put_part(key, parts.push_mut(PlacedPart { position, run_id: key.run, part: prompt })).await?;
        Ok(parts)
    }

    /// The turn ends within a second, on whichever node it runs. A call that is under way is finished first.
    pub async fn stop(&self, caller: &Caller, input: NamedConversation) -> Result<NamedConversation, Refusal> {
        self.catalog.log().stop_turn(self.own(caller, &input).await?).await?;
        Ok(input)
    }

    /// What the conversation did to the site stays, and so does its place in the history.
    pub async fn delete(&self, caller: &Caller, input: NamedConversation) -> Result<NamedConversation, Refusal> {
        let id = self.own(caller, &input).await?;
        self.catalog.end_connector(caller.rights.actor, id, "it was deleted".to_owned()).await?;
        self.catalog.log().delete_conversation(id).await?;
        Ok(input)
    }

    /// Asks a provider for its models, which also tries its address and its key.
    pub async fn models(&self, caller: &Caller, connection: Connection) -> Result<Models, Refusal> {
        Agent::admit(caller, Capability::AiProvidersManage)?;
        let stored = connection.provider_id.as_deref().map(|id| caller.state.access.find_provider(id)).transpose()?;
        let (base_url, key) = (connection.base_url()?, connection.key(stored)?);
        let server = Server::open(&self.catalog, (connection.kind, &base_url), key, None).await?;
        Ok(Models { models: server.models().await? })
    }

    async fn own(&self, caller: &Caller, input: &NamedConversation) -> Result<ConnectorId, Refusal> {
        self.catalog.own_conversation(Agent::admit(caller, Capability::AiChat)?, &input.conversation_id).await
    }
}

/// The provider that the caller named, or else the oldest that suits.
fn choose<'a>(caller: &'a Caller, id: Option<&str>, suits: fn(&&Provider) -> bool) -> Result<&'a Provider, Refusal> {
    let access = &caller.state.access;
    let chosen = id.map(|id| access.find_provider(id)).transpose()?;
    chosen.or_else(|| access.providers().find(suits)).ok_or_else(|| {
        Refusal::not_found("No model is set up for this.").hint("An admin can add one under AI → Providers.")
    })
}
