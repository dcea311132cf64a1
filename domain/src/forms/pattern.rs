//! A control's `pattern`, matched in time that grows only with the answer's length.

use regex::RegexBuilder;

const COMPILED_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct Pattern {
    pub source: String,
    /// The control's `title`, which browsers show as well.
    pub title: Option<String>,
}

impl Pattern {
    /// A pattern that needs backtracking, as a look-ahead does, is left to the browser.
    pub(super) fn check(&self, text: &str) -> Result<(), String> {
        let whole =
            RegexBuilder::new(&format!("^(?:{})$", self.with_ascii_classes())).size_limit(COMPILED_BYTES).build();
        match (whole.is_ok_and(|whole| !whole.is_match(text)), &self.title) {
            (false, _) => Ok(()),
            (true, Some(title)) => Err(format!("Use this format: {title}")),
            (true, None) => Err("This is not in the format that is asked for.".to_owned()),
        }
    }

    /// In a browser, `\d` and `\w` are ASCII only.
    fn with_ascii_classes(&self) -> String {
        let classes = [(r"\d", "[[:digit:]]"), (r"\D", "[[:^digit:]]"), (r"\w", "[[:word:]]"), (r"\W", "[[:^word:]]")];
        let spelled =
            |part: &str| classes.iter().fold(part.to_owned(), |part, (short, long)| part.replace(short, long));
        self.source.split(r"\\").map(spelled).collect::<Vec<_>>().join(r"\\")
    }
}
