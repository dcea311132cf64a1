//! Printing. Users' text reaches a terminal only as text, and a closed pipe is an error rather than a panic.

use std::{
    fmt::{Display, Write as _},
    io::{self, IsTerminal, Write},
};

use serde::Serialize;

/// Characters that move the cursor, start an escape sequence or reorder a line.
fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with unsafe characters spelled out as JSON does.
pub fn printable(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut safe, character| {
        if is_unsafe(character) {
            _ = write!(safe, "\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
        safe
    })
}

pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// Indented for a person, and on one line for a program.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let json =
        if io::stdout().is_terminal() { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
    json?.lines().try_for_each(|line| print(printable(line)))
}

/// Columns as wide as their widest cell.
pub fn print_table<const N: usize>(heading: [&str; N], rows: impl Iterator<Item = [String; N]>) -> io::Result<()> {
    let rows: Vec<[String; N]> =
        std::iter::once(heading.map(str::to_owned)).chain(rows.map(|row| row.map(|cell| printable(&cell)))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default());
    rows.iter().try_for_each(|row| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        print(cells.join("  ").trim_end())
    })
}

/// A time from a result, to the minute and in UTC.
pub fn minute(time: &serde_json::Value) -> Option<String> {
    Some(time.as_str()?.parse::<jiff::Timestamp>().ok()?.strftime("%F %R").to_string())
}
