//! A headless Chromium that has no network: every request of a page is answered by the caller, or fails.
//!
//! One browser draws one page at a time. It starts when first needed and ends when idle. This crate knows nothing of
//! sites or tools.

mod process;
mod tab;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use tokio::{
    sync::{Mutex, Semaphore},
    time::{Instant, sleep_until, timeout},
};

use process::Process;
pub use tab::{File, Files, Tab};

const NAMES: [&str; 5] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const ON_MACOS: &str = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
/// The one that is being drawn, and those that wait.
const PAGES: usize = 8;
/// For a page's turn, and again for drawing it.
const PATIENCE: Duration = Duration::from_secs(30);
const IDLE: Duration = Duration::from_secs(120);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("too many pages are waiting for it")]
    Busy,
    #[error("it took more than {} seconds", PATIENCE.as_secs())]
    TimedOut,
    #[error("it could not be run ({0})")]
    Io(#[from] std::io::Error),
    #[error("it ended, saying: {0}")]
    Ended(String),
    #[error("it answered: {0}")]
    Refused(String),
}

struct Idle {
    process: Process,
    until: Instant,
}

pub struct Chromium {
    program: PathBuf,
    places: Semaphore,
    idle: Arc<Mutex<Option<Idle>>>,
}

impl Chromium {
    pub fn at(program: PathBuf) -> Chromium {
        Chromium { program, places: Semaphore::new(PAGES), idle: Arc::default() }
    }

    /// The one on the `PATH`, if there is any.
    pub fn find() -> Option<Chromium> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        let mut candidates = folders.flat_map(|folder| NAMES.map(|name| folder.join(name))).chain([ON_MACOS.into()]);
        candidates.find(|candidate| Path::is_file(candidate)).map(Chromium::at)
    }

    /// Runs `work` on a new tab. If that fails, runs out of time or is dropped, the browser is killed with it.
    pub async fn with_tab<F: Files, T>(
        &self,
        files: &F,
        work: impl AsyncFnOnce(&mut Tab<'_, F>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let _place = self.places.try_acquire().map_err(|_| Error::Busy)?;
        let mut idle = timeout(PATIENCE, self.idle.lock()).await.map_err(|_| Error::Busy)?;
        let running = idle.take().and_then(|mut idle| idle.process.is_running().then_some(idle.process));
        let mut process = running.map_or_else(|| Process::start(&self.program), Ok)?;
        let draw = async {
            let mut tab = Tab::open(&mut process, files).await?;
            let outcome = work(&mut tab).await?;
            tab.close().await.map(|()| outcome)
        };
        let outcome = timeout(PATIENCE, draw).await.map_err(|_| Error::TimedOut)??;

        let (until, shared) = (Instant::now() + IDLE, self.idle.clone());
        *idle = Some(Idle { process, until });
        tokio::spawn(async move {
            sleep_until(until).await;
            let unused = shared.lock().await.take_if(|idle| idle.until == until);
            if let Some(unused) = unused {
                unused.process.stop().await;
            }
        });
        Ok(outcome)
    }

    pub async fn close(&self) {
        if let Some(idle) = self.idle.try_lock().ok().and_then(|mut idle| idle.take()) {
            idle.process.stop().await;
        }
    }
}
