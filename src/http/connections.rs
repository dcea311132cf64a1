//! Accepting connections, and ending them when they are silent or the server stops.

use std::{convert::Infallible, net::SocketAddr, pin::pin, time::Duration};

use axum::{extract::Request, response::Response, serve::Listener};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_util::sync::CancellationToken;

/// A connection that sends no request for this long is closed, or abandoned ones would use up the file descriptors.
/// Load balancers give up on theirs after a minute, and theirs has to be the first move.
const SILENCE: Duration = Duration::from_secs(75);

/// Answers requests until `stopping`, then lets those that are under way finish.
pub async fn serve<A, F>(mut listener: TcpListener, answer: A, stopping: CancellationToken)
where
    A: Fn(Request<Incoming>, SocketAddr) -> F + Clone + Send + 'static,
    F: Future<Output = Result<Response, Infallible>> + Send + 'static,
{
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SILENCE);
    let (open, mut all_closed) = mpsc::channel::<Infallible>(1);
    while let Some((socket, peer)) = stopping.run_until_cancelled(Listener::accept(&mut listener)).await {
        // Without this, a small frame of the stream can wait 40 ms for an acknowledgement.
        _ = socket.set_nodelay(true);
        let answer = answer.clone();
        let connection = http.serve_connection(TokioIo::new(socket), service_fn(move |request| answer(request, peer)));
        let (stopping, open) = (stopping.child_token(), open.clone());
        tokio::spawn(async move {
            let mut connection = pin!(connection);
            if stopping.run_until_cancelled(&mut connection).await.is_none() {
                connection.as_mut().graceful_shutdown();
                _ = connection.await;
            }
            drop(open);
        });
    }
    drop((listener, open));
    all_closed.recv().await;
}
