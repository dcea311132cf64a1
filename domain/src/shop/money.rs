//! Amounts as whole numbers of a currency's minor unit. Only a percentage rounds, and a half goes up.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::{
    Refusal, Value,
    content::{DECIMAL_PLACES, Decimal, minor_digits},
    excerpt,
};

/// In minor units. Sums and percentages of such amounts cannot overflow.
const LARGEST: i64 = 1_000_000_000_000;

/// A code of ISO 4217.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Currency([u8; 3]);

impl Currency {
    pub const DEFAULT: Currency = Currency(*b"USD");

    pub fn code(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }

    pub fn digits(self) -> u32 {
        minor_digits(self.code()) as u32
    }

    pub fn zero(self) -> Money {
        Money { minor: 0, currency: self }
    }

    /// A number as an amount, if it is one exactly. `name` is that of its field.
    pub fn amount(self, name: &str, number: Decimal) -> Result<Money, Refusal> {
        let digits = self.digits();
        if number.places() > digits as usize {
            return Err(Refusal::invalid(format!(
                "`{name}` is in {self}, which has {digits} decimals: {number} has more."
            )));
        }
        if number.attos() < 0 {
            return Err(Refusal::invalid(format!("`{name}` cannot be below zero.")));
        }
        self.of_minor(number.attos() / 10i128.pow(DECIMAL_PLACES - digits))
    }

    fn of_minor(self, minor: i128) -> Result<Money, Refusal> {
        let minor = i64::try_from(minor).ok().filter(|minor| *minor <= LARGEST).ok_or_else(|| {
            Refusal::too_large(format!("An amount is limited to {} {self}.", Money { minor: LARGEST, currency: self }))
        })?;
        Ok(Money { minor, currency: self })
    }
}

impl FromStr for Currency {
    type Err = Refusal;

    fn from_str(code: &str) -> Result<Currency, Refusal> {
        let letters = <[u8; 3]>::try_from(code.trim().to_ascii_uppercase().as_bytes()).ok();
        letters.filter(|letters| letters.iter().all(u8::is_ascii_uppercase)).map(Currency).ok_or_else(|| {
            Refusal::invalid(format!("`currency` must be a code such as EUR, not “{}”.", excerpt(code, 20)))
        })
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

impl Serialize for Currency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Never below zero. It prints, and is serialised, with its currency's decimals and without its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Money {
    minor: i64,
    pub currency: Currency,
}

impl Money {
    pub fn minor(self) -> i64 {
        self.minor
    }

    pub fn is_zero(self) -> bool {
        self.minor == 0
    }

    pub fn plus(self, other: Money) -> Result<Money, Refusal> {
        self.currency.of_minor(i128::from(self.minor) + i128::from(other.minor))
    }

    /// At least zero.
    pub fn less(self, other: Money) -> Money {
        Money { minor: (self.minor - other.minor).max(0), ..self }
    }

    pub fn times(self, quantity: u32) -> Result<Money, Refusal> {
        self.currency.of_minor(i128::from(self.minor) * i128::from(quantity))
    }

    pub fn percent(self, rate: Percent) -> Money {
        self.share(rate.0, Percent::WHOLE)
    }

    /// The part of an amount that is tax, if the amount includes tax at this rate.
    pub fn included(self, rate: Percent) -> Money {
        self.share(rate.0, Percent::WHOLE + rate.0)
    }

    fn share(self, part: i128, whole: i128) -> Money {
        Money { minor: ((2 * i128::from(self.minor) * part + whole) / (2 * whole)) as i64, ..self }
    }

    pub fn to_value(self) -> Value {
        Value::Decimal(ecow::eco_format!("{self}"))
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.currency.digits();
        let (unit, width) = (10i64.pow(digits), digits as usize);
        write!(f, "{}", self.minor / unit)?;
        if digits > 0 { write!(f, ".{:0width$}", self.minor % unit) } else { Ok(()) }
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// From 0 to 100, in ten-thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Percent(i128);

impl Percent {
    const PLACES: u32 = 4;
    const WHOLE: i128 = 100 * 10i128.pow(Percent::PLACES);

    pub fn of(name: &str, number: Decimal) -> Result<Percent, Refusal> {
        let scaled = number.attos() / 10i128.pow(DECIMAL_PLACES - Percent::PLACES);
        if number.places() <= Percent::PLACES as usize && (0..=Percent::WHOLE).contains(&scaled) {
            return Ok(Percent(scaled));
        }
        Err(Refusal::invalid(format!("`{name}` must be from 0 to 100, with at most 4 decimals, not {number}.")))
    }
}

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let number = Decimal::parse(&format!("{}e-{}", self.0, Percent::PLACES));
        serializer.collect_str(&number.unwrap_or(0.into()))
    }
}

macro_rules! described_as_text {
    ($($name:ident),*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }
    )*};
}
described_as_text!(Currency, Money, Percent);
