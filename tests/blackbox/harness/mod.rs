//! A site in a temporary folder, the `daybook` commands on it, its servers, and their clients.

mod client;
mod database;
pub mod machine;
mod person;
mod receiver;
mod server;
mod site;
pub mod smtp;
mod subscriber;

pub use client::{Client, Reply};
pub use person::Browser;
pub use receiver::Receiver;
use serde_json::Value;
pub use server::Server;
pub use site::{EMAIL, Finished, PASSWORD, Site, Token};
pub use smtp::{SMTP_PASSWORD, Smtp};
pub use subscriber::Subscriber;

/// How long a test waits for something that should happen at once. Only a failing test waits it out.
pub const PATIENCE: std::time::Duration = std::time::Duration::from_secs(60);

/// Runs each `async fn(Site)` as two tests, `name::sqlite` and `name::postgres`.
macro_rules! on_both_databases {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test($crate::harness::Site::new()).await;
            }

            #[tokio::test]
            async fn postgres() {
                if let Some(site) = $crate::harness::Site::on_postgres() {
                    super::$test(site).await;
                }
            }
        }
    )+};
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

#[track_caller]
pub fn assert_contains(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in: {text}");
}
