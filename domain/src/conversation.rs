//! What is said and done in the agent panel. It is private to its user, so it is kept beside the log, never in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, ConnectorId, ProposalId, Refusal, RunId, State};

/// A turn is a prompt, then texts, steps and counts, then an end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Part {
    Prompt {
        text: String,
        /// What the user had open and selected, as the model is told.
        context: String,
        model: String,
    },
    Text {
        text: String,
    },
    /// One call of a tool.
    Step {
        tool: String,
        /// JSON text, like `result`.
        arguments: String,
        /// Absent while the call runs.
        result: Option<String>,
        failed: bool,
        /// What it changed, or why it failed.
        summary: Option<String>,
    },
    /// The tokens of one reply.
    Usage {
        input: u32,
        output: u32,
    },
    End {
        ending: Ending,
        message: Option<String>,
        /// Whether the turn changed a draft.
        changed: bool,
        proposal_id: Option<ProposalId>,
    },
    /// All that is left of a turn that repeated something erased.
    Erased,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    Done,
    Stopped,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlacedPart {
    /// Rises through the conversation, from 0.
    pub position: u32,
    /// The turn.
    pub run_id: RunId,
    pub part: Part,
}

impl Part {
    /// The end of the conversation's newest turn, with what that turn left in the log.
    pub fn end(state: &State, conversation: ConnectorId, run: RunId, ending: Ending, message: Option<String>) -> Part {
        let actor = Actor::Connector(conversation);
        let run = state.activity.current_run(actor, Some(run), state.at);
        let proposal = state.proposals.pending_of(actor);
        let proposal = proposal.filter(|proposal| run.is_some_and(|run| proposal.last_edit.seq > run.base));
        let changed = run.is_some_and(|run| run.first_change.is_some());
        Part::End { ending, message, changed, proposal_id: proposal.map(|proposal| proposal.id) }
    }

    /// Everything in it that a person, a model or the site worded.
    pub fn texts(&self) -> Vec<&String> {
        match self {
            Part::Prompt { text, context, .. } => vec![text, context],
            Part::Text { text } => vec![text],
            Part::Step { tool, arguments, result, summary, .. } => {
                [tool, arguments].into_iter().chain(result).chain(summary).collect()
            }
            Part::End { message, .. } => Vec::from_iter(message),
            Part::Usage { .. } | Part::Erased => Vec::new(),
        }
    }
}

impl PlacedPart {
    /// The end that is missing after this, the last part of a conversation in which no turn runs.
    pub fn missing_end(&self, state: &State, conversation: ConnectorId) -> Option<PlacedPart> {
        const WHY: &str = "This turn was cut off, because its server stopped or history was erased meanwhile. \
            What it had done is kept. Send a message to go on.";
        (!matches!(self.part, Part::End { .. } | Part::Erased)).then(|| PlacedPart {
            position: self.position + 1,
            run_id: self.run_id,
            part: Part::end(state, conversation, self.run_id, Ending::Failed, Some(WHY.to_owned())),
        })
    }
}

/// The same for someone else's conversation as for none.
pub fn not_found() -> Refusal {
    Refusal::not_found("You have no such conversation.").hint("It may have been deleted. Start a new one.")
}
