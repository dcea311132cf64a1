//! Reading a column as one type of field. What a cell leaves open, such as the order in 01/02/2024, the others decide.

use daybook_domain::{
    Refusal,
    content::{Decimal, Field, FieldType},
    excerpt,
};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::Value as Json;

use super::{Column, numbers};
use crate::import::{Options, Plan, dates};

const MEND: &str = "Nothing was stored. Correct or empty that cell, and import again.";
const NO_VALUE: [&str; 9] = ["n/a", "#n/a", "na", "null", "nan", "none", "-", "–", "—"];
/// In pairs: the word for true, then the word for false.
const PLAIN_TRUTHS: [&str; 8] = ["true", "false", "yes", "no", "wahr", "falsch", "vrai", "faux"];
const OTHER_TRUTHS: [&str; 16] =
    ["1", "0", "y", "n", "t", "f", "on", "off", "ja", "nein", "oui", "non", "sí", "nee", "x", "✗"];

/// What a column has to become.
#[derive(Clone, Debug)]
pub(in crate::import) struct Wanted {
    pub kind: FieldType,
    pub is_many: bool,
    pub choices: Vec<String>,
    pub currency: Option<String>,
}

impl Wanted {
    pub fn plain(kind: FieldType) -> Wanted {
        Wanted { kind, is_many: kind == FieldType::MultiSelect, choices: Vec::new(), currency: None }
    }

    pub fn of(field: &Field<'_>) -> Wanted {
        let currency = (field.kind == FieldType::Money).then(|| field.currency().to_owned());
        Wanted {
            kind: field.kind,
            is_many: field.is_many(),
            choices: field.choices().map(str::to_owned).collect(),
            currency,
        }
    }
}

pub(in crate::import) struct Reader<'a> {
    /// Of each row.
    pub places: &'a [String],
    pub options: &'a Options,
    pub zone: TimeZone,
    /// A program wrote the file: its spaces are meant, and its numbers have a decimal point.
    pub is_exact: bool,
}

impl Reader<'_> {
    /// Turns the cells into values as `content_create_document` takes them.
    pub fn read(&self, column: &mut Column, wanted: &Wanted, plan: &mut Plan) -> Result<(), Refusal> {
        use FieldType::*;
        let is_prose = matches!(wanted.kind, LongText | Markdown | Html);
        let takes_any_word = is_prose || wanted.is_many || matches!(wanted.kind, Text | Select | Relation | Json);
        let header = column.header.clone();
        self.convert(column, |text, place| {
            Ok(match text.trim() {
                _ if self.is_exact => text.into(),
                "" => serde_json::Value::Null,
                word if !takes_any_word && is_no_value(word) => {
                    plan.changed(place, format!("“{word}” under `{header}` was read as no value."));
                    serde_json::Value::Null
                }
                _ if is_prose => text.replace("\r\n", "\n").into(),
                trimmed => trimmed.into(),
            })
        })?;
        match wanted.kind {
            _ if wanted.is_many => self.read_lists(column, wanted),
            Number | Money => self.read_numbers(column, wanted),
            Date | DateTime => self.read_dates(column, wanted.kind, plan),
            Boolean => {
                let numbers = column.cells.iter_mut().flatten().filter(|cell| cell.is_number());
                numbers.for_each(|cell| *cell = cell.to_string().into());
                self.convert(column, |text, _| {
                    let truth = plain_truth(text).or_else(|| truth_among(&OTHER_TRUTHS, text));
                    Ok(truth.ok_or_else(|| Refusal::invalid("is neither true nor false").hint(MEND))?.into())
                })
            }
            Select => self.convert(column, |text, _| Ok(choice(wanted, text))),
            Url => self.convert(column, |text, _| {
                Ok([if text.starts_with("www.") { "https://" } else { "" }, text].concat().into())
            }),
            Json | Repeater => {
                self.convert(column, |text, _| Ok(serde_json::from_str(text).unwrap_or_else(|_| text.into())))
            }
            _ => Ok(()),
        }
    }

    /// Replaces each text. A refusal's message completes "Row 7: “…” under `price` …".
    fn convert(
        &self,
        column: &mut Column,
        mut convert: impl FnMut(&str, &str) -> Result<Json, Refusal>,
    ) -> Result<(), Refusal> {
        for (cell, place) in column.cells.iter_mut().zip(self.places) {
            let Some(Json::String(text)) = cell else { continue };
            let value = convert(text, place).map_err(|refusal| {
                let (text, header) = (excerpt(text, 60), excerpt(&column.header, 60));
                Refusal::invalid(format!("{place}: “{text}” under `{header}` {}.", refusal.message))
                    .hint(refusal.hint.clone())
            })?;
            *cell = Some(value);
        }
        Ok(())
    }

    fn read_numbers(&self, column: &mut Column, wanted: &Wanted) -> Result<(), Refusal> {
        let proven = agreed(column.texts().filter_map(|text| numbers::Written::parse(text)?.proves()));
        let mark = proven.or(self.options.decimal_mark).or(self.is_exact.then_some(numbers::DecimalMark::Point));
        self.convert(column, |text, _| {
            let written =
                numbers::Written::parse(text).ok_or_else(|| Refusal::invalid("is not a number").hint(MEND))?;
            if let Some(((sign, code), own)) = written.currency.zip(wanted.currency.as_deref())
                && code != own
                && !(sign == "$" && own.ends_with('D') || sign == "¥" && own == "CNY")
            {
                return Err(Refusal::invalid(format!("is in {code}, and the field is in {own}")).hint(MEND));
            }
            let digits = written.digits(mark).ok_or_else(|| {
                Refusal::invalid("can be thousands or a decimal, and the rest of the column does not tell").hint(
                    "Nothing was stored. Say which mark comes before decimals: `--decimal-mark point` or `comma`.",
                )
            })?;
            Ok(Decimal::parse(digits)
                .ok_or_else(|| Refusal::invalid("has more digits than a number can").hint(MEND))?
                .to_string()
                .into())
        })
    }

    fn read_dates(&self, column: &mut Column, kind: FieldType, plan: &mut Plan) -> Result<(), Refusal> {
        let proofs = || column.texts().filter_map(|text| dates::Written::parse(text)?.proves());
        let (order, header) = (agreed(proofs()).or(self.options.date_order), column.header.clone());
        self.convert(column, |text, place| {
            let serial = dates::Written::of_serial(text);
            let written = serial.or_else(|| dates::Written::parse(text)).ok_or_else(|| {
                Refusal::invalid("is not a date")
                    .hint("Nothing was stored. Write it as 2031-03-09 or 2031-03-09 14:30.")
            })?;
            let ambiguous = || {
                Refusal::invalid("can start with the day or the month, and the rest of the column does not tell")
                    .hint("Nothing was stored. Say which comes first: `--date-order dmy` or `mdy`.")
            };
            let mut note = |what: &str| plan.changed(place, format!("Under `{header}`, {what}."));
            if serial.is_some() {
                note("a number was read as a spreadsheet's count of days since 1900");
            }
            if written.has_short_year {
                note("a year of two digits was read as one from 1969 to 2068");
            }
            if kind == FieldType::Date {
                if written.has_time_of_day() {
                    note("the time was left out, since the field holds a day");
                }
                return Ok(written.date(order).ok_or_else(ambiguous)?.to_string().into());
            } else if text.parse::<Timestamp>().is_ok() && text.contains('T') {
                return Ok(text.into());
            } else if written.offset.is_none() && written.has_time_of_day() {
                note(&format!("a time without a zone was read as {}", self.zone.iana_name().unwrap_or("UTC")));
            }
            Ok(written.instant(order, &self.zone).ok_or_else(ambiguous)?.to_string().into())
        })
    }

    fn read_lists(&self, column: &mut Column, wanted: &Wanted) -> Result<(), Refusal> {
        let is_whole = |text: &str| text.starts_with('[') || wanted.choices.iter().any(|choice| choice == text);
        let is_used = |separator: &char| column.texts().any(|text| !is_whole(text) && text.contains(*separator));
        let separator = ['\n', '|', ';'].into_iter().find(is_used).unwrap_or(',');
        self.convert(column, |text, _| {
            let items = serde_json::from_str::<Vec<Json>>(text).ok().filter(|_| text.starts_with('['));
            Ok(match items {
                Some(items) => items.into(),
                None if !wanted.choices.is_empty() && is_whole(text) => vec![text].into(),
                None => text
                    .split(separator)
                    .map(str::trim)
                    .filter(|item| !item.is_empty())
                    .map(|item| choice(wanted, item))
                    .collect(),
            })
        })
    }
}

/// What all the proofs say, if they say the same.
pub(super) fn agreed<T: PartialEq>(mut proofs: impl Iterator<Item = T>) -> Option<T> {
    proofs.next().filter(|first| proofs.all(|other| other == *first))
}

/// As the field spells it, whatever the cell's letter case.
fn choice(wanted: &Wanted, text: &str) -> Json {
    let choices = || wanted.choices.iter().map(String::as_str);
    let alike = || choices().find(|choice| choice.to_lowercase() == text.to_lowercase());
    choices().find(|choice| *choice == text).or_else(alike).unwrap_or(text).into()
}

pub(super) fn is_no_value(text: &str) -> bool {
    NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Only by words that mean nothing else.
pub(super) fn plain_truth(text: &str) -> Option<bool> {
    truth_among(&PLAIN_TRUTHS, text)
}

fn truth_among(pairs: &[&str], text: &str) -> Option<bool> {
    pairs.iter().position(|word| word.eq_ignore_ascii_case(text.trim())).map(|at| at % 2 == 0)
}
