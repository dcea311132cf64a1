//! `daybook backup` and `daybook restore`: a whole site in one file.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail};
use clap::Args;
use daybook_domain::wording::counted;
use daybook_store::backup::{self, Contents, MissingMedia};
use indicatif::ProgressBar;

use super::{serve::stop_signal, site::SiteOptions, terminal};

#[derive(Args)]
pub struct Backup {
    /// Where to write it; an earlier backup there is replaced
    file: PathBuf,
    /// Go on even if the media store lacks some of the site's files
    #[arg(long)]
    allow_missing_media: bool,
}

#[derive(Args)]
pub struct Restore {
    /// A file from `daybook backup`
    file: PathBuf,
    /// Only check that the file is whole
    #[arg(long)]
    dry_run: bool,
}

impl Backup {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let (location, blobs, vault) = (site.existing_location().await?, site.blobs()?, site.vault());
        let missing = if self.allow_missing_media { MissingMedia::Allow } else { MissingMedia::Refuse };
        let (stopped, spinner) = (stop_signal()?, spinner("Backing up"));
        let progress = |done: &Contents| spinner.set_message(describe(done));
        // Dropping the work removes its partial file.
        let saved = tokio::select! {
            saved = backup::save((&location, blobs.as_ref(), &vault), &self.file, missing, &progress) => saved,
            () = stopped => bail!("stopped, and no backup was written"),
        };
        spinner.finish_and_clear();
        let contents = saved.with_context(|| format!("cannot back up to {}", self.file.display()))?;
        if contents.missing_media_files > 0 {
            eprintln!(
                "warning: left out {}, which the media store lacks",
                counted(contents.missing_media_files, "media file")
            );
        }
        if contents.locked_secrets > 0 {
            eprintln!(
                "warning: this backup lacks the key to {} of the stored secrets (API keys, mail and webhook settings). \
                 Back up again with the --data and --secret-key that the server has",
                contents.locked_secrets
            );
        }
        eprintln!(
            "Backed up {}. It holds the site's secrets, so keep it private. Its checkpoint:",
            describe(&contents)
        );
        Ok(terminal::print(contents.checkpoint)?)
    }
}

impl Restore {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let spinner = spinner(if self.dry_run { "Checking" } else { "Restoring" });
        let progress = |done: &Contents| spinner.set_message(describe(done));
        let outcome = match self.dry_run {
            true => backup::check(&self.file, &progress).await,
            false => backup::restore((&site.location()?, site.media_url(), &site.vault()), &self.file, &progress).await,
        };
        spinner.finish_and_clear();
        let contents = outcome.with_context(|| format!("cannot restore {}", self.file.display()))?;
        let verb = if self.dry_run { "The file is whole. It holds" } else { "Restored" };
        let time = contents.created_at.strftime("%F %R UTC");
        eprintln!("{verb} {} from {time}. The checkpoint:", describe(&contents));
        Ok(terminal::print(contents.checkpoint)?)
    }
}

/// It shows only on a terminal.
fn spinner(doing: &'static str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(doing);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

fn describe(contents: &Contents) -> String {
    format!("{} and {}", counted(contents.events, "event"), counted(contents.media_files, "media file"))
}
