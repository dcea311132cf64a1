//! A model that the agent panel may use, and where it is. Its key is kept beside the log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ProviderId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ProviderKind {
    Anthropic,
    OpenAi,
    OpenRouter,
    Ollama,
    Compatible,
}

impl ProviderKind {
    pub fn usual_url(self) -> Option<&'static str> {
        match self {
            ProviderKind::Anthropic => Some("https://api.anthropic.com/v1/"),
            ProviderKind::OpenAi => Some("https://api.openai.com/v1/"),
            ProviderKind::OpenRouter => Some("https://openrouter.ai/api/v1/"),
            ProviderKind::Ollama => Some("http://localhost:11434/"),
            ProviderKind::Compatible => None,
        }
    }

    pub fn needs_key(self) -> bool {
        !matches!(self, ProviderKind::Ollama | ProviderKind::Compatible)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Provider {
    pub id: ProviderId,
    pub kind: ProviderKind,
    /// It ends with a slash.
    pub base_url: String,
    pub model: String,
    pub has_key: bool,
    pub sees_images: bool,
    /// The model gets only the `core` tools, which suits a small context.
    pub core_tools: bool,
    /// Replies of the model in one turn.
    pub max_steps: u32,
    /// Read and written in one turn.
    pub max_turn_tokens: u32,
    pub max_reply_tokens: u32,
}

/// What a key is sealed for. It then opens for no other address, whatever happens to the database.
pub fn key_purpose(base_url: &str) -> String {
    format!("provider key for {base_url}")
}
