//! Fitting a read into its budget, which counts bytes of JSON.

use serde::Serialize;

pub fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// The rows that fit into `room`, and the cursor of the first that does not. One always fits, so that paging gets on.
pub fn fitting_rows<Cursor, Row: Serialize>(
    rows: impl Iterator<Item = (Cursor, Row)>,
    room: usize,
) -> (Vec<Row>, Option<Cursor>) {
    let (mut fitted, mut spent) = (Vec::new(), 0);
    for (cursor, row) in rows {
        spent += json_bytes(&row) + 1;
        if spent > room && !fitted.is_empty() {
            return (fitted, Some(cursor));
        }
        fitted.push(row);
    }
    (fitted, None)
}

/// What one byte of text takes in a JSON string.
pub(crate) fn byte_cost(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 2,
        0..0x20 => 6,
        _ => 1,
    }
}

/// What a text takes in a JSON string, without the quotes.
pub(crate) fn text_cost(text: &str) -> usize {
    text.bytes().map(byte_cost).sum()
}

/// The length of the longest start of `text` that costs no more than `room`.
pub(crate) fn fitting_length(text: &str, room: usize, cost_of: fn(u8) -> usize) -> usize {
    let mut spent = 0;
    let over = text.bytes().position(|byte| {
        spent += cost_of(byte);
        spent > room
    });
    over.map_or(text.len(), |at| text.floor_char_boundary(at))
}
