//! What Daybook tells its operator on standard error, with secrets kept out at any `RUST_LOG` level.

use std::{
    io::{self, IsTerminal, Write},
    sync::OnceLock,
};

use daybook_domain::withhold_tokens;
use serde_json::{Map, Value};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{EnvFilter, filter::Targets, prelude::*};

/// These libraries trace whole requests, whose arguments can be secret. Their failures reach Daybook as errors anyway.
const SILENCED: [&str; 5] = ["genai", "rmcp", "hyper", "sqlx", "reqwest"];

static FORMAT: OnceLock<Format> = OnceLock::new();

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    /// One object a line
    Json,
}

pub fn start(format: Format) {
    FORMAT.get_or_init(|| format);
    let wanted = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let allowed =
        Targets::new().with_default(LevelFilter::TRACE).with_targets(SILENCED.map(|name| (name, LevelFilter::OFF)));
    let lines = tracing_subscriber::fmt::layer().with_writer(|| SecretsWithheld);
    let lines = match format {
        Format::Text => lines.with_ansi(io::stderr().is_terminal()).boxed(),
        Format::Json => lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(allowed).with(wanted).init();
}

pub fn is_json() -> bool {
    FORMAT.get() == Some(&Format::Json)
}

/// Gets one whole line for each write.
struct SecretsWithheld;

impl Write for SecretsWithheld {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = if is_json() {
            // Field by field, or a cut could take a closing quote with it.
            let mut fields: Map<String, Value> = serde_json::from_slice(line)?;
            for value in fields.values_mut() {
                if let Value::String(text) = value {
                    *text = withhold_secrets(text);
                }
            }
            format!("{}\n", Value::Object(fields))
        } else {
            withhold_secrets(&String::from_utf8_lossy(line))
        };
        io::stderr().write_all(text.as_bytes())?;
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
