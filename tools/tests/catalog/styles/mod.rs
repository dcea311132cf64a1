//! CSS, tokens and breakpoints.

mod declaring;
mod merging;
mod parsing;
mod reading;
mod themes;
mod tokens;

use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

async fn apply(client: &Client, css: &str) -> Value {
    client.ok("site_apply_css", json!({ "css": css })).await
}

/// The site's stylesheet on one line.
async fn sheet(client: &Client) -> String {
    one_line(&client.ok("site_read_styles", json!({})).await["css"])
}

fn one_line(css: &Value) -> String {
    text(css).lines().map(str::trim_start).collect::<Vec<_>>().join(" ")
}

fn warnings(result: &Value) -> Vec<String> {
    result["warnings"].as_array().into_iter().flatten().map(text).collect()
}

/// Checks rows of `[stored, merged, expected]`, and that merging a second time changes nothing.
async fn check_merges(rows: &[[&str; 3]]) {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    for [stored, merged, expected] in rows {
        agent.ok("site_apply_css", json!({ "css": stored, "operation": "replace-all" })).await;
        apply(&agent, merged).await;
        assert_eq!(sheet(&agent).await, *expected, "merging {merged}");
        assert_eq!(apply(&agent, merged).await["changed"], false, "merging {merged} again");
    }
    site.finish().await;
}
