//! A point in the log as a caller names it: by seq, by time, or by age.

use jiff::{Span, SpanRelativeTo, Timestamp, civil::Date, tz::TimeZone};

use crate::{Refusal, Seq, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Seq(Seq),
    Time(Timestamp),
}

impl Moment {
    /// A seq, a time with an offset, a date (from midnight UTC), or an age such as `90m`. `name` is the argument's.
    pub fn parse(name: &str, text: &str, now: Timestamp) -> Result<Moment, Refusal> {
        let text = text.trim();
        if let Ok(seq) = text.parse() {
            return Ok(Moment::Seq(Seq(seq)));
        }
        let date = || Some(Date::strptime("%F", text).ok()?.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp());
        let age = || {
            let age = text.parse::<Span>().ok()?.abs().to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
            now.checked_sub(age).ok()
        };
        text.parse().ok().or_else(date).or_else(age).map(Moment::Time).ok_or_else(|| {
            Refusal::invalid(format!("`{name}` is not a time: {}.", excerpt(text, 60)))
                .hint("Give a time with an offset (2031-03-09T09:00:00Z), a date, an age such as 2h, or a seq.")
        })
    }
}
