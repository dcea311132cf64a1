//! The values that a property can hold.

use std::{fmt, sync::Arc};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, MapAccess, SeqAccess},
    ser::SerializeMap,
};

use crate::DocumentId;

/// Text that is inline when short and shared when long.
pub type Text = ecow::EcoString;

/// In the log, text, integers, booleans and lists are plain JSON and the rest are one-key objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub enum Value {
    Text(Text),
    Integer(i64),
    /// Kept as its digits, so money is exact.
    Decimal(Text),
    Boolean(bool),
    List(Arc<[Value]>),
    Reference(DocumentId),
    /// Text in which `{{ … }}` is a binding. In [`Value::Text`] the same characters are only text.
    Bound(Text),
    Erased,
}

impl Value {
    pub fn text(text: impl Into<Text>) -> Value {
        Value::Text(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(items.into_iter().collect())
    }

    /// The characters of plain or bound text.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Text(text) | Value::Bound(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn as_reference(&self) -> Option<DocumentId> {
        match self {
            Value::Reference(id) => Some(*id),
            _ => None,
        }
    }

    pub(crate) fn weight(&self) -> usize {
        self.as_str().map_or_else(|| 8 + self.as_list().iter().map(Value::weight).sum::<usize>(), str::len)
    }

    /// Both texts, when the two values are text of the same sort.
    pub(crate) fn text_pair<'a>(&'a self, other: &'a Value) -> Option<(&'a str, &'a str)> {
        match (self, other) {
            (Value::Text(a), Value::Text(b)) | (Value::Bound(a), Value::Bound(b)) => Some((a, b)),
            _ => None,
        }
    }

    /// Other characters as the same sort of text.
    pub fn with_text(&self, text: impl Into<Text>) -> Value {
        if matches!(self, Value::Bound(_)) { Value::Bound(text.into()) } else { Value::text(text) }
    }
}

/// The value as a person reads it in a message.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Text(text) | Value::Decimal(text) | Value::Bound(text) => f.write_str(text),
            Value::Integer(number) => number.fmt(f),
            Value::Boolean(flag) => flag.fmt(f),
            Value::Reference(id) => id.fmt(f),
            Value::Erased => f.write_str("[erased]"),
            Value::List(items) => {
                items.iter().enumerate().try_for_each(|(i, item)| write!(f, "{}{item}", if i > 0 { ", " } else { "" }))
            }
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn tagged<S: Serializer>(serializer: S, tag: &str, value: &impl Serialize) -> Result<S::Ok, S::Error> {
            let mut map = serializer.serialize_map(Some(1))?;
            map.serialize_entry(tag, value)?;
            map.end()
        }
        if !serializer.is_human_readable() {
            return Value::serialize(self, serializer);
        }
        match self {
            Value::Text(text) => serializer.serialize_str(text),
            Value::Integer(number) => serializer.serialize_i64(*number),
            Value::Boolean(flag) => serializer.serialize_bool(*flag),
            Value::List(items) => items.serialize(serializer),
            Value::Decimal(digits) => tagged(serializer, "decimal", digits),
            Value::Reference(id) => tagged(serializer, "reference", id),
            Value::Bound(text) => tagged(serializer, "bound", text),
            Value::Erased => tagged(serializer, "erased", &true),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(LoggedValue)
        } else {
            Value::deserialize(deserializer)
        }
    }
}

struct LoggedValue;

impl<'de> de::Visitor<'de> for LoggedValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a property value")
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::text(text))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Boolean(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Integer(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        i64::try_from(number).map(Value::Integer).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        Deserialize::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        match map.next_key::<Text>()?.as_deref() {
            Some("decimal") => map.next_value().map(Value::Decimal),
            Some("reference") => map.next_value().map(Value::Reference),
            Some("bound") => map.next_value().map(Value::Bound),
            Some("erased") => map.next_value::<bool>().map(|_| Value::Erased),
            tag => Err(de::Error::unknown_variant(tag.unwrap_or(""), &["decimal", "reference", "bound", "erased"])),
        }
    }
}
