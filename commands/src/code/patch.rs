//! Edits to a text, each placed by line numbers or by the text that it replaces.

use std::{borrow::Cow, ops::Range};

use daybook_domain::Refusal;
use schemars::JsonSchema;
use serde::Deserialize;

/// Each may search the whole text.
const MOST_EDITS: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    /// Text that occurs once.
    pub old_text: Option<String>,
    /// Or the first line to replace, from 1.
    pub line: Option<usize>,
    /// How many lines to replace: 1 by default, 0 to insert before `line`.
    pub count: Option<usize>,
    /// Leave it out to delete.
    pub new_text: Option<String>,
}

pub(super) fn apply(text: &str, edits: &[TextEdit]) -> Result<String, Refusal> {
    if !(1..=MOST_EDITS).contains(&edits.len()) {
        return Err(Refusal::invalid(format!("`edits` must hold 1 to {MOST_EDITS} edits.")));
    }
    let place = |(index, edit)| place(text, edit).map_err(|refusal| refusal.within(format_args!("edits[{index}]")));
    let mut placed = edits.iter().enumerate().map(place).collect::<Result<Vec<_>, _>>()?;
    placed.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut patched, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in placed {
        let between = text.get(copied..range.start).ok_or_else(|| Refusal::invalid("Two edits overlap."))?;
        patched.extend([between, &new]);
        copied = range.end;
    }
    Ok(patched + &text[copied..])
}

fn place<'a>(text: &str, edit: &'a TextEdit) -> Result<(Range<usize>, Cow<'a, str>), Refusal> {
    let new = edit.new_text.as_deref().unwrap_or_default();
    match (edit.old_text.as_deref().filter(|old| !old.is_empty()), edit.line) {
        (Some(old), None) if edit.count.is_none() => match (text.find(old), text.rfind(old)) {
            (Some(first), Some(last)) if first == last => Ok((first..first + old.len(), new.into())),
            (Some(_), _) => Err(Refusal::invalid("`oldText` occurs more than once.")
                .hint("Nothing was saved. Include more of the text around it.")),
            (None, _) => Err(Refusal::invalid("`oldText` does not occur.")
                .hint("Nothing was saved. Copy it from site_read_code_asset, without the line numbers.")),
        },
        (None, Some(line)) => {
            let range = lines(text, line, edit.count.unwrap_or(1))?;
            let follows_open_line = range.start > 0 && !text[..range.start].ends_with('\n');
            let line_break = |is_needed: bool| if is_needed && !new.is_empty() { "\n" } else { "" };
            Ok((range, [line_break(follows_open_line), new, line_break(!new.ends_with('\n'))].concat().into()))
        }
        _ => Err(Refusal::invalid("Give either `oldText`, or `line` and perhaps `count`.")),
    }
}

fn lines(text: &str, first: usize, count: usize) -> Result<Range<usize>, Refusal> {
    let ends = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let boundary = |lines_before: usize| std::iter::once(0).chain(ends.clone()).nth(lines_before);
    let range = first.checked_sub(1).and_then(|before| Some(boundary(before)?..boundary(before.checked_add(count)?)?));
    range.ok_or_else(|| Refusal::invalid(format!("Those lines are not in the text, which has {}.", ends.count())))
}
