//! Budgets for wrong passwords and codes, kept in the database so that they hold across nodes and restarts.
//!
//! An attempt is counted before it is checked and refunded if it was right, so parallel guesses gain nothing. A browser
//! that has signed in before has a budget of its own, so a stranger's guesses cannot lock it out.

use std::net::IpAddr;

use daybook_commands::people::random_token;
use daybook_domain::{Code, Refusal, SignInId};
use daybook_store::{Digest, Log};
use jiff::{SignedDuration, Timestamp};

const WINDOW: SignedDuration = SignedDuration::from_mins(15);
const FOR_ONE_ACCOUNT: u32 = 10;
const FOR_ONE_ADDRESS: u32 = 30;

pub(super) struct Budget {
    key: String,
    limit: u32,
}

impl Budget {
    /// By email address, so that it behaves the same whether or not there is such a user.
    pub fn of_account(email: &str) -> Budget {
        Budget::new("account", email.trim().to_lowercase().as_bytes(), FOR_ONE_ACCOUNT)
    }

    pub fn of_address(address: IpAddr) -> Budget {
        Budget::new("address", &network_of(address), FOR_ONE_ADDRESS)
    }

    pub fn of_sign_in(id: SignInId) -> Budget {
        Budget::new("sign-in", id.as_bytes(), FOR_ONE_ACCOUNT)
    }

    /// For the codes tried with an invite or reset link.
    pub fn of_link(token: &str) -> Budget {
        Budget::new("link", token.as_bytes(), FOR_ONE_ACCOUNT)
    }

    /// The budget of a browser whose mark shows that it has signed in with this password.
    pub fn of_known_browser(mark: &str, password_hash: &str) -> Option<Budget> {
        let (nonce, seal) = mark.split_once('.')?;
        // Comparing digests takes a time that says nothing about the seal.
        let is_genuine = Digest::of(seal) == Digest::of(seal_of(nonce, password_hash));
        is_genuine.then(|| Budget::new("browser", nonce.as_bytes(), FOR_ONE_ACCOUNT))
    }

    fn new(sort: &str, name: &[u8], limit: u32) -> Budget {
        Budget { key: Digest::of_parts(&[sort.as_bytes(), name]).to_string(), limit }
    }
}

/// The part of an address that a budget goes by. One customer gets a whole IPv6 /64.
pub fn network_of(address: IpAddr) -> Vec<u8> {
    match address.to_canonical() {
        IpAddr::V4(address) => address.octets().into(),
        IpAddr::V6(address) => address.octets()[..8].into(),
    }
}

/// A mark for a browser that has just signed in. A new password voids it.
pub(super) fn browser_mark(password_hash: &str) -> String {
    let nonce = random_token();
    format!("{nonce}.{}", seal_of(&nonce, password_hash))
}

fn seal_of(nonce: &str, password_hash: &str) -> String {
    Digest::of_parts(&[Digest::of_parts(&[password_hash.as_bytes(), nonce.as_bytes()]).0.as_slice()]).to_string()
}

/// Takes one attempt from each budget, or from none.
pub(super) async fn spend(log: &Log, budgets: &[Budget]) -> Result<(), Refusal> {
    let now = Timestamp::now();
    for (spent, budget) in budgets.iter().enumerate() {
        if let Some(seconds) = log.spend_attempt(&budget.key, budget.limit, now, WINDOW).await?.seconds_to_wait(now) {
            refund(log, &budgets[..spent]).await?;
            return Err(Refusal::new(Code::RateLimited, "There have been too many wrong passwords or codes.")
                .hint(format!("Try again in {} min, or ask an admin for a reset link.", seconds.div_ceil(60)))
                .detail("retryAfter", seconds));
        }
    }
    Ok(())
}

pub(super) async fn refund(log: &Log, budgets: &[Budget]) -> Result<(), Refusal> {
    for budget in budgets {
        log.refund_attempt(&budget.key).await?;
    }
    Ok(())
}
