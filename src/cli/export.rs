//! `daybook export` and `daybook replay`: the site as static files, as it is or as it was.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
    pin::pin,
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use daybook_domain::{Refusal, Seq, Site, SiteUrl, Version, wording::counted};
use daybook_projections::static_files::{self, Content};
use daybook_store::{Blobs, Verifier};
use futures_util::TryStreamExt;

use super::{site::SiteOptions, terminal};

#[derive(Args)]
pub struct Export {
    /// A folder that is empty or not there yet; with --collection, a new .csv or .json file, or - for CSV on standard
    /// output
    dir: PathBuf,
    /// Write this collection's entries, as drafted, instead of the site
    #[arg(long, value_name = "SLUG")]
    collection: Option<String>,
}

#[derive(Args)]
pub struct Replay {
    /// The last event to apply
    #[arg(long, value_name = "SEQ")]
    until: u64,
    /// Replay a file from `daybook log export` instead; no database is needed
    #[arg(long, value_name = "F")]
    file: Option<PathBuf>,
    /// A folder that is empty or not there yet
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write the drafts instead of what was live
    #[arg(long)]
    draft: bool,
}

impl Export {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        if let Some(collection) = &self.collection {
            return super::export_entries::write(site, collection, &self.dir).await;
        }
        let folder = Folder::new(self.dir)?;
        site.with_catalog(async |catalog| {
            let (state, blobs) = (catalog.log().state(), &catalog.services().blobs);
            let missing = folder.fill(&state.site, Version::Live, catalog.writer().url(), Some(blobs)).await?;
            let url = catalog.writer().url();
            if ["127.0.0.1", "localhost", "[::1]"].iter().any(|host| url.is_on_host(host)) {
                let url = url.as_str();
                eprintln!("warning: the sitemap, feeds and canonical links name {url}. Give --url the host's address.");
            }
            if let Some((document, _)) = daybook_domain::forms::live(&state.site).next() {
                let title = terminal::printable(document.title());
                eprintln!("warning: a static host cannot take the posts of forms, such as the one in “{title}”.");
            }
            ensure!(missing == 0, "{missing} media files are not in the media store; check --media-url");
            Ok(())
        })
        .await
    }
}

impl Replay {
    pub async fn run(self, site: &SiteOptions) -> Result<()> {
        let folder = Folder::new(self.out)?;
        let log = site.stored_log(self.file).await?;
        let state = Verifier::new(None).keeping_state_at(Seq(self.until)).verify(&log).await?.state;
        let version = if self.draft { Version::Draft } else { Version::Live };
        let missing = folder.fill(&state.site, version, &site.public_url(), site.blobs()?.as_ref()).await?;
        if missing > 0 {
            eprintln!(
                "warning: {missing} media files were left out. A log holds no media; give --data or --media-url."
            );
        }
        Ok(())
    }
}

struct Folder(PathBuf);

impl Folder {
    fn new(path: PathBuf) -> Result<Folder> {
        match fs::read_dir(&path).map(|mut entries| entries.next().is_some()) {
            Ok(true) => bail!(
                Refusal::conflict(format!("{} is not empty.", path.display()))
                    .hint("Name a new folder, or empty this one.")
            ),
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(error).with_context(|| format!("cannot use {} as a folder", path.display()))
            }
            _ => Ok(Folder(path)),
        }
    }

    /// Writes all that can be written, and fails afterwards if a page could not. Yields how much media was missing.
    async fn fill(&self, site: &Site, version: Version, url: &SiteUrl, blobs: Option<&Blobs>) -> Result<usize> {
        fs::create_dir_all(&self.0).with_context(|| format!("cannot create {}", self.0.display()))?;
        let (mut written, mut failed, mut missing, mut media) = (0usize, 0usize, 0, Vec::new());
        let mut note = |path: &str, outcome: io::Result<()>| match outcome {
            Ok(()) => written += 1,
            Err(error) => {
                eprintln!("error: cannot write {}: {error}", terminal::printable(path));
                failed += 1;
            }
        };
        static_files::each(site, version, url, |path, content| match content {
            Content::Bytes(bytes) => note(path, self.create(path).and_then(|mut file| file.write_all(&bytes))),
            Content::Media { hash, variant } => media.push((path.to_owned(), hash, variant)),
            Content::Failed(why) => note(path, Err(io::Error::other(why))),
        });
        for (path, hash, variant) in media {
            let stored = match blobs {
                Some(blobs) => blobs.get(&hash, variant, None).await.ok(),
                None => None,
            };
            let Some((_, chunks)) = stored else {
                missing += 1;
                continue;
            };
            let copy = async {
                let (mut file, mut chunks) = (self.create(&path)?, pin!(chunks));
                while let Some(chunk) = chunks.try_next().await.map_err(io::Error::other)? {
                    file.write_all(&chunk)?;
                }
                Ok(())
            };
            note(&path, copy.await);
        }
        terminal::print(format_args!("Wrote {} to {}", counted(written, "file"), self.0.display()))?;
        ensure!(failed == 0, "{} could not be written", counted(failed, "file"));
        Ok(missing)
    }

    /// It never leaves the folder, and never writes over a file, as two addresses may come to one name.
    fn create(&self, path: &str) -> io::Result<File> {
        if path.contains('\\') || !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::other("that address cannot be a file's name"));
        }
        let file = self.0.join(path);
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create_new(file)
    }
}
