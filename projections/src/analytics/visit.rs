//! What a request says about a view, and the little of it that is kept.

use std::{borrow::Cow, sync::LazyLock};

use aho_corasick::AhoCorasick;
use percent_encoding::percent_decode_str;

/// In the `User-Agent` of programs that also start theirs as browsers do. A bare "bot" would catch Cubot phones.
const PROGRAM_WORDS: [&str; 14] = [
    "bot/",
    "bot;",
    "bot)",
    "bot-",
    "compatible;",
    "crawl",
    "spider",
    "http",
    "headless",
    "lighthouse",
    "preview",
    "monitor",
    "pingdom",
    "powershell",
];
const HOST_BYTES: usize = 100;

/// A header that the request lacks is empty.
#[derive(Clone, Copy, Debug)]
pub struct Visit<'a> {
    /// Of a page that exists, as it was requested.
    pub path: &'a str,
    pub user_agent: &'a str,
    pub referrer: &'a str,
    /// A link from one of these is no referral.
    pub own_hosts: [&'a str; 2],
}

impl<'a> Visit<'a> {
    pub(super) fn is_by_a_program(self) -> bool {
        static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
            AhoCorasick::builder().ascii_case_insensitive(true).build(PROGRAM_WORDS).expect("the words are few")
        });
        !self.user_agent.starts_with("Mozilla/") || WORDS.is_match(self.user_agent)
    }

    /// One spelling for each page, or made-up escapes would multiply them.
    pub(super) fn page(self) -> Cow<'a, str> {
        percent_decode_str(self.path).decode_utf8_lossy()
    }

    /// Only a domain name: the rest of a URL, or an IP address, could identify someone.
    pub(super) fn referring_host(self) -> Option<Cow<'a, str>> {
        let (_, rest) = self.referrer.split_once("://")?;
        let host = site_name(rest.split(['/', '?', '#']).next()?.rsplit('@').next()?);
        if self.own_hosts.iter().any(|own| site_name(own).eq_ignore_ascii_case(host)) {
            return None;
        }
        let is_domain = host.len() <= HOST_BYTES
            && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-'))
            && host.rsplit_once('.')?.1.starts_with(|first: char| first.is_ascii_alphabetic());
        let has_capitals = host.bytes().any(|byte| byte.is_ascii_uppercase());
        is_domain
            .then(|| if has_capitals { site_name(&host.to_ascii_lowercase()).to_owned().into() } else { host.into() })
    }
}

/// Without a port or `www.`.
fn site_name(authority: &str) -> &str {
    let host = authority.split(':').next().unwrap_or_default();
    host.strip_prefix("www.").unwrap_or(host)
}
