//! Identifiers. They are minted outside this crate and arrive inside operations and events.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use ulid::Ulid;

/// A position in the log. The first event is 1; 0 is the empty log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Seq(pub u64);

impl Seq {
    pub fn next(self) -> Seq {
        Seq(self.0 + 1)
    }

    pub fn previous(self) -> Seq {
        Seq(self.0.saturating_sub(1))
    }
}

impl fmt::Display for Seq {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Reads a value from its text without copying the text.
struct Parsed<T>(std::marker::PhantomData<T>);

impl<T: FromStr> de::Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an id")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}

/// Ids are text in JSON and their raw field in the state cache.
macro_rules! text_or_raw_serde {
    ($name:ident) => {
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() { serializer.collect_str(self) } else { self.0.serialize(serializer) }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    deserializer.deserialize_str(Parsed(std::marker::PhantomData))
                } else {
                    Deserialize::deserialize(deserializer).map($name)
                }
            }
        }
    };
}

macro_rules! ulid_ids {
    ($($(#[$doc:meta])* $name:ident),+ $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name([u8; 16]);

        impl $name {
            pub fn as_bytes(&self) -> &[u8; 16] {
                &self.0
            }
        }

        impl From<Ulid> for $name {
            fn from(ulid: Ulid) -> Self {
                Self(ulid.to_bytes())
            }
        }

        impl FromStr for $name {
            type Err = ulid::DecodeError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Ulid::from_string(text).map(Self::from)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                Ulid::from_bytes(self.0).fmt(f)
            }
        }

        text_or_raw_serde!($name);
    )+};
}

ulid_ids!(
    DocumentId,
    EventId,
    UserId,
    ConnectorId,
    ProposalId,
    ProviderId,
    SignInId,
    WebhookId,
    /// An invite or reset link.
    LinkId,
    /// A stretch of one actor's work, ended by 30 idle minutes.
    RunId,
);

/// A node's id: a site-wide counter, so it is short and never given to another node.
///
/// It is written as a check letter and the counter in base 36. The letter keeps clients from sending the id as a
/// number, and makes a mistyped or invented id miss instead of naming a neighbour.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u64);

impl NodeId {
    const MIN_DIGITS: usize = 3;
    const MAX_DIGITS: usize = 7;

    /// 23 is a prime that does not divide 36, so two ids that differ in one digit almost never share a letter.
    fn check_letter(self) -> char {
        char::from(b'a' + (self.0 % 23) as u8)
    }

    pub fn next(self) -> NodeId {
        NodeId(self.0 + 1)
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = [0u8; 14];
        let mut start = text.len();
        let mut rest = self.0;
        while rest > 0 || text.len() - start < Self::MIN_DIGITS {
            start -= 1;
            text[start] = b"0123456789abcdefghijklmnopqrstuvwxyz"[(rest % 36) as usize];
            rest /= 36;
        }
        text[start - 1] = self.check_letter() as u8;
        f.write_str(str::from_utf8(&text[start - 1..]).map_err(|_| fmt::Error)?)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("not a node id")]
pub struct NotANodeId;

impl FromStr for NodeId {
    type Err = NotANodeId;

    fn from_str(text: &str) -> Result<Self, NotANodeId> {
        let (letter, digits) = text.split_at_checked(1).ok_or(NotANodeId)?;
        let canonical = (Self::MIN_DIGITS..=Self::MAX_DIGITS).contains(&digits.len())
            && (digits.len() == Self::MIN_DIGITS || !digits.starts_with('0'))
            && digits.bytes().all(|digit| digit.is_ascii_digit() || digit.is_ascii_lowercase());
        let id = NodeId(u64::from_str_radix(digits, 36).map_err(|_| NotANodeId)?);
        if canonical && letter.starts_with(id.check_letter()) { Ok(id) } else { Err(NotANodeId) }
    }
}

text_or_raw_serde!(NodeId);
