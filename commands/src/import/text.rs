//! A file of the source as text.

use daybook_domain::{Refusal, excerpt};
use encoding_rs::{Encoding, UTF_8};

use super::Input;

impl Input<'_> {
    /// UTF-8, or UTF-16 where a byte order mark says so. The bytes of the older encodings do not tell which one they
    /// are in, so the caller has to.
    pub(super) fn text(self, path: &str) -> Result<String, Refusal> {
        let bytes = self.source.read(path)?;
        let encoding = match self.options.encoding.as_deref().filter(|_| str::from_utf8(&bytes).is_err()) {
            Some(label) => Encoding::for_label(label.as_bytes()).ok_or_else(|| {
                Refusal::invalid(format!("There is no encoding `{}`.", excerpt(label, 40)))
                    .hint("Nothing was stored. Name it like `windows-1252`, `macintosh` or `shift_jis`.")
            })?,
            None => UTF_8,
        };
        let (text, encoding, is_damaged) = encoding.decode(&bytes);
        if is_damaged || text.contains('\0') {
            let line = text.split(['\u{fffd}', '\0']).next().unwrap_or_default().matches('\n').count() + 1;
            return Err(Refusal::invalid(format!("Line {line} of `{path}` is not {} text.", encoding.name())).hint(
                "Nothing was stored. Save the file as UTF-8, or name its encoding: Excel's plain CSV is \
                `--encoding windows-1252` in Western Europe and the Americas.",
            ));
        }
        Ok(text.into_owned())
    }
}
