//! PostgreSQL restarts, or the way to it fails in the middle of a commit.

use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{UnixListener, UnixStream},
    sync::Notify,
};

use super::Ledger;
use crate::harness::{Server, Site, assert_contains, machine::eventually};

const SOCKET: &str = ".s.PGSQL.5432";

static HEARD_AGAIN: Notify = Notify::const_new();
static ARRIVED: Notify = Notify::const_new();

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    CutBeforeCommit,
    CutAfterCommit,
    /// Packets are dropped from the commit on, and neither side is told.
    Silence,
    /// The node is cut off, and its commit reaches the database only after the node has been heard again.
    LateCommit,
}

/// What is to happen to the next commit that changes the site.
type Armed = Arc<Mutex<Option<Fault>>>;

fn serve_through_a_faulty_wire(site: &Site) -> (Server, Armed) {
    let (armed, database) = (Armed::default(), site.cluster.as_ref().unwrap().folder().join(SOCKET));
    let listener = std::os::unix::net::UnixListener::bind(site.folder.path().join(SOCKET)).unwrap();
    listener.set_nonblocking(true).unwrap();
    let shared = armed.clone();
    // On a thread of its own, since starting a server blocks the test's.
    std::thread::spawn(move || {
        tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap().block_on(async {
            let listener = UnixListener::from_std(listener).unwrap();
            while let (Ok((node, _)), Ok(database)) = (listener.accept().await, UnixStream::connect(&database).await) {
                tokio::spawn(carry(node, database, shared.clone()));
            }
        })
    });
    let url = format!("postgres:///postgres?user=daybook&host={}", site.folder.path().display());
    (Server::start(site.serve_command(&["--database-url", &url])), armed)
}

async fn carry(mut node: UnixStream, mut database: UnixStream, armed: Armed) -> std::io::Result<()> {
    let (mut asked, mut answered) = (vec![0; 1 << 16], vec![0; 1 << 16]);
    let (mut is_in_transaction, mut has_paragraph) = (false, false);
    loop {
        tokio::select! {
            length = node.read(&mut asked) => {
                let bytes @ [_, ..] = &asked[..length?] else { return Ok(()) };
                let says = |word: &[u8]| bytes.windows(word.len()).any(|window| window == word);
                is_in_transaction = says(b"BEGIN") || is_in_transaction && !says(b"COMMIT\0");
                has_paragraph |= says(b"<p>#");
                let commits_paragraph = !is_in_transaction && std::mem::take(&mut has_paragraph);
                let fault = armed.lock().unwrap().take_if(|_| commits_paragraph);
                match fault {
                    Some(Fault::CutBeforeCommit) => return Ok(()),
                    Some(Fault::Silence) => return std::future::pending().await,
                    Some(Fault::CutAfterCommit) => {
                        database.write_all(bytes).await?;
                        return database.read(&mut answered).await.map(drop);
                    }
                    Some(Fault::LateCommit) => {
                        drop(node);
                        HEARD_AGAIN.notified().await;
                        database.write_all(bytes).await?;
                        database.read(&mut answered).await.map(drop)?;
                        ARRIVED.notify_one();
                        return Ok(());
                    }
                    None => database.write_all(bytes).await?,
                }
            }
            length = database.read(&mut answered) => {
                let bytes @ [_, ..] = &answered[..length?] else { return Ok(()) };
                node.write_all(bytes).await?;
            }
        }
    }
}

#[tokio::test]
async fn a_commit_that_is_cut_off_gets_the_answer_that_is_true() {
    let Some(site) = Site::on_postgres() else { return };
    let ledger = Ledger::on(&site);
    let (server, armed) = serve_through_a_faulty_wire(&site);
    let agent = server.client(&ledger.token);
    // The first two hold the lock while they decide, since the command line wrote last. The rest take one round trip.
    let faults = [
        (Fault::CutBeforeCommit, 503),
        (Fault::CutAfterCommit, 200),
        (Fault::CutBeforeCommit, 200),
        (Fault::CutAfterCommit, 200),
        (Fault::LateCommit, 200),
    ];
    for (number, (fault, status)) in (1..).step_by(2).zip(faults) {
        *armed.lock().unwrap() = Some(fault);
        assert_eq!(ledger.write(&agent, number).await, Some(status));
        assert!(armed.lock().unwrap().is_none());
        if status == 200 {
            assert_eq!(ledger.write(&agent, number + 1).await, Some(200));
        }
    }
    HEARD_AGAIN.notify_one();
    ARRIVED.notified().await;
    ledger.assert_holds_once(&agent, 3..=10).await;
    site.ok(&["verify"]);
}

#[tokio::test]
async fn a_node_that_falls_silent_with_the_lock_loses_it_to_the_others() {
    let Some(site) = Site::on_postgres() else { return };
    let ledger = Ledger::on(&site);
    let ((cut_off, armed), other) = (serve_through_a_faulty_wire(&site), site.serve());
    let [stuck, free] = [&cut_off, &other].map(|node| node.client(&ledger.token));
    *armed.lock().unwrap() = Some(Fault::Silence);
    let meanwhile = async {
        eventually("the commit", async || armed.lock().unwrap().is_none().then_some(())).await;
        assert_contains(cut_off.get("/ledger").await.text(), "<h1>Ledger</h1>");
        ledger.write(&free, 2).await
    };
    assert_eq!(tokio::join!(ledger.write(&stuck, 1), meanwhile), (Some(503), Some(200)));
    assert_eq!(ledger.write(&stuck, 3).await, Some(200));
    ledger.assert_holds_once(&free, [2, 3]).await;
    site.ok(&["verify"]);
}

#[tokio::test]
async fn through_a_crash_of_postgres_under_load_visitors_are_served_and_writers_are_told_the_truth() {
    let Some(site) = Site::on_postgres() else { return };
    let (ledger, server) = (Ledger::on(&site), site.serve());
    let (agent, cluster) = (server.client(&ledger.token), site.cluster.as_ref().unwrap());
    let writers = (0..4).map(|writer| {
        let (ledger, agent) = (ledger.clone(), agent.clone());
        tokio::spawn(async move {
            let mut number = writer;
            while ledger.write(&agent, number).await == Some(200) {
                number += 4;
            }
            number
        })
    });
    let writers: Vec<_> = writers.collect();
    eventually("some writes", async || (ledger.counts(&agent).await.len() > 20).then_some(())).await;
    cluster.crash();
    let refused: Vec<usize> = join_all(writers).await.into_iter().map(Result::unwrap).collect();

    assert_contains(server.get("/ledger").await.text(), "<h1>Ledger</h1>");
    for (path, status) in [("/api/v1/content/posts", 200), ("/healthz", 200), ("/readyz", 503)] {
        assert_eq!(server.get(path).await.status, status, "{path}");
    }
    assert_eq!(ledger.write(&agent, refused[0]).await, Some(503));
    let used = server.processor_time();
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    assert!(server.processor_time() - used < 50, "the server spins while it waits for the database");

    cluster.resume();
    for number in &refused {
        assert_eq!(ledger.write(&agent, *number).await, Some(200));
    }
    ledger.assert_holds_once(&agent, refused.iter().flat_map(|last| (last % 4..=*last).step_by(4))).await;
    site.ok(&["verify"]);
}
