//! Accepting connections, and ending them when they are silent or the server stops.

use std::{convert::Infallible, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{extract::Request, response::Response, serve::Listener};
use futures_util::TryFutureExt;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use prometheus_client::{
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_util::sync::CancellationToken;

/// A connection that sends no request for this long is closed, or abandoned ones would use up the file descriptors.
/// Load balancers give up on theirs after a minute, and theirs has to be the first move.
const SILENCE: Duration = Duration::from_secs(75);

#[derive(Default)]
pub struct Traffic {
    connections: Gauge,
    responses: Family<[(&'static str, u16); 1], Counter>,
}

impl Traffic {
    pub fn register(&self, registry: &mut Registry) {
        registry.register("http_connections", "Open connections, streams included", self.connections.clone());
        registry.register("http_responses", "Responses, by status", self.responses.clone());
    }

    fn count(&self, response: &Response) {
        self.responses.get_or_create(&[("status", response.status().as_u16())]).inc();
    }
}

/// Answers requests until `stopping`, then lets those that are under way finish.
pub async fn serve<A, F>(mut listener: TcpListener, answer: A, traffic: Arc<Traffic>, stopping: CancellationToken)
where
    A: Fn(Request<Incoming>, SocketAddr) -> F + Clone + Send + Sync + 'static,
    F: Future<Output = Result<Response, Infallible>> + Send + 'static,
{
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SILENCE);
    let (open, mut all_closed) = mpsc::channel::<Infallible>(1);
    while let Some((socket, peer)) = stopping.run_until_cancelled(Listener::accept(&mut listener)).await {
        // Without this, a small frame of the stream can wait 40 ms for an acknowledgement.
        _ = socket.set_nodelay(true);
        let (http, answer, traffic) = (http.clone(), answer.clone(), traffic.clone());
        let (stopping, open) = (stopping.child_token(), open.clone());
        tokio::spawn(async move {
            traffic.connections.inc();
            let service = service_fn(|request| answer(request, peer).inspect_ok(|response| traffic.count(response)));
            let mut connection = pin!(http.serve_connection(TokioIo::new(socket), service));
            if stopping.run_until_cancelled(&mut connection).await.is_none() {
                connection.as_mut().graceful_shutdown();
                _ = connection.await;
            }
            traffic.connections.dec();
            drop(open);
        });
    }
    drop((listener, open));
    all_closed.recv().await;
}
