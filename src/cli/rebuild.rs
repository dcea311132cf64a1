//! `daybook rebuild`: make this node's caches again from the log.

use anyhow::{Context, Result};

use super::{site::SiteOptions, terminal};

pub async fn run(site: &SiteOptions) -> Result<()> {
    let location = site.existing_location().await?;
    location.remove_caches().context("cannot remove the caches")?;
    let seq = site
        .with_catalog_at(&location, async |catalog| {
            catalog.services().search.catch_up().await?;
            Ok(catalog.log().state().seq)
        })
        .await?;
    Ok(terminal::print(format_args!("Rebuilt the state and the search indexes from {seq} events."))?)
}
