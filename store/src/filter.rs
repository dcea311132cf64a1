//! Which events to read, and the index that finds them.

use daybook_domain::{
    Actor, Change, ConnectorId, DocumentId, Moment, RunId, Seq, State, Text, UserId, Version,
    event::{Envelope, Event, Outcome},
};
use jiff::Timestamp;

/// What the index finds events by. Keys can collide, so readers check each event that they get.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Key {
    /// Events that have an effect.
    Effect,
    /// Events that make a point worth going back to: a snapshot, a publication, or a run's first change.
    Landmark,
    /// Events that drop a draft.
    Deletion,
    Failed,
    Denied,
    /// Events outside the `ai.mcp_connector` stream. Marking these spares each connector's call a row.
    NotAboutConnectors,
    Document(DocumentId),
    Connector(ConnectorId),
    /// What a person did themselves.
    User(UserId),
    Run(RunId),
}

impl Key {
    /// `state` is the state right after the event.
    pub fn all_of(event: &Event, state: &State) -> impl Iterator<Item = Key> {
        let envelope = &event.envelope;
        let user = if let Actor::User(id) = envelope.actor() { Some(Key::User(id)) } else { None };
        let effect = event.payload.has_effect().then_some(Key::Effect);
        let run = state.activity.current_run(envelope.actor(), envelope.chosen_run(), envelope.at);
        let is_landmark = !event.payload.snapshots.is_empty()
            || state.last_publication == envelope.seq
            || run.is_some_and(|run| run.first_change == Some(envelope.seq));
        let drop = Change::Drop { version: Version::Draft };
        let single = [
            effect,
            event.payload.operations.iter().any(|operation| operation.change == drop).then_some(Key::Deletion),
            is_landmark.then_some(Key::Landmark),
            Key::of_refusal(envelope.outcome),
            (!envelope.kind.is_about_connectors()).then_some(Key::NotAboutConnectors),
            user,
            envelope.connector.map(Key::Connector),
            envelope.run.map(Key::Run),
        ];
        single.into_iter().flatten().chain(envelope.documents.iter().copied().map(Key::Document))
    }

    fn of_refusal(outcome: Outcome) -> Option<Key> {
        match outcome {
            Outcome::Ok => None,
            Outcome::Failed => Some(Key::Failed),
            Outcome::Denied => Some(Key::Denied),
        }
    }

    /// The last eight bytes of a ULID are random.
    pub fn number(self) -> i64 {
        let bytes = match self {
            Key::Effect => return 0,
            Key::Landmark => return 1,
            Key::Failed => return 2,
            Key::Denied => return 3,
            Key::NotAboutConnectors => return 4,
            Key::Deletion => return 5,
            Key::Document(id) => *id.as_bytes(),
            Key::Connector(id) => *id.as_bytes(),
            Key::User(id) => *id.as_bytes(),
            Key::Run(id) => *id.as_bytes(),
        };
        u128::from_be_bytes(bytes) as i64
    }
}

/// Which events to read. The default is the whole log, oldest first.
#[derive(Clone, Debug, Default)]
pub struct EventFilter {
    /// Only later events.
    pub after: Seq,
    /// Only this event and earlier ones.
    pub until: Option<Seq>,
    pub since: Option<Timestamp>,
    /// Only earlier times.
    pub before: Option<Timestamp>,
    pub document: Option<DocumentId>,
    pub run: Option<RunId>,
    /// Events by or about this connector.
    pub connector: Option<ConnectorId>,
    pub actor: Option<Actor>,
    pub tool: Option<Text>,
    pub outcome: Option<Outcome>,
    pub only_effects: bool,
    /// Only snapshots, publications and the first change of each run.
    pub only_landmarks: bool,
    /// Only events that drop a draft.
    pub only_deletions: bool,
    /// Only the `ai.mcp_connector` stream.
    pub only_connectors: bool,
    pub newest_first: bool,
}

impl EventFilter {
    /// Leaves out what came before a time, or a seq and what came before it.
    pub fn start_at(&mut self, moment: Option<Moment>) {
        match moment {
            Some(Moment::Seq(seq)) => self.after = self.after.max(seq),
            Some(Moment::Time(time)) => self.since = Some(time),
            None => {}
        }
    }

    /// Leaves out what came after a seq, or a time and what came after it.
    pub fn end_at(&mut self, moment: Option<Moment>) {
        match moment {
            Some(Moment::Seq(seq)) => self.until = Some(self.until.map_or(seq, |until| until.min(seq))),
            Some(Moment::Time(time)) => self.before = Some(time),
            None => {}
        }
    }

    pub(crate) fn key(&self) -> Option<Key> {
        if self.only_landmarks {
            return Some(Key::Landmark);
        }
        if self.only_deletions {
            return Some(Key::Deletion);
        }
        let actor = match self.actor {
            Some(Actor::User(id)) => Some(Key::User(id)),
            Some(Actor::Connector(id)) => Some(Key::Connector(id)),
            _ => None,
        };
        let narrow = self.document.map(Key::Document).or(self.run.map(Key::Run)).or(self.connector.map(Key::Connector));
        narrow.or(actor).or(self.outcome.and_then(Key::of_refusal)).or(self.only_effects.then_some(Key::Effect))
    }

    /// The tool, where its index is likely to narrow the events more than their key does.
    pub(crate) fn leading_tool(&self) -> Option<&str> {
        let is_broad = matches!(self.key(), None | Some(Key::Effect | Key::Connector(_) | Key::User(_)));
        self.tool.as_deref().filter(|_| is_broad)
    }

    pub(crate) fn accepts(&self, envelope: &Envelope) -> bool {
        self.document.is_none_or(|id| envelope.documents.contains(&id))
            && self.run.is_none_or(|id| envelope.run == Some(id))
            && self.connector.is_none_or(|id| envelope.connector == Some(id))
            && self.actor.is_none_or(|actor| envelope.actor() == actor)
            && self.tool.as_ref().is_none_or(|tool| envelope.tool.as_ref() == Some(tool))
            && self.outcome.is_none_or(|outcome| envelope.outcome == outcome)
            && (!self.only_connectors || envelope.kind.is_about_connectors())
    }
}
