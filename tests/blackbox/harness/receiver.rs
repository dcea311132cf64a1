//! An endpoint for webhooks on the loopback address.

use std::sync::{
    Arc,
    atomic::{AtomicU16, Ordering},
};

use axum::{Router, routing::post};
use http::{HeaderMap, StatusCode};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::PATIENCE;

/// It has a thread of its own, so it answers while a test waits for a command.
pub struct Receiver {
    pub url: String,
    status: Arc<AtomicU16>,
    received: mpsc::UnboundedReceiver<Received>,
    _stop: oneshot::Sender<()>,
}

#[derive(Debug)]
pub struct Received {
    pub id: String,
    pub body: Value,
}

impl Receiver {
    /// In place of a status: it takes requests and never answers.
    pub const SILENT: u16 = 0;

    pub fn answering(status: u16) -> Receiver {
        Receiver::answering_with(status, ("location", "/hook/moved"))
    }

    pub fn answering_with(status: u16, header: (&'static str, &'static str)) -> Receiver {
        let (status, (keep, received)) = (Arc::new(AtomicU16::new(status)), mpsc::unbounded_channel());
        let current = status.clone();
        let answer = move |headers: HeaderMap, body: String| async move {
            let status = StatusCode::from_u16(current.load(Ordering::SeqCst));
            let id = headers["webhook-id"].to_str().unwrap().to_owned();
            _ = keep.send(Received { id, body: serde_json::from_str(&body).unwrap() });
            let Ok(status) = status else { return std::future::pending().await };
            (status, [header])
        };
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (url, (stop, stopped)) =
            (format!("http://{}/hook/key", listener.local_addr().unwrap()), oneshot::channel());
        std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let app = Router::new().route("/hook/{key}", post(answer));
                tokio::spawn(axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), app).into_future());
                _ = stopped.await;
            })
        });
        Receiver { url, status, received, _stop: stop }
    }

    pub fn answer(&self, status: u16) {
        self.status.store(status, Ordering::SeqCst);
    }

    pub async fn next(&mut self) -> Received {
        tokio::time::timeout(PATIENCE, self.received.recv()).await.expect("no webhook came").unwrap()
    }

    /// The type and the document's title of the next request, as in `page.created About`.
    pub async fn next_line(&mut self) -> String {
        let body = self.next().await.body;
        let line = [&body["type"], &body["data"]["title"]].map(|part| part.as_str().unwrap_or_default()).join(" ");
        line.trim().to_owned()
    }

    pub fn is_empty(&self) -> bool {
        self.received.is_empty()
    }
}
