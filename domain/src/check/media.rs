//! Rules for media documents.

use super::Edited;
use crate::{
    Document, Refusal, limits,
    media::{Media, key},
};

pub(super) fn check(edited: &Edited<'_>) -> Result<(), Refusal> {
    let (draft, media) = (edited.draft, Media(edited.draft));
    if draft.len() > 1 || draft.root().get(key::HASH).is_some() && media.file().is_none() {
        return Err(Refusal::invalid("A media document describes one uploaded file, and holds nothing else."));
    }
    let is_key = |key: &str| key.len() >= 16 && key.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if !draft.root().text(key::DRAFT_KEY).is_none_or(is_key) || media.filename().contains('/') {
        return Err(Refusal::invalid("That would give the media an address that does not work."));
    }
    let texts = [("title", draft.title()), ("filename", media.filename()), ("alt", media.alt().unwrap_or_default())];
    match texts.into_iter().find(|(_, text)| text.chars().count() > limits::MEDIA_TEXT_CHARS) {
        Some((name, _)) => {
            Err(Refusal::too_large(format!("`{name}` is limited to {} characters.", limits::MEDIA_TEXT_CHARS)))
        }
        None => Ok(()),
    }
}

pub(super) fn check_live(document: &Document) -> Result<(), Refusal> {
    Media(document).file().map(drop).ok_or_else(|| {
        Refusal::invalid(format!("The media “{}” ({}) is still waiting for its file.", document.title(), document.id()))
            .hint("Nothing was published. Send the file to its upload URL first; media_update gives a new one.")
    })
}
