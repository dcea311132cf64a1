//! The one-time URL to which a source is sent. It stands for one caller and the wishes that they gave.

use bytes::Bytes;
use daybook_commands::media::{UPLOAD_PATH, UPLOAD_TIME, UploadUrl};
use daybook_domain::{Actor, Refusal, Seq, Text};
use daybook_store::{Digest, SecretKind};
use futures_util::Stream;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{may_import, tool::Wishes};
use crate::{Caller, Catalog, Channel, tool::Outcome};

/// Stands in an upload URL where one for media has the media's id.
pub const IMPORT_UPLOADS: &str = "import";

#[derive(Debug, Serialize, Deserialize)]
struct Kept {
    actor: Actor,
    client: Option<Text>,
    is_agent: bool,
    wishes: Wishes,
    /// The end of the log when it was asked for.
    seq: Seq,
    expires_at: Timestamp,
}

pub struct ImportTicket {
    name: String,
    kept: Kept,
}

impl Catalog {
    pub(super) async fn import_upload_url(&self, caller: &Caller, wishes: Wishes) -> Result<UploadUrl, Refusal> {
        let (token, expires_at) = (format!("{:032x}", rand::random::<u128>()), Timestamp::now() + UPLOAD_TIME);
        let (actor, client, is_agent) = (caller.rights.actor, caller.client.clone(), caller.channel == Channel::Agent);
        let kept = Kept { actor, client, is_agent, wishes, seq: caller.state.seq, expires_at };
        let kept = serde_json::to_string(&kept).map_err(|error| Refusal::unavailable(error.to_string()))?;
        self.log().add_secret(SecretKind::ImportUpload, &Digest::of(&token).to_string(), &kept).await?;
        let upload_url = self.writer().url().join(&format!("{UPLOAD_PATH}{IMPORT_UPLOADS}/{token}"));
        Ok(UploadUrl { upload_url, expires_at, how: "Run `curl -T FILE <uploadUrl>`. It answers with the report." })
    }

    /// The ticket behind an upload URL, if it still holds and so do the rights of whoever asked for it.
    pub async fn import_ticket(&self, token: &str) -> Result<ImportTicket, Refusal> {
        let name = Digest::of(token).to_string();
        let kept = self.log().secret(SecretKind::ImportUpload, &name).await?;
        let kept = kept.and_then(|kept| serde_json::from_str::<Kept>(&kept).ok());
        let kept = kept.filter(|kept| Timestamp::now() < kept.expires_at).ok_or_else(spent)?;
        may_import(&self.caller(kept.actor, Channel::Program).await?.rights)?;
        Ok(ImportTicket { name, kept })
    }

    /// An upload that breaks off does not use the URL up.
    pub async fn import_upload(
        &self,
        ImportTicket { name, kept }: ImportTicket,
        chunks: impl Stream<Item = Result<Bytes, Refusal>>,
    ) -> Outcome {
        self.admit_now(kept.actor, None).inspect_err(|refusal| self.count_over_budget(kept.actor, refusal))?;
        let (file, _) = self.services.intake.spool(chunks).await?;
        if !self.log().remove_secret(SecretKind::ImportUpload, &name).await? {
            return Err(spent());
        }
        let channel = if kept.is_agent { Channel::Agent } else { Channel::Program };
        let caller = Caller { client: kept.client, ..self.caller(kept.actor, channel).await? };
        self.import_file(caller, kept.wishes.seen_up_to(kept.seq), file).await
    }
}

fn spent() -> Refusal {
    Refusal::not_found("This upload URL has been used, has expired or never existed.")
        .hint("Nothing was stored. site_import gives a new one.")
}
