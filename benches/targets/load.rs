//! Load from wrk. A run in which any request failed is not a measurement.

use std::{fs, process::Command};

use serde_json::{Value, json};

use crate::rig::Server;

/// In a body, this becomes a number that no earlier request had, so that every edit changes something.
pub const FRESH: &str = "@@@@@@@@@@@@";

#[derive(Clone)]
pub struct Request {
    path: String,
    headers: String,
    body: Option<String>,
}

impl Request {
    pub fn get(path: impl Into<String>) -> Request {
        Request { path: path.into(), headers: String::new(), body: None }
    }

    pub fn post(path: &str, body: String) -> Request {
        Request { body: Some(body), ..Request::get(path) }.with_header("Content-Type", "application/json")
    }

    pub fn mcp(token: &str, tool: &str, arguments: Value) -> Request {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
        Request::post("/mcp", message.to_string()).with_token(token).with_header("MCP-Protocol-Version", "2025-11-25")
    }

    pub fn with_token(self, token: &str) -> Request {
        self.with_header("Authorization", &format!("Bearer {token}"))
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Request {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn to_wire(&self, more_headers: &str) -> String {
        let Request { path, headers, body } = self;
        match body {
            Some(body) => format!(
                "POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}{more_headers}Content-Length: {}\r\n\r\n{body}",
                body.len()
            ),
            None => format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n{headers}{more_headers}\r\n"),
        }
    }
}

const SCRIPT: &str = r#"
local requests, turn, fresh = {}, 0, (os.time() % 100000) * 10000000
function init(arguments)
  for request in io.open(arguments[1]):read("*a"):gmatch("([^%z]+)%z") do requests[#requests + 1] = request end
end
function request()
  turn, fresh = turn % #requests + 1, fresh + 1
  return POSTS and (requests[turn]:gsub("@@@@@@@@@@@@", string.format("%012d", fresh))) or requests[turn]
end
if CHECKED then
  function response(_, _, body)
    if not body:find('"structuredContent"', 1, true) or body:find('"isError":true', 1, true) then
      io.stderr:write(body)
      os.exit(1)
    end
  end
end
function done(summary, latency)
  local e = summary.errors
  print("RESULT", summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e6, latency.max / 1e6,
    e.connect + e.read + e.write + e.status + e.timeout)
end
"#;

pub struct Load {
    port: u16,
    requests: Vec<Request>,
}

pub struct Measured {
    pub rate: f64,
    pub median_seconds: f64,
    pub slowest_seconds: f64,
}

impl Load {
    /// The requests are sent in turn, over and over.
    pub fn new(server: &Server, requests: Vec<Request>) -> Load {
        Load { port: server.port, requests }
    }

    /// Requests a second from 32 callers.
    pub fn rate(&self) -> f64 {
        self.run(32, 2).rate
    }

    /// The median seconds for one caller.
    pub fn latency(&self) -> f64 {
        self.run(1, 1).median_seconds
    }

    pub fn run(&self, callers: u32, seconds: u32) -> Measured {
        let folder = tempfile::tempdir().unwrap();
        let (script, requests) = (folder.path().join("load.lua"), folder.path().join("requests"));
        // MCP reports a failure inside a 200, so those answers have to be read.
        let is_checked = self.requests.iter().any(|request| request.path == "/mcp");
        let posts = self.requests.iter().any(|request| request.body.is_some());
        fs::write(&script, format!("local CHECKED, POSTS = {is_checked}, {posts}\n{SCRIPT}")).unwrap();
        fs::write(&requests, self.requests.iter().map(|request| request.to_wire("") + "\0").collect::<String>())
            .unwrap();
        let mut wrk = Command::new("wrk");
        wrk.args(["-t1", &format!("-c{callers}"), &format!("-d{seconds}"), "--timeout=30", "-s"]).arg(script);
        let output = wrk.arg(format!("http://127.0.0.1:{}", self.port)).arg("--").arg(requests).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        let figures = printed
            .split_once("RESULT")
            .map(|(_, line)| line.split_whitespace().map(|figure| figure.parse().unwrap()).collect::<Vec<f64>>());
        match figures.as_deref() {
            Some(&[rate, median_seconds, slowest_seconds, 0.0]) => Measured { rate, median_seconds, slowest_seconds },
            _ => panic!("requests failed: {printed} {}", String::from_utf8_lossy(&output.stderr)),
        }
    }
}
