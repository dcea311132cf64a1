//! Dates and times as people and spreadsheets write them.

use daybook_domain::{Site, Version, page::slug_from_title, settings::Settings};
use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime, Time},
    tz::{Offset, TimeZone},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Each month in English, German, French, Spanish, Italian, Dutch and Portuguese, without accents.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero gennaio januari janeiro",
    "february februar fevrier febrero febbraio februari fevereiro",
    "march marz mrz mars marzo maart mrt marco",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: [&str; 10] = ["st", "nd", "rd", "th", "er", "of", "de", "at", "um", "t"];
const LONGEST: usize = 64;
const SERIAL_EPOCH: DateTime = DateTime::constant(1899, 12, 30, 0, 0, 0, 0);

/// How to read 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    day_first: Option<Date>,
    month_first: Option<Date>,
    /// The order that the spelling suggests: no one puts the month first in 01.02.2024.
    pub usual_order: Option<DateOrder>,
    pub has_short_year: bool,
    pub time: Option<Time>,
    pub offset: Option<Offset>,
}

impl Written {
    pub fn parse(text: &str) -> Option<Written> {
        let text = Some(text.trim()).filter(|text| text.len() <= LONGEST)?.to_lowercase();
        let clock_at = text.find(':').map(|colon| text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let (day, clock) = text.split_at(clock_at.unwrap_or(text.len()));
        let (time, offset) = if clock.is_empty() { (None, None) } else { parse_clock(clock)? };
        Some(Written { time, offset, ..parse_day(day)? })
    }

    /// A spreadsheet's count of days, as it saves a date whose cell has lost its format. Five digits span 1927 to 2173.
    pub fn of_serial(text: &str) -> Option<Written> {
        let (days, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
        if days.len() != 5 || !days.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let seconds = (format!("{days}.{fraction}").parse::<f64>().ok()? * 86_400.0).round() as i64;
        let at = SERIAL_EPOCH.checked_add(SignedDuration::from_secs(seconds)).ok()?;
        Written::parse(&at.to_string())
    }

    /// The order that this date proves its column to have.
    pub fn proves(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::Dmy),
            (None, Some(_)) => Some(DateOrder::Mdy),
            _ => None,
        }
    }

    /// `None` if it is ambiguous.
    pub fn date(self, order: Option<DateOrder>) -> Option<Date> {
        match self.proves().or(order).or(self.usual_order) {
            Some(DateOrder::Dmy) => self.day_first,
            Some(DateOrder::Mdy) => self.month_first,
            None => self.day_first.filter(|_| self.day_first == self.month_first),
        }
    }

    pub fn has_time_of_day(self) -> bool {
        self.offset.is_some() || self.time.is_some_and(|time| time != Time::midnight())
    }

    pub fn instant(self, order: Option<DateOrder>, zone: &TimeZone) -> Option<Timestamp> {
        let local = self.date(order)?.to_datetime(self.time.unwrap_or_default());
        self.offset.map_or_else(|| zone.to_timestamp(local), |offset| offset.to_timestamp(local)).ok()
    }
}

/// The zone of times that name none.
pub(super) fn site_zone(site: &Site) -> TimeZone {
    Settings::of(site, Version::Draft).zone()
}

fn parse_day(text: &str) -> Option<Written> {
    let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let (mut named_month, is_separator) = (None, |c: char| c.is_whitespace() || "-/.,年月日".contains(c));
    for word in text.split(|c: char| c.is_ascii_digit() || is_separator(c)).filter(|word| !word.is_empty()) {
        let word = word.chars().all(char::is_alphabetic).then(|| slug_from_title(word))?;
        let starts = |names: &str| word.len() >= 3 && names.split(' ').any(|name| name.starts_with(&word));
        if !FILLERS.contains(&word.as_str()) && !starts(WEEKDAYS) {
            named_month = Some(MONTHS.into_iter().position(starts).filter(|_| named_month.is_none())? + 1);
        }
    }
    let date = |year: &str, month: &str, day: &str| {
        let year = match (year.len(), year.parse::<i16>().ok()?) {
            (4, year) => year,
            (2, year) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Date::new(year, month.parse().ok()?, day.parse().ok().filter(|_| day.len() <= 2)?).ok()
    };
    let (year, day_first, month_first) = match (named_month.map(|month| month.to_string()), &numbers[..]) {
        (Some(month), &[a, b]) => {
            let (year, day) = if a.len() == 4 { (a, b) } else { (b, a) };
            (year, date(year, &month, day), date(year, &month, day))
        }
        (None, &[year, month, day]) if year.len() == 4 => (year, date(year, month, day), date(year, month, day)),
        (None, &[a, b, year]) => (year, date(year, b, a), date(year, a, b)),
        _ => return None,
    };
    day_first.or(month_first)?;
    let usual_order = text.contains('.').then_some(DateOrder::Dmy);
    Some(Written { day_first, month_first, usual_order, has_short_year: year.len() == 2, time: None, offset: None })
}

fn parse_clock(text: &str) -> Option<(Option<Time>, Option<Offset>)> {
    let (clock, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.').unwrap_or(text.len()));
    let (hour, minutes) = clock.split_once(':')?;
    let rest: String = rest.chars().filter(|c| !c.is_whitespace() && *c != '.').collect();
    let (hour, zone) = match (hour.parse::<u8>().ok()?, rest.split_at_checked(2)) {
        (hour @ 1..=12, Some(("am", zone))) => (hour % 12, zone),
        (hour @ 1..=12, Some(("pm", zone))) => (hour % 12 + 12, zone),
        (hour, _) => (hour, rest.as_str()),
    };
    let offset = match zone.trim_start_matches("utc").trim_start_matches("gmt").trim_end_matches("utc") {
        _ if zone.is_empty() => None,
        "" | "z" => Some(Offset::UTC),
        signed => jiff::fmt::strtime::parse("%:::z", signed)
            .or_else(|_| jiff::fmt::strtime::parse("%z", signed))
            .ok()?
            .offset(),
    };
    Some((Some(format!("{hour:02}:{minutes}").parse().ok()?), offset))
}
