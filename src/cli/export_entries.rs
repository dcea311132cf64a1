//! `daybook export FILE --collection SLUG`: a collection as CSV or JSON.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result, bail};
use daybook_domain::Refusal;
use daybook_tools::JsonObject;

use super::site::SiteOptions;

pub async fn write(site: &SiteOptions, collection: &str, path: &Path) -> Result<()> {
    let is_output = path == Path::new("-");
    let format = match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()) {
        None if is_output => "csv".to_owned(),
        Some(extension) if extension == "csv" || extension == "json" => extension,
        _ => bail!(Refusal::invalid("The file's name gives its format, so it must end in .csv or .json.")),
    };
    let arguments = JsonObject::from_iter([("collection".into(), collection.into()), ("format".into(), format.into())]);
    site.with_catalog(async |catalog| {
        let (_, mut chunks) = catalog.export_entries(&catalog.owner().await?, arguments).await?;
        let mut file: Box<dyn Write + Send> = match is_output {
            true => Box::new(io::stdout()),
            false => Box::new(File::create_new(path).with_context(|| format!("cannot create {}", path.display()))?),
        };
        while let Some(chunk) = chunks.recv().await {
            file.write_all(chunk.as_bytes())?;
        }
        Ok(file.flush()?)
    })
    .await
}
