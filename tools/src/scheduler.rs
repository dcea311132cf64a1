//! The clock behind scheduled publishing. Every serving process may run it: the writer decides what is still due.

use std::time::Duration;

use daybook_commands::{
    scheduling,
    writer::{Call, Command, event_time},
};
use daybook_domain::Actor;

use crate::{Catalog, JsonObject};

/// The schedule is looked at no more often than this, however busy the site is.
const QUIET: Duration = Duration::from_millis(100);
/// A timer does not notice a change of the clock, or a machine that slept.
const LONGEST_SLEEP: Duration = Duration::from_secs(10);

impl Catalog {
    /// Publishes what is scheduled as it falls due, starting with what is overdue. It runs until it is dropped.
    pub async fn publish_on_schedule(self) {
        let mut effects = self.log().watch_effects();
        loop {
            effects.mark_unchanged();
            let wait = {
                let state = self.log().state();
                let next = state.site.scheduled().map(|(_, at)| at.duration_since(event_time(&state))).min();
                next.map_or(LONGEST_SLEEP, |wait| wait.try_into().unwrap_or_default())
            };
            if !wait.is_zero() {
                let changed = async {
                    tokio::time::sleep(QUIET).await;
                    effects.changed().await
                };
                _ = tokio::time::timeout(wait.min(LONGEST_SLEEP), changed).await;
                continue;
            }
            let fire = Command::new(Call::by(Actor::System), |decision| {
                scheduling::fire(decision).map(|()| JsonObject::new())
            });
            // A schedule that cannot go live is recorded as missed, so only trouble with the log ends up here.
            if let Err(refusal) = self.writer().execute(Command { heavy: true, ..fire }).await {
                tracing::error!(%refusal, "a scheduled publication has to wait");
                tokio::time::sleep(LONGEST_SLEEP).await;
            }
        }
    }
}
