//! A user's conversations in the agent panel.

use daybook_domain::{
    ConnectorId, Refusal, State, UserId,
    conversation::{Part, PlacedPart, not_found},
    excerpt,
};
use daybook_store::{Conversation, Log};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const TITLE_CHARS: usize = 80;
/// Of a step's arguments, and of its result.
const SHOWN_CHARS: usize = 2_000;

#[derive(Serialize, JsonSchema)]
pub struct Conversations {
    pub conversations: Vec<ListedConversation>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListedConversation {
    pub id: ConnectorId,
    pub title: String,
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
    pub running: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadConversation {
    pub conversation_id: String,
    /// The first position to give. Only the last part of a running turn still changes.
    pub from: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Transcript {
    pub running: bool,
    /// Whether its last turn was to propose.
    pub propose: bool,
    pub parts: Vec<PlacedPart>,
}

pub async fn list(log: &Log, user: UserId) -> Result<Conversations, Refusal> {
    let listed = log.conversations(user, None).await?.into_iter().filter_map(|conversation| {
        let title = match conversation.first? {
            Part::Prompt { text, .. } => excerpt(text.lines().next().unwrap_or_default(), TITLE_CHARS).into_owned(),
            _ => "[erased]".to_owned(),
        };
        let Conversation { id, updated: updated_at, is_running: running, .. } = conversation;
        Some(ListedConversation { id, title, updated_at, running })
    });
    Ok(Conversations { conversations: listed.collect() })
}

/// The conversation that a caller named, if it is their own.
pub async fn find(log: &Log, user: UserId, id: &str) -> Result<Conversation, Refusal> {
    log.conversations(user, Some(id.parse().map_err(|_| not_found())?)).await?.pop().ok_or_else(not_found)
}

pub async fn read(log: &Log, state: &State, user: UserId, input: ReadConversation) -> Result<Transcript, Refusal> {
    let Conversation { id, is_running, .. } = find(log, user, &input.conversation_id).await?;
    let mut parts = log.conversation_parts(id, input.from.unwrap_or(0)).await?;
    // A turn may have begun between the two reads.
    let missing_end = parts.last().filter(|_| !is_running).and_then(|last| last.missing_end(state, id));
    let running = is_running || missing_end.is_some() && find(log, user, &input.conversation_id).await?.is_running;
    parts.extend(missing_end.filter(|_| !running));
    for placed in &mut parts {
        if let Part::Step { arguments, result, .. } = &mut placed.part {
            std::iter::once(arguments).chain(result).for_each(|text| *text = excerpt(text, SHOWN_CHARS).into_owned());
        }
    }
    Ok(Transcript { running, propose: state.access.connector(id).is_some_and(|grant| grant.propose), parts })
}
