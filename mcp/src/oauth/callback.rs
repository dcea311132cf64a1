//! Where a code may be sent: to an https address, or to a program on the person's own machine.

use url::Url;

use crate::origin::is_loopback;

const URL_BYTES: usize = 1_000;

/// The address, if it is safe from eavesdroppers and names its host plainly.
pub(super) fn secure_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|_| text.len() <= URL_BYTES)?;
    let is_secure = url.scheme() == "https" || url.scheme() == "http" && is_loopback(&url);
    (is_secure && url.fragment().is_none() && url.username().is_empty() && url.password().is_none()).then_some(url)
}

/// A local program listens on whichever port is free, so only there the port may differ.
pub(super) fn matches(registered: &str, asked: &str) -> bool {
    let without_port = |text| {
        let mut url = secure_url(text).filter(is_loopback)?;
        url.set_port(None).ok().map(|()| url)
    };
    registered == asked || without_port(registered).is_some_and(|url| Some(url) == without_port(asked))
}
