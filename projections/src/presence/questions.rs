//! Asking a person's open editor something and waiting for its answer, on whichever process either is connected to.
//!
//! To ask something new, add a [`Question`] here and its handler in the admin's `presence` module.

use std::{collections::BTreeMap, time::Duration};

use daybook_domain::{DocumentId, NodeId, Refusal, UserId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value as Json};
use tokio::time::{Instant, timeout};

use super::{Presence, Row, SHARED, check_id, editor_key};

const PATIENCE: Duration = Duration::from_secs(5);
const PATIENCE_WITH_DRAWING: Duration = Duration::from_secs(15);
/// For an answer that another process takes.
const POLL: Duration = Duration::from_millis(50);
/// An editor whose browser crashed is listed for a while yet, so the next newest gets a turn.
const EDITORS_TRIED: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "ask", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    Selection,
    Open { document_id: DocumentId, node_id: Option<NodeId> },
    Snapshot(Drawing),
}

/// A rendered page, and how to photograph it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drawing {
    pub html: String,
    /// The CSS behind each `<link>`, by its `href`.
    pub stylesheets: BTreeMap<String, String>,
    pub width: u32,
    pub height: u32,
    pub node_id: Option<NodeId>,
    /// How many pixels earlier snapshots have shown.
    pub skip: u32,
    pub max_image_chars: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Asked {
    pub id: String,
    pub editor_id: String,
    pub question: Question,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub question_id: String,
    #[serde(default)]
    pub answer: Map<String, Json>,
}

impl Presence {
    /// The answer of the editor that `user` touched last, or `None` if none is open. Those with a canvas go first.
    pub async fn ask<T: DeserializeOwned>(&self, user: UserId, question: Question) -> Result<Option<T>, Refusal> {
        self.refresh().await?;
        let snapshot = self.snapshot();
        let patience = if matches!(question, Question::Snapshot(_)) { PATIENCE_WITH_DRAWING } else { PATIENCE };
        let mut editors: Vec<_> = snapshot.editors.iter().filter(|editor| editor.user == user).collect();
        editors.sort_by_key(|editor| editor.document.is_none());
        for editor in editors.into_iter().take(EDITORS_TRIED) {
            let id = ulid::Ulid::generate().to_string();
            let asked = Asked { id: id.clone(), editor_id: editor.id.clone(), question: question.clone() };
            self.share(&question_key(user, &id), &Row::Asked(user, asked), patience).await?;
            if let Some(answer) = self.wait_for(&answer_key(user, &id), patience).await? {
                return serde_json::from_str(&answer).map(Some).map_err(|_| {
                    Refusal::unavailable("The editor's answer could not be read.").hint("Ask its user to reload it.")
                });
            }
            self.log.take_presence(&editor_key(user, &editor.id)).await?;
        }
        Ok(None)
    }

    pub async fn answer(&self, user: UserId, Answer { question_id, answer }: Answer) -> Result<(), Refusal> {
        check_id("questionId", &question_id)?;
        if self.log.take_presence(&question_key(user, &question_id)).await?.is_none() {
            return Err(Refusal::not_found("No such question is waiting for you."));
        }
        self.log.put_presence(&answer_key(user, &question_id), &Json::Object(answer).to_string(), PATIENCE).await?;
        self.answered.notify_waiters();
        self.refresh().await
    }

    async fn wait_for(&self, key: &str, patience: Duration) -> Result<Option<String>, Refusal> {
        let deadline = Instant::now() + patience;
        while Instant::now() < deadline {
            _ = timeout(POLL, self.answered.notified()).await;
            if !self.log.presence(key).await?.is_empty() {
                return Ok(self.log.take_presence(key).await?);
            }
        }
        Ok(None)
    }
}

fn question_key(user: UserId, id: &str) -> String {
    format!("{SHARED}question/{user}/{id}")
}

fn answer_key(user: UserId, id: &str) -> String {
    format!("answer/{user}/{id}")
}
