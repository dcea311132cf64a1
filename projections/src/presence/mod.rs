//! Who has which document open and what they have selected. None of it is logged.
//!
//! Editors announce themselves in a table that every process reads. Agents announce nothing: they are present where
//! they last changed something.

mod agents;
mod questions;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use daybook_domain::{Actor, Capability, DocumentId, NodeId, Refusal, State, UserId, access::Rights};
use daybook_store::Log;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, Notify, watch};

pub use self::questions::{Answer, Asked, Drawing, Question};
use crate::history::Who;

/// A browser wakes a tab in the background about once a minute.
const EDITOR_LIFETIME: Duration = Duration::from_secs(90);
const POLL_WHILE_WATCHED: Duration = Duration::from_millis(250);
const POLL_OTHERWISE: Duration = Duration::from_secs(2);
const EDITORS_PER_PERSON: usize = 50;
const SELECTED_NODES: usize = 20;
/// Starts the keys of the rows that make up a snapshot.
const SHARED: &str = "shared/";

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Announcement {
    /// Chosen by the editor: up to 40 letters, digits and hyphens.
    pub editor_id: String,
    pub document_id: Option<DocumentId>,
    #[serde(default)]
    pub node_ids: Vec<NodeId>,
    /// How long ago its user last touched it.
    #[serde(default)]
    pub idle_ms: u32,
    #[serde(default)]
    pub closed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Editor {
    id: String,
    user: UserId,
    document: Option<DocumentId>,
    nodes: Vec<NodeId>,
    used_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
enum Row {
    Editor(Editor),
    Asked(UserId, Asked),
}

#[derive(Debug, Default, PartialEq)]
pub struct Snapshot {
    /// The most recently used first.
    editors: Vec<Editor>,
    agents: Vec<agents::Agent>,
    questions: Vec<(UserId, Asked)>,
}

/// What one reader may know of a snapshot.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Company {
    pub present: Vec<Present>,
    /// For the reader's own editors.
    pub questions: Vec<Asked>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Present {
    pub actor: Who,
    /// Absent for an agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editor_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_id: Option<DocumentId>,
    pub node_ids: Vec<NodeId>,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OpenEditor {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub document_id: Option<DocumentId>,
}

impl Snapshot {
    pub fn seen_by(&self, state: &State, reader: &Rights) -> Company {
        let who = |actor| Who::of(&state.access, actor);
        let people = self.editors.iter().map(|editor| Present {
            actor: who(Actor::User(editor.user)),
            editor_id: Some(editor.id.clone()),
            document_id: editor.document,
            node_ids: editor.nodes.clone(),
        });
        let agents = self.agents.iter().map(|agent| Present {
            actor: who(agent.actor),
            editor_id: None,
            document_id: Some(agent.document),
            node_ids: agent.nodes.clone(),
        });
        let own = self.questions.iter().filter(|(user, _)| Actor::User(*user) == reader.actor);
        Company {
            present: people.chain(agents).filter(|_| reader.capabilities.has(Capability::SiteRead)).collect(),
            questions: own.map(|(_, asked)| asked.clone()).collect(),
        }
    }

    /// Each person and document once.
    pub fn open_editors(&self, state: &State, reader: &Rights, most: usize) -> Vec<OpenEditor> {
        let mut open = Vec::new();
        for editor in self.editors.iter().filter(|_| reader.capabilities.has(Capability::SiteRead)) {
            let name = state.access.name_of(Actor::User(editor.user)).to_owned();
            let editor = OpenEditor { name, document_id: editor.document };
            if open.len() < most && !open.contains(&editor) {
                open.push(editor);
            }
        }
        open
    }
}

pub struct Presence {
    log: Arc<Log>,
    snapshot: watch::Sender<Arc<Snapshot>>,
    /// Held while the table is read, so that an older reading never replaces a newer one.
    reading: Mutex<()>,
    answered: Notify,
}

impl Presence {
    /// Follows the other processes until the result is dropped.
    pub async fn open(log: Arc<Log>) -> Arc<Presence> {
        let (snapshot, reading, answered) = Default::default();
        let presence = Arc::new(Presence { log, snapshot, reading, answered });
        _ = presence.refresh().await;
        tokio::spawn(follow(Arc::downgrade(&presence)));
        presence
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        self.snapshot.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<Arc<Snapshot>> {
        self.snapshot.subscribe()
    }

    pub async fn announce(&self, user: UserId, mut announcement: Announcement) -> Result<(), Refusal> {
        let id = announcement.editor_id;
        check_id("editorId", &id)?;
        if announcement.closed {
            self.log.take_presence(&editor_key(user, &id)).await?;
            return self.refresh().await;
        }
        let others = self.snapshot().editors.iter().filter(|open| open.user == user && open.id != id).count();
        if others >= EDITORS_PER_PERSON {
            return Err(Refusal::too_large(format!("One person can have {EDITORS_PER_PERSON} editors open.")));
        }
        announcement.node_ids.truncate(SELECTED_NODES);
        let used_at = Timestamp::now() - Duration::from_millis(announcement.idle_ms.into());
        let key = editor_key(user, &id);
        let editor = Editor { id, user, document: announcement.document_id, nodes: announcement.node_ids, used_at };
        self.share(&key, &Row::Editor(editor), EDITOR_LIFETIME).await
    }

    async fn share(&self, key: &str, row: &Row, lifetime: Duration) -> Result<(), Refusal> {
        let row = serde_json::to_string(row).map_err(|_| Refusal::unavailable("Presence could not be stored."))?;
        self.log.put_presence(key, &row, lifetime).await?;
        self.refresh().await
    }

    async fn refresh(&self) -> Result<(), Refusal> {
        let _reading = self.reading.lock().await;
        let mut next = Snapshot::default();
        for row in self.log.presence(SHARED).await?.iter().filter_map(|row| serde_json::from_str(row).ok()) {
            match row {
                Row::Editor(editor) => next.editors.push(editor),
                Row::Asked(user, asked) => next.questions.push((user, asked)),
            }
        }
        next.editors.sort_by_key(|editor| std::cmp::Reverse(editor.used_at));
        // Only an open editor shows agents.
        if !next.editors.is_empty() {
            next.agents = agents::at_work(&self.log, Timestamp::now());
        }
        self.snapshot.send_if_modified(|known| {
            let differs = **known != next;
            *known = Arc::new(next);
            differs
        });
        Ok(())
    }
}

async fn follow(presence: Weak<Presence>) {
    let mut unread = Duration::ZERO;
    loop {
        tokio::time::sleep(POLL_WHILE_WATCHED).await;
        let Some(presence) = presence.upgrade() else { return };
        unread += POLL_WHILE_WATCHED;
        if presence.snapshot.receiver_count() > 0 || unread >= POLL_OTHERWISE {
            unread = Duration::ZERO;
            _ = presence.refresh().await;
        }
    }
}

/// The key holds the user, so no one can speak for another's editor.
fn editor_key(user: UserId, id: &str) -> String {
    format!("{SHARED}editor/{user}/{id}")
}

fn check_id(name: &str, id: &str) -> Result<(), Refusal> {
    let fits = (1..=40).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if fits { Ok(()) } else { Err(Refusal::invalid(format!("`{name}` must be 1 to 40 letters, digits and hyphens."))) }
}
