//! The options that say where a site is, and opening it for one command.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use daybook_domain::{Refusal, SiteUrl};
use daybook_outbound::AllowedHost;
use daybook_store::{Blobs, Location, Log, StoredLog, Vault};
use daybook_tools::{Catalog, Options};
use url::Url;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:3000";
/// In the data folder: the address that the last server had, so that other commands print URLs that work.
const SERVED_URL_FILE: &str = "served-url";

#[derive(Args)]
#[command(next_help_heading = "Site")]
pub struct SiteOptions {
    /// The folder that holds the site
    #[arg(long, global = true, value_name = "DIR", default_value = "./daybook-data")]
    data: PathBuf,
    /// Keep the log in PostgreSQL (postgres://…) instead of SQLite
    #[arg(long, global = true, value_name = "URL")]
    database_url: Option<String>,
    /// The public address, from which every URL is built [default: the server's own]
    #[arg(long, global = true, value_parser = parse_origin)]
    pub url: Option<SiteUrl>,
    /// A host of its own for the admin, which lifts the sandbox from pages that have scripts
    #[arg(long, global = true, value_name = "URL", value_parser = parse_origin)]
    admin_url: Option<SiteUrl>,
    /// Keep media in a bucket (s3://BUCKET/PREFIX) instead of the data folder; credentials come from AWS_* variables
    #[arg(long, global = true, value_name = "URL", value_parser = parse_bucket)]
    media_url: Option<Url>,
    /// Let uploads by URL, webhooks and plugins reach this private host; repeat it, or separate hosts with commas
    #[arg(long, global = true, value_name = "HOST", value_delimiter = ',')]
    allow_host: Vec<AllowedHost>,
    /// The browser that draws snapshots for agents, or "off" [default: one on the PATH]
    #[arg(long, global = true, value_name = "PATH")]
    chromium: Option<PathBuf>,
    /// Count no page views
    #[arg(long, global = true)]
    no_analytics: bool,
    /// Seals stored API keys and passwords; every node needs the same one [default: secret.key in the data folder]
    #[arg(long, global = true, value_name = "KEY", value_parser = parse_secret_key)]
    secret_key: Option<String>,
    /// The address of Stripe's API, for a proxy or a test double [default: https://api.stripe.com]
    #[arg(long, global = true, value_name = "URL")]
    stripe_url: Option<url::Url>,
}

impl SiteOptions {
    pub fn location(&self) -> Result<Location> {
        let database_url = self.database_url.clone().filter(|url| !url.is_empty());
        let is_postgres = |url: &String| url.starts_with("postgres://") || url.starts_with("postgresql://");
        ensure!(
            database_url.as_ref().is_none_or(is_postgres),
            "--database-url must start with postgres://; leave it out to use SQLite in the --data folder"
        );
        Ok(Location { data_dir: self.data.clone(), database_url })
    }

    /// The location of a site that is already there. A mistyped folder or database must not start a new one.
    pub async fn existing_location(&self) -> Result<Location> {
        let location = self.location()?;
        let (place, advice) = match location.database_url {
            Some(_) => ("the database at --database-url".to_owned(), "Check the database's name"),
            None => (self.data.display().to_string(), "Give its folder with --data"),
        };
        ensure!(
            location.exists().await.context("cannot open the site at --database-url")?,
            Refusal::not_found(format!("There is no site in {place}."))
                .hint(format!("{advice}, or create one with `daybook init --email you@example.com`."))
        );
        Ok(location)
    }

    /// The log's bytes: those in `file`, or else the site's own.
    pub async fn stored_log(&self, file: Option<PathBuf>) -> Result<StoredLog> {
        Ok(match file {
            Some(file) => StoredLog::in_export(file),
            None => StoredLog::in_database(&self.existing_location().await?).await?,
        })
    }

    /// Runs `work` on a site that is already there.
    pub async fn with_catalog<T>(&self, work: impl AsyncFnOnce(&Catalog) -> Result<T>) -> Result<T> {
        self.with_catalog_at(&self.existing_location().await?, work).await
    }

    /// Opens the site, runs `work` and closes it. A running server shows what `work` wrote by the time this returns.
    pub async fn with_catalog_at<T>(
        &self,
        location: &Location,
        work: impl AsyncFnOnce(&Catalog) -> Result<T>,
    ) -> Result<T> {
        let catalog = self.open(location, self.public_url()).await?;
        let before = catalog.log().state().last_effect;
        let outcome = work(&catalog).await;
        if catalog.log().state().last_effect != before {
            tokio::time::sleep(Log::TIME_TO_NOTICE).await;
        }
        catalog.close().await;
        outcome
    }

    pub async fn open(&self, location: &Location, url: SiteUrl) -> Result<Catalog> {
        ensure!(
            self.admin_url.as_ref().is_none_or(|admin| !admin.is_on_host(url.authority())),
            "--admin-url needs another host name than the site's; another port is not enough, as ports share cookies"
        );
        let options = Options {
            admin_url: self.admin_url.clone(),
            media_url: self.media_url.clone(),
            no_analytics: self.no_analytics,
            chromium: self.chromium.clone(),
            allowed_hosts: self.allow_host.clone(),
            stripe_url: self.stripe_url.clone(),
            secret_key: self.secret_key.clone(),
            plugin_runner: Some(daybook_plugins::runner()),
        };
        Catalog::open_with(location, url, &options).await.with_context(|| match location.database_url {
            Some(_) => "cannot open the site at --database-url".to_owned(),
            None => format!("cannot open the site in {}", location.data_dir.display()),
        })
    }

    pub fn remember_served_url(&self, url: &SiteUrl) -> Result<()> {
        let file = self.data.join(SERVED_URL_FILE);
        fs::write(&file, url.as_str()).with_context(|| format!("cannot write {}", file.display()))
    }

    /// The media store, if there is one here.
    pub fn blobs(&self) -> Result<Option<Blobs>> {
        let exists = self.media_url.is_some() || self.data.is_dir();
        Ok(exists.then(|| Blobs::open(&self.data, self.media_url.as_ref())).transpose()?)
    }

    pub fn media_url(&self) -> Option<&Url> {
        self.media_url.as_ref()
    }

    pub fn vault(&self) -> Vault {
        Vault::new(&self.data, self.secret_key.clone())
    }

    pub fn public_url(&self) -> SiteUrl {
        let served = || parse_origin(&fs::read_to_string(self.data.join(SERVED_URL_FILE)).ok()?).ok();
        self.url.clone().or_else(served).unwrap_or_else(|| SiteUrl::new(&format!("http://{DEFAULT_LISTEN}")))
    }
}

fn parse_secret_key(text: &str) -> Result<String, &'static str> {
    let key = text.trim();
    (key.len() >= Vault::SHORTEST_KEY)
        .then(|| key.to_owned())
        .ok_or("give at least 32 characters, as from `openssl rand -hex 32`")
}

fn parse_bucket(text: &str) -> Result<Url, &'static str> {
    let is_bucket = |url: &Url| url.scheme() == "s3" && url.has_host() && url.username().is_empty();
    Url::parse(text).ok().filter(is_bucket).ok_or("give a bucket, as in s3://my-bucket/media")
}

fn parse_origin(text: &str) -> Result<SiteUrl, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("give the whole address, as in https://cms.example.com")?;
    let origin = url.origin().ascii_serialization();
    if url.as_str().trim_end_matches('/') != origin {
        return Err("a site is served from the root of its host, so give only the scheme, host and port");
    }
    Ok(SiteUrl::new(&origin))
}
