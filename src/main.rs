//! The `daybook` binary: the command line and the HTTP routes. It only wires the other crates together.

mod cli;
mod http;
mod traces;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A plugin's process needs no threads, and must read no options.
    if std::env::args_os().nth(1).is_some_and(|command| command == daybook_plugins::SANDBOX_COMMAND) {
        return daybook_plugins::be_the_sandbox();
    }
    run()
}

#[tokio::main]
async fn run() -> ExitCode {
    cli::run().await
}
