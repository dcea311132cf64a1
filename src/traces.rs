//! What Daybook tells its operator on standard error, with secrets kept out at any `RUST_LOG` level.

use std::io::{self, IsTerminal, Write};

use daybook_domain::withhold_tokens;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{EnvFilter, filter::Targets, prelude::*};

/// These libraries trace whole requests, whose arguments can be secret. Their failures reach Daybook as errors anyway.
const SILENCED: [&str; 4] = ["rmcp", "hyper", "sqlx", "reqwest"];

pub fn start() {
    let wanted = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let allowed =
        Targets::new().with_default(LevelFilter::TRACE).with_targets(SILENCED.map(|name| (name, LevelFilter::OFF)));
    let lines = tracing_subscriber::fmt::layer().with_ansi(io::stderr().is_terminal()).with_writer(|| SecretsWithheld);
    tracing_subscriber::registry().with(lines).with(allowed).with(wanted).init();
}

/// Gets one whole line for each write.
struct SecretsWithheld;

impl Write for SecretsWithheld {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(withhold_secrets(&String::from_utf8_lossy(line)).as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

/// The text without tokens, and without the password of any URL in it.
pub fn withhold_secrets(text: &str) -> String {
    withhold_tokens(text.split_inclusive(char::is_whitespace).map(without_password).collect())
}

fn without_password(word: &str) -> String {
    let Some((scheme, rest)) = word.split_once("://") else { return word.to_owned() };
    let (user, address) = match rest.rsplit_once('@') {
        Some((login, address)) => {
            (login.split_once(':').map_or(format!("{login}@"), |(user, _)| format!("{user}:…@")), address)
        }
        None => (String::new(), rest),
    };
    match address.split_once("password=") {
        Some((before, after)) => format!("{scheme}://{user}{before}password=…{}", &after[after.trim_end().len()..]),
        None => format!("{scheme}://{user}{address}"),
    }
}
