//! Runs an import: reads the source, cleans its files aside, checks all of it, and only then stores and commits.

mod tool;
mod upload;

use std::sync::Arc;

use daybook_commands::{
    import::{Destination, Import, Options, Overwrite, Part, Rehearsed, Report, Source, Tally, Wanted},
    writer::{Call, Command, event_time, off_the_fast_path},
};
use daybook_domain::{Code, Refusal, RunId, Seq, event::CallPart};
use daybook_store::EventFilter;
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

pub(crate) use tool::tool;
pub use upload::{IMPORT_UPLOADS, ImportTicket};

use crate::{Caller, Catalog, Intake, JsonObject, audit_trail::shorten_text, starter};

const TOOL: &str = "site_import";

#[derive(Clone, Debug)]
pub struct ImportJob {
    pub source: Source,
    pub options: Options,
    /// Take the source's version even where the site's has been edited, up to this event.
    pub overwrite_until: Option<Seq>,
    pub dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImportStage {
    Reading,
    Files,
    Checking,
    Saving,
}

/// Gets the stage, how much of it is done, and how much there is.
pub type Progress<'a> = dyn Fn(ImportStage, usize, usize) + Send + Sync + 'a;

impl Catalog {
    /// However many events it takes, it spends one call of a connector's budget, and leaves at least one event of it.
    pub async fn import(&self, caller: &Caller, job: ImportJob, progress: &Progress<'_>) -> Result<Report, Refusal> {
        let arguments = json!({
            "filename": shorten_text(job.source.name()),
            "collection": job.options.collection.as_deref().map(shorten_text),
            "publish": job.options.publish,
            "overwrite": job.overwrite_until.is_some(),
            "dryRun": job.dry_run,
        });
        let call = caller.call_of(TOOL, arguments.to_string());
        // Each import holds its whole source in memory.
        let _turn = self.services.importing.lock().await;
        let dry_run = job.dry_run;
        let (import, rehearsed) = match self.check_import(caller, job, progress).await {
            Ok(checked) => checked,
            Err(refusal) => return self.end_unsaved(call, Err(refusal)).await,
        };
        let Rehearsed { settled: mut tally, parts } = rehearsed;
        if dry_run || parts.is_empty() {
            parts.into_iter().for_each(|(_, expected)| tally.add(expected));
            return self.end_unsaved(call, Ok(tally.into_report(import.format, dry_run, None))).await;
        }
        let run = self.unfinished_run(caller, &import).await?.unwrap_or_else(|| ulid::Ulid::generate().into());
        let (import, count) = (Arc::new(import), parts.len());
        for (index, (part, _)) in parts.into_iter().enumerate() {
            progress(ImportStage::Saving, index, count);
            let part_of_call = Some(CallPart { number: index + 1, of: count });
            let call = Call { run: Some(run), part: part_of_call, ..call.clone() };
            let done = self.commit_part(caller, call, &import, &part).await;
            tally.add(
                done.map_err(|refusal| if index == 0 { refusal } else { broken_off(refusal, run, index, count) })?,
            );
        }
        Ok(tally.into_report(import.format, false, Some(run)))
    }

    /// Logs a connector's call that commits nothing.
    async fn end_unsaved<T>(&self, call: Call, outcome: Result<T, Refusal>) -> Result<T, Refusal> {
        if call.actor.connector().is_some() {
            self.writer().record(call, outcome.as_ref().map(|_| Vec::new()).map_err(Refusal::clone)).await?;
        }
        outcome
    }

    /// Unless it is a dry run, the files are in the media store when this succeeds.
    async fn check_import(
        &self,
        caller: &Caller,
        job: ImportJob,
        progress: &Progress<'_>,
    ) -> Result<(Import, Rehearsed), Refusal> {
        progress(ImportStage::Reading, 0, 0);
        let state = self.writer().fresh_state().await?;
        let now = event_time(&state);
        let rights = state.access.rights(caller.rights.actor, now)?;
        may_import(&rights)?;
        let into = Destination { state: &state, rights, now, url: self.writer().url() };
        let overwrite = Overwrite { starter: starter::event_of(self.log()).await?, edits_until: job.overwrite_until };
        let mut import = off_the_fast_path(|| Import::read(job.source, job.options, overwrite, into))?;
        let (aside, _folder) = self.services.intake.throwaway()?;
        self.clean_files(&mut import, into, &aside, progress).await?;
        let rehearsed =
            off_the_fast_path(|| import.rehearse(into, &|done, all| progress(ImportStage::Checking, done, all)))?;
        if !job.dry_run {
            let files: Vec<_> = import.new_files().map(|stored| stored.file.clone()).collect();
            for file in &files {
                self.services.intake.keep(&aside, file).await?;
            }
        }
        Ok((import, rehearsed))
    }

    async fn clean_files(
        &self,
        import: &mut Import,
        into: Destination<'_>,
        aside: &Intake,
        progress: &Progress<'_>,
    ) -> Result<(), Refusal> {
        let (site, count) = (into.site(), import.file_count());
        for index in 0..count {
            progress(ImportStage::Files, index, count);
            let outcome = match off_the_fast_path(|| import.want_file(index, &site))? {
                Some(Wanted::Bytes(bytes)) => aside.take_bytes(bytes.into()).await,
                Some(Wanted::Url(url)) => aside.take_url(&self.services.outbound, &url).await,
                None => continue,
            };
            match outcome {
                // That is no fault of the file.
                Err(refusal) if refusal.code == Code::Unavailable => return Err(refusal),
                outcome => import.receive_file(index, &site, outcome),
            }
        }
        Ok(())
    }

    /// The run in which the caller began to import the same items, if it never reached its last part.
    async fn unfinished_run(&self, caller: &Caller, import: &Import) -> Result<Option<RunId>, Refusal> {
        let Some(seq) = import.last_imported else { return Ok(None) };
        let Some(run) = self.log().find_stored_event(seq).await?.decode_envelope()?.chosen_run() else {
            return Ok(None);
        };
        let filter = EventFilter { run: Some(run), only_effects: true, newest_first: true, ..Default::default() };
        let last = self.log().events(filter).next().await?.map(|event| event.envelope);
        let is_open = |part: CallPart| part.number < part.of;
        Ok(last.filter(|last| last.actor() == caller.rights.actor && last.part.is_some_and(is_open)).map(|_| run))
    }

    async fn commit_part(
        &self,
        caller: &Caller,
        call: Call,
        import: &Arc<Import>,
        part: &Part,
    ) -> Result<Tally, Refusal> {
        let prepared = off_the_fast_path(|| import.prepare(part))?;
        let (import, sign_in, tally) = (import.clone(), caller.sign_in_id(), Arc::new(Mutex::new(Tally::default())));
        let decided = tally.clone();
        let command = Command::new(call, move |decision| {
            decision.state().access.check_sign_in(decision.rights().actor, sign_in)?;
            may_import(&decision.rights())?;
            *decided.lock() = import.decide(decision, &prepared)?;
            Ok(JsonObject::new())
        });
        let started = Instant::now();
        self.writer().execute(Command { heavy: true, ..command }).await?;
        // Other processes wait for the append lock by looking now and then, so it has to be free for a while.
        tokio::time::sleep(started.elapsed() / 3).await;
        Ok(std::mem::take(&mut *tally.lock()))
    }
}

fn may_import(rights: &daybook_domain::access::Rights) -> Result<(), Refusal> {
    Catalog::tools().iter().filter(|tool| tool.name == TOOL).try_for_each(|tool| tool.permits(rights))
}

fn broken_off(refusal: Refusal, run: RunId, done: usize, count: usize) -> Refusal {
    refusal.within(format_args!("Part {}", done + 1)).detail("runId", run).hint(format!(
        "{done} of the import's {count} parts were saved. Import the same source again to go on, or revert the run {run}."
    ))
}
