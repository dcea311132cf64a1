//! A new field for a column: a name that templates can use, and the narrowest type that loses nothing.

use daybook_domain::{
    content::{BuiltIn, Decimal, FieldType, minor_digits},
    page::slug_from_title,
};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::{
    Column,
    cells::{Wanted, agreed, is_no_value, plain_truth},
    numbers,
};
use crate::import::{dates, labels::capitalized};

/// A column whose header ends in one of these holds labels, even if they are all digits.
const LABELS: [&str; 16] = [
    "id",
    "zip",
    "zipcode",
    "postcode",
    "plz",
    "code",
    "phone",
    "telephone",
    "tel",
    "mobile",
    "fax",
    "sku",
    "isbn",
    "ean",
    "version",
    "no",
];
const LISTS: [&str; 4] = ["tags", "categories", "keywords", "labels"];
const LINE_CHARS: usize = 200;
/// Spreadsheets and JavaScript keep no more, so a longer number is an id.
const NUMBER_DIGITS: usize = 15;

/// In camel case, if the header has Latin letters for it.
pub(in crate::import) fn field_name(header: &str) -> Option<String> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.len() <= 60
            && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
    };
    let mut name = header.to_owned();
    if !is_name(header) || !header.starts_with(|c: char| c.is_ascii_lowercase()) {
        let slug = slug_from_title(&spaced(header).replace('ß', "ss"));
        let words =
            slug.split('-').enumerate().map(|(at, word)| if at == 0 { word.to_owned() } else { capitalized(word) });
        name = words.collect::<String>().chars().take(54).collect();
    }
    if name.starts_with(|c: char| c.is_ascii_digit()) {
        name.insert_str(0, "column");
    } else if BuiltIn::named(&name).is_some_and(BuiltIn::is_reserved) {
        name = format!("source{}", capitalized(&name));
    }
    Some(name).filter(|name| is_name(name) && header.contains(char::is_alphanumeric))
}

/// `OrderId` as `Order Id`.
fn spaced(header: &str) -> String {
    let pairs = std::iter::once(' ').chain(header.chars()).zip(header.chars());
    pairs
        .flat_map(|(before, c)| (before.is_lowercase() && c.is_uppercase()).then_some(' ').into_iter().chain([c]))
        .collect()
}

/// In a typed table, quotes around digits say that they are text.
pub(in crate::import) fn field_type(column: &Column, is_typed: bool) -> Wanted {
    let header = slug_from_title(&spaced(&column.header));
    let values = || column.cells.iter().flatten().filter(|cell| !cell.is_null());
    let texts = || column.texts().map(str::trim).filter(|text| !text.is_empty());
    let meant = || texts().filter(|text| !is_no_value(text));
    let are_all = |is: fn(&str) -> bool| meant().next().is_some() && meant().all(is) && values().all(Json::is_string);
    let is_tag =
        |item: &Json| item.as_str().is_some_and(|tag| tag == tag.trim() && (1..=LINE_CHARS).contains(&tag.len()));
    let is_tags = |cell: &Json| cell.as_array().is_some_and(|items| items.iter().all(is_tag));
    let is_short = |text: &str| text.chars().count() <= LINE_CHARS && !text.contains('\n');

    let is_list = LISTS.contains(&header.as_str()) && texts().all(is_short);
    let kind = if values().any(|cell| cell.is_array() || cell.is_object()) {
        let fits = |cell: &Json| is_tags(cell) || is_list && cell.is_string();
        if values().all(fits) { FieldType::MultiSelect } else { FieldType::Json }
    } else if is_list && values().all(Json::is_string) {
        FieldType::MultiSelect
    } else if header == "title" || header == "name" {
        FieldType::Text
    } else if values().next().is_some() && values().all(Json::is_boolean) || are_all(|text| plain_truth(text).is_some())
    {
        FieldType::Boolean
    } else if header.rsplit('-').next().is_some_and(|word| LABELS.contains(&word)) && texts().all(is_short) {
        FieldType::Text
    } else if let Some(number) = as_numbers(column).filter(|_| !is_typed || values().any(Json::is_number)) {
        return number;
    } else if are_all(is_date) {
        let has_times = meant().filter_map(dates::Written::parse).any(dates::Written::has_time_of_day);
        if has_times { FieldType::DateTime } else { FieldType::Date }
    } else if are_all(|text| text.starts_with("http") && text.contains("://") && FieldType::Url.takes(text)) {
        FieldType::Url
    } else if are_all(|text| text.contains('.') && !text.contains('/') && FieldType::Email.takes(text)) {
        FieldType::Email
    } else if texts().all(is_short) {
        FieldType::Text
    } else {
        FieldType::LongText
    };
    Wanted::plain(kind)
}

/// 1.2.10 could be a date, but is far more often a version.
fn is_date(text: &str) -> bool {
    let is_unpadded = || !text.contains('/') && !text.contains(char::is_alphabetic) && text.len() < 8;
    dates::Written::parse(text).is_some_and(|date| !date.has_short_year || !is_unpadded())
}

fn as_numbers(column: &Column) -> Option<Wanted> {
    let values = || column.cells.iter().flatten().filter(|cell| !cell.is_null());
    let is_exact = |cell: &Json| cell.is_string() || cell.is_number() && Decimal::parse(&cell.to_string()).is_some();
    let texts = column.texts().map(str::trim).filter(|text| !text.is_empty() && !is_no_value(text));
    let numbers: Vec<(&str, numbers::Written)> =
        texts.map(|text| Some((text, numbers::Written::parse(text)?))).collect::<Option<_>>()?;
    let proofs = || numbers.iter().filter_map(|(_, number)| number.proves());
    let (mark, mut spellings, mut places) = (agreed(proofs()), FxHashMap::default(), 0);
    if !values().all(is_exact)
        || numbers.is_empty() && !values().any(Json::is_number)
        || mark.is_none() && proofs().next().is_some()
    {
        return None;
    }
    for (text, number) in &numbers {
        let Some(digits) = number.digits(mark) else { continue };
        let (value, unsigned) = (Decimal::parse(digits)?, digits.trim_start_matches('-'));
        let has_leading_zero = unsigned.starts_with('0') && unsigned.len() > 1 && !unsigned.starts_with("0.");
        let is_long_id = unsigned.len() > NUMBER_DIGITS && !unsigned.contains('.');
        // 1.1 and 1.10 are two versions, or two sections.
        let merges =
            value.places() > 0 && number.currency.is_none() && *spellings.entry(value).or_insert(digits) != digits;
        if has_leading_zero || is_long_id || merges || text.starts_with('+') || digits.contains(['e', 'E']) {
            return None;
        }
        places = places.max(value.places());
    }
    let currencies = || numbers.iter().filter_map(|(_, number)| Some(number.currency?.1));
    match agreed(currencies()) {
        Some(code) if places <= minor_digits(code) => {
            Some(Wanted { currency: Some(code.to_owned()), ..Wanted::plain(FieldType::Money) })
        }
        _ => currencies().next().is_none().then(|| Wanted::plain(FieldType::Number)),
    }
}
