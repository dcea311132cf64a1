//! A site and the command line.

use std::{
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use daybook_test_postgres::Cluster;
use serde_json::Value;
use tempfile::TempDir;

use super::{Server, text};

pub const EMAIL: &str = "owner@example.test";
pub const PASSWORD: &str = "correct horse battery";

pub struct Site {
    pub cluster: Option<Cluster>,
    /// The commands' working folder, for a test's own files too.
    pub folder: TempDir,
}

#[derive(Clone)]
pub struct Token {
    pub secret: String,
    pub id: String,
}

/// A command that has ended.
#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Site {
    /// An empty site with an owner, on SQLite.
    pub fn new() -> Site {
        Site::uninitialized().initialized()
    }

    /// The same on PostgreSQL, or `None` where that is not installed.
    pub fn on_postgres() -> Option<Site> {
        Some(Site { cluster: Some(Cluster::start()?), ..Site::uninitialized() }.initialized())
    }

    pub fn uninitialized() -> Site {
        Site { cluster: None, folder: tempfile::tempdir().unwrap() }
    }

    fn initialized(self) -> Site {
        self.ok(&["init", "--email", EMAIL, "--empty"]);
        self
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("daybook-data")
    }

    /// `daybook` with these arguments, on this site and with none of the developer's own settings.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(std::env::var_os("DAYBOOK_BIN").unwrap_or(env!("CARGO_BIN_EXE_daybook").into()));
        command.args(arguments).current_dir(self.folder.path()).stdin(Stdio::null());
        command.env_clear().env("DAYBOOK_PASSWORD", PASSWORD);
        command.envs(self.cluster.as_ref().map(|cluster| ("DAYBOOK_DATABASE_URL", cluster.url())));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.command(arguments), "")
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).ok()
    }

    /// The standard error of a command that must fail.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let finished = self.run(arguments);
        assert!(matches!(finished.code, Some(1 | 2)), "{finished:?}");
        finished.stderr
    }

    /// The result of a tool that the owner calls, and that must succeed.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let finished = Finished::of(&mut self.command(&["call", tool, "-"]), &arguments.to_string());
        serde_json::from_str(&finished.ok()).unwrap()
    }

    /// A token with the `full` preset and no rate limit.
    pub fn agent(&self) -> Token {
        self.token(serde_json::json!({ "label": "Agent", "preset": "full", "rate": 0 }))
    }

    /// A token made with these arguments to `connector_create`.
    pub fn token(&self, arguments: Value) -> Token {
        let created = self.call("connector_create", arguments);
        Token { secret: text(&created["token"]), id: text(&created["connectorId"]) }
    }

    /// The lines of `daybook log --json` with these flags.
    pub fn events(&self, flags: &[&str]) -> Vec<Value> {
        let lines = self.ok(&[&["log", "--json"], flags].concat());
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn serve(&self) -> Server {
        Server::start(self.serve_command(&[]))
    }

    /// `daybook serve` on a free port, for [`Server::start`].
    pub fn serve_command(&self, flags: &[&str]) -> Command {
        self.command(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat())
    }
}

impl Finished {
    pub fn of(command: &mut Command, input: &str) -> Finished {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that refuses its input may not read all of it.
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }
}
