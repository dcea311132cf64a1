//! `daybook call`: any tool of the catalog, as the owner.

use std::io::{self, Read};

use anyhow::Result;
use clap::Args;
use daybook_domain::{Refusal, limits::REQUEST_BYTES};
use daybook_tools::{Caller, Catalog, JsonObject};
use serde_json::{Value as Json, json};

use super::{site::SiteOptions, terminal};
use crate::http::body;

#[derive(Args)]
pub struct Call {
    /// The tool's name, such as get_context
    tool: String,
    /// Its arguments as a JSON object, or - to read them from standard input
    #[arg(value_name = "JSON")]
    arguments: Option<String>,
}

impl Call {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let mut text = self.arguments.unwrap_or_default().into_bytes();
        if text == b"-" {
            text.clear();
            io::stdin().take(REQUEST_BYTES as u64 + 1).read_to_end(&mut text)?;
        }
        let outcome = match body::parse_arguments(&text) {
            Ok(arguments) => {
                site.with_catalog(async |catalog| Ok(as_owner(catalog, &self.tool, arguments).await)).await?
            }
            Err(refusal) => Err(refusal),
        };
        match outcome {
            Ok(result) => Ok(terminal::print_json(&result)?),
            Err(refusal) => {
                _ = terminal::print_json(&json!({ "error": refusal }));
                Err(refusal.into())
            }
        }
    }
}

pub async fn as_owner(catalog: &Catalog, tool: &str, arguments: Json) -> Result<JsonObject, Refusal> {
    catalog.call(&owner(catalog).await?, tool, arguments).await
}

pub async fn owner(catalog: &Catalog) -> Result<Caller, Refusal> {
    Ok(Caller { client: Some("command line".into()), ..catalog.owner().await? })
}
