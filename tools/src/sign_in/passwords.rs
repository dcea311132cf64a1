//! Password hashing, off the async threads and on at most half of the cores, so a flood of guesses cannot slow visitors
//! or fill the memory.

use std::{num::NonZero, sync::Arc, time::Duration};

use daybook_commands::people::password::{self, PasswordHash};
use daybook_domain::Refusal;
use tokio::sync::Semaphore;

const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub struct Passwords {
    workers: Arc<Semaphore>,
}

impl Default for Passwords {
    fn default() -> Passwords {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Passwords { workers: Arc::new(Semaphore::new((cores / 2).clamp(1, 4))) }
    }
}

impl Passwords {
    pub async fn hash(&self, password: String) -> Result<PasswordHash, Refusal> {
        self.run(move || PasswordHash::new(&password)).await?
    }

    pub(super) async fn verify(&self, password: String, hash: Option<String>) -> Result<bool, Refusal> {
        self.run(move || password::verify(&password, hash.as_deref())).await
    }

    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
        let busy = || Refusal::unavailable("Too many passwords are being checked at once.");
        let turn = tokio::time::timeout(LONGEST_WAIT, self.workers.clone().acquire_owned()).await;
        let worker = turn.ok().and_then(Result::ok).ok_or_else(busy)?;
        // The permit goes with the work, which carries on if the caller hangs up.
        let done = tokio::task::spawn_blocking(move || {
            let _worker = worker;
            work()
        });
        done.await.map_err(|_| busy())
    }
}
