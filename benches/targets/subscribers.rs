//! From a write being sent to its frame arriving at each of 1,000 subscribers, beside a bare axum broadcast.

use std::{
    convert::Infallible,
    env,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::{Body, Bytes},
    routing::{get, post},
    serve::ListenerExt,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::{broadcast, mpsc},
};
use tokio_stream::{StreamExt, wrappers::BroadcastStream};

use crate::{
    load::{FRESH, Request},
    report::{Target::AtMost, median, row, time},
    rig::{Rig, Server, free_port, on_server_core},
    site::Site,
};

/// The argument that makes this program the bare server.
pub const BARE_SERVER: &str = "serve-bare-broadcast";
const SUBSCRIBERS: usize = 1_000;
const WRITES: usize = 50;

pub fn run(rig: &Rig) {
    let port = free_port();
    let bare =
        Server::start(on_server_core(env::current_exe().unwrap()).args([BARE_SERVER, &port.to_string()]), port, "/");
    let bare_write = Request::post("/send", format!("data: {}{FRESH}\n\n", "x".repeat(450)));
    let site = Site::new(rig, 1, 0);
    let server = site.serve();
    let subscribe = Request::get("/api/v1/events").with_token(&site.token);

    let measure = |round| {
        let bare = rig.runtime.block_on(p99(&bare, &Request::get("/events"), &bare_write, round));
        (bare, rig.runtime.block_on(p99(&server, &subscribe, &site.edits()[0], round)))
    };
    let (bare, ours) = (0..3).map(measure).unzip();
    let (bare, ours) = (median(bare), median(ours));
    row(
        "Write to frame, 1,000 subscribers, p99",
        time(ours),
        format!("bare axum broadcast, {}", time(bare)),
        (ours / bare, "x"),
        AtMost(2.0),
    );
}

async fn p99(server: &Server, subscribe: &Request, write: &Request, round: usize) -> f64 {
    let (arrived, mut arrivals) = mpsc::unbounded_channel();
    let mut subscribers = tokio::task::JoinSet::new();
    let marker = format!("{:06}", 999_000 + round);
    for _ in 0..SUBSCRIBERS {
        let (mut connection, mut buffer) =
            (TcpStream::connect(("127.0.0.1", server.port)).await.unwrap(), vec![0; 8_192]);
        connection.write_all(subscribe.to_wire("").as_bytes()).await.unwrap();
        assert!(connection.read(&mut buffer).await.unwrap() > 0 && buffer.starts_with(b"HTTP/1.1 200"));
        let (arrived, marker) = (arrived.clone(), marker.clone());
        subscribers.spawn(async move {
            while let Ok(length @ 1..) = connection.read(&mut buffer).await {
                if String::from_utf8_lossy(&buffer[..length]).contains(&marker) {
                    _ = arrived.send(Instant::now());
                }
            }
        });
    }
    let (mut writer, mut reply) = (TcpStream::connect(("127.0.0.1", server.port)).await.unwrap(), vec![0; 8_192]);
    let mut delays = Vec::new();
    for n in 0..WRITES {
        tokio::time::sleep(Duration::from_millis(10)).await;
        let sent = Instant::now();
        writer.write_all(write.to_wire("").replace(FRESH, &format!("{marker}{n:06}")).as_bytes()).await.unwrap();
        for _ in 0..SUBSCRIBERS {
            delays.push(arrivals.recv().await.unwrap().duration_since(sent).as_secs_f64());
        }
        assert!(writer.read(&mut reply).await.unwrap() > 0);
    }
    delays.sort_by(f64::total_cmp);
    delays[delays.len() * 99 / 100]
}

#[tokio::main]
pub async fn serve_bare_broadcast() {
    let sender = broadcast::Sender::<Bytes>::new(64);
    let subscriber = sender.clone();
    let events = async move || {
        Body::from_stream(BroadcastStream::new(subscriber.subscribe()).map(|frame| Ok::<_, Infallible>(frame.unwrap())))
    };
    let routes = Router::new()
        .route("/", get("ready"))
        .route("/events", get(events))
        .route("/send", post(async move |frame: Bytes| _ = sender.send(frame)));
    let listener = TcpListener::bind(("127.0.0.1", env::args().nth(2).unwrap().parse().unwrap())).await.unwrap();
    axum::serve(listener.tap_io(|connection| _ = connection.set_nodelay(true)), routes).await.unwrap();
}
