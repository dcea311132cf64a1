//! The site's public address, from which every URL that Daybook emits is built.

use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SiteUrl(Arc<str>);

impl SiteUrl {
    pub fn new(origin: &str) -> SiteUrl {
        SiteUrl(origin.trim_end_matches('/').into())
    }

    /// The address without a trailing slash.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The absolute URL of a path that starts with a slash and is not yet percent-encoded.
    pub fn join(&self, path: &str) -> String {
        format!("{}{}", self.0, SiteUrl::encode(path))
    }

    pub fn encode(path: &str) -> impl std::fmt::Display {
        utf8_percent_encode(path, ESCAPED_IN_PATHS)
    }
}
