//! How many calls this process has answered, and how long they took.

use std::{borrow::Cow, time::Duration};

use daybook_domain::Code;
use prometheus_client::{
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::{Registry, Unit},
};

const SECONDS: [f64; 7] = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0];

type Label = (&'static str, Cow<'static, str>);

pub struct CallMetrics {
    answered: Family<[Label; 2], Counter>,
    durations: Family<[Label; 1], Histogram>,
}

impl Default for CallMetrics {
    fn default() -> CallMetrics {
        CallMetrics { answered: Family::default(), durations: Family::new_with_constructor(|| Histogram::new(SECONDS)) }
    }
}

impl CallMetrics {
    /// `tool` is a name from the catalog, never a caller's own text, which would make series without end.
    pub(crate) fn note(&self, tool: &'static str, error: Option<Code>, took: Duration) {
        let (outcome, seconds) = (error.map_or("ok".into(), |code| Cow::from(code.to_string())), took.as_secs_f64());
        tracing::debug!(tool, %outcome, seconds, "answered a call");
        self.answered.get_or_create(&[("tool", tool.into()), ("outcome", outcome)]).inc();
        self.durations.get_or_create(&[("tool", tool.into())]).observe(seconds);
    }

    pub fn register(&self, registry: &mut Registry) {
        registry.register("tool_calls", "Calls of tools, by outcome", self.answered.clone());
        registry.register_with_unit(
            "tool_call",
            "Time from the gate to the answer",
            Unit::Seconds,
            self.durations.clone(),
        );
    }
}
