//! The guard and the caps, for a library that makes its own requests and would read an answer of any size.
//!
//! The library is pointed at a secret path on loopback, and what it sends there goes out like any other request.

use std::{
    convert::Infallible,
    net::Ipv4Addr,
    sync::{Arc, Mutex, PoisonError},
};

use axum::{Router, body::Body, serve::ListenerExt};
use http::{HeaderMap, Response, StatusCode, header};
use reqwest::redirect::Policy;
use tokio::{net::TcpListener, task::AbortHandle};

use crate::{Client, Error, Request, Sort};

/// It listens until it is dropped.
pub struct Relay {
    /// For the library, with `base_url` in place of the real one.
    pub client: reqwest::Client,
    pub base_url: String,
    route: Arc<Route>,
    listening: AbortHandle,
}

struct Route {
    client: Client,
    pattern: Request,
    secret_path: String,
    failure: Mutex<Option<Error>>,
}

impl Client {
    /// Each request goes beneath `pattern`'s URL, which ends with a slash, with its headers and caps. None follows a
    /// redirect.
    pub async fn relay(&self, pattern: Request) -> Result<Relay, Error> {
        self.guard.check(&pattern.url)?;
        let local = |error: std::io::Error| Error::Connection(error.to_string());
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(local)?;
        let secret_path = format!("/{:032x}/", rand::random::<u128>());
        let base_url = format!("http://{}{secret_path}", listener.local_addr().map_err(local)?);
        let client = reqwest::Client::builder().no_proxy().redirect(Policy::none()).tls_certs_only([]).build()?;

        let route = Arc::new(Route { client: self.clone(), pattern, secret_path, failure: Mutex::default() });
        let own = route.clone();
        let routes = Router::new().fallback(move |request| own.clone().answer(request));
        let serving = axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), routes);
        Ok(Relay { client, base_url, route, listening: tokio::spawn(serving.into_future()).abort_handle() })
    }
}

impl Relay {
    /// Why the last request failed, if it did. The library sees only a 502, or an answer that ends early.
    pub fn failure(&self) -> Option<Error> {
        self.route.failure.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

impl Route {
    async fn answer(self: Arc<Route>, request: http::Request<Body>) -> Result<Response<Body>, StatusCode> {
        let (head, body) = request.into_parts();
        let rest = head.uri.path_and_query().and_then(|target| target.as_str().strip_prefix(&self.secret_path));
        let url = rest.and_then(|rest| format!("{}{rest}", self.pattern.url).parse().ok());
        let url = url.ok_or(StatusCode::NOT_FOUND)?;
        let body = axum::body::to_bytes(body, usize::MAX).await.map_err(|_| StatusCode::BAD_REQUEST)?;
        let mut headers = end_to_end(head.headers);
        headers.extend(self.pattern.headers.clone());
        let request = Request { method: head.method, url, headers, body, ..self.pattern.clone() };

        let answer = self.client.send_by(Sort::Patient, request).await;
        self.note(answer.as_ref().err().cloned());
        let answer = answer.map_err(|_| StatusCode::BAD_GATEWAY)?;
        let (status, headers) = (answer.status(), end_to_end(answer.headers().clone()));
        let chunks = futures_util::stream::unfold((self, answer), async |(route, mut answer)| {
            let chunk = answer.chunk().await.unwrap_or_else(|error| {
                route.note(Some(if matches!(error, Error::Connection(_)) { Error::BrokeOff } else { error }));
                None
            });
            Some((Ok::<_, Infallible>(chunk?), (route, answer)))
        });
        let mut response = Response::new(Body::from_stream(chunks));
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }

    fn note(&self, failure: Option<Error>) {
        *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = failure;
    }
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in [header::HOST, header::CONNECTION, header::CONTENT_LENGTH, header::TRANSFER_ENCODING] {
        headers.remove(name);
    }
    headers
}
