//! Diff and merge of text by words.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Past this many tokens a changed stretch is one edit, which bounds the time that a diff can take.
const MAX_TOKENS: usize = 20_000;

/// Replaces a byte range of the old text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit<'a> {
    pub old: Range<usize>,
    pub new: &'a str,
}

/// The edits that turn `old` into `new`, in order. They start and end between words.
pub(crate) fn edits<'a>(old: &str, new: &'a str) -> Vec<Edit<'a>> {
    let mut changes: Vec<[Range<usize>; 2]> = Vec::new();
    let lines = changed_ranges([old, new], unshared_middle(old, new), |text| text.split_inclusive('\n').collect());
    for [old_range, new_range] in lines.into_iter().flat_map(|ranges| changed_ranges([old, new], ranges, words)) {
        match changes.last_mut() {
            // Rewording a phrase is one edit, though its spaces survive.
            Some([last_old, last_new]) if old[last_old.end..old_range.start].bytes().all(|byte| byte == b' ') => {
                (last_old.end, last_new.end) = (old_range.end, new_range.end);
            }
            _ => changes.push([old_range, new_range]),
        }
    }
    changes.into_iter().map(|[old, new_range]| Edit { old, new: &new[new_range] }).collect()
}

/// Both sides' edits in one text, or `None` where they changed the same words.
pub fn merge_words(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let mut all = [edits(base, ours), edits(base, theirs)].concat();
    all.sort_by_key(|edit| (edit.old.start, edit.old.end));
    all.dedup();
    if all.windows(2).any(|pair| pair[0].old.end >= pair[1].old.start) {
        return None;
    }
    let mut merged = String::with_capacity(ours.len().max(theirs.len()));
    let mut done = 0;
    for edit in all {
        merged.extend([&base[done..edit.old.start], edit.new]);
        done = edit.old.end;
    }
    merged.push_str(&base[done..]);
    Some(merged)
}

/// Scripts written without spaces have no visible word ends, so each of their characters stands alone.
fn joins_word(character: char) -> bool {
    character.is_alphanumeric() && character < '\u{2e80}'
}

fn words(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.len() - rest.trim_start_matches(joins_word).len();
        let (token, tail) = rest.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        rest = tail;
    }
    tokens
}

/// What is left of each text without the whole words that both start and end with.
fn unshared_middle(old: &str, new: &str) -> [Range<usize>; 2] {
    let same_start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let start = old[..old.floor_char_boundary(same_start)].trim_end_matches(joins_word).len();
    let same_end = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
    let end = old[old.ceil_char_boundary(old.len() - same_end)..].trim_start_matches(joins_word).len();
    [start..old.len() - end, start..new.len() - end]
}

fn changed_ranges(texts: [&str; 2], within: [Range<usize>; 2], split: fn(&str) -> Vec<&str>) -> Vec<[Range<usize>; 2]> {
    let [old, new] = [0, 1].map(|side| split(&texts[side][within[side].clone()]));
    if old.len() + new.len() > MAX_TOKENS {
        return vec![within];
    }
    let mut offsets = [within[0].start, within[1].start];
    let mut changes = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old_tokens, new_tokens) = operation.as_tag_tuple();
        let lengths = [&old[old_tokens], &new[new_tokens]].map(|tokens| tokens.iter().map(|t| t.len()).sum::<usize>());
        let ranges = [0, 1].map(|side| offsets[side]..offsets[side] + lengths[side]);
        offsets = [ranges[0].end, ranges[1].end];
        if tag != DiffTag::Equal {
            changes.push(ranges);
        }
    }
    changes
}
