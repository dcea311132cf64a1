//! `daybook mcp`: the catalog over standard input and output, with a token's rights.

use anyhow::Result;
use clap::Args;
use daybook_domain::Refusal;

use super::site::SiteOptions;

#[derive(Args)]
pub struct Mcp {
    /// The token whose rights the client gets; prefer the variable, which other users cannot see
    #[arg(long)]
    token: Option<String>,
    /// List only these sets of tools, such as core
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    toolsets: Vec<String>,
}

impl Mcp {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let token = self.token.ok_or_else(|| {
            Refusal::forbidden("`daybook mcp` needs a token, which says what the client may do.")
                .hint("Create one with `daybook token create`, and put it in DAYBOOK_TOKEN.")
        })?;
        site.with_catalog(async |catalog| daybook_mcp::serve_stdio(catalog, token.trim(), self.toolsets).await).await
    }
}
