//! The parent's hold on one child: starting it, taking turns with it, and killing it when it is dropped.

use std::{
    fmt, io,
    path::PathBuf,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use daybook_domain::{Refusal, limits::REQUEST_BYTES};
use serde::Serialize;
use serde_json::Value as Json;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
    time::timeout,
};

use crate::{
    SANDBOX_COMMAND,
    host::Host,
    journal::Journal,
    protocol::{Exports, FromChild, Job, Load, Thrown},
    sandbox::MEMORY_BYTES,
};

const LOAD_TIME: Duration = Duration::from_secs(60);
/// Calls, fetches and uses of storage in one job.
const REQUESTS: usize = 10_000;

/// Why a job did not finish. Only after `Threw` can the process take another.
pub(crate) enum Failure {
    Threw(Thrown),
    /// It hung, crashed or passed a limit. The text completes "It …".
    Broke(String),
    /// Through no fault of the plugin's: it was replaced or disabled meanwhile, or Daybook itself has trouble.
    Interrupted(Refusal),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Threw(Thrown { message, stack, .. }) => f.write_str(format!("{message}\n{stack}").trim_end()),
            Failure::Broke(how) => write!(f, "It {how}."),
            Failure::Interrupted(refusal) => f.write_str(&refusal.message),
        }
    }
}

impl<E: Into<Refusal>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure::Interrupted(error.into())
    }
}

pub(crate) struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    cpu_seconds: u8,
}

impl Process {
    /// Starts a child and runs the top level of the code in it, where it can ask for nothing.
    pub async fn start(load: &Load, journal: &mut Journal) -> Result<(Process, Exports), Failure> {
        let mut process = Process::spawn(load.cpu_seconds)
            .map_err(|error| Refusal::unavailable(format!("A plugin's process cannot be started: {error}.")))?;
        let exports = process.exchange(load, None, journal, LOAD_TIME).await?;
        Ok((process, serde_json::from_value(exports).map_err(|error| garbled(&error))?))
    }

    /// `patience` is for everything, the time that its requests take included.
    pub async fn run(
        &mut self,
        job: Job<'_>,
        host: &mut Host<'_>,
        journal: &mut Journal,
        patience: Duration,
    ) -> Result<Json, Failure> {
        self.exchange(&job, Some(host), journal, patience).await
    }

    fn spawn(cpu_seconds: u8) -> io::Result<Process> {
        // On Linux this is still the running version after an upgrade has replaced the file.
        let program =
            if cfg!(target_os = "linux") { PathBuf::from("/proc/self/exe") } else { std::env::current_exe()? };
        let mut command = Command::new(program);
        command.arg(SANDBOX_COMMAND).env_clear().current_dir("/").kill_on_drop(true);
        // Its own group, so that a Ctrl+C for the server is not taken for a crash.
        #[cfg(unix)]
        command.arg0("daybook").process_group(0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Process { child, input, output: BufReader::new(output), cpu_seconds })
    }

    async fn exchange(
        &mut self,
        opening: &(impl Serialize + Sync),
        mut host: Option<&mut Host<'_>>,
        journal: &mut Journal,
        patience: Duration,
    ) -> Result<Json, Failure> {
        let turns = async {
            self.send(opening).await?;
            for _ in 0..=REQUESTS {
                let request = loop {
                    match self.receive().await? {
                        FromChild::Request(request) => break request,
                        FromChild::Line { level, message } => journal.write(level, &message),
                        FromChild::Done(result) => return Ok(result),
                        FromChild::Threw(thrown) => return Err(Failure::Threw(thrown)),
                        FromChild::OutOfMemory => {
                            return Err(Failure::Broke(format!("used more than {} MiB of memory", MEMORY_BYTES >> 20)));
                        }
                    }
                };
                let answer = match &mut host {
                    Some(host) => host.answer(request).await?,
                    None => Err(Refusal::forbidden("This can be done only inside a handler.")),
                };
                self.send(&answer.map_or_else(Answer::Error, Answer::Result)).await?;
            }
            Err(Failure::Broke(format!("made more than {REQUESTS} calls in one go")))
        };
        let late = |_| Err(Failure::Broke(format!("did not finish in {} seconds", patience.as_secs())));
        timeout(patience, turns).await.unwrap_or_else(late)
    }

    async fn send(&mut self, message: &(impl Serialize + Sync)) -> Result<(), Failure> {
        let mut line = serde_json::to_vec(message).map_err(|error| Refusal::unavailable(error.to_string()))?;
        line.push(b'\n');
        match self.input.write_all(&line).await {
            Ok(()) => Ok(()),
            Err(_) => Err(self.cause_of_death().await),
        }
    }

    async fn receive(&mut self) -> Result<FromChild, Failure> {
        let mut line = Vec::new();
        _ = (&mut self.output).take(REQUEST_BYTES as u64).read_until(b'\n', &mut line).await;
        match line.last() {
            Some(b'\n') => serde_json::from_slice(&line).map_err(|error| garbled(&error)),
            _ if line.len() == REQUEST_BYTES => {
                Err(Failure::Broke(format!("sent more than {} MiB at once", REQUEST_BYTES >> 20)))
            }
            _ => Err(self.cause_of_death().await),
        }
    }

    async fn cause_of_death(&mut self) -> Failure {
        Failure::Broke(match self.child.wait().await {
            Ok(status) if is_out_of_time(status) => format!("computed for more than {} s", self.cpu_seconds),
            Ok(status) => format!("crashed ({status})"),
            Err(error) => format!("was lost ({error})"),
        })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Answer {
    Result(Json),
    Error(Refusal),
}

fn garbled(error: &serde_json::Error) -> Failure {
    // The error's own words could quote the plugin's text, and this can end up in the log.
    Failure::Broke(format!("sent JSON that is malformed or nested too deeply, at column {}", error.column()))
}

#[cfg(unix)]
fn is_out_of_time(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(rustix::process::Signal::XCPU.as_raw())
}

#[cfg(not(unix))]
fn is_out_of_time(_: ExitStatus) -> bool {
    false
}
