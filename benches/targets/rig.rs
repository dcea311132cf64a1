//! The processes of a run: Daybook, and the yardsticks beside it.

use std::{
    fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    sync::OnceLock,
    thread,
    time::{Duration, Instant},
};

use daybook_test_postgres::Cluster;
use sqlx::{
    ConnectOptions,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use tokio::runtime::Runtime;

use crate::{
    load::{Load, Request},
    report,
};

pub const DAYBOOK: &str = env!("CARGO_BIN_EXE_daybook");
const SERVER_CORE: &str = "0";
const LOAD_CORE: &str = "1";

pub struct Rig {
    pub runtime: Runtime,
    pub on_postgres: bool,
    nginx: OnceLock<f64>,
}

impl Rig {
    pub fn new(on_postgres: bool) -> Rig {
        let pinned = Command::new("taskset").args(["-acp", LOAD_CORE, &std::process::id().to_string()]).output();
        assert!(pinned.is_ok_and(|output| output.status.success()), "this needs two cores, taskset, wrk and nginx");
        Rig { runtime: Runtime::new().unwrap(), on_postgres, nginx: OnceLock::new() }
    }

    /// N: requests a second from nginx with one worker, serving a 30 KB file.
    pub fn nginx(&self) -> f64 {
        *self.nginx.get_or_init(|| {
            let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
            let root = folder.path().display();
            fs::write(folder.path().join("page.html"), "<p>All work and no play.</p>\n\n".repeat(1_000)).unwrap();
            let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|name| format!("{name}_temp_path {root};")).concat();
            let configuration = format!(
                "daemon off; master_process off; pid {root}/pid; error_log stderr; events {{}} http {{ access_log off; \
                 sendfile on; keepalive_requests 100000000; {temporary} server {{ listen 127.0.0.1:{port}; root {root}; }} }}"
            );
            fs::write(folder.path().join("nginx.conf"), configuration).unwrap();
            let nginx = Server::start(on_server_core("nginx").args(["-c", &format!("{root}/nginx.conf")]), port, "/page.html");
            let rate = report::median_of_three(|| Load::new(&nginx, vec![Request::get("/page.html")]).rate());
            report::note("N: nginx, a 30 KB file", report::rate(rate));
            rate
        })
    }

    /// The median seconds that the run's database takes to make one row durable.
    pub fn durable_insert(&self) -> f64 {
        const TABLE: &str = "CREATE TABLE rows (seq INTEGER PRIMARY KEY, body TEXT)";
        const INSERT: &str = "INSERT INTO rows VALUES ($1, $2)";
        let (folder, body) = (tempfile::tempdir().unwrap(), "x".repeat(700));
        self.runtime.block_on(async {
            if self.on_postgres {
                let cluster = Cluster::start().unwrap();
                let mut connection = cluster.url().parse::<PgConnectOptions>().unwrap().connect().await.unwrap();
                sqlx::query(TABLE).execute(&mut connection).await.unwrap();
                median_time(async |seq| {
                    _ = sqlx::query(INSERT).bind(seq).bind(&body).execute(&mut connection).await.unwrap()
                })
                .await
            } else {
                let options =
                    SqliteConnectOptions::new().filename(folder.path().join("bare.sqlite")).create_if_missing(true);
                let options = options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
                let mut connection = options.connect().await.unwrap();
                sqlx::query(TABLE).execute(&mut connection).await.unwrap();
                median_time(async |seq| {
                    _ = sqlx::query(INSERT).bind(seq).bind(&body).execute(&mut connection).await.unwrap()
                })
                .await
            }
        })
    }
}

async fn median_time(mut work: impl AsyncFnMut(i32)) -> f64 {
    let mut samples = Vec::new();
    for turn in 0..3_000 {
        let started = Instant::now();
        work(turn).await;
        samples.push(started.elapsed().as_secs_f64());
    }
    report::median(samples)
}

pub fn on_server_core(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new("taskset");
    command.args(["-c", SERVER_CORE]).arg(program).stdout(Stdio::null());
    command
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Killed when dropped.
pub struct Server {
    child: Child,
    pub port: u16,
    /// From spawning it to its first answer.
    pub start_seconds: f64,
}

impl Server {
    pub fn start(command: &mut Command, port: u16, ready_path: &str) -> Server {
        let started = Instant::now();
        let mut server = Server { child: command.spawn().unwrap(), port, start_seconds: 0.0 };
        while !server.try_send(&Request::get(ready_path)).is_ok_and(|reply| reply.starts_with("HTTP/1.1 200")) {
            assert!(server.child.try_wait().unwrap().is_none(), "{command:?} ended");
            thread::sleep(Duration::from_millis(1));
        }
        server.start_seconds = started.elapsed().as_secs_f64();
        server
    }

    /// One request on a connection of its own, which must succeed. Yields the body.
    pub fn send(&self, request: &Request) -> String {
        let reply = self.try_send(request).unwrap();
        assert!(reply.starts_with("HTTP/1.1 200") && !reply.contains(r#""isError":true"#), "{reply:.600}");
        reply.split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    pub fn try_send(&self, request: &Request) -> std::io::Result<String> {
        let mut connection = TcpStream::connect(("127.0.0.1", self.port))?;
        connection.write_all(request.to_wire("Connection: close\r\n").as_bytes())?;
        let mut reply = Vec::new();
        connection.read_to_end(&mut reply)?;
        Ok(String::from_utf8_lossy(&reply).into_owned())
    }

    /// The most memory that it has had resident, in MB.
    pub fn peak_memory(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1_024.0 / 1e6
    }

    /// Waits until it has been idle for longer than its search indexer waits after an edit.
    pub fn settle(&self) {
        let used = || {
            let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
            stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>()
        };
        loop {
            let before = used();
            thread::sleep(Duration::from_millis(1_500));
            if used() <= before + 5 {
                return;
            }
        }
    }

    /// Shuts it down in good order.
    pub fn stop(mut self) {
        Command::new("kill").arg(self.child.id().to_string()).status().unwrap();
        self.child.wait().unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
