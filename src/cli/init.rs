//! `daybook init`: a site's owner, and the starter site.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use clap::Args;
use daybook_commands::setup::{PasswordHash, Setup};

use super::site::SiteOptions;

#[derive(Args)]
#[command(after_help = "The owner's password comes from DAYBOOK_PASSWORD, or from a prompt.")]
pub struct Init {
    /// The owner's email address
    #[arg(long)]
    email: String,
    /// The site's name
    #[arg(long, value_name = "SITE")]
    name: Option<String>,
    /// Start with no pages, styles or entries
    #[arg(long)]
    empty: bool,
}

impl Init {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let setup =
            Setup { email: self.email, name: None, password: PasswordHash::new(&password()?)?, site_name: self.name };
        site.with_catalog_at(&site.location()?, async |catalog| {
            catalog.initialize(setup).await?;
            Ok(if self.empty { Ok(()) } else { catalog.add_starter_site().await }?)
        })
        .await?;
        eprintln!("The site is set up. To connect an agent: daybook token create --label Claude --preset full");
        Ok(())
    }
}

/// There is no flag for it, because other users of a machine can see flags.
fn password() -> Result<String> {
    if let Ok(password) = std::env::var("DAYBOOK_PASSWORD") {
        return Ok(password);
    }
    ensure!(io::stdin().is_terminal(), "the owner needs a password: set DAYBOOK_PASSWORD, or run this in a terminal");
    let password = rpassword::prompt_password("A password for the owner: ")?;
    ensure!(password == rpassword::prompt_password("The same again: ")?, "the passwords differ; nothing was set up");
    Ok(password)
}
