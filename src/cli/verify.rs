//! `daybook verify`: check the chain, replay it, and print the checkpoint.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use daybook_domain::Seq;
use daybook_store::{Checkpoint, Verifier};

use super::{site::SiteOptions, terminal};

#[derive(Args)]
pub struct Verify {
    /// Check a file from `daybook log export` instead; no database is needed
    #[arg(long, value_name = "F")]
    file: Option<PathBuf>,
    /// Also check that the log still leads to this checkpoint, from an earlier run
    #[arg(long, value_name = "SEQ:HASH")]
    checkpoint: Option<Checkpoint>,
}

impl Verify {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let verified = Verifier::new(self.checkpoint).verify(&site.stored_log(self.file).await?).await?;
        ensure!(
            verified.checkpoint.seq > Seq(0),
            "first bad seq 1: the log is empty, though every site's starts with the event that set it up"
        );
        for erasure in &verified.erasures {
            terminal::print(format_args!(
                "erasure: event {} at {} rewrote {} earlier events",
                erasure.seq, erasure.at, erasure.events
            ))?;
        }
        eprintln!(
            "The chain holds, and all {} events replay. Keep this checkpoint elsewhere:",
            verified.checkpoint.seq
        );
        Ok(terminal::print(verified.checkpoint)?)
    }
}
