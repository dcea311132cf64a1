//! Names and labels, which are shown on one line.

use std::ops::RangeInclusive;

use daybook_domain::Refusal;

/// The argument `name` without the space around it, if it has that many characters.
pub(crate) fn one_line<'t>(name: &str, text: &'t str, chars: RangeInclusive<usize>) -> Result<&'t str, Refusal> {
    let text = text.trim();
    if chars.contains(&text.chars().count()) && !text.contains(char::is_control) {
        return Ok(text);
    }
    Err(Refusal::invalid(format!("`{name}` must be one line of {} to {} characters.", chars.start(), chars.end())))
}
