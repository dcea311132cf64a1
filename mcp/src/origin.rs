//! Keeps other sites' pages away from MCP, whether they come by DNS rebinding or with their own `Origin`.

use daybook_domain::{Refusal, SiteUrl, excerpt};
use http::{
    header::{HOST, ORIGIN},
    request::Parts,
    uri::Authority,
};
use url::{Host, Url};

pub(crate) fn check(url: &SiteUrl, request: &Parts) -> Result<(), Refusal> {
    let header = |name| request.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let refusal = |what: &str, value: &str| {
        let (value, url) = (excerpt(value, 100), url.as_str());
        Refusal::forbidden(format!("The {what} `{value}` is not this site's, whose --url (DAYBOOK_URL) is {url}."))
            .hint("If clients reach the site at that address, start Daybook with --url set to it.")
    };
    match (header(HOST), header(ORIGIN)) {
        (Some(host), _) if !is_own_host(url, &host) => Err(refusal("host", &host)),
        (_, Some(origin)) if origin != url.as_str() && !is_local_origin(&origin) => Err(refusal("origin", &origin)),
        _ => Ok(()),
    }
}

/// Ports are ignored, because proxies change them. An IP address is no name that anyone could rebind.
fn is_own_host(url: &SiteUrl, host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else { return false };
    let name = authority.host();
    let own = || url.as_str().split_once("://")?.1.parse::<Authority>().ok();
    name.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok()
        || name.eq_ignore_ascii_case("localhost")
        || own().is_some_and(|own| own.host().eq_ignore_ascii_case(name))
}

/// A tool on the user's own machine, such as an inspector.
fn is_local_origin(origin: &str) -> bool {
    Url::parse(origin).is_ok_and(|origin| is_loopback(&origin))
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
