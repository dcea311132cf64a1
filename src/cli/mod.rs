//! The command line, one module for each command. Results go to standard output, everything else to standard error.

mod backup;
mod call;
mod erase;
mod export;
mod export_entries;
mod import;
mod init;
mod log;
mod mcp;
mod plugin;
mod rebuild;
mod serve;
mod site;
mod terminal;
mod token;
mod user;
mod verify;

use std::{ffi::OsString, io, process::ExitCode};

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser, Subcommand, builder::FalseyValueParser};
use daybook_domain::Refusal;

use self::site::SiteOptions;
use crate::traces::{self, withhold_secrets};

/// An event-sourced CMS that agents can edit over MCP. With no command, it serves.
#[derive(Parser)]
#[command(name = "daybook", version)]
struct Cli {
    #[command(flatten)]
    site: SiteOptions,
    /// How traces and errors are written to standard error
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    log_format: traces::Format,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the site, the API and MCP (the default)
    Serve(serve::Serve),
    /// Create a site and its owner
    Init(init::Init),
    /// Create, list and revoke the tokens that agents connect with
    #[command(subcommand)]
    Token(token::Token),
    /// Invite, list, reset and disable the people who sign in
    #[command(subcommand)]
    User(user::User),
    /// Install, list, configure, enable, disable and remove plugins
    #[command(subcommand)]
    Plugin(plugin::Plugin),
    /// Run a tool as the owner and print its result
    Call(call::Call),
    /// Speak MCP over standard input and output, with a token's rights
    Mcp(mcp::Mcp),
    /// Print the log's events, oldest first
    Log(log::Log),
    /// Check the log's hash chain and replay it
    Verify(verify::Verify),
    /// Import a static site, a WordPress export, a Markdown folder, CSV or JSON into drafts
    Import(import::Import),
    /// Write the live site as static files, or a collection as CSV or JSON
    Export(export::Export),
    /// Write the site as it was after an event as static files
    Replay(export::Replay),
    /// Make the state cache and the search indexes again from the log
    Rebuild,
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the whole site, running or not, to one file: its log, secrets and media
    Backup(backup::Backup),
    /// Fill an empty SQLite or PostgreSQL database from a backup
    Restore(backup::Restore),
    /// Print TypeScript types for the arguments and result of every tool
    Types,
    /// Print the reference of every tool, as Markdown
    Reference,
    /// Remove personal data or a leaked secret from the whole log, for good
    Erase(erase::Erase),
}

pub async fn run() -> ExitCode {
    let Cli { site, log_format, command } = parse();
    traces::start(log_format);
    let outcome = match command {
        Command::Serve(command) => command.run(&site).await,
        Command::Init(command) => command.run(&site).await,
        Command::Token(command) => command.run(&site).await,
        Command::User(command) => command.run(&site).await,
        Command::Plugin(command) => command.run(&site).await,
        Command::Call(command) => command.run(&site).await,
        Command::Mcp(command) => command.run(&site).await,
        Command::Log(command) => command.run(&site).await,
        Command::Erase(command) => command.run(&site).await,
        Command::Rebuild => rebuild::run(&site).await,
        Command::Completions { shell } => print_completions(shell),
        Command::Backup(command) => command.run(&site).await,
        Command::Restore(command) => command.run(&site).await,
        Command::Verify(command) => command.run(&site).await,
        Command::Reference => terminal::print(daybook_tools::reference::markdown().trim_end()).map_err(Into::into),
        Command::Import(command) => command.run(&site).await,
        Command::Export(command) => command.run(&site).await,
        Command::Replay(command) => command.run(&site).await,
        Command::Types => terminal::print(daybook_tools::typescript::declarations()).map_err(Into::into),
    };
    outcome.map_or_else(|error| report(&error), |()| ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "daybook", &mut script);
    Ok(terminal::print(String::from_utf8(script)?)?)
}

fn parse() -> Cli {
    let command = with_variables(Cli::command());
    let arguments = with_default_command(&command, std::env::args_os().collect());
    command.try_get_matches_from(arguments).and_then(|matches| Cli::from_arg_matches(&matches)).unwrap_or_else(
        |error| {
            if !error.use_stderr() {
                error.exit();
            }
            eprint!("{}", withhold_secrets(&error.to_string()));
            std::process::exit(error.exit_code())
        },
    )
}

/// Makes every flag a `DAYBOOK_*` variable too. Help never shows a variable's value, which may hold a password.
fn with_variables(command: clap::Command) -> clap::Command {
    let command = command.mut_args(|argument| {
        let Some(flag) = argument.get_long() else { return argument };
        let variable: &str = format!("DAYBOOK_{}", flag.to_uppercase().replace('-', "_")).leak();
        let argument = argument.env(variable).hide_env_values(true);
        match argument.get_action() {
            ArgAction::SetTrue => argument.value_parser(FalseyValueParser::new()),
            _ => argument,
        }
    });
    command.mut_subcommands(with_variables)
}

/// `daybook` and `daybook --listen …` mean `daybook serve`.
fn with_default_command(command: &clap::Command, mut arguments: Vec<OsString>) -> Vec<OsString> {
    let names_a_command = |argument: &OsString| {
        command.find_subcommand(argument).is_some()
            || ["help", "--help", "-h", "--version", "-V"].iter().any(|name| argument == name)
    };
    let starts_with_a_flag = arguments.get(1).is_none_or(|first| first.as_encoded_bytes().starts_with(b"-"));
    if starts_with_a_flag && !arguments.iter().skip(1).any(names_a_command) {
        arguments.insert(arguments.len().min(1), "serve".into());
    }
    arguments
}

fn report(error: &anyhow::Error) -> ExitCode {
    // `daybook log | head` is not a failure.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let say = |label: &str, text: &str| match traces::is_json() {
        true => tracing::error!(part = label, "{text}"),
        false => eprintln!("{label}: {}", terminal::printable(&withhold_secrets(text))),
    };
    if let Some(refusal) = error.downcast_ref::<Refusal>() {
        say("error", &refusal.message);
        say("hint", &refusal.hint);
    } else {
        // Many errors already quote their cause.
        let causes = error.chain().map(ToString::to_string);
        let text = causes.reduce(|text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") });
        say("error", &text.unwrap_or_default());
    }
    ExitCode::FAILURE
}
