//! A field's values: which ones it takes, how it reads old ones, and how they look as JSON.

use jiff::{Timestamp, civil::Date};
use serde_json::Value as Json;

use super::{Decimal, Field, FieldType, MAX_LIST_ITEMS};
use crate::{Refusal, Value, excerpt, limits, markup::fragment};

const MAX_TAG_CHARS: usize = 200;

/// A moment in RFC 3339. Without an offset it would mean something else on each server, so that is refused.
pub fn parse_instant(name: &str, text: &str) -> Result<Timestamp, Refusal> {
    text.trim().parse().map_err(|_| {
        Refusal::invalid(format!("`{name}` must be a date and time with an offset, not “{}”.", excerpt(text, 60)))
            .hint("Write it as 2031-03-09T09:00:00+01:00, or with Z for UTC.")
    })
}

/// A day, as exactly `YYYY-MM-DD`.
pub fn parse_date(text: &str) -> Option<Date> {
    text.parse().ok().filter(|_| text.len() == 10 && text.as_bytes().get(7) == Some(&b'-'))
}

fn is_url(text: &str) -> bool {
    let after = |scheme: &str| text.get(..scheme.len()).filter(|start| start.eq_ignore_ascii_case(scheme));
    let is_absolute = |scheme: &&str| after(scheme).is_some() && text.len() > scheme.len();
    (text.starts_with(['/', '#']) || ["https://", "http://", "mailto:", "tel:"].iter().any(is_absolute))
        && !text.contains(|c: char| c.is_whitespace() || c.is_control())
}

fn is_email(text: &str) -> bool {
    let is_host = |host: &str| !host.contains('@') && host.split('.').all(|label| !label.is_empty());
    text.split_once('@').is_some_and(|(name, host)| !name.is_empty() && is_host(host))
        && !text.contains(|c: char| c.is_whitespace() || c.is_control() || matches!(c, '<' | '>' | ',' | ';'))
}

impl FieldType {
    /// Whether this is a value of the type, as stored.
    pub(crate) fn holds(self, value: &Value) -> bool {
        use FieldType::*;
        match (self, value) {
            (Text | LongText | Markdown | Select, Value::Text(_)) | (Boolean, Value::Boolean(_)) => true,
            (Html, Value::Text(html)) => fragment::clean(html).removed.is_empty(),
            (Number | Money, Value::Integer(_) | Value::Decimal(_)) => Decimal::of(value).is_some(),
            (Date, Value::Text(text)) => parse_date(text).is_some(),
            (DateTime, Value::Text(text)) => text.parse::<Timestamp>().is_ok(),
            (Url, Value::Text(text)) => is_url(text),
            (Email, Value::Text(text)) => is_email(text),
            (Json, Value::Text(text)) => serde_json::from_str::<serde_json::Value>(text).is_ok(),
            (MultiSelect, Value::List(items)) => items.iter().all(|item| matches!(item, Value::Text(_))),
            (Media | Relation, Value::Reference(_)) => true,
            (Media | Relation, Value::List(items)) => items.iter().all(|item| item.as_reference().is_some()),
            _ => false,
        }
    }

    /// Whether this text, as it is, is a value of the type.
    pub fn takes(self, text: &str) -> bool {
        self.holds(&Value::text(text))
    }

    /// Completes "… must be".
    fn expectation(self) -> &'static str {
        use FieldType::*;
        match self {
            Text | LongText | Markdown => "text",
            Html => "HTML that cannot run script",
            Number => "a number with at most 19 digits before the point and 18 after it",
            Money => "an amount such as 12.50",
            Boolean => "true or false",
            Date => "a date such as 2031-03-09",
            DateTime => "a date and time with an offset, such as 2031-03-09T09:00:00+01:00",
            Url => "a URL that starts with https://, http://, mailto:, tel:, / or #",
            Email => "an email address",
            Select => "one of its choices",
            MultiSelect => "a list of texts",
            Media => "the id of a media file",
            Relation => "the id or slug of an entry",
            Repeater => "a list of rows, each an object",
            Json => "JSON",
        }
    }
}

impl Field<'_> {
    /// The refusal for something that is not of this field's type.
    pub fn mismatch(&self, given: impl std::fmt::Display) -> Refusal {
        let (name, given) = (self.name, given.to_string());
        Refusal::invalid(format!("`{name}` must be {}, not “{}”.", self.kind.expectation(), excerpt(&given, 60)))
    }

    /// A stored value as this field is now. One from before a change of type is converted if it can be, and is
    /// otherwise absent, like one that was erased.
    pub fn read(&self, stored: &Value) -> Option<Value> {
        use FieldType::*;
        match (self.kind, stored) {
            (_, Value::Erased) => None,
            (Media | Relation, Value::Reference(_)) if self.is_many() => Some(Value::list([stored.clone()])),
            (Media | Relation, Value::List(items)) if !self.is_many() => self.read(items.first()?),
            (MultiSelect, Value::Text(text)) if !text.is_empty() => Some(Value::list([stored.clone()])),
            (Money, _) => Some(Value::Decimal(ecow::eco_format!("{:.*}", self.minor_digits(), Decimal::of(stored)?))),
            (Number, _) => Decimal::of(stored).map(Decimal::to_value),
            (Boolean, Value::Text(text)) => text.parse().ok().map(Value::Boolean),
            (Text | LongText | Markdown | Select, Value::Integer(_) | Value::Decimal(_) | Value::Boolean(_)) => {
                Some(Value::text(stored.to_string()))
            }
            (Text | LongText | Markdown | Select, Value::List(_)) if MultiSelect.holds(stored) => {
                Some(Value::text(stored.to_string()))
            }
            (Date, Value::Text(text)) => text.get(..10).filter(|day| parse_date(day).is_some()).map(Value::text),
            (DateTime, Value::Text(day)) if parse_date(day).is_some() => Some(Value::text(format!("{day}T00:00:00Z"))),
            // The check has passed what was written as this type, so long texts need not be parsed on every read.
            (Html | Json, Value::Text(_)) if self.former_types().next().is_none() => Some(stored.clone()),
            (Html, Value::Text(html)) => Some(Value::text(fragment::clean(html).html)),
            (kind, _) => kind.holds(stored).then(|| stored.clone()),
        }
    }

    /// A value that [`Field::read`] gave, as JSON. Money is a string, and so is a number that a float would change.
    pub fn to_json(&self, value: &Value) -> Json {
        match value {
            Value::Text(text) if self.kind == FieldType::Json => serde_json::from_str(text).unwrap_or_default(),
            Value::Integer(whole) => (*whole).into(),
            Value::Boolean(flag) => (*flag).into(),
            Value::List(items) => items.iter().map(|item| self.to_json(item)).collect(),
            Value::Erased => Json::Null,
            Value::Decimal(digits) if self.kind == FieldType::Number => {
                let exact = digits.parse::<f64>().ok().filter(|float| float.to_string() == digits.as_str());
                exact.map_or_else(|| digits.as_str().into(), Json::from)
            }
            other => other.to_string().into(),
        }
    }

    /// Whether this value may be written to the field now.
    pub fn check(&self, value: &Value) -> Result<(), Refusal> {
        if let (FieldType::Html, Value::Text(html)) = (self.kind, value)
            && let Some(removal) = fragment::clean(html).removed.first()
        {
            return Err(Refusal::invalid(format!("`{}` cannot hold {removal}.", self.name)));
        }
        if !(self.kind == FieldType::Html && matches!(value, Value::Text(_)) || self.kind.holds(value)) {
            return Err(self.mismatch(value));
        }
        let text = value.as_str().unwrap_or_default();
        if self.is_title() && text.chars().count() > limits::TITLE_CHARS {
            return Err(Refusal::too_large(format!("A title is limited to {} characters.", limits::TITLE_CHARS)));
        }
        if value.as_list().len() > MAX_LIST_ITEMS {
            return Err(Refusal::too_large(format!("`{}` is limited to {MAX_LIST_ITEMS} items.", self.name)));
        }
        match self.kind {
            FieldType::Select => self.check_choice(text)?,
            FieldType::MultiSelect => {
                value.as_list().iter().filter_map(Value::as_str).try_for_each(|item| self.check_choice(item))?;
            }
            FieldType::Money if Decimal::of(value).is_some_and(|amount| amount.places() > self.minor_digits()) => {
                let (name, currency, digits) = (self.name, self.currency(), self.minor_digits());
                return Err(Refusal::invalid(format!(
                    "`{name}` is in {currency}, which has {digits} decimals: {value} has more."
                )));
            }
            _ => {}
        }
        match value {
            _ if self.min().is_none() && self.max().is_none() => Ok(()),
            _ if self.has_magnitude() => self.check_range(self.position(&value.to_string()), "", value),
            Value::Text(text) => self.check_count(text.chars().count(), " characters long"),
            _ if self.is_many() => {
                self.check_count(value.as_list().len().max(value.as_reference().iter().len()), " items")
            }
            _ => Ok(()),
        }
    }

    fn check_choice(&self, choice: &str) -> Result<(), Refusal> {
        if self.choices().next().is_some() {
            if !self.choices().any(|known| known == choice) {
                return Err(Refusal::unknown(&format!("`{}` choice", self.name), choice, self.choices()));
            }
        } else if choice.trim().is_empty() || choice.chars().count() > MAX_TAG_CHARS {
            return Err(Refusal::invalid(format!("Each of `{}` needs 1 to {MAX_TAG_CHARS} characters.", self.name)));
        }
        Ok(())
    }

    pub(crate) fn check_count(&self, count: usize, unit: &str) -> Result<(), Refusal> {
        self.check_range(Some(count as i128), unit, count)
    }

    fn check_range(&self, position: Option<i128>, unit: &str, given: impl std::fmt::Display) -> Result<(), Refusal> {
        let is_past = |bound: &&str, side| position.zip(self.position(bound)).is_some_and(|(a, b)| a.cmp(&b) == side);
        let below = self.min().filter(|min| is_past(min, std::cmp::Ordering::Less)).map(|min| ("least", min));
        let above = self.max().filter(|max| is_past(max, std::cmp::Ordering::Greater)).map(|max| ("most", max));
        below.or(above).map_or(Ok(()), |(side, bound)| {
            Err(Refusal::invalid(format!("`{}` must be at {side} {bound}{unit}, not {given}.", self.name)))
        })
    }

    /// Whether it holds numbers or dates, so that `min` and `max` are values and not lengths.
    pub fn has_magnitude(&self) -> bool {
        matches!(self.kind, FieldType::Number | FieldType::Money | FieldType::Date | FieldType::DateTime)
    }

    /// Where a number, a date or a length stands on the field's scale.
    pub fn position(&self, text: &str) -> Option<i128> {
        match self.kind {
            FieldType::Number | FieldType::Money => Decimal::parse(text).map(Decimal::attos),
            FieldType::Date | FieldType::DateTime => {
                let midnight = |day: Date| jiff::tz::Offset::UTC.to_timestamp(day.at(0, 0, 0, 0)).ok();
                parse_date(text).map_or_else(|| text.parse().ok(), midnight).map(Timestamp::as_nanosecond)
            }
            _ => text.parse::<u32>().ok().map(i128::from),
        }
    }

    /// The decimals of its currency.
    pub fn minor_digits(&self) -> usize {
        minor_digits(self.currency())
    }
}

/// The decimals of a currency, as in ISO 4217.
pub fn minor_digits(currency: &str) -> usize {
    match currency {
        "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF" | "UGX" | "VND" | "VUV"
        | "XAF" | "XOF" | "XPF" => 0,
        "BHD" | "IQD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
        _ => 2,
    }
}
