//! Reading the shop's entries by the names of their fields.

use jiff::Timestamp;
use serde::de::{DeserializeOwned, value::StrDeserializer};

use super::{Currency, Money, Percent};
use crate::{
    Document, Refusal, Value,
    content::{Decimal, Field, Row},
};

/// Values to store, by the names of their fields. `None` clears one.
pub type Written = Vec<(&'static str, Option<Value>)>;

/// An entry, or one of its rows, with its fields.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub row: Row<'a>,
    fields: &'a [Field<'a>],
}

impl<'a> Record<'a> {
    pub fn of(document: &'a Document, fields: &'a [Field<'a>]) -> Record<'a> {
        Record { row: Row { document, node: document.root() }, fields }
    }

    fn field(self, name: &str) -> Option<&'a Field<'a>> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn get(self, name: &str) -> Option<Value> {
        self.row.get(self.field(name)?)
    }

    pub fn text(self, name: &str) -> Option<String> {
        Some(self.get(name)?.as_str()?.to_owned()).filter(|text| !text.trim().is_empty())
    }

    /// One of the variants of an enum.
    pub fn choice<T: DeserializeOwned>(self, name: &str) -> Option<T> {
        T::deserialize(StrDeserializer::<serde::de::value::Error>::new(&self.text(name)?)).ok()
    }

    pub fn flag(self, name: &str) -> Option<bool> {
        self.get(name).map(|value| value == Value::Boolean(true))
    }

    pub fn time(self, name: &str) -> Option<Timestamp> {
        self.text(name)?.parse().ok()
    }

    pub fn count(self, name: &str) -> Result<Option<u64>, Refusal> {
        let whole = |value| if let Value::Integer(whole) = value { u64::try_from(whole).ok() } else { None };
        let fault = || Refusal::invalid(format!("`{name}` must be a whole number, and not below zero."));
        self.get(name).map(|value| whole(value).ok_or_else(fault)).transpose()
    }

    pub fn money(self, name: &str, currency: Currency) -> Result<Option<Money>, Refusal> {
        self.number(name).map(|number| currency.amount(name, number)).transpose()
    }

    pub fn percent(self, name: &str) -> Result<Option<Percent>, Refusal> {
        self.number(name).map(|number| Percent::of(name, number)).transpose()
    }

    fn number(self, name: &str) -> Option<Decimal> {
        Decimal::of(&self.get(name)?)
    }

    pub fn rows(self, name: &str) -> impl Iterator<Item = Record<'a>> {
        let rows =
            move |field: &'a Field<'a>| self.row.rows(field).map(move |row| Record { row, fields: &field.fields });
        self.field(name).into_iter().flat_map(rows)
    }
}
