//! Marks for what a read left out of a long value. Written back, a mark stands for that text again.

use std::{borrow::Cow, hash::Hasher, ops::Range};

use serde_json::Value as Json;

use crate::Refusal;

const OPEN: &str = "[[elided ";
const CLOSE: &str = "]]";
/// No mark is longer.
pub const MARK_BYTES: usize = 40;

/// The text of which a read shows pieces: a string itself, and anything else as JSON.
pub fn source(value: &Json) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// The part of `text` that is shown, with a mark for what comes before and after it.
pub fn piece(text: &str, shown: Range<usize>) -> String {
    let mark = |range: Range<usize>| match text.get(range.clone()) {
        None | Some("") => String::new(),
        Some(hidden) => format!("{OPEN}{}-{} {}{CLOSE}", range.start, range.end, fingerprint(hidden)),
    };
    [&mark(0..shown.start), text.get(shown.clone()).unwrap_or_default(), &mark(shown.end..text.len())].concat()
}

pub fn has_marks(written: &str) -> bool {
    written.contains(OPEN)
}

/// `written`, with each mark replaced by the part of `current` that it stands for.
pub fn restore(name: &str, written: &str, current: &str) -> Result<String, Refusal> {
    let mut parts = written.split(OPEN);
    let mut restored = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let Some((range, print, rest)) = parse(part) else {
            restored.extend([OPEN, part]);
            continue;
        };
        let hidden = current.get(range).filter(|hidden| fingerprint(hidden) == print).ok_or_else(|| {
            Refusal::conflict(format!("The text that an `{OPEN}…{CLOSE}` mark stands for is not in `{name}` any more."))
                .hint("Nothing was saved. Read the entry again, or change a passage with content_replace_text.")
        })?;
        if restored.len() + hidden.len() > written.len() + current.len() {
            return Err(Refusal::invalid(format!("`{name}` repeats an `{OPEN}…{CLOSE}` mark.")));
        }
        restored.extend([hidden, rest]);
    }
    Ok(restored)
}

fn parse(after_open: &str) -> Option<(Range<usize>, &str, &str)> {
    let (mark, rest) = after_open.split_once(CLOSE)?;
    let (range, print) = mark.split_once(' ')?;
    let (start, end) = range.split_once('-')?;
    Some((start.parse().ok()?..end.parse().ok()?, print, rest))
}

fn fingerprint(text: &str) -> String {
    let mut hasher = std::hash::DefaultHasher::new();
    hasher.write(text.as_bytes());
    format!("{:08x}", hasher.finish() as u32)
}
