//! What the two processes say to each other: one JSON value a line, strictly in turns.
//!
//! The host sends a [`Load`] and then one [`Job`] at a time. The child answers each with any number of requests, each
//! of which gets `{result}` or `{error}`, and then with its end.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, value::RawValue};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Load {
    pub code: String,
    pub cpu_seconds: u8,
    pub settings: BTreeMap<String, String>,
}

/// What a loaded module has handlers for.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Exports {
    pub on_event: bool,
    pub on_schedule: bool,
    pub tools: Vec<String>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Job<'a> {
    Event(&'a RawValue),
    Schedule { name: &'a str, due: jiff::Timestamp },
    Tool { name: &'a str, arguments: &'a Json },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum FromChild {
    Request(Request),
    /// The one message that gets no answer.
    Line {
        level: Level,
        message: String,
    },
    Done(Json),
    Threw(Thrown),
    OutOfMemory,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Request {
    Call { tool: String, arguments: Json },
    Fetch(crate::fetch::Fetch),
    Storage(crate::storage::Access),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Level {
    Info,
    Warn,
    Error,
    #[serde(skip_deserializing)]
    Fatal,
}

#[derive(Deserialize)]
pub(crate) struct Thrown {
    pub message: String,
    /// Where in `main.js`.
    #[serde(default)]
    pub stack: String,
    /// Set if it is a refusal of Daybook's, or made to look like one.
    pub code: Option<String>,
    pub hint: Option<String>,
}
