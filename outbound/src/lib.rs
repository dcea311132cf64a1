//! The one client for requests to addresses that a user, an agent or a plugin chose.
//!
//! It never connects to a private address unless the operator allowed that host, never uses a proxy, and caps every
//! answer's size and time. It knows nothing of sites or tools.

mod address;
mod guard;
mod mail;
mod relay;

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode, header};
use reqwest::redirect::Policy;
use url::Url;

pub use address::is_public;
pub use guard::AllowedHost;
use guard::{ApprovedHosts, Guard};
pub use mail::{Mail, MailError, MailSecurity, MailServer, is_mailbox};
pub use relay::Relay;

const REDIRECTS: usize = 5;
const CONNECT_TIME: Duration = Duration::from_secs(10);
const SILENCE: Duration = Duration::from_secs(30);
/// A local model can take minutes to load and to read its prompt.
const LONG_SILENCE: Duration = Duration::from_secs(300);

/// Each message completes "The request failed: …". None repeats the URL, which can hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the address is not an http or https URL")]
    NotHttp,
    #[error("`{0}` is a private address, which only the operator can allow, with --allow-host")]
    Private(String),
    #[error("`{0}` is not among the approved hosts")]
    Unapproved(String),
    #[error("it was redirected more than {REDIRECTS} times")]
    Redirects,
    #[error("the answer is larger than {0} bytes")]
    TooLarge(u64),
    #[error("the other side took too long")]
    TimedOut,
    #[error("the answer broke off")]
    BrokeOff,
    #[error("{0}")]
    Connection(String),
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Error {
        let error = error.without_url();
        let causes = || std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        match causes().find_map(|cause| cause.downcast_ref::<Error>()) {
            Some(refused) => refused.clone(),
            None if error.is_timeout() => Error::TimedOut,
            None => Error::Connection(causes().last().map(ToString::to_string).unwrap_or_default()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// Otherwise a redirect is the answer. Turn it off for a request that is signed, or bound to its host.
    pub follows_redirects: bool,
    pub max_bytes: u64,
    /// For everything, from looking up the name to the answer's last byte.
    pub timeout: Duration,
}

impl Request {
    /// A request with no body that follows redirects, and takes at most 1 MiB and ten seconds.
    pub fn new(method: Method, url: &str) -> Result<Request, Error> {
        Ok(Request {
            method,
            url: url.parse().map_err(|_| Error::NotHttp)?,
            headers: HeaderMap::new(),
            body: Bytes::new(),
            follows_redirects: true,
            max_bytes: 1 << 20,
            timeout: Duration::from_secs(10),
        })
    }

    /// The request that an answer sends this one on to, if it does.
    fn redirected_by(mut self, answer: &Response) -> Option<Request> {
        let status = answer.status().as_u16();
        let is_followed = self.follows_redirects && matches!(status, 301..=303 | 307 | 308);
        let location = answer.headers().get(header::LOCATION).filter(|_| is_followed)?;
        let location = self.url.join(str::from_utf8(location.as_bytes()).ok()?).ok()?;
        if status <= 303 && self.method != Method::HEAD {
            (self.method, self.body) = (Method::GET, Bytes::new());
        }
        // Any header can hold a key.
        if location.origin() != self.url.origin() {
            self.headers.clear();
        }
        Some(Request { url: location, ..self })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Usual,
    /// Waits out a long silence.
    Patient,
}

/// Cloning it is cheap, and shares its connections.
#[derive(Clone, Debug)]
pub struct Client {
    guard: Guard,
    approved: Option<ApprovedHosts>,
    /// One of each [`Sort`]. Loading certificates is slow, so each waits until needed.
    clients: Arc<[OnceLock<Result<reqwest::Client, Error>>; 2]>,
}

impl Client {
    pub fn new(allowed: &[AllowedHost]) -> Client {
        Client { guard: Guard(allowed.into()), approved: None, clients: Arc::default() }
    }

    /// A client that requests no other hosts, redirects included. Each has an optional `*.` before it and `:port` after.
    pub fn only_to(&self, hosts: &[impl ToString]) -> Client {
        Client { approved: Some(ApprovedHosts(hosts.iter().map(ToString::to_string).collect())), ..self.clone() }
    }

    /// Refuses a URL that no request could go to. What a name stands for is judged only when connecting.
    pub fn check(&self, url: &Url) -> Result<(), Error> {
        self.approved.iter().try_for_each(|approved| approved.check(url))?;
        self.guard.check(url)
    }

    /// Yields the answer, whatever its status, as soon as its headers have come.
    pub async fn send(&self, mut request: Request) -> Result<Response, Error> {
        let (began, whole_time) = (Instant::now(), request.timeout);
        for _ in 0..=REDIRECTS {
            let timeout = whole_time.saturating_sub(began.elapsed());
            let answer = self.send_by(Sort::Usual, Request { timeout, ..request.clone() }).await?;
            match request.redirected_by(&answer) {
                Some(next) => request = next,
                None => return Ok(answer),
            }
        }
        Err(Error::Redirects)
    }

    /// Follows no redirect.
    async fn send_by(&self, sort: Sort, request: Request) -> Result<Response, Error> {
        self.check(&request.url)?;
        let client = self.clients[sort as usize].get_or_init(|| self.build(sort)).clone()?;
        let mut outgoing =
            client.request(request.method, request.url).headers(request.headers).timeout(request.timeout);
        if !request.body.is_empty() {
            outgoing = outgoing.body(request.body);
        }
        let inner = outgoing.send().await?;
        if inner.content_length().is_some_and(|length| length > request.max_bytes) {
            return Err(Error::TooLarge(request.max_bytes));
        }
        Ok(Response { inner, max_bytes: request.max_bytes, received: 0 })
    }

    fn build(&self, sort: Sort) -> Result<reqwest::Client, Error> {
        let builder = reqwest::Client::builder()
            .no_proxy()
            .dns_resolver(self.guard.clone())
            .redirect(Policy::none())
            .connect_timeout(CONNECT_TIME)
            .read_timeout(if sort == Sort::Patient { LONG_SILENCE } else { SILENCE })
            .user_agent(concat!("Daybook/", env!("CARGO_PKG_VERSION")));
        Ok(builder.build()?)
    }
}

#[derive(Debug)]
pub struct Response {
    inner: reqwest::Response,
    max_bytes: u64,
    received: u64,
}

impl Response {
    pub fn status(&self) -> StatusCode {
        self.inner.status()
    }

    /// Where the answer came from, after any redirects.
    pub fn url(&self) -> &Url {
        self.inner.url()
    }

    pub fn headers(&self) -> &HeaderMap {
        self.inner.headers()
    }

    /// The next part of the body, or `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let chunk = self.inner.chunk().await?;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        if self.received > self.max_bytes { Err(Error::TooLarge(self.max_bytes)) } else { Ok(chunk) }
    }

    pub async fn bytes(mut self) -> Result<Vec<u8>, Error> {
        let mut body = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }
}
