//! Daybook's own filters. Dates and numbers are written as the page's language writes them.

use std::sync::Arc;

use daybook_domain::content::{minor_digits, parse_date};
use jiff::{Timestamp, fmt::strtime};
use minijinja::{Environment, Error, ErrorKind, State, Value};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use pure_rust_locales::{Locale, locale_match};

use super::{bindings::printed, values::World};
use crate::html;

/// The variable that holds the [`World`]. No binding can spell it.
pub(super) const WORLD: &str = "$world";
const DEFAULT_DATE: &str = "%-d %B %Y";
const DEFAULT_EXCERPT_CHARS: usize = 160;
const MAX_DECIMALS: usize = 18;
/// Where a language's main country has another code than the language.
const COUNTRIES: [&str; 20] = [
    "ar_SA", "bn_BD", "ca_ES", "cs_CZ", "cy_GB", "da_DK", "el_GR", "en_US", "et_EE", "fa_IR", "he_IL", "hi_IN",
    "ja_JP", "ko_KR", "nb_NO", "sl_SI", "sv_SE", "uk_UA", "vi_VN", "zh_CN",
];

pub(super) fn add_to(environment: &mut Environment<'static>) {
    environment.add_filter("date", date);
    environment.add_filter("number", number);
    environment.add_filter("money", money);
    environment.add_filter("excerpt", |value: Value, chars: Option<usize>| {
        excerpt(&printed(&value), chars.unwrap_or(DEFAULT_EXCERPT_CHARS))
    });
    environment
        .add_filter("urlencode", |value: Value| utf8_percent_encode(&printed(&value), NON_ALPHANUMERIC).to_string());
    // The renderer escapes by context, and nothing that a binding says changes that.
    for name in ["safe", "escape", "e"] {
        environment.add_filter(name, |value: Value| value);
    }
}

fn fault(why: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.to_string())
}

fn world(state: &State<'_, '_>) -> Result<Arc<World>, Error> {
    state.lookup(WORLD).and_then(|world| world.downcast_object()).ok_or_else(|| fault("there is no page"))
}

fn locale(world: &World) -> Locale {
    locale_of(&world.language().unwrap_or_default())
}

fn locale_of(tag: &str) -> Locale {
    let (language, country) = tag.split_once(['-', '_']).unwrap_or((tag, ""));
    let in_country = |country: &str| format!("{language}_{}", country.to_uppercase()).parse().ok();
    let main = || COUNTRIES.iter().find_map(|known| known.strip_prefix(language)?.strip_prefix('_'));
    in_country(country).or_else(|| in_country(main().unwrap_or(language))).unwrap_or(Locale::en_US)
}

fn date(state: &State<'_, '_>, value: Value, format: Option<String>) -> Result<String, Error> {
    let (world, text) = (world(state)?, printed(&value));
    if text.is_empty() {
        return Ok(text);
    }
    let zone = world.sources().settings().zone();
    let moment = match parse_date(&text) {
        Some(day) => day.to_zoned_datetime(zone).map_err(fault)?,
        None => text.parse::<Timestamp>().map_err(|_| fault("`date` takes a date or a time"))?.to_zoned_datetime(zone),
    };
    let locale = locale(&world);
    let (month, weekday) = (moment.month() - 1, moment.weekday().to_sunday_zero_offset());
    let name =
        |names: &[&'static str], index: i8| names.get(index.unsigned_abs() as usize).copied().unwrap_or_default();
    let names = [
        ("%B", name(locale_match!(locale => LC_TIME::MON), month)),
        ("%b", name(locale_match!(locale => LC_TIME::ABMON), month)),
        ("%A", name(locale_match!(locale => LC_TIME::DAY), weekday)),
        ("%a", name(locale_match!(locale => LC_TIME::ABDAY), weekday)),
    ];
    let localize = |part: &str| names.iter().fold(part.to_owned(), |part, (code, name)| part.replace(code, name));
    let parts: Vec<String> = format.as_deref().unwrap_or(DEFAULT_DATE).split("%%").map(localize).collect();
    Ok(strtime::format(parts.join("%%"), &moment).map_err(fault)?.trim().to_owned())
}

fn amount(value: &Value) -> Result<Option<f64>, Error> {
    let text = printed(value);
    let number = || text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    (!text.is_empty()).then(|| number().ok_or_else(|| fault("that is not a number"))).transpose()
}

fn number(state: &State<'_, '_>, value: Value, decimals: Option<usize>) -> Result<String, Error> {
    let locale = locale(&*world(state)?);
    Ok(amount(&value)?.map(|number| grouped(number, decimals, locale)).unwrap_or_default())
}

fn grouped(number: f64, decimals: Option<usize>, locale: Locale) -> String {
    let digits = match decimals.map(|decimals| decimals.min(MAX_DECIMALS)) {
        Some(decimals) => format!("{:.decimals$}", number.abs()),
        None => number.abs().to_string(),
    };
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let mut text = String::from(if number < 0.0 { "-" } else { "" });
    for (index, digit) in whole.char_indices() {
        if index > 0 && (whole.len() - index).is_multiple_of(3) {
            text.push_str(locale_match!(locale => LC_NUMERIC::THOUSANDS_SEP));
        }
        text.push(digit);
    }
    if !fraction.is_empty() {
        text.extend([locale_match!(locale => LC_NUMERIC::DECIMAL_POINT), fraction]);
    }
    text
}

fn money(state: &State<'_, '_>, value: Value, currency: Option<String>) -> Result<String, Error> {
    let world = world(state)?;
    let Some(amount) = amount(&value)? else { return Ok(String::new()) };
    let currency = currency.or_else(|| Some(world.money.lock().as_ref()?.currency.clone()));
    let currency = currency.ok_or_else(|| fault("`money` needs a currency here, as in money('EUR')"))?;
    Ok(written_amount(amount, &currency, world.language().as_deref()))
}

pub(crate) fn written_amount(amount: f64, currency: &str, language: Option<&str>) -> String {
    let locale = locale_of(language.unwrap_or_default());
    let symbol = match currency {
        own if locale_match!(locale => LC_MONETARY::INT_CURR_SYMBOL).trim() == own => {
            locale_match!(locale => LC_MONETARY::CURRENCY_SYMBOL)
        }
        "EUR" => "€",
        "GBP" => "£",
        "USD" => "US$",
        "JPY" => "¥",
        "INR" => "₹",
        code => code,
    };
    let (sign, digits) =
        (if amount < 0.0 { "-" } else { "" }, grouped(amount.abs(), Some(minor_digits(currency)), locale));
    match locale_match!(locale => LC_MONETARY::P_CS_PRECEDES) {
        0 => format!("{sign}{digits}\u{a0}{symbol}"),
        _ if symbol.ends_with(char::is_alphabetic) => format!("{sign}{symbol}\u{a0}{digits}"),
        _ => format!("{sign}{symbol}{digits}"),
    }
}

/// At most `chars` characters on one line, cut between words where the script has any.
pub(super) fn excerpt(text: &str, chars: usize) -> String {
    let line = html::collapsed(text);
    let Some((end, next)) = line.char_indices().nth(chars) else { return line };
    let end = if next == ' ' { end } else { line[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end) };
    format!("{}…", line[..end].trim_end_matches([' ', ',', ';', ':', '.']))
}
