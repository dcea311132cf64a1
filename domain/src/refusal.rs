//! Why a call was refused: what happened, and what to do next.

use std::{borrow::Cow, fmt, ops::Deref};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Capability, StructureError, access::TOKEN_PREFIX, activity::Shown};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidInput,
    NotFound,
    Forbidden,
    Conflict,
    TooLarge,
    RateLimited,
    Unavailable,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    pub code: Code,
    pub message: String,
    pub hint: Cow<'static, str>,
    /// More keys for the error object, such as a conflict's `who` and `when`.
    #[serde(flatten)]
    pub details: serde_json::Map<String, serde_json::Value>,
    /// The nodes whose current values the refusal shows, which counts as reading them.
    #[serde(skip)]
    pub shown: Vec<Shown>,
}

/// Serialises as the `error` object of a failed call.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Refusal(Box<Reason>);

impl Refusal {
    pub fn new(code: Code, message: impl Into<String>) -> Refusal {
        let hint = match code {
            Code::InvalidInput | Code::NotFound => "Nothing was saved. Correct the call and send it again.",
            Code::Forbidden => "Nothing was saved. Ask the site's owner for this right.",
            Code::Conflict => "Nothing was saved. Read the current state, then decide again.",
            Code::TooLarge => "Nothing was saved. Send less at a time.",
            Code::RateLimited | Code::Unavailable => "Wait a moment and try again.",
        };
        let (details, shown) = Default::default();
        Refusal(Box::new(Reason { code, message: withhold_tokens(message.into()), hint: hint.into(), details, shown }))
    }

    pub fn invalid(message: impl Into<String>) -> Refusal {
        Refusal::new(Code::InvalidInput, message)
    }

    pub fn not_found(message: impl Into<String>) -> Refusal {
        Refusal::new(Code::NotFound, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Refusal {
        Refusal::new(Code::Forbidden, message)
    }

    pub fn conflict(message: impl Into<String>) -> Refusal {
        Refusal::new(Code::Conflict, message)
    }

    pub fn too_large(message: impl Into<String>) -> Refusal {
        Refusal::new(Code::TooLarge, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Refusal {
        Refusal::new(Code::Unavailable, message)
    }

    /// `doing` completes "… needs the capability", as in "Changing CSS".
    pub fn lacks(capability: Capability, doing: impl fmt::Display) -> Refusal {
        Refusal::forbidden(format!("{doing} needs the capability `{capability}`.")).detail("capability", capability)
    }

    /// For a name that is not one of `known`. `what` is the sort of name, as in "argument".
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Refusal {
        let known: Vec<&str> = known.into_iter().collect();
        let suggestion = nearest(name, known.iter().copied()).map(|near| format!(" Did you mean `{near}`?"));
        let refusal =
            Refusal::invalid(format!("Unknown {what} `{}`.{}", excerpt(name, 60), suggestion.unwrap_or_default()));
        if known.is_empty() {
            refusal
        } else {
            refusal.hint(format!("Valid names: {}.", excerpt(&known.join(", "), 600)))
        }
    }

    pub fn hint(mut self, hint: impl Into<Cow<'static, str>>) -> Refusal {
        self.0.hint = hint.into();
        self
    }

    pub fn detail(mut self, key: &str, value: impl Serialize) -> Refusal {
        self.0.details.insert(key.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn showing(mut self, shown: Vec<Shown>) -> Refusal {
        self.0.shown = shown;
        self
    }

    /// Says where in a larger input the refusal arose.
    pub fn within(mut self, place: impl fmt::Display) -> Refusal {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }
}

impl Deref for Refusal {
    type Target = Reason;

    fn deref(&self) -> &Reason {
        &self.0
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for Refusal {}

impl From<StructureError> for Refusal {
    fn from(error: StructureError) -> Refusal {
        let missing = matches!(error, StructureError::NoNode(_) | StructureError::NoVersion(..));
        Refusal::new(
            if missing { Code::NotFound } else { Code::InvalidInput },
            format!("That cannot be done: {error}."),
        )
    }
}

/// The text with any token in it blanked. A confused agent may pass its own as an argument, and messages and logged
/// arguments repeat what was passed.
pub fn withhold_tokens(text: String) -> String {
    let Some((start, rest)) = text.split_once(TOKEN_PREFIX) else { return text };
    let is_token_character = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    let after_tokens = rest.split(TOKEN_PREFIX).map(|part| part.trim_start_matches(is_token_character));
    after_tokens.fold(start.to_owned(), |kept, part| kept + TOKEN_PREFIX + "…" + part.trim_start_matches('…'))
}

/// The known name that `name` most likely means. A far one is not offered, as an agent would take it.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = excerpt(name, 60).to_lowercase();
    let scored = known.into_iter().filter_map(|candidate| {
        let other = candidate.to_lowercase();
        let score = strsim::jaro_winkler(&name, &other);
        let is_part = name.len().min(other.len()) > 2 && (other.contains(&name) || name.contains(&other));
        (score > 0.8 || is_part || strsim::damerau_levenshtein(&name, &other) < 2).then_some((score, candidate))
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// At most `chars` characters of a text, with an ellipsis where it was cut.
pub fn excerpt(text: &str, chars: usize) -> Cow<'_, str> {
    text.char_indices().nth(chars).map_or(Cow::Borrowed(text), |(end, _)| Cow::Owned(format!("{}…", &text[..end])))
}
