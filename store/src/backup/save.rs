//! Writing a backup, from one snapshot of a database that others may be writing to.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use daybook_migrations::MIGRATIONS;
use jiff::Timestamp;

use super::{
    BackupError, Contents, Header, Progress,
    frames::{FRAME_BYTES, FrameWriter, Kind, MAGIC},
    media::{self, Expected},
    tables::{Batch, Cell, EVENTS, SECRETS, Table},
};
use crate::{Blobs, Location, StoreError, Vault, database::Connection, vault::needs_other_key};

/// What to do when the media store lacks files that the log names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MissingMedia {
    Refuse,
    Allow,
}

/// It takes no lock and never migrates, so a newer Daybook can back up an older one that is running.
pub async fn save(
    (location, blobs, vault): (&Location, Option<&Blobs>, &Vault),
    path: &Path,
    missing: MissingMedia,
    progress: Progress<'_>,
) -> Result<Contents, BackupError> {
    if !is_replaceable(path)? {
        return Err(BackupError::WouldOverwrite);
    }
    let mut snapshot = Connection::snapshot(location).await?;
    let schema = snapshot.schema_version().await?;
    if schema > MIGRATIONS.len() as i64 {
        return Err(StoreError::NewerSchema(schema).into());
    }
    let header = Header {
        release: env!("CARGO_PKG_VERSION").to_owned(),
        created_at: Timestamp::now(),
        schema: schema as usize,
        checkpoint: snapshot.checkpoint().await?.ok_or(BackupError::EmptyLog)?,
        // Read after the snapshot has begun, as the key is made before the first secret that it seals is stored.
        secret_key: vault.key()?.map(str::to_owned),
    };

    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Only its owner can read a temporary file, and it goes away unless it is kept.
    let partial = tempfile::Builder::new().prefix(".daybook-backup-").suffix(".partial").tempfile_in(folder)?;
    let mut frames = FrameWriter::start(partial.as_file())?;
    frames.write_json(Kind::Header, &header)?;
    let (mut contents, mut expected) = (header.contents(), Expected::default());
    for table in Table::all_at(header.schema).await? {
        frames.write_json(Kind::Table, &table)?;
        let (mut batch, is_log) = (Batch::default(), table.name == EVENTS);
        let take = |row: &[Cell<'_>]| {
            if is_log && let [_seq, _envelope, Cell::Text(Some(payload)), ..] = row {
                expected.note(payload);
                contents.events += 1;
            }
            if let (SECRETS, [.., Cell::Text(Some(value))]) = (table.name.as_str(), row) {
                contents.locked_secrets += u64::from(needs_other_key(value, header.secret_key.as_deref()));
            }
            batch.push(row)?;
            if batch.bytes() >= FRAME_BYTES {
                frames.write(Kind::Rows, &batch.take_frame()?)?;
                progress(&contents);
            }
            Ok(())
        };
        table.read(&mut snapshot, take).await?;
        if batch.bytes() > 0 {
            frames.write(Kind::Rows, &batch.take_frame()?)?;
        }
    }
    snapshot.close().await?;

    if let Some(blobs) = blobs {
        media::save(blobs, &mut frames, &mut expected, &mut contents, progress).await?;
    }
    if let Some(example) = expected.0.first().filter(|_| missing == MissingMedia::Refuse) {
        return Err(BackupError::MissingMedia { count: expected.0.len(), example: example.clone() });
    }
    contents.missing_media_files = expected.0.len() as u64;
    frames.finish()?;
    partial.persist(path).map_err(|failed| failed.error)?;
    File::open(folder)?.sync_all()?;
    Ok(contents)
}

/// An earlier backup may be replaced. A slip of the hand must not replace anything else, least of all the database.
fn is_replaceable(path: &Path) -> io::Result<bool> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(true),
        Ok(found) if !found.is_file() => Ok(false),
        found => {
            let mut start = Vec::new();
            File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
            Ok(found?.len() == 0 || start == MAGIC.as_bytes())
        }
    }
}
