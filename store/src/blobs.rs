//! Media bytes, by the SHA-256 of the file, in a folder or a bucket.
//!
//! A write is durable when it returns, so an event never names bytes that a crash could lose. Nothing is overwritten
//! with other content or removed, so any version in history can come back.

use std::{io, ops::Range, path::Path as LocalPath, sync::Arc};

use bytes::Bytes;
use daybook_domain::Refusal;
use futures_util::{Stream, TryStreamExt};
use object_store::{
    GetOptions, ObjectStore, ObjectStoreExt, aws::AmazonS3Builder, buffered::BufWriter, local::LocalFileSystem,
    path::Path, prefix::PrefixStore,
};
use sha2::{Digest as _, Sha256};
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
use url::Url;

use crate::{Digest, StoreError};

const FOLDER: &str = "media";
const READ_BYTES: usize = 256 << 10;
/// Two parts in flight bound an upload's memory to about 30 MiB.
const PARTS_IN_FLIGHT: usize = 2;

#[derive(Debug, thiserror::Error)]
pub enum BlobError {
    #[error(transparent)]
    Store(#[from] object_store::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl BlobError {
    pub(crate) fn is_not_found(&self) -> bool {
        matches!(self, BlobError::Store(object_store::Error::NotFound { .. }))
    }
}

/// The cause, which may name hosts and paths, goes to the operator's log.
impl From<BlobError> for Refusal {
    fn from(error: BlobError) -> Refusal {
        tracing::error!(%error, "the media store failed");
        match error {
            BlobError::Store(object_store::Error::NotFound { .. }) => {
                Refusal::not_found("This file is missing from the media store.")
                    .hint("Every process of a site needs the same --media-url, or the same --data folder.")
            }
            _ => Refusal::unavailable("The media store is not available. Nothing was saved."),
        }
    }
}

#[derive(Clone)]
pub struct Blobs(Arc<dyn ObjectStore>);

impl Blobs {
    /// `bucket` is `s3://name/prefix`. Its region, endpoint and credentials come from the `AWS_*` variables.
    pub fn open(data_dir: &LocalPath, bucket: Option<&Url>) -> Result<Blobs, StoreError> {
        let Some(bucket) = bucket else {
            let data = LocalFileSystem::new_with_prefix(data_dir).map_err(io::Error::other)?.with_fsync(true);
            return Ok(Blobs(Arc::new(PrefixStore::new(data, FOLDER))));
        };
        let store = AmazonS3Builder::from_env().with_url(bucket.as_str()).build().map_err(io::Error::other)?;
        Ok(Blobs(Arc::new(PrefixStore::new(store, Path::from_url_path(bucket.path()).map_err(io::Error::other)?))))
    }

    /// Stores a file, and yields its hash.
    pub async fn put(&self, bytes: Bytes) -> Result<String, BlobError> {
        let hashed = bytes.clone();
        let hash =
            tokio::task::spawn_blocking(move || Digest::of(&hashed).to_string()).await.map_err(io::Error::other)?;
        self.0.put(&key(&hash, None), bytes.into()).await?;
        Ok(hash)
    }

    /// The same for a file of any size, which is never held in memory.
    pub async fn put_file(&self, mut file: tokio::fs::File) -> Result<String, BlobError> {
        let (mut hasher, mut buffer) = (Sha256::new(), vec![0; READ_BYTES]);
        file.rewind().await?;
        while let read @ 1.. = file.read(&mut buffer).await? {
            hasher.update(&buffer[..read]);
        }
        let hash = hex::encode(hasher.finalize());
        let mut writer = self.writer(&hash, None);
        file.rewind().await?;
        tokio::io::copy_buf(&mut tokio::io::BufReader::with_capacity(READ_BYTES, file), &mut writer).await?;
        writer.shutdown().await?;
        Ok(hash)
    }

    /// What is written to it is stored when it is shut down.
    pub(crate) fn writer(&self, hash: &str, variant: Option<u32>) -> BufWriter {
        BufWriter::new(self.0.clone(), key(hash, variant)).with_max_concurrency(PARTS_IN_FLIGHT)
    }

    /// The hash and variant of every file. Whatever else shares the folder or bucket is left out.
    pub(crate) fn list(&self) -> impl Stream<Item = Result<(String, Option<u32>), BlobError>> + use<> {
        self.0.list(None).err_into().try_filter_map(|file| std::future::ready(Ok(named_by(&file.location))))
    }

    pub(crate) fn is_hash(text: &str) -> bool {
        text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    }

    /// Stores the WebP copy, at one width, of the file with this hash.
    pub async fn put_variant(&self, hash: &str, width: u32, bytes: Bytes) -> Result<(), BlobError> {
        self.0.put(&key(hash, Some(width)), bytes.into()).await?;
        Ok(())
    }

    /// Stores a file or a variant that another store has.
    pub async fn copy_from(&self, other: &Blobs, hash: &str, variant: Option<u32>) -> Result<(), BlobError> {
        let mut chunks = other.0.get(&key(hash, variant)).await?.into_stream();
        let mut writer = BufWriter::new(self.0.clone(), key(hash, variant)).with_max_concurrency(PARTS_IN_FLIGHT);
        while let Some(chunk) = chunks.try_next().await? {
            writer.put(chunk).await?;
        }
        Ok(writer.shutdown().await?)
    }

    /// Removes a file with its variants, for good.
    pub async fn erase(&self, hash: &str) -> Result<(), BlobError> {
        let neighbours: Vec<_> =
            self.0.list(Some(&Path::from(hash.get(..2).unwrap_or_default()))).try_collect().await?;
        for file in neighbours.iter().filter(|file| file.location.filename().is_some_and(|name| name.starts_with(hash)))
        {
            self.0.delete(&file.location).await?;
        }
        Ok(())
    }

    /// A file or a variant of it, or a part of either: its length and its bytes.
    pub async fn get(
        &self,
        hash: &str,
        variant: Option<u32>,
        range: Option<Range<u64>>,
    ) -> Result<(u64, impl Stream<Item = Result<Bytes, BlobError>> + use<>), BlobError> {
        let found = self.0.get_opts(&key(hash, variant), GetOptions::new().with_range(range)).await?;
        Ok((found.range.end - found.range.start, found.into_stream().err_into()))
    }
}

fn named_by(path: &Path) -> Option<(String, Option<u32>)> {
    let (hash, rest) = path.filename()?.split_at_checked(64)?;
    let variant = rest.strip_prefix('-').and_then(|rest| rest.strip_suffix(".webp")?.parse().ok());
    (Blobs::is_hash(hash) && *path == key(hash, variant)).then(|| (hash.to_owned(), variant))
}

fn key(hash: &str, variant: Option<u32>) -> Path {
    let name = variant.map_or_else(|| hash.to_owned(), |width| format!("{hash}-{width}.webp"));
    Path::from_iter([hash.get(..2).unwrap_or_default(), &name])
}
