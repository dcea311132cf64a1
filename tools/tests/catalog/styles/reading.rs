use serde_json::{Value, json};

use super::{apply, one_line};
use crate::harness::{Client, TestSite, text};

async fn read_all(client: &Client, mut arguments: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let page = client.ok("site_read_styles", arguments.clone()).await;
        assert!(page.to_string().len() <= 10_000, "a page of {} bytes", page.to_string().len());
        arguments["cursor"] = page["next"].clone();
        pages.push(page);
        if arguments["cursor"].is_null() {
            return pages;
        }
    }
}

#[tokio::test]
async fn a_large_sheet_is_read_in_pages_that_can_each_be_written_back() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    let rules: String = (0..1500).map(|n| format!(".rule-{n}{{content:\"{n}\"}}")).collect();
    let tokens: String = (0..900).map(|n| format!("--token-{n}:{n}px;")).collect();
    let image = "A".repeat(200_000);
    let frames: String = (0..900).map(|n| format!("0.{n}%{{left:{n}px}}")).collect();
    let css = format!(
        "p{{color:red;margin:0}} @media print{{{rules}}} :root{{{tokens}}} @keyframes slide{{{frames}}} \
         a{{background:url(data:,{image});top:0}} p{{color:blue}}"
    );
    apply(&agent, &css).await;

    let before = site.last_effect();
    let mut all = String::new();
    for page in read_all(&agent, json!({})).await {
        let css = text(&page["css"]);
        all.push_str(&css);
        for operation in ["merge", "replace"] {
            agent.ok("site_apply_css", json!({ "css": css, "operation": operation })).await;
        }
        agent.refused("site_apply_css", json!({ "css": css, "operation": "replace-all" })).await;
    }
    agent.ok("site_apply_css", json!({ "css": all, "operation": "replace" })).await;
    assert_eq!(site.last_effect(), before);
    assert_eq!(
        [".rule-", "--token-", "/* Left out", "top: 0"].map(|part| all.matches(part).count()),
        [1500, 900, 1, 1]
    );

    // An edit to a page reaches the rule that it showed, not the later one with the same selector.
    let first = text(&agent.ok("site_read_styles", json!({})).await["css"]);
    agent
        .ok("site_apply_css", json!({ "css": first.replace("margin: 0", "padding: 0"), "operation": "replace" }))
        .await;
    let pages = read_all(&agent, json!({})).await;
    assert!(one_line(&pages[0]["css"]).starts_with("p { color: red; padding: 0; }"));
    assert!(one_line(&pages[pages.len() - 1]["css"]).contains("p { color: blue; }"));

    let summaries = read_all(&agent, json!({ "format": "summary" })).await;
    let count = |key: &str| summaries.iter().filter_map(|page| page[key].as_array()).map(Vec::len).sum::<usize>();
    assert_eq!((count("classes"), count("tokens")), (1500, 900));
}

#[tokio::test]
async fn a_read_can_be_narrowed_to_one_class() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    apply(&agent, ":root{--a:0} .btn{top:0} .btn-big{top:1px} @media print{a:not(.btn){top:2px} b{top:3px}}").await;

    let narrowed = agent.ok("site_read_styles", json!({ "className": "btn" })).await;
    assert_eq!(one_line(&narrowed["css"]), ".btn { top: 0; } @media print { a:not(.btn) { top: 2px; } }");
    let with_tokens = agent.ok("site_read_styles", json!({ "className": ".btn-big", "includeTokens": true })).await;
    assert_eq!(one_line(&with_tokens["css"]), ":root { --a: 0; } .btn-big { top: 1px; }");
}

#[tokio::test]
async fn a_value_changed_since_the_callers_read_is_not_overwritten() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    apply(&agent, "a{color:red}").await;
    let seq = agent.ok("site_read_styles", json!({})).await["seq"].clone();
    apply(&site.owner(), "a{color:green}").await;

    let refusal = agent.refused("site_apply_css", json!({ "css": "a{color:blue}", "baseSeq": seq })).await;
    assert_eq!(refusal.code, daybook_domain::Code::Conflict);
}

#[tokio::test]
async fn breakpoints_are_the_devices_and_the_sites_own_queries() {
    let site = TestSite::new().await;
    let agent = site.agent().await;
    apply(
        &agent,
        "@media (min-width:48em){a{}} @media screen and (max-width: 991.98px){a{}} @media (width < 500px){a{}}",
    )
    .await;

    let listed = agent.ok("site_list_breakpoints", json!({})).await["breakpoints"].clone();
    let ids: Vec<String> = listed.as_array().unwrap().iter().map(|breakpoint| text(&breakpoint["id"])).collect();
    assert_eq!(ids, ["desktop", "tablet", "mobile", "max-991", "min-768", "max-499"]);
    assert_eq!(
        listed[4],
        json!({ "id": "min-768", "label": "From 768 px", "width": 768, "mediaQuery": "(min-width:48em)" })
    );
}
