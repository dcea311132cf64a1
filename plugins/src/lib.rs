//! Runs plugins: JavaScript in QuickJS, in a child process that can do nothing but ask this one.
//!
//! Whatever a plugin does to the site is a call through the catalog's gate, so no rule about a site is here. Nothing
//! that the child sends is trusted, and no commit ever waits for it.

mod added_tools;
mod fetch;
mod following;
mod host;
mod journal;
mod process;
mod protocol;
mod sandbox;
mod storage;

pub use added_tools::runner;
pub use following::run_all;
pub use sandbox::{SANDBOX_COMMAND, be_the_sandbox};

/// `daybook.d.ts`: what a plugin can use, with the arguments and result of every tool.
pub fn type_definitions() -> String {
    format!("{}\n{}", include_str!("../daybook.d.ts"), daybook_tools::typescript::declarations())
}
