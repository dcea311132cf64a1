//! A PostgreSQL cluster of a test's own, in a temporary folder and on a Unix socket, so tests never share a port.
#![allow(clippy::unwrap_used)]

use std::{
    env, fs,
    os::unix::{fs::MetadataExt, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

/// Stopped and removed when dropped.
pub struct Cluster {
    programs: PathBuf,
    folder: TempDir,
}

impl Cluster {
    /// `None` where PostgreSQL is not installed, unless `DAYBOOK_NO_SKIPS` makes that a failure.
    pub fn start() -> Option<Cluster> {
        let Some(programs) = find_programs() else {
            assert!(env::var_os("DAYBOOK_NO_SKIPS").is_none(), "PostgreSQL's initdb was not found");
            eprintln!("skipped: PostgreSQL's initdb was not found");
            return None;
        };
        let cluster = Cluster { programs, folder: tempfile::tempdir().unwrap() };
        if fs::metadata(cluster.folder.path()).unwrap().uid() == 0 {
            std::os::unix::fs::chown(cluster.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        cluster.run("initdb", &["--username=daybook", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]);
        cluster.resume();
        Some(cluster)
    }

    pub fn url(&self) -> String {
        format!("postgres:///postgres?user=daybook&host={}", self.folder.path().display())
    }

    /// The folder of the server's socket.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Stops the server as a power cut would.
    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "--mode=immediate"]);
    }

    pub fn resume(&self) {
        let options =
            format!("--options=-k {} -c listen_addresses= -c shared_buffers=32MB", self.folder.path().display());
        self.run("pg_ctl", &["start", "--log=server.log", &options]);
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let output = self.command(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr));
    }

    fn command(&self, program: &str) -> Command {
        let owner = fs::metadata(self.folder.path()).unwrap();
        let mut command = Command::new(self.programs.join(program));
        command.current_dir(self.folder.path()).env("PGDATA", self.folder.path().join("data"));
        if owner.uid() == NOBODY {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self.command("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}

/// On the path, or where Debian keeps them.
fn find_programs() -> Option<PathBuf> {
    let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let debian = Path::new("/usr/lib/postgresql")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|version| version.path().join("bin"));
    on_path.into_iter().chain(debian).find(|folder| folder.join("initdb").exists())
}
