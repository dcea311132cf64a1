//! The media store's part of a backup.

use std::{collections::BTreeSet, pin::pin};

use daybook_domain::{Change, DocumentKind, event::Payload, media::key};
use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;

use super::{
    BackupError, Contents, Progress, damaged,
    frames::{FRAME_BYTES, FrameReader, FrameWriter, Kind},
};
use crate::Blobs;

#[derive(Serialize, Deserialize)]
struct MediaFile {
    hash: String,
    /// Set for a WebP copy of that file.
    width: Option<u32>,
}

/// The hashes of the files that the log names. Listing the wrong store would otherwise look like a site without media.
#[derive(Default)]
pub struct Expected(pub BTreeSet<String>);

impl Expected {
    pub fn note(&mut self, payload: &str) {
        let payload = Some(payload).filter(|payload| payload.contains("\"hash\""));
        let Some(payload) = payload.and_then(|payload| serde_json::from_str::<Payload>(payload).ok()) else { return };
        let hashes = payload.operations.iter().filter_map(|operation| match &operation.change {
            Change::Create { kind: DocumentKind::Media, properties, .. } => properties.get(key::HASH)?.as_str(),
            Change::Set { key, value, .. } if key == key::HASH => value.as_str(),
            _ => None,
        });
        self.0.extend(hashes.filter(|hash| Blobs::is_hash(hash)).map(str::to_owned));
    }
}

/// Files are stored before the events that name them, so a listing made after the snapshot has them all.
pub async fn save(
    blobs: &Blobs,
    frames: &mut FrameWriter<'_>,
    expected: &mut Expected,
    contents: &mut Contents,
    progress: Progress<'_>,
) -> Result<(), BackupError> {
    let mut files = pin!(blobs.list());
    while let Some((hash, width)) = files.try_next().await? {
        let mut bytes = pin!(match blobs.get(&hash, width, None).await {
            Err(error) if error.is_not_found() => continue,
            found => found?.1,
        });
        if width.is_none() {
            expected.0.remove(&hash);
            contents.media_files += 1;
        }
        frames.write_json(Kind::File, &MediaFile { hash, width })?;
        while let Some(part) = bytes.try_next().await? {
            part.chunks(FRAME_BYTES).try_for_each(|part| frames.write(Kind::Bytes, part))?;
        }
        progress(contents);
    }
    Ok(())
}

/// Reads the files that come next, into `blobs` if there are any.
pub async fn load(
    blobs: Option<&Blobs>,
    frames: &mut FrameReader,
    contents: &mut Contents,
    progress: Progress<'_>,
) -> Result<(), BackupError> {
    while frames.kind == Kind::File {
        let MediaFile { hash, width } = frames.json(Kind::File)?;
        if !Blobs::is_hash(&hash) {
            return Err(damaged("a media file is not named by a hash"));
        }
        let mut writer = blobs.map(|blobs| blobs.writer(&hash, width));
        frames.advance()?;
        while frames.kind == Kind::Bytes {
            if let Some(writer) = &mut writer {
                writer.write_all(&frames.body).await?;
            }
            frames.advance()?;
        }
        if let Some(writer) = &mut writer {
            writer.shutdown().await?;
        }
        contents.media_files += u64::from(width.is_none());
        progress(contents);
    }
    Ok(())
}
