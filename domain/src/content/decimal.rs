//! Exact decimal numbers. No amount ever passes through a float.

use std::fmt;

use crate::Value;

pub(crate) const PLACES: u32 = 18;
const ONE: i128 = 10i128.pow(PLACES);
const WHOLE_DIGITS: u32 = 19;

/// Up to 19 digits before the point and 18 after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decimal(i128);

impl Decimal {
    /// Reads `-12.50` or `1.5e3`. A number that does not fit exactly is `None`.
    pub fn parse(text: &str) -> Option<Decimal> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        let digits = whole
            .chars()
            .chain(fraction.chars())
            .try_fold(0i128, |sum, digit| sum.checked_mul(10)?.checked_add(digit.to_digit(10)?.into()))?;
        let shift =
            i64::from(PLACES) + i64::from(exponent.parse::<i32>().ok()?) - i64::try_from(fraction.len()).ok()?;
        let size = digits.checked_mul(10i128.checked_pow(shift.try_into().ok()?)?)?;
        (size < 10i128.pow(PLACES + WHOLE_DIGITS)).then_some(Decimal(if text.starts_with('-') { -size } else { size }))
    }

    pub fn of(value: &Value) -> Option<Decimal> {
        match value {
            Value::Integer(whole) => Some(Decimal::from(*whole)),
            Value::Decimal(digits) | Value::Text(digits) => Decimal::parse(digits.trim()),
            _ => None,
        }
    }

    /// The number in units of 10⁻¹⁸.
    pub fn attos(self) -> i128 {
        self.0
    }

    /// The number of digits that it needs after the point.
    pub fn places(self) -> usize {
        (0..PLACES).find(|places| self.0 % 10i128.pow(PLACES - places) == 0).unwrap_or(PLACES) as usize
    }

    pub fn to_value(self) -> Value {
        let whole = i64::try_from(self.0 / ONE).ok().filter(|_| self.0 % ONE == 0);
        whole.map_or_else(|| Value::Decimal(ecow::eco_format!("{self}")), Value::Integer)
    }
}

impl From<i64> for Decimal {
    fn from(whole: i64) -> Decimal {
        Decimal(i128::from(whole) * ONE)
    }
}

/// A precision, as in `{:.2}`, adds zeros and never rounds.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = self.places().max(f.precision().unwrap_or(0)).min(PLACES as usize);
        write!(f, "{}{}", if self.0 < 0 { "-" } else { "" }, self.0.abs() / ONE)?;
        if places > 0 {
            write!(f, ".{:0places$}", self.0.abs() % ONE / 10i128.pow(PLACES - places as u32))?;
        }
        Ok(())
    }
}
