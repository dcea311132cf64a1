//! A running `daybook serve`. It is killed when dropped.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use reqwest::{Method, RequestBuilder, redirect::Policy};
use tempfile::NamedTempFile;

use super::{Client, PATIENCE, Reply, Token};

pub struct Server {
    /// Where it listens, as in `http://127.0.0.1:40123`.
    pub url: String,
    pub(super) http: reqwest::Client,
    process: Child,
    traces: NamedTempFile,
}

impl Server {
    /// Returns once the server has said where it listens.
    pub fn start(command: Command) -> Server {
        let mut server = Server::at(String::new(), command);
        let mut line = String::new();
        BufReader::new(server.process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        server.url = line.split_whitespace().last().unwrap_or_default().to_owned();
        assert!(server.url.starts_with("http://"), "the server did not start");
        server
    }

    /// Any program that is going to listen at `url`.
    pub fn at(url: String, mut command: Command) -> Server {
        let traces = NamedTempFile::new().unwrap();
        let process = command.stdout(Stdio::piped()).stderr(traces.reopen().unwrap()).spawn().unwrap();
        let http = reqwest::Client::builder().no_proxy().no_gzip().tls_certs_only([]).redirect(Policy::none());
        Server { url, http: http.read_timeout(PATIENCE).build().unwrap(), process, traces }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.url))
    }

    /// What a visitor gets.
    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub fn client(&self, token: &Token) -> Client {
        Client { http: self.http.clone(), url: self.url.clone(), token: token.clone() }
    }

    /// All that the server has written to standard error.
    pub fn traces(&self) -> String {
        fs::read_to_string(self.traces.path()).unwrap()
    }

    /// Sends a signal, such as `TERM`, and waits for the server to end.
    pub fn signal(&mut self, name: &str) -> ExitStatus {
        self.send_signal(name);
        self.wait()
    }

    pub fn send_signal(&self, name: &str) {
        Command::new("sh").args(["-c", "kill -s $0 $1", name, &self.id().to_string()]).status().unwrap();
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// The processor time that it has used, in hundredths of a second.
    pub fn processor_time(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// The most that it has had resident, in megabytes.
    pub fn peak_memory(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let kibibytes = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        kibibytes.parse::<u64>().unwrap() * 1_024 / 1_000_000
    }

    /// A graceful stop, which must succeed.
    pub fn stop(&mut self) {
        assert!(self.signal("TERM").success());
    }

    /// SIGKILL.
    pub fn kill(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }

    pub fn wait(&mut self) -> ExitStatus {
        let start = Instant::now();
        loop {
            if let Some(status) = self.process.try_wait().unwrap() {
                return status;
            }
            assert!(start.elapsed() < PATIENCE, "the server did not end");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("The server wrote:\n{}", self.traces());
        }
    }
}
