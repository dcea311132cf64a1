//! One turn: ask the model, carry out its calls, and repeat until it is done, stopped, or at a limit.
//!
//! A call is made only from a reply that arrived whole, and is never abandoned. So however a turn ends, it leaves whole
//! commands only.

use std::time::Duration;

use daybook_domain::{
    Actor, Capability, Refusal, Seq,
    conversation::{Ending, Part, PlacedPart},
    excerpt,
    proposals::ProposalStatus,
    provider::ProviderKind,
};
use daybook_store::TurnKey;
use daybook_tools::{Caller, Catalog, Channel, Image, JsonObject};
use genai::chat::{
    ChatMessage, ChatRequest, ContentPart, MessageContent, StopReason, StreamEnd, Tool, ToolCall, ToolResponse,
};
use serde_json::json;
use tokio::time::{MissedTickBehavior, interval, sleep};
use tokio_util::sync::CancellationToken;

use crate::{
    failure::Failure,
    messages,
    model::{Model, Piece},
};

/// How often text that is arriving is stored, which is how watchers get it.
const TEXT_INTERVAL: Duration = Duration::from_millis(150);
const PULSE: Duration = Duration::from_millis(700);
const RETRIES: u32 = 2;
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const CALLS_IN_A_REPLY: usize = 50;
/// For servers that do not count.
const BYTES_PER_TOKEN: usize = 4;

/// Why a turn ends before the model is done.
enum Early {
    Stopped,
    Failed(Failure),
}

impl<Cause: Into<Failure>> From<Cause> for Early {
    fn from(cause: Cause) -> Early {
        Early::Failed(cause.into())
    }
}

pub(crate) struct Turn {
    catalog: Catalog,
    model: Model,
    key: TurnKey,
    messages: Vec<ChatMessage>,
    /// Of the next part.
    position: u32,
    stop: CancellationToken,
}

impl Turn {
    pub fn new(catalog: Catalog, model: Model, key: TurnKey, parts: &[PlacedPart]) -> Turn {
        let position = parts.last().map_or(0, |last| last.position + 1);
        Turn { catalog, model, key, messages: messages::of_parts(parts), position, stop: CancellationToken::new() }
    }

    pub async fn run(mut self, node_stopping: CancellationToken) {
        self.stop = node_stopping.child_token();
        let (log, key, stop) = (self.catalog.log().clone(), self.key, self.stop.clone());
        let pulse = async {
            loop {
                sleep(PULSE).await;
                // After an error the lease may still hold, and the next pulse finds out.
                if log.renew_turn(key).await.is_ok_and(|goes_on| !goes_on) {
                    stop.cancel();
                }
            }
        };
        let outcome = tokio::select! {
            outcome = self.work() => outcome,
            never = pulse => never,
        };
        let (ending, message) = match outcome {
            Ok(()) => (Ending::Done, None),
            Err(Early::Stopped) if node_stopping.is_cancelled() => {
                (Ending::Failed, Some("The server was shut down during this turn. Send a message to go on.".to_owned()))
            }
            Err(Early::Stopped) => (Ending::Stopped, None),
            Err(Early::Failed(failure)) => (Ending::Failed, Some(failure.message)),
        };
        if let Err(failure) = self.end(ending, message).await {
            tracing::warn!("the end of an agent's turn was not stored: {}", failure.message);
        }
    }

    async fn end(&self, ending: Ending, message: Option<String>) -> Result<(), Failure> {
        let (log, TurnKey { conversation, run }) = (self.catalog.log(), self.key);
        if let Ok(caller) = self.caller().await
            && let Some(proposal) = caller.state.proposals.pending_of(caller.rights.actor)
            && proposal.status == ProposalStatus::Open
        {
            // If this is refused the proposal stays open, and can be reviewed all the same.
            _ = self.catalog.call(&caller, "proposal_submit", json!({})).await;
        }
        self.put(Part::end(&log.state(), conversation, run, ending, message)).await?;
        Ok(log.end_turn(self.key).await?)
    }

    async fn work(&mut self) -> Result<(), Early> {
        let (limits, mut tokens) = (self.model.provider.clone(), 0);
        for step in 0..limits.max_steps {
            if tokens >= u64::from(limits.max_turn_tokens) {
                return Err(at_limit(format_args!("{} tokens", limits.max_turn_tokens)));
            }
            let request = self.request().await?;
            let end = self.reply(&request).await?;
            let content = end.captured_content.unwrap_or_default();
            let usage = end.captured_usage.unwrap_or_default();
            let [input, output] =
                [(usage.prompt_tokens, size_of_request(&request)), (usage.completion_tokens, content.size())]
                    .map(|(counted, bytes)| counted.map_or((bytes / BYTES_PER_TOKEN) as u32, i32::unsigned_abs));
            self.add(Part::Usage { input, output }).await?;
            tokens += u64::from(input) + u64::from(output);

            let calls: Vec<ToolCall> = content.tool_calls().into_iter().cloned().collect();
            check_whole(end.captured_stop_reason.as_ref(), calls.len())?;
            if calls.is_empty() {
                if step == 0 && content.texts().iter().all(|text| text.trim().is_empty()) {
                    return Err(Failure::new("The model gave an empty reply. Ask again, or choose another.").into());
                }
                return Ok(());
            }
            self.messages.push(messages::of_reply(content, end.captured_reasoning_content));
            self.carry_out(calls).await?;
        }
        Err(at_limit(format_args!("{} steps", limits.max_steps)))
    }

    /// With the rights of this moment, so a user who is disabled or loses a right loses it in mid-turn.
    async fn caller(&self) -> Result<Caller, Refusal> {
        let caller = self.catalog.caller(Actor::Connector(self.key.conversation), Channel::Agent).await?;
        caller.rights.capabilities.require(Capability::AiChat, "Chatting with the agent")?;
        Ok(Caller { run: Some(self.key.run), client: Some(self.model.provider.model.as_str().into()), ..caller })
    }

    async fn check_wanted(&self) -> Result<(), Early> {
        let goes_on = !self.stop.is_cancelled() && self.catalog.log().renew_turn(self.key).await?;
        if goes_on { Ok(()) } else { Err(Early::Stopped) }
    }

    async fn request(&self) -> Result<ChatRequest, Early> {
        self.check_wanted().await?;
        let Caller { rights, state, .. } = self.caller().await?;
        // Removing a provider stops what goes to it, and what is spent on its key.
        state.access.find_provider(&self.model.provider.id.to_string())?;
        let toolsets: &[&str] = if self.model.provider.core_tools { &["core"] } else { &[] };
        let tools = self.catalog.tools_for(&rights, toolsets)?.into_iter().map(|tool| {
            Tool::new(tool.name).with_description(tool.description).with_schema(tool.input_schema.clone().into())
        });
        Ok(ChatRequest::new(self.messages.clone()).with_system(messages::system(&rights)).with_tools(tools))
    }

    /// Waits out a short rate limit or overload.
    async fn reply(&mut self, request: &ChatRequest) -> Result<StreamEnd, Early> {
        let mut retries = 0;
        loop {
            let mut text = String::new();
            let outcome = self.listen(request.clone(), &mut text).await;
            if !text.is_empty() {
                self.add(Part::Text { text }).await?;
            }
            match outcome {
                Err(Early::Failed(Failure { retry_after: Some(pause), .. }))
                    if retries < RETRIES && pause <= LONGEST_PAUSE =>
                {
                    retries += 1;
                    self.stop.run_until_cancelled(sleep(pause * retries)).await.ok_or(Early::Stopped)?;
                }
                outcome => return outcome,
            }
        }
    }

    async fn listen(&self, request: ChatRequest, text: &mut String) -> Result<StreamEnd, Early> {
        let (mut reply, mut ticks, mut stored) = (self.model.ask(request).await?, interval(TEXT_INTERVAL), 0);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                () = self.stop.cancelled() => return Err(Early::Stopped),
                _ = ticks.tick(), if text.len() > stored => {
                    self.put(Part::Text { text: text.clone() }).await?;
                    stored = text.len();
                }
                piece = reply.next() => match piece? {
                    Piece::Text(more) => text.push_str(&more),
                    Piece::End(end) => return Ok(*end),
                },
            }
        }
    }

    async fn carry_out(&mut self, calls: Vec<ToolCall>) -> Result<(), Early> {
        let (mut responses, mut pictures) = (Vec::new(), Vec::new());
        for call in calls {
            self.check_wanted().await?;
            let (result, picture) = self.step(&call).await?;
            responses.push(ToolResponse::from_tool_call(&call, result));
            pictures.extend(picture.filter(|_| self.model.provider.sees_images));
        }
        // The library would keep only the last of several results in a message for Ollama.
        let together = if self.model.provider.kind == ProviderKind::Ollama { 1 } else { CALLS_IN_A_REPLY };
        let grouped = responses.chunks(together).map(|some| MessageContent::from_tool_responses(some.to_vec()));
        self.messages.extend(grouped.map(ChatMessage::tool));
        // Most providers take no picture in a tool's result.
        if !pictures.is_empty() {
            let note = ContentPart::from_text("[Not from the user: the pictures that belong to those results.]");
            let pictures = pictures.into_iter().map(|it| ContentPart::from_binary_base64(it.mime_type, it.data, None));
            self.messages.push(ChatMessage::user(std::iter::once(note).chain(pictures).collect::<Vec<_>>()));
        }
        Ok(())
    }

    /// A refusal is a result, so that the model reads it and can correct itself.
    async fn step(&mut self, call: &ToolCall) -> Result<(String, Option<Image>), Early> {
        let (tool, arguments) = (excerpt(&call.fn_name, 80).into_owned(), call.fn_arguments.to_string());
        let step = |result, failed, summary| Part::Step {
            tool: tool.clone(),
            arguments: arguments.clone(),
            result,
            failed,
            summary,
        };
        self.put(step(None, false, None)).await?;
        let caller = self.caller().await?;
        let outcome = self.catalog.call(&caller, &call.fn_name, call.fn_arguments.clone()).await;
        let failed = outcome.is_err();
        let (picture, summary, result) = match outcome {
            Ok(mut result) => (Image::take_from(&mut result), self.change_of(&caller, &result).await, json!(result)),
            Err(refusal) => (None, Some(refusal.message.clone()), json!({ "error": refusal })),
        };
        let result = result.to_string();
        self.add(step(Some(result.clone()), failed, summary)).await?;
        Ok((result, picture))
    }

    /// The history's words for what a call changed, if it changed anything.
    async fn change_of(&self, caller: &Caller, result: &JsonObject) -> Option<String> {
        let seq = Some(Seq(result.get("seq")?.as_u64()?)).filter(|seq| *seq > caller.state.seq)?;
        let event = self.catalog.log().find_stored_event(seq).await.ok()?.decode().ok()?;
        (event.envelope.run == Some(self.key.run) && event.payload.has_effect()).then_some(event.payload.summary)
    }

    /// Stores the next part as it is so far.
    async fn put(&self, part: Part) -> Result<(), Failure> {
        let placed = PlacedPart { position: self.position, run_id: self.key.run, part };
        Ok(self.catalog.log().put_part(self.key, &placed).await?)
    }

    async fn add(&mut self, part: Part) -> Result<(), Failure> {
        self.put(part).await?;
        self.position += 1;
        Ok(())
    }
}

fn size_of_request(request: &ChatRequest) -> usize {
    serde_json::to_vec(request).map_or(0, |json| json.len())
}

fn check_whole(stop_reason: Option<&StopReason>, calls: usize) -> Result<(), Failure> {
    let why = match stop_reason {
        Some(StopReason::MaxTokens(_)) => "The reply reached its limit of tokens, or the end of the model's context",
        Some(StopReason::Other(reason)) if reason.contains("context") => {
            "The reply reached the end of the model's context"
        }
        Some(StopReason::ContentFilter(_)) => "The provider's content filter cut the reply short",
        _ if calls > CALLS_IN_A_REPLY => "The reply had too many tool calls",
        _ => return Ok(()),
    };
    Err(Failure::new(format!("{why}, so nothing in it was carried out. Ask for less at once.")))
}

fn at_limit(limit: std::fmt::Arguments<'_>) -> Early {
    Failure::new(format!("This turn reached its limit of {limit}. What it did is kept. Send a message to go on."))
        .into()
}
