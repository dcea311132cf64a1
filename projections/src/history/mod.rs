//! What happened: lists of changes, differences between points, and who last changed what.
//!
//! A caller learns of a change only if it may read every document that the change touched.

pub mod audit;
pub mod blame;
pub mod changes;
pub mod comparison;
pub mod counts;
pub mod deleted;
pub mod events;
pub mod landmarks;
pub mod proposals;

use daybook_domain::{
    Actor, Capability, DocumentId, Refusal, Seq, State,
    access::{Access, Connector, ConnectorKind, Rights},
    check::may_read,
    event::Event,
};
use daybook_store::{EventFilter, Log, StoreError};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::budget::json_bytes;

/// What a result needs besides its rows.
const FRAME_BYTES: usize = 200;
const DEFAULT_ROWS: usize = 50;
const MAX_ROWS: usize = 1_000;
/// One call looks at no more events than this, however few of them match. Its `next` goes on from there.
const SCANNED_EVENTS: usize = 100_000;

/// Who is asking, about which log, and how much they can take.
#[derive(Clone, Copy)]
pub struct Inquiry<'a> {
    pub log: &'a Log,
    pub state: &'a State,
    pub rights: Rights,
    pub budget: usize,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Who {
    /// user, connector, visitor or system.
    pub kind: &'static str,
    pub id: Option<String>,
    pub name: String,
}

impl Who {
    pub fn of(access: &Access, actor: Actor) -> Who {
        let (kind, id) = match actor {
            Actor::System => ("system", None),
            Actor::Visitor => ("visitor", None),
            Actor::User(id) => ("user", Some(id.to_string())),
            Actor::Connector(id) => ("connector", Some(id.to_string())),
        };
        let name = match actor.connector().and_then(|id| access.connector(id)) {
            // Not in its label, where a new name or an erasure would not reach it.
            Some(Connector { kind: ConnectorKind::Conversation, owner, .. }) => {
                format!("{}'s agent", access.name_of(Actor::User(*owner)))
            }
            _ => access.name_of(actor).to_owned(),
        };
        Who { kind, id, name }
    }
}

/// Rows that stop at a budget. The first always fits, so a list always makes progress.
struct Rows<T> {
    rows: Vec<T>,
    room: usize,
    limit: usize,
}

impl<T: Serialize> Rows<T> {
    fn new(budget: usize, limit: usize) -> Rows<T> {
        Rows { rows: Vec::new(), room: budget.saturating_sub(FRAME_BYTES), limit }
    }

    fn try_push(&mut self, row: T) -> bool {
        let bytes = json_bytes(&row) + 1;
        let fits = self.rows.is_empty() || bytes <= self.room && self.rows.len() < self.limit;
        if fits {
            self.room = self.room.saturating_sub(bytes);
            self.rows.push(row);
        }
        fits
    }
}

fn read_cursor<T: std::str::FromStr>(cursor: Option<&str>) -> Result<Option<T>, Refusal> {
    cursor
        .map(|cursor| cursor.parse().map_err(|_| Refusal::invalid("`cursor` is not the `next` of this list.")))
        .transpose()
}

impl Inquiry<'_> {
    /// One page of a row for each event that `row` accepts, newest first, and the cursor of the next page.
    async fn page<T: Serialize>(
        &self,
        mut filter: EventFilter,
        (cursor, limit): (Option<&str>, Option<usize>),
        row: impl Fn(&Event) -> Option<T>,
    ) -> Result<(Vec<T>, Option<String>), Refusal> {
        filter.newest_first = true;
        filter.until = [filter.until, read_cursor(cursor)?.map(Seq), Some(self.state.seq)].into_iter().flatten().min();
        let mut rows = Rows::new(self.budget, limit.unwrap_or(DEFAULT_ROWS).min(MAX_ROWS));
        let mut readable = FxHashMap::default();
        let mut events = self.log.events(filter);
        for scanned in 0.. {
            let Some(stored) = events.next_stored().await? else { break };
            let is_full = match events.accepted(&stored)? {
                _ if scanned == SCANNED_EVENTS => true,
                Some(event) if self.may_learn_of(&event, &mut readable).await? => {
                    row(&event).is_some_and(|row| !rows.try_push(row))
                }
                _ => false,
            };
            if is_full {
                return Ok((rows.rows, Some(stored.seq.to_string())));
            }
        }
        Ok((rows.rows, None))
    }

    async fn may_learn_of(&self, event: &Event, known: &mut FxHashMap<DocumentId, bool>) -> Result<bool, StoreError> {
        if self.rights.capabilities.has(Capability::AuditRead) {
            return Ok(true);
        }
        for id in &event.envelope.documents {
            let is_readable = match known.get(id) {
                Some(is_readable) => *is_readable,
                None => self.may_read_near(*id, event.envelope.seq).await?,
            };
            known.insert(*id, is_readable);
            if !is_readable {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Goes by the document as it is, or if it is gone, as it was on either side of an event that changed it.
    async fn may_read_near(&self, id: DocumentId, event: Seq) -> Result<bool, StoreError> {
        let mut versions = self.state.site.versions(id).cloned();
        for seq in [event.previous(), event] {
            if versions.is_none() {
                versions = self.log.document_at(id, seq).await?;
            }
        }
        Ok(versions
            .as_ref()
            .and_then(|versions| versions.any())
            .is_some_and(|document| may_read(self.rights.capabilities, document)))
    }
}
