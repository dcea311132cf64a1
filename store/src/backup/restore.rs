//! Restoring a backup. The whole file is checked before anything is written, and the site appears in one last step.

use std::path::Path;

use daybook_migrations::MIGRATIONS;
use url::Url;

use super::{
    BackupError, Contents, Header, Progress, damaged,
    frames::{FrameReader, Kind},
    media,
    tables::{EVENTS, Table},
    target::{Target, refuse_a_site},
};
use crate::{Blobs, Location, Vault, database::Connection, vault::KEY_FILE};

/// Reads the whole file, and writes nothing.
pub async fn check(path: &Path, progress: Progress<'_>) -> Result<Contents, BackupError> {
    let (header, frames) = open(path)?;
    let contents = load(&header, frames, None, progress).await?;
    Ok(Contents { events: header.checkpoint.seq.0, ..contents })
}

pub async fn restore(
    (location, bucket, vault): (&Location, Option<&Url>, &Vault),
    path: &Path,
    progress: Progress<'_>,
) -> Result<Contents, BackupError> {
    refuse_a_site(location).await?;
    check(path, &|_| {}).await?;
    let (header, frames) = open(path)?;
    let other_key = || BackupError::OtherKey(location.data_dir.join(KEY_FILE));
    if header.secret_key.as_deref().zip(vault.key()?).is_some_and(|(theirs, ours)| theirs != ours) {
        return Err(other_key());
    }

    let mut target = Target::claim(location).await?;
    let blobs = Blobs::open(&location.data_dir, bucket)?;
    target.connection.migrate_to(header.schema).await?;
    let contents = load(&header, frames, Some((&mut target.connection, &blobs)), progress).await?;
    if target.connection.checkpoint().await? != Some(header.checkpoint) {
        return Err(damaged("its log does not end at its checkpoint"));
    }
    target.connection.migrate_to(MIGRATIONS.len()).await?;
    target.connection.pass_over_history().await?;
    target.connection.give_up_waiting_deliveries().await?;
    if let Some(key) = &header.secret_key
        && vault.key()?.is_none()
        && vault.adopt_key(key)? != key
    {
        return Err(other_key());
    }
    target.publish().await.map(|()| contents)
}

fn open(path: &Path) -> Result<(Header, FrameReader), BackupError> {
    let mut frames = FrameReader::open(path)?;
    let header: Header = frames.json(Kind::Header)?;
    if header.schema > MIGRATIONS.len() {
        return Err(BackupError::Newer(format!("release {}, schema {}", header.release, header.schema)));
    }
    frames.advance().map(|()| (header, frames))
}

async fn load(
    header: &Header,
    mut frames: FrameReader,
    into: Option<(&mut Connection, &Blobs)>,
    progress: Progress<'_>,
) -> Result<Contents, BackupError> {
    let ((mut connection, blobs), mut contents) = (into.unzip(), header.contents());
    let tables = Table::all_at(header.schema).await?;
    while frames.kind == Kind::Table {
        // Only names from the migrations ever reach a statement.
        let described: Table = frames.json(Kind::Table)?;
        let table = tables.iter().find(|table| **table == described);
        let table = table.ok_or_else(|| damaged("it has a table that its schema lacks"))?;
        frames.advance()?;
        while frames.kind == Kind::Rows {
            if let Some(connection) = &mut connection {
                let rows = table.write(connection, &frames.body).await?;
                contents.events += if table.name == EVENTS { rows } else { 0 };
                progress(&contents);
            }
            frames.advance()?;
        }
    }
    media::load(blobs, &mut frames, &mut contents, progress).await?;
    frames.finish().map(|()| contents)
}
