//! The site's settings: one document, drafted and published like any other.

use jiff::tz::TimeZone;

use crate::{Document, DocumentId, DocumentKind, Node, Site, Value, Version};

pub const SLUG: &str = "settings";
pub const DEFAULT_NAME: &str = "My site";

pub mod key {
    pub const NAME: &str = "name";
    /// For pages that have none of their own.
    pub const DESCRIPTION: &str = "description";
    /// The language of what has no locale, such as `en`. It is served without a prefix.
    pub const LANGUAGE: &str = "language";
    /// A list of the other languages, each served under its own prefix.
    pub const LOCALES: &str = "locales";
    /// A reference to media.
    pub const FAVICON: &str = "favicon";
    /// A reference to media: the picture of a shared link, for pages that have none of their own.
    pub const SOCIAL_IMAGE: &str = "socialImage";
    /// The IANA name of the zone in which templates show times. Absent, it is UTC.
    pub const TIME_ZONE: &str = "timeZone";
}

#[derive(Clone, Copy, Debug)]
pub struct Settings<'a>(Option<&'a Node>);

impl<'a> Settings<'a> {
    pub fn new(document: Option<&'a Document>) -> Settings<'a> {
        Settings(document.map(Document::root))
    }

    pub fn of(site: &'a Site, version: Version) -> Settings<'a> {
        Settings::new(site.named(version, DocumentKind::Settings, SLUG))
    }

    pub fn name(self) -> &'a str {
        self.text(key::NAME).unwrap_or(DEFAULT_NAME)
    }

    pub fn description(self) -> Option<&'a str> {
        self.text(key::DESCRIPTION)
    }

    pub fn language(self) -> Option<&'a str> {
        self.text(key::LANGUAGE)
    }

    pub fn locales(self) -> impl Iterator<Item = &'a str> + Clone {
        self.0.into_iter().flat_map(|root| root.list(key::LOCALES)).filter_map(Value::as_str)
    }

    pub fn favicon(self) -> Option<DocumentId> {
        self.0?.get(key::FAVICON)?.as_reference()
    }

    pub fn social_image(self) -> Option<DocumentId> {
        self.0?.get(key::SOCIAL_IMAGE)?.as_reference()
    }

    pub fn time_zone(self) -> Option<&'a str> {
        self.text(key::TIME_ZONE)
    }

    /// That of times that name none.
    pub fn zone(self) -> TimeZone {
        self.time_zone().and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
    }

    fn text(self, key: &str) -> Option<&'a str> {
        self.0?.text(key).filter(|text| !text.is_empty())
    }
}
