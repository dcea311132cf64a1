//! The browser's process, and the pipe that carries the DevTools protocol.
//!
//! A pipe opens no port, and the browser ends by itself when the other end goes, as in a crash.

use std::{fs, io, path::Path, process::Stdio, time::Duration};

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
};

use crate::Error;

/// Chromium wants its pipe on descriptors 3 and 4, which only a shell can arrange without unsafe code.
const WITH_PIPE: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
/// The rest of the environment may hold the database's password.
const INHERITED: [&str; 6] = ["PATH", "HOME", "LANG", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "XDG_RUNTIME_DIR"];
const FLAGS: [&str; 14] = [
    "--headless",
    "--remote-debugging-pipe",
    // For what bypasses a tab's interception, such as a preconnect. It covers numeric addresses too.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--hide-scrollbars",
    "--mute-audio",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
];
const COMPLAINTS: &str = "stderr";
const TIME_TO_STOP: Duration = Duration::from_secs(3);

pub(crate) struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u64,
    profile: TempDir,
}

impl Process {
    pub fn start(program: &Path) -> Result<Process, Error> {
        let profile = tempfile::Builder::new().prefix("daybook-chromium-").tempdir()?;
        let mut child = Command::new("/bin/sh")
            .args(["-c", WITH_PIPE])
            .arg(program)
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // Its sandbox refuses to run as root, and is kept for everyone else.
            .args(is_roots(profile.path())?.then_some("--no-sandbox"))
            .arg("about:blank")
            .env_clear()
            .envs(INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(profile.path().join(COMPLAINTS))?)
            .kill_on_drop(true)
            .spawn()?;
        let pipe = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipe.ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
        Ok(Process { child, input, output: BufReader::new(output), last_id: 0, profile })
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Gives the id that the answer will have. Without a `session`, it is for the browser as a whole.
    pub async fn send(&mut self, session: Option<&str>, method: &str, params: Json) -> Result<u64, Error> {
        self.last_id += 1;
        let mut message = json!({ "id": self.last_id, "method": method });
        message["params"] = params;
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        self.input.write_all(format!("{message}\0").as_bytes()).await.map_err(|_| self.ended())?;
        Ok(self.last_id)
    }

    pub async fn receive(&mut self) -> Result<Json, Error> {
        let mut message = Vec::new();
        self.output.read_until(0, &mut message).await?;
        let message = message.strip_suffix(&[0]).ok_or_else(|| self.ended())?;
        serde_json::from_slice(message).map_err(|error| Error::Refused(error.to_string()))
    }

    /// Lets it finish with its profile, which can then be removed.
    pub async fn stop(mut self) {
        if self.send(None, "Browser.close", json!({})).await.is_ok() {
            _ = tokio::time::timeout(TIME_TO_STOP, self.child.wait()).await;
        }
    }

    fn ended(&self) -> Error {
        let complaints = fs::read_to_string(self.profile.path().join(COMPLAINTS)).unwrap_or_default();
        let is_cause = |line: &&str| line.contains("FATAL") || line.contains("sandbox");
        let cause = complaints.lines().find(is_cause).or_else(|| complaints.lines().last());
        Error::Ended(cause.unwrap_or("nothing").chars().take(300).collect())
    }
}

#[cfg(unix)]
fn is_roots(own_folder: &Path) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::uid(&fs::metadata(own_folder)?) == 0)
}

#[cfg(not(unix))]
fn is_roots(_: &Path) -> io::Result<bool> {
    Err(io::ErrorKind::Unsupported.into())
}
