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

    /// Whether `authority`, as in a Host header, names this address's host. Cookies ignore the port, so this does too.
    pub fn is_on_host(&self, authority: &str) -> bool {
        fn host(authority: &str) -> &str {
            let port = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
            port.map_or(authority, |(host, _)| host).trim_end_matches('.')
        }
        host(self.authority()).eq_ignore_ascii_case(host(authority))
    }

    /// The host, and the port if it is not the scheme's own.
    pub fn authority(&self) -> &str {
        self.0.split_once("://").map_or(&self.0, |(_, authority)| authority)
    }

    /// The absolute URL of a path that starts with a slash and is not yet percent-encoded.
    pub fn join(&self, path: &str) -> String {
        format!("{}{}", self.0, SiteUrl::encode(path))
    }

    pub fn encode(path: &str) -> impl std::fmt::Display {
        utf8_percent_encode(path, ESCAPED_IN_PATHS)
    }
}
