//! `daybook erase`: remove personal data or a leaked secret from the whole log.

use std::io::{self, IsTerminal};

use anyhow::Result;
use clap::{ArgGroup, Args};
use serde_json::json;

use super::{call::as_owner, site::SiteOptions, terminal};

#[derive(Args)]
#[command(group = ArgGroup::new("target").required(true))]
pub struct Erase {
    /// A string, wherever it occurs; - reads it from standard input, which keeps it out of the shell's history
    #[arg(long, group = "target")]
    text: Option<String>,
    /// All that this document says and has said
    #[arg(long, group = "target", value_name = "ID")]
    document: Option<String>,
    /// With --document: only this field
    #[arg(long, requires = "document", value_name = "NAME")]
    field: Option<String>,
    /// One element, with everything beneath it
    #[arg(long, group = "target", value_name = "ID")]
    node: Option<String>,
    /// This user's name and email address
    #[arg(long, group = "target", value_name = "ID|EMAIL")]
    user: Option<String>,
    /// Say what would be erased, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Erase {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let text = match self.text.as_deref() {
            Some("-") if io::stdin().is_terminal() => Some(rpassword::prompt_password("Text to erase: ")?),
            Some("-") => Some(io::read_to_string(io::stdin())?.trim_end_matches(['\r', '\n']).to_owned()),
            _ => self.text,
        };
        let arguments = json!({
            "text": text, "documentId": self.document, "field": self.field, "nodeId": self.node, "userId": self.user,
            "dryRun": self.dry_run,
        });
        let result = site.with_catalog(async |catalog| Ok(as_owner(catalog, "audit_erase", arguments).await?)).await?;
        Ok(terminal::print_json(&result)?)
    }
}
