//! The guard as a function of addresses, and the client against mocks on loopback.
#![allow(clippy::unwrap_used)]

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{
    Router,
    body::Body,
    response::Redirect,
    routing::{get, post},
};
use daybook_outbound::{Client, Error, Request, is_public};
use http::{HeaderMap, Method};

#[test]
fn only_addresses_on_the_internet_are_public() {
    let special = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.8 \
        192.168.1.1 198.19.0.1 203.0.113.7 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 \
        64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd12::1 fe80::1 ff02::1";
    for address in special.split_whitespace() {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
    let public = "9.255.255.255 11.0.0.0 100.128.0.0 172.32.0.0 223.1.1.1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2a00::1";
    for address in public.split_whitespace() {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

/// The mock's port, and how often its `/secret` was reached.
async fn mock() -> (u16, Arc<AtomicUsize>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (port, reached) = (listener.local_addr().unwrap().port(), Arc::new(AtomicUsize::new(0)));
    let counter = reached.clone();
    let to = |host: &str| {
        let redirect = Redirect::to(&format!("http://{host}:{port}/secret"));
        get(async move || redirect)
    };
    let endless = async || Body::from_stream(tokio_util::io::ReaderStream::new(tokio::io::repeat(b'x')));
    let routes = Router::new()
        .route("/secret", get(async move || counter.fetch_add(1, Ordering::SeqCst).to_string()))
        .route("/to-name", to("localhost"))
        .route("/to-number", to("127.0.0.1"))
        .route("/loop", get(async || Redirect::to("/loop")))
        .route("/endless", get(endless))
        .route("/silent", get(std::future::pending::<()>))
        .route("/echo", post(async |headers: HeaderMap, body: String| format!("{:?} {body}", headers["x-signature"])));
    tokio::spawn(async move { axum::serve(listener, routes).await });
    (port, reached)
}

fn allowing(host: &str) -> Client {
    Client::new(&[host.parse().unwrap()])
}

async fn fetch(client: &Client, url: &str) -> Result<Vec<u8>, Error> {
    client.send(Request::new(Method::GET, url)?).await?.bytes().await
}

#[tokio::test]
async fn a_private_host_is_refused_however_it_is_spelt() {
    let (port, reached) = mock().await;
    for host in ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"] {
        let refused = fetch(&Client::new(&[]), &format!("http://{host}:{port}/secret")).await;
        assert!(matches!(refused, Err(Error::Private(_))), "{host}: {refused:?}");
    }
    assert_eq!(reached.load(Ordering::SeqCst), 0);
    assert_eq!(fetch(&Client::new(&[]), "file:///photo.png").await, Err(Error::NotHttp));
}

#[tokio::test]
async fn an_allowed_host_cannot_redirect_to_another_private_one() {
    let (port, reached) = mock().await;
    let by_name = fetch(&allowing("127.0.0.1"), &format!("http://127.0.0.1:{port}/to-name")).await;
    let by_number = fetch(&allowing("localhost"), &format!("http://localhost:{port}/to-number")).await;
    assert_eq!(by_name, Err(Error::Private("localhost".into())));
    assert_eq!(by_number, Err(Error::Private("127.0.0.1".into())));
    assert_eq!(reached.load(Ordering::SeqCst), 0);

    fetch(&allowing("127.0.0.1"), &format!("http://127.0.0.1:{port}/to-number")).await.unwrap();
    assert_eq!(reached.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn size_time_and_redirects_are_capped() {
    let (client, base) = (allowing("127.0.0.1"), format!("http://127.0.0.1:{}", mock().await.0));
    assert_eq!(fetch(&client, &format!("{base}/endless")).await, Err(Error::TooLarge(1 << 20)));
    assert_eq!(fetch(&client, &format!("{base}/loop")).await, Err(Error::Redirects));

    let silent = Request::new(Method::GET, &format!("{base}/silent")).unwrap();
    let impatient = Request { timeout: Duration::from_millis(50), ..silent };
    assert_eq!(client.send(impatient).await.unwrap_err(), Error::TimedOut);
}

#[tokio::test]
async fn a_webhook_sends_headers_and_a_body_and_need_not_follow_redirects() {
    let (client, base) = (allowing("127.0.0.1"), format!("http://127.0.0.1:{}", mock().await.0));
    let mut hook = Request { body: "{}".into(), ..Request::new(Method::POST, &format!("{base}/echo")).unwrap() };
    hook.headers.insert("x-signature", "abc".parse().unwrap());
    assert_eq!(client.send(hook).await.unwrap().bytes().await.unwrap(), b"\"abc\" {}");

    let staying = Request { follows_redirects: false, ..Request::new(Method::GET, &format!("{base}/loop")).unwrap() };
    assert_eq!(client.send(staying).await.unwrap().status(), 303);
}
