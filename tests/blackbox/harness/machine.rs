//! Programs of the machine that some tests need, and running Daybook under them.

use std::{
    env,
    path::PathBuf,
    process::{Child, Command},
};

/// `None` makes the test a skip, unless `DAYBOOK_NO_SKIPS` makes that a failure.
pub fn needs<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        assert!(env::var_os("DAYBOOK_NO_SKIPS").is_none(), "{what} was not found");
        eprintln!("skipped: {what} was not found");
    }
    found
}

pub fn program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(["/usr/sbin".into()]);
    needs(name, folders.map(|folder| folder.join(name)).find(|file| file.exists()))
}

/// `inner`, started by `outer`, which has to end by executing its last arguments.
pub fn wrapped(outer: &[&str], inner: &Command) -> Command {
    let mut command = Command::new(outer[0]);
    command.args(&outer[1..]).arg(inner.get_program()).args(inner.get_args());
    command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.current_dir(inner.get_current_dir().unwrap());
    command
}

/// A program that is killed when this is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Asks until the answer is `Some`.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let began = std::time::Instant::now();
    loop {
        if let Some(answer) = ask().await {
            return answer;
        }
        assert!(began.elapsed() < super::PATIENCE, "waited in vain for {what}");
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
}
