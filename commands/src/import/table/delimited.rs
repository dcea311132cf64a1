//! CSV as people save it: with any of the usual separators, and with titles, gaps and totals around the table.

use std::cmp::Reverse;

use csv::StringRecord;
use daybook_domain::{Refusal, excerpt, formula};
use serde_json::Value as Json;

use super::{Table, fold, numbers};
use crate::import::{Plan, dates};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The separator and the header are found among this many rows.
const SAMPLE_ROWS: usize = 50;
const UNITS: &str = "- $ € £ ¥ % USD EUR GBP CHF kg g km m cm mm ml pcs °C";
const TOTALS: [&str; 8] = ["total", "totals", "grandtotal", "sum", "summe", "gesamt", "totaal", "totale"];

struct Row {
    /// As a spreadsheet numbers it.
    number: usize,
    follows_gap: bool,
    cells: StringRecord,
    has_open_quote: bool,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(str::trim).filter(|cell| !cell.is_empty())
    }

    fn place(&self) -> String {
        format!("Row {}", self.number)
    }

    fn has_values(&self) -> bool {
        let is_year = |cell: &str| cell.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
        let is_number = |cell: &str| numbers::Written::parse(cell).is_some() && !is_year(cell);
        self.filled().any(|cell| is_number(cell) || dates::Written::parse(cell).is_some() || cell.contains("://"))
    }
}

/// `is_known` tells the headers that the collection has a field for.
pub(super) fn read(text: &str, is_known: impl Fn(&str) -> bool, plan: &mut Plan) -> Result<Table, Refusal> {
    // As a table is when it was copied from a chat.
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let text = fenced.map_or(text, |inner| inner.trim_start_matches(char::is_alphabetic));
    let declared = text.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.bytes().next());
    let separator = declared.unwrap_or_else(|| separator_of(text));
    let mut rows = rows(text, separator).skip(declared.iter().len());
    let sample: Vec<Row> = rows.by_ref().take(SAMPLE_ROWS).collect();
    let header_at = header_among(&sample, is_known)?;
    let mut rows = sample.into_iter().chain(rows).peekable();
    for title in rows.by_ref().take(header_at) {
        plan.dropped(title.place(), "It stands above the header, and was taken for a title.");
    }
    let header = rows.next().ok_or_else(|| Refusal::invalid("The file is empty.").hint("Nothing was stored."))?;
    check_quotes(&header)?;
    let mut table = Table::default();
    for name in &header.cells {
        table.add_column(unquoted(name).trim())?;
    }
    let (width, mut is_past_table) = (header.filled().count(), false);
    let mut ending: Vec<(Row, &str)> = Vec::new();
    for row in rows {
        check_quotes(&row)?;
        let first = row.cells.get(0).unwrap_or_default();
        let is_remark = width > 2 && row.filled().count() == 1 && !first.trim().is_empty();
        is_past_table = row.follows_gap || is_past_table && !ending.is_empty();
        if width > 1 && row.filled().eq(header.filled()) {
            plan.dropped(row.place(), "It repeats the header.");
        } else if width > 1 && table.places.is_empty() && row.filled().all(is_unit) {
            plan.dropped(row.place(), "It stands under the header, and was taken for the columns' units.");
        } else if width > 1 && TOTALS.contains(&fold(row.filled().next().unwrap_or_default()).as_str()) {
            ending.push((row, "It ends the table, and was taken for its total."));
        } else if is_remark && (is_past_table || !ending.is_empty() || first.starts_with('#')) {
            ending.push((row, "It stands alone below the table, and was taken for a remark."));
        } else {
            // The table goes on, so those were rows of it after all.
            let mut rows = ending.drain(..).map(|(row, _)| row).chain([row]);
            rows.try_for_each(|row| add(&mut table, &row, separator))?;
        }
    }
    ending.into_iter().for_each(|(row, why)| plan.dropped(row.place(), why));
    Ok(table)
}

fn add(table: &mut Table, row: &Row, separator: u8) -> Result<(), Refusal> {
    let width = table.columns.len();
    if let Some(extra) = row.cells.iter().skip(width).find(|cell| !cell.trim().is_empty()) {
        let (place, extra, separator) = (row.place(), excerpt(extra, 40), char::from(separator));
        return Err(Refusal::invalid(format!(
            "{place} has more cells than the header's {width}: “{extra}” has no column."
        ))
        .hint(format!("Nothing was stored. Put quotes around a value that holds {separator:?}, or name the column.")));
    }
    let cell = |index| match formula::unguard(unquoted(row.cells.get(index).unwrap_or_default())) {
        "" => Json::Null,
        text => text.into(),
    };
    table.add_row(row.place(), (0..width).map(|index| (index, cell(index))))
}

fn is_unit(cell: &str) -> bool {
    let is_bracketed = cell.starts_with('(') && cell.ends_with(')') && !cell.contains(|c: char| c.is_ascii_digit());
    is_bracketed || UNITS.split(' ').any(|unit| unit == cell)
}

/// Without the quotes that a space after the separator hides from the reader, or Excel's ="007".
fn unquoted(cell: &str) -> &str {
    let quoted = cell.strip_prefix(" \"").or_else(|| cell.strip_prefix("=\""));
    quoted.and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"')).unwrap_or(cell)
}

fn check_quotes(row: &Row) -> Result<(), Refusal> {
    if !row.has_open_quote {
        return Ok(());
    }
    Err(Refusal::invalid(format!("{} has a quote that is not closed where its cell ends.", row.place()))
        .hint("Nothing was stored. Inside a quoted cell, write each quote twice."))
}

/// The rows that are not empty.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut number, mut last_filled, mut start) = (0, 0, 0);
    let all = std::iter::from_fn(move || {
        let mut cells = StringRecord::new();
        // Reading text from memory, with rows of any length, cannot fail.
        reader.read_record(&mut cells).ok().filter(|has_read| *has_read)?;
        let end = usize::try_from(reader.position().byte()).ok()?;
        let (before, written) = (text.get(..start)?, text.get(start..end)?);
        // The reader skips blank lines, and may stop between a carriage return and its line feed.
        let gap = &written[..written.len() - written.trim_start_matches(['\r', '\n']).len()];
        let gap = gap.strip_prefix('\n').filter(|_| before.ends_with('\r')).unwrap_or(gap);
        number += 1 + gap.replace("\r\n", "\n").len();
        start = end;
        let swallows_rows = |cell: &str| {
            cell.contains(['\n', '\r'])
                && !written.contains(&format!("\"{}\"", cell.trim_end_matches(' ').replace('"', "\"\"")))
                && !written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
        };
        let has_open_quote = cells.iter().take(Table::MAX_COLUMNS).any(swallows_rows);
        Some(Row { number, follows_gap: false, cells, has_open_quote })
    });
    all.filter(|row| row.filled().next().is_some())
        .map(move |row| Row { follows_gap: row.number > std::mem::replace(&mut last_filled, row.number) + 1, ..row })
}

/// The one that splits the most rows, and splits them most evenly.
fn separator_of(text: &str) -> u8 {
    let fit = |separator: &u8| {
        let widths: Vec<usize> = rows(text, *separator).take(SAMPLE_ROWS).map(|row| row.cells.len()).collect();
        let split = || widths.iter().filter(|width| **width > 1);
        let evenness = split().map(|width| (split().filter(|other| *other == width).count(), *width)).max();
        Reverse((split().count(), evenness))
    };
    SEPARATORS.into_iter().min_by_key(fit).unwrap_or(b',')
}

fn header_among(rows: &[Row], is_known: impl Fn(&str) -> bool) -> Result<usize, Refusal> {
    let Some(first) = rows.first() else { return Ok(0) };
    let known = |row: &Row| row.filled().take(Table::MAX_COLUMNS).filter(|cell| is_known(cell)).count();
    let widths: Vec<usize> = rows.iter().map(|row| row.filled().count()).collect();
    let count = |width: &&usize| widths.iter().filter(|other| other == width).count();
    let usual = widths.iter().max_by_key(|width| (count(width), **width)).copied().unwrap_or(1);
    let is_wide = |at: usize| widths[at] * 2 > usual;
    // A title may fill two cells, as in "Exported:,9 March 2031". A lone cell above a fuller row is always one.
    let is_title = |at: usize| {
        let is_narrower = widths.get(at + 1).is_some_and(|next| widths[at] < *next);
        is_narrower && (rows[at].has_values() || widths[at] == 1 && known(&rows[at]) == 0 && !rows[at + 1].has_values())
    };
    let is_lone_title = |at: usize| {
        let next = rows.iter().skip(at + 1).find(|row| row.cells.len() > 1 && row.filled().count() > 1);
        widths[at] == 1 && known(&rows[at]) == 0 && next.is_some_and(|next| known(next) > 0)
    };
    let found =
        (0..rows.len()).find(|at| (is_wide(*at) || known(&rows[*at]) > 1) && !is_title(*at) && !is_lone_title(*at));
    found.filter(|at| !rows[*at].has_values() || known(&rows[*at]) > 0).ok_or_else(|| {
        let place = found.map_or(first, |at| &rows[at]).place();
        Refusal::invalid(format!("{place} holds values, and no header comes before it."))
            .hint("Nothing was stored. Add a row above it that names each column.")
    })
}
