//! Gives each enabled plugin its events in order, and its schedules as they fall due, one job at a time.
//!
//! A job that throws is tried again and then passed over. One that keeps hanging or crashing gets its plugin
//! disabled, and waits there for the next version.

use std::{sync::Arc, time::Duration};

use daybook_domain::{
    Actor, Refusal, Seq, State,
    plugin::{MAX_HOPS, Plugin},
};
use daybook_tools::{Catalog, Follower, Following, Frame};
use jiff::Timestamp;
use tokio::time::{Instant, sleep, sleep_until};

use crate::{
    host::{self, Host, Terms},
    journal::Journal,
    process::{Failure, Process},
    protocol::{Job, Level},
};

/// Before the second try of a job, the third, and so on.
const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(4)];
const BREAKS_BEFORE_STOP: usize = 3;
const PATIENCE: Duration = Duration::from_secs(300);
/// How often lines are saved, schedules are looked at, and a changed plugin's idle process is ended.
const TICK: Duration = Duration::from_millis(500);

/// Runs until it is dropped. Of all the servers of a site, one runs the plugins.
pub async fn run_all(catalog: Catalog) {
    catalog.follow(wanted, follow).await;
}

fn wanted(state: &State) -> Vec<Following> {
    let has_work = |plugin: &&Plugin| plugin.follows_events || !plugin.manifest.schedules.is_empty();
    let ready = state.access.plugins().filter(has_work).filter(|plugin| plugin.missing_setting().is_none());
    let following = ready.map(|plugin| Following {
        name: format!("plugin:{}", plugin.id),
        reader: Actor::Connector(plugin.id),
        since: plugin.since,
    });
    following.filter(|following| state.access.rights(following.reader, state.at).is_ok()).collect()
}

async fn follow(mut follower: Follower) -> Result<(), Refusal> {
    let mut worker = Worker::new(&follower.catalog, follower.following.reader)?;
    let mut tick = Instant::now();
    loop {
        let frame = tokio::select! {
            biased;
            frame = follower.next(), if worker.plugin.follows_events => Some(frame?),
            () = sleep_until(tick) => None,
        };
        if let Some(frame) = frame {
            worker.deliver(&frame).await?;
            if std::mem::take(&mut worker.has_outside_effects) {
                follower.save().await?;
            }
        }
        if tick <= Instant::now() {
            follower.still_leads().await;
            worker.keep_current()?;
            if let Some(now) = worker.run_what_is_due(follower.note().parse().unwrap_or_default()).await? {
                follower.save_note(now.to_string()).await?;
            }
            worker.save_lines().await;
            tick = Instant::now() + TICK;
        }
    }
}

struct Worker {
    catalog: Catalog,
    plugin: Arc<Plugin>,
    last_erasure: Seq,
    /// Started by the first job, and kept for the next.
    process: Option<Process>,
    journal: Journal,
    has_outside_effects: bool,
}

impl Worker {
    fn new(catalog: &Catalog, actor: Actor) -> Result<Worker, Refusal> {
        let (journal, state) = (Journal::new(catalog.log()), catalog.log().state());
        let plugin = actor.connector().and_then(|id| state.access.plugin(id));
        let plugin = plugin.cloned().ok_or_else(|| Refusal::not_found("The plugin was removed."))?;
        let (catalog, last_erasure) = (catalog.clone(), state.last_erasure);
        Ok(Worker { catalog, plugin, last_erasure, process: None, journal, has_outside_effects: false })
    }

    /// Refuses once the plugin was changed, or its memory and its frame may hold something erased.
    fn check_still_current(&self) -> Result<(), Refusal> {
        let state = self.catalog.log().state();
        let revision = state.access.plugin(self.plugin.id).map(|plugin| plugin.revision);
        let is_current = (revision, state.last_erasure) == (Some(self.plugin.revision), self.last_erasure);
        if is_current { Ok(()) } else { Err(Refusal::unavailable("The plugin has to start afresh.")) }
    }

    fn keep_current(&mut self) -> Result<(), Refusal> {
        if self.check_still_current().is_err() {
            *self = Worker::new(&self.catalog, Actor::Connector(self.plugin.id))?;
        }
        Ok(())
    }

    async fn deliver(&mut self, frame: &Frame) -> Result<(), Refusal> {
        let (seq, hops) = (frame.seq, frame.hops);
        if frame.actor == Actor::Connector(self.plugin.id) {
            return Ok(());
        }
        if hops >= MAX_HOPS {
            let warning = format!("Event {seq} was left out: plugins have answered each other {hops} times in a row.");
            self.journal.write(Level::Warn, &warning);
            return Ok(());
        }
        let event = serde_json::from_slice(frame.json()).map_err(|error| Refusal::unavailable(error.to_string()))?;
        let terms = Terms { key: Some(format!("event/{seq}")), seen_until: seq, hops: hops + 1, ..Default::default() };
        self.see_through(Job::Event(event), terms, &format!("Event {seq}")).await
    }

    /// Runs each schedule once that fell due after `done`, and yields the time up to which all have now run.
    async fn run_what_is_due(&mut self, done: Timestamp) -> Result<Option<Timestamp>, Refusal> {
        let (plugin, now) = (self.plugin.clone(), Timestamp::now());
        let enabled_at = self.catalog.log().state().access.connector(plugin.id).map(|grant| grant.created_at);
        let mut has_run = false;
        for schedule in &plugin.manifest.schedules {
            let (name, due) = (schedule.name.as_str(), schedule.last_due(now));
            if due > done.max(enabled_at.unwrap_or(now)) {
                let (key, seen_until) = (Some(format!("schedule/{name}/{due}")), self.catalog.log().state().seq);
                let terms = Terms { key, seen_until, hops: 1, ..Default::default() };
                self.see_through(Job::Schedule { name, due }, terms, &format!("The schedule {name}")).await?;
                has_run = true;
            }
        }
        Ok(has_run.then_some(now))
    }

    /// An error leaves the job to be done by the next worker.
    async fn see_through(&mut self, job: Job<'_>, terms: Terms<'_>, title: &str) -> Result<(), Refusal> {
        let (mut pauses, mut breaks) = (PAUSES.into_iter(), 0);
        self.keep_current()?;
        loop {
            let Err(failure) = self.attempt(job, terms.clone()).await else { return Ok(()) };
            self.check_still_current()?;
            if let Failure::Interrupted(refusal) = failure {
                // Being disabled is no error.
                if self.catalog.log().state().access.revoked_at(self.plugin.id).is_none() {
                    self.report(Level::Error, format!("{title} has to wait: {}", refusal.message)).await;
                }
                return Err(refusal);
            }
            if let Failure::Broke(how) = &failure {
                breaks += 1;
                if breaks == BREAKS_BEFORE_STOP {
                    self.report(Level::Fatal, format!("{title} failed again, so the plugin was stopped: {failure}"))
                        .await;
                    return Err(self.stop(how).await);
                }
            }
            let Some(pause) = pauses.next() else {
                self.report(Level::Error, format!("{title} failed again, and was passed over: {failure}")).await;
                return Ok(());
            };
            self.report(Level::Error, format!("{title} failed, and will be tried again: {failure}")).await;
            sleep(pause).await;
            self.check_still_current()?;
        }
    }

    async fn attempt(&mut self, job: Job<'_>, terms: Terms<'_>) -> Result<(), Failure> {
        let has_handler = match job {
            Job::Schedule { name, .. } => self.plugin.manifest.schedules.iter().any(|known| known.name == name),
            _ => self.plugin.follows_events,
        };
        if !has_handler {
            return Ok(());
        }
        let mut process = match self.process.take() {
            Some(process) => process,
            None => {
                let load = host::load(&self.catalog, &self.plugin, &mut self.journal).await?;
                Process::start(&load, &mut self.journal).await?.0
            }
        };
        let mut host = Host::new(&self.catalog, &self.plugin, terms);
        let outcome = process.run(job, &mut host, &mut self.journal, PATIENCE).await;
        self.has_outside_effects |= host.has_outside_effects;
        if matches!(outcome, Ok(_) | Err(Failure::Threw(_))) {
            self.process = Some(process);
        }
        outcome.map(drop)
    }

    async fn report(&mut self, level: Level, message: String) {
        self.journal.write(level, &message);
        self.save_lines().await;
    }

    async fn save_lines(&mut self) {
        self.journal.save(self.catalog.log(), self.plugin.id).await;
    }

    /// Disables this version of the plugin, and yields why its work ends.
    async fn stop(&self, how: &str) -> Refusal {
        let why = format!("it {how}");
        tracing::error!(plugin = ?self.plugin.manifest.name, why, "a plugin was stopped");
        let stopped = self.catalog.stop_plugin(self.plugin.clone(), why).await;
        stopped.err().unwrap_or_else(|| Refusal::forbidden("The plugin was stopped."))
    }
}
