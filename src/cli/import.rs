//! `daybook import`: a site or its content from elsewhere, as the owner.

use std::{io, path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Args;
use daybook_commands::import::{DateOrder, DecimalMark, NoteKind, Options, Report, Source};
use daybook_domain::wording::counted;
use daybook_tools::{ImportJob, ImportStage};
use indicatif::{ProgressBar, ProgressStyle};

use super::{call, site::SiteOptions, terminal};

/// `--json` lists them all.
const LISTED_PLACES: usize = 5;

#[derive(Args)]
pub struct Import {
    /// A static site or a Markdown folder (either may be zipped), a WordPress export, or a CSV or JSON file
    path: PathBuf,
    /// The collection that takes the entries
    #[arg(long, value_name = "SLUG")]
    collection: Option<String>,
    /// Publish what was public in the source, and schedule what was scheduled
    #[arg(long)]
    publish: bool,
    /// Check everything and report, but store nothing
    #[arg(long)]
    dry_run: bool,
    /// Also replace drafts that were edited since an earlier import, and others that have an item's slug
    #[arg(long)]
    overwrite: bool,
    /// Download the attachments that the source names by URL
    #[arg(long)]
    fetch_attachments: bool,
    /// Take attachments from this copy of the old site's uploads folder
    #[arg(long, value_name = "DIR")]
    uploads: Option<PathBuf>,
    /// How to read 01/02/2024, where the rest of its column does not tell
    #[arg(long, value_name = "dmy|mdy", value_parser = named::<DateOrder>)]
    date_order: Option<DateOrder>,
    /// How to read 1,234, where the rest of its column does not tell
    #[arg(long, value_name = "point|comma", value_parser = named::<DecimalMark>)]
    decimal_mark: Option<DecimalMark>,
    /// What a table or Markdown is in if it is not Unicode, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Keep this source apart from another with the same paths; give the same name when importing it again
    #[arg(long, value_name = "NAME")]
    source_name: Option<String>,
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
}

impl Import {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let source = Source::open(&self.path)?;
        let uploads = self.uploads.as_deref().map(Source::open).transpose()?;
        let Import {
            collection,
            publish,
            fetch_attachments,
            dry_run,
            date_order,
            decimal_mark,
            encoding,
            source_name,
            ..
        } = self;
        let options = Options {
            collection,
            fetch_attachments,
            uploads,
            publish,
            date_order,
            decimal_mark,
            encoding,
            source_name,
        };
        let style = ProgressStyle::with_template("{spinner} {msg:9} {wide_bar} {percent:>3}% {elapsed}")?;
        let report = site
            .with_catalog(async |catalog| {
                let owner = call::owner(catalog).await?;
                let job =
                    ImportJob { source, options, overwrite_until: self.overwrite.then_some(owner.state.seq), dry_run };
                let bar = ProgressBar::new(1).with_style(style);
                bar.enable_steady_tick(Duration::from_millis(120));
                let outcome = catalog.import(&owner, job, &|stage, done, all| show(&bar, stage, done, all)).await;
                bar.finish_and_clear();
                Ok(outcome?)
            })
            .await?;
        Ok(if self.json { terminal::print_json(&report) } else { print(&report) }?)
    }
}

fn named<T: serde::de::DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}

fn show(bar: &ProgressBar, stage: ImportStage, done: usize, all: usize) {
    let name = format!("{stage:?}");
    // A log or a pipe gets no bar, so it gets a line for each stage.
    if bar.is_hidden() && bar.message() != name {
        eprintln!("{name}…");
    }
    bar.set_message(name);
    bar.set_length(all.max(1) as u64);
    bar.set_position(done as u64);
}

fn print(report: &Report) -> io::Result<()> {
    terminal::print(format_args!("Read as {}.\n", report.format))?;
    let rows = report.counts.iter().map(|count| {
        let [added, updated, unchanged, kept] =
            [count.added, count.updated, count.unchanged, count.kept].map(|n| n.to_string());
        [count.kind.to_string(), added, updated, unchanged, kept]
    });
    terminal::print_table(["KIND", "ADDED", "UPDATED", "UNCHANGED", "KEPT"], rows)?;
    for notes in report.notes.chunk_by(|a, b| a.kind == b.kind) {
        terminal::print(match notes[0].kind {
            NoteKind::Kept => "\nKept as the site has it:",
            NoteKind::Dropped => "\nDropped:",
            NoteKind::Changed => "\nChanged:",
        })?;
        for note in notes {
            let more =
                note.count.checked_sub(LISTED_PLACES + 1).map(|more| format!("and {} more (see --json)", more + 1));
            let places: Vec<String> = note.places.iter().take(LISTED_PLACES).cloned().chain(more).collect();
            let [message, places] = [&note.message, &places.join(", ")].map(|text| terminal::printable(text));
            terminal::print(format_args!("  {message}\n    {places}"))?;
        }
    }
    let (published, scheduled) = (report.published, report.scheduled);
    let documents = counted(published, "document");
    terminal::print(match report.run_id {
        None if report.dry_run && published + scheduled > 0 => {
            format!("\nA dry run: nothing was stored. It would publish {documents} and schedule {scheduled}.")
        }
        None if report.dry_run => "\nA dry run: nothing was stored.".to_owned(),
        None => "\nNothing changed.".to_owned(),
        Some(run) => {
            let revert = format!("daybook call history_revert '{{\"runId\":\"{run}\"}}'");
            match published + scheduled {
                0 => format!(
                    "\nSaved as drafts. Import again with --publish to make them live.\nTo take them back: {revert}"
                ),
                _ => format!(
                    "\nPublished {documents} and scheduled {scheduled}.\nTo take the drafts back: {revert}\n\
                    And then to take them offline: daybook call site_publish '{{\"all\":true}}'"
                ),
            }
        }
    })
}
