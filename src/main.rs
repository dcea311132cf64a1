//! The `daybook` binary: the command line and the HTTP routes. It only wires the other crates together.

mod cli;
mod http;
mod traces;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    cli::run().await
}
