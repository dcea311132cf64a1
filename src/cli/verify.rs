//! `daybook verify`: check the chain, replay it, and print the checkpoint.

use anyhow::Result;
use clap::Args;
use daybook_store::{Checkpoint, Verifier};

use super::{site::SiteOptions, terminal};

#[derive(Args)]
pub struct Verify {
    /// Also check that the log still leads to this checkpoint, from an earlier run
    #[arg(long, value_name = "SEQ:HASH")]
    checkpoint: Option<Checkpoint>,
}

impl Verify {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let verified = Verifier::new(self.checkpoint).verify(&site.existing_location()?).await?;
        eprintln!(
            "The chain holds, and all {} events replay. Keep this checkpoint elsewhere:",
            verified.checkpoint.seq
        );
        Ok(terminal::print(verified.checkpoint)?)
    }
}
