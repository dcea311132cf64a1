//! Reviews: records in one public collection, each about an entry. To approve one is to publish it, so the public
//! never gets any other.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Document, DocumentId, Site, Value, Version,
    content::{Collection, Entry},
};

pub const SLUG: &str = "reviews";
pub const STARS: std::ops::RangeInclusive<i64> = 1..=5;

pub mod field {
    /// The id of the entry, or of its source if it is a translation. It is text, as a relation has one collection.
    pub const ABOUT: &str = "about";
    pub const RATING: &str = "rating";
    pub const NAME: &str = "name";
    pub const EMAIL: &str = "email";
    pub const BODY: &str = "body";
    pub const REPLY: &str = "reply";
    pub const REJECTED: &str = "rejected";
}

/// The fields that no form can set.
pub const OWN_FIELDS: [&str; 3] = [field::ABOUT, field::REPLY, field::REJECTED];

/// What every entry has from its approved reviews, unless a field has the name.
pub const LIST: &str = "reviews";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Average,
    Count,
}

impl Measure {
    pub const ALL: [Measure; 2] = [Measure::Average, Measure::Count];

    pub fn name(self) -> &'static str {
        match self {
            Measure::Average => "ratingAverage",
            Measure::Count => "ratingCount",
        }
    }

    pub fn named(name: &str) -> Option<Measure> {
        Measure::ALL.into_iter().find(|measure| measure.name() == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ReviewStatus {
    Pending,
    Approved,
    Rejected,
}

pub fn collection(site: &Site, version: Version) -> Option<Collection<'_>> {
    Collection::named(site, version, SLUG).filter(Collection::holds_records)
}

/// The id by which reviews name an entry. Its translations share them.
pub fn subject_of(entry: &Document) -> DocumentId {
    entry.translation_of().unwrap_or(entry.id())
}

#[derive(Clone, Copy, Debug)]
pub struct Review<'a> {
    pub collection: &'a Collection<'a>,
    pub entry: Entry<'a>,
}

impl<'a> Review<'a> {
    pub fn get(site: &'a Site, version: Version, collection: &'a Collection<'a>, id: DocumentId) -> Option<Review<'a>> {
        let entry = Entry::get(site, version, id).filter(|entry| entry.document.collection() == Some(collection.id()));
        Some(Review { collection, entry: entry? })
    }

    fn value(self, name: &str) -> Option<Value> {
        self.entry.values().get(self.collection.field(name)?)
    }

    pub fn text(self, name: &str) -> Option<String> {
        self.value(name)?.as_str().map(str::to_owned)
    }

    pub fn about(self) -> Option<DocumentId> {
        self.value(field::ABOUT)?.as_str()?.parse().ok()
    }

    /// `None` once it is erased.
    pub fn rating(self) -> Option<i64> {
        match self.value(field::RATING)? {
            Value::Integer(stars) if STARS.contains(&stars) => Some(stars),
            _ => None,
        }
    }

    pub fn sent_at(self) -> Timestamp {
        self.entry.created_at()
    }

    pub fn status(self) -> ReviewStatus {
        match self.value(field::REJECTED) {
            _ if self.entry.versions.live().is_some() => ReviewStatus::Approved,
            Some(Value::Boolean(true)) => ReviewStatus::Rejected,
            _ => ReviewStatus::Pending,
        }
    }
}
