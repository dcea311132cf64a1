use daybook_domain::Code;
use serde_json::{Value, json};

use super::{apply, sheet};
use crate::harness::{Client, TestSite};

const TABLET: &str = "(max-width: 1024px)";
const MOBILE: &str = "(max-width: 600px)";

async fn set(owner: &Client, selector: &str, media: Option<&str>, values: Value) {
    let narrower: Vec<_> = [MOBILE, TABLET].into_iter().take_while(|query| Some(*query) != media).collect();
    let narrower: Vec<_> = narrower.into_iter().rev().collect();
    let input =
        json!({ "stylesheet": "site", "selector": selector, "media": media, "narrower": narrower, "values": values });
    owner.ok("editor_set_style", input).await;
}

#[tokio::test]
async fn breakpoints_end_up_widest_first_in_whatever_order_they_were_styled() {
    let site = TestSite::new().await;
    let owner = site.owner();
    set(&owner, ".a", Some(MOBILE), json!({ "top": "1px" })).await;
    set(&owner, ".a", Some(TABLET), json!({ "top": "2px" })).await;
    set(&owner, ".a", None, json!({ "top": "3px" })).await;
    set(&owner, ".b", Some(TABLET), json!({ "top": "4px" })).await;

    let expected = format!(
        ".a {{ top: 3px; }} @media {TABLET} {{ .a {{ top: 2px; }} .b {{ top: 4px; }} }} \
         @media {MOBILE} {{ .a {{ top: 1px; }} }}"
    );
    assert_eq!(sheet(&owner).await, expected);
    site.finish().await;
}

#[tokio::test]
async fn a_narrower_value_that_would_be_outranked_moves_and_follows_importance() {
    let site = TestSite::new().await;
    let owner = site.owner();
    apply(&owner, "@media (max-width:600px){.a{margin:0;color:red}} .a{top:0}").await;
    set(&owner, ".a", None, json!({ "margin-top": "9px", "color": "blue !important" })).await;

    let expected = format!(
        ".a {{ top: 0; color: blue !important; margin-top: 9px; }} \
         @media {MOBILE} {{ .a {{ margin: 0; color: red !important; }} }}"
    );
    assert_eq!(sheet(&owner).await, expected);
    site.finish().await;
}

#[tokio::test]
async fn resetting_the_last_value_leaves_no_empty_rule_and_bad_input_changes_nothing() {
    let site = TestSite::new().await;
    let owner = site.owner();
    apply(&owner, ".a{top:0}").await;
    set(&owner, ".a", Some(MOBILE), json!({ "top": "1px" })).await;
    set(&owner, ".a", Some(MOBILE), json!({ "top": "" })).await;
    for (selector, value) in [(".a{} .b", "0"), (".a", "0; left: 0")] {
        let input = json!({ "stylesheet": "site", "selector": selector, "values": { "top": value } });
        assert_eq!(owner.refused("editor_set_style", input).await.code, Code::InvalidInput);
    }
    assert_eq!(sheet(&owner).await, ".a { top: 0; }");
    site.finish().await;
}

#[tokio::test]
async fn a_style_is_an_ordinary_edit_that_joins_a_batch_and_counts_once() {
    let site = TestSite::new().await;
    let owner = site.owner();
    let arguments = json!({ "stylesheet": "site", "selector": ".a", "values": { "top": "0" } });
    let batch = json!({ "calls": [{ "tool": "editor_set_style", "arguments": arguments }] });
    owner.ok("batch", batch).await;
    let input = json!({ "stylesheet": "site", "css": ".a{top:1px}", "idempotencyKey": "once" });
    owner.ok("editor_write_css", input.clone()).await;
    apply(&owner, ".a{top:2px}").await;
    owner.ok("editor_write_css", input).await;

    assert_eq!(sheet(&owner).await, ".a { top: 2px; }");
    site.finish().await;
}
