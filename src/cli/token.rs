//! `daybook token`: the `connector_*` tools, worded for a terminal.

use anyhow::Result;
use clap::{Args, Subcommand};
use daybook_domain::Preset;
use daybook_tools::Catalog;
use serde_json::{Value as Json, json};

use super::{
    call::as_owner,
    site::SiteOptions,
    terminal::{self, minute},
};

#[derive(Subcommand)]
pub enum Token {
    /// Create a token and print it, this once
    Create(Create),
    /// List every token's grant, expiry and last use
    List {
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// End a token's access, from its next call on
    Revoke {
        /// The id that `daybook token list` shows
        id: String,
    },
}

#[derive(Args)]
pub struct Create {
    /// The name under which its work is shown
    #[arg(long)]
    label: String,
    /// read-only (the default), author, designer or full
    #[arg(long, conflicts_with = "capabilities")]
    preset: Option<String>,
    /// Single capabilities in place of a preset, such as site.read,content.read
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    capabilities: Option<Vec<String>>,
    /// Days until it expires [default: 90]
    #[arg(long, value_name = "N", conflicts_with = "no_expiry")]
    days: Option<u32>,
    /// Never expire
    #[arg(long)]
    no_expiry: bool,
    /// Calls a minute, or 0 for no limit [default: 1200]
    #[arg(long, value_name = "N")]
    rate: Option<u32>,
    /// Its edits wait in a proposal until someone accepts them
    #[arg(long)]
    propose: bool,
}

impl Token {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        site.with_catalog(async |catalog| match self {
            Token::Create(options) => create(catalog, options).await,
            Token::List { json } => list(catalog, json).await,
            Token::Revoke { id } => {
                as_owner(catalog, "connector_revoke", json!({ "connectorId": id })).await?;
                eprintln!("Revoked {id}.");
                Ok(())
            }
        })
        .await
    }
}

async fn create(catalog: &Catalog, options: Create) -> Result<()> {
    let arguments = json!({
        "label": options.label, "preset": options.preset, "capabilities": options.capabilities, "days": options.days,
        "noExpiry": options.no_expiry, "rate": options.rate, "propose": options.propose,
    });
    let created = Json::Object(as_owner(catalog, "connector_create", arguments).await?);
    let [id, token, url] = ["connectorId", "token", "mcpUrl"].map(|key| created[key].as_str().unwrap_or_default());
    terminal::print(token)?;
    let expiry = minute(&created["expiresAt"]).map_or("never expires".into(), |time| format!("expires at {time} UTC"));
    let settings = json!({ "mcpServers": { "daybook": {
        "type": "http", "url": url, "headers": { "Authorization": format!("Bearer {token}") },
    } } });
    eprintln!(
        "\nThis token is shown only this once. Its id is {id}, and it {expiry}.\n\n\
         Claude Code:\n  claude mcp add --transport http daybook {url} --header \"Authorization: Bearer {token}\"\n\n\
         Codex:\n  export DAYBOOK_TOKEN={token}\n  codex mcp add daybook --url {url} --bearer-token-env-var DAYBOOK_TOKEN\n\n\
         Cursor, and other clients with an mcp.json:\n  {settings}"
    );
    Ok(())
}

async fn list(catalog: &Catalog, as_json: bool) -> Result<()> {
    let listed = Json::Object(as_owner(catalog, "connector_list", Json::Null).await?);
    if as_json {
        return Ok(terminal::print_json(&listed["connectors"])?);
    }
    let rows = listed["connectors"].as_array().into_iter().flatten().map(|connector| {
        let text = |key: &str| connector[key].as_str().unwrap_or_default().to_owned();
        let time = |key: &str| minute(&connector[key]).unwrap_or_else(|| "never".into());
        [text("id"), text("label"), text("status"), time("expiresAt"), time("lastUsedAt"), grant(connector)]
    });
    Ok(terminal::print_table(["ID", "LABEL", "STATUS", "EXPIRES (UTC)", "LAST USED (UTC)", "GRANT"], rows)?)
}

/// The preset that a connector's capabilities add up to, or else their names.
fn grant(connector: &Json) -> String {
    let capabilities = &connector["capabilities"];
    let names = || capabilities.as_array().into_iter().flatten().filter_map(Json::as_str).collect::<Vec<_>>().join(",");
    let preset = Preset::ALL.into_iter().find(|preset| json!(preset.capabilities()) == *capabilities);
    preset.map_or_else(names, |preset| preset.name().to_owned())
}
