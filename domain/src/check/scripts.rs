//! Rules for the drafts of scripts.

use super::Edited;
use crate::{Refusal, excerpt, script::Script};

pub(super) fn check(edited: &Edited<'_>) -> Result<(), Refusal> {
    let script = Script(edited.draft);
    if edited.draft.len() > 1 || script.src().is_some() && !script.code().is_empty() {
        return Err(Refusal::invalid("A script holds either `code` or the `src` of outside code, and nothing else."));
    }
    let is_https = |url: &str| {
        url.strip_prefix("https://").is_some_and(|rest| !rest.is_empty() && !rest.contains(char::is_whitespace))
    };
    match script.src().filter(|url| !is_https(url)) {
        Some(url) => Err(Refusal::invalid(format!("`src` must be an https URL, which `{}` is not.", excerpt(url, 80)))),
        None => Ok(()),
    }
}
