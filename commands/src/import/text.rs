//! A file of the source as text.

use daybook_domain::Refusal;

use super::Source;

impl Source {
    /// UTF-8, or UTF-16 where a byte order mark says so.
    pub(super) fn strict_text(&self, path: &str) -> Result<String, Refusal> {
        let bytes = self.read(path)?;
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        if is_damaged || text.contains('\0') {
            let line = text.split(['\u{fffd}', '\0']).next().unwrap_or_default().matches('\n').count() + 1;
            return Err(Refusal::invalid(format!("Line {line} of `{path}` is not UTF-8 text."))
                .hint("Nothing was stored. Save the file as UTF-8; Excel calls that “CSV UTF-8”."));
        }
        Ok(text.into_owned())
    }
}
