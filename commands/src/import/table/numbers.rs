//! Numbers as people and spreadsheets write them: 1,234.50, 1.234,50, 1 234, (12.00), €5.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const SYMBOLS: [(&str, &str); 5] = [("€", "EUR"), ("£", "GBP"), ("$", "USD"), ("¥", "JPY"), ("₹", "INR")];
/// From ASCII to the wide forms that East Asian keyboards type.
const FULL_WIDTH_SHIFT: u32 = 0xfee0;
const CODES: &str = "EUR GBP USD JPY INR CHF CAD AUD NZD SEK NOK DKK PLN CZK BRL MXN CNY ZAR";

/// How to read 1,234.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// What a cell is under each decimal mark, in plain digits.
#[derive(Clone, Debug)]
pub(super) struct Written {
    with_point: Option<String>,
    with_comma: Option<String>,
    /// The symbol or code as written, and the currency that it most likely is.
    pub currency: Option<(&'static str, &'static str)>,
}

impl Written {
    pub fn parse(text: &str) -> Option<Written> {
        let narrow = |c: char| match c {
            '−' | '–' => '-',
            '！'..='～' => char::from_u32(u32::from(c) - FULL_WIDTH_SHIFT).unwrap_or(c),
            _ => c,
        };
        let text: String = text.trim().chars().map(narrow).collect();
        let currency =
            SYMBOLS.into_iter().chain(CODES.split(' ').map(|code| (code, code))).find(|(sign, _)| text.contains(sign));
        let text = currency.map_or_else(|| text.clone(), |(sign, _)| text.replacen(sign, "", 1));
        let text = text.trim();
        let bracketed = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        let negative = bracketed
            .or_else(|| text.strip_prefix('-'))
            .or_else(|| text.strip_suffix('-').filter(|rest| !rest.ends_with(['.', ','])));
        let digits = negative.unwrap_or_else(|| text.strip_prefix('+').unwrap_or(text)).trim();
        let (digits, exponent) = digits.split_at(digits.find(['e', 'E']).unwrap_or(digits.len()));
        if exponent.get(1..).is_some_and(|power| power.parse::<i8>().is_err()) {
            return None;
        }
        let sign = if negative.is_some() { "-" } else { "" };
        let [with_point, with_comma] = ['.', ','].map(|mark| Some(format!("{sign}{}{exponent}", plain(digits, mark)?)));
        (with_point.is_some() || with_comma.is_some()).then_some(Written { with_point, with_comma, currency })
    }

    /// The mark that this number proves its column to have.
    pub fn proves(&self) -> Option<DecimalMark> {
        match (&self.with_point, &self.with_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// `None` if it is ambiguous.
    pub fn digits(&self, mark: Option<DecimalMark>) -> Option<&str> {
        match self.proves().or(mark) {
            Some(DecimalMark::Point) => self.with_point.as_deref(),
            Some(DecimalMark::Comma) => self.with_comma.as_deref(),
            None => self.with_point.as_deref().filter(|_| self.with_point == self.with_comma),
        }
    }
}

/// Without its group separators and with a point, if it is a number with this decimal mark.
fn plain(text: &str, mark: char) -> Option<String> {
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let separator = whole.chars().find(|c| !c.is_ascii_digit());
    let groups: Vec<&str> = whole.split(separator.unwrap_or(mark)).collect();
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = match (&groups[..], separator) {
        ([first, middle @ .., last], Some('.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')) => {
            // India groups by two above the thousands.
            let are_all = |size| middle.iter().all(|group| group.len() == size);
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && (are_all(3) || separator == Some(',') && are_all(2))
        }
        _ => separator.is_none(),
    };
    let whole = groups.concat();
    let is_number = is_grouped && is_digits(&whole) && is_digits(fraction) && whole.len() + fraction.len() > 0;
    is_number.then(|| if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") })
}
