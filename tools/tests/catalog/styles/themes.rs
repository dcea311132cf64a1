//! Themes on the starter site.

use serde_json::{Value, json};

use crate::harness::{Client, TestSite, text};

async fn starter() -> (TestSite, Client) {
    let site = TestSite::new().await;
    site.catalog.add_starter_site().await.unwrap();
    let owner = site.owner();
    (site, owner)
}

async fn css(client: &Client) -> String {
    text(&client.ok("editor_read_css", json!({ "stylesheet": "site" })).await["css"])
}

async fn themes(client: &Client) -> Vec<Value> {
    client.ok("admin_preview_themes", json!({})).await["themes"].as_array().unwrap().clone()
}

async fn current(client: &Client) -> Vec<String> {
    let listed = client.ok("list_themes", json!({})).await;
    listed["themes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|theme| theme["current"] == true)
        .map(|theme| text(&theme["id"]))
        .collect()
}

#[tokio::test]
async fn a_theme_is_one_draft_change_that_can_be_reverted() {
    let (site, owner) = starter().await;
    let (agent, before) = (site.agent().await, css(&owner).await);
    assert_eq!(current(&agent).await, ["daybreak"]);
    let published = site.catalog.log().state().last_publication;

    let applied = agent.ok("apply_theme", json!({ "theme": "studio" })).await;
    assert_eq!((&applied["changed"], &applied["warnings"]), (&json!(true), &Value::Null));
    assert_eq!(current(&agent).await, ["studio"]);
    assert_eq!(site.catalog.log().state().last_publication, published);
    assert_eq!(agent.ok("apply_theme", json!({ "theme": "Studio" })).await["changed"], false);

    agent.ok("history_revert", json!({ "seqs": [applied["seq"]] })).await;
    assert_eq!(css(&owner).await, before);
    assert!(agent.refused("apply_theme", json!({ "theme": "studo" })).await.to_string().contains("studio"));
    site.finish().await;
}

#[tokio::test]
async fn a_theme_leaves_nothing_of_the_one_before_and_keeps_the_owners_rules() {
    let (site, owner) = starter().await;
    owner.ok("site_apply_css", json!({ "css": ":root { --mine: 1px } .mine { color: var(--primary) }" })).await;
    let (all, original) = (themes(&owner).await, css(&owner).await);
    let mut alone = Vec::new();
    for theme in &all {
        owner.ok("apply_theme", json!({ "theme": theme["id"] })).await;
        alone.push(css(&owner).await);
        assert_eq!(owner.ok("site_check", json!({})).await["problems"], json!([]), "{}", theme["id"]);
        owner.ok("apply_theme", json!({ "theme": "daybreak" })).await;
        assert_eq!(css(&owner).await, original);
    }
    for (theme, alone) in all.iter().zip(alone).rev() {
        owner.ok("apply_theme", json!({ "theme": theme["id"] })).await;
        assert_eq!(css(&owner).await, alone);
        assert!(alone.contains("--mine: 1px") && alone.contains(".mine"));
    }
    site.finish().await;
}

#[tokio::test]
async fn a_site_that_does_not_use_the_tokens_is_told_so() {
    let site = TestSite::new().await;
    site.owner().ok("site_apply_css", json!({ "css": "p { color: red }" })).await;
    let applied = site.owner().ok("apply_theme", json!({ "theme": "sorbet" })).await;
    assert!(text(&applied["warnings"][0]).contains("No stylesheet uses"));
}

/// As WCAG 2 defines it, for `#rrggbb`.
fn luminance(color: &Value) -> f64 {
    let channel = |at: usize| match f64::from(u8::from_str_radix(&text(color)[at..at + 2], 16).unwrap()) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * channel(1) + 0.7152 * channel(3) + 0.0722 * channel(5)
}

#[tokio::test]
async fn every_themes_text_meets_wcag_aa_in_light_and_dark() {
    let all = themes(&TestSite::new().await.owner()).await;
    assert!(all.len() >= 4);
    let on_the_page = ["--foreground", "--muted", "--primary"].map(|ink| [(ink, "--background"), (ink, "--surface")]);
    for (theme, mode) in all.iter().flat_map(|theme| [(theme, "light"), (theme, "dark")]) {
        for (ink, paper) in on_the_page.into_iter().flatten().chain([("--on-primary", "--primary")]) {
            let [a, b] = [ink, paper].map(|token| luminance(&theme[mode][token]) + 0.05);
            assert!(a.max(b) / a.min(b) >= 4.5, "{} in {mode}: {ink} on {paper}", theme["id"]);
        }
    }
}
