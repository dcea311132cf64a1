//! Adding, changing and deleting media. The bytes are in the store before anything here is decided.

use daybook_domain::{
    Actor, Change, Document, DocumentId, DocumentKind, Properties, Refusal, Value,
    media::{self, File, Media, key, usable_filename},
    page,
};
use daybook_store::{Digest, Secret, SecretKind};
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Decision;

/// An upload URL is this, the media's id, a slash and a token.
pub const UPLOAD_PATH: &str = "/_upload/";
pub const UPLOAD_TIME: SignedDuration = SignedDuration::from_mins(30);

/// A file that the store holds.
#[derive(Clone, Debug)]
pub struct Stored {
    pub file: File,
    pub warnings: Vec<String>,
}

#[derive(Debug, Default)]
pub enum Content {
    #[default]
    Unchanged,
    Stored(Stored),
    /// It will come to an upload URL.
    Awaited,
}

#[derive(Debug, Default)]
pub struct MediaEdit {
    pub filename: Option<String>,
    pub alt: Option<String>,
    pub title: Option<String>,
    pub unset: Vec<String>,
    pub content: Content,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SavedMedia {
    pub id: DocumentId,
    /// For `src`, `href` and `url()`. It keeps working when the file is replaced.
    pub url: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub mime: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    #[serde(flatten)]
    pub upload: Option<UploadUrl>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UploadUrl {
    pub upload_url: String,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
    pub how: &'static str,
}

/// What an upload URL stands for. It is kept among the secrets under the media's id, so a new one ends the last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ticket {
    pub media: DocumentId,
    /// Who asked. The upload is theirs, and needs the rights that they hold when it comes.
    pub actor: Actor,
    token_digest: String,
    expires_at: Timestamp,
}

impl Ticket {
    pub fn admits(&self, token: &str, now: Timestamp) -> bool {
        Digest::of(token).to_string() == self.token_digest && now < self.expires_at
    }

    /// What the draft holds while it waits for this very upload.
    fn mark(&self) -> Value {
        Value::Integer(self.expires_at.as_millisecond())
    }

    pub fn spent() -> Refusal {
        Refusal::not_found("This upload URL has been used, has expired or never existed.")
            .hint("Nothing was stored. media_update with `upload: true` gives a new one.")
    }
}

pub fn add(decision: &mut Decision<'_>, edit: &MediaEdit) -> Result<SavedMedia, Refusal> {
    add_as(decision, decision.new_id(), edit)
}

pub(crate) fn add_as(decision: &mut Decision<'_>, id: DocumentId, edit: &MediaEdit) -> Result<SavedMedia, Refusal> {
    let root = decision.new_node_id();
    let given = edit.filename.as_deref().unwrap_or("file");
    let mut properties = Properties::from_iter([
        (page::key::SLUG, Value::text(id.to_string())),
        (page::key::TITLE, Value::text(given.rsplit(['/', '\\']).next().unwrap_or(given))),
        (key::DRAFT_KEY, Value::text(random_key())),
    ]);
    let upload = apply_edit(decision, id, edit, &mut properties)?;
    decision.apply(id, Change::Create { kind: DocumentKind::Media, root, properties })?;
    saved(decision, id, upload, "Added")
}

pub fn update(decision: &mut Decision<'_>, name: &str, edit: &MediaEdit) -> Result<SavedMedia, Refusal> {
    let site = decision.site().clone();
    let (id, _) = media::find(&site, name)?;
    let root = site.find_draft(&id.to_string(), &[DocumentKind::Media])?.root();
    let mut properties = root.to_new().properties;
    let upload = apply_edit(decision, id, edit, &mut properties)?;
    decision.edit_properties(root.id(), |current| *current = properties)?;
    saved(
        decision,
        id,
        upload,
        if matches!(edit.content, Content::Stored(_)) { "Uploaded a file for" } else { "Changed" },
    )
}

/// Takes the file that came to an upload URL. Of two that race, the second finds the mark gone.
pub fn complete(decision: &mut Decision<'_>, ticket: &Ticket, stored: Stored) -> Result<SavedMedia, Refusal> {
    let draft = decision.site().draft(ticket.media);
    if draft.and_then(|draft| draft.root().get(key::AWAITED)) != Some(&ticket.mark()) {
        return Err(Ticket::spent());
    }
    update(decision, &ticket.media.to_string(), &MediaEdit { content: Content::Stored(stored), ..MediaEdit::default() })
}

fn apply_edit(
    decision: &mut Decision<'_>,
    id: DocumentId,
    edit: &MediaEdit,
    properties: &mut Properties,
) -> Result<Option<UploadUrl>, Refusal> {
    for (key, text) in [(key::ALT, &edit.alt), (page::key::TITLE, &edit.title)] {
        text.iter().for_each(|text| properties.set(key, Value::text(text.as_str())));
    }
    for name in &edit.unset {
        if name != key::ALT {
            return Err(Refusal::unknown("name in `unset`", name, [key::ALT]));
        }
        properties.remove(name);
    }
    let mut upload = None;
    match &edit.content {
        Content::Unchanged => {}
        Content::Awaited => upload = Some(await_upload(decision, id, properties)?),
        Content::Stored(Stored { file, warnings }) => {
            if properties.get(key::HASH).and_then(Value::as_str).is_some_and(|old| old != file.hash) {
                properties.set(key::DRAFT_KEY, Value::text(random_key()));
            }
            file.write_to(properties);
            warnings.iter().for_each(|warning| decision.warn(warning));
            if properties.get(key::AWAITED).is_some() {
                properties.remove(key::AWAITED);
                decision.keep_secret(Secret { kind: SecretKind::Upload, name: id.to_string(), value: None });
            }
        }
    }
    let text = |key| properties.get(key).and_then(Value::as_str);
    let given = edit.filename.as_deref().or(text(key::FILENAME)).unwrap_or("file");
    let filename = usable_filename(given, text(key::TYPE).and_then(media::Format::of_mime));
    properties.set(key::FILENAME, Value::text(filename));
    Ok(upload)
}

fn await_upload(
    decision: &mut Decision<'_>,
    id: DocumentId,
    properties: &mut Properties,
) -> Result<UploadUrl, Refusal> {
    let (token, expires_at) = (random_key(), decision.now() + UPLOAD_TIME);
    let token_digest = Digest::of(&token).to_string();
    let ticket = Ticket { media: id, actor: decision.rights().actor, token_digest, expires_at };
    properties.set(key::AWAITED, ticket.mark());
    let value = serde_json::to_string(&ticket).map_err(|error| Refusal::unavailable(error.to_string()))?;
    decision.keep_secret(Secret { kind: SecretKind::Upload, name: id.to_string(), value: Some(value) });
    Ok(UploadUrl {
        upload_url: decision.url().join(&format!("{UPLOAD_PATH}{id}/{token}")),
        expires_at,
        how: "Run `curl -T FILE <uploadUrl>`, or give the link to a person to open in a browser.",
    })
}

fn random_key() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

fn saved(
    decision: &mut Decision<'_>,
    id: DocumentId,
    upload: Option<UploadUrl>,
    did: &str,
) -> Result<SavedMedia, Refusal> {
    let site = decision.site().clone();
    let media = Media(site.find_draft(&id.to_string(), &[DocumentKind::Media])?);
    decision.summarize(format!("{did} the media “{}”", media.0.title()));
    let file = media.file();
    let (width, height) = file.as_ref().and_then(|file| file.size).unzip();
    Ok(SavedMedia {
        id,
        url: media.url(decision.url()),
        mime: file.map(|file| file.format.mime),
        width,
        height,
        upload,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct DeleteMedia {
    pub id: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeletedMedia {
    pub id: DocumentId,
    pub was_live: bool,
}

pub fn delete(decision: &mut Decision<'_>, input: DeleteMedia) -> Result<DeletedMedia, Refusal> {
    let site = decision.site().clone();
    let (id, versions) = media::find(&site, &input.id)?;
    decision.delete(id)?;
    decision.summarize(format!("Deleted the media “{}”", versions.any().map_or("", Document::title)));
    Ok(DeletedMedia { id, was_live: versions.live().is_some() })
}
