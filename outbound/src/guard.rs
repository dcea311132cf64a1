//! Decides where a request may go: by its URL before each hop, and by the addresses that a name has when connecting.

use std::{net::SocketAddr, str::FromStr, sync::Arc};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use crate::{Error, is_public};

/// A private host that the operator allows, by name or IP address, on any port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowedHost(Host);

impl FromStr for AllowedHost {
    type Err = String;

    fn from_str(text: &str) -> Result<AllowedHost, String> {
        let host = text.trim().parse().map(Host::Ipv6).or_else(|_| Host::parse(text.trim()));
        host.map(AllowedHost)
            .map_err(|_| format!("`{text}` is not a host name or IP address (leave out scheme and port)"))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ApprovedHosts(pub Arc<[String]>);

impl ApprovedHosts {
    pub fn check(&self, url: &Url) -> Result<(), Error> {
        let (host, port) = url.host_str().zip(url.port_or_known_default()).ok_or(Error::NotHttp)?;
        let is_listed = |asked: &str| {
            let matches =
                |listed: &String| listed.strip_prefix('*').map_or(asked == listed, |end| asked.ends_with(end));
            self.0.iter().any(matches)
        };
        let is_approved = is_listed(host) || is_listed(&format!("{host}:{port}"));
        if is_approved { Ok(()) } else { Err(Error::Unapproved(host.chars().take(100).collect())) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Guard(pub Arc<[AllowedHost]>);

impl Guard {
    /// A literal IP address never reaches the resolver, so it is judged here.
    pub fn check(&self, url: &Url) -> Result<(), Error> {
        let host = url.host().filter(|_| matches!(url.scheme(), "http" | "https")).ok_or(Error::NotHttp)?;
        let is_open = match host {
            Host::Domain(_) => true,
            Host::Ipv4(address) => is_public(address.into()),
            Host::Ipv6(address) => is_public(address.into()),
        };
        if is_open || self.allows(&host) { Ok(()) } else { Err(Error::Private(host.to_string())) }
    }

    pub fn allows<S>(&self, host: &Host<S>) -> bool
    where
        String: PartialEq<S>,
    {
        self.0.iter().any(|allowed| allowed.0 == *host)
    }

    /// The connection has to go to these very addresses, so that a name cannot change its answer in between.
    pub async fn addresses(&self, host: &Host, port: u16) -> Result<Vec<SocketAddr>, Error> {
        let addresses: Vec<SocketAddr> = match host {
            Host::Domain(name) => {
                let found = tokio::net::lookup_host((name.as_str(), port)).await;
                found.map_err(|error| Error::Connection(error.to_string()))?.collect()
            }
            Host::Ipv4(address) => vec![(*address, port).into()],
            Host::Ipv6(address) => vec![(*address, port).into()],
        };
        let is_open = self.allows(host) || addresses.iter().all(|address| is_public(address.ip()));
        if is_open { Ok(addresses) } else { Err(Error::Private(host.to_string())) }
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let (guard, host) = (self.clone(), Host::Domain(name.as_str().to_owned()));
        Box::pin(async move { Ok(Box::new(guard.addresses(&host, 0).await?.into_iter()) as Addrs) })
    }
}
