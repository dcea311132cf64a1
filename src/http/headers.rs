//! What a request's headers say: where it comes from, what it holds, and what it takes for an answer.

use std::net::{IpAddr, SocketAddr};

use axum::{
    extract::ConnectInfo,
    http::{HeaderMap, header, request::Parts},
};
use daybook_domain::Text;

#[derive(Clone, Copy)]
pub enum Encoding {
    Brotli,
    Gzip,
}

pub fn client_name(headers: &HeaderMap) -> Option<Text> {
    headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok()).map(Into::into)
}

pub fn host(headers: &HeaderMap) -> &str {
    headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default()
}

/// A peer with a private address is taken for the operator's proxy. Only what such proxies appended to
/// `X-Forwarded-For` is believed; the rest is the visitor's own word.
pub fn visitor_address(request: &Parts) -> IpAddr {
    let peer = request.extensions.get::<ConnectInfo<SocketAddr>>().map_or([0; 4].into(), |peer| peer.ip());
    let is_private = |address: IpAddr| match address.to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    };
    let lines = request.headers.get_all("x-forwarded-for").iter().rev();
    let hops = lines.flat_map(|line| line.to_str().unwrap_or_default().rsplit(','));
    hops.map_while(|hop| hop.trim().parse().ok())
        .fold(peer, |nearer, hop| if is_private(nearer) { hop } else { nearer })
}

pub fn has_content_type(headers: &HeaderMap, expected: &str) -> bool {
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    content_type.is_some_and(|name| name.trim().eq_ignore_ascii_case(expected))
}

fn listed(headers: &HeaderMap, name: header::HeaderName) -> impl Iterator<Item = &str> {
    headers
        .get_all(name)
        .into_iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.split(','))
        .map(str::trim)
}

pub fn is_unchanged(headers: &HeaderMap, etag: &str) -> bool {
    listed(headers, header::IF_NONE_MATCH)
        .any(|held| held == "*" || held.trim_start_matches("W/") == etag.trim_start_matches("W/"))
}

/// Brotli, unless the visitor weighs gzip higher.
pub fn preferred_encoding(headers: &HeaderMap) -> Option<Encoding> {
    match encoding_weights(headers) {
        [brotli, gzip] if brotli > 0.0 && brotli >= gzip => Some(Encoding::Brotli),
        [_, gzip] if gzip > 0.0 => Some(Encoding::Gzip),
        _ => None,
    }
}

pub fn takes_gzip(headers: &HeaderMap) -> bool {
    let [_, gzip] = encoding_weights(headers);
    gzip > 0.0
}

/// Those of Brotli and gzip.
fn encoding_weights(headers: &HeaderMap) -> [f32; 2] {
    let (mut brotli, mut gzip, mut any) = (None, None, None);
    for entry in listed(headers, header::ACCEPT_ENCODING) {
        let (name, weight) = entry.split_once(';').unwrap_or((entry, ""));
        let weight = weight.split_once('=').map_or(1.0, |(_, number)| number.trim().parse().unwrap_or(0.0f32));
        let slots = [("br", &mut brotli), ("gzip", &mut gzip), ("*", &mut any)];
        if let Some((_, slot)) = slots.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())) {
            *slot = Some(weight);
        }
    }
    [brotli, gzip].map(|weight| weight.or(any).unwrap_or(0.0))
}
