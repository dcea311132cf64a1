//! What each actor has been doing: its current run, and what its reads have shown it.

use imbl::OrdMap;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Code, ConnectorId, Document, DocumentId, IdRange, IdRanges, NodeId, Refusal, RunId, Seq,
    access::Connector,
    event::{CallPart, Event},
};

pub const RUN_IDLE_LIMIT: SignedDuration = SignedDuration::from_mins(30);
const RATE_WINDOW: SignedDuration = SignedDuration::from_mins(1);

/// The nodes of one draft that a read showed whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shown {
    pub document: DocumentId,
    /// The event that had last changed the draft when it was read.
    pub seq: Seq,
    pub nodes: Vec<IdRange>,
}

impl Shown {
    pub fn nodes(document: &Document, ids: Vec<NodeId>) -> Shown {
        // A range may span ids that the document does not have, which keeps the list short.
        let nodes = IdRange::covering(ids, |last, next| document.id_after(last) == Some(next));
        Shown { document: document.id(), seq: document.changed().seq, nodes }
    }

    pub fn whole(document: &Document) -> Shown {
        let ends = document.nodes.get_min().zip(document.nodes.get_max());
        let nodes = Vec::from_iter(ends.map(|(first, last)| IdRange(first.0, last.0)));
        Shown { document: document.id(), seq: document.changed().seq, nodes }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    /// The log's position before the run's first event.
    pub base: Seq,
    pub last_active: Timestamp,
    /// The run's first event that changed a document.
    pub first_change: Option<Seq>,
}

/// The calls of one connector in the minute since the first of them. Counting from the log makes a budget hold
/// across restarts and nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Window {
    opened: Timestamp,
    calls: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    runs: OrdMap<Actor, Run>,
    /// The newest run that each actor chose itself.
    own_runs: OrdMap<Actor, Run>,
    windows: OrdMap<ConnectorId, Window>,
    sightings: OrdMap<(Actor, DocumentId), IdRanges<Seq>>,
}

impl Activity {
    pub(crate) fn apply(&mut self, event: &Event) {
        let (envelope, actor) = (&event.envelope, event.envelope.actor());
        if let Some(id) = envelope.run {
            let started = Run { id, base: envelope.seq.previous(), last_active: envelope.at, first_change: None };
            let runs = if envelope.own_run { &mut self.own_runs } else { &mut self.runs };
            let run = *runs.get(&actor).filter(|run| run.id == id).unwrap_or(&started);
            let first_change = run.first_change.or((!event.payload.operations.is_empty()).then_some(envelope.seq));
            runs.insert(actor, Run { last_active: envelope.at, first_change, ..run });
        }
        if let Actor::Connector(id) = actor
            && !envelope.part.is_some_and(CallPart::is_sequel)
        {
            let open = self.open_window(id, envelope.at).unwrap_or(Window { opened: envelope.at, calls: 0 });
            self.windows.insert(id, Window { calls: open.calls.saturating_add(1), ..open });
        }
        for shown in &event.payload.shown {
            let sightings = self.sightings.entry((actor, shown.document)).or_default();
            shown.nodes.iter().for_each(|range| sightings.set(*range, shown.seq));
        }
    }

    /// For a connector that will never call again.
    pub(crate) fn forget(&mut self, id: ConnectorId) {
        let actor = Actor::Connector(id);
        let read = self.sightings.range((actor, DocumentId::default())..).map(|(key, _)| *key);
        for key in read.take_while(|(reader, _)| *reader == actor).collect::<Vec<_>>() {
            self.sightings.remove(&key);
        }
        self.runs.remove(&actor);
        self.own_runs.remove(&actor);
        self.windows.remove(&id);
    }

    fn open_window(&self, id: ConnectorId, now: Timestamp) -> Option<Window> {
        self.windows.get(&id).filter(|window| now.duration_since(window.opened) < RATE_WINDOW).copied()
    }

    /// Refuses a call that would take the connector past its rate.
    pub fn check_rate(&self, connector: &Connector, now: Timestamp) -> Result<(), Refusal> {
        let spent =
            self.open_window(connector.id, now).filter(|window| connector.rate > 0 && window.calls >= connector.rate);
        spent.map_or(Ok(()), |window| {
            let seconds =
                (RATE_WINDOW - now.duration_since(window.opened)).as_secs().min(RATE_WINDOW.as_secs() - 1) + 1;
            Err(Refusal::new(Code::RateLimited, format!("This token is limited to {} calls a minute.", connector.rate))
                .hint(format!(
                    "Nothing was done. Try again in {seconds} seconds; `batch` does many things in one call."
                ))
                .detail("retryAfter", seconds))
        })
    }

    pub fn last_active(&self, actor: Actor) -> Option<Timestamp> {
        [&self.runs, &self.own_runs].into_iter().filter_map(|runs| Some(runs.get(&actor)?.last_active)).max()
    }

    /// The run that a call at `now` continues, if any.
    pub fn current_run(&self, actor: Actor, chosen: Option<RunId>, now: Timestamp) -> Option<Run> {
        match chosen {
            Some(id) => self.own_runs.get(&actor).filter(|run| run.id == id).copied(),
            None => self.runs.get(&actor).filter(|run| now.duration_since(run.last_active) < RUN_IDLE_LIMIT).copied(),
        }
    }

    /// For each node of the document, the state in which the actor last saw it whole.
    pub fn sightings(&self, actor: Actor, document: DocumentId) -> Option<&IdRanges<Seq>> {
        self.sightings.get(&(actor, document))
    }
}
