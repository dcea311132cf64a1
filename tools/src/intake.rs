//! Taking a file in: from wherever it comes into a temporary file, through cleaning, into the store.
//!
//! All of it happens before the writer is asked, and images are worked on by at most half of the cores.

use std::{num::NonZero, path::PathBuf, sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use bytes::Bytes;
use daybook_commands::{
    media::{self, Stored, Ticket},
    writer::{Call, Command, event_time},
};
use daybook_domain::{
    DocumentId, Refusal,
    access::Rights,
    limits::UPLOAD_BYTES,
    media::{File, Group},
};
use daybook_outbound::{Client, Request};
use daybook_store::{BlobError, Blobs, SecretKind};
use futures_util::{Stream, StreamExt};
use http::Method;
use tempfile::TempDir;
use tokio::{io::AsyncWriteExt, sync::Semaphore};

use crate::{Catalog, Channel, JsonObject, Tool, tool::to_object};

const UPLOAD_TOOL: &str = "media_upload";
const DOWNLOAD_TIME: Duration = Duration::from_secs(120);
const SILENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Intake {
    blobs: Blobs,
    /// Holds the temporary files. They have no names, so a crash leaves none behind.
    folder: PathBuf,
    image_workers: Arc<Semaphore>,
}

impl Intake {
    pub(crate) fn new(blobs: Blobs, folder: PathBuf) -> Intake {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Intake { blobs, folder, image_workers: Arc::new(Semaphore::new((cores / 2).clamp(1, 4))) }
    }

    /// An intake for a dry run. What it stores goes when the folder is dropped.
    pub(crate) fn throwaway(&self) -> Result<(Intake, TempDir), Refusal> {
        let folder = tempfile::tempdir_in(&self.folder).map_err(BlobError::from)?;
        Ok((Intake { blobs: Blobs::open(folder.path(), None)?, ..self.clone() }, folder))
    }

    pub async fn take_bytes(&self, bytes: Bytes) -> Result<Stored, Refusal> {
        self.take(futures_util::stream::iter([Ok(bytes)])).await
    }

    pub(crate) async fn take_base64(&self, text: String) -> Result<Stored, Refusal> {
        self.take_bytes(decode_base64(text).await?.into()).await
    }

    /// Copies a file that a throwaway intake took.
    pub(crate) async fn keep(&self, from: &Intake, file: &File) -> Result<(), Refusal> {
        for variant in std::iter::once(None).chain(file.variants.iter().copied().map(Some)) {
            self.blobs.copy_from(&from.blobs, &file.hash, variant).await?;
        }
        Ok(())
    }

    pub async fn take_url(&self, client: &Client, url: &str) -> Result<Stored, Refusal> {
        let request = Request::new(Method::GET, url).map_err(not_fetched)?;
        let request = Request { max_bytes: UPLOAD_BYTES, timeout: DOWNLOAD_TIME, ..request };
        let response = client.send(request).await.map_err(not_fetched)?;
        if !response.status().is_success() {
            return Err(Refusal::invalid(format!("`sourceUrl` answered {}.", response.status())));
        }
        self.take(futures_util::stream::try_unfold(response, async |mut response| {
            Ok(response.chunk().await.map_err(not_fetched)?.map(|chunk| (chunk, response)))
        }))
        .await
    }

    pub async fn take(&self, chunks: impl Stream<Item = Result<Bytes, Refusal>>) -> Result<Stored, Refusal> {
        let (mut upload, received) = self.spool(chunks).await?;
        let (format, mut upload) = blocking(move || Ok((daybook_uploads::identify(&mut upload)?, upload))).await?;
        let worker = match format.group {
            Group::Image => self.image_workers.clone().acquire_owned().await.ok(),
            _ => None,
        };
        // The permit goes with the work, which carries on if the caller hangs up.
        let clean = move || {
            let _worker = worker;
            Ok((daybook_uploads::clean(&mut upload, format)?, upload))
        };
        let (cleaned, upload) = blocking(clean).await?;
        let (bytes, hash) = match cleaned.rewritten {
            Some(rewritten) => (rewritten.len() as u64, self.blobs.put(rewritten).await?),
            None => (received, self.blobs.put_file(upload.into()).await?),
        };
        let variants = cleaned.variants.iter().map(|(width, _)| *width).collect();
        for (width, variant) in cleaned.variants {
            self.blobs.put_variant(&hash, width, variant).await?;
        }
        Ok(Stored { file: File { hash, format, bytes, size: cleaned.size, variants }, warnings: cleaned.warnings })
    }

    pub(crate) async fn spool(
        &self,
        chunks: impl Stream<Item = Result<Bytes, Refusal>>,
    ) -> Result<(std::fs::File, u64), Refusal> {
        let file = tokio::fs::File::from(tempfile::tempfile_in(&self.folder).map_err(BlobError::from)?);
        let (mut file, mut chunks, mut received) = (file, std::pin::pin!(chunks), 0);
        let stalled = |_| Refusal::invalid("The upload stalled.").hint("Nothing was stored. Send it again.");
        while let Some(chunk) = tokio::time::timeout(SILENCE, chunks.next()).await.map_err(stalled)?.transpose()? {
            received += chunk.len() as u64;
            check_upload_size(received)?;
            file.write_all(&chunk).await.map_err(BlobError::from)?;
        }
        file.flush().await.map_err(BlobError::from)?;
        Ok((file.into_std().await, received))
    }
}

impl Catalog {
    /// The ticket behind an upload URL, if it still holds and so do the rights of whoever asked for it.
    pub async fn upload_ticket(&self, media_id: &str, token: &str) -> Result<Ticket, Refusal> {
        let media_id: DocumentId = media_id.parse().map_err(|_| Ticket::spent())?;
        let kept = self.log().secret(SecretKind::Upload, &media_id.to_string()).await?;
        let ticket = kept.and_then(|kept| serde_json::from_str::<Ticket>(&kept).ok());
        let now = event_time(&self.log().state());
        let ticket = ticket.filter(|ticket| ticket.admits(token, now)).ok_or_else(Ticket::spent)?;
        let caller = self.caller(ticket.actor, Channel::Program).await?;
        may_upload(self.tool(UPLOAD_TOOL), &caller.rights)?;
        caller.state.site_for(ticket.actor).draft(ticket.media).map(|_| ticket).ok_or_else(Ticket::spent)
    }

    /// Takes the file for an upload URL, as a call by whoever asked for it. A refused file does not use the URL up.
    pub async fn upload(
        &self,
        ticket: Ticket,
        chunks: impl Stream<Item = Result<Bytes, Refusal>>,
    ) -> Result<JsonObject, Refusal> {
        // The writer would refuse a call over the budget only once its file is stored.
        self.admit_now(ticket.actor, None).inspect_err(|refusal| self.count_over_budget(ticket.actor, refusal))?;
        let stored = self.services.intake.take(chunks).await;
        let arguments = serde_json::json!({ "id": ticket.media, "via": "uploadUrl" }).to_string();
        let call = Call { tool: Some(UPLOAD_TOOL.into()), arguments: Some(arguments), ..Call::by(ticket.actor) };
        let tool = self.tool(UPLOAD_TOOL);
        let command = Command::new(call, move |decision| {
            may_upload(tool, &decision.rights())?;
            to_object(media::complete(decision, &ticket, stored.clone()?)?)
        });
        self.writer().execute(command).await
    }
}

/// Base64 in either alphabet, with or without padding and line breaks, or a `data:` URL of it.
pub(crate) async fn decode_base64(text: String) -> Result<Vec<u8>, Refusal> {
    let decode = move || {
        let digits = text.split_once(";base64,").map_or(text.as_str(), |(_, digits)| digits).bytes();
        let standard = digits.filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').map(|byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        });
        BASE64_STANDARD_NO_PAD.decode(standard.collect::<Vec<u8>>()).map_err(|_| {
            Refusal::invalid("`data` is not base64, or is cut short.")
                .hint("Nothing was stored. Leave `data` out to get an upload URL, which suits large files.")
        })
    };
    blocking(decode).await
}

fn may_upload(tool: Option<&Tool>, rights: &Rights) -> Result<(), Refusal> {
    tool.ok_or_else(Ticket::spent)?.permits(rights)
}

pub fn check_upload_size(bytes: u64) -> Result<(), Refusal> {
    if bytes > UPLOAD_BYTES { Err(too_large()) } else { Ok(()) }
}

fn too_large() -> Refusal {
    Refusal::too_large(format!("An upload is limited to {} MiB.", UPLOAD_BYTES >> 20)).hint("Nothing was stored.")
}

fn not_fetched(error: daybook_outbound::Error) -> Refusal {
    match error {
        daybook_outbound::Error::TooLarge(_) => too_large(),
        error @ daybook_outbound::Error::Unapproved(_) => {
            Refusal::forbidden(format!("`sourceUrl` could not be fetched: {error}."))
                .hint("Nothing was stored. Add it to `hosts` in plugin.json, and install the plugin again.")
        }
        error => Refusal::invalid(format!("`sourceUrl` could not be fetched: {error}."))
            .hint("Nothing was stored. Give a public address, or leave it out to get an upload URL."),
    }
}

/// A decoder that panics on a strange file fails that one upload.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T, Refusal> + Send + 'static) -> Result<T, Refusal> {
    let failed = |_| Err(Refusal::invalid("This file could not be read.").hint("Nothing was stored. Export it again."));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(failed)
}
